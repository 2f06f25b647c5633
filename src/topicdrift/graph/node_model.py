"""What the models with parameters for each node share: they fit which pairs are linked."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from topicdrift.graph.network import Network
from topicdrift.graph.partitions.spectral import one_thread
from topicdrift.graph.prediction import PredictsLinks
from topicdrift.graph.readers.inputs import read_edges
from topicdrift.graph.readers.options import Options
from topicdrift.runtime.keywords import hides_unknown, passed_on, unrequested
from topicdrift.runtime.progress import notice
from topicdrift.runtime.seeds import generator, root_seed


class NodeModel(PredictsLinks, BaseEstimator):
    """An estimator of a graph without weights. It keeps its notices as `_remarks`."""

    random_state: Any

    __metadata_request__fit = unrequested(Options)

    @hides_unknown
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
        **unknown: Any,
    ) -> Self:
        """Fit the model to the links of a graph.

        Parameters
        ----------
        graph : matrix, networkx graph, data frame, list of tuples or path
            An adjacency matrix, or the edges. Any weight above zero is one link.
        y : None
            Ignored.
        directed : bool, optional
            Whether edges have a direction. By default the graph or its file decides, and an edge
            list that does not say is undirected.
        source, target, weight : str or int, optional
            An edge list's columns, by name or by position from 1.
        time : str or int, optional
            A column of times, which this model sets aside.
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
        rng = generator(root_seed(self.random_state), "nodes")
        network, set_aside = read_edges(graph, **passed_on(Options, locals())).links()
        with one_thread():
            remarks = self._fit(network, rng)
        self._network, self.nodes_ = network, list(network.nodes)
        self._remarks = [*set_aside, *remarks]
        for remark in self._remarks:
            notice(remark)
        return self

    def _fit(self, network: Network, rng: np.random.Generator) -> list[str]:
        """Set the fitted attributes, and return what the user should know of them."""
        raise NotImplementedError
