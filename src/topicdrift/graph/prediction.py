"""What every model of one graph can say: how probable a link between two of its nodes is."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from topicdrift.graph.network import Network
from topicdrift.runtime.errors import TopicdriftError


class PredictsLinks:
    """A model that keeps the graph it was fitted to, and implements `_link_probabilities`."""

    _network: Network

    def predict_links(self, pairs: Any) -> np.ndarray:
        """Give the probability of a link between each pair of nodes.

        Parameters
        ----------
        pairs : iterable of (source, target)
            Nodes, named as in `nodes_`.

        Returns
        -------
        ndarray of shape (pairs,)
            From 0 to 1.

        Examples
        --------
        >>> model.predict_links([model.nodes_[:2]]).shape
        (1,)
        """
        check_is_fitted(self, "nodes_")
        index = {node: place for place, node in enumerate(self._network.nodes)}
        try:
            ends = np.array([(index[source], index[target]) for source, target in pairs], np.int64)
        except KeyError as error:
            raise TopicdriftError(f"The graph has no node {error.args[0]!r}.") from None
        return self._link_probabilities(*ends.reshape(-1, 2).T.copy())

    def _link_probabilities(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The same, for indices of distinct nodes."""
        raise NotImplementedError
