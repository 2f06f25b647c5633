"""The description length of a cluster, against the same sum written out."""

from math import comb, log

import numpy as np
import pytest
from scipy import sparse
from scipy.stats import binom

from topicdrift.evolution.stories.chance import saving
from topicdrift.evolution.stories.joining import Summary
from topicdrift.evolution.tuning import STORIES

HOLDING = np.array([8, 12, 900, 40_000])
N_PASSAGES = 50_000


def cluster(holders, window):
    """Six passages of ordinary length, spread evenly over `window` places."""
    moments = 6 * np.array([[1, 5000, 5000**2 + window**2 / 12, 0, 1]])
    return Summary(sparse.csr_matrix([holders], dtype=np.float32), moments)


def test_the_saving_is_the_likelihood_ratios_less_the_names():
    holders, expected = [6, 4, 2, 1], 0
    for seen, everywhere in zip(holders, HOLDING, strict=True):
        usual = everywhere / (N_PASSAGES + 1)
        ratio = binom.logpmf(seen, 6, max(seen / 6, usual)) - binom.logpmf(seen, 6, usual)
        expected += max(ratio - log(HOLDING.sum() / everywhere), 0)
    expected -= STORIES.naming * (log(comb(300, 6)) + log(N_PASSAGES / 300))
    assert saving(cluster(holders, 300), HOLDING, N_PASSAGES) == pytest.approx([expected], 1e-5)


def test_one_shared_term_makes_a_story_only_if_its_passages_are_close_in_time():
    close, scattered = (
        saving(cluster([6, 0, 0, 0], window), HOLDING, N_PASSAGES)[0] for window in (200, 40_000)
    )
    assert scattered < 0 < close
