"""Divide each document's share of a split topic among that topic's parts.

The parts have profiles of their own, beside those of the topics that they were fitted against. Read
with them, a passage has the mixture θ. It divides the topic's share s among the n parts as

    θ_j + max(s − Σ θ_j, 0) / n

so that what resembles no part goes to all alike. For what counts in prevalence, it divides it as
θ_j ** p, with the calibration's power p. A document's division is the mean of its passages', each
weighed by how much of the topic it has.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from topicdrift.corpus.stored.shard import Shard, ShardData
from topicdrift.evolution.infer.inferencer import Inferencer, damped
from topicdrift.evolution.infer.shares import counted
from topicdrift.evolution.matrices import matrix_arrays, matrix_of, sum_rows
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.calibration import Calibration
from topicdrift.evolution.stored.fitted import Fitted
from topicdrift.evolution.stored.metadata import Split, id_count, retired_ids
from topicdrift.evolution.stored.profiles import Profiles
from topicdrift.evolution.tuning import INFER
from topicdrift.static.kernels.draining import sparse_of

_TRACE = 1e-9
_MIXTURE_POWER = 2  # of θ, where words come in bursts and so mimic minor topics


class Division(NamedTuple):
    """One shard. Columns are ids, and a split topic still has its share beside its parts."""

    data: ShardData
    passages: sparse.csr_matrix  # damped
    mixtures: np.ndarray  # by document, as is the next
    counted: np.ndarray
    passage_mixtures: np.ndarray  # by passage, in proportion, as is the next
    passage_counted: np.ndarray  # next to nothing for a passage that belongs to no topic
    assigned: np.ndarray  # per passage
    found: list[np.ndarray]  # for each split: passages x parts, their expected counts


@dataclass(frozen=True)
class Divider:
    """Small enough to give to a task: the profiles are read when they are first needed."""

    ids: list[int]  # of the fitted topics
    splits: Sequence[Split]
    split_profiles: Sequence[Path]
    profiles: Path
    calibration: Path | None
    n_words: int

    @classmethod
    def of(cls, fitted: Fitted, ids: list[int], splits: Sequence[Split]) -> "Divider":
        """`fitted` is the model as it was fitted."""
        path = fitted.snapshot.path
        files = [path(part_names.split_profiles(split.parts[0])) for split in splits]
        given = path(part_names.PROFILES), fitted.calibration(), fitted.catalog.n_words
        return cls(ids, splits, files, *given)

    @classmethod
    def reading(cls, fitted: Fitted) -> "Divider":
        """Return the one that gives the shares of `fitted`, whether or not it has splits."""
        ids = fitted.record.fitted_ids or list(range(fitted.n_topics))
        return cls.of(fitted.as_fitted, ids, fitted.record.splits)

    @property
    def n_ids(self) -> int:
        return id_count(self.ids, self.splits)

    @property
    def live(self) -> np.ndarray:
        """By id: whether it is a topic now."""
        return ~np.isin(np.arange(self.n_ids), retired_ids(self.ids, self.splits))

    @property
    def parts(self) -> np.ndarray:
        """The ids of the parts that are not split in turn."""
        return np.setdiff1d(np.flatnonzero(self.live), self.ids)

    @cached_property
    def by_id(self) -> Profiles:
        """The profiles of all ids. They only describe: no document is read with them."""
        fitted = Profiles.read(self.profiles).with_words(self.n_words)
        stored = fitted.table()
        table = np.column_stack([self.placed(stored[:, :-1]), stored[:, -1]])
        names, wording = self.placed(fitted.names[None])[0], self.placed(fitted.wording.T).T
        for split, (parts, _) in zip(self.splits, self.readers, strict=True):
            table[:, split.parts] = parts.table()[:, :-1] * (fitted.n_passages / parts.n_passages)
            names[split.parts], wording[split.parts] = parts.names, parts.wording
        table[:, :-1] *= self.live
        counts, vectors = sparse_of(table[: self.n_words]), table[self.n_words :]
        return Profiles(counts, fitted.n_passages, fitted.alpha, names, wording, vectors=vectors)

    @cached_property
    def readers(self) -> list[tuple[Profiles, Inferencer]]:
        """For each split: its parts' profiles, and what reads them beside the other topics."""
        read = (Profiles.read(path).with_words(self.n_words) for path in self.split_profiles)
        return [
            (profiles.only(range(len(split.parts))), Inferencer.of(profiles))
            for split, profiles in zip(self.splits, read, strict=True)
        ]

    @cached_property
    def _inferencer(self) -> Inferencer:
        return Inferencer.read(self.profiles, self.n_words)

    @cached_property
    def _calibration(self) -> Calibration | None:
        return Calibration.read(self.calibration, self.n_words) if self.calibration else None

    def placed(self, values: np.ndarray, fill: float = 0) -> np.ndarray:
        """Move columns of fitted topics, which may lack the later ones, to their ids."""
        wide = np.full((len(values), self.n_ids), fill, values.dtype)
        wide[:, self.ids[: values.shape[1]]] = values
        return wide

    def divide(self, shard: Shard, stored: Mapping[str, np.ndarray], alpha: np.ndarray) -> Division:
        """`stored` has the shard's mixtures of the fitted topics, and `alpha` their priors."""
        data, vectors = shard.load(self.n_words), shard.vectors()
        passages, is_counted = damped(data.counts), "unassigned" in stored
        mixtures, shares = (
            self.placed(matrix_of(stored, prefix).toarray())
            for prefix in ("", part_names.COUNTED * is_counted)
        )
        by_passage, counting = mixtures.copy(), shares.copy()
        assigned = (stored["unassigned"] if is_counted else np.zeros(len(shares))) < 1
        if len(data.document) > len(data.rows):
            by_passage, counting, assigned = self._by_passage(data, passages, vectors, alpha)
        power, found = self._calibration.power if self._calibration and is_counted else 1, []
        totals = by_passage.sum(axis=1, keepdims=True)
        for split, (_, inferencer) in zip(self.splits, self.readers, strict=True):
            has_some = (mixtures[:, split.topics] + shares[:, split.topics]).any(axis=1)
            counts = np.ones((len(by_passage), inferencer.n_topics))
            if len(read := np.flatnonzero(has_some[data.document])):
                counts[read] = inferencer.topic_counts(passages[read], vectors[read])
            found.append(counts[:, : len(split.parts)].copy())
            relative = found[-1] / found[-1].max(axis=1, keepdims=True)
            _deal(split, relative**power, counting, shares, data.document)
            counts **= min(power, _MIXTURE_POWER)
            explained = counts[:, : len(split.parts)] / counts.sum(axis=1, keepdims=True)
            left = by_passage[:, split.topics].sum(axis=1, keepdims=True) / totals
            left -= explained.sum(axis=1, keepdims=True)
            weights = explained + left.clip(0) / len(split.parts)
            _deal(split, weights, by_passage, mixtures, data.document)
        return Division(data, passages, mixtures, shares, by_passage, counting, assigned, found)

    def as_stored(self, division: Division, stored: Mapping[str, np.ndarray]) -> dict[str, Any]:
        """Return the arrays of a part of mixtures, with the divided shares in them."""
        arrays = {**stored, **matrix_arrays(sparse_of(division.mixtures * self.live))}
        if "unassigned" in stored:
            arrays |= matrix_arrays(sparse_of(division.counted * self.live), part_names.COUNTED)
        return arrays

    def _by_passage(
        self, data: ShardData, passages: sparse.csr_matrix, vectors: np.ndarray, alpha: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Read long documents again, as only their own mixtures are stored."""
        found = self.placed(
            self._inferencer.topic_counts(passages, vectors, alpha, data.periods()[1])
        )
        if self._calibration is None:
            return found, found.copy(), np.ones(len(found), bool)
        shares, assigned, _ = counted(passages, vectors, self._inferencer, self._calibration)
        lengths = np.asarray(data.counts.sum(axis=1), np.float32)
        return found, self.placed(shares * lengths * (assigned[:, None] + 1e-4)), assigned


def _deal(
    split: Split,
    weights: np.ndarray,
    by_passage: np.ndarray,
    by_document: np.ndarray,
    document: np.ndarray,
) -> None:
    """Fill in the parts' columns, in proportion to the passages' `weights` of them."""
    whole = by_passage[:, split.topics].sum(axis=1, keepdims=True) + _TRACE
    by_passage[:, split.parts] = dealt = whole * _fractions(weights)
    whole = by_document[:, split.topics].sum(axis=1, keepdims=True)
    by_document[:, split.parts] = whole * _fractions(sum_rows(dealt, document, len(by_document)))


def _fractions(weights: np.ndarray) -> np.ndarray:
    """Scale rows to sum to 1, without the negligible entries."""
    kept = weights * (weights >= INFER.negligible_share * weights.max(axis=1, keepdims=True))
    return np.asarray(kept / kept.sum(axis=1, keepdims=True))
