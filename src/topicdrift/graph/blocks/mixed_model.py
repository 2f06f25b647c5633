"""The mixed-membership block model, by Gibbs sampling."""

from math import log
from typing import Any

import numpy as np

from topicdrift.graph.blocks.estimator import BlockEstimator, contacts, draw, sweep_count
from topicdrift.graph.blocks.link_rates import LinkRates
from topicdrift.graph.network import Network
from topicdrift.graph.partitions.fitting import best_partition, forms_named
from topicdrift.runtime.compile import kernel, subroutine
from topicdrift.runtime.errors import TopicdriftError, check_positive, check_whole
from topicdrift.static.kernels.priors import learn_alpha
from topicdrift.static.kernels.random import random_state, uniform

# Below this prior a role that a node has lost is next to never drawn again.
_LEAST_ALPHA = 0.02


class MixedMembership(BlockEstimator):
    """Airoldi's mixed-membership block model, sampled without visiting the non-links.

    Parameters
    ----------
    n_blocks : int, optional
        The number of roles. By default, the number of blocks of the best `BlockModel`.
    alpha : float, optional
        The Dirichlet prior of each role in a node's mixture. By default it is learned.
    degree_corrected : bool, optional
        Scale each node's rates by its degree. By default, if the best `BlockModel` does.
    n_iter : int, optional
        Sweeps. By default from 20 to 1,200, fewer for larger graphs.
    random_state : int, default 0
        The seed of the start and of the sampler.
    n_jobs : int, default -1
        Threads to use; -1 is every core. The result does not depend on it.

    Attributes
    ----------
    memberships_ : array of shape (nodes, blocks)
        The posterior mean of each node's mixture.
    rates_ : array of shape (blocks, blocks)
        B: the expected weight from a node wholly of the row's role to one of the column's. With
        degree correction, between nodes of mean degree.
    nodes_ : list
        The nodes' names.
    labels_ : array of shape (nodes,)
        The block of each node's largest membership; -1 for a node without edges.
    densities_ : array of shape (blocks, blocks)
        Edges per pair of nodes under `labels_`, from the row's block to the column's.
    n_blocks_ : int
        The number of blocks.

    Notes
    -----
    Nodes i and j draw roles g and h from their mixtures π, and link at the rate B[g, h]:

        π_i ~ Dirichlet(alpha),  A_ij ~ Poisson(a_i b_j π_i B π_j)

    where a and b follow the degrees, or are 1 without degree correction. For sparse graphs this is
    the paper's Bernoulli link. All non-links then enter through one sum over the nodes, so a sweep
    costs O(edges K + nodes K²) instead of O(nodes² K²).

    References
    ----------
    - Airoldi, Blei, Fienberg and Xing (2008). Mixed membership stochastic blockmodels. JMLR 9.

    Examples
    --------
    The methods' examples go on from this one.

    >>> import networkx as nx
    >>> from topicdrift.graph import MixedMembership
    >>> graph = nx.barbell_graph(10, 0)  # two cliques of ten, joined by an edge
    >>> model = MixedMembership(2, n_iter=100).fit(graph)
    >>> model.memberships_.shape
    (20, 2)
    """

    def __init__(
        self,
        n_blocks: int | None = None,
        *,
        alpha: float | None = None,
        degree_corrected: bool | None = None,
        n_iter: int | None = None,
        random_state: Any = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_blocks = n_blocks
        self.alpha = alpha
        self.degree_corrected = degree_corrected
        self.n_iter = n_iter
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, network: Network, n_blocks: int | None, rng: np.random.Generator) -> None:
        alpha = None if self.alpha is None else check_positive("alpha", self.alpha)
        n_iter = None if self.n_iter is None else check_whole("n_iter", self.n_iter)
        wanted = self.degree_corrected
        if wanted not in (None, True, False):
            raise TopicdriftError(f"degree_corrected must be True, False or None, not {wanted!r}.")
        forms = [form for form in forms_named("auto") if wanted in (None, form.degree_corrected)]
        start = best_partition(network, n_blocks, forms, rng, self.n_jobs)
        n_blocks, links = start.n_blocks, start.links
        activities = np.ones((2, links.n_nodes))
        if start.form.degree_corrected:
            activities = links.lists.degrees / links.lists.degrees.mean()
        chain = Chain(contacts(links, rng), start.labels, activities, links.directed, rng)
        chain.alpha[:] = alpha or 1 / n_blocks
        work = len(chain.ends) * (4 * n_blocks + 20) + links.n_nodes * n_blocks * (60 + n_blocks)
        n_iter = n_iter or sweep_count(work)
        mixtures, rates = np.zeros_like(chain.mixtures), np.zeros_like(chain.rates)
        for done in range(n_iter):
            chain.draw_rates()
            chain.draw_mixtures()
            chain.draw_roles()
            if alpha is None:
                chain.learn_alpha()
            if done >= n_iter // 3:
                mixtures += chain.mixtures
                rates += chain.rates / (n_iter - n_iter // 3)
        order = self._share(network, network.linked, mixtures)
        weight_per_contact = network.adjacency.sum() / (len(chain.ends) * (2 - links.directed))
        self.rates_ = weight_per_contact * rates[np.ix_(order, order)]
        self._link_rates = LinkRates.of_mixtures(
            network, self.memberships_, self.rates_, degree_corrected=start.form.degree_corrected
        )


class Chain:
    """The sampler's state: a role for each end of each contact, the mixtures π and the rates B."""

    def __init__(
        self,
        ends: np.ndarray,
        labels: np.ndarray,
        activities: np.ndarray,
        directed: bool,
        rng: np.random.Generator,
    ) -> None:
        """`activities` is 2 x nodes: the factors of a node's rates as source and as target."""
        self.ends, self.activities, self.directed, self.rng = ends, activities, directed, rng
        n_blocks = labels.max() + 1
        self.roles = _first_roles(labels[ends], n_blocks, rng)
        self._counts = np.zeros((len(labels), n_blocks))  # node x role -> ends
        np.add.at(self._counts, (ends, self.roles), 1.0)
        self.mixtures = self._counts / self._counts.sum(axis=1, keepdims=True)
        self.rates = np.ones((n_blocks, n_blocks))
        self.alpha = np.ones(n_blocks)
        self._state = random_state(int(rng.integers(2**63)))
        self._by_node = np.argsort(ends.ravel(), kind="stable")
        self._starts = np.searchsorted(ends.ravel()[self._by_node], np.arange(len(labels) + 1))

    def draw_rates(self) -> None:
        """Draw B, under an exponential prior whose mean is the graph's density."""
        n_blocks = len(self.rates)
        pairs = np.bincount(self.roles[:, 0] * n_blocks + self.roles[:, 1], minlength=n_blocks**2)
        counts = pairs.reshape(n_blocks, n_blocks)
        sending, receiving = (self.mixtures * side[:, None] for side in self.activities)
        exposure = np.outer(sending.sum(axis=0), receiving.sum(axis=0)) - sending.T @ receiving
        pairs_per_contact = exposure.sum() / len(self.ends)
        if self.directed:
            self.rates = self.rng.standard_gamma(counts + 1) / (exposure + pairs_per_contact)
            return
        twice = 1 + np.eye(n_blocks)
        draws = self.rng.standard_gamma((counts + counts.T) / twice + 1)
        upper = np.triu(draws / (exposure / twice + pairs_per_contact / 2))
        self.rates = (upper + upper.T) / twice

    def draw_mixtures(self) -> None:
        shapes = self._counts + self.alpha
        draws = self.rng.standard_gamma(shapes)
        # An undirected pair is counted from both of its nodes, so each takes half the rate.
        rates = self.rates if self.directed else self.rates / 2
        _redraw_mixtures(self.mixtures, shapes, draws, rates, self.activities, self._state)

    def draw_roles(self) -> None:
        role_rates = self.mixtures @ self.rates.T
        self._counts[:] = 0
        terms = self.mixtures, role_rates, self.rates, self._state
        _redraw_roles(self.ends, self.roles, *terms, self._counts)

    def learn_alpha(self) -> None:
        roles = self.roles.ravel()[self._by_node].astype(np.uint16)
        self.alpha = np.maximum(learn_alpha(roles, self._starts, self.alpha, 1), _LEAST_ALPHA)


def _first_roles(blocks: np.ndarray, n_blocks: int, rng: np.random.Generator) -> np.ndarray:
    """Explain most edges between blocks that seldom meet by one end taking the other's role.

    Were all of them put down to the rates, the sampler would take hundreds of sweeps to mix.
    """
    edges = np.zeros((n_blocks, n_blocks))
    np.add.at(edges, tuple(blocks.T), 1.0)
    within = np.diag(edges) / np.maximum(edges.sum(axis=0) * edges.sum(axis=1), 1)
    rates = edges / np.maximum(np.outer(edges.sum(axis=1), edges.sum(axis=0)), 1)
    seldom = (rates < np.minimum.outer(within, within))[tuple(blocks.T)]
    shared = blocks[np.arange(len(blocks)), rng.integers(2, size=len(blocks))]
    return np.where((seldom & (rng.random(len(blocks)) < 0.8))[:, None], shared[:, None], blocks)


@kernel
def _redraw_roles(
    ends: np.ndarray,
    roles: np.ndarray,
    mixtures: np.ndarray,
    role_rates: np.ndarray,
    rates: np.ndarray,
    state: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Draw (g, h) ∝ π_ig B_gh π_jh for each contact. `role_rates[j]` is B π_j."""
    weights = np.zeros(len(rates))
    for edge in range(len(ends)):
        i, j, total = ends[edge, 0], ends[edge, 1], 0.0
        for k in range(len(weights)):
            weights[k] = mixtures[i, k] * role_rates[j, k]
            total += weights[k]
        g = draw(weights, uniform(state) * total)
        for k in range(len(weights)):
            weights[k] = rates[g, k] * mixtures[j, k]
        h = draw(weights, uniform(state) * role_rates[j, g])
        roles[edge, 0], roles[edge, 1] = g, h
        counts[i, g] += 1
        counts[j, h] += 1


@kernel
def _redraw_mixtures(
    mixtures: np.ndarray,
    shapes: np.ndarray,
    draws: np.ndarray,
    rates: np.ndarray,
    activities: np.ndarray,
    state: np.ndarray,
) -> None:
    """Redraw each π from Dirichlet(shapes) exp(-π · costs), by a Metropolis-Hastings step.

    A role's cost is the number of contacts it would bring, which is how non-links count. The
    proposal divides the gamma `draws` by the costs plus a shift, and then normalises. The ratio
    of target to proposal is exp(-x) x^Σshapes for x = π · (costs + shift); the shift centres x
    on that ratio's mode, so nearly every proposal is accepted.
    """
    n_blocks = len(rates)
    totals, costs, proposal = np.zeros((2, n_blocks)), np.zeros(n_blocks), np.zeros(n_blocks)
    for node in range(len(mixtures)):
        _add_activity(totals, activities, mixtures, node, 1.0)
    for node in range(len(mixtures)):
        _add_activity(totals, activities, mixtures, node, -1.0)
        cheapest = 0
        for k in range(n_blocks):
            sent = received = 0.0
            for other in range(n_blocks):
                sent += rates[k, other] * totals[1, other]
                received += rates[other, k] * totals[0, other]
            costs[k] = activities[0, node] * sent + activities[1, node] * received
            cheapest = k if costs[k] < costs[cheapest] else cheapest
        shift = shapes[node, cheapest] - costs[cheapest]
        for _ in range(4):  # Newton's method for 1 / Σ shapes / (costs + shift) = 1.
            value = slope = 0.0
            for k in range(n_blocks):
                inverse = 1 / (costs[k] + shift)
                value += shapes[node, k] * inverse
                slope += shapes[node, k] * inverse * inverse
            shift += max(value * (value - 1) / slope, 0.0)
        total = shape = drawn = old = 0.0
        for k in range(n_blocks):
            proposal[k] = draws[node, k] / (costs[k] + shift)
            total += proposal[k]
            shape += shapes[node, k]
            drawn += draws[node, k]
            old += mixtures[node, k] * (costs[k] + shift)
        new = drawn / total
        if log(uniform(state)) < old - new + shape * log(new / old):
            for k in range(n_blocks):
                mixtures[node, k] = proposal[k] / total
        _add_activity(totals, activities, mixtures, node, 1.0)


@subroutine
def _add_activity(
    totals: np.ndarray, activities: np.ndarray, mixtures: np.ndarray, node: int, sign: float
) -> None:
    for side in range(2):
        for k in range(totals.shape[1]):
            totals[side, k] += sign * activities[side, node] * mixtures[node, k]
