"""A model's charts by name, and the figures that `effect` and `trends` save."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from topicdrift.analysis.findings.frequency import over_all_periods
from topicdrift.analysis.tables.stories import check_story, why_none
from topicdrift.analysis.words.labels import check_topic
from topicdrift.report.charts import (
    frequency_charts,
    group_charts,
    share_charts,
    story_charts,
    study_charts,
    word_charts,
)
from topicdrift.report.charts.chart import FORMATS, Chart, announce_undrawable, write_chart
from topicdrift.report.charts.lifelines import lifelines
from topicdrift.report.findings import Findings
from topicdrift.runtime.errors import TopicdriftError, check_choice
from topicdrift.runtime.progress import progress

if TYPE_CHECKING:
    from topicdrift.analysis.studies.changes import Window
    from topicdrift.evolution.stored.fitted import Fitted

OF_MODEL = ("prevalence", "lifelines", "documents", "groups")
OF_TOPIC = ("share", "words", "wording", "comparison")
OF_STORIES = ("stories", "story")
_NEED_TIME = ("lifelines", "documents", "share", "comparison")
_NEED_GROUPS = {"groups": 40, "wording": 8, "comparison": 6}  # and how many they show unasked
_MOST_PANELS, _MOST_STORIES = 24, 50

_ROWS, _LEAST_ROWS, _TERMS = 30, 8, 6


def chart_names(findings: Findings) -> list[str]:
    """The charts that this model has."""
    return [
        name
        for name in (*OF_MODEL, *OF_TOPIC)
        if (findings.timed or name not in _NEED_TIME)
        and (findings.grouped or name not in _NEED_GROUPS)
    ]


def named_chart(
    findings: Findings,
    name: str,
    topic: int | None = None,
    groups: Sequence[str] | None = None,
    story: int | None = None,
) -> Chart:
    """One chart, or an error that says why the model has no such chart."""
    check_choice("name", name, (*OF_MODEL, *OF_TOPIC, *OF_STORIES))
    if (story is None) == (name == "story"):
        raise TopicdriftError("The chart 'story', and no other, takes a story, as in story=0.")
    if name in OF_STORIES:
        if groups is not None:
            _check_groups(findings, name, groups)
        return story_chart(findings, topic, story)
    if name not in chart_names(findings):
        lacking = "period" if name in _NEED_TIME and not findings.timed else "group"
        raise TopicdriftError(f"The chart {name!r} needs a model with more than one {lacking}.")
    chosen = None if groups is None else _check_groups(findings, name, groups)
    if name in OF_MODEL:
        if topic is not None:
            raise TopicdriftError(f"topic is for {', '.join(OF_TOPIC)}, not for {name}.")
        return _saying_what_is_left_out(findings, name, chosen)
    if topic is None:
        raise TopicdriftError(f"The chart {name!r} is of one topic. Name it, as in topic=0.")
    topic = check_topic(findings.fitted, topic)
    chart = topic_chart(findings, name, topic, chosen)
    if name == "wording":
        silent = [group for group in chosen or [] if group not in chart.data["group"]]
        if silent or chart.data.is_empty():
            who = f"{silent[0]!r} writes too little" if silent else "No group writes enough"
            raise TopicdriftError(f"{who} on topic {topic} to show its words.")
    return replace(chart, title=f"{chart.title}: topic {findings.labels[topic]}")


def story_chart(findings: Findings, topic: int | None = None, story: int | None = None) -> Chart:
    """One story's curve, or else the timeline of the strongest, in all or of one topic."""
    table, dated = findings.stories, findings.stories_are_dated
    if not findings.has_timeline:
        lacking = "The charts of stories need a model with dates and some stories."
        raise TopicdriftError(why_none(findings.fitted) or lacking)
    if story is not None:
        table = table.filter(story=check_story(table, story))
        chart = story_charts.curve(findings.story_curves(table["story"]), dated=dated)
        return replace(chart, title=f"{chart.title}: story {story} · {table['label'][0]}")
    about = ""
    if topic is not None:
        table = table.filter(topic=(topic := check_topic(findings.fitted, topic)))
        about = f" in topic {findings.labels[topic]}"
        if table.is_empty():
            raise TopicdriftError(f"Topic {topic} has no stories.")
    # Plain numbers do not sort as text.
    shown = table.head(_MOST_STORIES).sort(
        pl.col("peak").cast(pl.Float64, strict=False), "peak", maintain_order=True
    )
    chart = story_charts.timeline(findings.story_curves(shown["story"]), dated=dated)
    some = f": the {shown.height} strongest of {table.height:,}" * (shown.height < table.height)
    return replace(chart, title=chart.title + about + some)


