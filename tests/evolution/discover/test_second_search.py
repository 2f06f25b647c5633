"""Topics that cones miss are found, so that the others do not take their shares."""

from dataclasses import replace
from importlib.resources import files

import numpy as np
import polars as pl
import pytest
from scipy import sparse

import topicdrift as td
from tests.evolution.truth import blended
from topicdrift.evolution.discover import second_search


def fitted(truth, n_topics=None, **settings):
    model = td.TopicEvolution(n_topics, period=1, stories=False, **settings)
    return model.fit(truth.counts, time=truth.time)


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{}, {"n_topics": 20}, {"runs": 1}], ids=str)
def test_topics_under_the_noise_keep_their_trends(settings):
    truth = blended(20, alpha=40, n=7000, length=150)
    model = fitted(truth, **settings)
    assert model.topics().height == 20
    assert 0.9 < truth.trend_slope(model) < 1.12
    assert "runs" in settings or model.topics()["stability"].median() > 0.8


@pytest.mark.slow
def test_a_small_corpus_may_have_more_topics_than_cones_seek():
    truth = blended(60, alpha=3, n=2000, focus=0.01)
    model = fitted(truth)
    assert model.topics().height == 60
    assert 0.9 < truth.trend_slope(model) < 1.12


@pytest.mark.slow
def test_an_update_keeps_such_topics_and_adds_none():
    truth = blended(12, alpha=30, n=6000, length=150)
    model = td.TopicEvolution(period=1, stories=False).fit(**truth.rows(truth.time < 5))
    model.partial_fit(**truth.rows(truth.time == 5))
    assert model.topics().height == 12
    assert 0.9 < truth.trend_slope(model) < 1.15


@pytest.mark.slow
def test_words_that_come_and_go_in_all_topics_make_no_topic_and_no_event():
    truth, rng = blended(20, alpha=30, n=7000, length=150), np.random.default_rng(0)
    fashions = rng.dirichlet(np.full(4000, 0.05), 6)
    counts = truth.counts + sparse.csr_matrix(rng.multinomial(15, fashions[truth.time]))
    model = fitted(replace(truth, counts=counts))
    assert model.topics().height == 20
    assert model.events().is_empty()


@pytest.mark.parametrize(("n_topics", "n", "length", "seed"), [(3, 600, 40, 3), (5, 300, 60, 2)])
def test_the_eras_of_drifting_topics_are_not_taken_for_missed_ones(n_topics, n, length, seed):
    rng, time = np.random.default_rng(seed), np.repeat(np.arange(12), n)
    topic, words = (
        rng.integers(n_topics, size=len(time)),
        rng.integers(30, size=(len(time), length)),
    )
    words += 100 * topic[:, None] + (words >= 20) * 3 * time[:, None]
    counts = sparse.csr_matrix([np.bincount(row, minlength=100 * n_topics) for row in words])
    model = td.TopicEvolution(period=1, stories=False).fit(counts, time=time)
    assert model.topics().height == n_topics


def test_the_result_does_not_depend_on_the_workers():
    truth = blended(10, alpha=30, n=2500, length=120, n_words=2000)
    one, two = (fitted(truth, n_jobs=n_jobs) for n_jobs in (1, 2))
    assert one.topics().height == 10
    assert one.prevalence().equals(two.prevalence())


def prose(length):
    addresses = pl.read_parquet(files("topicdrift") / "data" / "addresses.parquet")
    words = " ".join(addresses["text"]).split()
    starts = length * np.random.default_rng(0).permutation(len(words) // length)[:3000]
    return [" ".join(words[start : start + length]) for start in starts]


def test_the_bursts_of_long_passages_cost_no_second_search(monkeypatch):
    sought = []
    monkeypatch.setattr(second_search, "factor_run", lambda *given: sought.append(given))
    assert td.TopicEvolution(stories=False).fit(prose(200)).topics().height > 8
    assert not sought


def test_factors_that_leave_the_bursts_unexplained_change_nothing(monkeypatch):
    before = td.TopicEvolution(stories=False).fit(texts := prose(90)).topics()
    sought, factor_run = [], second_search.factor_run

    def noted(*given):
        sought.append(factor_run(*given))
        return sought[-1]

    monkeypatch.setattr(second_search, "_seem_missed", lambda *_: True)
    monkeypatch.setattr(second_search, "factor_run", noted)
    assert td.TopicEvolution(stories=False).fit(texts).topics().equals(before)
    assert len(sought[0].loadings) > before.height
