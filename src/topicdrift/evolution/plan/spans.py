"""Split a step into spans: the consecutive shards that refinement sweeps side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.plan.bundles import bundles
from topicdrift.evolution.plan.sampling import Slice, by_period, thinned
from topicdrift.evolution.plan.tuning import PLAN


@dataclass(frozen=True)
class Span:
    """Consecutive shards, and the slices of them that refinement samples."""

    shards: list[Shard]
    slices: list[Slice]

    @property
    def n_tokens(self) -> float:
        return sum(piece.n_tokens for piece in self.slices)

    @property
    def time(self) -> float:
        """The mean key of the tokens' periods."""
        first = self.slices[0].shard.period
        later = sum((piece.shard.period - first) * piece.n_tokens for piece in self.slices)
        return first + later / self.n_tokens


def plan_spans(shards: Sequence[Shard]) -> list[Span]:
    """Join thin periods, split large ones, and sample the largest most thinly."""
    periods = by_period(shards)
    sizes = {key: sum(shard.n_tokens for shard in own) for key, own in periods.items()}
    ceiling = _ceiling(sizes, PLAN.most_refined_tokens)
    atoms = []
    for key, own in periods.items():
        slices = thinned(own, ceiling / sizes[key])
        atoms += [Span(own[at :: len(slices)], [piece]) for at, piece in enumerate(slices)]
    total = sum(atom.n_tokens for atom in atoms)
    least = max(PLAN.least_span_tokens, PLAN.span_fill * total / PLAN.n_spans)
    return [
        Span(
            [shard for at in bundle for shard in atoms[at].shards],
            [piece for at in bundle for piece in atoms[at].slices],
        )
        for bundle in bundles({at: atom.n_tokens for at, atom in enumerate(atoms)}, least)
    ]


def _ceiling(sizes: Mapping[int, int], budget: float) -> float:
    """Return the largest cap on each size that keeps their sum within `budget`."""
    ordered = np.sort(list(sizes.values()))
    spent = np.cumsum(ordered) - ordered
    caps = (budget - spent) / np.arange(len(ordered), 0, -1)
    return float(caps[caps < ordered][0] if (caps < ordered).any() else ordered[-1])
