"""Whole fits, against corpora whose topics and events are known."""

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from sklearn.decomposition import NMF

import topicdrift as td
from tests.evolution.truth import draw, lifelines
from tests.speeches import exports


def fit(truth, **settings):
    return td.TopicEvolution(period=1, **settings).fit(truth.counts, time=truth.time)


@pytest.fixture(scope="module")
def truth():
    return draw(lifelines())


@pytest.fixture(scope="module")
def model(truth):
    return fit(truth)


@pytest.mark.parametrize("seed", range(3))
def test_the_number_of_topics_and_every_event_are_found(seed):
    truth = draw(lifelines(), seed=seed)
    model = fit(truth, random_state=seed)
    assert model.active_.shape == truth.active.shape
    assert (model.active_[:, truth.ids(model)] == truth.active).all()


def test_mixtures_are_close_and_an_absent_topic_has_little_share(truth, model):
    mixtures = model.transform(truth.counts, time=truth.time)
    assert np.allclose(mixtures.sum(axis=1), 1)
    assert np.abs(mixtures[:, truth.ids(model)] - truth.mixtures).sum(axis=1).mean() < 0.25
    assert mixtures[~model.active_[truth.time]].mean() < 0.02


def test_shuffled_dates_leave_no_events(truth):
    shuffled = np.random.default_rng(0).permutation(truth.time)
    assert td.TopicEvolution(period=1).fit(truth.counts, time=shuffled).active_.all()


def test_a_period_without_documents_is_a_gap():
    truth = draw(np.ones((8, 5), bool))
    model = td.TopicEvolution(period=1).fit(**truth.rows(~np.isin(truth.time, [3, 4, 5])))
    assert model.periods_ == ["0", "1", "2", "6", "7"]
    assert model.active_.all()


def test_documents_without_structure_are_one_topic():
    assert fit(draw(np.ones((4, 1), bool), per_period=300)).active_.shape == (4, 1)


def test_very_short_texts_still_show_their_events():
    truth = draw(lifelines(), per_period=1000, length=7)
    model = fit(truth)
    assert model.active_.shape == truth.active.shape
    assert (model.active_[:, truth.ids(model)] == truth.active).all()


@pytest.mark.parametrize("with_time", [False, True])
def test_each_groups_topics_are_told(with_time):
    offered = np.array([[1, 1, 1, 1, 0, 0], [0, 0, 1, 1, 1, 1], [1, 0, 1, 0, 1, 0]], bool)
    truth = draw(np.ones((1 + with_time, 6), bool), per_period=900, length=80, offered=offered)
    time = {"time": truth.time} if with_time else {}
    model = td.TopicEvolution().fit(truth.counts, group=truth.group, **time)
    cells = model._fitted.cells()
    names = np.array(model._fitted.catalog.groups).astype(int)
    assert (cells.active[:, truth.ids(model)] == offered[names[cells.group]]).all()


def test_drifting_words_are_followed():
    rng = np.random.default_rng(0)
    time = np.repeat(np.arange(12), 200)
    topic = rng.integers(3, size=len(time))
    # Each topic has 20 steady words, and 10 more out of a window that slides on with time.
    words = rng.integers(30, size=(len(time), 40))
    words += 100 * topic[:, None] + (words >= 20) * 3 * time[:, None]
    counts = sparse.csr_matrix([np.bincount(row, minlength=300) for row in words])
    model = td.TopicEvolution(period=1).fit(counts, time=time)
    assert model.active_.shape == (12, 3)
    assert model.active_.all()
    first, last = model.topic_word("0"), model.topic_word("11")
    own = first[:, :100].sum(axis=1).argmax()
    assert first[own, 20:30].sum() > 0.2 > 0.05 > last[own, 20:30].sum()
    assert last[own, 53:63].sum() > 0.2 > 0.05 > first[own, 53:63].sum()


@pytest.mark.parametrize("preset", ["auto", "paper"])
def test_listed_words_occur_in_their_period_with_topic_words_probability(truth, preset):
    model = fit(truth, preset=preset)
    fitted, listed = model._fitted, model._fitted.top_words()
    for period, label in enumerate(model.periods_):
        own = listed.filter(pl.col("period") == period)
        assert set(own["topic"]) == set(np.flatnonzero(model.active_[period]))
        assert truth.counts[truth.time == period].sum(axis=0).A1[own["word"]].all()
        table = model.topic_word(label)
        assert np.allclose(table.sum(axis=1), 1)
        assert np.allclose(table[own["topic"], own["word"]], own["probability"], rtol=1e-4)
        topic = own["topic"][0]
        words = own.filter(pl.col("topic") == topic)["word"].to_numpy()
        assert np.allclose(fitted.word_curves(topic, words)[period], table[topic, words], rtol=1e-4)


@pytest.mark.parametrize("preset", ["auto", "paper"])
@pytest.mark.parametrize("n_topics", [1, 3, 8, 20])
def test_n_topics_is_exact(truth, preset, n_topics):
    model = fit(truth, preset=preset, n_topics=n_topics)
    assert model.active_.shape == (10, n_topics)
    assert model.active_.any(axis=0).all()
    assert model.active_.any(axis=1).all()


@pytest.mark.parametrize("preset", ["auto", "paper"])
def test_one_seed_gives_one_result_for_any_number_of_threads(truth, preset):
    given = {"time": truth.time, "group": np.arange(len(truth.time)) % 2}
    one, three = (
        td.TopicEvolution(period=1, preset=preset, n_jobs=n_jobs).fit(truth.counts, **given)
        for n_jobs in (1, 3)
    )
    assert exports(one) == exports(three)


def test_the_paper_preset_is_cosac_then_sdm():
    truth = draw(np.ones((4, 5), bool))
    model, matcher = fit(truth, preset="paper"), td.matching.SDM()
    normalised = truth.counts.toarray() / truth.counts.sum(axis=1).A
    for period in range(4):
        local = td.CoSAC(whiten=False).fit(truth.counts[truth.time == period]).components_
        ids = matcher.partial_fit(local, normalised[truth.time <= period].mean(axis=0)).assignment_
        assert set(np.flatnonzero(model.active_[period])) == set(ids)
        assert np.allclose(model.topic_word(period)[ids], matcher.topics_[ids], atol=1e-6)


@pytest.mark.parametrize("local_model", ["lda", "variational", "mixture", NMF(9, max_iter=500)])
def test_another_local_model_finds_the_same_topics(local_model):
    truth = draw(np.ones((2, 6), bool), per_period=300)
    assert len(truth.ids(fit(truth, local_model=local_model))) == 6


def test_the_minor_shares_of_mixed_texts_are_little_evidence_of_presence(truth):
    fitted = fit(truth, stories=False)._fitted
    adjusted, shares, active = fitted.timeline.adjusted, fitted.cells().sums, fitted.active
    assert adjusted[active].sum() > 0.7 * shares[active].sum()
    assert adjusted[~active].sum() < 0.5 * shares[~active].sum()
