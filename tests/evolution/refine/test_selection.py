"""Which candidate topics are merged, dropped and kept."""

import numpy as np
import pytest
from scipy import sparse

from topicdrift.evolution.refine.selection import select_topics


@pytest.fixture
def five_topics():
    """Three sound topics, a twin of topic 0, and a diffuse one."""
    rows = np.zeros((5, 40), np.float32)
    for topic, (first, count) in enumerate([(0, 90), (10, 80), (20, 70), (0, 30), (30, 40)]):
        rows[topic, first : first + 10] = count
    return sparse.csr_matrix(rows.T), rows.sum(axis=1) * [0.3, 0.3, 0.3, 0.3, 0.05]


@pytest.mark.parametrize(
    ("replicated", "n_known", "least", "most", "new_ids"),
    [
        (False, 0, 1, 99, [0, 1, 2, 0, -1]),
        (True, 0, 1, 99, [0, 1, 2, 0, 3]),
        (False, 0, 5, 5, [0, 1, 2, 3, 4]),
        (True, 0, 2, 2, [0, 1, -1, 0, -1]),
        (False, 4, 1, 99, [0, 1, 2, 3, -1]),
    ],
)
def test_twins_merge_and_junk_goes(five_topics, replicated, n_known, least, most, new_ids):
    chosen = select_topics(*five_topics, np.full(5, replicated), 20, n_known, least, most)
    assert chosen.tolist() == new_ids
