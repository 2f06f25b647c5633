"""Which topics are merged, and which hidden."""

from __future__ import annotations

from typing import TYPE_CHECKING

from topicdrift.analysis.words.labels import topic_labels
from topicdrift.cli.printing import layout

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted


def print_curation(fitted: Fitted) -> None:
    """Print a line for each merge and one for the hidden topics, with the ids that restore them."""
    labels, curation = topic_labels(fitted), fitted.curation
    for topic, merge in curation.merges.items():
        parts = " + ".join(map(str, merge.topics))
        layout.say_wrapped(f"topic {topic} ({labels[topic]}) is {parts}.", "Merged: ")
    if curation.hidden:
        named = (f"topic {topic} ({labels[topic]})" for topic in sorted(curation.hidden))
        layout.say_wrapped(f"{'; '.join(named)}.", "Hidden: ")
