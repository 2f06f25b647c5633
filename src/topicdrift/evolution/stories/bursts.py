"""Test whether a story is concentrated in time beyond chance, by a scan statistic on its terms.

Time helps to form the stories, so their dates are close even if all dates are shuffled. The dates
of *all* the documents that hold a term owe nothing to the clustering. So a story only names a
window, where it is densest, and some key terms. Of a term's n documents, let k lie in that window,
which has a share s of the corpus. The evidence is the binomial log likelihood ratio

    k log(k / ns) + (n − k) log((n − k) / n(1 − s)) + log s,

where log s allows for the 1 / s places of such a window. exp(−evidence) of its best term is the
story's p value. Any term could have been chosen, so the false discovery rate is controlled over the
whole vocabulary.

References
----------
Kulldorff (1997). A spatial scan statistic. Communications in Statistics: Theory and Methods 26(6).
Benjamini and Hochberg (1995). Controlling the false discovery rate. Journal of the Royal
Statistical Society B 57(1).
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.special import rel_entr
from scipy.stats import false_discovery_control

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.stories import rows
from topicdrift.evolution.stories.terms import Terms
from topicdrift.evolution.tasks import Tasks, bundles
from topicdrift.evolution.tuning import STORIES
from topicdrift.runtime.compile import kernel

_LEAST_HOLDERS = 3  # documents in a window
_MOST_ENDS = 32  # of a window that are tried
_TASK_TOKENS = 2_000_000
_PRIOR_DOCUMENTS = 5  # added to a source, spread as the corpus is; a lone document has no habits
# In one source's series, the others have under this part of their due, if that is a few documents.
_OTHERS_PART, _OTHERS_DUE = 0.2, 3


class Volume:
    """How a corpus's documents lie in time. They are ranked by date, and copies do not count."""

    def __init__(self, passages: np.ndarray) -> None:
        documents = np.flatnonzero(~passages["copy"] & (passages["place"] == 0))
        row, self.points = passages["row"][documents], passages["point"][documents]
        self.n_documents = n = len(documents)
        words = np.bincount(passages["row"], passages["n_words"])
        self.rank = np.full(len(words), -1, np.int64)  # by row
        self.rank[row] = np.arange(n)
        self.words_before = np.append(0, np.cumsum(words[row])) / words[row].sum()  # as a share
        self._by_group = np.sort(passages["group"][documents].astype(np.int64) * n + np.arange(n))

    def of_group(self, groups: np.ndarray, stop: np.ndarray | int) -> np.ndarray:
        """Count the documents of earlier groups, and those of `groups` that rank before `stop`."""
        return np.searchsorted(self._by_group, groups.astype(np.int64) * self.n_documents + stop)


def densest_windows(documents: pl.DataFrame, volume: Volume) -> pl.DataFrame:
    """Return each story's window: ranks `first` to `stop`, `share`, documents `inside`, `series`.

    `documents` has story, row, group and point, in order of story and point. The share is the
    larger of the window's share of all words, and of what the story's own sources published. So a
    new source is no burst, and nor is a time of longer texts.
    """
    story, points, n = (
        documents["story"].to_numpy(),
        documents["point"].to_numpy(),
        volume.n_documents,
    )
    before, through = (np.searchsorted(volume.points, points, side) for side in ("left", "right"))
    starts = np.searchsorted(story, np.arange(story[-1] + 2))
    first, stop = np.zeros((2, len(starts) - 1), np.int64)
    _scan(starts, before, through, n, first, stop)

    inside = documents.filter((before >= first[story]) & (through <= stop[story]))
    sources = inside.group_by("story", "group").len().sort("story", "group")
    story, group = sources["story"].to_numpy(), sources["group"].to_numpy()
    own = volume.of_group(group, stop[story]) - volume.of_group(group, first[story])
    total = volume.of_group(group, n) - volume.of_group(group, 0)
    # The document itself is in the window by construction, so it is left out.
    prior = _PRIOR_DOCUMENTS * (stop - first)[story] / n
    habits, sizes = (own - 1 + prior) / (total - 1 + _PRIOR_DOCUMENTS), sources["len"].to_numpy()
    of_sources = np.bincount(story, habits * sizes) / np.bincount(story, sizes)
    share = np.maximum(of_sources, volume.words_before[stop] - volume.words_before[first])
    sources = sources.with_columns(part=pl.Series(own / (stop - first)[story]))
    size = pl.col("len").sum()
    due = size * (1 - pl.col("part").get(pl.col("len").arg_max()))
    windows = sources.group_by("story", maintain_order=True).agg(
        series=(due >= _OTHERS_DUE) & (size - pl.col("len").max() < _OTHERS_PART * due),
        inside=size,
    )
    return windows.hstack(pl.DataFrame({"share": share.clip(0, 1), "first": first, "stop": stop}))