def write_figures(findings: Findings, folder: Path) -> None:
    """Write every chart in every format, as NAME.svg or topic-ID-NAME.svg and so on."""
    names, topics = chart_names(findings), findings.fitted.listed.tolist()
    jobs: list[tuple[str, int | None]] = [(name, None) for name in names if name in OF_MODEL]
    jobs += [("stories", None)] * findings.has_timeline
    jobs += [(name, topic) for topic in topics for name in names if name in OF_TOPIC]
    wrong = set[str]()
    with progress("Drawing figures", len(jobs)) as advance:
        for name, topic in jobs:
            if topic is None or name != "wording" or not findings.words_by_group(topic).is_empty():
                stem = name if topic is None else f"topic-{topic}-{name}"
                paths = [folder / f"{stem}{suffix}" for suffix in FORMATS]
                wrong |= write_chart(named_chart(findings, name, topic), paths)
            advance()
    announce_undrawable(wrong)


def topic_chart(findings: Findings, name: str, topic: int, groups: list[str] | None) -> Chart:
    """A chart of one topic, under a title that would suit any topic."""
    timeline = findings.timeline
    if name == "share":
        return share_charts.share(findings.shares_of([topic]), timeline, findings.shares)
    if name == "words" and findings.timed:
        return word_charts.curves(findings.word_curves(topic), timeline)
    if name == "words":
        return word_charts.leading(findings.leading_words(topic))
    if name == "wording":
        rows = findings.words_by_group(topic)
        groups = groups or rows["group"].unique(maintain_order=True).to_list()[: _NEED_GROUPS[name]]
        return word_charts.by_group(_in_order(rows, groups))
    groups = groups or findings.main_groups(topic)[: _NEED_GROUPS[name]]
    return group_charts.comparison(findings.comparison(topic, groups), timeline)


def model_chart(findings: Findings, name: str, groups: list[str] | None) -> Chart:
    """A chart of the whole model, or of as much as one figure can hold."""
    timeline = findings.timeline
    if name == "lifelines":
        return lifelines(findings.shares_of(findings.by_age), timeline)
    if name == "documents":
        return share_charts.documents(findings.periods, timeline)
    if name == "groups":
        shown = groups or findings.groups["group"].to_list()[: _NEED_GROUPS[name]]
        return group_charts.heat_map(_in_order(findings.group_shares, shown), findings.timed)
    if not findings.timed:
        return share_charts.sizes(findings.shares_of(findings.by_size))
    return share_charts.prevalence(findings.shares_of(findings.by_size[:_MOST_PANELS]), timeline)


def _saying_what_is_left_out(findings: Findings, name: str, groups: list[str] | None) -> Chart:
    chart = model_chart(findings, name, groups)
    if name == "prevalence":
        noun, total = "topic", len(findings.fitted.listed)
    elif name == "groups" and not groups:
        noun, total = "group", len(findings.groups)
    else:
        return chart
    shown = chart.data[noun].n_unique()
    title = f"{chart.title}: the {shown} largest of {total:,} {noun}s"
    return chart if shown == total else replace(chart, title=title)


def _in_order(rows: pl.DataFrame, groups: list[str]) -> pl.DataFrame:
    wanted = pl.Series("group", groups, pl.String).to_frame()
    return wanted.join(rows, on="group", maintain_order="left_right")


