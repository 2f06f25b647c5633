"""The stochastic block model: every node belongs to one block."""

from typing import Any

import numpy as np

from topicdrift.graph.blocks.estimator import BlockEstimator
from topicdrift.graph.blocks.link_rates import LinkRates
from topicdrift.graph.network import Network
from topicdrift.graph.partitions.fitting import best_partition, forms_named
from topicdrift.graph.partitions.partition import FORMS
from topicdrift.runtime.progress import notice


class BlockModel(BlockEstimator):
    """The stochastic block model, with its form and size chosen by description length.

    Parameters
    ----------
    n_blocks : int, optional
        The number of blocks. By default the model chooses it.
    form : str, default "auto"
        "plain" has a density for each pair of blocks, and "planted" has one per block and one
        between blocks. "degree-corrected" and "planted-degree-corrected" let the degrees
        within a block differ. "auto" chooses among the four.
    random_state : int, default 0
        The seed of the search.
    n_jobs : int, default -1
        Threads to use; -1 is every core. The result does not depend on it.

    Attributes
    ----------
    nodes_ : list
        The nodes' names.
    labels_ : array of shape (nodes,)
        Each node's block, numbered from the largest; -1 for a node without edges.
    densities_ : array of shape (blocks, blocks)
        Edges per pair of nodes, from the row's block to the column's.
    n_blocks_ : int
        The number of blocks.
    form_ : str
        The form that was fitted.
    description_length_ : float
        In nats. Of two fits to one unweighted graph, the shorter is the better.

    Notes
    -----
    With z the blocks and θ a factor for each node, which is 1 without degree correction,

        A_ij ~ Poisson(θ_i θ_j B[z_i, z_j])

    The rates B are integrated out, and the search minimises the description length
    −log p(A | z) − log p(z).

    References
    ----------
    - Karrer and Newman (2011). Stochastic blockmodels and community structure in networks. Physical
      Review E 83.
    - Peixoto (2017). Nonparametric Bayesian inference of the microcanonical stochastic block model.
      Physical Review E 95.

    Examples
    --------
    The methods' examples go on from this one.

    >>> import networkx as nx
    >>> from topicdrift.graph import BlockModel
    >>> graph = nx.barbell_graph(10, 0)  # two cliques of ten, joined by an edge
    >>> model = BlockModel().fit(graph)
    >>> model.n_blocks_
    2
    """

    def __init__(
        self,
        n_blocks: int | None = None,
        *,
        form: str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_blocks = n_blocks
        self.form = form
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, network: Network, n_blocks: int | None, rng: np.random.Generator) -> None:
        partition = best_partition(network, n_blocks, forms_named(self.form), rng, self.n_jobs)
        self._place(network, network.linked, partition.labels, partition.n_blocks)
        self._link_rates = LinkRates.of_labels(network, partition.form, self.labels_)
        self.form_ = next(name for name, form in FORMS.items() if form == partition.form)
        self.description_length_ = partition.length()
        if n_blocks and partition.n_blocks > 1:
            whole = partition.relabelled(np.zeros_like(partition.labels))
            if whole.length() <= partition.length():
                notice(f"One block describes this graph as well as {n_blocks}: they may be chance.")
        degrees = partition.links.lists.degrees.sum(axis=0)
        means = np.bincount(partition.labels, degrees) / np.bincount(partition.labels)
        by_degree = partition.n_blocks > 1 and means[partition.labels].var() > degrees.var() / 2
        if by_degree and not partition.form.degree_corrected and self.form == "auto":
            notice(
                "These blocks differ much in how many edges their nodes have. To group nodes "
                "only by whom they link to, use --form degree-corrected."
            )
