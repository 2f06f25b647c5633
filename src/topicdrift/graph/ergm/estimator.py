"""The exponential random graph model."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import expit, ndtr, ndtri

from topicdrift.graph.ergm.chains import Observation, simulate
from topicdrift.graph.ergm.exact import fit_exactly, simulate_exactly
from topicdrift.graph.ergm.goodness import goodness_table
from topicdrift.graph.ergm.monte_carlo import Search
from topicdrift.graph.ergm.newton import inverse
from topicdrift.graph.ergm.sampler import changes
from topicdrift.graph.ergm.terms import build_design, check_two_mode, parse
from topicdrift.graph.estimator import PredictsLinks
from topicdrift.graph.network import Network
from topicdrift.graph.readers.node_table import read_with_nodes
from topicdrift.graph.readers.options import Options
from topicdrift.runtime.errors import check_whole
from topicdrift.runtime.forks import needs_polars
from topicdrift.runtime.progress import notice, progress
from topicdrift.runtime.seeds import derive, generator, root_seed
from topicdrift.runtime.tasks import workers

_EDGES_AT_ONCE = 5_000_000
_NO_ISOLATES = (
    "An edge list cannot name nodes without edges, so these estimates assume that there are none. "
    "If there are, list all nodes in a table, as nodes (--nodes): every estimate depends on them."
)


class ERGM(PredictsLinks):
    """An exponential random graph model: how much each of some features makes a link likelier.

    The fit is exact if pairs of nodes are independent, and else by Monte Carlo maximum likelihood.
    In a two-mode graph only the pairs between the sides can link.
    A model that is degenerate, has no finite estimate or does not mix raises `TopicdriftError`.

    Parameters
    ----------
    terms : str, default "edges"
        Joined by +: edges, mutual and triangles; nodematch, nodefactor, nodecov and absdiff of an
        attribute, as in nodematch(party); gwesp, gwdegree, gwidegree and gwodegree with a fixed
        decay, as in gwesp(0.5). They are defined as in R's ergm, and parsed, never evaluated.
    n_samples : int, optional
        How many independent graphs the simulation must be worth, at least 100. The Monte Carlo
        error is the standard error over its square root. By default 1,500, falling to 400 for
        large graphs.
    max_sweeps : int, default 2000000
        Give up on chains that would need more proposals than this for each edge.
    random_state : int, default 0
        The seed of the simulation.
    n_jobs : int, default -1
        Threads, where -1 is every core. The result does not depend on it.

    Attributes
    ----------
    coef_ : array of shape (coefficients,)
        In the order of the terms: the log odds that each unit of a statistic adds to a link.
    terms_ : list of str
        Each coefficient's name. nodefactor has one for each value but the first.
    covariance_ : array of shape (coefficients, coefficients)
        That of the estimate, with the Monte Carlo error.
    nodes_ : list
        The nodes' names.
    directed_ : bool
        Whether the graph was read as directed.

    Notes
    -----
    With g the terms' statistics and θ the coefficients, a graph y has the probability

        P(y) ∝ exp(θ·g(y))

    `predict_links` gives a link's probability given the rest of the graph, whose log odds are θ
    times the link's change statistics.

    References
    ----------
    - Morris, Handcock and Hunter (2008). Specification of exponential-family random graph models:
      terms and computational aspects. Journal of Statistical Software 24(4).
    - Hunter and Handcock (2006). Inference in curved exponential family models for networks.
      Journal of Computational and Graphical Statistics 15.
    - Hummel, Hunter and Handcock (2012). Improving simulation-based algorithms for fitting ERGMs.
      Journal of Computational and Graphical Statistics 21.

    Examples
    --------
    The methods' examples go on from this one.

    >>> import networkx as nx
    >>> from topicdrift.graph import ERGM
    >>> graph = nx.karate_club_graph()  # each member has the attribute club
    >>> model = ERGM("edges + nodematch(club)").fit(graph)
    >>> model.coef_.round(2).tolist()
    [-3.23, 2.11]
    """

    def __init__(
        self,
        terms: str = "edges",
        *,
        n_samples: int | None = None,
        max_sweeps: int = 2_000_000,
        random_state: Any = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.terms = terms
        self.n_samples = n_samples
        self.max_sweeps = max_sweeps
        self.random_state = random_state
        self.n_jobs = n_jobs

    @needs_polars
    def fit(
        self,
        graph: Any,
        y: None = None,
        *,
        nodes: Any = None,
        id: str | None = None,
        directed: bool | None = None,
        source: str | int | None = None,
        target: str | int | None = None,
        weight: str | int | None = None,
        time: Any = None,
        header: bool | None = None,
        encoding: str | None = None,
    ) -> Self:
        """Estimate the coefficients.

        Parameters
        ----------
        graph : matrix, networkx graph, data frame, list of tuples or path
            An adjacency matrix, or the edges. Weights are set aside.
        y : None
            Ignored.
        nodes : data frame, dict of columns or path, optional
            The nodes' attributes; by default those in a networkx graph. A row whose node has no
            edge adds an isolate.
        id : str, optional
            The column of `nodes` that names each row's node. Without it, a column that plainly
            does so is used, or else the rows are in the order of the nodes.
        directed, source, target, weight, time, header, encoding : optional
            How to read the graph, as in `BlockModel.fit`.

        Returns
        -------
        ERGM
            This model, fitted.

        Examples
        --------
        >>> table = {"member": range(36), "club": ["a", "b"] * 18}
        >>> len(model.fit(graph, nodes=table, id="member").nodes_)
        36
        """
        # A refusal must not leave an earlier fit to be taken for this one.
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        terms, seed = parse(self.terms), root_seed(self.random_state)
        max_sweeps = check_whole("max_sweeps (--max-sweeps)", self.max_sweeps, most=10**12)
        if self.n_samples is not None:
            check_whole("n_samples (--samples)", self.n_samples, least=100, most=10**6)
        wanted = [term.attribute for term in terms if term.attribute]
        options = Options(directed, source, target, weight, time, header, encoding)
        edges, table = read_with_nodes(graph, options, nodes, id, wanted)
        network, set_aside = edges.links()
        one_way = network.senders is not None
        if network.sides is not None:
            check_two_mode(terms, one_way=one_way)
        # Where only one side can send, a pair has one possible edge, as if there were no direction.
        design = build_design(terms, table, network.directed and not one_way, network.sides)
        for message in set_aside:
            notice(message)
        observed = Observation(design, _ends(network))
        with workers(self.n_jobs) as pool:
            if design.independent.all():
                coef, statistics, information, _ = fit_exactly(design, observed.ends, pool)
                covariance, errors, mixed = inverse(information), np.zeros(len(coef)), None
            else:
                with progress("Running chains", None):
                    search = Search(observed, self.n_samples, max_sweeps, seed, pool)
                    coef, covariance, errors, mixed = search.run()
                statistics = observed.statistics
        self._network, self._observed, self._seed, self._mixed = network, observed, seed, mixed
        self._statistics, self._monte_carlo_errors = statistics, errors
        self._caveat = None if edges.names_isolates or nodes is not None else _NO_ISOLATES
        if self._caveat:
            notice("The edge list names no isolates. If there are any, give the nodes (--nodes).")
        self.coef_, self.covariance_, self.terms_ = coef, covariance, list(design.names)
        self.nodes_, self.directed_ = list(network.nodes), network.directed
        return self

    @needs_polars
    def coefficients(self) -> pl.DataFrame:
        """Give each coefficient with its standard error.

        Returns
        -------
        polars.DataFrame
            term, estimate, error, low and high (a 95% interval), p, mc_error (the Monte Carlo
            error, which error includes; 0 if the fit is exact), observed (the term's statistic)
            and caveat (null unless isolates may have been left out).

        Examples
        --------
        >>> model.coefficients().select("term", "observed").rows()
        [('edges', 78.0), ('nodematch(club)', 67.0)]
        """
        self._require_fit()
        errors = np.sqrt(np.diag(self.covariance_))
        margins = ndtri(0.975) * errors
        return pl.DataFrame(
            {
                "term": self.terms_,
                "estimate": self.coef_,
                "error": errors,
                "low": self.coef_ - margins,
                "high": self.coef_ + margins,
                "p": 2 * ndtr(-abs(self.coef_) / errors),
                "mc_error": self._monte_carlo_errors,
                "observed": self._statistics,
                "caveat": pl.Series([self._caveat] * len(errors), dtype=pl.String),
            }
        )

    def simulate(self, n: int = 1, *, random_state: Any = None) -> list[sparse.csr_array]:
        """Draw graphs from the fitted model.

        Parameters
        ----------
        n : int, default 1
            How many.
        random_state : int, optional
            The seed. By default that of the fit, so that a second call gives the same graphs.

        Returns
        -------
        list of scipy.sparse.csr_array
            Adjacency matrices of zeros and ones, in the order of `nodes_`. Rows are sources.

        Examples
        --------
        >>> [matrix.shape for matrix in model.simulate(2)]
        [(34, 34), (34, 34)]
        """
        self._require_fit()
        seed = self._seed if random_state is None else root_seed(random_state)
        shape, matrices = (len(self.nodes_),) * 2, []
        for ends in self._draws(check_whole("n", n), seed):
            matrix = sparse.csr_array((np.ones(len(ends)), tuple(ends.T)), shape=shape)
            matrices.append(matrix if self.directed_ else matrix + matrix.T)
        return matrices

    @needs_polars
    def goodness_of_fit(self, n: int = 100) -> pl.DataFrame:
        """Compare the graph with simulated ones, in its degrees, shared partners and distances.

        Parameters
        ----------
        n : int, default 100
            How many graphs to simulate.

        Returns
        -------
        polars.DataFrame
            statistic, value, observed (how many nodes, edges or pairs have that value), the mean
            of the simulated graphs, low and high (which hold 95% of them), and a two-sided p.

        Examples
        --------
        >>> model.goodness_of_fit(20)["statistic"].unique(maintain_order=True).to_list()
        ['degree', 'shared partners', 'distance', 'unreachable']
        """
        self._require_fit()
        drawn = self._draws(check_whole("n", n), self._seed)
        rng = generator(self._seed, "origins")
        return goodness_table(self._observed.ends, drawn, len(self.nodes_), self.directed_, rng)

    def _draws(self, n: int, seed: int) -> Iterator[np.ndarray]:
        senders = self._network.senders
        for ends in self._design_draws(n, seed):
            yield ends if senders is None else np.where(senders[ends[:, :1]], ends, ends[:, ::-1])

    def _design_draws(self, n: int, seed: int) -> Iterator[np.ndarray]:
        if self._mixed is None:
            rng = generator(seed, "simulate")
            most = max(_EDGES_AT_ONCE // len(self._observed.ends), 1)
            for first in range(0, n, most):
                design, count = self._observed.design, min(most, n - first)
                yield from simulate_exactly(design, self.coef_, count, rng)
        else:
            with workers(self.n_jobs) as pool:
                seed = derive(seed, "simulate")
                yield from simulate(self._observed, self.coef_, self._mixed, n, seed, pool)

    def _link_probabilities(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Given all the rest of the graph."""
        design, (graph, _) = self._observed.design, self._observed.built(self._observed.ends)
        added = changes(graph, design.kinds, design.values, np.column_stack([sources, targets]))
        senders = self._network.senders
        possible = design.across(sources, targets) & (senders is None or senders[sources])
        return expit((added * self.coef_).sum(axis=1)) * possible


def _ends(network: Network) -> np.ndarray:
    """Return a (source, target) row for each edge."""
    ends = np.column_stack(network.adjacency.tocoo().coords).astype(np.int64)
    return ends if network.directed else ends[ends[:, 0] < ends[:, 1]]
