import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

from topicdrift.matching import DM, SDDM, SDM, simulate
from topicdrift.runtime.errors import TopicdriftError

UNIFORM = np.full(4, 0.25)
A, B, C, _ = np.eye(4)


def flat(periods):
    return np.concatenate([ids for groups in periods for ids in groups.values()])


def test_defaults_are_the_published_ones():
    assert SDM().get_params() == {"tau0": 2, "tau1": 1, "gamma0": 1}
    assert DM().get_params() == {"tau1": 2, "gamma0": 1}
    assert clone(SDDM()).get_params() == {"tau0": 4, "tau1": 2, "gamma0": 2}


@pytest.mark.parametrize("seed", range(3))
def test_sdm_recovers_simulated_trajectories(seed):
    truth, matcher = simulate(random_state=seed), SDM(tau0=12, tau1=12, gamma0=0.05)
    found = [matcher.partial_fit(topics, truth.reference).assignment_ for topics in truth.topics]
    assert adjusted_rand_score(np.concatenate(truth.assignments), np.concatenate(found)) > 0.95
    errors = np.abs(matcher.topics_[found[-1]] - truth.trajectories[-1, truth.assignments[-1]])
    assert errors.sum(axis=1).mean() < 0.15


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("matcher", "n_periods"), [(DM(tau1=8), 1), (SDDM(tau0=12, tau1=12, gamma0=0.05), 8)]
)
def test_groups_are_matched_as_simulated(seed, matcher, n_periods):
    truth, matcher = simulate(n_periods=n_periods, n_groups=6, random_state=seed), clone(matcher)
    found = [matcher.partial_fit(topics, truth.reference).assignment_ for topics in truth.topics]
    assert adjusted_rand_score(flat(truth.assignments), flat(found)) > 0.95
    assert matcher.topics_.sum(axis=1) == pytest.approx(1)


def test_a_dormant_topic_keeps_its_words_while_the_reference_moves_and_returns():
    matcher = SDM(tau0=8, tau1=8).partial_fit([A, B], UNIFORM)
    assert matcher.partial_fit([C, A], [0.4, 0.1, 0.3, 0.2]).assignment_.tolist() == [2, 0]
    assert matcher.partial_fit([], UNIFORM).assignment_.tolist() == []
    assert matcher.topics_ == pytest.approx(np.array([A, B, C]))
    matcher = pickle.loads(pickle.dumps(matcher))
    assert matcher.partial_fit([B], UNIFORM).assignment_.tolist() == [1]


def test_counts_sparse_input_and_new_words_are_accepted():
    matcher = SDM(tau0=8, tau1=8).partial_fit(sparse.csr_matrix([7 * A, 3 * B]), [[5, 5, 5, 5]])
    assert matcher.partial_fit(np.eye(5)[[4, 1]], np.ones(5)).assignment_.tolist() == [2, 1]
    with pytest.raises(TopicdriftError, match="not shrink"):
        matcher.partial_fit([A], UNIFORM)


def test_groups_may_come_and_go():
    matcher = SDDM(tau0=8, tau1=8, gamma0=0.5).partial_fit({"x": [A, B], "y": [B]}, UNIFORM)
    matcher.partial_fit({("z", 1): [C, A], "y": []}, UNIFORM)
    assert {g: ids.tolist() for g, ids in matcher.assignment_.items()} == {
        ("z", 1): [2, 0],
        "y": [],
    }


def test_dm_takes_groups_one_at_a_time():
    matcher = DM(tau1=8).partial_fit({"x": [A, B]}, UNIFORM).partial_fit({"y": [C, A]}, UNIFORM)
    assert {g: ids.tolist() for g, ids in matcher.assignment_.items()} == {"x": [0, 1], "y": [2, 0]}


def test_a_topic_that_is_the_whole_corpus_stays_one_topic():
    matcher = SDM()
    for _ in range(5):
        matcher.partial_fit([[0.7, 0.2, 0.1]], [0.7, 0.2, 0.1])
    assert matcher.topics_ == pytest.approx(np.array([[0.7, 0.2, 0.1]]))


@pytest.mark.parametrize(
    ("topics", "reference", "message"),
    [
        ([[1, 0]], UNIFORM, "4 columns"),
        (A, UNIFORM, "one row per topic"),
        ([A, -B], UNIFORM, "zero or more"),
        ([A * np.nan], UNIFORM, "finite"),
        ([A, 0 * B], UNIFORM, "row 1"),
        ([[1], [1, 2]], UNIFORM, "array of numbers"),
        ({"x": [A]}, UNIFORM, "array of numbers"),
        ([A], np.zeros(4), "above zero"),
        ([A], np.ones((2, 4)), "one number per word"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(topics, reference, message):
    for matcher, wrap in [(SDM(), lambda t: t), *((m(), lambda t: {"g": t}) for m in (DM, SDDM))]:
        before = pickle.dumps(matcher.partial_fit(wrap([A, B]), UNIFORM))
        with pytest.raises(TopicdriftError, match=message):
            matcher.partial_fit(wrap(topics), reference)
        assert pickle.dumps(matcher) == before


@pytest.mark.parametrize("value", [0, -1, np.inf, None, "2"])
@pytest.mark.parametrize("name", ["tau0", "tau1", "gamma0"])
def test_bad_settings_are_named(name, value):
    with pytest.raises(TopicdriftError, match=name):
        SDM(**{name: value}).partial_fit([A], UNIFORM)


@pytest.mark.parametrize("topics", [[A], {}])
def test_groups_must_be_a_mapping(topics):
    with pytest.raises(TopicdriftError, match="mapping"):
        DM().partial_fit(topics, UNIFORM)
