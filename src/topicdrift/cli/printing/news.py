"""What an update changed."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from topicdrift.analysis.findings.news import Change, Item, news
from topicdrift.analysis.findings.stories import gains
from topicdrift.analysis.findings.summary import overview_of, summary
from topicdrift.cli.printing import layout
from topicdrift.cli.printing.events import date_range, evidence, is_tentative, marked_labels
from topicdrift.cli.printing.stories import print_some
from topicdrift.cli.printing.terminal import say, say_heading
from topicdrift.runtime.progress import counted

if TYPE_CHECKING:
    from topicdrift.analysis.findings.surges import DocumentFrequency
    from topicdrift.evolution.stored.fitted import Fitted

_EVENTS = {"born": "Born", "returned": "Returned", "dormant": "Went dormant"}
_OTHERS = {
    "surge": "Surged inside a topic",
    "withdrawn": "Withdrawn in the light of the new documents",
    "late": "Newly found, though probably present before",
}
_TENTATIVE = {event: f"Tentative: {heading.lower()}" for event, heading in _EVENTS.items()}
_INDENT = " " * 6
_EXCERPT = 130  # characters, which fill two lines
_WORDS, _STORIES = 8, 10


def print_news(before: Fitted, after: Fitted) -> None:
    """Print new and growing stories, and then the topics' news: firm first, tentative last."""
    added = int(after.cells().documents.sum() - before.cells().documents.sum())
    if added == 0:
        say("No documents were added.")
        return
    layout.say_wrapped(f"Added {counted(added, 'document')}. Now {summary(after)}.")
    grown = gains(before, after)
    print_some("New stories", grown.filter(had=0), _STORIES)
    growing = grown.filter("burst", pl.col("had") > 0).with_columns(
        gain=pl.col("documents") - pl.col("had")
    )
    growing = growing.sort("gain", descending=True, maintain_order=True)
    print_some("Growing stories", growing, _STORIES // 2, "{gain:,} added")
    items = news(before, after)
    labels = marked_labels(overview_of(after)) if items else []
    for heading in (*_EVENTS.values(), *_OTHERS.values(), *_TENTATIVE.values()):
        if section := [item for item in items if _heading(item.change) == heading]:
            say_heading(heading)
        for item in section:
            _print_item(item, after, labels[item.change.topic])
    say()
    if not items:
        say("No topic was born, returned or went dormant, and nothing surged.")
    if after.catalog.has_time:
        say(f"{after.periods[-1]} is provisional: the next update may still change it.")


def _heading(change: Change) -> str:
    if change.kind in _OTHERS or change.event is None:
        return _OTHERS[change.kind]
    return (_TENTATIVE if is_tentative(change.event) else _EVENTS)[change.event["event"]]


def _print_item(item: Item, fitted: Fitted, label: str) -> None:
    change, has_time = item.change, fitted.catalog.has_time
    period = f"{item.now.first}  " if has_time else ""
    lead = f"  {period}topic {change.topic:>{len(str(fitted.n_topics - 1))}}  "
    layout.say_wrapped(label + _note(change), lead)
    if change.event and change.kind != "withdrawn" and (support := evidence(change.event)):
        if dates := date_range(change.event):
            support = f"from {dates}, {support}"
        layout.say_wrapped(f"{support[0].upper()}{support[1:]}.", _INDENT)
    if change.shares:
        before, now = map(layout.percent, change.shares)
        layout.say_wrapped(f"Its share rose from {before} to {now}.", _INDENT)
    counts = f'"{item.word}" is in {_counts(item.now, has_time)}'
    earlier = f", against {_counts(item.before, has_time)}" if item.before else ""
    layout.say_wrapped(f"{counts}{earlier}.", _INDENT)
    if others := [fitted.catalog.vocabulary[word] for word in change.words[1:]]:
        more = f" and {len(others) - _WORDS:,} more" if len(others) > _WORDS else ""
        layout.say_wrapped(f"Also surging: {', '.join(others[:_WORDS])}{more}.", _INDENT)
    if example := item.example:
        named = layout.document(example.id, example.period if has_time else None, example.group)
        text = layout.around(example.excerpt or "", item.word, _EXCERPT)
        layout.say_wrapped(f"Example, {named}" + (f': "{text}"' if text else ""), _INDENT)


def _note(change: Change) -> str:
    if change.event is None or change.kind == "event":
        return ""
    if change.kind == "withdrawn":
        return f" ({change.event['event']})"
    return " (no longer firm)" if is_tentative(change.event) else " (now firm)"


def _counts(tally: DocumentFrequency, has_time: bool) -> str:
    span = tally.first if tally.first == tally.last else f"{tally.first} to {tally.last}"
    bound, when = "" if tally.exact else "at most ", f" in {span}" if has_time else ""
    return f"{bound}{tally.holding:,} of {counted(tally.documents, 'document')}{when}"
