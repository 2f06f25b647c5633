"""95% intervals on a mean share, with the document as the unit."""

import numpy as np

_Z = 1.959963984540054
# How many documents that use a topic the pooled dispersion is worth in one cell's estimate.
_PRIOR_DOCUMENTS = 4.0


def pooled_dispersion(documents: np.ndarray, sums: np.ndarray, squares: np.ndarray) -> float:
    """Variance of documents' shares as a fraction of its ceiling m(1 − m), over all cells.

    It is 1 if each document has one topic, and 1 / (1 + Σα) for Dirichlet mixtures whatever the
    topic's size, which is why topics can pool it. Without evidence it is 1, the cautious value.
    """
    scatter, ceiling = _scatter(documents, sums, squares)
    return float(min(1.0, (scatter.sum() + 1) / (ceiling.sum() + 1)))


def share_intervals(
    documents: np.ndarray, sums: np.ndarray, squares: np.ndarray, pooled: float
) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's interval with an effective sample size; documents [C], the rest [C, K].

    Shares are skewed, so a symmetric interval is too short above a small topic. A cell where few
    documents use the topic says little about its variance, and leans on `pooled`.
    """
    scatter, ceiling = _scatter(documents, sums, squares)
    prior = _PRIOR_DOCUMENTS * pooled
    dispersion = np.minimum(1.0, (scatter + prior * pooled) / (ceiling + prior))
    mean = np.clip(sums / documents[:, None], 0, 1)
    pull = _Z**2 * dispersion / documents[:, None]
    centre = (mean + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * (mean * (1 - mean) + pull / 4)) / (1 + pull)
    return np.clip(centre - reach, 0, mean), np.clip(centre + reach, mean, 1)


def _scatter(
    documents: np.ndarray, sums: np.ndarray, squares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Sums of squared deviations, and what they would be if every share were 0 or 1."""
    size = documents[:, None].astype(np.float64)
    mean = np.clip(sums / size, 0, 1)
    return np.maximum(0, squares - sums * mean), (size - 1) * mean * (1 - mean)
