"""What a fit or an update has to tell: events, withdrawals, late topics, surges and keywords."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl

from topicdrift.analysis.findings.quotes import passages
from topicdrift.analysis.findings.surges import (
    DocumentCounter,
    DocumentFrequency,
    recent_past,
    surging_topics,
    surging_words,
)
from topicdrift.analysis.tables.events import unlabelled_events
from topicdrift.analysis.tables.frames import group_names
from topicdrift.analysis.words.describe import describe_topics
from topicdrift.analysis.words.labels import topic_labels
from topicdrift.corpus.stored.lookup import look_up
from topicdrift.evolution.infer.shard_files import AssignedShard
from topicdrift.evolution.matrices import sum_rows
from topicdrift.evolution.stored import part_names
from topicdrift.runtime.progress import notice

if TYPE_CHECKING:
    from topicdrift.corpus.stored.reading import Tokenizer
    from topicdrift.evolution.stored.fitted import Fitted

Kind = Literal["event", "reweighed", "withdrawn", "late", "surge"]

_CANDIDATES = 200  # documents whose excerpts are searched for the word


@dataclass(frozen=True)
class Change:
    """A change to one topic in the period at `position`.

    A "reweighed" event was there before, but has become firm or has ceased to be.
    """

    kind: Kind
    position: int
    topic: int
    event: dict[str, Any] | None = None  # its row of the events table
    words: tuple[int, ...] = ()  # those that surge
    shares: tuple[float, float] | None = None  # before and in the period, if the share surges


@dataclass(frozen=True)
class Item:
    """A change with counts that a reader can check: of its first word, or the topic's name."""

    change: Change
    word: str
    now: DocumentFrequency
    before: DocumentFrequency | None
    example: Example | None


def news(before: Fitted, after: Fitted) -> list[Item]:
    """Compare a model with its update. Items are in order of period and topic."""
    counter, names = DocumentCounter(after), _names(after)
    # Late documents may have put new periods in front of it.
    first_open = after.position(int(before.period_keys[-1]))
    old, new = _events(before), _events(after)
    changes = [
        *_changed_events(old, new, after.periods),
        *_found_late(before, after, first_open, new),
        *_surges(before, counter, first_open, new),
    ]
    changes.sort(key=lambda change: (change.position, change.topic))
    return [_with_evidence(change, counter, names[change.topic]) for change in changes]


def announce_withdrawals(before: Fitted, after: Fitted) -> None:
    """Give notice of the events that an update took back, as someone may have cited them."""
    labels, standing = topic_labels(after), _events(after)
    for period, topic, event in _events(before):
        if (period, topic, event) not in standing:
            notice(f"Withdrawn: topic {topic} ({labels[topic]}), {event} in {period}.")


_Events = dict[tuple[str, int, str], dict[str, Any]]  # rows, by period, topic and event


def _events(fitted: Fitted) -> _Events:
    rows = unlabelled_events(fitted).to_dicts()
    return {(row["period"], row["topic"], row["event"]): row for row in rows}


def _changed_events(old: _Events, new: _Events, periods: list[str]) -> Iterator[Change]:
    for key, row in (old | new).items():
        where = periods.index(row["period"]), row["topic"], row
        if key not in new:
            yield Change("withdrawn", *where)
        elif key not in old:
            yield Change("event", *where)
        elif {old[key]["firm"], row["firm"]} == {True, False}:
            yield Change("reweighed", *where)


def _found_late(before: Fitted, after: Fitted, first_open: int, events: _Events) -> list[Change]:
    """New topics without a birth, each in the open period that has most of it."""
    born = {topic for _, topic, event in events if event == "born"}
    cells = after.cells()
    sums = sum_rows(cells.sums, cells.period, len(after.periods))[first_open:]
    return [
        Change("late", first_open + int(sums[:, topic].argmax()), topic)
        for topic in range(before.n_topics, after.n_topics)
        if topic not in born
    ]


def _surges(
    before: Fitted, counter: DocumentCounter, first_open: int, events: _Events
) -> Iterator[Change]:
    """Surges by topic, but for those reported by a birth or a return, or by an earlier update."""
    after = counter.fitted
    appearing = {(period, topic) for period, topic, event in events if event != "dormant"}
    for position in range(max(first_open, 1), len(after.periods)):
        words, shares = surging_words(counter, position), surging_topics(after, position)
        if (words or shares) and position == first_open and len(before.periods) > 1:
            reported_words, reported_topics = _reported(before, appearing)
            words = [word for word in words if word not in reported_words]
            shares = {topic: pair for topic, pair in shares.items() if topic not in reported_topics}
        by_topic = _by_topic(after, position, words)
        for topic in by_topic.keys() | shares.keys():
            if topic in after.listed and (after.periods[position], topic) not in appearing:
                surging = tuple(by_topic.get(topic, ()))
                yield Change("surge", position, topic, words=surging, shares=shares.get(topic))


def _reported(before: Fitted, appearing: set[tuple[str, int]]) -> tuple[set[int], set[int]]:
    """The words and topics that surged in the latest period before the update.

    Those put down to an appearance that is now withdrawn have not been reported as surges.
    """
    latest, period = len(before.periods) - 1, before.periods[-1]
    appeared = np.flatnonzero(before.active[-1] & ~before.active[-2]).tolist()
    unreported = {topic for topic in appeared if (period, topic) not in appearing}
    by_topic = _by_topic(before, latest, surging_words(DocumentCounter(before), latest))
    words = {word for topic, found in by_topic.items() if topic not in unreported for word in found}
    return words, surging_topics(before, latest).keys() - unreported