def _check_groups(findings: Findings, name: str, groups: Sequence[str]) -> list[str]:
    if name not in _NEED_GROUPS:
        raise TopicdriftError(f"groups is for {', '.join(_NEED_GROUPS)}, not for {name}.")
    known = findings.groups["group"].to_list()
    chosen = list(dict.fromkeys([groups] if isinstance(groups, str) else map(str, groups)))
    unknown = [group for group in chosen if group not in known]
    if unknown or not chosen:
        fault = f"There is no group {unknown[0]!r}" if unknown else "groups is empty"
        raise TopicdriftError(f"{fault}. The largest groups are {', '.join(known[:10])}.")
    return chosen


def changes_figure(fitted: Fitted, table: pl.DataFrame, before: Window, after: Window) -> Chart:
    """The clearest of the changes, from the largest rise to the largest fall."""
    within = table["within"].count() > 0 and not table["within"].equals(table["change"])
    rows = _clearest(_labelled(fitted, table), "within" if within else "change", _ROWS)
    title = f"Change in share{' within groups' * within} between {before.name} and {after.name}"
    if rows.height < table.height:
        title += f": {rows.height} of {table.height:,} topics"
    return study_charts.changes(rows, title, within=within)


def effects_figure(
    fitted: Fitted, table: pl.DataFrame, formula: str, cluster: str | None, *, whole: bool
) -> Chart:
    """For each term its clearest estimates, or with `whole` those of every topic in the table."""
    table = _labelled(fitted, table)
    terms = table.filter(pl.col("term") != "Intercept").partition_by("term") or [table]
    terms.sort(key=lambda of_term: of_term["q"].count() == 0)
    n_topics = terms[0].height
    most = n_topics if whole else max(_ROWS // len(terms), _LEAST_ROWS)
    rows = pl.concat(_clearest(of_term, "estimate", most) for of_term in terms[:_TERMS])
    note = "Least-squares estimates for a topic's share of a document"
    note += f", with errors clustered by {cluster}." if cluster else "."
    if most < n_topics:
        note += f" Each term shows {most} of {n_topics:,} topics: the largest clear effects first."
    if len(terms) > _TERMS:
        note += f" {_TERMS} of {len(terms):,} terms are shown."
    return study_charts.effects(rows, f"Effects on topics' shares: {formula}", note)


def frequency_figure(fitted: Fitted, table: pl.DataFrame) -> Chart:
    """A table of `frequency` as curves; or as bars, if it is by group or of one period."""
    findings = Findings(fitted)
    if "group" in table.columns:
        pooled = over_all_periods(fitted, table)
        rows = pooled.filter(pl.int_range(pl.len()).over("word") < _ROWS)
        cut = f": the {_ROWS} groups with the largest share" * (rows.height < pooled.height)
        return frequency_charts.bars(
            rows.with_columns(label=pl.format("{}: {}", "word", "group")), cut
        )
    if not findings.timed:
        return frequency_charts.bars(table.with_columns(label="word"))
    periods = findings.periods.select("period", "position", "thin")
    return frequency_charts.curves(
        table.join(periods, on="period", maintain_order="left"), findings.timeline
    )


def _labelled(fitted: Fitted, table: pl.DataFrame) -> pl.DataFrame:
    label = pl.col("topic").replace_strict(Findings(fitted).labels, return_dtype=pl.String)
    return table.with_columns(label=label)


def _clearest(table: pl.DataFrame, field: str, most: int) -> pl.DataFrame:
    clear = (pl.col("q") < study_charts.LEVEL).fill_null(False)
    order = pl.when(clear).then(-pl.col(field).abs()).otherwise("p")
    chosen = table.sort(order, -pl.col(field).abs(), nulls_last=True, maintain_order=True).head(
        most
    )
    return chosen.sort(field, descending=True, nulls_last=True, maintain_order=True)
