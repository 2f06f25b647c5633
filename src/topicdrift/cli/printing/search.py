"""The topics that a search found."""

from __future__ import annotations

from typing import TYPE_CHECKING

from topicdrift.analysis.findings.search import search
from topicdrift.analysis.words.describe import describe_topics
from topicdrift.cli.printing import layout
from topicdrift.cli.printing.terminal import say

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted


def print_search(fitted: Fitted, text: str) -> None:
    """Print each topic that uses the words of `text`, with its own leading words."""
    found = search(fitted, text)
    if found.is_empty():
        layout.say_wrapped(f'No topic uses "{text}".')
        return
    descriptions, id_width = describe_topics(fitted), max(2, len(str(fitted.n_topics - 1)))
    width = layout.line_width() - id_width - 2
    say(f"{'id':>{id_width}}  {'topic':<{width - 7}}{'uses':>7}")
    for topic, label, score, matched in found.iter_rows():
        own, indent = descriptions[topic], " " * (id_width + 2)
        figure = layout.percent(score)
        say(f"{topic:>{id_width}}  {layout.padded(label, width - 7)}{figure:>7}", bold=True)
        say(indent + layout.listed(own.terms(own.frequent), width))
        if matched and found["matched"].n_unique() > 1:
            layout.say_wrapped(matched, f"{indent}> has: ")
        say()
    say("uses: the topic's share of all uses of these words.")
