"""Forward-backward, against a sum over every path through the chain."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import nbinom

from topicdrift.evolution.activity.hidden_chain import chains, posterior
from topicdrift.evolution.activity.tuning import ACTIVITY


def enumerated(counts, expected, bias, move_cost):
    """One series' present, appears and vanishes, and its log likelihood."""
    floors, levels, firsts, steps = chains(move_cost)
    paths = np.array(list(product(range(1 + len(levels)), repeat=len(counts))))
    chance = np.zeros(len(paths))
    for floor, first, step in zip(floors, firsts, steps, strict=True):
        means = np.append(floor, levels)[paths] * expected
        emitted = nbinom.pmf(counts, ACTIVITY.shape, ACTIVITY.shape / (ACTIVITY.shape + means))
        emitted *= np.exp(-bias * (paths == 0))
        prior = first[paths[:, 0]] * step[paths[:, :-1], paths[:, 1:]].prod(axis=1)
        chance += prior * emitted.prod(axis=1) / len(floors)
    present = paths > 0
    before = np.column_stack([present[:, 0], present[:, :-1]])
    marks = present, present & ~before, before & ~present
    return [chance @ own / chance.sum() for own in marks], np.log(chance.sum())


def drawn(seed, shape):
    rng = np.random.default_rng(seed)
    expected = rng.choice([0.5, 4.0, 30.0], shape)
    return rng.poisson(expected * rng.choice([0.02, 1], shape)), expected, rng.normal(0, 2, shape)


@pytest.mark.parametrize("move_cost", [ACTIVITY.move_cost, ACTIVITY.wary_cost])
@pytest.mark.parametrize("seed", range(3))
def test_each_series_and_topic_has_the_posterior_of_its_own_paths(seed, move_cost):
    starts = np.array([0, 3, 4, 7, 9])
    given = drawn(seed, (starts[-1], 2))
    found, _ = posterior(*given, starts, move_cost)
    for series, topic in np.ndindex(len(starts) - 1, 2):
        own = slice(*starts[series : series + 2]), topic
        wanted, _ = enumerated(*(values[own] for values in given), move_cost)
        told = [found.present[own], found.appears[own], found.vanishes[own]]
        np.testing.assert_allclose(told, wanted, atol=1e-8)


def test_likelihoods_compare_two_accounts_of_the_same_counts_exactly():
    counts, expected, bias = drawn(0, (4, 2))
    counts[:, 1] = counts[:, 0]
    _, fit = posterior(counts, expected, bias, np.array([0, 4]))
    wanted = [
        enumerated(counts[:, k], expected[:, k], bias[:, k], ACTIVITY.move_cost)[1] for k in (0, 1)
    ]
    assert np.diff(fit[0]) == pytest.approx(np.diff(wanted))


def test_the_chains_probabilities_sum_to_one():
    _, _, first, steps = chains(ACTIVITY.move_cost)
    np.testing.assert_allclose(first.sum(axis=1), 1)
    np.testing.assert_allclose(steps.sum(axis=2), 1)


def test_a_topic_of_which_nothing_is_expected_is_absent():
    nothing = np.zeros((3, 1))
    found, _ = posterior(nothing, nothing, nothing, np.array([0, 3]))
    assert not found.present.any()


def test_a_long_series_of_large_counts_does_not_underflow():
    counts = np.repeat([0, 10**6, 0], 1000)[:, None]
    found, fit = posterior(counts, np.full(counts.shape, 1e6), 0 * counts, np.array([0, 3000]))
    np.testing.assert_allclose(found.present, counts > 0, atol=1e-6)
    assert np.isfinite(fit).all()