def _by_topic(fitted: Fitted, position: int, words: list[int]) -> dict[int, list[int]]:
    """Give each word to the topic that has most of it in the period."""
    by_topic = defaultdict(list)
    if words:
        here, ever = (
            c[:, words].toarray() for c in (fitted.counts(position), fitted.total_counts())
        )
        # Copies of an earlier text add nothing to the period's counts.
        owners = np.where(here.any(axis=0), here, ever).argmax(axis=0)
        for word, topic in zip(words, owners.tolist(), strict=True):
            by_topic[topic].append(word)
    return by_topic


def _names(fitted: Fitted) -> dict[int, int]:
    """The word that names each topic; in a model without profiles, its most distinctive."""
    if names := fitted.names():
        return names
    index = {word: number for number, word in enumerate(fitted.catalog.vocabulary)}
    return {
        topic: index[description.distinctive[0]] if description.distinctive else 0
        for topic, description in enumerate(describe_topics(fitted))
    }


def _with_evidence(change: Change, counter: DocumentCounter, name: int) -> Item:
    position, past = change.position, recent_past(change.position)
    word = change.words[0] if change.words else name
    # An earlier document shows what went dormant, and that a topic is not new.
    event = change.event["event"] if change.event else None
    looks_back = change.kind == "late" or (event == "dormant") != (change.kind == "withdrawn")
    places = [*reversed(past), position] if looks_back else [position]
    examples = (example_document(counter, change.topic, word, place) for place in places)
    return Item(
        change,
        counter.fitted.catalog.vocabulary[word],
        counter.frequency(word, range(position, position + 1)),
        counter.frequency(word, past) if past else None,
        next(filter(None, examples), None),
    )


@dataclass(frozen=True)
class Example:
    """A document. `excerpt` is a quotation or its opening, if the model stores text."""

    id: str
    period: str
    group: str | None
    excerpt: str | None


def example_document(
    counter: DocumentCounter, topic: int, word: int, position: int
) -> Example | None:
    """Of the documents with the word, the one with most of the topic; None if none has it.

    One whose quotation shows the word is preferred, and then one whose opening does.
    """
    fitted, found = counter.fitted, []
    for shard in counter.shards(position):
        name = f"{part_names.MIXTURES}{AssignedShard(shard, Path()).stem}.npz"
        part = fitted.mixtures_in(fitted.snapshot.arrays(name))
        holds = counter.words_held(shard)[:, word].toarray().ravel()
        chosen = np.flatnonzero(part.positions == position)[holds]
        share = part.shares[:, topic].toarray().ravel()[chosen]
        found.append(pl.DataFrame({"row": part.rows[chosen], "share": share}))
    best = pl.concat(found).sort("share", "row", descending=[True, False]).head(_CANDIDATES)
    if best.is_empty():
        return None
    catalog = fitted.catalog
    details = catalog.documents().filter(pl.col("row").is_in(best["row"].implode())).collect()
    quoted = passages(fitted, [topic], position).select("row", "text")
    wanted = catalog.vocabulary[word].lower()
    quotes, opens = (
        pl.col(name).str.to_lowercase().str.contains(wanted, literal=True).fill_null(False)
        for name in ("text", "excerpt")
    )
    excerpt = pl.when(opens & ~quotes).then("excerpt").otherwise(pl.coalesce("text", "excerpt"))
    chosen = (
        best.join(details, on="row", maintain_order="left")
        .join(quoted, on="row", how="left", maintain_order="left")
        .sort(quotes, opens, descending=True, maintain_order=True)
        .select("id", pl.lit(fitted.periods[position]), group_names(catalog), excerpt)
    )
    return Example(*chosen.row(0))


def announce_keywords(fitted: Fitted, before: Fitted | None, tokenizer: Tokenizer | None) -> None:
    """Give notice of unknown keywords, absent subjects, and topics that are wider than asked.

    An update tells only of the subjects that were absent `before` it.
    """
    for name, texts in (fitted.settings.keywords or {}).items():
        if before and name in before.record.asked:
            continue
        terms = look_up(fitted.catalog, texts, tokenizer)
        unknown = [text for text, term in zip(texts, terms, strict=True) if not term.is_known]
        if unknown and not before:
            notice(
                f"Keywords of {name!r} that are not in the vocabulary, being missing, too rare or "
                f"stop words: {', '.join(unknown)}."
            )
        if name not in fitted.record.asked:
            why = "too few passages have its keywords, and more than those in common"
            why = "none of its keywords is known" if len(unknown) == len(texts) else why
            notice(f"The subject {name!r} is absent, and has no topic: {why}.")
        elif (topic := fitted.record.asked[name]) not in fitted.record.confined:
            leading = describe_topics(fitted)[topic].distinctive[:5]
            keywords = {fitted.catalog.vocabulary[word] for term in terms for word in term.words}
            if keywords.isdisjoint(leading[:2]):
                words = ", ".join(leading)
                notice(f"{name!r} names topic {topic}, which may be wider than you meant: {words}.")
