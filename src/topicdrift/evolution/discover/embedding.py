"""Compare topics as directions of √β, with the component that all of them share removed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from topicdrift.evolution.discover.tuning import DISCOVER
from topicdrift.evolution.matrices import column_sums
from topicdrift.matching.sphere import unit_rows


@dataclass(frozen=True)
class Embedding:
    """The words that weigh most in some topic, and the unit vector √C of their frequencies."""

    words: np.ndarray
    centre: np.ndarray

    @classmethod
    def of(cls, matrices: Sequence[sparse.csr_matrix]) -> "Embedding":
        """Choose the embedding for these topics, given as counts, topics x words."""
        counts = sparse.vstack(matrices, format="csr")
        masses = np.repeat(np.asarray(counts.sum(axis=1)).ravel(), np.diff(counts.indptr))
        weight = np.bincount(counts.indices, counts.data / masses, counts.shape[1])
        words = np.sort(np.argsort(-weight, kind="stable")[: DISCOVER.embedded_words])
        frequency = column_sums(counts)[words]
        return cls(words, np.sqrt(frequency / frequency.sum()).astype(np.float32))

    def directions(self, counts: sparse.csr_matrix) -> np.ndarray:
        """Embed each row of counts as a unit direction."""
        roots = counts[:, self.words].sqrt().astype(np.float32).toarray()
        length = np.linalg.norm(roots, axis=1)
        roots -= np.outer(roots @ self.centre, self.centre)
        # A topic equal to the background has no residual; all such topics get one direction.
        roots[np.linalg.norm(roots, axis=1) <= 1e-3 * length] = self.centre
        return unit_rows(roots)
