"""The smoothing over periods, against a plain filter and against itself."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from topicdrift.evolution.smooth.smoothing import Smoother, Smoothing, carried, fading

seeds = st.integers(0, 2**32 - 1)


@given(seeds, st.integers(1, 7))
def test_weights_are_those_of_a_filter_run_each_way(seed, n_periods):
    rng = np.random.default_rng(seed)
    times = np.cumsum(rng.integers(0, 4, n_periods)).astype(float)
    masses = rng.integers(0, 3, (n_periods, 1)) * 1000.0
    smoothing = Smoothing(stiffness=1500, lasting=0.1)

    def filtered(order):
        """Each period's weight on arriving at the last of `order`."""
        weights = np.zeros(n_periods)
        for last, now in zip([order[0], *order], order, strict=False):
            if masses[now, 0]:
                held = weights @ masses[:, 0]
                weights /= 1 + abs(times[now] - times[last]) * held / 1500
            weights[now] = 1
        return weights

    for at in range(n_periods):
        left = np.maximum(filtered(range(at + 1)), filtered(range(n_periods - 1, at - 1, -1)))
        weights = smoothing.smoother(times, masses).weights(at)
        assert np.allclose(weights[:, 0], 0.1 + 0.9 * left)


def test_a_sleeping_topic_forgets_nothing():
    masses = np.array([[5000.0], [0], [0], [0]])
    smoothing = Smoothing(stiffness=1000)
    assert smoothing.smoother(np.arange(4.0), masses).weights(3)[0] == 1


@given(seeds, st.integers(1, 7))
def test_the_pasts_two_sums_give_the_weighted_counts(seed, n_closed):
    rng = np.random.default_rng(seed)
    times = np.cumsum(rng.integers(1, 4, n_closed + 3)).astype(float)
    counts = rng.integers(0, 500, (len(times), 4)).astype(float)  # one topic's, periods x words
    smoothing = Smoothing(stiffness=1500, lasting=0.1)
    whole = smoothing.smoother(times, counts.sum(axis=1, keepdims=True))
    expected = [whole.weights(at)[:, 0] @ counts for at in range(n_closed, len(times))]

    closed, own = counts[:n_closed], counts[n_closed:]
    faded, total = fading(whole.forward[:n_closed])[1:, 0] @ closed, closed.sum(axis=0)
    past = times[n_closed - 1], faded.sum(keepdims=True)
    later = smoothing.smoother(times[n_closed:], own.sum(axis=1, keepdims=True), past)
    stacked = np.vstack([total, faded, own])
    assert np.allclose([later.weights_with_past(at)[:, 0] @ stacked for at in range(3)], expected)
    entered = carried(sparse.csr_matrix(faded[:, None]), later.forward[0]).toarray()[:, 0] + own[0]
    assert np.allclose(entered, fading(later.forward[:1])[:, 0] @ stacked[1:3])


@given(seeds, st.integers(1, 9))
def test_the_recursion_weighs_the_periods_in_sight(seed, size):
    rng = np.random.default_rng(seed)
    (forward, backward, lasting), counts = rng.random((3, size)), rng.random((size, 4))
    ends = np.maximum.accumulate(np.arange(size) + rng.integers(1, 4, size)).clip(max=size)
    expected = [
        Smoother(forward[:end], backward[:end], lasting[at]).weights(at) @ counts[:end]
        for at, end in enumerate(ends)
    ]
    assert np.allclose(Smoother(forward, backward, lasting).smoothed(counts, ends), expected)
