"""A fitted model as its user's merges and hidden topics show it.

Arrays keep a column for every id. A merge's sums are in the column of its lowest id, and its
other columns are empty. A hidden topic keeps its sums, so that no share changes, but is never
active.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from msgspec import structs
from scipy import sparse

from topicdrift.evolution.matrices import sum_rows
from topicdrift.evolution.stored.cell_sums import Cells, leading_topics
from topicdrift.evolution.stored.evidence import COUNTS, Evidence
from topicdrift.evolution.stored.fitted import Fitted, Mixtures
from topicdrift.evolution.stored.formats import open_snapshot
from topicdrift.evolution.stored.metadata import Curation, ModelRecord
from topicdrift.evolution.stored.part_names import ALL_GROUPS
from topicdrift.evolution.stored.topic_words import best_words
from topicdrift.store.snapshot import Snapshot

_Event = dict[str, Any]  # a row of the stored evidence


class Curated(Fitted):
    """Everything is worked out from the uncurated parts, so it holds after any update."""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot)
        self._parts = Fitted(snapshot)
        merges, ids = self.curation.merges, np.arange(self.n_topics)
        self._into = np.array([self.curation.owner(topic) for topic in ids.tolist()])
        self._shown = (self._into == ids) & ~np.isin(ids, [*self.curation.hidden, *self.retired])
        self.listed = np.flatnonzero(self._shown)
        self._backdate([topic for merge in merges.values() for topic in merge.topics])
        line = self._parts.timeline
        self.active = self._any(line.active)
        sums = {"alpha": self._summed(line.alpha), "masses": self._summed(line.masses)}
        evidence = vars(self._pooled_evidence(line.evidence))
        self.timeline = replace(line, active=self.active, **sums, **evidence)
        for topic, merge in merges.items():
            self.labels[topic] = merge.label
            self.stability[topic] = np.nan if merge.stability is None else merge.stability
            self.since[topic] = self._parts.since[merge.topics].min()

    @cached_property
    def uncurated(self) -> Fitted:
        return Fitted(self.snapshot)

    def members(self, topic: int) -> list[int]:
        return [] if topic in self.retired else np.flatnonzero(self._into == topic).tolist()

    def relabelled(self, topic: int, text: str) -> Snapshot:
        merges = self.curation.merges
        if topic not in merges:
            return self.uncurated.relabelled(topic, text)
        renamed = {**merges, topic: structs.replace(merges[topic], label=text, generated=False)}
        return replace(self.curation, merges=renamed).stored_in(self.snapshot)

    def pooled(self, counts: sparse.csr_matrix) -> sparse.csr_matrix:
        return sum_rows(counts, self._into, self.n_topics).tocsr()

    def mixtures_in(self, arrays: Mapping[str, np.ndarray], prefix: str = "") -> Mixtures:
        part = super().mixtures_in(arrays, prefix)
        shares = part.shares
        shares.indices = self._into[shares.indices].astype(shares.indices.dtype)
        shares.sum_duplicates()
        np.minimum(shares.data, 1, out=shares.data)  # Rounding may carry a sum over.
        return part

    def topic_word(self, position: int) -> np.ndarray:
        table = super().topic_word(position)
        for topic, merge in self.curation.merges.items():
            table[topic] = self._weights(topic)[position] @ table[merge.topics]
        return table

    def probabilities(self, topic: int, words: np.ndarray) -> np.ndarray:
        of_part = super().probabilities
        curves = [of_part(part, words) for part in self.members(topic)]
        return np.asarray(np.einsum("pm,mpw->pw", self._weights(topic), curves))

    def counts(self, position: int) -> sparse.csr_matrix:
        return self.pooled(super().counts(position))

    def summed_counts(self, weights: np.ndarray, into: np.ndarray | None = None) -> np.ndarray:
        if into is not None:
            return super().summed_counts(weights[:, self._into], into[:, self._into])
        return self._summed(super().summed_counts(weights[:, self._into]).T).T

    def top_words(
        self, topics: Sequence[int] | None = None, positions: np.ndarray | None = None
    ) -> pl.DataFrame:
        listed = [topic for topic in self.listed.tolist() if topics is None or topic in topics]
        stored = super().top_words([part for k in listed for part in self.members(k)], positions)
        merged = [topic for topic in self.curation.merges if topic in listed]
        plain = stored.filter(pl.col("topic").is_in(np.setdiff1d(listed, merged)))
        periods = np.arange(len(self.active))[slice(None) if positions is None else positions]
        ranked = [rows for topic in merged for rows in self._ranked(topic, stored, periods)]
        return pl.concat([plain, *ranked]).sort("topic", "period", "rank")

    def group_counts(self) -> pl.LazyFrame:
        owner = pl.lit(pl.Series(self._into, dtype=pl.Int32)).gather(pl.col("topic"))
        counts = super().group_counts().with_columns(topic=owner)
        return counts.filter(pl.col("topic").is_in(self.listed))

    def event_evidence(self) -> pl.DataFrame | None:
        stored, merges = super().event_evidence(), self.curation.merges
        if stored is None:
            return None
        plain = stored.filter(~pl.col("topic").is_in(list(merges)))
        merged = [merged_evidence(self._parts, merge.topics, stored) for merge in merges.values()]
        return pl.concat([plain, *merged]).filter(pl.col("topic").is_in(self.listed))

    @cached_property
    def _total_counts(self) -> sparse.csr_matrix:
        return self.pooled(self.uncurated.total_counts())

    @cached_property
    def _cells(self) -> Cells:
        cells = self._parts.cells()
        # Sums of squares and largest shares do not add up, so the documents are read again.
        squares, leading = cells.squares.copy(), np.zeros_like(cells.leading)
        merged = list(self.curation.merges)
        squares[:, np.isin(self._into, merged)] = 0

        for part in self.counted_shares() if merged else ():
            squared = np.square(part.shares[:, merged].toarray(), dtype=np.float64)
            np.add.at(
                squares,
                (cells.rows_of(part.positions, part.groups)[:, None], np.array(merged)),
                squared,
            )
        for part in self.mixtures():
            cell = cells.rows_of(part.positions, part.groups)
            topic, share = leading_topics(part.shares, self.listed)
            np.add.at(leading, (cell, topic), share > 0)
        return replace(
            cells,
            sums=self._summed(cells.sums),
            squares=squares,
            leading=leading,
            active=self._any(cells.active),
            evidence=self._pooled_evidence(cells.evidence),
        )

    def _backdate(self, topics: list[int]) -> None:
        """Take those of `topics` that were found late as present before, or a merge is born."""
        for topic in set(self.found_late) & set(topics):
            found = self._parts.active[:, topic].argmax()
            self._parts.active[:found, topic] = True
            self._parts.since[topic] = self.period_keys[found]
        self.found_late = [topic for topic in self.found_late if topic not in topics]

    def _summed(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(sum_rows(values.T, self._into, self.n_topics).T)

    def _any(self, active: np.ndarray) -> np.ndarray:
        return np.asarray((self._summed(active.astype(np.int32)) > 0) & self._shown)

    def _pooled_evidence(self, evidence: Evidence) -> Evidence:
        sizes = np.array([evidence.weights, evidence.exposure])
        for topic, merge in self.curation.merges.items():
            sizes[..., topic] = sizes[..., merge.topics].max(axis=-1)
        return Evidence(*(self._summed(getattr(evidence, name)) for name in COUNTS), *sizes)

    def _weights(self, topic: int) -> np.ndarray:
        """Return periods x members: each one's share of the topic's tokens, or else equal ones."""
        masses = self._parts.timeline.masses[:, self._into == topic] + 1e-9
        return np.asarray(masses / masses.sum(axis=1, keepdims=True))

    def _ranked(
        self, topic: int, stored: pl.DataFrame, periods: np.ndarray
    ) -> Iterator[pl.DataFrame]:
        """Rank a merge's words in each period, from what no update changes once it is closed.

        A part has its `stored` probabilities, and for other words the period's own counts.
        """
        parts, weights = self.members(topic), self._weights(topic)
        ranked = stored.filter(pl.col("topic").is_in(parts))
        ranked_in = ranked.partition_by("topic", "period", as_dict=True)
        for period in periods[self.active[periods, topic]].tolist():
            table = self._parts.counts(period)[parts].toarray().astype(np.float64)
            table /= np.maximum(table.sum(axis=1, keepdims=True), 1e-9)
            for part, row in zip(parts, table, strict=True):
                if (top := ranked_in.get((part, period))) is not None:
                    np.minimum(row, top["probability"][-1], out=row)
                    row[top["word"]] = top["probability"]
            word, probability = best_words(np.arange(table.shape[1]), weights[period] @ table)
            rows = pl.DataFrame({"word": word, "probability": probability})
            rows = rows.with_row_index("rank", 1).with_columns(topic=topic, period=period)
            yield rows.select(stored.columns).cast(stored.schema)


def merged_evidence(fitted: Fitted, topics: list[int], stored: pl.DataFrame) -> pl.DataFrame:
    """Return rows like the `stored` ones for the merge of `topics`, under the first of them."""
    of_parts = stored.filter(pl.col("topic").is_in(topics))
    cells, rows = fitted.cells(), []
    for (group,), events in of_parts.partition_by("group", as_dict=True).items():
        keys, active = fitted.period_keys, fitted.active
        if group != ALL_GROUPS:
            series = cells.judged & (cells.group == group)
            keys, active = keys[cells.period[series]], cells.active[series]
        found = _of_series(events.to_dicts(), keys, active, topics, fitted.settings.lookahead)
        rows += [event | {"topic": topics[0]} for event in found]
    return pl.DataFrame(rows, schema=stored.schema)


def _of_series(
    events: list[_Event], keys: np.ndarray, active: np.ndarray, topics: list[int], lookahead: bool
) -> Iterator[_Event]:
    """Yield the merge's events in a series of periods or cells. `active` is rows x all topics."""
    present = np.asarray(active[:, topics].any(axis=1))
    edges = [0, *(1 + np.flatnonzero(np.diff(present))), len(keys)]
    for before, row, end in zip(edges, edges[1:], edges[2:], strict=False):
        appears = bool(present[row])
        first, last = (row, end - 1 if lookahead else row) if appears else (before + 1, row)
        alike = [
            event
            for event in events
            if first <= (at := np.searchsorted(keys, event["key"])) <= last
            and active[at, event["topic"]] == appears
        ]
        if any(event["key"] == keys[row] for event in alike):
            event = _joined(alike, int(keys[row]), appears)
            # Its range cannot reach over the merge's neighbouring events.
            event["earliest"] = max(event["earliest"], int(keys[before + 1]))
            event["latest"] = min(event["latest"], int(keys[end - 1]))
            yield event


def _joined(events: list[_Event], key: int, appears: bool) -> _Event:
    """Join the parts' appearances, or departures, in one spell of the merge's presence."""
    outermost, edge = (min, "earliest") if appears else (max, "latest")
    surest = max((event for event in events if event["key"] == key), key=_sureness)
    beyond = [event for event in events if outermost(surest[edge], event[edge]) != surest[edge]]
    weakest = min([surest, *beyond], key=_sureness)
    return weakest | {
        "key": key,
        "earliest": outermost(event["earliest"] for event in events),
        "latest": outermost(event["latest"] for event in events),
        "documents": sum(event["documents"] for event in events if event["key"] <= key),
    }


def _sureness(event: _Event) -> tuple[bool, float]:
    return event["firm"], event["confidence"]


def as_curated(snapshot: Snapshot) -> Fitted:
    """Read `snapshot` with its merges, and without its hidden topics."""
    return Curated(snapshot) if Curation.of(ModelRecord.of(snapshot)) else Fitted(snapshot)


def open_model(folder: str | Path) -> Fitted:
    """Open the model in `folder`."""
    return as_curated(open_snapshot(folder))
