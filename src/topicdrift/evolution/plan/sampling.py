"""Sample whole documents from shards, reading no more shards than the sample needs.

`draw` takes a share of some shards. `draw_sample` stores the bounded sample in which topics are
sought: a period of n passages gives min(n, c √n), with c set by the budget.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import ceil
from pathlib import Path

import numpy as np
from scipy import sparse

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.tasks import Tasks, bundles
from topicdrift.evolution.tuning import PLAN
from topicdrift.runtime.seeds import generator
from topicdrift.store.files import read_arrays, write_arrays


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
    vectors: np.ndarray  # as `Shard.vectors` gives them


def by_period(shards: Iterable[Shard]) -> dict[int, list[Shard]]:
    """Group shards by the key of their period, or of their first, in order of time."""
    ordered = sorted(shards, key=lambda shard: shard.period)
    return {key: list(run) for key, run in groupby(ordered, key=lambda shard: shard.period)}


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
    counts, documents, periods, vectors = [], [], [], []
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
        periods.append(data.keys[data.document[passages]])
        vectors.append(piece.shard.vectors(passages))
        n_documents += len(wanted)
    stacked = counts[0] if len(counts) == 1 else sparse.vstack(counts, format="csr")
    return Sample(stacked, np.concatenate(documents), np.concatenate(periods), np.vstack(vectors))


@dataclass(frozen=True)
class StoredSample:
    """A file of passages, each with its document and its period's key."""

    path: Path
    n_passages: int
    shortness: float
    growth: float

    def read(self, n_passages: float, rng: np.random.Generator) -> Sample:
        """Return about `n_passages` passages in random order, keeping documents together."""
        held = read_arrays(self.path)
        document = held["document"]
        # A long document goes in pieces, or leaving it out would make another corpus.
        longest = max(1, len(document) // PLAN.least_pieces)
        place = np.arange(len(document)) - np.searchsorted(document, document)
        piece = np.cumsum(place % longest == 0) - 1
        order = np.argsort(rng.permutation(piece[-1] + 1)[piece], kind="stable")
        kept = order[: max(1, round(n_passages))]
        return Sample(
            _rows(held, kept), document[kept], held["period"][kept], held["vectors"][kept]
        )


def _rows(held: Mapping[str, np.ndarray], kept: np.ndarray) -> sparse.csr_matrix:
    """Widen only the rows that are kept, as several runs hold the sample at once."""
    lengths = np.diff(held["starts"])[kept]
    starts = np.append(0, np.cumsum(lengths))
    entries = np.repeat((held["starts"][kept] - starts[:-1]).astype(np.int32), lengths)
    entries += np.arange(len(entries), dtype=np.int32)
    counts, words = (held[name][entries].astype(np.int32) for name in ("counts", "words"))
    return sparse.csr_matrix((counts, words, starts), (len(kept), int(held["n_words"])))


def shortness(shards: Sequence[Shard]) -> float:
    """Return how many of these passages say as much as one of ordinary length."""
    return float(np.clip(PLAN.ordinary_length / mean_length(shards), 1, PLAN.most_shortness))


def growth(n_passages: float) -> float:
    """Return how many times the usual sample so many ordinary passages get, for their topics."""
    return float(np.clip(n_passages / PLAN.large_corpus, 1, PLAN.most_growth))


def draw_sample(shards: Sequence[Shard], n_words: int, tasks: Tasks) -> StoredSample:
    """Sample each period by the square root of its size, so that thin ones show their topics."""
    periods = by_period(shards)
    sizes = np.array([sum(shard.n_passages for shard in period) for period in periods.values()])
    short = shortness(shards)
    grown = growth(sizes.sum() / short)
    fractions = _fractions(sizes, PLAN.sample_passages * short * grown)
    slices = [
        s for period, f in zip(periods.values(), fractions, strict=True) for s in thinned(period, f)
    ]
    read = {piece: piece.shard.n_tokens for piece in slices}
    jobs = [
        (pieces, n_words, tasks.seed("sample", at))
        for at, pieces in enumerate(bundles(read, sum(read.values()) / PLAN.n_spans))
    ]
    drawn = list(tasks.workers.map(draw, jobs))
    offsets = np.cumsum([0, *(part.document[-1] + 1 for part in drawn)])
    document = np.concatenate(
        [part.document + at for part, at in zip(drawn, offsets, strict=False)]
    )
    counts = sparse.vstack([part.counts for part in drawn], format="csr")
    period = np.concatenate([part.period for part in drawn])
    write_arrays(
        path := tasks.directory / "sample.npz",
        starts=counts.indptr,
        words=counts.indices.astype(np.min_scalar_type(n_words)),
        counts=counts.data.astype(np.min_scalar_type(int(counts.data.max()))),
        n_words=n_words,
        document=document,
        period=period,
        vectors=np.vstack([part.vectors for part in drawn]),
    )
    return StoredSample(path, len(document), short, grown)


def _fractions(sizes: np.ndarray, budget: float) -> np.ndarray:
    """Return min(1, c / √size) for the largest c that keeps the total within `budget`."""
    roots = np.sort(np.sqrt(sizes))
    whole = np.cumsum(roots**2) - roots**2
    scales = (budget - whole) / np.cumsum(roots[::-1])[::-1]
    return np.asarray(np.minimum(1, scales.max() / np.sqrt(sizes)))
