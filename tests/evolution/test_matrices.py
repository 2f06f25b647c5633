"""Sums and maxima of sparse matrices, against dense ones."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from topicdrift.evolution.matrices import cluster_sums, leading_columns

seeds = st.integers(0, 2**32 - 1)


@given(seeds)
def test_cluster_sums_add_up_each_clusters_points(seed):
    rng = np.random.default_rng(seed)
    points, cluster = rng.poisson(0.5, (9, 6)), rng.integers(3, size=9)
    found = cluster_sums(sparse.csr_matrix(points), cluster, 4)
    np.testing.assert_array_equal(found, points.T @ np.eye(4)[cluster])


@given(seeds, st.floats(0, 1))
def test_leading_columns_are_the_first_greatest_of_positive_entries(seed, density):
    rng = np.random.default_rng(seed)
    matrix = sparse.csr_matrix(rng.integers(1, 4, (7, 4)) * (rng.random((7, 4)) < density))
    matrix.data -= 1  # which leaves zeros among the entries
    values = matrix.toarray()
    expected = np.where(values.any(axis=1), values.argmax(axis=1), -1)
    np.testing.assert_array_equal(leading_columns(matrix), expected)
