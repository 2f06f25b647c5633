"""What `show` tells of a whole model. It is stored, as working it out takes a second or two.

Quick to import: reading a stored one needs neither polars nor SciPy.
"""

import json
from dataclasses import dataclass, replace
from hashlib import sha256
from importlib.metadata import version
from typing import Any

from topicdrift.evolution.stored.metadata import ModelRecord, StoredOverview
from topicdrift.store.snapshot import Snapshot

LINE_WIDTH, UNKNOWN = 24, "?"
# All other metadata counts, and every fit, update, merge and hiding changes some.
_NO_BEARING = ("overview", "labels", "timings", "n_batches", "validation")


@dataclass(frozen=True)
class Overview:
    """Plain values. The lists from `labels` on have an item for every id."""

    size: str  # in a few words
    unassigned: float  # the part of the average document that belongs to no topic
    advice: str | None  # if there are no topics, or most are unstable
    span: list[str]  # the first and the last period
    listed: list[int]
    named: list[int]  # the topics whose label is the user's or a model's
    absent: list[str]
    events: list[dict[str, Any]]  # some columns of that table
    n_stories: int
    stories: list[dict[str, Any]]  # the strongest rows of that table
    rising: list[dict[str, Any]]  # likewise, from `rising` in stories.py
    why_no_stories: str | None
    theme_wording: list[str | int]  # from `theme_terms`, for `theme_names`
    labels: list[str]
    shares: list[float]
    stability: list[float | None]
    kinds: list[str]  # empty for a subject
    themes: list[int]
    terms: list[list[str]]
    lifelines: list[str]  # see `lifelines` in summary.py

    def stored_in(self, snapshot: Snapshot) -> Snapshot:
        """Return the model that this was made of, with this in its metadata."""
        stored = StoredOverview(_state(snapshot), json.dumps(vars(self)))
        return snapshot.changed(meta={"overview": stored})


def stored_overview(snapshot: Snapshot) -> Overview | None:
    """Return the stored overview with today's labels, unless it is of another state or release."""
    record = ModelRecord.of(snapshot)
    if record.overview is None or record.overview.of != _state(snapshot):
        return None
    overview = Overview(**json.loads(record.overview.content))
    labels = [record.labels.get(topic, label) for topic, label in enumerate(overview.labels)]
    return replace(overview, labels=labels, named=sorted({*overview.named, *record.labels}))


def _state(snapshot: Snapshot) -> str:
    facts = {key: value for key, value in snapshot.meta.items() if key not in _NO_BEARING}
    return sha256(json.dumps([version("topicdrift"), facts], sort_keys=True).encode()).hexdigest()
