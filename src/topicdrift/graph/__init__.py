"""Block models of graphs, and communities followed through time.

In: a matrix, a networkx graph, a table of edges or a file. Out: each node's block or memberships,
and the densities between blocks.

Start with `blocks/block_model`. `readers/` turn the input into the `Network` of `network`,
`partitions/` searches for its best partition, and the estimators in `blocks/` build on that.
"""

from topicdrift.graph.blocks.block_model import BlockModel
from topicdrift.graph.blocks.linked_model import LinkedDocuments
from topicdrift.graph.blocks.mixed_model import MixedMembership
from topicdrift.graph.blocks.sparse_model import SparseBlockModel
from topicdrift.graph.blocks.through_time import CommunityEvolution

__all__ = [
    "BlockModel",
    "CommunityEvolution",
    "LinkedDocuments",
    "MixedMembership",
    "SparseBlockModel",
]
