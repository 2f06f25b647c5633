"""Everything that the report's page is told about a model. assets/model.js reads it."""

from __future__ import annotations

from typing import Any

import numpy as np
import polars as pl

from topicdrift.analysis.findings import trends
from topicdrift.analysis.findings.contrasts import group_contrasts
from topicdrift.analysis.tables.frames import only_listed
from topicdrift.analysis.tables.topics import themes
from topicdrift.analysis.words.describe import describe_topics
from topicdrift.analysis.words.kinds import KINDS
from topicdrift.analysis.words.related import predecessors, related_topics
from topicdrift.report import gallery
from topicdrift.report.findings import Findings
from topicdrift.report.pages.examples import example_documents
from topicdrift.report.pages.methods import methods
from topicdrift.report.pages.shell import columns, described, packed
from topicdrift.report.pages.word_index import word_index

# These keep the page under 15 MB: (groups x topics), and (periods of groups x topics).
_MOST_PAIRS = 80_000
_MOST_CELL_SHARES = 3_200_000
_SHARE_UNITS = 10_000
_TERMS = 12


def page_content(findings: Findings, *, excerpts: bool) -> dict[str, Any]:
    """Small things as plain JSON, and bulky ones packed, topic by topic where they can be."""
    fitted = findings.fitted
    groups = _groups_that_fit(findings)
    examples, documents = example_documents(fitted, excerpts=excerpts)
    cells = np.flatnonzero(np.isin(findings.cells.group, groups["code"].to_numpy()))
    cells = cells[np.lexsort((findings.cells.period[cells], findings.cells.group[cells]))]
    details = {
        topic: packed(
            _details(findings, topic, groups, cells) | {"examples": columns(examples[topic])}
        )
        for topic in fitted.listed.tolist()
    }
    return {
        "title": _title(findings),
        "timed": findings.timed,
        "skipped": fitted.catalog.n_rows - int(findings.documents.sum()),
        "periods": columns(findings.periods),
        "thinLimit": findings.thin_limit,
        "topics": _topics(findings),
        "kinds": KINDS,
        "themes": themes(fitted).unique("theme").sort("theme")["label"].to_list(),
        "byAge": findings.by_age,
        "shares": packed(columns(findings.shares)),
        "change": _change(findings) if findings.timed else None,
        "turnover": {"words": trends.ERA_WORDS, "factor": trends.WORD_CHANGE},
        "groups": _groups(findings, groups, cells) if findings.grouped else None,
        "details": details,
        "documents": columns(documents),
        "index": packed(word_index(fitted)),
        "charts": _charts(findings),
        "methods": methods(fitted),
    }


def _title(findings: Findings) -> str:
    topics, documents = len(findings.fitted.listed), int(findings.documents.sum())
    title = f"{topics:,} topic{'s' * (topics != 1)} in {documents:,} documents"
    if findings.fitted.catalog.has_time:
        return f"{title}, {findings.timeline.span(0, -1)}"
    return title


def _charts(findings: Findings) -> dict[str, Any]:
    """Each chart's design. The page supplies the rows that the reader asks for."""
    charts = {
        name: gallery.topic_chart(findings, name, findings.by_size[0], None)
        if name in gallery.OF_TOPIC
        else gallery.model_chart(findings, name, None)
        for name in gallery.chart_names(findings)
        if name != "words"
    }
    return {name: described(chart) for name, chart in charts.items()}


def _topics(findings: Findings) -> list[dict[str, Any]]:
    fitted = findings.fitted
    facts = ("topic", "label", "share", "leading", "stability", "kind", "theme")
    topics = {topic["topic"]: topic for topic in findings.topics.select(facts).to_dicts()}
    descriptions = describe_topics(fitted)
    for number, topic in topics.items():
        description = descriptions[number]
        topic["terms"] = description.terms(description.frequent)[:_TERMS]
        topic["distinctive"] = description.distinctive[:8]
        topic["related"] = []
    for row in related_topics(fitted).iter_rows(named=True):
        topics[row["topic"]]["related"].append([row["other"], round(row["similarity"], 2)])
    for row in predecessors(fitted).iter_rows(named=True):
        topics[row["topic"]]["predecessor"] = [row["predecessor"], round(row["similarity"], 2)]
    return list(topics.values())


def _change(findings: Findings) -> dict[str, Any]:
    earlier, later = trends.recent_windows(findings.documents)
    return {
        "earlier": findings.timeline.span(earlier[0], earlier[-1]),
        "later": findings.timeline.span(later[0], later[-1]),
        "topics": columns(trends.share_changes(findings.fitted, earlier, later)),
    }


def _groups_that_fit(findings: Findings) -> pl.DataFrame:
    """The largest groups: all of them, unless there are thousands."""
    if not findings.grouped:
        return pl.DataFrame(schema={"code": int, "group": str, "documents": int})
    n_topics = len(findings.fitted.listed)
    n_cells = np.bincount(findings.cells.group)[findings.groups["code"].to_numpy()].cumsum()
    most = min(_MOST_PAIRS // n_topics, int((n_cells * n_topics <= _MOST_CELL_SHARES).sum()))
    return findings.groups.head(max(2, most))


def _groups(findings: Findings, groups: pl.DataFrame, cells: np.ndarray) -> dict[str, Any]:
    contrasts = group_contrasts(findings.cells).rename({"group": "code"})
    contrasts = only_listed(contrasts, findings.fitted)
    spread = contrasts.group_by("topic").agg(pl.col("excess").sum()).sort("topic")
    pairs = (
        groups.select("code", "group")
        .join(contrasts, on="code", maintain_order="left_right")
        .join(findings.group_shares, on=["group", "topic"], maintain_order="left")
        .select("share", "marked")
    )
    places = {
        name: getattr(findings.cells, name)[cells] for name in ("group", "period", "documents")
    }
    return {
        "total": len(findings.groups),
        "shown": columns(groups),
        "unevenness": dict(spread.with_columns(pl.col("excess").round(4)).iter_rows()),
        "pairs": packed(columns(pairs)),
        "cells": packed(columns(pl.DataFrame(places))),
        "units": _SHARE_UNITS,
    }


def _details(
    findings: Findings, topic: int, groups: pl.DataFrame, cells: np.ndarray
) -> dict[str, Any]:
    # This chart's design differs by topic, as its time axis spans the topic's own life.
    words = gallery.topic_chart(findings, "words", topic, None)
    details: dict[str, Any] = {"words": {**described(words), "rows": columns(words.data)}}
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
        wording = findings.wording(topic).filter(pl.col("group").is_in(groups["group"].implode()))
        details["wording"] = columns(wording.with_columns(pl.col("probability").round(4)))
    if findings.grouped and findings.timed:
        shares = findings.cells.sums[cells, topic] / findings.cells.documents[cells]
        details["cellShares"] = np.rint(shares * _SHARE_UNITS).astype(int).tolist()
    return details
