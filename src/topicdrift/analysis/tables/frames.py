"""The public tables. Periods, groups and ids are text; topics are ids from 0.

`provisional` marks the latest period, the only one whose words and events an update may change.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from topicdrift.analysis.tables.intervals import model_intervals, running_dispersion
from topicdrift.analysis.tables.presence import assumed, lifetimes
from topicdrift.analysis.tables.stories import main_stories
from topicdrift.analysis.words.by_language import top_words_in
from topicdrift.analysis.words.describe import describe_topics
from topicdrift.analysis.words.group_words import top_group_words
from topicdrift.analysis.words.kinds import topic_kinds
from topicdrift.analysis.words.labels import topic_labels
from topicdrift.analysis.words.model_names import names_of_themes, topic_names, with_namers
from topicdrift.analysis.words.themes import theme_labels, topic_themes
from topicdrift.corpus.values import value_text
from topicdrift.evolution.matrices import sum_rows
from topicdrift.evolution.stored.cell_sums import leading_topics
from topicdrift.evolution.stored.evidence import usual_rates
from topicdrift.runtime.errors import TopicdriftError

if TYPE_CHECKING:
    from topicdrift.corpus.stored.catalog import Catalog
    from topicdrift.evolution.stored.fitted import Fitted, Mixtures

_GROUP_WORDS = 10


def topics(fitted: Fitted, language: str | None = None) -> pl.DataFrame:
    """One row per topic: topic, label, share, words, phrases, distinctive, leading, first, last,
    stability, kind, theme.

    `share` is the mean over all documents that count, and `leading` counts those whose largest
    topic it is.
    `words`, `phrases` and `distinctive` (by FREX) are joined by ", ". `first` and `last` are the
    ends of its `lifetimes`.
    """
    cells, descriptions = fitted.cells(), describe_topics(fitted, language)
    kinds = topic_kinds(fitted)
    lives = [[fitted.periods[p] for p in life] for life in lifetimes(fitted)]
    table = pl.DataFrame(
        {
            "topic": np.arange(fitted.n_topics, dtype=np.int64),
            "label": topic_labels(fitted),
            "share": cells.sums.sum(0) / cells.weights.sum(),
            "words": [", ".join(d.frequent[:10]) for d in descriptions],
            "phrases": [", ".join(p.text for p in d.phrases[:5]) for d in descriptions],
            "distinctive": [", ".join(d.distinctive[:10]) for d in descriptions],
            "leading": cells.leading.sum(0).astype(np.int64),
            "first": pl.Series([life[0] if life else None for life in lives], dtype=pl.String),
            "last": pl.Series([life[-1] if life else None for life in lives], dtype=pl.String),
            "stability": pl.Series(fitted.stability, dtype=pl.Float64, nan_to_null=True),
            "kind": kinds,
            "theme": topic_themes(fitted),
        }
    )[fitted.listed]
    return with_namers(table, "topic", topic_names(fitted))


def themes(fitted: Fitted, n: int | None = None) -> pl.DataFrame:
    """One row per topic: topic, theme, and the theme's label."""
    kinds = topic_kinds(fitted)
    theme = topic_themes(fitted, n)
    labels = theme_labels(fitted, theme, kinds, topic_labels(fitted))
    table = pl.DataFrame(
        {
            "topic": fitted.listed.astype(np.int64),
            "theme": theme[fitted.listed],
            "label": [labels[number] for number in theme[fitted.listed]],
        }
    )
    # A theme of one topic has that topic's label.
    names = {
        int(theme[k]): name
        for k, name in topic_names(fitted).items()
        if theme[k] >= 0 and labels[theme[k]] == name.text
    }
    return with_namers(table, "theme", names | names_of_themes(fitted, theme))


def words(fitted: Fitted, by_group: bool = False, language: str | None = None) -> pl.DataFrame:
    """Top words where a topic is active: topic, period, [group], rank, word, probability,
    provisional. A period has up to 30 words; a group up to 10, from its own counts alone."""
    if language is None:
        top = _words_by_group(fitted) if by_group else fitted.top_words()
    elif by_group:
        raise TopicdriftError("Words come by group (--by-group) or by language, but not by both.")
    else:
        top = top_words_in(fitted, language)
    keys = ["topic", "period", "group"] if by_group else ["topic", "period"]
    top = top.select(
        pl.col(*keys, "rank").cast(pl.Int64),
        named(fitted.catalog.vocabulary, "word"),
        pl.col("probability").cast(pl.Float64),
    )
    return with_names(top, fitted)


