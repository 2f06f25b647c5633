"""The documents behind a number: those of a topic, a story, a period and a group."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from topicdrift.analysis.findings.quotes import group_code
from topicdrift.analysis.findings.surges import DocumentCounter
from topicdrift.analysis.tables import frames, stories
from topicdrift.analysis.words.labels import check_topic
from topicdrift.runtime.errors import TopicdriftError

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted


def chosen_rows(
    fitted: Fitted,
    *,
    topic: Any = None,
    story: Any = None,
    period: Any = None,
    group: Any = None,
    mixtures: bool = False,
    counted: bool = False,
) -> tuple[pl.DataFrame, np.ndarray]:
    """Return the documents table and its rows' numbers: all in order, or a selection, best first.

    A selection has only the documents that count, so that it is as large as the tables say.
    """
    tests = []
    if topic is not None:
        tests.append(pl.col("topic") == check_topic(fitted, topic))
    if period is not None:
        tests.append(pl.col("period") == fitted.periods[frames.period_position(fitted, period)])
    if (code := group_code(fitted, group)) is not None:
        tests.append(pl.col("group") == fitted.catalog.groups[code])
    table = frames.documents(fitted, mixtures, counted)
    if not tests and story is None:
        return table, np.arange(table.height)
    rows = table.select(pl.arg_where(pl.all_horizontal(pl.col("status") == "ok", *tests)))
    chosen = rows.to_series().to_numpy().astype(np.int64)
    order = [table[name].fill_null(0).to_numpy() for name in ("length", "share")]
    if story is not None:
        order.append(_centrality(fitted, story))
        chosen = chosen[order[-1][chosen] > 0]
        table = table.with_columns(story=pl.lit(int(story), pl.Int64))
    chosen = chosen[np.lexsort([-values[chosen] for values in order])]
    return table[chosen], chosen


def with_texts(fitted: Fitted, table: pl.DataFrame, rows: np.ndarray, texts: Any) -> pl.DataFrame:
    """Add `text` last, if there are `texts`. A kept column of that name gets `kept_` before it."""
    if texts is None:
        return table
    from topicdrift.corpus.build.whole_texts import whole_texts  # It loads the readers.

    found = whole_texts(fitted.catalog, texts, rows)
    return table.rename({"text": "kept_text"}, strict=False).hstack([found])


def _centrality(fitted: Fitted, story: Any) -> np.ndarray:
    """By row: 0 outside the story, or else 1 and the number of its key words in the row."""
    if reason := stories.why_none(fitted):
        raise TopicdriftError(reason)
    table = stories.described(fitted)
    story = stories.check_story(table, story)
    members, counter = stories.members(fitted).filter(story=story), DocumentCounter(fitted)
    key_words = table.filter(story=story)["words"].item().split(", ")
    words = np.flatnonzero(pl.Series(fitted.catalog.vocabulary).is_in(key_words))
    keys = fitted.period_keys[members["period"].unique().to_numpy()]
    held = np.zeros(fitted.catalog.n_rows, np.int64)
    for listed in fitted.catalog.record.shards:
        if np.isin([key for key, *_ in listed.sections()], keys).any():
            shard = fitted.catalog.shard(listed)
            held[shard.rows()] = counter.words_held(shard)[:, words].getnnz(axis=1)
    centrality = np.zeros_like(held)
    centrality[members["row"]] = 1 + held[members["row"]]
    return centrality
