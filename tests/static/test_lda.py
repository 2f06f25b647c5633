import pickle
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse
from scipy.special import gammaln
from sklearn.base import clone

from tests.static.corpora import paired, planted
from topicdrift import LDA, TopicdriftError
from topicdrift.static.solvers.problem import fastest_sampler

SAMPLERS = ["dense", "sparse", "alias"]
DISTRIBUTED = ["asynchronous", "hierarchical", "dcm"]
METHODS = [*SAMPLERS, "variational", *DISTRIBUTED]
COUNTS, TOPICS, SHARES = planted()


@pytest.mark.parametrize("method", METHODS)
def test_planted_topics_and_mixtures_are_found(method):
    model = LDA(5, method=method, n_iter=40).fit(COUNTS)
    order, error = paired(TOPICS, model.components_)
    assert error < 0.07
    assert np.abs(model.transform(COUNTS)[:, order] - SHARES).mean() < 0.035
    np.testing.assert_allclose(model.components_.sum(axis=1), 1)
    assert model.topic_sizes_.sum() == pytest.approx(COUNTS.sum())


def test_a_random_start_finds_them_too():
    model = LDA(5, init="random").fit(COUNTS)
    assert paired(TOPICS, model.components_)[1] < 0.07
    assert len(model.log_likelihood_) == 20 and model.log_likelihood_.argmin() == 0


@pytest.mark.parametrize("method", ["dense", "variational"])
def test_priors_are_learned_unless_given(method):
    alpha = np.array([0.1, 0.2, 0.4, 0.8])
    counts, topics, _ = planted(1500, alpha, n_words=300, beta=0.1)
    model = LDA(4, method=method, n_iter=100).fit(counts)
    np.testing.assert_allclose(model.alpha_[paired(topics, model.components_)[0]], alpha, rtol=0.2)
    # The mean-field bound favours sparse topics, so its beta lies below the truth.
    least = 0.05 if method == "variational" else 0.07
    assert least < model.beta_ < 0.13
    model = LDA(4, method=method, n_iter=12, alpha=alpha, beta=0.3).fit(counts)
    assert model.alpha_.tolist() == alpha.tolist() and model.beta_ == 0.3


def test_auto_goes_sparse_only_for_many_topics_and_rare_words():
    lengths, frequencies = np.full(10_000, 100.0), np.full(5000, 200.0)
    assert fastest_sampler(100, lengths, frequencies, 1) == "dense"
    assert fastest_sampler(2000, lengths, frequencies, 1) == "sparse"
    assert fastest_sampler(2000, np.tile(lengths, 100), 100 * frequencies, 1) == "dense"
    assert LDA(5, n_iter=1).fit(COUNTS).method_ == "dense"


class Elsewhere:
    """Like a cluster, it hands tasks copies of their arguments, and copies the results back."""

    def submit(self, function, *arguments):
        done = Future()
        done.set_result(
            pickle.loads(pickle.dumps(function(*pickle.loads(pickle.dumps(arguments)))))
        )
        return done


@pytest.mark.parametrize("method", METHODS)
def test_one_seed_gives_one_result_on_any_workers(method):
    def fit(**settings):
        return LDA(5, method=method, n_iter=12, n_shards=5, **settings).fit(COUNTS).components_

    alone = fit(n_jobs=1)
    np.testing.assert_array_equal(fit(n_jobs=3), alone)
    np.testing.assert_array_equal(fit(executor=Elsewhere()), alone)
    assert (fit(random_state=1) != alone).any()


def test_dask_gives_the_same_result():
    distributed = pytest.importorskip("distributed")
    settings = {"n_topics": 5, "n_iter": 4, "n_shards": 3}
    with distributed.Client(processes=False, n_workers=2, dashboard_address=None) as client:
        found = LDA(**settings, executor=client.get_executor(pure=False)).fit(COUNTS).components_
    np.testing.assert_array_equal(found, LDA(**settings).fit(COUNTS).components_)


def test_an_executor_is_shared_by_clones_and_left_out_of_pickles():
    with ThreadPoolExecutor(1) as executor:
        model = LDA(executor=executor)
        assert clone(model).executor is executor
        assert pickle.loads(pickle.dumps(model)).executor is None


@pytest.mark.parametrize("init", ["cosac", "random"])
def test_shards_cost_under_one_percent_of_perplexity(init):
    counts, _, _ = planted(2000, (0.15,) * 8, n_words=400)
    serial, sharded = (
        LDA(8, n_shards=n, init=init).fit(counts[:1500]).perplexity(counts[1500:]) for n in (1, 8)
    )
    assert sharded == pytest.approx(serial, rel=0.01)


