"""Split a topic, and undo that. Each returns the changed model."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from topicdrift.analysis.words.kinds import pin_kinds
from topicdrift.analysis.words.labels import check_topic, pin_labels
from topicdrift.evolution.split.applying import with_splits
from topicdrift.evolution.split.finding import find_parts
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.fitted import Fitted
from topicdrift.evolution.stored.metadata import Curation, ModelRecord
from topicdrift.evolution.stored.settings import MOST_TOPICS
from topicdrift.evolution.stored.unsplit import unsplit
from topicdrift.evolution.tasks import Tasks
from topicdrift.runtime.errors import TopicdriftError, check_whole
from topicdrift.runtime.tasks import workers
from topicdrift.store.scratch import new_scratch

if TYPE_CHECKING:
    from topicdrift.corpus.text.rules import Tokenizer
    from topicdrift.store.snapshot import Snapshot


def split_topic(
    fitted: Fitted, topic: Any, n: Any, tokenizer: Tokenizer | None = None, n_jobs: int | None = -1
) -> Snapshot:
    """The model with `topic` in `n` parts, or in as many as stand out."""
    topics = fitted.members(check_topic(fitted, topic))
    if n is not None:
        most = MOST_TOPICS - fitted.n_topics
        n = check_whole("n (--n), the number of parts,", n, least=2, most=most)
    if not fitted.record.has_profiles:
        raise TopicdriftError(
            "The paper preset's topics cannot be split. Fit with the default preset."
            if fitted.settings.preset == "paper"
            else "An earlier release fitted this model. Update it or fit it again, and then split."
        )
    # A model of an earlier release works these out on opening, which needs its topics whole.
    earlier = Fitted(pin_kinds(Fitted(pin_labels(fitted.uncurated))))
    with new_scratch() as scratch, workers(n_jobs) as available:
        tasks = Tasks(available, scratch.path, fitted.settings.seed, tuple(topics))
        split, files = find_parts(earlier, topics, n, tasks)
        base, splits = unsplit(earlier.snapshot).changed(add=files), [*earlier.record.splits, split]
        snapshot = with_splits(base, splits, earlier, tokenizer, tasks).changed(keep=scratch)
    return pin_kinds(Fitted(pin_labels(Fitted(snapshot))))


def rejoined(
    snapshot: Snapshot, undone: Collection[int], tokenizer: Tokenizer | None, n_jobs: int | None
) -> Snapshot:
    """The model without the splits at these places in its list, or any splits of their parts."""
    earlier, gone, splits = Fitted(snapshot), set[int](), []
    files = []
    for place, split in enumerate(earlier.record.splits):
        if place in undone or gone.intersection(split.topics):
            gone.update(split.parts)
            first = split.parts[0]
            files += [part_names.split_profiles(first), part_names.split_replicates(first)]
        else:
            splits.append(split)
    with new_scratch() as scratch, workers(n_jobs) as available:
        tasks = Tasks(available, scratch.path, earlier.settings.seed)
        base = unsplit(snapshot).changed(drop=files, keep=scratch)
        return _without(with_splits(base, splits, earlier, tokenizer, tasks), gone)


def _without(snapshot: Snapshot, gone: set[int]) -> Snapshot:
    """Forget what was said of the parts that are `gone`, as later topics may get their ids."""
    record, n_ids = ModelRecord.of(snapshot), Fitted(snapshot).n_topics
    meta: dict[str, Any] = {
        name: {topic: value for topic, value in getattr(record, name).items() if topic < n_ids}
        for name in ("generated_labels", "phrases", "kinds")
    }
    meta["labels"] = {topic: text for topic, text in record.labels.items() if topic not in gone}
    meta["names"] = [
        name for name in record.names if name.of == "story" or gone.isdisjoint(name.ids)
    ]
    curation = Curation.of(record)
    merges = {
        topic: merge for topic, merge in curation.merges.items() if gone.isdisjoint(merge.topics)
    }
    return Curation(merges, curation.hidden - gone).stored_in(snapshot.changed(meta=meta))
