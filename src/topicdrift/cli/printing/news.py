"""What an update changed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from topicdrift.analysis.tables.frames import events
from topicdrift.analysis.words.labels import topic_labels
from topicdrift.cli.printing import layout
from topicdrift.cli.printing.overview import summary
from topicdrift.cli.printing.terminal import say

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_HEADINGS = {"born": "Born", "returned": "Returned", "dormant": "Went dormant"}


def print_news(before: Fitted, after: Fitted) -> None:
    """Print the events that are new, and the provisional ones that no longer stand."""
    added = int(after.cells().documents.sum() - before.cells().documents.sum())
    if added == 0:
        say("No documents were added.")
        return
    layout.say_wrapped(f"Added {layout.counted(added, 'document')}. Now {summary(after)}.")
    old, new = (set(events(f).select("period", "topic", "event").rows()) for f in (before, after))
    born = {topic for _, topic, event in new if event == "born"}
    place = {period: position for position, period in enumerate(after.periods)}
    sections = {
        heading: [(period, topic, "") for period, topic, event in new - old if event == kind]
        for kind, heading in _HEADINGS.items()
    }
    sections["Newly found, though probably present before"] = [
        (after.periods[after.active[:, topic].argmax()], topic, "")
        for topic in range(before.n_topics, after.n_topics)
        if topic not in born
    ]
    sections["Withdrawn in the light of the new documents"] = [
        (period, topic, f" ({event})") for period, topic, event in old - new
    ]
    labels, id_width = topic_labels(after), len(str(after.n_topics - 1))
    for heading, rows in sections.items():
        if rows:
            say()
            say(heading, bold=True)
        for period, topic, note in sorted(rows, key=lambda row: (place[row[0]], row[1])):
            layout.say_wrapped(labels[topic] + note, f"  {period}  topic {topic:>{id_width}}  ")
    say()
    if not any(sections.values()):
        say("No topic was born, returned or went dormant.")
    if after.catalog.has_time:
        say(f"{after.periods[-1]} is provisional: the next update may still change it.")
