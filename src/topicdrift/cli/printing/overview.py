"""A whole model on the terminal."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np
from rich.cells import cell_len

from topicdrift.analysis.tables import frames
from topicdrift.analysis.words.describe import describe_topics
from topicdrift.analysis.words.labels import topic_labels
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
    """Print each topic, largest first: label, share and sparkline, then words, then events."""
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
    for topic in np.argsort(-share, kind="stable").tolist():
        label, description = layout.one_line(labels[topic]), descriptions[topic]
        lead = f"{topic:>{id_width}}  "
        if cell_len(label) > label_width and topic in fitted.labels:
            layout.say_wrapped(label, lead)  # The user's own name is never cut.
            lead, label = indent, ""
        label = layout.padded(layout.listed(label.split(", "), label_width), label_width)
        say(f"{lead}{label}{layout.percent(share[topic]):>7}  {lines[topic]}".rstrip(), bold=True)
        say(indent + layout.listed(description.terms(description.frequent), width - len(indent)))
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