def prevalence(fitted: Fitted, by_group: bool = False) -> pl.DataFrame:
    """Every topic in every period: topic, label, period, [group], share, low, high, documents,
    leading, active, provisional, unknown, unassigned.

    `documents` counts all of the period's (or the group's in it), and `leading` those whose
    largest topic this is. `unknown` is true where there is too little text to tell whether the
    topic is present; `active` then follows the periods around. It is also true where its presence
    is `assumed`. `unassigned` is the part of the
    average document that belongs to no topic; shares are of the rest.
    """
    cells, line, n_periods = fitted.cells(), fitted.timeline, len(fitted.periods)
    measures = [
        cells.weights,
        cells.sums,
        cells.squares,
        cells.leading,
        cells.documents,
        cells.unassigned,
    ]
    by_period = [sum_rows(values, cells.period, n_periods) for values in measures]
    if by_group:
        require_groups(fitted)
        keys = {"period": cells.period, "group": cells.group}
        # A cell that holds only late documents was never judged, and follows its period.
        active = np.where(cells.judged[:, None], cells.active, fitted.active[cells.period])
    else:
        keys, active = {"period": np.arange(n_periods)}, fitted.active
    weights, sums, squares, leading, documents, unassigned = measures if by_group else by_period
    share, position = np.clip(sums / weights[:, None], 0, 1), keys["period"]
    # Pooled over the topics as fitted, so that curation leaves the other topics' intervals alone.
    whole = fitted.as_fitted.cells()
    moments = (sum_rows(values, whole.period, n_periods) for values in (whole.sums, whole.squares))
    pooled = running_dispersion(by_period[0], *moments)[position, None]
    low, high = model_intervals(fitted, position, (weights, sums, squares, pooled), not by_group)
    evidence = cells.evidence if by_group else line.evidence
    unknown = evidence.too_thin(usual := usual_rates(line.hits, line.exposure))
    if not by_group:
        unknown &= ~evidence.long_absent(usual, fitted.active)
    unknown |= assumed(fitted)[position]
    n_rows, n_topics = share.shape
    table = pl.DataFrame(
        {
            "topic": np.repeat(np.arange(n_topics, dtype=np.int64), n_rows),
            **{name: np.tile(key, n_topics) for name, key in keys.items()},
            "share": share.T.ravel(),
            "low": low.T.ravel(),
            "high": high.T.ravel(),
            "documents": np.tile(documents, n_topics).astype(np.int64),
            "leading": leading.T.ravel().astype(np.int64),
            "active": active.T.ravel(),
            "unknown": unknown.T.ravel(),
            "unassigned": np.tile(unassigned / documents, n_topics),
        }
    )
    table = only_listed(table, fitted).sort("topic", *keys)
    table = with_names(_with_labels(table, fitted), fitted)
    counted = pl.when(pl.lit(bool(line.exposure.any()))).then("unknown")  # Null with no evidence.
    return table.select(pl.exclude("unknown", "unassigned"), counted, "unassigned")


def documents(fitted: Fitted, mixtures: bool = False, counted: bool = False) -> pl.DataFrame:
    """One row per input row, in order: id, period, group, status, topic, label, share, length.

    `topic` is the document's largest listed one, and null if it has none. With `mixtures`,
    topic_0, topic_1, ... follow with its mixture. With `counted`, those columns hold what it counts
    for in prevalence, and `unassigned` follows. `story` is last.
    """
    table = document_table(fitted, fitted.catalog, fitted.mixtures(), mixtures and not counted)
    return (_with_counted(table, fitted) if counted else table).hstack([main_stories(fitted)])


def _with_counted(table: pl.DataFrame, fitted: Fitted) -> pl.DataFrame:
    shares = np.full((len(fitted.listed), table.height), np.nan, np.float32)
    for part in fitted.counted_shares():
        shares[:, part.rows] = part.shares[:, fitted.listed].toarray().T
    names = [*(f"topic_{topic}" for topic in fitted.listed), "unassigned"]
    columns = zip(names, [*shares, fitted.unassigned], strict=True)
    table = table.rename({"unassigned": "kept_unassigned"}, strict=False)
    return table.hstack([pl.Series(*column, nan_to_null=True) for column in columns])


