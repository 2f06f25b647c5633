"""Store the stories: their members, their table and their quotations.

Each update describes and tests every story anew, since a burst is one against the whole corpus.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from topicdrift.corpus.build.held_texts import HeldTexts
from topicdrift.corpus.stored.catalog import VOCABULARY, Catalog
from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.stories import MEMBERS, QUOTATIONS, TABLE
from topicdrift.evolution.stories import bursts
from topicdrift.evolution.stories.headlines import central_passages, quote
from topicdrift.evolution.stories.passages import as_frame
from topicdrift.evolution.stories.wording import Lexicon, Wording, describe
from topicdrift.evolution.tasks import Tasks, bundles
from topicdrift.store.files import write_table
from topicdrift.store.snapshot import Snapshot

_TASK_WORDS = 800_000  # passages' distinct words
_MOST_TASKS = 64  # as each may have to open every shard
_TOPIC_SHARE = 1 / 3  # of a story's passages, which its topic must lead


def record_stories(
    snapshot: Snapshot,
    passages: np.ndarray,
    stories: np.ndarray,
    lexicon: Lexicon,
    texts: HeldTexts | None,
    tasks: Tasks,
) -> Snapshot:
    """`stories` has the story of each of the corpus's `passages`, or -1."""
    table, members, quotations = (schema.to_frame() for schema in (TABLE, MEMBERS, QUOTATIONS))
    if part_names.STORY_QUOTATIONS in snapshot:
        quotations = snapshot.table(part_names.STORY_QUOTATIONS)
    if len(inside := np.flatnonzero(stories >= 0)):
        catalog, volume = Catalog(snapshot), bursts.Volume(passages)
        keys = passages["row"][inside], passages["point"][inside], stories[inside]
        inside = inside[np.lexsort(keys)]
        passages, stories, shards = passages[inside], stories[inside], catalog.shards()

        def jobs() -> Iterator[tuple[Any, ...]]:
            sizes = dict(enumerate(np.bincount(stories, passages["n_words"]).tolist()))
            for bundle in bundles(sizes, max(_TASK_WORDS, sum(sizes.values()) / _MOST_TASKS)):
                first, last = bundle[0], bundle[-1]
                span = slice(*np.searchsorted(stories, [first, last + 1]))
                quoted = quotations.filter(pl.col("story").is_between(first, last))
                yield shards, passages[span], stories[span], lexicon, quoted, texts, vocabulary

        vocabulary = snapshot.path(VOCABULARY)
        wordings, quoted = zip(*tasks.workers.map(_tell, jobs(), "Naming stories"), strict=True)
        kept = np.concatenate([wording.kept for wording in wordings])
        members, quotations = as_frame(passages, stories).filter(kept), pl.concat(quoted)
        table = _table(members, wordings, volume, lexicon, catalog, tasks)
    tables = {
        part_names.STORY_TABLE: table.select(*TABLE).cast(TABLE),
        part_names.STORY_MEMBERS: members.select(*MEMBERS).cast(MEMBERS),
        part_names.STORY_QUOTATIONS: quotations,
    }
    paths = {name: tasks.directory / Path(name).name for name in tables}
    for name, content in tables.items():
        write_table(paths[name], content.rechunk())
    return snapshot.changed(add=paths)


def _tell(
    shards: Sequence[Shard],
    passages: np.ndarray,
    stories: np.ndarray,
    lexicon: Lexicon,
    earlier: pl.DataFrame,
    texts: HeldTexts | None,
    vocabulary: Path,
) -> tuple[Wording, pl.DataFrame]:
    """Describe some stories, and quote those that have new passages."""
    wording, weights, fit = describe(shards, passages, stories, lexicon)
    members = as_frame(passages, stories).with_columns(fit=pl.Series(fit)).filter(wording.kept)
    if texts is None or (chosen := central_passages(members, texts)).is_empty():
        return wording, earlier
    grown = pl.col("story").is_in(chosen["story"].implode())
    best = quote(
        chosen, earlier.filter(grown), weights, stories[0], texts, lexicon.terms, vocabulary
    )
    return wording, pl.concat([earlier.filter(~grown), best]).sort("story", maintain_order=True)


