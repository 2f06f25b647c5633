"""The static model that stands in for an encoder."""

import numpy as np
import pytest
from scipy import sparse

from topicdrift.corpus.embed import distilled
from topicdrift.corpus.embed.distilled import Distilled


@pytest.fixture
def counts():
    return sparse.csr_matrix(np.random.default_rng(0).multinomial(12, np.full(60, 1 / 60), 400))


def test_conjugate_gradients_give_the_exact_ridge_solution(counts):
    parts = distilled._parts(counts)
    targets = np.random.default_rng(1).normal(size=(400, 3)).astype(np.float32)
    targets[:, 2] = 0
    dense = parts.toarray()
    ridge = np.square(dense).sum(axis=1) * distilled._WORD_RIDGE * 400 / parts.nnz
    exact = dense.T @ np.linalg.solve(dense @ dense.T + np.diag(ridge), targets)
    assert distilled._ridge(parts, targets) == pytest.approx(exact, abs=1e-3)


def test_a_linear_encoder_is_recovered_also_for_new_words(counts):
    rng = np.random.default_rng(1)
    words, mapping = rng.normal(size=(60, 8)), np.linalg.qr(rng.normal(size=(8, 8)))[0]
    sample = counts[:, :50]
    model = Distilled.of(sample, distilled._parts(sample) @ words[:50] @ mapping, words[:50])
    found = model.extended(words[50:]).vectors(counts)
    wanted = distilled._parts(counts) @ words @ mapping
    assert np.corrcoef(found.ravel(), wanted.ravel())[0, 1] > 0.99
