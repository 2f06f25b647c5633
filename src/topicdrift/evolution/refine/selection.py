"""Decide which candidate topics stay: twins are merged, and topics that only fit noise go."""

import numpy as np
from scipy import sparse

from topicdrift.evolution.discover.embedding import Embedding
from topicdrift.evolution.matrices import column_sums
from topicdrift.evolution.refine.tuning import REFINE


def select_topics(
    counts: sparse.csr_matrix,
    pairs: np.ndarray,
    replicated: np.ndarray,
    concentration: float,
    n_known: int,
    least: int,
    most: int,
) -> np.ndarray:
    """Return each topic's new id, or -1. The first `n_known` topics keep theirs.

    `counts` is words x topics, `pairs` comes from `topic_pairs`, and `replicated` marks the topics
    that several pools found. `concentration` is the total alpha of the sweeps. Between `least`
    and `most` topics remain.
    """
    masses = column_sums(counts)
    by_topic = counts.T.tocsr()
    embedded = Embedding.of([by_topic]).directions(by_topic)
    cosines = embedded @ embedded.T
    np.fill_diagonal(cosines, -1)
    # The chance that another token of a passage has the same topic as a given one.
    focus = pairs / np.maximum(masses, 1)
    typical = np.quantile(focus, 0.5, weights=masses, method="inverted_cdf")
    unfocused = min(1 / (concentration + 1), REFINE.most_prior_focus * typical)
    diffuse = focus < unfocused + REFINE.diffuse * (typical - unfocused)
    junk = (diffuse & ~replicated) | (masses < REFINE.least_tokens)

    ids = np.arange(len(masses))
    heir, alive = ids.copy(), np.ones(len(ids), bool)
    while alive.sum() > max(least, n_known, 1):
        # A topic can only be absorbed by a known or a larger one.
        stronger = alive & ((ids < n_known) | (masses >= masses[:, None]))
        closeness = np.where(stronger, cosines, -1)
        nearest = closeness.max(axis=1)
        removable = alive & (ids >= n_known)
        limit = np.where(replicated, REFINE.twin_cosine, REFINE.lone_twin_cosine)
        twin = removable & (nearest > limit)
        if twin.any():
            gone = int(np.where(twin, nearest, -1).argmax())
            heir[heir == gone] = closeness[gone].argmax()
        elif (removable & junk).any() or alive.sum() > most:
            worth = pairs * (1 - np.maximum(nearest, 0)) * ~junk + 1e-6 * focus
            gone = int(np.where(removable, worth, np.inf).argmin())
            heir[heir == gone] = -1
        else:
            break
        alive[gone] = False
    return np.where(heir < 0, -1, (np.cumsum(alive) - 1)[heir])


def topic_pairs(histogram: np.ndarray, mean_length: float, n_topics: int) -> np.ndarray:
    """Count each topic's pairs of tokens within a passage, per other token of a passage."""
    topic, count, passages = histogram.T
    return np.bincount(topic, passages * count * (count - 1.0), n_topics) / max(mean_length - 1, 1)
