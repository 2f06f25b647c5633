"""Plan the cells in which topics are discovered: thin ones are pooled, huge ones sampled."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.plan.sampling import Slice, by_period, mean_length, thinned
from topicdrift.runtime.tasks import Workers

_Key = TypeVar("_Key")

# Sizes are in passages of ordinary length; a cell of very short texts needs more of them.
_ORDINARY_LENGTH = 80
_THIN = 900
# Parting a period's groups gains less than pooling them loses, until they are well above thin.
_GROUP_FACTOR = 2.5
_AMPLE = 8_000
_LARGEST = 12_000
_MOST_TOKENS = 1_500_000
_MOST_CELLS = 48
_FEW_CELLS = 6
THIN_FOR_PAPER = 50


@dataclass(frozen=True)
class Cell:
    """The documents of `groups` (None: all groups) in some slices."""

    slices: list[Slice]
    groups: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Stretch:
    """Neighbouring periods whose cells are matched in one step."""

    keys: list[int]
    cells: list[Cell]


def pooled_stretches(shards: Sequence[Shard], n_words: int, workers: Workers) -> list[Stretch]:
    """Plan the default preset's cells. Their number and size are bounded, and so is the cost."""
    periods = by_period(shards)
    census = _census(periods, n_words, workers)
    total = sum(shard.n_passages for shard in shards)
    length = mean_length(shards)
    least = max(thin_cell(length), total / _MOST_CELLS)
    stretches = []
    for keys in pools({key: sizes.total() for key, sizes in census.items()}, least):
        sizes = sum((census[key] for key in keys), Counter[int]())
        parties = pools(dict(sizes.most_common()), max(least, _GROUP_FACTOR * thin_cell(length)))
        cells = []
        for groups in parties:
            size = sum(sizes[group] for group in groups)
            drawn = np.clip(size / 4, _AMPLE, _LARGEST) * thin_cell(length) / _THIN
            fraction = min(drawn, _MOST_TOKENS / length) / size
            # A pool that is much of the corpus is sampled several times, or rare topics go unseen.
            for turn in range(max(1, int(min(1 / fraction, _FEW_CELLS * size / total)))):
                slices = [s for key in keys for s in thinned(periods[key], fraction, turn)]
                cells.append(Cell(slices, tuple(groups) if len(parties) > 1 else None))
        stretches.append(Stretch(keys, cells))
    return stretches


def published_stretches(shards: Sequence[Shard], n_words: int, workers: Workers) -> list[Stretch]:
    """Plan one cell per period and group, as published, pooling only what has no cones to find."""
    periods = by_period(shards)
    census = _census(periods, n_words, workers)
    stretches = []
    for keys in pools({key: sizes.total() for key, sizes in census.items()}, THIN_FOR_PAPER):
        sizes = sum((census[key] for key in keys), Counter[int]())
        parties: list[tuple[int, ...]] = [(g,) for g in sorted(sizes) if sizes[g] > THIN_FOR_PAPER]
        thin = tuple(group for group in sorted(sizes) if sizes[group] <= THIN_FOR_PAPER)
        if sum(sizes[group] for group in thin) > THIN_FOR_PAPER or not parties:
            parties.append(thin)
        slices = [Slice(shard) for key in keys for shard in periods[key]]
        stretches.append(Stretch(keys, [Cell(slices, groups) for groups in parties]))
    return stretches


def thin_cell(mean_length: float) -> float:
    """Return the number of passages below which a cell is too thin to be fitted alone."""
    return _THIN * float(np.clip(_ORDINARY_LENGTH / mean_length, 1, 10))


def pools(sizes: Mapping[_Key, float], least: float) -> list[list[_Key]]:
    """Pool consecutive keys until each pool has `least`; a thin remainder joins the last pool."""
    full: list[list[_Key]] = []
    filling: list[_Key] = []
    held = 0.0
    for key, size in sizes.items():
        filling.append(key)
        held += size
        if held >= least:
            full.append(filling)
            filling, held = [], 0.0
    return [*full[:-1], full[-1] + filling] if full else [filling]


def _census(
    periods: Mapping[int, list[Shard]], n_words: int, workers: Workers
) -> dict[int, Counter[int]]:
    """Count each period's passages by group."""
    jobs = [(shard, n_words) for own in periods.values() for shard in own]
    census: dict[int, Counter[int]] = {key: Counter() for key in periods}
    for (shard, _), sizes in zip(jobs, workers.map(_group_sizes, jobs), strict=True):
        census[shard.period].update(sizes)
    return census


def _group_sizes(shard: Shard, n_words: int) -> dict[int, int]:
    data = shard.load(n_words)
    groups, sizes = np.unique(data.groups[data.document], return_counts=True)
    return dict(zip(groups.tolist(), sizes.tolist(), strict=True))
