"""Deal the periods into blocks: the units that are refined side by side, as in AD-LDA."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.plan.pools import pools
from topicdrift.evolution.plan.sampling import Slice, by_period, thinned

# Refinement works on at most this many tokens, so its cost is bounded whatever the corpus.
_MOST_TOKENS = 16_000_000
_MOST_BLOCKS = 24
_LEAST_TOKENS = 20_000


@dataclass(frozen=True)
class Block:
    """Consecutive shards, and the slices of them that refinement samples."""

    shards: list[Shard]
    slices: list[Slice]

    @property
    def n_tokens(self) -> float:
        return sum(piece.n_tokens for piece in self.slices)

    @property
    def time(self) -> float:
        first = self.slices[0].shard.period
        later = sum((piece.shard.period - first) * piece.n_tokens for piece in self.slices)
        return first + later / self.n_tokens


def plan_blocks(shards: Sequence[Shard]) -> list[Block]:
    """Pool thin periods, split large ones, and sample the largest most thinly."""
    periods = by_period(shards)
    sizes = {key: sum(shard.n_tokens for shard in own) for key, own in periods.items()}
    ceiling = _ceiling(sizes, _MOST_TOKENS)
    atoms = []
    for key, own in periods.items():
        slices = thinned(own, ceiling / sizes[key])
        atoms += [Block(own[at :: len(slices)], [piece]) for at, piece in enumerate(slices)]
    least = max(_LEAST_TOKENS, 0.8 * sum(atom.n_tokens for atom in atoms) / _MOST_BLOCKS)
    return [
        Block(
            [shard for at in pool for shard in atoms[at].shards],
            [piece for at in pool for piece in atoms[at].slices],
        )
        for pool in pools({at: atom.n_tokens for at, atom in enumerate(atoms)}, least)
    ]


def _ceiling(sizes: Mapping[int, int], budget: float) -> float:
    """Return the largest cap on each size that keeps their sum within `budget`."""
    ordered = np.sort(list(sizes.values()))
    spent = np.cumsum(ordered) - ordered
    caps = (budget - spent) / np.arange(len(ordered), 0, -1)
    return float(caps[caps < ordered][0] if (caps < ordered).any() else ordered[-1])
