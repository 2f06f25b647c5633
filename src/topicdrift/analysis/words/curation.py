"""Merge, hide and restore topics. Each returns the changed model."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from topicdrift.analysis.words.labels import check_id, check_label, check_topic, merge_label
from topicdrift.analysis.words.model_names import named_by_user
from topicdrift.evolution.stored.metadata import Curation, Merge
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

if TYPE_CHECKING:
    from topicdrift.corpus.text.rules import Tokenizer
    from topicdrift.evolution.stored.fitted import Fitted
    from topicdrift.store.snapshot import Snapshot


def merged(fitted: Fitted, topics: Any, label: str | None) -> Snapshot:
    """The model with `topics` as one. Merges among them become part of it."""
    chosen = {check_topic(fitted, topic) for topic in _each(topics)}
    if len(chosen) < 2:
        raise TopicdriftError("Name at least two different topics to merge.")
    parts = sorted(part for topic in chosen for part in fitted.members(topic))
    generated = label is None and not chosen <= named_by_user(fitted)
    label = merge_label(fitted, sorted(chosen)) if label is None else check_label(label)
    merges = {
        topic: merge for topic, merge in fitted.curation.merges.items() if topic not in chosen
    }
    merges[parts[0]] = Merge(parts, label, _stability(fitted.uncurated, parts), generated)
    return replace(fitted.curation, merges=merges).stored_in(fitted.snapshot)


def hidden(fitted: Fitted, topics: Any) -> Snapshot:
    """The model with `topics` left out of its tables."""
    before = fitted.curation.hidden
    ids = [check_id(fitted, topic) for topic in _each(topics)]
    chosen = {check_topic(fitted, topic) for topic in ids if topic not in before}
    if len(chosen) == len(fitted.listed):
        raise TopicdriftError("That would hide every topic. Leave at least one.")
    return replace(fitted.curation, hidden=before | chosen).stored_in(fitted.snapshot)


def restored(
    fitted: Fitted, topics: Any, tokenizer: Tokenizer | None = None, n_jobs: int | None = -1
) -> Snapshot:
    """The model with `topics` shown again, or with their merge or else their split undone.

    A hidden merge is only shown again, unless one of the ids merged into it is named.
    """
    curation, splits = fitted.curation, fitted.record.splits
    chosen = {check_id(fitted, topic) for topic in _each(topics)}
    curated = {*curation.hidden, *(k for merge in curation.merges.values() for k in merge.topics)}
    # A part that has been split in turn stands for that later split.
    places = {k: at for at, split in enumerate(splits) for k in split.parts if k not in curated}
    places |= {k: at for at, split in enumerate(splits) for k in split.topics}
    if untouched := sorted(chosen - curated - places.keys()):
        ids = ", ".join(map(str, untouched))
        fault = f"Topic {ids} is" if len(untouched) == 1 else f"Topics {ids} are"
        if len(untouched) == len(chosen):
            raise TopicdriftError(
                f"{fault} neither merged nor hidden nor split: there is nothing to restore."
            )
        notice(f"{fault} neither merged nor hidden nor split.")
    undone, chosen = {places[topic] for topic in chosen & places.keys()}, chosen - places.keys()
    owners = {curation.owner(topic) for topic in chosen}
    parted = {curation.owner(topic) for topic in chosen - curation.hidden}
    merges = {topic: merge for topic, merge in curation.merges.items() if topic not in parted}
    snapshot = Curation(merges, curation.hidden - owners).stored_in(fitted.snapshot)
    if not undone:
        return snapshot
    from topicdrift.analysis.words.splits import rejoined  # It loads the kernels.

    return rejoined(snapshot, undone, tokenizer, n_jobs)


def _each(topics: Any) -> list[Any]:
    several = isinstance(topics, Iterable) and not isinstance(topics, str)
    if not (chosen := list(topics) if several else [topics]):
        raise TopicdriftError("Name at least one topic.")
    return chosen


def _stability(fitted: Fitted, parts: list[int]) -> float | None:
    """Weigh the parts' correlations by their variances, which gives that of their sums."""
    cells = fitted.cells()
    sums, squares = (values[:, parts].sum(0) for values in (cells.sums, cells.squares))
    variances = np.maximum(squares - sums**2 / cells.weights.sum(), 1e-12)
    stability = np.average(fitted.stability[parts], weights=variances)
    return None if np.isnan(stability) else round(float(stability), 3)
