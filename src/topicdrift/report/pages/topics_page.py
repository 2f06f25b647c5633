"""The report of a topic model, and all the data that its page holds.

assets/model.js reads the data, and assets/group-model.js the part about groups.
"""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from topicdrift.analysis.export import check_table_file
from topicdrift.analysis.findings import trends
from topicdrift.analysis.findings.advice import advice
from topicdrift.analysis.findings.groups import group_contrasts, group_eras
from topicdrift.analysis.findings.summary import unassigned_part
from topicdrift.analysis.studies.changes import period_sums, share_changes
from topicdrift.analysis.studies.differences import MODERATION
from topicdrift.analysis.tables.frames import only_listed, themes
from topicdrift.analysis.words.by_language import languages_of
from topicdrift.analysis.words.describe import describe_topics
from topicdrift.analysis.words.kinds import KINDS
from topicdrift.analysis.words.labels import topic_labels
from topicdrift.analysis.words.model_names import topic_names
from topicdrift.analysis.words.related import related_topics, successions
from topicdrift.corpus.text.languages import NAMES
from topicdrift.report import gallery
from topicdrift.report.charts import frequency_charts, group_charts, story_charts, study_charts
from topicdrift.report.findings import Findings
from topicdrift.report.gallery import write_figures
from topicdrift.report.pages.examples import examples
from topicdrift.report.pages.methods import methods
from topicdrift.report.pages.shell import columns, described, packed, with_rows, write_page
from topicdrift.report.pages.stories import story_content
from topicdrift.report.pages.word_index import (
    indexed_words,
    marked_words,
    word_frequencies,
    word_index,
)
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import progress

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_SCRIPTS = (
    *("model", "trends", "group-model", "words", "query"),
    *(
        "quotes",
        "events",
        "stories",
        "overview",
        "topics",
        "frequency",
        "search",
        "changes",
        "groups",
        "group",
    ),
    *("topic-groups", "topic", "methods", "app"),
)

_TERMS = 12
_MOST_PERIODS = 400  # A chart has no room for more.
_LEAST_SIMILARITY = 0.3  # of a predecessor; under it, two topics share only general words
_SUM_DIGITS = 7  # so that the page's tests come out as those of `trends`

# These keep the page small: (groups x topics), and (periods of groups x topics).
_MOST_PAIRS = 80_000
_MOST_CELL_SHARES = 3_200_000
_SHARE_UNITS = 10_000


def write_report(
    fitted: Fitted,
    path: str | PathLike[str],
    *,
    excerpts: bool = True,
    figures: str | PathLike[str] | None = None,
) -> Path:
    """Write the page, and each chart into the folder `figures` if one is named."""
    path = check_table_file(path, (".html", ".htm"))
    folder = None if figures is None else Path(figures).expanduser()
    if folder is not None and folder.exists() and not folder.is_dir():
        raise TopicdriftError(f"{folder} is a file. Name a folder for the figures.")
    findings = Findings(fitted, _MOST_PERIODS)
    with progress("Writing the report", None):
        data = page_content(findings, excerpts=excerpts)
        write_page(path, title=data["title"], data=data, scripts=_SCRIPTS, styles=["report.css"])
    if folder is not None:
        write_figures(findings, folder)
    return path


