"""What every graph model can say: how probable a link between two of its nodes is."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import exceptions

from topicdrift.corpus.values import as_list, value_text
from topicdrift.graph.network import Network
from topicdrift.runtime.errors import NotFittedError, TopicdriftError

_FORMS = "Give a list of (source, target) tuples, or an array or a data frame of two columns."


class _NotFittedError(NotFittedError, exceptions.NotFittedError):
    """Both ours and scikit-learn's, so that either can be caught."""


class PredictsLinks:
    """A model that keeps the graph it was fitted to, and implements `_link_probabilities`."""

    _network: Network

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
        if not hasattr(self, "nodes_"):
            raise _NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit first.")
        nodes = self._network.nodes
        sources, targets = _places(_ends(pairs), nodes).reshape(-1, 2).T.copy()
        if len(loops := np.flatnonzero(sources == targets)):
            raise TopicdriftError(
                f"Pair {loops[0] + 1:,} joins {nodes[sources[loops[0]]]!r:.60} to itself. "
                "The models have no self-loops."
            )
        return self._link_probabilities(sources, targets) if len(sources) else np.zeros(0)

    def _link_probabilities(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The same, for indices of distinct nodes."""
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


def _places(names: list[Any], nodes: Sequence[Any]) -> np.ndarray:
    """Find each name among the nodes, or else by its text: a file's node "7" answers to 7."""
    index = {node: place for place, node in enumerate(nodes)}
    try:
        places = np.array([index.get(name, -1) for name in names], np.int64)
    except TypeError as error:
        raise TopicdriftError(f"A pair holds what cannot name a node ({error}).") from None
    if len(missed := np.flatnonzero(places < 0)):
        by_text = {value_text(node): place for place, node in enumerate(nodes)}
        for end in missed:
            if (text := value_text(names[end])) not in by_text:
                raise TopicdriftError(
                    f"The graph has no node {names[end]!r:.60}, which pair {end // 2 + 1:,} "
                    f"names. Its nodes look like {nodes[0]!r:.60}."
                )
            places[end] = by_text[text]
    return places
