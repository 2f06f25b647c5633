import numpy as np
import pytest

from topicdrift.corpus.build.shard_files import assign_shards


@pytest.mark.parametrize(("millions", "n_shards"), [(1, 1), (7, 7), (25, 8), (100, 25)])
def test_a_huge_period_has_larger_shards(millions, n_shards):
    same = np.zeros(1000, int)
    assert assign_shards(same, same, same + 1000 * millions).max() + 1 == n_shards
