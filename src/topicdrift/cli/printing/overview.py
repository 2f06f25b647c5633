"""A whole model on the terminal."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from rich.cells import cell_len

from topicdrift.analysis.tables import frames
from topicdrift.analysis.words.describe import describe_topics
from topicdrift.analysis.words.kinds import SUBJECT, topic_kinds
from topicdrift.analysis.words.labels import topic_labels
from topicdrift.analysis.words.themes import theme_labels, topic_themes
from topicdrift.cli.printing import layout
from topicdrift.cli.printing.terminal import say

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_SPARKLINE = 24


def summary(fitted: Fitted) -> str:
    """A model's size in a few words."""
    documents = layout.counted(int(fitted.cells().documents.sum()), "document")
    parts = [f"{layout.counted(fitted.n_topics, 'topic')} in {documents}"]
    periods = fitted.periods
    if fitted.catalog.has_time:
        span = f"{periods[0]} to {periods[-1]}" if len(periods) > 1 else periods[0]
        parts.append(f"{layout.counted(len(periods), 'period')} ({span})")
    if fitted.catalog.groups:
        parts.append(layout.counted(len(fitted.catalog.groups), "group"))
    return ", ".join(parts)


def histories(fitted: Fitted) -> dict[int, str]:
    """Each topic's events as one phrase, which is empty if it has none."""
    told = defaultdict(list)
    events = frames.events(fitted).select("topic", "event", "period", "provisional")
    for topic, event, period, provisional in events.iter_rows():
        told[topic].append(f"{event} {period}{' (provisional)' if provisional else ''}")
    return {topic: ", ".join(told[topic]) for topic in range(fitted.n_topics)}


def print_overview(fitted: Fitted) -> None:
    """Print each topic under its theme: label, share and sparkline, then words, then events."""
    cells, width = fitted.cells(), layout.line_width()
    share = cells.sums.sum(0) / cells.documents.sum()
    labels, descriptions, history = topic_labels(fitted), describe_topics(fitted), histories(fitted)
    lines = _sparklines(fitted)
    id_width = max(2, len(str(fitted.n_topics - 1)))
    indent = " " * (id_width + 2)
    label_width = width - len(indent) - 7 - (_SPARKLINE + 2 if lines[0] else 0)

    layout.say_wrapped(f"{summary(fitted)}.")
    say()
    axis = _axis(fitted.periods, len(lines[0]))
    say(f"{'id':>{id_width}}  {'topic':<{label_width}}{'share':>7}  {axis}".rstrip())
    kinds = topic_kinds(fitted)
    for heading, topic in _in_reading_order(fitted, share, kinds, labels):
        if heading:
            layout.say_wrapped(heading, "== ")
            say()
        label, description = layout.one_line(labels[topic]), descriptions[topic]
        lead = f"{topic:>{id_width}}  "
        if cell_len(label) > label_width and topic in fitted.labels:
            layout.say_wrapped(label, lead)  # The user's own name is never cut.
            lead, label = indent, ""
        label = layout.padded(layout.listed(label.split(", "), label_width), label_width)
        say(f"{lead}{label}{layout.percent(share[topic]):>7}  {lines[topic]}".rstrip(), bold=True)
        lead = indent if kinds[topic] == SUBJECT else f"{indent}[{kinds[topic]}] "
        say(lead + layout.listed(description.terms(description.frequent), width - len(lead)))
        if history[topic]:
            layout.say_wrapped(history[topic], f"{indent}> ")
        say()
    if lines[0]:
        key = layout.sparkline_key()
        gaps = "; blank, no documents" if " " in lines[0] else ""
        layout.say_wrapped(
            f"{key[1]}{key[4]}{key[8]} share, scaled to the topic's own peak; {key[0]} not active"
            f"{gaps}. {fitted.periods[-1]} is provisional."
        )


def _in_reading_order(
    fitted: Fitted, share: np.ndarray, kinds: list[str], labels: list[str]
) -> Iterator[tuple[str, int]]:
    """Subjects by theme and then by size, and other kinds last; each with any heading before it."""
    themes = topic_themes(fitted, kinds)
    names = theme_labels(fitted, themes, kinds, labels)
    section = np.where(np.array(kinds) == SUBJECT, themes, len(names))
    titles = [*(f"Theme {theme}: {name}" for theme, name in enumerate(names)), "Not subjects"]
    for number, title in enumerate(titles):
        own = np.flatnonzero(section == number)
        size = f"{layout.counted(len(own), 'topic')}, {layout.percent(share[own].sum())}"
        # Themes of one topic each would only repeat the labels.
        needed = len(names) < fitted.n_topics or number == len(names)
        for rank, topic in enumerate(own[np.argsort(-share[own], kind="stable")].tolist()):
            yield f"{title} ({size})" if needed and rank == 0 else "", topic


def _sparklines(fitted: Fitted) -> list[str]:
    cells, n_periods = fitted.cells(), len(fitted.periods)
    if n_periods == 1:
        return [""] * fitted.n_topics
    documents = frames.sum_by(cells.period, cells.documents, n_periods)
    sums = frames.sum_by(cells.period, cells.sums, n_periods)
    return layout.sparklines(fitted.period_keys, documents, sums, fitted.active, _SPARKLINE)


def _axis(periods: list[str], width: int) -> str:
    first, last = periods[0], periods[-1]
    if len(first) + len(last) >= _SPARKLINE:
        return "over time" if width else ""
    return f"{first} {last:>{max(width - len(first) - 1, 0)}}" if width else ""
