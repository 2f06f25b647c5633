"""Draw whole documents from shards, reading no more shards than the sample needs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import ceil

import numpy as np
from scipy import sparse

from topicdrift.corpus.stored.shard import Shard
from topicdrift.runtime.seeds import generator


@dataclass(frozen=True)
class Slice:
    """A share of the documents of one shard."""

    shard: Shard
    fraction: float = 1.0

    @property
    def n_tokens(self) -> float:
        return self.fraction * self.shard.n_tokens


@dataclass(frozen=True)
class Sample:
    """Passages, each with the number of its document and the key of its period."""

    counts: sparse.csr_matrix
    document: np.ndarray
    period: np.ndarray


def by_period(shards: Iterable[Shard]) -> dict[int, list[Shard]]:
    """Group shards by their period's key, in order of time."""
    ordered = sorted(shards, key=lambda shard: shard.period)
    return {key: list(own) for key, own in groupby(ordered, key=lambda shard: shard.period)}


def mean_length(shards: Sequence[Shard]) -> float:
    """Return the mean number of tokens in a passage."""
    return sum(shard.n_tokens for shard in shards) / sum(shard.n_passages for shard in shards)


def thinned(shards: Sequence[Shard], fraction: float, turn: int = 0) -> list[Slice]:
    """Take `fraction` of one period's tokens from few shards; `turn` picks which.

    Each shard of a period is a random sample of it.
    """
    if fraction >= 1:
        return [Slice(shard) for shard in shards]
    count = ceil(fraction * len(shards))
    chosen = [shards[(turn * count + step) % len(shards)] for step in range(count)]
    wanted = fraction * sum(shard.n_tokens for shard in shards)
    share = min(1.0, wanted / sum(shard.n_tokens for shard in chosen))
    return [Slice(shard, share) for shard in chosen]


def draw(
    slices: Sequence[Slice], n_words: int, seed: int, groups: Sequence[int] | None = None
) -> Sample:
    """Read the slices, keeping only the documents of `groups` if given."""
    counts, documents, periods = [], [], []
    n_documents = 0
    for number, piece in enumerate(slices):
        data = piece.shard.load(n_words)
        wanted = np.arange(len(data.rows))
        if groups is not None:
            wanted = wanted[np.isin(data.groups, groups)]
        if piece.fraction < 1:
            rng = generator(seed, "draw", number)
            wanted = np.sort(rng.permutation(wanted)[: ceil(piece.fraction * len(wanted))])
        passages = np.flatnonzero(np.isin(data.document, wanted))
        counts.append(data.counts if len(wanted) == len(data.rows) else data.counts[passages])
        documents.append(n_documents + np.searchsorted(wanted, data.document[passages]))
        periods.append(np.full(len(passages), piece.shard.period))
        n_documents += len(wanted)
    stacked = counts[0] if len(counts) == 1 else sparse.vstack(counts, format="csr")
    return Sample(stacked, np.concatenate(documents), np.concatenate(periods))
