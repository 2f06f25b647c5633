"""Plan the pools in which the published method fits local topics."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.plan.bundles import bundles
from topicdrift.evolution.plan.sampling import Slice, by_period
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
