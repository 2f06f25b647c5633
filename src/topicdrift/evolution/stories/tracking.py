"""Give a batch's passages their stories: those that the model has, or new ones.

The new passages are clustered together with those around them in time. A cluster continues the
story that its earlier passages are in, or else opens one. No passage ever leaves its story.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.corpus.build.held_texts import HeldTexts
from topicdrift.corpus.stored.catalog import Catalog
from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.matrices import column_sums
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stories import rows
from topicdrift.evolution.stories.chance import saving
from topicdrift.evolution.stories.joining import Summary, join
from topicdrift.evolution.stories.passages import list_passages, ranks
from topicdrift.evolution.stories.pieces import find_pieces, nearness_in_time
from topicdrift.evolution.stories.recording import record_stories
from topicdrift.evolution.stories.terms import Terms
from topicdrift.evolution.stories.wording import Lexicon
from topicdrift.evolution.tasks import Tasks
from topicdrift.evolution.tuning import STORIES
from topicdrift.store.snapshot import Snapshot


def add_stories(
    snapshot: Snapshot, new: Sequence[Shard], texts: HeldTexts | None, lookahead: bool, tasks: Tasks
) -> Snapshot:
    """Return `snapshot`, which has the mixtures of the `new` shards, with their stories too."""
    catalog, tasks = Catalog(snapshot), replace(tasks, directory=tasks.directory / "stories")
    shards, names = catalog.shards(), {shard.name for shard in new}
    passages, holding = list_passages(snapshot, shards, tasks, by_topic=lookahead)
    stories = _stored_stories(snapshot, passages, catalog.n_rows)
    is_new = np.array([shard.name in names for shard in shards])[passages["shard"]]
    terms = Terms.of(catalog.vocabulary, catalog.capitalised())
    if lookahead:
        window, passages["loose"] = _around(is_new), stories < 0
        clusters = _clusters(shards, passages[window], terms, tasks)
        stories[window] = continued(stories, window, clusters, passages, is_new, stories < 0)
    else:
        periods = np.array([shard.period for shard in shards])[passages["shard"]]
        for key in np.unique(periods[is_new]).tolist():
            # Neither later words nor their capitals may bear on this period.
            n_words = max(shard.n_words for shard in shards if shard.period <= key)
            known = Terms.of(catalog.vocabulary[:n_words], np.zeros(n_words))
            now = periods == key
            window = _around((is_new & now)[periods <= key])
            clusters = _clusters(shards, passages[window], known, tasks.for_step(key))
            is_open = (stories < 0) & now
            stories[window] = continued(stories, window, clusters, passages, is_new & now, is_open)
    lexicon = Lexicon.of(catalog, terms, holding)
    return record_stories(snapshot, passages, stories, lexicon, texts, tasks)


def _stored_stories(snapshot: Snapshot, passages: np.ndarray, n_rows: int) -> np.ndarray:
    """Return each passage's story so far, or -1."""
    if part_names.STORY_MEMBERS not in snapshot:
        return np.full(len(passages), -1)
    members = snapshot.table(part_names.STORY_MEMBERS)
    sizes = np.bincount(passages["row"], minlength=n_rows)
    firsts, stories = np.cumsum(sizes) - sizes, np.full(len(passages), -1)
    stories[firsts[members["row"].to_numpy()] + members["place"].to_numpy()] = members["story"]
    return stories[firsts[passages["row"]] + passages["place"]]


def _around(is_new: np.ndarray) -> np.ndarray:
    """Return the new passages, and those within the context of one."""
    seen, at = np.append(0, np.cumsum(is_new)), np.arange(len(is_new))
    first, stop = np.maximum(at - STORIES.context, 0), np.minimum(at + STORIES.context + 1, len(at))
    return np.flatnonzero(seen[stop] > seen[first])


