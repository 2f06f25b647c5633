"""Block models of graphs, and communities followed through time."""

from topicdrift.graph.block_model import BlockModel
from topicdrift.graph.linked_model import LinkedDocuments
from topicdrift.graph.mixed_model import MixedMembership
from topicdrift.graph.sparse_model import SparseBlockModel
from topicdrift.graph.through_time import CommunityEvolution

__all__ = [
    "BlockModel",
    "CommunityEvolution",
    "LinkedDocuments",
    "MixedMembership",
    "SparseBlockModel",
]
