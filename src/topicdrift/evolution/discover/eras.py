"""Recognise the eras of a topic whose wording drifts, which runs without dates find apart."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from topicdrift.evolution.discover.tuning import DISCOVER
from topicdrift.evolution.matrices import sum_rows


def joined(counts: np.ndarray, use: np.ndarray, period: np.ndarray) -> np.ndarray:
    """Add up the topics that are the same, and those that are eras of one."""
    one = (use @ use.T >= DISCOVER.same) | are_eras(counts, use, period)
    _, ids = connected_components(one, directed=False)
    return np.asarray(sum_rows(counts.T, np.append(ids, ids.max() + 1), ids.max() + 2).T)


def are_eras(counts: np.ndarray, use: np.ndarray, period: np.ndarray) -> np.ndarray:
    """Mark the pairs of topics that share much wording, and of which one follows the other.

    Related subjects, such as two sports, share as much, but at the same time. Two wars do so one
    after the other, but no passages between them use both. Mostly the same wording, as in
    the greetings of two decades, needs no such passages.
    """
    follows = shared_wording(counts, counts) * _succession(use, period)
    handed_over = use @ use.T >= DISCOVER.handover
    return np.asarray(follows >= np.where(handed_over, DISCOVER.era, DISCOVER.tie))


def shared_wording(counts: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return the cosines of √counts less the corpus's direction; both have a background last."""
    centre = np.sqrt(counts.sum(axis=1) / counts.sum())
    own = _directions(counts, centre)
    return np.asarray(own.T @ (own if others is counts else _directions(others, centre)))


def _directions(counts: np.ndarray, centre: np.ndarray) -> np.ndarray:
    roots = np.sqrt(np.maximum(counts[:, :-1] - 1, 0))  # A lone token is noise.
    roots -= np.outer(centre, centre @ roots)
    return np.asarray(roots / np.maximum(np.linalg.norm(roots, axis=0), 1e-9))


def _succession(use: np.ndarray, period: np.ndarray) -> np.ndarray:
    """Return |P(earlier) − P(later)| for a passage of each topic (Cliff's delta)."""
    keys, position = np.unique(period, return_inverse=True)
    # The fourth power leaves the passages that are mostly of the topic.
    weights = sum_rows(np.maximum(use, 0).T.astype(np.float64) ** 4, position, len(keys))
    weights /= weights.sum(axis=0)
    earlier = (np.cumsum(weights, axis=0) - weights).T @ weights
    return np.asarray(np.abs(earlier - earlier.T))
