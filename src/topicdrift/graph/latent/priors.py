"""The priors of positions and effects: mixtures of round normals, learned along the way.

One normal would do for effects. On positions it would press the whole layout inwards, and so
crumple a ring or any other shape that bends easily.
"""

import numpy as np

_MEMORY = 0.7  # of the running sums, from one step to the next
_PRIOR_NODES = 4  # Each part's variance is drawn towards 1, as if by this many nodes.


class Mixture:
    """Fitted by online EM to the draws that it is asked about."""

    def __init__(self, values: np.ndarray, parts: np.ndarray) -> None:
        """Start from `values` [node, column], with each node in one of the `parts`."""
        shares = np.equal.outer(np.unique(parts), parts).astype(np.float32)
        self.sums = shares @ _features(values)

    def pull(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """Return the log density's gradient, each node's precision, and the log density."""
        counts, totals, squares = self.sums[:, :1] + 1e-6, self.sums[:, 1:-1], self.sums[:, -1:]
        n_columns, centres = values.shape[1], totals / counts
        scatter = np.maximum(squares - counts * np.square(centres).sum(axis=1, keepdims=True), 0)
        precisions = (counts + _PRIOR_NODES) / (scatter / n_columns + _PRIOR_NODES)
        heights = np.log(counts / counts.sum()) + n_columns / 2 * np.log(precisions)
        heights -= precisions * np.square(centres).sum(axis=1, keepdims=True) / 2
        slopes = np.hstack([heights, precisions * centres, -precisions / 2])
        features = _features(values)
        logs = slopes @ features.T
        top = logs.max(axis=0)
        shares = np.exp(np.maximum(logs - top, -40).astype(np.float32))
        density = shares.sum(axis=0)
        shares = (shares / density).astype(float)
        self.sums = _MEMORY * self.sums + (1 - _MEMORY) * shares @ features
        mixed = shares.T @ slopes[:, 1:]
        gradient = mixed[:, :-1] + 2 * mixed[:, -1:] * values
        log_density = float((top + np.log(density)).sum())
        return gradient.astype(np.float32), -2 * mixed[:, -1:].astype(np.float32), log_density

    def move(self, scale: float, shift: float) -> None:
        """Follow the values, which have been multiplied by `scale` and raised by `shift`."""
        counts, totals, squares = self.sums[:, :1], self.sums[:, 1:-1], self.sums[:, -1:]
        totals *= scale
        squares *= scale**2
        squares += shift * (2 * totals + shift * counts).sum(axis=1, keepdims=True)
        totals += shift * counts


def _features(values: np.ndarray) -> np.ndarray:
    """One, the values and their sum of squares, in which a normal's log density is linear."""
    features = np.ones((values.shape[1] + 2, len(values)))
    features[1:-1] = values.T
    features[-1] = np.square(features[1:-1]).sum(axis=0)
    return features.T
