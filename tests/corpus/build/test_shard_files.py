import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from topicdrift.corpus.build.shard_files import assign_shards, dealt


@pytest.mark.parametrize(("millions", "n_shards"), [(1, 1), (7, 7), (25, 8), (100, 25)])
def test_a_huge_period_has_larger_shards(millions, n_shards):
    same = np.zeros(1000, int)
    assert assign_shards(same, same, same + 1000 * millions).max() + 1 == n_shards


@given(st.integers(0, 999), st.integers(1, 60))
def test_a_row_is_dealt_whole_into_even_passages_whatever_rows_are_beside_it(seed, most):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(1, 80, 6)
    counts = sparse.csr_matrix(rng.multinomial(lengths, np.full(9, 1 / 9)), dtype=np.int32)
    passages, row = dealt(counts, lengths, most)
    passages.resize(len(row), 9)
    for number, length in enumerate(lengths):
        own = passages[row == number].toarray()
        assert (own.sum(axis=0) == counts[number].toarray()).all()
        assert own.sum(axis=1).max() <= most and np.ptp(own.sum(axis=1)) <= 1
        alone, _ = dealt(counts[number], length[None], most)
        assert (alone.toarray() == own[:, : alone.shape[1]]).all()
