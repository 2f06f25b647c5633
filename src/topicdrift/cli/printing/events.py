"""Events in words. Those of format 1 and of the published method carry no evidence."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, Any

import polars as pl

from topicdrift.analysis.tables import frames
from topicdrift.analysis.words.kinds import SUBJECT, topic_kinds
from topicdrift.analysis.words.labels import topic_labels
from topicdrift.cli.printing import layout
from topicdrift.cli.printing.terminal import say
from topicdrift.runtime.phrases import counted

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

Event = dict[str, Any]  # a row of the events table


def is_tentative(event: Event) -> bool:
    return event["firm"] is False


def dated(event: Event) -> str:
    """Such as "born 2006"."""
    return f"{event['event']} {event['period']}{' (provisional)' if event['provisional'] else ''}"


def evidence(event: Event) -> str:
    """The range of the date, the confidence, the documents and any caveat; or nothing."""
    if event["firm"] is None:
        return ""
    first, last = event["earliest"], event["latest"]
    parts = [f"between {first} and {last}"] if first != last else []
    # Rounded down, or a tentative event could show the confidence of a firm one.
    parts.append(f"confidence {int(100 * event['confidence'] + 1e-6) / 100:.2f}")
    parts.append(counted(event["documents"], "typical document"))
    return ", ".join(parts) + (f"; but {event['caveat']}" if event["caveat"] else "")


def marked_labels(fitted: Fitted, kinds: list[str]) -> list[str]:
    """The labels, each after its kind if that is not a subject."""
    pairs = zip(topic_labels(fitted), kinds, strict=True)
    return [label if kind == SUBJECT else f"[{kind}] {label}" for label, kind in pairs]


def histories(fitted: Fitted) -> dict[int, list[str]]:
    """Each topic's events in at most two lines, the second for the tentative ones."""
    told = defaultdict(list)
    for event in frames.events(fitted).to_dicts():
        told[event["topic"], is_tentative(event)].append(dated(event))
    return {
        topic: [
            mark + ", ".join(own)
            for mark, own in [("", told[topic, False]), ("tentative: ", told[topic, True])]
            if own
        ]
        for topic in range(fitted.n_topics)
    }


def print_firm_events(fitted: Fitted, most: int | None = None) -> None:
    """List the firm events by date, subjects first, and count the tentative ones.

    Of more than `most`, those that rest on most documents are shown.
    """
    events = frames.events(fitted).filter(pl.col("firm").is_not_null())
    if events.is_empty():
        return
    firm, kinds = events.filter("firm").with_row_index("order"), topic_kinds(fitted)
    other = pl.col("topic").is_in([k for k, kind in enumerate(kinds) if kind != SUBJECT])
    shown = firm.sort(other, -pl.col("documents"), "order")[:most].sort(other, "order")
    labels, id_width = marked_labels(fitted, kinds), len(str(fitted.n_topics - 1))
    width = max(map(len, shown["period"]), default=0)
    say()
    say("Firm events" if firm.height else "No event is firm.", bold=True)
    for event in shown.to_dicts():
        topic = event["topic"]
        lead = f"  {event['period']:<{width}}  {event['event']:<8}  topic {topic:>{id_width}}  "
        note = " (provisional)" if event["provisional"] else ""
        layout.say_wrapped(labels[topic] + note, lead)
    if firm.height > shown.height:
        say(f"  and {firm.height - shown.height:,} more")
    if n_tentative := events.height - firm.height:
        verb = "is" if n_tentative == 1 else "are"
        others = counted(n_tentative, "other event" if firm.height else "event")
        say(f"{others} {verb} tentative: check before citing.")
