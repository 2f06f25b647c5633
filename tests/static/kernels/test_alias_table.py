import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from topicdrift.static.kernels.alias_table import alias_table
from topicdrift.static.kernels.random import below, next_bits, random_state


@settings(derandomize=True, deadline=None)
@given(st.lists(st.just(0.0) | st.floats(1e-6, 1e6), min_size=1, max_size=40).filter(any))
def test_a_table_holds_exactly_its_weights(weights):
    weights = np.array(weights)
    keep, alias = alias_table(weights)
    keep = np.clip(keep, 0, 1)
    held = (keep + np.bincount(alias, 1 - keep, len(weights))) / len(weights)
    np.testing.assert_allclose(held, weights / weights.sum(), atol=1e-12)
    assert not held[weights == 0].any()


def test_whole_numbers_are_drawn_evenly():
    state = random_state(0)
    even = np.bincount([below(state, 5) for _ in range(20_000)]) / 20_000
    np.testing.assert_allclose(even, [0.2] * 5, atol=0.012)


def test_the_generator_is_splitmix64():
    mask, counter, state = 2**64 - 1, 7, np.array([7], np.uint64)
    for _ in range(3):
        bits = counter = (counter + 0x9E3779B97F4A7C15) & mask
        bits = ((bits ^ bits >> 30) * 0xBF58476D1CE4E5B9) & mask
        bits = ((bits ^ bits >> 27) * 0x94D049BB133111EB) & mask
        assert next_bits(state) == bits ^ bits >> 31