def blocks(points: np.ndarray) -> list[slice]:
    """Cut ascending `points` about evenly, and between two dates wherever that is near."""
    n_blocks = -(-len(points) // STORIES.block)
    even = np.arange(1, n_blocks) * len(points) // n_blocks
    before, through = (counts[even] for counts in ranks(points))
    between = np.where(even - before <= through - even, before, through)
    cuts = np.where(np.abs(between - even) < len(points) / n_blocks / 4, between, even).tolist()
    return list(map(slice, [0, *cuts], [*cuts, len(points)]))


def _clusters(shards: list[Shard], passages: np.ndarray, terms: Terms, tasks: Tasks) -> np.ndarray:
    """Return each passage's cluster, or -1."""
    spans = blocks(passages["point"])
    positions, blurs, _ = nearness_in_time(passages["point"])
    stretches = positions * STORIES.stretches // len(passages)
    jobs = [
        (shards, passages[span], stretches[span], terms, tasks.seed("pieces", span.start))
        for span in spans
    ]
    labels, block = np.full(len(passages), -1), np.zeros(len(passages))
    holders, holding, n_pieces = [], sparse.csr_matrix((STORIES.stretches, len(terms))), 0
    found = tasks.workers.map(find_pieces, jobs, "Finding stories")
    for number, (pieces, span) in enumerate(zip(found, spans, strict=True)):
        labels[span] = np.where(pieces.labels < 0, -1, pieces.labels + n_pieces)
        block[span] = number
        holders.append(pieces.holders)
        holding, n_pieces = holding + pieces.holding, n_pieces + pieces.holders.shape[0]
    summing = rows.by_label(np.where(passages["copy"], -1, labels), n_pieces).astype(np.float64)
    # Passages of one date are spread evenly over its places, whose number is six times its blur.
    squares = np.square(positions) + 3 * np.square(blurs)
    lengths = passages["n_words"] / max(passages["n_words"].mean(), 1)
    moments = summing @ np.column_stack([np.ones(len(labels)), positions, squares, block, lengths])
    summary = Summary(sparse.vstack(holders, format="csr"), moments)
    sizes = np.bincount(stretches, minlength=STORIES.stretches)
    # Sending every piece to one worker would cost more than joining them here.
    joined = join(summary, holding, sizes, terms, tasks.seed("stories"))
    if n_pieces:
        saved = saving(summary.summed(joined), column_sums(holding), len(passages))
        joined = rows.renumbered(joined, saved > 0)
    return np.asarray(np.append(joined, -1)[labels])


def continued(
    stories: np.ndarray,
    window: np.ndarray,
    clusters: np.ndarray,
    passages: np.ndarray,
    is_new: np.ndarray,
    is_open: np.ndarray,
) -> np.ndarray:
    """Return the stories of the passages in `window`, which have these `clusters`.

    Only a cluster with a new passage counts. If it opens a story, its open passages join that too.
    New ids are in order of time.
    """
    columns = {"story": stories, "row": passages["row"], "copy": passages["copy"]}
    columns |= {"new": is_new, "open": is_open}
    table = pl.DataFrame({name: values[window] for name, values in columns.items()})
    table = table.with_columns(cluster=pl.Series(clusters), size=pl.len().over("story"))
    story, cluster = pl.col("story"), pl.col("cluster")
    growing = table.filter(cluster >= 0, pl.col("new").any().over("cluster"))
    shared = (
        growing.with_columns(whole=pl.len().over("cluster"))
        .filter(story >= 0)
        .group_by("cluster", "story")
        .agg(pl.len(), smaller=pl.min_horizontal(pl.first("size"), pl.first("whole")))
        .filter(pl.col("len") >= STORIES.overlap * pl.col("smaller"))
        .sort("len", "story", descending=[True, False])
        .unique("cluster", keep="first")
    )
    ids = np.full(clusters.max() + 2, -1)
    ids[shared["cluster"].to_numpy()] = shared["story"].to_numpy()
    unclaimed = growing.filter("open", ~pl.col("copy"), ~cluster.is_in(shared["cluster"].implode()))
    sizes = unclaimed.group_by("cluster", maintain_order=True).agg(pl.col("row").n_unique())
    opened = sizes.filter(pl.col("row") >= STORIES.least_documents)["cluster"].to_numpy()
    ids[opened] = stories.max() + 1 + np.arange(len(opened))
    # An old passage that has had its chance to join a story would, in time, do so by accident.
    joins = is_new[window] | (is_open[window] & np.isin(clusters, opened))
    return np.where(joins, ids[clusters], stories[window])
