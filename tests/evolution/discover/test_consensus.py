"""The consensus keeps what most runs found, and `stability` says how well they agree."""

import numpy as np
import pytest
from scipy import sparse

import topicdrift as td
from tests.evolution.news import STEADY, articles, fit, topic_of
from tests.speeches import exports
from topicdrift.evolution.discover.consensus import agreed as passes
from topicdrift.evolution.discover.consensus import consensus, new_topics, run_prior, stability
from topicdrift.evolution.discover.runs import ComparisonSample, Run
from topicdrift.evolution.presets.paper import Matching

N_SUBJECTS, N_WORDS = 8, 10  # Subject s has the words from s × N_WORDS on.
PRIOR = run_prior(Matching("DM", None, None, None))


@pytest.fixture(scope="module")
def compared():
    rng = np.random.default_rng(0)
    subject = np.repeat(np.arange(N_SUBJECTS), 50)
    words = N_WORDS * subject[:, None] + rng.integers(N_WORDS, size=(len(subject), 12))
    passages = [np.bincount(row, minlength=N_SUBJECTS * N_WORDS) for row in words]
    return ComparisonSample(sparse.csr_matrix(passages), np.zeros(len(subject), np.int64))


def run_of(compared, *topics):
    """A run whose topics each consist of one subject, or of several in a list."""
    own = np.column_stack([np.isin(np.arange(N_SUBJECTS), topic) for topic in topics])
    counts = np.repeat(np.column_stack([50 * own, np.full(N_SUBJECTS, 10)]), N_WORDS, axis=0)
    counts = counts.astype(np.float32)
    return Run(sparse.csr_matrix(counts), compared.loadings(counts), None)


def agreed(compared, found, n_topics=None):
    """The main subject of each topic that the runs agree on."""
    counts = consensus([run_of(compared, *topics) for topics in found], compared, n_topics, PRIOR)
    return sorted(counts[:, :-1].argmax(axis=0) // N_WORDS)


FOUND = [[0, 1, 2, 3, 4], [4, 3, 2, 1, 0, 5], [1, 0, 3, 2, 4, 6], [2, 3, 0, 1, 4, 5], [3, 1, 0, 2]]


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
def test_what_most_runs_found_is_kept_in_whatever_order_they_list_it(compared, order):
    assert agreed(compared, FOUND[order]) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("n_topics", [4, 5, 6, 7])
def test_a_number_of_topics_takes_those_with_most_support(compared, n_topics):
    assert agreed(compared, FOUND, n_topics) == list(range(n_topics))


def test_more_topics_than_the_runs_found_in_all_are_refused(compared):
    with pytest.raises(td.TopicdriftError, match="7 topics in all, fewer than n_topics=8"):
        agreed(compared, FOUND, 8)


def test_two_subjects_that_one_run_confuses_stay_apart(compared):
    assert agreed(compared, [[[0, 1], 2, 3]] + [[0, 1, 2, 3]] * 4) == [0, 1, 2, 3]


def test_twins_become_one_topic(compared):
    assert agreed(compared, [[0, 1, 2, 0]] * 3) == [0, 1, 2]


def test_runs_with_nothing_in_common_still_give_a_topic(compared):
    assert len(agreed(compared, [[0, 1], [2, 3], [4, 5]])) == 1


def test_stability_is_high_only_for_what_the_runs_agree_on(compared):
    runs = [run_of(compared, *topics) for topics in FOUND]
    found = stability(run_of(compared, *range(N_SUBJECTS)).loadings, runs)
    assert ((found >= 0) & (found <= 1)).all()
    assert found[:4].min() > 0.8 > 0.5 > found[5:].max()


@pytest.fixture(scope="module")
def table():
    return articles(steady=[25] * 3, source="daily")


@pytest.mark.parametrize("runs", [None, 2, 3])
def test_plain_subjects_are_stable(table, runs):
    model = fit(table, runs=runs)
    assert sorted(topic_of(model, subject) for subject in STEADY) == [0, 1, 2, 3]
    assert model.topics()["stability"].is_between(0.8, 1).to_list() == [True] * 4


def test_topics_cut_out_of_noise_are_unstable():
    counts = np.random.default_rng(0).multinomial(30, np.full(200, 1 / 200), 300)
    assert td.TopicEvolution(6).fit(counts).topics()["stability"].is_between(0, 0.7).all()


@pytest.mark.parametrize("settings", [{"runs": 1}, {"preset": "paper"}])
def test_a_single_run_has_no_stability(table, settings, tmp_path):
    fit(table, **settings).save(tmp_path)
    model = td.load(tmp_path).partial_fit(articles(start=2003, source="daily", climate=[40]))
    assert model.runs == settings.get("runs")
    assert model.topics()["stability"].is_null().all()


@pytest.mark.parametrize("runs", [2, 7])
def test_the_number_of_threads_changes_nothing(table, runs):
    later = articles(start=2003, source="daily", climate=[40])
    one, three = (fit(table, runs=runs, n_jobs=n_jobs).partial_fit(later) for n_jobs in (1, 3))
    assert exports(one) == exports(three)


@pytest.mark.parametrize("runs", [0, -1, 2.5, "3", True, 10**6])
def test_a_bad_number_of_runs_is_named(table, runs):
    with pytest.raises(td.TopicdriftError, match=r"runs \(--runs\) must be"):
        fit(table, runs=runs)


def test_the_paper_preset_refuses_several_runs(table):
    with pytest.raises(td.TopicdriftError, match="single run"):
        fit(table, preset="paper", runs=3)


@pytest.mark.parametrize("room", [-1, 0, 1, 2])
def test_parts_of_a_known_topic_join_only_while_there_is_room(compared, room):
    known = run_of(compared, [0, 1, 2, 3], 4, 5, 6, 7).counts.toarray()
    found = run_of(compared, *range(N_SUBJECTS)).counts.toarray()
    newborn, joined = new_topics(found, known, compared, room)
    assert not len(newborn)
    assert len(joined) == max(room, 0)
    assert set(joined) <= {0, 1, 2, 3}


def test_of_topics_whose_words_are_no_surprise_the_least_alike_joins_first(compared):
    known = run_of(compared, [0, 1], 2).counts.toarray()
    found = run_of(compared, 0, 1, 2, 7).counts.toarray()
    assert np.concatenate(new_topics(found, known, compared, 1)).tolist() == [3]


@pytest.mark.parametrize(("added", "strayed"), [([4, 7, 5], [1, 2]), ([3, 4], []), ([], [])])
def test_an_added_topic_that_most_runs_lack_fails_the_test_of_a_fit(compared, added, strayed):
    runs = [run_of(compared, *topics) for topics in FOUND]
    loadings = run_of(compared, *range(N_SUBJECTS)).loadings[added]
    assert np.flatnonzero(~passes(loadings, runs)).tolist() == strayed
