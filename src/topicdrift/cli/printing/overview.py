"""A whole model on the terminal."""

from __future__ import annotations

from collections.abc import Iterator

from rich.cells import cell_len

from topicdrift.analysis.findings.overview import LINE_WIDTH, UNKNOWN, Overview, stored_overview
from topicdrift.analysis.words.theme_names import theme_names
from topicdrift.cli.printing import layout
from topicdrift.cli.printing.events import histories, print_firm_events
from topicdrift.cli.printing.stories import print_leading_stories
from topicdrift.cli.printing.terminal import say
from topicdrift.evolution.stored.metadata import Curation, ModelRecord, Name
from topicdrift.runtime.progress import counted
from topicdrift.store.snapshot import Snapshot

_STORIES = 10


def print_overview(snapshot: Snapshot) -> None:
    """Print stories and firm events, then each topic under its theme, with its words and events."""
    overview, width = _overview(snapshot), layout.line_width()
    history, lines = histories(overview), list(map(layout.drawn, overview.lifelines))
    stable, *stability = _stability_column(overview.stability)
    id_width = max(2, len(str(len(overview.labels) - 1)))
    indent = " " * (id_width + 2)
    label_width = width - len(indent) - len(stable) - 7 - (LINE_WIDTH + 2 if lines[0] else 0)

    layout.say_wrapped(f"{overview.size}.")
    if overview.advice:
        layout.say_wrapped(overview.advice)
    if overview.unassigned:
        part = layout.percent(overview.unassigned)
        layout.say_wrapped(f"{part} of the text belongs to no topic. Shares are of the rest.")
    print_leading_stories(overview, _STORIES)
    print_firm_events(overview)
    say()
    axis = _sparkline_axis(overview.span, len(lines[0]))
    say(f"{'id':>{id_width}}  {'topic':<{label_width}}{stable}{'share':>7}  {axis}".rstrip())
    for heading, topic in _in_reading_order(overview):
        if heading:
            layout.say_wrapped(heading, "== ")
            say()
        label, kind = layout.one_line(overview.labels[topic]), overview.kinds[topic]
        lead = f"{topic:>{id_width}}  "
        if cell_len(label) > label_width and topic in overview.named:
            layout.say_wrapped(label, lead)  # The user's label is never cut.
            lead, label = indent, ""
        label = layout.padded(layout.listed(label.split(", "), label_width), label_width)
        figures = f"{stability[topic]}{layout.percent(overview.shares[topic]):>7}"
        say(f"{lead}{label}{figures}  {lines[topic]}".rstrip(), bold=True)
        lead = f"{indent}[{kind}] " if kind else indent
        say(lead + layout.listed(overview.terms[topic], width - len(lead)))
        for events in history[topic]:
            layout.say_wrapped(events, f"{indent}> ")
        say()
    print_curation(record := ModelRecord.of(snapshot), overview.labels)
    if namers := sorted({name.by for name in record.names}):
        layout.say_wrapped(f"Some names are model-made, by {', '.join(namers)}.")
    if overview.absent:
        layout.say_wrapped(f"{'; '.join(overview.absent)}.", "Asked for, but absent: ")
    if overview.why_no_stories:
        layout.say_wrapped(overview.why_no_stories)
    if stable:
        layout.say_wrapped("stable: how well independent runs agree on the topic, from 0 to 1.")
    if lines[0]:
        layout.say_wrapped(f"{_sparkline_legend(lines)}. {overview.span[-1]} is provisional.")


def _overview(snapshot: Snapshot) -> Overview:
    if stored := stored_overview(snapshot):
        return stored
    from topicdrift.analysis.findings.summary import overview_of
    from topicdrift.evolution.stored.curated import as_curated

    return overview_of(as_curated(snapshot))


def _stability_column(stability: list[float | None]) -> list[str]:
    """The heading and each topic's value; all empty if no topic has one."""
    values = ["" if value is None else f"{value:.2f}" for value in stability]
    width = 7 * any(values)
    return [text.rjust(width) for text in ("stable" if width else "", *values)]


def _in_reading_order(overview: Overview) -> Iterator[tuple[str, int]]:
    """Topics by theme and then by size, each with any heading before it."""
    names, shares = theme_names(overview.theme_wording, overview.labels), overview.shares
    # Themes of one topic each would only repeat the labels.
    needed = len(names) < len(overview.listed)
    for theme, name in enumerate(names):
        topics = [topic for topic in overview.listed if overview.themes[topic] == theme]
        size = f"{counted(len(topics), 'topic')}, {layout.percent(sum(shares[k] for k in topics))}"
        for rank, topic in enumerate(sorted(topics, key=lambda topic: -shares[topic])):
            yield f"Theme {theme}: {name} ({size})" if needed and rank == 0 else "", topic


def _sparkline_axis(periods: list[str], width: int) -> str:
    """The heading of sparklines of this width."""
    first, last = periods[0], periods[-1]
    if len(first) + len(last) >= LINE_WIDTH:
        return "over time" if width else ""
    return f"{first} {last:>{max(width - len(first) - 1, 0)}}" if width else ""


def _sparkline_legend(lines: list[str]) -> str:
    """What the characters of these lines mean."""
    key, used = layout.sparkline_key(), set("".join(lines))
    parts = [f"{key[1]}{key[4]}{key[8]} share, scaled to the topic's peak"]
    parts.append(f"{key[0]} not active")
    if UNKNOWN in used:
        parts.append(f"{UNKNOWN} unknown: too little text, or not yet found")
    if " " in used:
        parts.append("blank, no documents")
    return "; ".join(parts)


def print_names(names: list[Name]) -> None:
    """Print what a language model has named."""
    for name in sorted(names, key=lambda name: ("topic", "theme", "story").index(name.of)):
        ids = f"of topics {', '.join(map(str, name.ids))}" if name.of == "theme" else name.ids[0]
        layout.say_wrapped(f"{name.of.title()} {ids}: {name.text}")
    layout.say_wrapped("These names are model-made. Check them against `topicdrift quotes`.")


def print_curation(record: ModelRecord, labels: list[str]) -> None:
    """Print each split and merge, and the hidden topics, with the ids that restore them."""
    curation = Curation.of(record)
    for split in record.splits:
        parts = "; ".join(f"{part} ({labels[part]})" for part in split.parts)
        layout.say_wrapped(
            f"topic {split.topics[0]} ({labels[split.topics[0]]}) into {parts}.", "Split: "
        )
    for topic, merge in curation.merges.items():
        parts = " + ".join(map(str, merge.topics))
        layout.say_wrapped(f"topic {topic} ({labels[topic]}) is {parts}.", "Merged: ")
    if curation.hidden:
        named = (f"topic {topic} ({labels[topic]})" for topic in sorted(curation.hidden))
        layout.say_wrapped(f"{'; '.join(named)}.", "Hidden: ")
