import numpy as np
import pytest

from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.seeds import derive, generator, root_seed


def test_each_piece_of_work_has_its_own_repeatable_seed():
    paths = [(), (0,), (1,), (-1,), (0, 1), (1, 0), ("a",), ("b",), ("a", 0)]
    seeds = [derive(seed, *path) for seed in (0, 1, 2**70) for path in paths]
    assert len(set(seeds)) == len(seeds)
    assert all(0 <= seed < 2**63 for seed in seeds)
    assert generator(5, "a", np.int64(2)).random() == generator(5, "a", 2).random()


def test_random_state_is_read_as_in_scikit_learn():
    assert root_seed(np.int64(7)) == 7
    for make in (np.random.RandomState, np.random.default_rng):
        assert root_seed(make(1)) == root_seed(make(1)) != root_seed(make(2))
    assert len({root_seed(None) for _ in range(5)}) > 1


@pytest.mark.parametrize("bad", [-1, 0.5, "0", True])
def test_a_bad_seed_is_named(bad):
    with pytest.raises(TopicdriftError, match="random_state"):
        root_seed(bad)