def page_content(findings: Findings, *, excerpts: bool) -> dict[str, Any]:
    """Small things as plain JSON, and bulky ones packed, topic by topic where they can be."""
    fitted = findings.fitted
    groups, marked = groups_that_fit(findings), marked_words(fitted)
    quoted = examples(fitted, excerpts=excerpts)
    details = {
        topic: packed(
            _details(findings, topic, groups) | {"examples": columns(rows), "marked": marked[topic]}
        )
        for topic, rows in quoted.items()
    }
    links = successions(fitted).filter(pl.col("similarity") >= _LEAST_SIMILARITY)
    indexed = indexed_words(fitted)
    n_copies = fitted.catalog.record.statuses.get("duplicate", 0)
    return {
        "title": _title(findings),
        "timed": findings.timed,
        "skipped": fitted.catalog.n_rows - int(findings.documents.sum()) - n_copies,
        "copies": n_copies,
        "unassigned": unassigned_part(fitted),
        "advice": advice(findings.model),
        "measuredAlike": fitted.record.measured_alike,
        "periods": columns(findings.periods),
        "decades": findings.timeline.unit == "decade",
        "thinLimit": findings.thin_limit,
        "topics": _topics(findings),
        "kinds": KINDS,
        "themes": themes(fitted).unique("theme").sort("theme")["label"].to_list(),
        "byAge": findings.by_age,
        "widened": _widened(findings),
        "events": packed(columns(findings.events)),
        "shares": packed(columns(findings.shares)),
        "change": _change(findings) if findings.timed else None,
        "turnover": {"words": trends.ERA_WORDS, "factor": trends.WORD_CHANGE},
        "groups": group_content(findings, groups) if findings.grouped else None,
        "stories": story_content(findings, groups, excerpts=excerpts),
        "details": details,
        "hasText": any(rows["excerpt"].count() for rows in quoted.values()),
        "successions": columns(links),
        "index": packed(word_index(fitted, indexed)),
        "frequencies": packed(word_frequencies(fitted, indexed)),
        "weak": _LEAST_SIMILARITY,
        "charts": _charts(findings),
        "methods": methods(findings.model),
    }


def _title(findings: Findings) -> str:
    topics, documents = len(findings.fitted.listed), int(findings.documents.sum())
    title = f"{topics:,} topic{'s' * (topics != 1)} in {documents:,} documents"
    if findings.fitted.catalog.has_time:
        return f"{title}, {findings.timeline.span(0, -1)}"
    return title


def _widened(findings: Findings) -> str | None:
    if findings.fitted is findings.model:
        return None
    wide = findings.fitted.calendar
    way = f"in ranges {wide.describe()}" if wide.unit == "number" else f"by {wide.describe()}"
    return (
        f"The model has {len(findings.model.periods):,} periods, which this page shows {way}. "
        "Events keep their own dates, and the exported tables have every period."
    )


def _charts(findings: Findings) -> dict[str, Any]:
    """Each chart's design. The page supplies the rows that the reader asks for."""
    charts = {
        name: gallery.topic_chart(findings, name, findings.by_size[0], None)
        if name in gallery.OF_TOPIC
        else gallery.model_chart(findings, name, None)
        for name in gallery.chart_names(findings)
        if name != "words"
    }
    if findings.timed:
        charts["changes"] = study_charts.changes(pl.DataFrame(), within=findings.grouped)
        charts["frequency"] = frequency_charts.curves(findings.periods, findings.timeline)
    if findings.timed and findings.grouped:
        charts["group"] = group_charts.comparison(pl.DataFrame(), findings.timeline, "label")
    if findings.has_timeline:
        for name, design in (("stories", story_charts.timeline), ("story", story_charts.curve)):
            charts[name] = design(pl.DataFrame(), dated=findings.stories_are_dated)
    return {name: described(chart) for name, chart in charts.items()}


def _topics(findings: Findings) -> list[dict[str, Any]]:
    fitted = findings.model
    facts = ("topic", "label", "share", "leading", "stability", "kind", "theme")
    topics = {topic["topic"]: topic for topic in findings.topics.select(facts).to_dicts()}
    descriptions = describe_topics(fitted)
    codes = languages_of(fitted.catalog)[1:]
    others = [(NAMES[code], describe_topics(fitted, code)) for code in codes]
    for number, topic in topics.items():
        description = descriptions[number]
        topic["terms"] = description.frequent_terms()[:_TERMS]
        topic["distinctive"] = description.distinctive[:8]
        topic["related"], topic["namer"], topic["whole"] = [], None, None
        topic["languages"] = [[name, told[number].frequent[:_TERMS]] for name, told in others]
    for row in related_topics(fitted).iter_rows(named=True):
        topics[row["topic"]]["related"].append([row["other"], round(row["similarity"], 2)])
    labels = topic_labels(fitted)
    for number, name in topic_names(fitted).items():
        topics.get(number, {})["namer"] = name.by
    for split in fitted.record.splits:
        for part in split.parts:
            topics.get(part, {})["whole"] = f"{split.topics[0]} · {labels[split.topics[0]]}"
    return list(topics.values())