def document_table(
    fitted: Fitted, catalog: Catalog, parts: Iterable[Mixtures], mixtures: bool
) -> pl.DataFrame:
    """The `documents` table of any catalog's rows, given their mixtures under `fitted`."""
    rows = catalog.documents().select("id", "period", "group", "status", "length").collect()
    topic, share = np.full(rows.height, -1, np.int64), np.full(rows.height, np.nan, np.float32)
    ids = fitted.listed if mixtures else fitted.listed[:0]
    full = np.full((len(ids), rows.height), np.nan, np.float32)
    for part in parts:
        topic[part.rows], share[part.rows] = leading_topics(part.shares, fitted.listed)
        full[:, part.rows] = part.shares[:, ids].toarray().T
    topic[share == 0], share[share == 0] = -1, np.nan
    length = rows["length"].to_numpy(writable=True)
    copies, originals = catalog.copies().to_numpy().T
    for values in (topic, share, length, full.T):
        values[copies] = values[originals]
    labels = {key: catalog.calendar.label(key) for key in rows["period"].drop_nulls().unique()}
    table = rows.select(
        "id",
        pl.col("period").replace_strict(labels, default=None, return_dtype=pl.String),
        group_names(catalog),
        pl.col("status").cast(pl.String),
        pl.Series("topic", topic).replace(-1, None),
        pl.Series("share", share, nan_to_null=True),
        pl.Series("length", length, pl.Int64),
    )
    table = _with_kept(_with_labels(table, fitted), catalog)
    return table.with_columns(
        pl.Series(f"topic_{k}", shares, nan_to_null=True)
        for k, shares in zip(ids, full, strict=True)
    )


def only_listed(table: pl.DataFrame, fitted: Fitted) -> pl.DataFrame:
    """Drop the rows of topics that are hidden, or merged into another."""
    return table.filter(pl.col("topic").is_in(fitted.listed))


def named(names: Sequence[str], column: str) -> pl.Expr:
    """Turn a column of positions in `names` into the names; nulls stay."""
    return pl.lit(pl.Series(list(names), dtype=pl.String)).gather(pl.col(column)).alias(column)


def group_names(catalog: Catalog) -> pl.Expr:
    """The `group` column as names, or nulls if there are no groups."""
    if catalog.groups:
        return named(catalog.groups, "group")
    return pl.lit(None, pl.String).alias("group")


def period_position(fitted: Fitted, period: object) -> int:
    """The position of the period that a user names; None stands for the latest."""
    periods = fitted.periods
    if period is None:
        return len(periods) - 1
    for label in (str(period), value_text(period)):
        if label in periods:
            return periods.index(label)
    shown = periods if len(periods) <= 6 else [*periods[:3], "...", *periods[-2:]]
    raise TopicdriftError(f"There is no period {period!r}; there are {', '.join(shown)}.")


def require_groups(fitted: Fitted) -> None:
    """Refuse a question about groups to a model that has none."""
    if not fitted.catalog.groups:
        raise TopicdriftError(
            "The model has no groups. Fit it with group= (--group COLUMN) to get results by group."
        )


def _words_by_group(fitted: Fitted) -> pl.DataFrame:
    require_groups(fitted)
    cells = fitted.cells()
    active = np.zeros((len(fitted.periods), len(fitted.catalog.groups), fitted.n_topics), bool)
    active[cells.period, cells.group] = cells.active
    top = top_group_words(fitted, _GROUP_WORDS, by_period=True)
    return top.filter(active[top["period"], top["group"], top["topic"]])


def _with_kept(table: pl.DataFrame, catalog: Catalog) -> pl.DataFrame:
    """Append the kept columns. One whose name is taken gets `kept_` before it."""
    _, *kept = catalog.kept()
    for column in kept:
        name = column.name
        while name in table.columns or re.fullmatch(r"topic_\d+|story", name):
            name = f"kept_{name}"
        table = table.hstack([column.alias(name)])
    return table


def with_names(table: pl.DataFrame, fitted: Fitted) -> pl.DataFrame:
    """Name the positions in `period` and `group`, and mark the latest period."""
    return table.with_columns(
        named(fitted.periods, "period"),
        *([group_names(fitted.catalog)] if "group" in table.columns else []),
        provisional=pl.col("period") == len(fitted.periods) - 1,
    )


def _with_labels(table: pl.DataFrame, fitted: Fitted) -> pl.DataFrame:
    labels = table.select(named(topic_labels(fitted), "topic").alias("label")).to_series()
    return table.insert_column(table.get_column_index("topic") + 1, labels)
