"""Topics' names: the user's, or else generated once and kept."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from topicdrift.analysis.words.by_language import in_language, word_weights
from topicdrift.analysis.words.describe import Description, Phrase, describe, describe_topics
from topicdrift.analysis.words.model_names import topic_names
from topicdrift.evolution.matrices import sum_rows
from topicdrift.runtime.errors import TopicdriftError

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted
    from topicdrift.store.snapshot import Snapshot

TERMS = 3
_MOST = 0.6  # of a life
_MOST_PERIODS = 128
_APT = 10  # distinctive words; further ones are too general to be preferred for lasting
_FIXED = 0.5  # of its rarest word's uses in a topic, from which a phrase is taken as one term


def topic_labels(fitted: Fitted) -> list[str]:
    """Every topic's label, in the order of their ids."""
    names = {topic: name.text for topic, name in topic_names(fitted).items()}
    labels = generated_labels(fitted) | fitted.labels | names
    return [labels[topic] for topic in range(fitted.n_topics)]


def generated_labels(fitted: Fitted) -> dict[int, str]:
    """The labels that the topics have from their words, whatever they have been named since."""
    return _generated(fitted.uncurated)


def pin_labels(fitted: Fitted) -> Snapshot:
    """Store a generated label for each topic that has none, so that updates do not rename it.

    Its phrases are stored too, so that they do not rename its events.
    """
    record = fitted.record
    if len(record.generated_labels) == len(record.phrases) == fitted.n_topics:
        return fitted.snapshot
    descriptions = describe_topics(fitted)
    labels, phrases = _generated(fitted, descriptions), _phrases(fitted, descriptions)
    return fitted.snapshot.changed(meta={"generated_labels": labels, "phrases": phrases})


def fixed_phrases(fitted: Fitted) -> dict[int, list[list[str]]]:
    """Each topic's phrases whose words seldom occur apart in it: the text, and then the words."""
    stored = fitted.uncurated
    pinned = len(stored.record.phrases) == stored.n_topics
    phrases = _phrases(stored, [] if pinned else describe_topics(stored))
    return {
        topic: [phrase for part in fitted.members(topic) for phrase in phrases[part]]
        for topic in range(fitted.n_topics)
    }


def relabelled(fitted: Fitted, topic: int, text: str) -> Snapshot:
    """The model with one topic renamed."""
    return fitted.relabelled(check_topic(fitted, topic), check_label(text))


def merge_label(fitted: Fitted, topics: list[int]) -> str:
    """A name for `topics` as one: the user's names for them, or else one made from their words."""
    if all(topic in fitted.labels for topic in topics):
        return " + ".join(fitted.labels[topic] for topic in topics)
    into = np.arange(fitted.n_topics)
    into[topics] = topics[0]
    counts, catalog = sum_rows(fitted.total_counts(), into, len(into)), fitted.catalog
    description = describe(in_language(counts, catalog), catalog.vocabulary, catalog.phrases())[
        topics[0]
    ]
    terms = description.terms(description.distinctive)
    return _unlike(terms, topics[0], topic_labels(fitted))


def check_label(text: object) -> str:
    """Return `text` if it can be a label."""
    if not isinstance(text, str) or not text.strip():
        raise TopicdriftError(f"A label must be some text, not {text!r}.")
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise TopicdriftError("The label is not valid Unicode. Check the terminal's encoding.")
    return text


def check_topic(fitted: Fitted, topic: object) -> int:
    """Return `topic` as the id of a topic that the tables list, or say why it is none."""
    topic = check_id(fitted, topic)
    if topic in fitted.retired:
        split = next((split for split in fitted.record.splits if topic in split.topics), None)
        raise TopicdriftError(
            f"Topic {topic} is split into {id_range(split.parts)}. `restore` brings it back."
            if split
            else f"There is no topic {topic}: it was a part of a split that has been undone."
        )
    if topic not in fitted.listed:
        owner = fitted.curation.owner(topic)
        state = "hidden" if owner == topic else f"merged into topic {owner}"
        raise TopicdriftError(f"Topic {topic} is {state}. `restore` brings it back.")
    return topic


