"""What a model's manifest records about its topics. docs/format.md describes each key.

Quick to import, as `show` reads it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from msgspec import Struct, field

from topicdrift.evolution.stored.settings import Settings
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.store.snapshot import Snapshot, as_record

KIND = "TopicEvolution"


class Learned(Struct, frozen=True):
    """What the fit chose. The last four belong to the default preset."""

    matcher: str = ""
    tau0: float = 0
    tau1: float = 0
    log_gamma0: float = 0
    n_runs: int | None = None
    alpha: float | None = None  # the total of the prior on a mixture
    smoothing: dict[str, float] = field(default_factory=dict)  # the fields of `Smoothing`
    activity: dict[str, float] = field(default_factory=dict)  # the fields of its `Chain`


class LatestPeriod(Struct, frozen=True):
    """The latest period's size in tokens."""

    fitted: int  # when it was last fitted
    added: int = 0  # since then


class Merge(Struct, frozen=True):
    """Topics that are read as one, under the lowest of their ids."""

    topics: list[int]  # ascending
    label: str
    stability: float | None
    generated: bool = False  # whether the label is, and so may give way to a model's name


class Split(Struct, frozen=True):
    """A topic, or the topics of a merge, and the parts that are read in its place."""

    topics: list[int]
    parts: list[int]  # consecutive
    stability: list[float | None]  # by part


class Name(Struct, frozen=True):
    """A label that a language model wrote."""

    of: Literal["topic", "theme", "story"]
    ids: list[int]  # a story's, or those of all topics in the topic or theme
    text: str
    by: str


class Validation(Struct, frozen=True):
    """What the coders of a sheet found, over all its topics."""

    n_coders: int
    n_topics: int
    source: str  # what was coded: "passage", "opening" or "quotation"
    n_passages: int
    precision: list[float]  # with the ends of its interval; empty if no passage was coded
    decoys: float | None  # the share of them that was accepted
    n_intrusions: int
    intruders: float | None  # the share of them that was found
    alpha: float | None  # of the passages' codes


class StoredOverview(Struct, frozen=True):
    """What `show` prints, as JSON text, and a hash `of` the state that it describes."""

    of: str
    content: str


class ModelRecord(Struct, frozen=True):
    """The defaults are those of a model that has no periods yet.

    To store a change, pass the field to `Snapshot.changed`.
    """

    kind: str = KIND
    settings: Settings = field(default_factory=Settings)
    learned: Learned = field(default_factory=Learned)
    tuning: dict[str, dict[str, Any]] = field(default_factory=dict)
    # Documents are read with profiles by CVB0, and events have evidence. Otherwise they are
    # sampled under their period's topics, as in the published method.
    has_profiles: bool = False
    # Some periods were fitted by a method that the package no longer has.
    retired_method: bool = False
    calibrated: bool = False  # if not, a document counts for its mixture
    profiled_tokens: int = 0  # the corpus's, when the profiles were last fitted to all of it
    latest: LatestPeriod | None = None
    quoted_from: int | None = None  # the first row that was searched for quotations

    # By topic. The first two are empty without profiles.
    stability: list[float | None] = field(default_factory=list)
    since: list[int] = field(default_factory=list)  # the key of the first period read with it
    generated_labels: dict[int, str] = field(default_factory=dict)
    phrases: dict[int, list[list[str]]] = field(default_factory=dict)  # for its events' labels
    labels: dict[int, str] = field(default_factory=dict)  # the user's
    kinds: dict[int, str] = field(default_factory=dict)

    asked: dict[str, int] = field(default_factory=dict)  # the keyword topics' ids, by name
    confined: list[int] = field(default_factory=list)  # those of them that no run found
    # Topics that began before their first active period, which is therefore no birth.
    found_late: list[int] = field(default_factory=list)
    merged: list[Merge] = field(default_factory=list)
    hidden: list[int] = field(default_factory=list)
    splits: list[Split] = field(default_factory=list)  # in the order in which they were made
    fitted_ids: list[int] = field(default_factory=list)  # see `unsplit`; empty if there is no need
    names: list[Name] = field(default_factory=list)
    validation: Validation | None = None

    n_batches: int = 0
    timings: dict[str, float] = field(default_factory=dict)
    overview: StoredOverview | None = None

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        """Read a snapshot's record, or refuse another kind of model."""
        if (kind := snapshot.meta.get("kind", KIND)) != KIND:
            raise TopicdriftError(
                f"This is a saved {kind}, not a model of topics through time. "
                "Open it in Python with topicdrift.load."
            )
        return as_record(snapshot.meta, cls)

    @property
    def measured_alike(self) -> bool:
        """Whether every document was read with all topics, and by the same calibration."""
        return self.calibrated and self.settings.lookahead

    @property
    def has_periods(self) -> bool:
        return self.latest is not None


def id_count(fitted_ids: Sequence[int], splits: Sequence[Split]) -> int:
    """Return how many ids a split model has."""
    return 1 + max([*fitted_ids, *(split.parts[-1] for split in splits)], default=-1)


def retired_ids(fitted_ids: Sequence[int], splits: Sequence[Split]) -> list[int]:
    """Return the ids that are no topic: those that are split, and the parts of an undone split."""
    live = set(fitted_ids)
    for split in splits:
        live = live.difference(split.topics).union(split.parts)
    return sorted(set(range(id_count(fitted_ids, splits))) - live)


@dataclass(frozen=True)
class Curation:
    """The user's merges, by the id that they go under, and hidden ids. They change no part."""

    merges: Mapping[int, Merge]
    hidden: frozenset[int]

    @classmethod
    def of(cls, record: ModelRecord) -> "Curation":
        return cls({merge.topics[0]: merge for merge in record.merged}, frozenset(record.hidden))

    def __bool__(self) -> bool:
        return bool(self.merges or self.hidden)

    def stored_in(self, snapshot: Snapshot) -> Snapshot:
        """Return the model with this curation in place of its own."""
        merged = [self.merges[topic] for topic in sorted(self.merges)]
        return snapshot.changed(meta={"merged": merged, "hidden": sorted(self.hidden)})

    def owner(self, topic: int) -> int:
        """Return the id under which `topic` is read."""
        return next(
            (lowest for lowest, merge in self.merges.items() if topic in merge.topics), topic
        )
