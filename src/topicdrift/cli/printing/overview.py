"""A whole model on the terminal."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from rich.cells import cell_len

from topicdrift.analysis.words.describe import describe_topics
from topicdrift.analysis.words.kinds import SUBJECT, topic_kinds
from topicdrift.analysis.words.labels import topic_labels
from topicdrift.analysis.words.themes import theme_labels, topic_themes
from topicdrift.cli.printing import layout, lifelines
from topicdrift.cli.printing.curation import print_curation
from topicdrift.cli.printing.events import histories, print_firm_events
from topicdrift.cli.printing.terminal import say
from topicdrift.runtime.phrases import counted

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted


def summary(fitted: Fitted) -> str:
    """A model's size in a few words."""
    documents = counted(int(fitted.cells().documents.sum()), "document")
    parts = [f"{counted(len(fitted.listed), 'topic')} in {documents}"]
    periods = fitted.periods
    if fitted.catalog.has_time:
        span = f"{periods[0]} to {periods[-1]}" if len(periods) > 1 else periods[0]
        parts.append(f"{counted(len(periods), 'period')} ({span})")
    if fitted.catalog.groups:
        parts.append(counted(len(fitted.catalog.groups), "group"))
    return ", ".join(parts)


def print_overview(fitted: Fitted) -> None:
    """Print the firm events, then each topic under its theme, with its words and events."""
    cells, width = fitted.cells(), layout.line_width()
    share = cells.sums.sum(0) / cells.documents.sum()
    labels, descriptions, history = topic_labels(fitted), describe_topics(fitted), histories(fitted)
    lines, (stable, *stability) = lifelines.lifelines(fitted), _stability_column(fitted)
    id_width = max(2, len(str(fitted.n_topics - 1)))
    indent = " " * (id_width + 2)
    label_width = width - len(indent) - len(stable) - 7 - (lifelines.WIDTH + 2 if lines[0] else 0)

    layout.say_wrapped(f"{summary(fitted)}.")
    print_firm_events(fitted)
    say()
    axis = lifelines.axis(fitted.periods, len(lines[0]))
    say(f"{'id':>{id_width}}  {'topic':<{label_width}}{stable}{'share':>7}  {axis}".rstrip())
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
        figures = f"{stability[topic]}{layout.percent(share[topic]):>7}"
        say(f"{lead}{label}{figures}  {lines[topic]}".rstrip(), bold=True)
        lead = indent if kinds[topic] == SUBJECT else f"{indent}[{kinds[topic]}] "
        say(lead + layout.listed(description.terms(description.frequent), width - len(lead)))
        for events in history[topic]:
            layout.say_wrapped(events, f"{indent}> ")
        say()
    print_curation(fitted)
    if fitted.absent:
        layout.say_wrapped(f"{'; '.join(fitted.absent)}.", "Asked for, but absent: ")
    if stable:
        layout.say_wrapped("stable: how well independent runs agree on the topic, from 0 to 1.")
    if lines[0]:
        layout.say_wrapped(f"{lifelines.legend(lines)}. {fitted.periods[-1]} is provisional.")


def _stability_column(fitted: Fitted) -> list[str]:
    """The heading and each topic's value; all empty if no topic has one."""
    width = 0 if np.isnan(fitted.stability).all() else 7
    values = ("" if np.isnan(value) else f"{value:.2f}" for value in fitted.stability)
    return [text.rjust(width) for text in ("stable" if width else "", *values)]


def _in_reading_order(
    fitted: Fitted, share: np.ndarray, kinds: list[str], labels: list[str]
) -> Iterator[tuple[str, int]]:
    """Subjects by theme and then by size, and other kinds last; each with any heading before it."""
    themes = topic_themes(fitted, kinds)
    names = theme_labels(fitted, themes, kinds, labels)
    section = np.where(np.array(kinds) == SUBJECT, themes, len(names))
    titles = [*(f"Theme {theme}: {name}" for theme, name in enumerate(names)), "Not subjects"]
    for number, title in enumerate(titles):
        own = fitted.listed[section[fitted.listed] == number]
        size = f"{counted(len(own), 'topic')}, {layout.percent(share[own].sum())}"
        # Themes of one topic each would only repeat the labels.
        needed = len(names) < len(fitted.listed) or number == len(names)
        for rank, topic in enumerate(own[np.argsort(-share[own], kind="stable")].tolist()):
            yield f"{title} ({size})" if needed and rank == 0 else "", topic