def id_range(ids: list[int]) -> str:
    """Name two or more consecutive topics."""
    return f"topics {ids[0]} {'and' if len(ids) == 2 else 'to'} {ids[-1]}"


def check_id(fitted: Fitted, topic: object) -> int:
    """Return `topic` as an id of this model, or say which ids there are."""
    last = fitted.n_topics - 1
    if isinstance(topic, Integral) and not isinstance(topic, bool) and 0 <= int(topic) <= last:
        return int(topic)
    ids = f"topics are numbered 0 to {last}" if last else "only topic is 0"
    raise TopicdriftError(f"There is no topic {topic!r}. The model's {ids}.")


def _is_fixed(phrase: Phrase, description: Description) -> bool:
    return phrase.count >= _FIXED * min(description.counts[word] for word in phrase.words)


def _phrases(fitted: Fitted, descriptions: list[Description]) -> dict[int, list[list[str]]]:
    found = ([[p.text, *p.words] for p in of.phrases if _is_fixed(p, of)] for of in descriptions)
    return dict(enumerate(found)) | fitted.record.phrases


def _generated(fitted: Fitted, descriptions: list[Description] | None = None) -> dict[int, str]:
    labels = dict(fitted.record.generated_labels)
    missing = [topic for topic in range(fitted.n_topics) if topic not in labels]
    if not missing:
        return labels
    descriptions, names = descriptions or describe_topics(fitted), fitted.names()
    if (weights := word_weights(fitted.catalog)) is not None:
        names = {topic: word for topic, word in names.items() if weights[word] > 0.5}
    lasting = _lasting_words(fitted)
    for topic in missing:
        description, holds = descriptions[topic], lasting.get(topic, set())
        # A topic's events are judged by its name, so that leads the label.
        name = [fitted.catalog.vocabulary[names[topic]]] if topic in names else []
        words = [*name, *description.distinctive]
        words = [*(word for word in words[:_APT] if word in holds), *words]
        # A loose phrase with a word that is not the topic's own may be of one era: "south sudan".
        apt = set(description.distinctive[:_APT])
        phrases = [p for p in description.phrases if _is_fixed(p, description) or apt >= {*p.words}]
        terms = replace(description, phrases=phrases).terms(list(dict.fromkeys(words)))
        labels[topic] = _unlike(terms, topic, labels.values())
    return labels


def _lasting_words(fitted: Fitted) -> dict[int, set[str]]:
    """Each topic's words that keep half their overall probability for most of its life.

    A period in which the topic has less text than usual counts for less.
    """
    masses = fitted.timeline.masses * fitted.active
    totals = fitted.total_counts()
    weights = np.minimum(masses, masses.sum(axis=0) / np.maximum(fitted.active.sum(axis=0), 1))
    # Of very many periods, the fullest in each stretch of time stands for the others.
    stretches = np.array_split(np.arange(len(masses)), min(len(masses), _MOST_PERIODS))
    shown = np.array([stretch[masses[stretch].sum(axis=1).argmax()] for stretch in stretches])
    weights[np.setdiff1d(np.arange(len(masses)), shown)] = 0
    weights /= np.maximum(weights.sum(axis=0), 1e-9)
    top = fitted.top_words(positions=shown)
    topic, period, word = top.select("topic", "period", "word").to_numpy().T
    listed, column = np.unique(word, return_inverse=True)
    overall = totals[:, listed].toarray()[topic, column] / totals.sum(axis=1).A1[topic].clip(1e-9)
    life = weights[period, topic] * (2 * top["probability"].to_numpy() >= overall)
    held = top.with_columns(life=life).filter(pl.col("life").sum().over("topic", "word") > _MOST)
    by_topic, vocabulary = held.group_by("topic").agg("word").rows(), fitted.catalog.vocabulary
    return {topic: {vocabulary[word] for word in words} for topic, words in by_topic}


def _unlike(terms: list[str], topic: int, taken: Collection[str]) -> str:
    """Join the first terms. Topics that would share a label get as many more as tell them apart."""
    choices = [", ".join(terms[:n]) for n in range(TERMS, 2 * TERMS + 1)] if terms else []
    free = (label for label in choices if label not in taken)
    return next(free, ", ".join([*terms[:TERMS], f"topic {topic}"]))
