"""The tables behind the report's charts, each worked out once and only if it is wanted."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, zip_longest
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from topicdrift.analysis.findings import trends
from topicdrift.analysis.findings.groups import group_shares, group_words
from topicdrift.analysis.findings.stories import behind_peaks, curves
from topicdrift.analysis.tables import frames, stories
from topicdrift.analysis.tables.events import labelled_events
from topicdrift.analysis.tables.presence import observed, unmeasured
from topicdrift.analysis.words.describe import top_columns
from topicdrift.analysis.words.kinds import SUBJECT
from topicdrift.corpus.time.calendar import DATED_UNITS
from topicdrift.evolution.matrices import sum_rows
from topicdrift.evolution.stored.widened import within
from topicdrift.report.charts.time_axis import Timeline
from topicdrift.report.charts.word_charts import DISTINCTIVE_LIFT

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_NOT_CHARTED = ("leading", "provisional", "partly_covered", "unassigned")
_DAY = 86_400_000  # milliseconds
_CURVES = 12
_BARS = 20
_GROUP_WORDS = 8
_LEAST_TOKENS = 100  # tokens of the topic that a group needs for its words to be shown
_LEAST_USES = 5  # uses that a word needs to be marked as distinctive of a group


class Findings:
    """Tables of one model. Their `label` starts with the topic's id, as charts print it.

    With more than `most_periods`, `fitted` is the `model` in wider periods.
    """

    def __init__(self, model: Fitted, most_periods: int | None = None) -> None:
        self.model = model
        self.fitted = fitted = within(model, most_periods) if most_periods else model
        self.cells = fitted.cells()
        self.timed = len(fitted.periods) > 1
        self.grouped = len(np.unique(self.cells.group)) > 1
        self.documents = sum_rows(self.cells.documents, self.cells.period, len(fitted.periods))
        self.thin_limit = trends.thin_limit(self.documents)
        self.thin = self.documents < self.thin_limit
        calendar, keys = fitted.calendar, fitted.places.tolist()
        self.timeline = Timeline(fitted.periods, keys, calendar.unit, calendar.label)

    @cached_property
    def topics(self) -> pl.DataFrame:
        return frames.topics(self.model)

    @cached_property
    def labels(self) -> dict[int, str]:
        return {
            topic: f"{topic} · {label}" if kind == SUBJECT else f"{topic} · [{kind}] {label}"
            for topic, label, kind in self.topics.select("topic", "label", "kind").iter_rows()
        }

    @cached_property
    def by_size(self) -> list[int]:
        """Topics, the largest first."""
        order = np.argsort(-self.topics["share"].to_numpy(), kind="stable")
        return self.fitted.listed[order].tolist()

    @cached_property
    def by_age(self) -> list[int]:
        """Topics by their first period, and then by when they were most used."""
        active = self.fitted.active.T[self.fitted.listed]
        weight = self.shares["share"].fill_null(0).to_numpy().reshape(active.shape)
        weight = weight * ~self.thin * active
        centre = weight @ np.arange(len(self.thin)) / np.maximum(weight.sum(1), 1e-12)
        return self.fitted.listed[np.lexsort((centre, active.argmax(1)))].tolist()

    @cached_property
    def periods(self) -> pl.DataFrame:
        """period, position, documents, thin, partly_covered"""
        partly = self.fitted.partly_covered()
        return self.timeline.frame().with_columns(
            documents=pl.Series(self.documents),
            thin=pl.Series(self.thin),
            partly_covered=pl.Series([key in partly for key in self.timeline.keys]),
        )

    @cached_property
    def events(self) -> pl.DataFrame:
        """The model's events, each under the `period` that shows it and with its own `date`.

        `event_from` and `event_to` are the positions of `earliest` and `latest`.
        """
        places = self.fitted.timeline.positions(self.model.period_keys)
        shown = self.timeline.frame()[places]

        def placed(name: str, among: pl.Series) -> pl.Expr:
            return pl.col(name).replace_strict(self.model.periods, among, default=None)

        events = labelled_events(self.model).drop("provisional")
        return events.rename({"documents": "event_documents", "label": "event_label"}).with_columns(
            event_from=placed("earliest", shown["position"]).cast(pl.Int64),
            event_to=placed("latest", shown["position"]).cast(pl.Int64),
            period=placed("period", shown["period"]).cast(pl.String),
            date="period",
        )

    @cached_property
    def shares(self) -> pl.DataFrame:
        """Every topic in every period, topic by topic, with any event and its evidence.

        A share that was never measured is null. A peak may have the `story` behind it, and its
        `story_label`.
        """
        events = self.events.drop("date").unique(["topic", "period"], keep="last")
        measured = pl.Series(~unmeasured(self.fitted).T[self.fitted.listed].ravel())
        peaks = self.peak_stories.with_columns(frames.named(self.fitted.periods, "period"))
        last = ["unknown", *events.drop("topic", "period", "event").columns]
        return (
            frames.prevalence(self.fitted)
            .with_columns(self._label(), pl.when(measured).then(pl.col("share", "low", "high")))
            .join(events, on=["topic", "period"], how="left", maintain_order="left")
            .join(self.periods.drop("documents"), on="period", maintain_order="left")
            .select(pl.exclude(*_NOT_CHARTED, *last), *last)
            .join(
                peaks.rename({"label": "story_label"}),
                on=["topic", "period"],
                how="left",
                maintain_order="left",
            )
        )

    def shares_of(self, topics: Sequence[int]) -> pl.DataFrame:
        n_periods, places = len(self.fitted.periods), np.searchsorted(self.fitted.listed, topics)
        return pl.concat(self.shares.slice(at * n_periods, n_periods) for at in places.tolist())

    @cached_property
    def stories(self) -> pl.DataFrame:
        return stories.described(self.fitted)

    @cached_property
    def story_members(self) -> pl.DataFrame:
        return stories.members(self.fitted)

    @cached_property
    def peak_stories(self) -> pl.DataFrame:
        return behind_peaks(self.fitted, self.stories, self.story_members)

    @cached_property
    def has_timeline(self) -> bool:
        return self.fitted.catalog.has_time and not self.stories.is_empty()

    @cached_property
    def stories_are_dated(self) -> bool:
        """Whether their times are finer than years, and no plain numbers."""
        return bool(self.stories["first"].str.contains(r"^\d{4}-").any())

    def story_curves(self, ids: pl.Series) -> pl.DataFrame:
        """story, label, burst, date, period, position and documents, story by story"""
        members = self.story_members.filter(pl.col("story").is_in(ids.implode()))
        position = point = pl.col("point")
        if self.fitted.catalog.calendar.unit in DATED_UNITS:
            position = (point * _DAY).round()
        elif self.stories_are_dated:
            position = (pl.date(point.floor(), 1, 1).cast(pl.Int32) + point % 1 * 366) * _DAY
        return (
            ids.to_frame()
            .join(self.stories.select("story", "label", "burst"), on="story", maintain_order="left")
            .join(curves(self.fitted, members), on="story", maintain_order="left_right")
            .select(
                "story",
                "label",
                "burst",
                "date",
                frames.named(self.fitted.periods, "period"),
                position.alias("position"),
                "documents",
            )
        )

    @cached_property
    def eras(self) -> list[list[trends.Era]]:
        return trends.topic_eras(self.fitted)

    def leading_words(self, topic: int) -> pl.DataFrame:
        """rank, word, probability, over all periods"""
        row = self.fitted.total_counts()[[topic]]
        [(words, counts)] = top_columns(row, _BARS)
        table = {"word": words, "probability": counts / max(row.sum(), 1e-12)}
        named = frames.named(self.fitted.catalog.vocabulary, "word")
        return pl.DataFrame(table).with_columns(named).with_row_index("rank", 1)

    def word_curves(self, topic: int) -> pl.DataFrame:
        """word, period, position, probability, for the leading words of each era in turn."""
        ranks = zip_longest(*(era.leading for era in self.eras[topic]))
        words = [word for word in dict.fromkeys(chain(*ranks)) if word is not None][:_CURVES]
        active = observed(self.fitted)[:, topic]
        # In a thin period most words happen not to occur.
        shown = ~self.thin if (active & ~self.thin).any() else np.ones_like(active)
        lit = active & shown
        shown &= np.logical_or.accumulate(lit) & np.logical_or.accumulate(lit[::-1])[::-1]
        curves = np.zeros((len(active), 0))
        if words:
            curves = self.fitted.word_curves(topic, np.array(words))
        curves = np.where(active[:, None], curves, np.nan)[shown]
        weight = np.nan_to_num(curves)
        centre = np.arange(len(weight)) @ weight / np.maximum(weight.sum(0), 1e-12)
        order = np.argsort(centre, kind="stable")
        vocabulary = self.fitted.catalog.vocabulary
        names = pl.Series("word", [vocabulary[words[place]] for place in order], pl.String)
        periods = self.timeline.frame().filter(shown)
        return (
            names.to_frame()
            .join(periods, how="cross", maintain_order="left_right")
            .with_columns(pl.Series("probability", curves.T[order].ravel(), nan_to_null=True))
        )

    @cached_property
    def groups(self) -> pl.DataFrame:
        """code, group, documents, the largest first"""
        names = self.fitted.catalog.groups
        documents = sum_rows(self.cells.documents, self.cells.group, len(names))
        table = pl.DataFrame({"code": range(len(names)), "group": names, "documents": documents})
        return table.filter(pl.col("documents") > 0).sort(-pl.col("documents"), "code")

    @cached_property
    def group_shares(self) -> pl.DataFrame:
        """group, topic, label, share, usual, lift, documents, active"""
        table = group_shares(self.fitted)
        return table.select("group", "topic", self._label(), pl.exclude("group", "topic"))

    @cached_property
    def _group_words(self) -> dict[tuple[int], pl.DataFrame]:
        size = (pl.col("count") / pl.col("probability")).first().over("topic", "group")
        distinctive = (pl.col("lift") >= DISTINCTIVE_LIFT) & (pl.col("count") >= _LEAST_USES)
        return (
            group_words(self.model, top=_GROUP_WORDS)
            .with_columns(size=size, own=distinctive)
            .filter(pl.col("size") >= _LEAST_TOKENS)
            .sort(-pl.col("size"), "group", "rank")
            .partition_by("topic", as_dict=True)
        )

    def words_by_group(self, topic: int) -> pl.DataFrame:
        """group, rank, word, probability, own; the groups that write most on the topic first."""
        schema = {"group": str, "rank": int, "word": str, "probability": float, "own": bool}
        return self._group_words.get((topic,), pl.DataFrame(schema=schema)).select(*schema)

    def comparison(self, topic: int, groups: Sequence[str]) -> pl.DataFrame:
        """group, period, position, share, documents, overall; with every period for each group."""
        cells, tables = self.cells, []
        overall = np.where(self.thin, np.nan, self.shares_of([topic])["share"].to_numpy())
        for group in groups:
            in_group = cells.group == self.fitted.catalog.groups.index(group)
            share, documents = np.full(len(overall), np.nan), np.zeros(len(overall), np.int64)
            documents[cells.period[in_group]] = cells.documents[in_group]
            share[cells.period[in_group]] = cells.sums[in_group, topic] / cells.weights[in_group]
            share[unmeasured(self.fitted)[:, topic]] = np.nan
            table = {"share": share, "documents": documents, "overall": overall}
            tables.append(
                self.timeline.frame()
                .select(pl.lit(group).alias("group"), pl.all())
                .hstack(pl.DataFrame(table, nan_to_null=True))
            )
        return pl.concat(tables)

    def main_groups(self, topic: int) -> list[str]:
        """Groups by how much of the topic their documents hold."""
        rows = self.group_shares.filter(pl.col("topic") == topic)
        return rows.sort(-pl.col("share") * pl.col("documents"), "group")["group"].to_list()

    def _label(self) -> pl.Expr:
        return pl.col("topic").replace_strict(self.labels, return_dtype=pl.String).alias("label")
