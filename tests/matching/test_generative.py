"""The simulator against exact moments."""

import numpy as np
import pytest
from scipy.special import ive

from topicdrift.matching import simulate
from topicdrift.matching.generative import draw_near
from topicdrift.matching.sphere import to_sphere
from topicdrift.runtime.errors import TopicdriftError


def mean_cosine(n_words, tau):
    dimension = n_words - 1
    return ive(dimension / 2, tau) / ive(dimension / 2 - 1, tau)


@pytest.mark.parametrize(("n_words", "tau"), [(3, 2), (10, 0.1), (10, 30), (200, 150), (20, 1e7)])
def test_von_mises_fisher_draws_have_the_exact_mean(n_words, tau):
    mean = np.r_[1, -1, np.zeros(n_words - 2)] / 2**0.5
    draws = draw_near(np.tile(mean, (20_000, 1)), tau, np.random.default_rng(0))
    errors = draws.std(axis=0) / len(draws) ** 0.5
    assert np.all(np.abs(draws.mean(axis=0) - mean_cosine(n_words, tau) * mean) < 4.5 * errors)
    cosines = draws @ mean
    assert abs(cosines.mean() - mean_cosine(n_words, tau)) < 4 * cosines.std() / len(draws) ** 0.5
    assert np.abs(draws.sum(axis=1)).max() < 1e-9


def test_tau0_governs_drift_and_tau1_noise():
    truth = simulate(n_periods=200, n_words=20, tau0=100, tau1=30)
    paths = np.array([to_sphere(topics, truth.reference) for topics in truth.trajectories])
    observed = np.concatenate([to_sphere(topics, truth.reference) for topics in truth.topics])
    behind = np.concatenate([path[ids] for path, ids in zip(paths, truth.assignments, strict=True)])
    assert (paths[1:] * paths[:-1]).sum(-1).mean() == pytest.approx(mean_cosine(20, 100), abs=0.003)
    assert (observed * behind).sum(-1).mean() == pytest.approx(mean_cosine(20, 30), abs=0.015)


@pytest.mark.parametrize("layout", [{"n_periods": 4}, {"n_periods": 1, "n_groups": 4}])
def test_topic_counts_follow_the_indian_buffet(layout):
    draws = [simulate(n_words=3, gamma0=3, random_state=seed, **layout) for seed in range(400)]
    firsts = [draw.topics[0][0] if "n_groups" in layout else draw.topics[0] for draw in draws]
    totals = [draw.trajectories.shape[1] for draw in draws]
    assert np.mean([len(topics) for topics in firsts]) == pytest.approx(3, abs=0.3)
    assert np.mean(totals) == pytest.approx(3 * (1 + 1 / 2 + 1 / 3 + 1 / 4), abs=0.4)


def test_a_seed_repeats_and_bad_settings_are_named():
    assert np.array_equal(simulate().trajectories, simulate().trajectories)
    for name in ("n_periods", "n_groups", "n_words", "tau0", "gamma0", "group_concentration"):
        with pytest.raises(TopicdriftError, match=name):
            simulate(**{name: 0})
