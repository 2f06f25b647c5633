"""Plan the pools in which topics are discovered: thin cells are joined, huge ones sampled."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.plan.bundles import bundles
from topicdrift.evolution.plan.sampling import Slice, by_period, mean_length, thinned
from topicdrift.evolution.plan.tuning import PLAN
from topicdrift.runtime.tasks import Workers


@dataclass(frozen=True)
class Pool:
    """What one local fit reads: the documents of `groups` (None: all groups) in some slices."""

    slices: list[Slice]
    groups: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Stretch:
    """Neighbouring periods, whose pools are matched at once."""

    keys: list[int]
    pools: list[Pool]


def plan_pools(shards: Sequence[Shard], n_words: int, workers: Workers) -> list[Stretch]:
    """Plan the default preset's pools. Their number and size are bounded, and so is the cost."""
    periods = by_period(shards)
    census = _census(periods, n_words, workers)
    total = sum(shard.n_passages for shard in shards)
    length = mean_length(shards)
    thin = thin_pool(length)
    least = max(thin, total / PLAN.most_pools)
    stretches = []
    for keys in bundles({key: sizes.total() for key, sizes in census.items()}, least):
        sizes = sum((census[key] for key in keys), Counter[int]())
        group_sets = bundles(dict(sizes.most_common()), max(least, PLAN.group_factor * thin))
        pools = []
        for groups in group_sets:
            size = sum(sizes[group] for group in groups)
            drawn = np.clip(PLAN.drawn_share * size, *PLAN.drawn_passages) * thin / PLAN.thin_pool
            fraction = min(drawn, PLAN.most_pool_tokens / length) / size
            # Cells that are much of the corpus are sampled several times, or rare topics go unseen.
            for turn in range(max(1, int(min(1 / fraction, PLAN.few_pools * size / total)))):
                slices = [s for key in keys for s in thinned(periods[key], fraction, turn)]
                pools.append(Pool(slices, tuple(groups) if len(group_sets) > 1 else None))
        stretches.append(Stretch(keys, pools))
    return stretches


def plan_published_pools(shards: Sequence[Shard], n_words: int, workers: Workers) -> list[Stretch]:
    """Plan one pool per cell, as published, joining only the cells too thin for any cone."""
    periods, least = by_period(shards), PLAN.thin_published_pool
    census = _census(periods, n_words, workers)
    stretches = []
    for keys in bundles({key: sizes.total() for key, sizes in census.items()}, least):
        sizes = sum((census[key] for key in keys), Counter[int]())
        group_sets: list[tuple[int, ...]] = [(g,) for g in sorted(sizes) if sizes[g] > least]
        thin = tuple(group for group in sorted(sizes) if sizes[group] <= least)
        if sum(sizes[group] for group in thin) > least or not group_sets:
            group_sets.append(thin)
        slices = [Slice(shard) for key in keys for shard in periods[key]]
        stretches.append(Stretch(keys, [Pool(slices, groups) for groups in group_sets]))
    return stretches


def thin_pool(mean_length: float) -> float:
    """Return the number of passages below which a pool is too thin to be fitted alone."""
    shortness = np.clip(PLAN.ordinary_length / mean_length, 1, PLAN.most_length_factor)
    return PLAN.thin_pool * float(shortness)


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