def _change(findings: Findings) -> dict[str, Any]:
    earlier, later = trends.recent_windows(findings.documents)
    sums = {
        name: pl.Series(values.ravel(), nan_to_null=True).round_sig_figs(_SUM_DIGITS).to_list()
        for name, values in period_sums(findings.fitted).items()
    }
    # These are given, so that the first view need not unpack every group's shares.
    recent = share_changes(findings.fitted, np.array(earlier), np.array(later))
    return {
        "windows": [[window[0], window[-1]] for window in (earlier, later)],
        "recent": packed(
            recent.with_columns(pl.col(pl.Float64).round_sig_figs(_SUM_DIGITS)).to_dict(
                as_series=False
            )
        ),
        "sums": packed(sums),
        "moderation": MODERATION,
        "level": study_charts.LEVEL,
    }


def _details(findings: Findings, topic: int, groups: pl.DataFrame) -> dict[str, Any]:
    # This chart's design differs by topic, as its time axis spans the topic's own life.
    words = gallery.topic_chart(findings, "words", topic, None)
    details: dict[str, Any] = {"words": with_rows(words)}
    if findings.timed:
        vocabulary = findings.fitted.catalog.vocabulary
        details["eras"] = [
            {
                "span": findings.timeline.span(era.first, era.last),
                "first": era.first,
                "last": era.last,
                **{
                    kind: [vocabulary[word] for word in getattr(era, kind)]
                    for kind in ("leading", "entering", "leaving")
                },
            }
            for era in findings.eras[topic]
        ]
    if findings.grouped:
        by_group = findings.words_by_group(topic).filter(
            pl.col("group").is_in(groups["group"].implode())
        )
        details["wording"] = columns(by_group.with_columns(pl.col("probability").round(4)))
    return details


def groups_that_fit(findings: Findings) -> pl.DataFrame:
    """The largest groups: all of them, unless there are thousands."""
    if not findings.grouped:
        return pl.DataFrame(schema={"code": int, "group": str, "documents": int})
    n_topics = len(findings.fitted.listed)
    n_cells = np.bincount(findings.cells.group)[findings.groups["code"].to_numpy()].cumsum()
    most = min(_MOST_PAIRS // n_topics, int((n_cells * n_topics <= _MOST_CELL_SHARES).sum()))
    return findings.groups.head(max(2, most))


def group_content(findings: Findings, groups: pl.DataFrame) -> dict[str, Any]:
    fitted, cells, codes = findings.fitted, findings.cells, groups["code"].to_list()
    contrasts = only_listed(group_contrasts(cells).rename({"group": "code"}), fitted)
    divergence = contrasts.group_by("topic").agg(pl.col("excess").sum()).sort("topic")
    pairs = (
        groups.select("code", "group")
        .join(contrasts, on="code", maintain_order="left_right")
        .join(findings.group_shares, on=["group", "topic"], maintain_order="left")
        .select("share", "usual", "marked")
    )
    # With every group's cells, the page can compare any windows.
    complete = len(cells.group) * len(fitted.listed) <= _MOST_CELL_SHARES
    shown = np.flatnonzero(np.isin(cells.group, codes) | complete)
    shown = shown[np.lexsort((cells.period[shown], cells.group[shown]))]
    places = {name: getattr(cells, name)[shown] for name in ("group", "period", "documents")}
    places["size"] = cells.weights[shown].round().astype(int)
    eras = group_eras(cells, fitted.listed).filter(pl.col("group").is_in(codes))
    # A share is rounded to a small part of its standard error.
    units = _SHARE_UNITS * np.sqrt(cells.documents[shown]) / cells.weights[shown]
    return {
        "total": len(findings.groups),
        "shown": columns(groups),
        "names": packed(list(fitted.catalog.groups)) if len(shown) == len(cells.group) else None,
        "unevenness": dict(divergence.with_columns(pl.col("excess").round(4)).iter_rows()),
        "pairs": packed(columns(pairs)),
        "cells": packed(columns(pl.DataFrame(places))),
        "eras": packed(columns(eras)),
        "units": _SHARE_UNITS,
        "cellShares": {
            topic: packed(np.rint(cells.sums[shown, topic] * units).astype(int).tolist())
            for topic in fitted.listed.tolist()
            if findings.timed
        },
    }
