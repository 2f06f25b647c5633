"""The sample in which topics are sought grows with a large corpus, up to a limit."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

import topicdrift as td
from topicdrift.evolution.discover import runs, starts
from topicdrift.evolution.plan import sampling


@pytest.mark.parametrize(("n_documents", "growth"), [(200, 1), (900, 3), (3000, 6)])
def test_runs_read_more_of_a_larger_corpus(monkeypatch, n_documents, growth):
    plan = replace(sampling.PLAN, sample_passages=150, large_corpus=300)
    monkeypatch.setattr(sampling, "PLAN", plan)
    monkeypatch.setattr(runs, "TUNING", replace(runs.TUNING, most_documents=60))
    sizes, cones = [], starts._cones

    def noted(passages, *others):
        sizes.append(passages.shape[0])
        return cones(passages, *others)

    monkeypatch.setattr(starts, "_cones", noted)
    rng = np.random.default_rng(0)
    words = rng.integers(30, size=(n_documents, 80)) + 30 * rng.integers(3, size=(n_documents, 1))
    counts = sparse.csr_matrix([np.bincount(row, minlength=90) for row in words])
    td.TopicEvolution(n_jobs=1).fit(counts)
    assert sizes == [60 * growth] * 5
