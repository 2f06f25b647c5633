"""A fitted model, read from its parts on demand. Quick to import, as `show` needs it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from topicdrift.corpus.stored.catalog import Catalog
from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.matrices import matrix_of, read_matrix, summed
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.cell_sums import MEASURES, Cells, cell_evidence, joined_cells
from topicdrift.evolution.stored.deferred_words import deferred_words
from topicdrift.evolution.stored.metadata import Curation, ModelRecord, retired_ids
from topicdrift.evolution.stored.timeline import Timeline
from topicdrift.evolution.stored.topic_words import MatchedWords, SmoothedWords
from topicdrift.evolution.stored.unsplit import unsplit
from topicdrift.store.snapshot import Snapshot

if TYPE_CHECKING:
    from scipy import sparse

__all__ = ["Cells", "Fitted", "Mixtures"]


@dataclass(frozen=True)
class Mixtures:
    """Some documents, with their periods' `positions`, and their shares of each topic."""

    positions: np.ndarray
    rows: np.ndarray
    groups: np.ndarray
    shares: "sparse.csr_matrix"


class Fitted:
    """A period is given by its position in `periods`. The last one is provisional."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.record = record = ModelRecord.of(snapshot)
        self.settings, self.catalog = record.settings, Catalog(snapshot)
        self.timeline = self._stored_timeline = Timeline(**snapshot.arrays(part_names.TIMELINE))
        self.period_keys, self.active = self.timeline.keys, self.timeline.active
        self.n_topics = self.timeline.n_topics
        # Only `Widened` shows other periods than the stored ones.
        self.calendar, self.places = self.catalog.calendar, self.period_keys
        # Only `Curated` applies the curation. It lists fewer ids, and keeps a column for each.
        self.curation = Curation.of(record)
        self.retired = retired_ids(record.fitted_ids, record.splits)
        self.listed = np.delete(np.arange(self.n_topics), self.retired)
        self.labels = {topic: name for name, topic in record.asked.items()} | record.labels
        self.found_late = record.found_late
        self.stability = np.array(record.stability or [None] * self.n_topics, np.float64)
        self.since = np.array(record.since or [self.period_keys[0]] * self.n_topics, np.int64)
        words = MatchedWords if self.settings.preset == "paper" else SmoothedWords
        self._words = words(snapshot, self.timeline, self.catalog.n_words)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.snapshot,)

    @cached_property
    def uncurated(self) -> "Fitted":
        return self

    @cached_property
    def as_fitted(self) -> "Fitted":
        """The model without splits too. Its topics need not have these ids."""
        return Fitted(unsplit(self.snapshot)) if self.record.fitted_ids else self.uncurated

    @cached_property
    def periods(self) -> list[str]:
        return [self.calendar.label(key) for key in self.places.tolist()]

    def partly_covered(self) -> set[int]:
        """Return those of the first and the last `places` of which the dates span only a part."""
        return self.catalog.partly_covered()

    @property
    def absent(self) -> list[str]:
        """The names that were asked for by keywords, and not found."""
        return [name for name in self.settings.keywords or () if name not in self.record.asked]

    def position(self, key: int) -> int:
        """Return the position of the period whose topics serve `key`."""
        return self.timeline.position(key)

    def members(self, topic: int) -> list[int]:
        """Return the stored ids that are read as `topic`: none if it was merged or split."""
        return [] if topic in self.retired else [topic]

    def pooled(self, counts: "sparse.csr_matrix") -> "sparse.csr_matrix":
        """Add up the rows of stored topics x words as the topics are merged."""
        return counts

    def relabelled(self, topic: int, text: str) -> Snapshot:
        """Return the model with a label of the user's own."""
        return self.snapshot.changed(meta={"labels": {**self.labels, topic: text}})

    def topic_word(self, position: int) -> np.ndarray:
        """Return topics x words, smoothed."""
        return self._words.topic_word(position)

    def word_curves(self, topic: int, words: Sequence[int] | np.ndarray) -> np.ndarray:
        """Return periods x words: the topic's probabilities, or 0 where a word does not occur."""
        words = np.asarray(words, np.int64)
        return np.asarray(self.probabilities(topic, words) * self.occurring(words))

    def probabilities(self, topic: int, words: np.ndarray) -> np.ndarray:
        """Return the same whether or not the words occur."""
        return self._words.curves(topic, words)

    def occurring(self, words: np.ndarray) -> np.ndarray:
        """Mark in periods x `words` where any topic has the word."""
        return np.asarray(self._words.counts.occurring[:, words].toarray() > 0)

    def counts(self, position: int) -> "sparse.csr_matrix":
        """Return a period's own expected counts, topics x words."""
        return self._words.counts.at(position)

    def summed_counts(self, weights: np.ndarray, into: np.ndarray | None = None) -> np.ndarray:
        """Add up the periods' counts under `weights`, by topic or into the rows `into`.

        Both are periods x topics.
        """
        return self._words.counts.summed(weights, into)

    def alpha(self, shard: Shard) -> np.ndarray:
        """Return the prior of each period that serves one of a shard's."""
        return np.asarray(self.timeline.alpha[self.timeline.positions(np.array(shard.keys))])

    def total_counts(self) -> "sparse.csr_matrix":
        """Return the expected counts of all periods, topics x words."""
        return self._total_counts

    def topic_series(self) -> Iterator["sparse.csr_matrix"]:
        """Yield each stored topic's expected counts, periods x words."""
        return self._words.counts.every_series()

    def top_words(
        self, topics: Sequence[int] | None = None, positions: np.ndarray | None = None
    ) -> pl.DataFrame:
        """Return topic, period, rank, word and probability for each active topic's main words."""
        words, snapshot = self.stored_words(), self.snapshot
        keys = None if positions is None else self.period_keys[positions]
        if topics is not None:
            words = words.filter(pl.col("topic").is_in(list(topics)))
        if keys is not None:
            words = words.filter(pl.col("key").is_in(keys.tolist()))
        deferred = (
            table.lazy()
            for name in snapshot.names(part_names.DEFERRED_WORDS)
            for table in deferred_words(
                snapshot.path(name), self._stored_timeline, self._words.counts, topics, keys
            )
        )
        words = self._by_position(pl.concat([words, *deferred]))
        return words.sort("topic", "period", "rank").collect()

    def stored_words(self) -> pl.LazyFrame:
        """Return the `top_words` that are not ranked on reading, in no order and by key."""
        return self._scan(part_names.WORDS)

    def group_counts(self) -> pl.LazyFrame:
        """Return period (a position), group, topic, word and count. Repeats are to be summed."""
        return self._by_position(self._scan(part_names.GROUP_COUNTS))

    def mixtures(self) -> Iterator[Mixtures]:
        """Yield the documents' mixtures, shard by shard."""
        for name in self.snapshot.names(part_names.MIXTURES):
            yield self.mixtures_in(self.snapshot.arrays(name))

    def mixtures_in(self, arrays: Mapping[str, np.ndarray], prefix: str = "") -> Mixtures:
        """Read the arrays of one shard's mixtures."""
        shares = matrix_of(arrays, prefix)
        shares.resize((shares.shape[0], self.n_topics))
        positions = np.broadcast_to(self.timeline.positions(arrays["key"]), shares.shape[:1])
        return Mixtures(positions, arrays["rows"], arrays["groups"], shares)

    def calibration(self) -> Path | None:
        """Return the file of the model's `Calibration`, if it has one."""
        return self.snapshot.path(part_names.CALIBRATION) if self.record.calibrated else None

    def counted_shares(self) -> Iterator[Mixtures]:
        """Yield what documents count for in prevalence, leaving out those that have no topic."""
        if not self.record.calibrated:
            yield from self.mixtures()
            return
        for name in self.snapshot.names(part_names.MIXTURES):
            arrays = self.snapshot.arrays(name)
            part, kept = self.mixtures_in(arrays, part_names.COUNTED), arrays["unassigned"] < 1
            yield Mixtures(*(values[kept] for values in vars(part).values()))

    @cached_property
    def unassigned(self) -> np.ndarray:
        """Per input row, the part of its text that belongs to no topic; NaN if it was not read."""
        parts = np.full(self.catalog.n_rows, np.nan, np.float32)
        wanted = ["rows", "unassigned"] if self.record.calibrated else ["rows"]
        for name in self.snapshot.names(part_names.MIXTURES):
            arrays = self.snapshot.arrays(name, *wanted)
            parts[arrays["rows"]] = arrays.get("unassigned", 0)
        return parts

    def cells(self) -> Cells:
        """Return the sums over the documents of each cell."""
        return self._cells

    def names(self) -> dict[int, int]:
        """Return the word that names each topic, if the model has profiles."""
        if not self.record.has_profiles:
            return {}
        return dict(enumerate(self.snapshot.arrays(part_names.PROFILES, "names")["names"].tolist()))

    def event_evidence(self) -> pl.DataFrame | None:
        """Return the stored evidence for events, by key, group (-1: all groups) and topic."""
        return self.snapshot.table(part_names.EVENTS) if self.record.has_profiles else None

    @cached_property
    def stored_cells(self) -> dict[str, np.ndarray]:
        """All cells, as `joined_cells` gives them."""
        stored = map(self.snapshot.arrays, self.snapshot.names(part_names.CELLS))
        return joined_cells(stored, self.n_topics)

    @cached_property
    def _cells(self) -> Cells:
        arrays = self.stored_cells
        period = np.searchsorted(self.period_keys, arrays["key"])
        # Cells from before a topic was found take the group's first known state: it is no event.
        active = arrays["active"].copy()
        for topic in np.flatnonzero(self.active[0] & (self.since > self.period_keys[0])):
            read = arrays["key"] >= self.since[topic]
            known = np.flatnonzero(read & arrays["judged"])[::-1]
            first = np.zeros(arrays["group"].max() + 1, bool)
            first[arrays["group"][known]] = active[known, topic]
            active[~read, topic] = first[arrays["group"][~read]]
        sums = {name: arrays[name] for name in MEASURES}
        decided = {"active": active, "judged": arrays["judged"]}
        return Cells(period, arrays["group"], evidence=cell_evidence(arrays), **sums, **decided)

    @cached_property
    def _total_counts(self) -> "sparse.csr_matrix":
        earlier = read_matrix(self.snapshot.path(part_names.PAST_TOTAL)).T.tocsr()
        return summed([earlier, self.counts(-1)], (self.n_topics, self.catalog.n_words))

    def _scan(self, family: str) -> pl.LazyFrame:
        paths = [self.snapshot.path(name) for name in self.snapshot.names(family)]
        return pl.scan_parquet(paths, glob=False, hive_partitioning=False)

    def _by_position(self, table: pl.LazyFrame) -> pl.LazyFrame:
        positions = range(len(self.period_keys))
        period = pl.col("key").replace_strict(self.period_keys, positions, return_dtype=pl.Int32)
        return table.with_columns(period=period).drop("key")
