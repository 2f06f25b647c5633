"""The inner product, for kernels that cannot afford a call to BLAS."""

import numpy as np

from topicdrift.runtime.compile import reduction


@reduction
def inner(left: np.ndarray, right: np.ndarray) -> float:
    """Return Σ left × right."""
    total = 0.0
    for k in range(len(left)):
        total += left[k] * right[k]
    return total
