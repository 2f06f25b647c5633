"""The tables of a model's stories."""

from __future__ import annotations

from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from topicdrift.analysis.words.model_names import story_names, with_namers
from topicdrift.corpus.text.entities import unescaped
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.stories import MEMBERS, QUOTATIONS, TABLE
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted


def stories(fitted: Fitted) -> pl.DataFrame:
    """One row per story, strongest first: story, label, topic, documents, first, peak, last, burst,
    strength, headline."""
    if reason := why_none(fitted):
        notice(reason)
    return with_namers(described(fitted).drop("words"), "story", story_names(fitted))


def why_none(fitted: Fitted) -> str | None:
    """Say how to get stories, if the model was not searched for any."""
    if part_names.STORY_TABLE in fitted.snapshot:
        return None
    if fitted.settings.stories:
        return (
            "This model has no stories, as an earlier release fitted it and stored no dates. "
            "Fit it again with all its documents to get them."
        )
    return (
        "This model has no stories. Fit it again without stories=False (--no-stories) to get them."
    )


def described(fitted: Fitted) -> pl.DataFrame:
    """The stories table with each one's `words`. A hidden topic's stories have no topic."""
    owners = {part: topic for topic in fitted.listed.tolist() for part in fitted.members(topic)}
    names = {story: name.text for story, name in story_names(fitted).items()}
    best = _quoted(fitted).unique("story", keep="first")
    return (
        _stored(fitted, part_names.STORY_TABLE, TABLE)
        .with_columns(pl.col("topic").replace_strict(owners, default=None, return_dtype=pl.Int64))
        .with_columns(
            label=pl.col("story").replace_strict(
                names, default=pl.col("label"), return_dtype=pl.String
            )
        )
        .join(best.select("story", headline="text"), on="story", how="left")
        .sort("strength", "story", descending=[True, False])
    )


def check_story(table: pl.DataFrame, story: object) -> int:
    """Return `story` as an id of the stories in `table`, or say which ids there are."""
    if isinstance(story, Integral) and not isinstance(story, bool) and 0 <= int(story) < len(table):
        return int(story)
    ids = f"Stories are numbered 0 to {len(table) - 1}" if len(table) else "The model has none"
    raise TopicdriftError(f"There is no story {story!r}. {ids}.")


def main_stories(fitted: Fitted) -> pl.Series:
    """Return each row's story: that with most of its passages, and of equals the strongest."""
    strengths = _stored(fitted, part_names.STORY_TABLE, TABLE)["strength"].to_numpy()
    counts = _stored(fitted, part_names.STORY_MEMBERS, MEMBERS).group_by("row", "story").len()
    rows, story, passages = (column.to_numpy() for column in counts)
    order = np.lexsort((story, -strengths[story], -passages.astype(np.int64), rows))
    best = order[np.diff(rows[order], prepend=-1) > 0]
    main = np.full(fitted.catalog.n_rows, -1, np.int64)
    main[rows[best]] = story[best]
    copies, originals = fitted.catalog.copies().to_numpy().T
    main[copies] = main[originals]
    return pl.Series("story", main).replace(-1, None)


def members(fitted: Fitted) -> pl.DataFrame:
    """One row per story and document: story, row, period (its position) and group (its code)."""
    pairs = _stored(fitted, part_names.STORY_MEMBERS, MEMBERS).select("story", "row")
    pairs = pairs.unique(maintain_order=True).cast(pl.Int64)
    keys, groups = fitted.catalog.documents().select("period", "group").collect()[pairs["row"]]
    positions = fitted.timeline.positions(keys.to_numpy())
    return pairs.with_columns(period=pl.Series(positions), group=groups)


def quotations(fitted: Fitted) -> pl.DataFrame:
    """Each story's quotations, best first: story, id, date, group and text."""
    catalog, quoted = fitted.catalog, _quoted(fitted)
    ids, groups = catalog.documents().select("id", "group").collect()[quoted["row"]]
    dates = pl.Series([None] * quoted.height, dtype=pl.String)
    if catalog.has_time and quoted.height:
        dates = catalog.dates().select("date").collect().to_series()[quoted["row"]]
    names = pl.Series(catalog.groups, dtype=pl.String).gather(groups)
    return quoted.select("story", id=ids, date=dates, group=names, text="text")


def _quoted(fitted: Fitted) -> pl.DataFrame:
    table = _stored(fitted, part_names.STORY_QUOTATIONS, QUOTATIONS)
    return table.with_columns(unescaped(table["text"]))


def _stored(fitted: Fitted, name: str, schema: pl.Schema) -> pl.DataFrame:
    return fitted.snapshot.table(name) if name in fitted.snapshot else schema.to_frame()