def _table(
    members: pl.DataFrame,
    wordings: Sequence[Wording],
    volume: bursts.Volume,
    lexicon: Lexicon,
    catalog: Catalog,
    tasks: Tasks,
) -> pl.DataFrame:
    """strength = log(1 + documents × cohesion) + a burst's excess × prominence."""
    is_first = pl.col("story").diff().ne_missing(0) | pl.col("row").diff().ne_missing(0)
    documents = members.filter(is_first).select("story", "row", "point", "group", "copy")
    windows = bursts.densest_windows(documents.filter(~pl.col("copy")), volume)
    tests = pl.concat(wording.tested for wording in wordings).join(windows, on="story")
    holders = bursts.count_holders(tests, catalog.shards(), volume, lexicon.terms, tasks)
    weighed = bursts.weigh(tests, holders, lexicon.holding)
    table = pl.concat(wording.table for wording in wordings)
    for facts in (weighed, _dates(documents, catalog), _topics(members), _prominence(members)):
        table = table.join(facts, on="story", how="left", maintain_order="left")
    evidence, excess = table["evidence"].fill_null(0), table["excess"].fill_null(0)
    return table.with_columns(
        burst=pl.Series(bursts.discoveries(evidence.to_numpy(), lexicon.holding)),
        strength=(pl.col("documents") * pl.col("cohesion")).log1p() + excess * pl.col("prominence"),
    )


def _dates(documents: pl.DataFrame, catalog: Catalog) -> pl.DataFrame:
    """Count each story's documents, and date it. Its peak is the date with most of them around."""
    point, names = pl.col("point"), ("first", "peak", "last")
    reach = ((point.quantile(0.75) - point.quantile(0.25)) / 8).over("story")
    points, reaches = documents.select(point, reach=reach).to_numpy().T
    # Complex numbers sort by their real part first, so each story is searched apart.
    keys = documents["story"].to_numpy() + 1j * points
    on_date, nearby = (
        np.searchsorted(keys, keys + 1j * step, "right") - np.searchsorted(keys, keys - 1j * step)
        for step in (0, reaches)
    )
    # Of equal peaks, the one nearest to the middle.
    height = pl.col("around") - (pl.int_range(pl.len()) / pl.len() - 0.5).abs()
    stories = documents.with_columns(around=pl.Series(on_date + nearby)).group_by("story")
    row = pl.col("row")
    table = stories.agg(
        documents=pl.len(), first=row.first(), peak=row.get(height.arg_max()), last=row.last()
    )
    if not catalog.has_time:
        return table.with_columns(pl.lit(None, pl.String).alias(name) for name in names)
    dates = catalog.dates().select("date").collect().to_series()
    return table.with_columns(dates.gather(table[name]).alias(name) for name in names)


def _topics(members: pl.DataFrame) -> pl.DataFrame:
    votes = members.group_by("story", "topic").len()
    enough = pl.col("len") > _TOPIC_SHARE * pl.col("len").sum().over("story")
    votes = votes.filter(enough, pl.col("topic") >= 0).sort(
        "len", "topic", descending=[True, False]
    )
    return votes.unique("story", keep="first").select("story", "topic")


def _prominence(members: pl.DataFrame) -> pl.DataFrame:
    """Return a story's passages in each of its documents, or less if they only open or close them.

    What stands at the ends of long documents alone is a form of address, such as the greeting of
    each year's president.
    """
    place, of = pl.col("place"), pl.col("of")
    inner, due = (place > 0) & (place < of - 1), ((of - 2) / of).clip(0)
    part = ((inner.sum() + 1) / (due.sum() + 1)).clip(upper_bound=1)
    return members.group_by("story").agg(prominence=pl.len() / pl.col("row").n_unique() * part**2)
