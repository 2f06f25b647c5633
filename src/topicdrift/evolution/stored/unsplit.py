"""Get back the model as it was fitted from one whose topics have been split.

A split model is stored twice over: as it is read, with a column for every id, and beneath that as
it was fitted. Only that one is ever updated, and the splits are then applied to it again.
"""

from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.metadata import ModelRecord
from topicdrift.store.snapshot import Snapshot

_DIVIDED = (
    *(part_names.TIMELINE, part_names.PAST_TOTAL, part_names.PROFILES, part_names.EVENTS),
    *(part_names.COUNTS, part_names.WORDS, part_names.CELLS, part_names.MIXTURES),
    *(part_names.GROUP_COUNTS, part_names.QUOTES, part_names.STORY_TABLE),
    part_names.DEFERRED_WORDS,
)


def unsplit(snapshot: Snapshot) -> Snapshot:
    """Return the fitted model. Its topic k has the id `fitted_ids[k]` in `snapshot`.

    Labels and curation, which no fit reads, stay under those ids.
    """
    record = ModelRecord.of(snapshot)
    if not (ids := record.fitted_ids):
        return snapshot
    meta = {
        "fitted_ids": [],
        "splits": [],
        "stability": [record.stability[topic] for topic in ids],
        "since": [record.since[topic] for topic in ids],
        "asked": {name: ids.index(topic) for name, topic in record.asked.items()},
        "confined": list(map(ids.index, record.confined)),
        "found_late": list(map(ids.index, record.found_late)),
    }
    kept = snapshot.names(part_names.UNSPLIT)
    bare = snapshot.changed(meta=meta, drop=_divided_parts(snapshot))
    return bare.renamed({name: name.removeprefix(part_names.UNSPLIT) for name in kept})


def set_aside(snapshot: Snapshot) -> Snapshot:
    """Move the parts that a split changes to where `unsplit` finds them."""
    return snapshot.renamed({name: part_names.UNSPLIT + name for name in _divided_parts(snapshot)})


def _divided_parts(snapshot: Snapshot) -> list[str]:
    return [name for name in snapshot.parts if name.startswith(_DIVIDED)]
