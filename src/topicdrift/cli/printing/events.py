"""Events in words. Some carry no evidence, such as those of the published method."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, Any

from topicdrift.cli.printing import layout
from topicdrift.cli.printing.terminal import say, say_heading
from topicdrift.runtime.progress import counted

if TYPE_CHECKING:
    from topicdrift.analysis.findings.overview import Overview

Event = dict[str, Any]  # a row of the events table


def is_tentative(event: Event) -> bool:
    return event["firm"] is False


def dated(event: Event) -> str:
    """Such as "born 2006", or "born 2006 (2005 to 2008)"."""
    notes = [*filter(None, [date_range(event)]), *["provisional"] * event["provisional"]]
    return f"{event['event']} {event['period']}" + f" ({', '.join(notes)})" * bool(notes)


def date_range(event: Event) -> str:
    """Such as "2005 to 2008"; empty if the event has one date."""
    first, last = event["earliest"], event["latest"]
    return f"{first} to {last}" if first != last else ""


def evidence(event: Event) -> str:
    """The confidence, the documents and any caveat; or nothing."""
    if event["firm"] is None:
        return ""
    # Rounded down, or a tentative event could show the confidence of a firm one.
    parts = [f"confidence {int(100 * event['confidence'] + 1e-6) / 100:.2f}"]
    parts.append(counted(event["documents"], "typical document"))
    return ", ".join(parts) + (f"; but {event['caveat']}" if event["caveat"] else "")


def marked_labels(overview: Overview) -> list[str]:
    """The labels, each after its kind if that is not a subject."""
    pairs = zip(overview.labels, overview.kinds, strict=True)
    return [f"[{kind}] {label}" if kind else label for label, kind in pairs]


def histories(overview: Overview) -> dict[int, list[str]]:
    """Each topic's events in at most two lines, the second for the tentative ones."""
    told = defaultdict(list)
    for event in overview.events:
        told[event["topic"], is_tentative(event)].append(dated(event))
    return {
        topic: [
            mark + ", ".join(events)
            for mark, events in [("", told[topic, False]), ("tentative: ", told[topic, True])]
            if events
        ]
        for topic in range(len(overview.labels))
    }


def print_firm_events(overview: Overview, most: int | None = None) -> None:
    """List the firm events by date, and count the tentative ones.

    Of more than `most`, those that rest on most documents are shown.
    """
    events = [event for event in overview.events if event["firm"] is not None]
    if not events:
        return
    firm = [event for event in events if event["firm"]]
    chosen = sorted(range(len(firm)), key=lambda at: -firm[at]["documents"])[:most]
    shown = [firm[at] for at in sorted(chosen)]
    dates = [date_range(event) or event["period"] for event in shown]
    width, id_width = max(map(len, dates), default=0), len(str(len(overview.labels) - 1))
    say_heading("Firm events" if firm else "No event is firm.")
    for event, date in zip(shown, dates, strict=True):
        topic, kind = event["topic"], overview.kinds[event["topic"]]
        lead = f"  {date:<{width}}  {event['event']:<8}  topic {topic:>{id_width}}  "
        name = f"{overview.labels[topic]}: " if topic in overview.named else ""
        note = " (provisional)" if event["provisional"] else ""
        layout.say_wrapped(f"[{kind}] " * bool(kind) + name + event["label"] + note, lead)
    if len(firm) > len(shown):
        say(f"  and {len(firm) - len(shown):,} more")
    if n_tentative := len(events) - len(firm):
        verb = "is" if n_tentative == 1 else "are"
        others = counted(n_tentative, "other event" if firm else "event")
        say(f"{others} {verb} tentative: check before citing.")
