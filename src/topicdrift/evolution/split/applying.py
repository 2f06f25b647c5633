"""Write a model with its splits applied, from the model as it was fitted.

Other topics only move to their ids. Parts that the model had before keep their states, events and
words in the periods that are closed.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.corpus.text.rules import Tokenizer
from topicdrift.evolution.infer.parts import Divider
from topicdrift.evolution.matrices import grown, summed, write_matrix
from topicdrift.evolution.record.model_parts import write_cells, write_timeline
from topicdrift.evolution.record.top_words import smoothed_words, write_words
from topicdrift.evolution.smooth.smoothing import Smoothing
from topicdrift.evolution.split.presence import judge_parts
from topicdrift.evolution.split.quoting import quotes_and_stories
from topicdrift.evolution.split.shards import OF_PARTS, divide_shards, shard_jobs
from topicdrift.evolution.split.words import with_parts
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.cell_sums import joined_cells, period_evidence
from topicdrift.evolution.stored.deferred_words import renumbered_words
from topicdrift.evolution.stored.fitted import Fitted
from topicdrift.evolution.stored.metadata import Split
from topicdrift.evolution.stored.period_counts import Stack
from topicdrift.evolution.stored.timeline import Timeline
from topicdrift.evolution.stored.unsplit import set_aside
from topicdrift.evolution.tasks import Tasks
from topicdrift.store.files import write_table
from topicdrift.store.snapshot import Snapshot


def with_splits(
    snapshot: Snapshot,
    splits: Sequence[Split],
    earlier: Fitted,
    tokenizer: Tokenizer | None,
    tasks: Tasks,
) -> Snapshot:
    """Apply `splits` to `snapshot`, which is `earlier` as it was fitted, or an update of that."""
    fitted, known = Fitted(snapshot), earlier.record.fitted_ids or list(range(earlier.n_topics))
    ids = [*known, *range(earlier.n_topics, earlier.n_topics + fitted.n_topics - len(known))]
    if not splits and ids[-1] == len(ids) - 1:
        return snapshot
    divider = Divider.of(fitted, ids, splits)
    splitting = _Splitting(
        fitted, earlier, divider, replace(tasks, directory=tasks.directory / "split")
    )
    divided = set_aside(snapshot).changed(meta=splitting.meta(), add=splitting.written())
    more = quotes_and_stories(Fitted(divided), fitted, divider, tokenizer, splitting.directory)
    return divided.changed(add=more)


@dataclass(frozen=True)
class _Splitting:
    fitted: Fitted
    earlier: Fitted
    divider: Divider
    tasks: Tasks

    @property
    def directory(self) -> Path:
        return self.tasks.directory

    @cached_property
    def parts(self) -> list[int]:
        """All, also those that are split in turn."""
        return [part for split in self.divider.splits for part in split.parts]

    @cached_property
    def n_closed(self) -> int:
        """The periods that nothing may change for the earlier parts: all, but in an update."""
        if self.fitted.catalog.n_rows == self.earlier.catalog.n_rows:
            return len(self.fitted.periods)
        return self.fitted.position(int(self.earlier.period_keys[-1]))

    @cached_property
    def since(self) -> np.ndarray:
        since = self.divider.placed(self.fitted.since[None], self.fitted.since.min())[0]
        for split in self.divider.splits:
            since[split.parts] = since[split.topics].min()
        return np.asarray(since)

    def meta(self) -> dict[str, Any]:
        """Return what the record has by topic, under their ids."""
        record, ids = self.fitted.record, self.divider.ids
        stability = dict(zip(ids, record.stability, strict=True))
        for split in self.divider.splits:
            stability.update(zip(split.parts, split.stability, strict=True))
        return {
            "fitted_ids": ids,
            "splits": self.divider.splits,
            "stability": list(map(stability.get, range(self.divider.n_ids))),
            "since": self.since,
            "asked": {name: ids[topic] for name, topic in record.asked.items()},
            "confined": [ids[topic] for topic in record.confined],
            "found_late": [ids[topic] for topic in record.found_late],
        }

    def written(self) -> dict[str, Path]:
        """Write all parts of the model but its quotations and stories."""
        jobs = [(some, self.divider, self.directory) for some in shard_jobs(self.fitted)]
        done = chain.from_iterable(self.tasks.workers.map(divide_shards, jobs, "Splitting topics"))
        files, pieces, of_parts = dict[str, Path](), [], dict[int, sparse.csr_matrix]()
        for shard in done:
            files |= shard.files
            pieces.append(shard.cells)
            for key, found in shard.counts.items():
                of_parts[key] = of_parts[key] + found if key in of_parts else found
        counts = dict[int, Path]()
        for keys, has_words in self._stored_together():
            rows = sparse.vstack([self._counts(key, of_parts.pop(key)) for key in keys], "csr")
            counts[keys[0]] = path = self.directory / f"period-{keys[0]}.npz"
            Stack(np.array(keys), rows).write(path)
            if has_words:
                files[f"{part_names.COUNTS}{keys[0]}.npz"] = path
        for name in self.fitted.snapshot.names(part_names.DEFERRED_WORDS):
            out, ids = self.directory / f"deferred-{part_names.key_of(name)}.npz", self.divider.ids
            files[name] = renumbered_words(
                self.fitted.snapshot.path(name), ids, self.divider.live, out
            )
        cells = self._cells(pieces)
        line = self._timeline(cells, counts)
        events, words = self._events_and_words(line, cells, counts)
        for values in (*vars(line).values(), *cells.values()):
            if values.ndim == 2 and values is not line.forward and values is not line.backward:
                values[:, ~self.divider.live] = 0
        shape = self.divider.n_ids, self.divider.n_words
        closed = (Stack.read(path, key).total() for key, path in list(counts.items())[:-1])
        total = summed(closed, shape).T.tocsr()
        write_matrix(files.setdefault(part_names.PAST_TOTAL, self.directory / "total.npz"), total)
        write_table(files.setdefault(part_names.EVENTS, self.directory / "events.parquet"), events)
        files[part_names.PROFILES] = self.divider.by_id.write(self.directory / "profiles.npz")
        files[part_names.TIMELINE] = write_timeline(line, self.directory)
        files |= write_words(words, line.keys.tolist(), self.directory)
        return files | write_cells(cells, self.directory)

    def _stored_together(self) -> Iterator[tuple[list[int], bool]]:
        """Yield the keys of the periods that share a part of counts, and whether they have any."""
        keys, tokens = self.fitted.period_keys, self.fitted.timeline.masses.sum(axis=1)
        kinds = zip(self.fitted.catalog.homes(keys).tolist(), map(bool, tokens), strict=True)
        for (_, has_words), run in groupby(zip(kinds, keys.tolist(), strict=True), itemgetter(0)):
            yield [key for _, key in run], has_words

    def _counts(self, key: int, parts: sparse.csr_matrix) -> sparse.csr_matrix:
        position, earlier = self.fitted.position(key), self.earlier
        same = list(self.divider.splits) == earlier.record.splits
        if same and position < self.n_closed and key in earlier.period_keys:
            shape = self.divider.n_ids, self.divider.n_words
            return grown(earlier.counts(earlier.position(key)), shape)
        # A period that late documents have filled has no words.
        whole = self.fitted.counts(position)
        return with_parts(whole, self.divider, parts * bool(whole.nnz))

    def _cells(self, pieces: Iterable[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
        found, stored = joined_cells(pieces, self.divider.n_ids), self.fitted.stored_cells
        cells = {k: self.divider.placed(v) if v.ndim == 2 else v for k, v in stored.items()}
        for name in OF_PARTS:
            cells[name][:, self.parts] = found[name][:, self.parts]
        return cells | {"leading": found["leading"]}

    def _timeline(self, cells: dict[str, np.ndarray], counts: Mapping[int, Path]) -> Timeline:
        """Return it with the parts' evidence and smoothing. They are not yet active anywhere."""
        stored, parts = self.fitted.timeline, self.parts
        arrays = {
            name: self.divider.placed(values, name in ("forward", "backward"))
            for name, values in vars(stored).items()
            if values.ndim == 2
        }
        line, evidence = replace(stored, **arrays), period_evidence(cells, stored.keys)
        read = (line.keys[:, None] >= self.since) | self.fitted.record.measured_alike
        for name, values in vars(evidence).items():
            arrays[name][:, parts] = (values * (read & (evidence.exposure > 0)))[:, parts]
        masses = [Stack.read(path, key).masses() for key, path in counts.items()]
        line.masses[:, parts] = np.vstack(masses)[:, parts]
        for split in self.divider.splits:
            sizes = line.adjusted[:, split.parts] + 1
            whole = line.alpha[:, split.topics].sum(axis=1, keepdims=True)
            line.alpha[:, split.parts] = whole * sizes / sizes.sum(axis=1, keepdims=True)
        smoothing = Smoothing(**self.fitted.record.learned.smoothing).for_averages()
        smoother = smoothing.smoother(line.keys.astype(np.float64), line.masses[:, parts])
        line.forward[:, parts], line.backward[:, parts] = smoother.forward, smoother.backward
        return line

    def _events_and_words(
        self, line: Timeline, cells: dict[str, np.ndarray], counts: Mapping[int, Path]
    ) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Return both tables for all topics, and set the parts' states in `line` and `cells`."""
        divider, live = self.divider, np.flatnonzero(self.divider.live)
        parts = divider.parts
        held = np.intersect1d(parts, self.earlier.listed)
        self._inherit_states(line, cells, held)
        first_open = np.append(line.keys, line.keys[-1] + 1)[self.n_closed]
        renumbered = pl.col("topic").replace(dict(enumerate(divider.ids)))
        events, words = (
            [
                now.with_columns(renumbered).filter(pl.col("topic").is_in(live)),
                before.filter(pl.col("topic").is_in(held), pl.col("key") < first_open),
            ]
            for now, before in (
                [model.snapshot.table(part_names.EVENTS) for model in (self.fitted, self.earlier)],
                [model.stored_words().collect() for model in (self.fitted, self.earlier)],
            )
        )
        for chosen, n_closed in ((held, self.n_closed), (np.setdiff1d(parts, held), 0)):
            if len(chosen) and n_closed < len(line.keys):
                given = self.fitted, divider, line, cells, self.since
                events.append(judge_parts(*given, chosen, n_closed))
                words.append(self._ranked(line, counts, chosen, n_closed))
        return pl.concat(events, how="diagonal_relaxed"), pl.concat(words, how="vertical_relaxed")

    def _inherit_states(
        self, line: Timeline, cells: dict[str, np.ndarray], parts: np.ndarray
    ) -> None:
        earlier, stored = self.earlier, self.earlier.stored_cells
        positions = list(map(earlier.position, line.keys.tolist()))
        line.active[:, parts] = earlier.active[positions][:, parts]
        # Complex numbers pair a key with a group. Both models have their cells in that order.
        rows = np.isin(*(of["key"] + 1j * of["group"] for of in (cells, stored)))
        cells["active"][np.ix_(rows, parts)] = stored["active"][:, parts]

    def _ranked(
        self, line: Timeline, counts: Mapping[int, Path], parts: np.ndarray, n_closed: int
    ) -> pl.DataFrame:
        """Rank the words of `parts` in the periods after the first `n_closed`."""
        wanted = np.zeros_like(line.active)
        wanted[n_closed:, parts] = line.active[n_closed:, parts]
        latest = {name: getattr(line, name)[-1:].repeat(len(wanted)) for name in ("beta", "sight")}
        n_words = np.full(len(wanted), self.divider.n_words)
        line = replace(line, active=wanted, n_words=n_words, **latest)
        return smoothed_words(counts, None, line, self.tasks)
