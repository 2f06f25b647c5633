"""Topics' names: the user's own, or else generated once and kept."""

from __future__ import annotations

from numbers import Integral
from typing import TYPE_CHECKING

from topicdrift.analysis.words.describe import describe_topics
from topicdrift.runtime.errors import TopicdriftError

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted
    from topicdrift.store.snapshot import Snapshot

_TERMS = 3


def topic_labels(fitted: Fitted) -> list[str]:
    """Every topic's label, in the order of their ids."""
    labels = _generated(fitted) | fitted.labels
    return [labels[topic] for topic in range(fitted.n_topics)]


def pin_labels(fitted: Fitted) -> Snapshot:
    """Store a generated label for each topic that has none, so that updates do not rename it."""
    labels = {str(topic): label for topic, label in _generated(fitted).items()}
    return fitted.snapshot.changed(meta={"generated_labels": labels})


def relabelled(fitted: Fitted, topic: int, text: str) -> Snapshot:
    """The model with one topic renamed."""
    topic = check_topic(fitted, topic)
    if not isinstance(text, str) or not text.strip():
        raise TopicdriftError(f"A label must be some text, not {text!r}.")
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise TopicdriftError("The label is not valid Unicode. Check the terminal's encoding.")
    return fitted.relabelled(topic, text)


def check_topic(fitted: Fitted, topic: object) -> int:
    """Return `topic` as an id of this model, or say which ids there are."""
    last = fitted.n_topics - 1
    if isinstance(topic, Integral) and not isinstance(topic, bool) and 0 <= int(topic) <= last:
        return int(topic)
    ids = f"topics are numbered 0 to {last}" if last else "only topic is 0"
    raise TopicdriftError(f"There is no topic {topic!r}. The model's {ids}.")


def _generated(fitted: Fitted) -> dict[int, str]:
    stored = fitted.snapshot.meta.get("generated_labels", {})
    labels = {int(topic): label for topic, label in stored.items()}
    missing = [topic for topic in range(fitted.n_topics) if topic not in labels]
    descriptions = describe_topics(fitted) if missing else []
    names = fitted.names() if missing else {}
    for topic in missing:
        words = descriptions[topic].distinctive
        # A topic's events are judged by its name, so that leads the label.
        name = [fitted.catalog.vocabulary[names[topic]]] if topic in names else []
        terms = descriptions[topic].terms([*name, *words])
        # Twins get as many more terms as tell them apart.
        choices = [", ".join(terms[:n]) for n in range(_TERMS, 2 * _TERMS + 1)] if terms else []
        free = (label for label in choices if label not in labels.values())
        labels[topic] = next(free, ", ".join([*terms[:_TERMS], f"topic {topic}"]))
    return labels
