"""What the graph estimators share: reading the graph, and predicting its links."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from topicdrift.corpus.values import as_list, value_text
from topicdrift.graph.network import EdgeList, Network
from topicdrift.graph.partitions.spectral import one_thread
from topicdrift.graph.readers.inputs import read_edges
from topicdrift.graph.readers.options import KEYWORDS, Options
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice
from topicdrift.runtime.seeds import generator, root_seed
from topicdrift.static.estimator import EstimatorNotFittedError

_FORMS = "Give a list of (source, target) tuples, or an array or a data frame of two columns."


class PredictsLinks(BaseEstimator):
    """A model that keeps the graph it was fitted to, and implements `_link_probabilities`."""

    _network: Network
    # Metadata routing withholds these keywords until they are requested. scikit-learn's default is
    # to raise an error whenever another step of a pipeline is given one of the same name.
    __metadata_request__fit: ClassVar[dict[str, Any]] = dict.fromkeys(KEYWORDS, False)

    def predict_links(self, pairs: Any) -> np.ndarray:
        """Give the probability of a link between each pair of nodes.

        It is what the model expects of the pair, whether or not the graph has that link.

        Parameters
        ----------
        pairs : list of tuples, array or data frame
            A source and a target in each row, named as in `nodes_`. A data frame has two
            columns, or columns called source and target.

        Returns
        -------
        ndarray of shape (pairs,)
            From 0 to 1.

        Examples
        --------
        >>> first, second = model.nodes_[:2]
        >>> model.predict_links([(first, second), (second, first)]).shape
        (2,)
        """
        self._require_fit()
        nodes = self._network.nodes
        sources, targets = _indices(_ends(pairs), nodes).reshape(-1, 2).T.copy()
        if len(loops := np.flatnonzero(sources == targets)):
            raise TopicdriftError(
                f"Pair {loops[0] + 1:,} joins {nodes[sources[loops[0]]]!r:.60} to itself. "
                "The models have no self-loops."
            )
        return self._link_probabilities(sources, targets) if len(sources) else np.zeros(0)

    def _link_probabilities(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The same, for indices of distinct nodes."""
        raise NotImplementedError

    def _require_fit(self) -> None:
        if not hasattr(self, "nodes_"):
            name = type(self).__name__
            raise EstimatorNotFittedError(f"This {name} is not fitted yet: call fit first.")


class GraphEstimator(PredictsLinks):
    """An estimator whose only data is a graph. It implements `_fit_edges`."""

    random_state: Any

    def fit(
        self,
        graph: Any,
        y: None = None,
        *,
        directed: bool | None = None,
        source: str | int | None = None,
        target: str | int | None = None,
        weight: str | int | None = None,
        time: Any = None,
        header: bool | None = None,
        encoding: str | None = None,
    ) -> Self:
        """Fit the model to a graph.

        Parameters
        ----------
        graph : matrix, networkx graph, data frame, list of tuples or path
            An adjacency matrix, or the edges. Weights count contacts in the block models; in the
            others, any weight above zero is one link.
        y : None
            Ignored.
        directed : bool, optional
            Whether edges have a direction. By default the graph or its file decides, and an edge
            list that does not say is undirected.
        source, target, weight : str or int, optional
            An edge list's columns, by name or by position from 1.
        time : str, int or array-like, optional
            A column of times, or one for each edge. Only `CommunityEvolution` uses the times.
        header : bool, optional
            Whether a file's first row names the columns. By default it is guessed.
        encoding : str, optional
            That of a file.

        Returns
        -------
        estimator
            This model, fitted.

        Examples
        --------
        >>> model.fit([("ann", "bo"), ("bo", "cy"), ("cy", "di"), ("di", "ann")]).nodes_
        ['ann', 'bo', 'cy', 'di']
        """
        options = Options(directed, source, target, weight, time, header, encoding)
        edges = read_edges(graph, options)
        with one_thread():
            self._fit_edges(edges)
        return self

    def _fit_edges(self, edges: EdgeList) -> None:
        raise NotImplementedError


class NodeModel(GraphEstimator):
    """A model of which pairs are linked, with parameters for each node."""

    def _fit_edges(self, edges: EdgeList) -> None:
        if edges.sides is not None:
            raise TopicdriftError(
                "The graph is two-mode, and this model takes any two nodes to be able to link. "
                "Use a block model (blocks) or an ERGM (ergm)."
            )
        rng = generator(root_seed(self.random_state), "nodes")
        network, set_aside = edges.links()
        notices = self._fit(network, rng)
        self._network, self.nodes_ = network, list(network.nodes)
        self._notices = [*set_aside, *notices]  # The report repeats them.
        for message in self._notices:
            notice(message)

    def _fit(self, network: Network, rng: np.random.Generator) -> list[str]:
        """Set the fitted attributes, and return the notices for the user."""
        raise NotImplementedError


def _ends(pairs: Any) -> list[Any]:
    """List the first pair's source and target, then the second's, and so on."""
    if hasattr(pairs, "columns"):
        pairs = _frame_rows(pairs)
    elif isinstance(pairs, np.ndarray):
        pairs = pairs.tolist()
    if not isinstance(pairs, Iterable) or isinstance(pairs, str | bytes) or sparse.issparse(pairs):
        raise TopicdriftError(f"pairs cannot be a {type(pairs).__name__}. {_FORMS}")
    ends: list[Any] = []
    for number, pair in enumerate(pairs, 1):
        row = pair.tolist() if isinstance(pair, np.ndarray) else pair
        if not isinstance(row, tuple | list) or len(row) != 2:
            raise TopicdriftError(f"Pair {number:,} is {row!r:.60}, not two nodes. {_FORMS}")
        ends += row
    return ends


def _frame_rows(frame: Any) -> Iterable[tuple[Any, Any]]:
    names = list(getattr(frame, "column_names", frame.columns))
    if len(set(names)) < len(names):
        raise TopicdriftError("The columns of pairs must have different names.")
    lowered = {str(name).lower(): name for name in names}
    if {"source", "target"} <= lowered.keys():
        names = [lowered["source"], lowered["target"]]
    if len(names) != 2:
        raise TopicdriftError(
            "A table of pairs needs two columns, or columns called source and target, "
            f"but this has {names!r:.100}."
        )
    return zip(as_list(frame[names[0]]), as_list(frame[names[1]]), strict=True)


def _indices(names: list[Any], nodes: Sequence[Any]) -> np.ndarray:
    """Find each name among the nodes, or else by its text: a file's node "7" answers to 7."""
    index = {node: at for at, node in enumerate(nodes)}
    try:
        indices = np.array([index.get(name, -1) for name in names], np.int64)
    except TypeError as error:
        raise TopicdriftError(f"A pair holds what cannot name a node ({error}).") from None
    if len(missed := np.flatnonzero(indices < 0)):
        by_text = {value_text(node): at for at, node in enumerate(nodes)}
        for end in missed:
            if (text := value_text(names[end])) not in by_text:
                raise TopicdriftError(
                    f"The graph has no node {names[end]!r:.60}, which pair {end // 2 + 1:,} "
                    f"names. Its nodes look like {nodes[0]!r:.60}."
                )
            indices[end] = by_text[text]
    return indices
