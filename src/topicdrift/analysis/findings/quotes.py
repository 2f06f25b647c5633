"""The stored passages, and the documents, that are most about a topic."""

from __future__ import annotations

from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from topicdrift.analysis.tables.frames import group_names, named, period_position, require_groups
from topicdrift.analysis.tables.presence import observed
from topicdrift.analysis.words.labels import check_topic
from topicdrift.corpus.build.groups import group_key
from topicdrift.corpus.text.entities import unescaped
from topicdrift.corpus.values import value_text
from topicdrift.evolution.quote.selection import PER_CELL, PER_PERIOD
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.quotations import QUOTATIONS, read_quotations
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

if TYPE_CHECKING:
    from collections.abc import Sequence

    from topicdrift.evolution.stored.fitted import Fitted

_COLUMNS = ("row", "period", "group", "share", "text")
_SCHEMA = pl.Schema(
    {
        "topic": pl.Int64,
        "row": pl.Int64,
        "period": pl.Int64,
        "group": pl.Int32,
        "share": pl.Float64,
        "text": pl.String,
    }
)

# A text of this many kept words counts half: a high share of a few words is weak evidence.
_HALF_WEIGHT_LENGTH = 20


def quotes(fitted: Fitted, topic: Any, period: Any, group: Any, n: Any) -> pl.DataFrame:
    """Return id, period, group, share and text, best first. A notice says why there are fewer."""
    topic = check_topic(fitted, topic)
    if not isinstance(n, Integral) or isinstance(n, bool) or int(n) < 1:
        raise TopicdriftError(f"n (--n) must be a whole number from 1, not {n!r}.")
    position = None if period is None else period_position(fitted, period)
    n, code = int(n), group_code(fitted, group)
    if reason := why_none(fitted):
        raise TopicdriftError(reason)
    in_group = pl.lit(True) if code is None else pl.col("group") == code
    found = passages(fitted, [topic], position).filter(in_group)
    found = in_turns(distinct(found)).head(n).select(_COLUMNS)
    found = found.sort("share", descending=True, maintain_order=True)
    if _has_unsearched_texts(fitted, position):
        notice(
            "The model holds documents that an earlier release read without storing quotations. "
            "Fit it again to get them."
        )
    elif found.height < n:
        notice(_shortfall(fitted, topic, position, code, found.height))
    return with_names(found, fitted).select("id", "period", "group", "share", "text")


def why_none(fitted: Fitted) -> str | None:
    """Say how to get quotations, if the model has nothing to quote."""
    corpus = fitted.catalog.record
    if corpus.input != "text" and fitted.record.quoted_from is None:
        given = "token lists" if corpus.input == "tokens" else "word counts"
        return (
            f"The model has no quotations, as it was fitted to {given}. To get them, fit it to the "
            "texts; tokenizer= cuts them your own way."
        )
    if not corpus.reading.excerpts:
        return (
            "The model has no quotations, as it was fitted with --no-excerpts (excerpts=False) and "
            "stores no text. To get them, fit it again without that."
        )
    return None


def _has_unsearched_texts(fitted: Fitted, position: int | None) -> bool:
    searched_from = fitted.record.quoted_from
    if searched_from == 0 or fitted.catalog.record.input != "text":
        return False
    return searched_from is None or any(
        (part.rows[(part.positions == position) | (position is None)] < searched_from).any()
        for part in fitted.mixtures()
    )


def passages(fitted: Fitted, topics: Sequence[int], position: int | None = None) -> pl.DataFrame:
    """Return topic, row, period (a position), group (a code), share, text and member, best first.

    A document has one passage for a topic, and none in a period where the topic is absent.
    """
    listed = {member: int(topic) for topic in topics for member in fitted.members(topic)}
    names, keys = fitted.snapshot.names(part_names.QUOTES), fitted.period_keys
    wanted = pl.col("topic").is_in(list(listed))
    if position is not None:
        home = part_names.quotes_of(fitted.catalog.homes(keys[[position]])[0])
        names, wanted = [home] * (home in names), wanted & (pl.col("key") == keys[position])
    tables = (
        read_quotations(fitted.snapshot.path(name), part_names.key_of(name)) for name in names
    )
    stored = pl.concat([QUOTATIONS.to_frame().lazy(), *tables]).filter(wanted).collect()
    stored = stored.with_columns(period=fitted.timeline.positions(stored["key"].to_numpy()))
    stored = stored.select(*_SCHEMA).cast(_SCHEMA)
    stored = stored.with_columns(pl.col("topic").replace(listed), member="topic")
    found = (
        stored.filter(fitted.active[stored["period"].to_numpy(), stored["topic"].to_numpy()])
        .sort("share", "row", "topic", "text", descending=[True, False, False, False])
        .unique(["topic", "row"], keep="first", maintain_order=True)
    )
    return found.with_columns(unescaped(found["text"]))


