"""Block models of graphs, and communities followed through time."""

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