def test_distributed_methods_cost_under_two_percent_on_a_sorted_corpus():
    counts = COUNTS[SHARES[:300].argmax(axis=1).argsort()]
    serial, *sharded = (
        LDA(5, method=method, n_iter=40, n_shards=n, n_jobs=1).fit(counts).perplexity(COUNTS[300:])
        for method, n in [("dense", 1), *((method, 8) for method in DISTRIBUTED)]
    )
    np.testing.assert_allclose(sharded, serial, rtol=0.02)


def test_averaging_lowers_perplexity():
    counts, _, _ = planted(900, (0.3,) * 10, n_words=500, length=40, beta=0.1)
    last, averaged = (
        LDA(10, n_iter=100, n_averaged=n).fit(counts[:400]).perplexity(counts[400:])
        for n in (1, 30)
    )
    assert averaged < last


@pytest.mark.parametrize("method", [*SAMPLERS, "variational", "asynchronous"])
def test_one_topic_is_the_smoothed_word_frequencies(method):
    model = LDA(1, method=method, n_iter=2, beta=0.5).fit(COUNTS)
    entries = np.asarray(COUNTS.sum(axis=0)).ravel() + 0.5
    np.testing.assert_allclose(model.components_[0], entries / entries.sum())
    evidence = (gammaln(entries) - gammaln(0.5)).sum() - gammaln(entries.sum()) + gammaln(0.5 * 150)
    assert model.log_likelihood_[-1] == pytest.approx(evidence)
    assert (model.transform(COUNTS) == 1).all()


def test_perplexity_of_even_words_is_their_number():
    even = np.full((20, 7), 3)
    assert LDA(1, n_iter=1).fit(even).perplexity(even) == pytest.approx(7)


@pytest.mark.parametrize("init", ["cosac", "random"])
@pytest.mark.parametrize("method", METHODS)
def test_empty_documents_unused_words_and_more_topics_than_documents(method, init):
    counts = np.array([[0, 0, 0, 0], [2, 0, 1, 0], [0, 0, 0, 0], [0, 0, 5, 0], [0, 0, 0, 0]])
    model = LDA(40, method=method, init=init, n_iter=25, n_shards=9).fit(counts)
    shares = model.transform(np.vstack([counts, [0, 3, 0, 0]]))
    assert model.components_.shape == (40, 4) and model.components_.min() > 0
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    np.testing.assert_allclose(shares[0], model.alpha_ / model.alpha_.sum())
    assert np.isfinite(model.log_likelihood_).all()


def test_counts_beyond_float32_stay_exact():
    big = 2**24 + 3
    model = LDA(1, n_iter=1, beta=1.0, init="random").fit(sparse.csr_matrix([[big, 1]]))
    assert model.topic_sizes_.tolist() == [big + 1]
    np.testing.assert_allclose(model.components_[0], np.array([big + 1, 2]) / (big + 3), rtol=1e-14)
    evidence = gammaln(big + 1) + gammaln(2) - gammaln(big + 3)
    assert model.log_likelihood_[0] == pytest.approx(evidence, abs=1e-5)


@pytest.mark.parametrize("method", SAMPLERS)
@pytest.mark.parametrize(
    ("value", "message"),
    [(-1, "Negative"), (np.nan, "NaN"), (np.inf, "infinity"), (0.37, "TF-IDF"), (1e12, "too many")],
)
def test_values_that_are_not_counts_are_named(method, value, message):
    with pytest.raises(TopicdriftError, match=message) as caught:
        LDA(2, method=method).fit(sparse.csr_matrix([[1, 0, 2], [0, 0, 0], [0, value, 1]]))
    assert value == 1e12 or "row 2, column 1" in str(caught.value)


@pytest.mark.parametrize(
    "setting",
    [
        {"n_topics": 0},
        {"n_topics": 70_000},
        {"n_topics": 2.5},
        {"method": "gibbs"},
        {"n_iter": 0},
        {"n_averaged": 201},
        {"alpha": 0},
        {"alpha": [1, 2]},
        {"beta": 1e-30},
        {"init": "kmeans"},
        {"n_shards": 0},
        {"n_jobs": 0},
        {"random_state": -1},
    ],
)
def test_a_wrong_setting_is_named(setting):
    with pytest.raises(TopicdriftError, match=next(iter(setting))):
        LDA(**setting).fit(COUNTS)
