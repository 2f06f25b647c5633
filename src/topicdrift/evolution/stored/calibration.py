"""What a passage counts for in prevalence. `infer/shares.py` has the formulas."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from topicdrift.evolution.matrices import grown, matrix_of, write_matrix
from topicdrift.static.kernels.draining import sparse_of
from topicdrift.store.files import read_arrays


@dataclass(frozen=True)
class Calibration:
    """It goes with one file of `Profiles`."""

    signatures: np.ndarray  # words x topics: unit vectors of the words that show each topic
    power: float
    prior: np.ndarray  # by topic, and for the background
    returned: np.ndarray  # by topic: the part of the background's count that it gains, or loses
    yields: np.ndarray  # by topic
    purity: np.ndarray  # by topic
    thresholds: np.ndarray  # by topic: the typicality below which a passage belongs to none

    def write(self, path: Path) -> Path:
        """Write it to one file."""
        arrays = {name: value for name, value in vars(self).items() if name != "signatures"}
        write_matrix(path, sparse_of(self.signatures), **arrays)
        return path

    @classmethod
    def read(cls, path: Path, n_words: int) -> "Calibration":
        """Read what `write` wrote, for a vocabulary that may have grown."""
        held = read_arrays(path)
        signatures = grown(matrix_of(held), (n_words, len(held["purity"]))).toarray()
        names = "prior", "returned", "yields", "purity", "thresholds"
        return cls(signatures, float(held["power"]), *(held[name] for name in names))
