"""Say how each run would have drawn the topics, so that its curves follow from the model's own.

A run's version of topic k is its topic most like k. It is written as a blend of the model's topics:
topic j weighs the part of j's purest passages that are among that version's purest too. A run
that joins two topics thus gives each the curve of both, and neither keeps an event of its own.
"""

from collections.abc import Collection, Sequence

import numpy as np
from scipy import sparse

from topicdrift.evolution.discover.runs import Run, purest


def replicate_topics(
    shares: np.ndarray, loadings: np.ndarray, runs: Sequence[Run], exempt: Collection[int]
) -> list[sparse.csr_matrix]:
    """Return each run's weights, j x k, given the model's `shares` and `loadings` of the passages.

    The `exempt` topics, which the runs did not seek, stay as they are.
    """
    n_topics, own, replicates = len(loadings), purest(shares), []
    sizes = np.bincount(own[own >= 0], minlength=n_topics)
    stays = np.isin(np.arange(n_topics), list(exempt)) | (sizes == 0)
    for run in runs:
        both = (own >= 0) & (run.purest >= 0)
        entries = 1 / sizes[own[both]], (own[both], run.purest[both])
        overlap = sparse.csr_matrix(entries, (n_topics, len(run.loadings)))
        versions = overlap[:, (loadings @ run.loadings.T).argmax(axis=1)]
        replicates.append((versions.multiply(~stays) + sparse.diags(1.0 * stays)).tocsr())
    return replicates
