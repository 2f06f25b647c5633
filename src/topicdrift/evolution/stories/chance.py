"""Tell a cluster from passages that happen to share a few words, by description length.

Among many passages, some always have terms in common, and clustering finds them. A cluster must
save more in describing its passages' terms than it costs to say which passages they are.

References
----------
Grünwald (2007). The Minimum Description Length Principle. MIT Press.
"""

import numpy as np
from scipy.special import gammaln, rel_entr

from topicdrift.evolution.stories import rows
from topicdrift.evolution.stories.joining import Summary
from topicdrift.evolution.tuning import STORIES


def saving(clusters: Summary, holding: np.ndarray, n_passages: int) -> np.ndarray:
    """Return the nats that each cluster saves. `holding` counts all passages with each term."""
    sizes, holders = clusters.moments[:, 0], clusters.holders
    middle, squares, _, length = clusters.moments[:, 1:].T / sizes
    cluster, everywhere = rows.entry_rows(holders), holding[holders.indices]
    size, seen = sizes[cluster], holders.data
    expected = size * (1 - (1 - everywhere / (n_passages + 1)) ** length[cluster])
    binomial = rel_entr(seen, expected) + rel_entr(size - seen, size - expected)
    by_term = binomial * (seen > expected) - np.log(holding.sum() / everywhere)

    # The passages are named by a window of time, and by which of its passages they are.
    window = np.clip(np.sqrt(12 * np.maximum(squares - np.square(middle), 0)), sizes, n_passages)
    choices = gammaln(window + 1) - gammaln(sizes + 1) - gammaln(window - sizes + 1)
    cost = STORIES.naming * (choices + np.log(n_passages / window))
    return np.asarray(rows.row_sums(holders, np.maximum(by_term, 0)) - cost)
