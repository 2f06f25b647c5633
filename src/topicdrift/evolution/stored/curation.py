"""The user's merges and hidden topics. They are kept in the metadata, and change no part."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from topicdrift.store.snapshot import Snapshot


@dataclass(frozen=True)
class Merge:
    """Topics that are read as one, under the lowest of their ids."""

    topics: list[int]  # ascending
    label: str
    stability: float | None


@dataclass(frozen=True)
class Curation:
    """`merges` are by the id that they go under. A hidden id may be that of a merge."""

    merges: Mapping[int, Merge]
    hidden: frozenset[int]

    @classmethod
    def of(cls, meta: Mapping[str, Any]) -> "Curation":
        """Read it from a model's metadata."""
        merges = {own["topics"][0]: Merge(**own) for own in meta.get("merged", [])}
        return cls(merges, frozenset(meta.get("hidden", [])))

    def __bool__(self) -> bool:
        return bool(self.merges or self.hidden)

    def stored_in(self, snapshot: Snapshot) -> Snapshot:
        """Return the model with this curation in place of its own."""
        merged = [asdict(self.merges[topic]) for topic in sorted(self.merges)]
        return snapshot.changed(meta={"merged": merged, "hidden": sorted(self.hidden)})

    def owner(self, topic: int) -> int:
        """Return the id under which `topic` is read."""
        return next((own for own, merge in self.merges.items() if topic in merge.topics), topic)
