"""A static model, distilled from an encoder on a sample of one corpus.

A passage's vector is taken to be b + Σ_w x_w t_w, where x_w is the root of word w's count, scaled
by the passage's length. With e_w the encoder's vector of the word alone,

    t_w = e_w M + δ_w

M and b are fitted to the sample by least squares, and δ to what remains, by ridge regression. So a
common word gets the meaning that it has in this corpus, and a rare or a new one its own.

References
----------
Khodak et al. (2018). A la carte embedding: cheap but effective induction of semantic feature
vectors. ACL 56.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import sparse

from topicdrift.store.files import read_arrays, write_arrays

_MAP_RIDGE = 0.1  # times the mean variance of the coordinates, for M
_WORD_RIDGE = 80.0  # passages that hold a word, at which δ is half its least-squares value
_STEPS = 20  # of conjugate gradients
_POWER = 0.6  # of the sum that scales x; under 1, as more words point more surely one way
_TRACE = np.float32(1e-12)  # keeps a coordinate that has converged from dividing 0 by 0


@dataclass(frozen=True)
class Distilled:
    """t, M and b."""

    table: np.ndarray  # words x dimensions
    mapping: np.ndarray
    offset: np.ndarray

    @classmethod
    def of(cls, counts: sparse.csr_matrix, vectors: np.ndarray, words: np.ndarray) -> "Distilled":
        """Fit the `vectors` of the passages with these `counts`. `words` has e."""
        parts, centre = _parts(counts), words.mean(axis=0)
        pooled = np.column_stack([parts @ (words - centre), np.ones(len(vectors))])
        products = pooled.T @ pooled
        ridge = _MAP_RIDGE * np.trace(products[:-1, :-1]) / words.shape[1] + 1e-9
        products[:-1, :-1] += ridge * np.eye(words.shape[1])
        solved = np.linalg.solve(products, pooled.T @ vectors)
        # A last row takes the words' mean off, so that `mapping` alone serves a new word.
        mapping = np.vstack([solved[:-1], -centre @ solved[:-1]], dtype=np.float32)
        changes = _ridge(parts, (vectors - pooled @ solved).astype(np.float32))
        table = words @ mapping[:-1] + mapping[-1] + changes
        return cls(table.astype(np.float16), mapping, solved[-1].astype(np.float32))

    def extended(self, words: np.ndarray) -> "Distilled":
        """Add new words, given their e. The others stay, or all passages would seem to move."""
        added = words @ self.mapping[:-1] + self.mapping[-1]
        return replace(self, table=np.vstack([self.table, added.astype(np.float16)]))

    def vectors(self, counts: sparse.csr_matrix) -> np.ndarray:
        held = np.unique(counts.indices)
        return np.asarray(_parts(counts)[:, held] @ self.table[held].astype("f4") + self.offset)

    def write(self, path: Path) -> None:
        write_arrays(path, **vars(self))

    @classmethod
    def read(cls, path: Path) -> "Distilled":
        return cls(**read_arrays(path))


def _parts(counts: sparse.csr_matrix) -> sparse.csr_matrix:
    roots = counts.astype(np.float32).sqrt()
    return sparse.csr_matrix(sparse.diags(np.asarray(roots.sum(axis=1)).ravel() ** -_POWER) @ roots)


def _ridge(parts: sparse.csr_matrix, targets: np.ndarray) -> np.ndarray:
    """Solve the dual, which has a row for each passage, for all coordinates at once."""
    # SciPy's solvers take one right-hand side at a time, and read the matrix again for each.
    own = np.asarray(parts.power(2).sum(axis=1), np.float32)
    ridge = own * np.float32(_WORD_RIDGE * parts.shape[0] / parts.nnz)
    transposed, dual = parts.T.tocsr(), np.zeros_like(targets)
    residual, direction, last = targets.copy(), np.zeros_like(targets), np.float32(1)
    for _ in range(_STEPS):
        scaled = residual / own
        size = np.einsum("ij,ij->j", residual, scaled)
        direction = scaled + size / (last + _TRACE) * direction
        image = parts @ (transposed @ direction) + ridge * direction
        step = size / (np.einsum("ij,ij->j", direction, image) + _TRACE)
        dual, residual, last = dual + step * direction, residual - step * image, size
    return np.asarray(transposed @ dual)