@kernel
def _scan(
    starts: np.ndarray,  # by story: its first document
    before: np.ndarray,  # by document: the rank at which its date begins
    through: np.ndarray,  # and at which it ends
    n_documents: int,
    firsts: np.ndarray,
    stops: np.ndarray,
) -> None:
    """Choose by the story's own likelihood ratio among the windows with at least half of it."""
    for story in range(len(firsts)):
        begin, end = starts[story], starts[story + 1]
        n, step, most = end - begin, 1 + (end - begin) // _MOST_ENDS, -1.0
        for first in range(begin, end, step):
            for last in range(end - 1, first + (n - 1) // 2 - 1, -step):
                k, share = last - first + 1, (through[last] - before[first]) / n_documents
                ratio = k * np.log(k / (n * share))
                if k < n and share < 1:
                    ratio += (n - k) * np.log((n - k) / (n * (1 - share)))
                if ratio > most and k >= n * share:
                    most, firsts[story], stops[story] = ratio, before[first], through[last]
        if most < 0:
            firsts[story], stops[story] = before[begin], through[end - 1]


def count_holders(
    tests: pl.DataFrame, shards: Sequence[Shard], volume: Volume, terms: Terms, tasks: Tasks
) -> np.ndarray:
    """For each row of `tests`, count the documents that hold its `term` from `first` to `stop`."""
    term, first, stop = (
        tests[name].to_numpy().astype(np.int64) for name in ("term", "first", "stop")
    )
    chosen, jobs = [], []
    for bundle in bundles({shard: shard.n_tokens for shard in shards}, _TASK_TOKENS):
        ranks = [volume.rank[shard.rows()] for shard in bundle]
        held = np.concatenate(ranks)
        earliest = held.min(where=held >= 0, initial=volume.n_documents)
        chosen.append(at := np.flatnonzero((stop > earliest) & (first <= held.max())))
        jobs.append((bundle, ranks, terms, term[at] << 32 | first[at], term[at] << 32 | stop[at]))
    counts = np.zeros(tests.height, np.int64)
    for at, found in zip(chosen, tasks.workers.map(_count, jobs), strict=True):
        counts[at] += found
    return counts


def _count(
    shards: Sequence[Shard],
    ranks: Sequence[np.ndarray],
    terms: Terms,
    first: np.ndarray,
    stop: np.ndarray,
) -> np.ndarray:
    """The windows' ends have a term in their upper half, and a rank in the lower."""
    keys = []
    for shard, rank in zip(shards, ranks, strict=True):
        data = shard.load(len(terms))
        summing = rows.by_label(np.where(rank[data.document] < 0, -1, data.document), len(rank))
        held = terms.counted(data.counts, summing)
        keys.append(held.indices.astype(np.int64) << 32 | rank[rows.entry_rows(held)])
    postings = np.sort(np.concatenate(keys))
    return np.searchsorted(postings, stop) - np.searchsorted(postings, first)


def weigh(tests: pl.DataFrame, k: np.ndarray, holding: np.ndarray) -> pl.DataFrame:
    """Return the `evidence` of each story's best term, and its `excess`.

    That is the story's documents with the term in the window, times log(k / ns). The evidence tells
    how surely the term bursts, and the excess how much of that is this story.
    """
    n, share = holding[tests["term"].to_numpy()], tests["share"].to_numpy()
    ratio = rel_entr(k, n * share) + rel_entr(n - k, n * (1 - share)) + np.log(share)
    raised = (k * (1 - share) > STORIES.fold * (n - k) * share) & (k >= _LEAST_HOLDERS)
    excess = pl.col("inside") * pl.col("coverage") * pl.Series(k / (n * share)).log()
    weighed = tests.select("story", evidence=pl.Series(ratio), excess=excess)
    return (
        weighed.filter(raised & (ratio > 0) & ~tests["series"].to_numpy()).group_by("story").max()
    )


def discoveries(evidence: np.ndarray, holding: np.ndarray) -> np.ndarray:
    """Mark the bursts among the stories. `holding` counts each term's documents."""
    untested = max(int((holding >= _LEAST_HOLDERS).sum()) - len(evidence), 1)
    q = false_discovery_control(np.append(np.exp(-evidence), np.ones(untested)))
    return np.asarray(q[: len(evidence)] <= STORIES.level)