def distinct(found: pl.DataFrame, *within: str) -> pl.DataFrame:
    """Drop the passages that repeat an earlier one but for spaces, marks and capitals."""
    letters = pl.col("text").str.to_lowercase().str.replace_all(r"\W+", "")
    return found.filter(pl.struct(*within, letters).is_first_distinct())


def in_turns(found: pl.DataFrame, *within: str) -> pl.DataFrame:
    """Let a merged topic's members take turns, or the one with the plainest words would lead."""
    return found.sort(pl.int_range(pl.len()).over("member", *within), maintain_order=True)


def with_names(found: pl.DataFrame, fitted: Fitted) -> pl.DataFrame:
    """Add each row's id, and name its period and group."""
    documents = fitted.catalog.documents().select("row", "id")
    ids = documents.filter(pl.col("row").is_in(found["row"].unique().implode())).collect()
    return found.join(ids, on="row", maintain_order="left").with_columns(
        named(fitted.periods, "period"), group_names(fitted.catalog)
    )


def group_code(fitted: Fitted, group: Any) -> int | None:
    if group is None:
        return None
    require_groups(fitted)
    groups = fitted.catalog.groups
    keys, key = list(map(group_key, groups)), group_key(value_text(group) or "")
    if key not in keys:
        shown = ", ".join(map(repr, groups[:6])) + (", ..." if len(groups) > 6 else "")
        raise TopicdriftError(f"There is no group {group!r}; there are {shown}.")
    return keys.index(key)


def _shortfall(
    fitted: Fitted, topic: int, position: int | None, code: int | None, n_found: int
) -> str:
    when = "" if position is None else f" in {fitted.periods[position]}"
    if position is not None and not fitted.active[position, topic]:
        return f"Topic {topic} is not active{when}, so it has no quotations there."
    where = when + ("" if code is None else f" for {fitted.catalog.groups[code]}")
    if not n_found:
        return f"No stored passage plainly shows topic {topic}{where}."
    count = (
        "1 stored passage plainly shows"
        if n_found == 1
        else f"{n_found:,} stored passages plainly show"
    )
    limit = (
        f" For a topic, a model stores the best {PER_PERIOD} of each period, and {PER_CELL} of "
        "each group in it."
    )
    return f"Only {count} topic {topic}{where}." + limit * (n_found >= PER_CELL)


def typical_documents(fitted: Fitted, per_period: int, topic: int | None = None) -> pl.DataFrame:
    """The best documents of each topic (or of one) in each period where it is active.

    Columns: topic, period, rank (from 1), id, group, share, score, excerpt (null without
    excerpts), row. `score` is the share, discounted for short texts; rank follows it.
    """
    catalog = fitted.catalog
    length = catalog.documents().select(pl.col("length").fill_null(0)).collect().to_series()
    weight = (length / (length + _HALF_WEIGHT_LENGTH)).to_numpy()
    wanted = fitted.listed if topic is None else np.array([topic])
    found, present = [], observed(fitted)
    for part in fitted.mixtures():
        entries = part.shares[:, wanted].tocoo()
        topics, positions, rows = (
            wanted[entries.col],
            part.positions[entries.row],
            part.rows[entries.row],
        )
        shares = entries.data.astype(np.float64)
        columns = {"topic": topics, "period": positions, "row": rows, "share": shares}
        table = pl.DataFrame(columns | {"score": shares * weight[rows]})
        found.append(_best(table.filter(present[positions, topics]), per_period))
    chosen = _best(pl.concat(found), per_period).sort("topic", "period", "rank")
    details = (
        catalog.documents()
        .filter(pl.col("row").is_in(chosen["row"].unique().implode()))
        .select("row", "id", "group", "excerpt")
        .collect()
    )
    return chosen.join(details, on="row", maintain_order="left").select(
        "topic",
        named(fitted.periods, "period"),
        "rank",
        "id",
        group_names(catalog),
        "share",
        "score",
        "excerpt",
        "row",
    )


def _best(found: pl.DataFrame, per_period: int) -> pl.DataFrame:
    ranked = found.sort("score", "row", descending=[True, False])
    ranked = ranked.with_columns(rank=pl.int_range(1, pl.len() + 1).over("topic", "period"))
    return ranked.filter(pl.col("rank") <= per_period)
