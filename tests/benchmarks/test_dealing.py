"""Dealt histories and their scores, against results worked out by hand."""

import numpy as np
import polars as pl
import pytest

from benchmarks.corpora.dealing import PERIODS, Dealt, deal
from benchmarks.corpora.histories import Event, draw_rates, event_scores, events_of
from benchmarks.corpora.simulator import simulate, tracking
from benchmarks.events import recurring

ROWS = pl.DataFrame({"text": [f"text {n}" for n in range(6000)], "label": list("abcdef") * 1000})


def test_each_fate_is_given_equally_often():
    rates = draw_rates(np.random.default_rng(0), PERIODS, 12)
    events = events_of(rates > 0)
    fates = [tuple(event.begins for event in events if event.topic == k) for k in range(12)]
    assert sorted(fates) == sorted([(True,), (False,), (False, True), (True, False), (), ()] * 2)
    assert (rates.max(axis=0) == 4).sum() == 2


def test_a_label_has_texts_just_where_it_is_active():
    truth = deal(ROWS, 0)
    written = np.zeros_like(truth.active)
    written[truth.period, truth.label] = True
    assert (written == truth.active).all()
    assert truth.texts == ROWS["text"].to_list()
    assert truth.label.tolist() == list(range(6)) * 1000


def test_growth_makes_no_event():
    truth = deal(ROWS, 0, events=False, growth=4)
    sizes = np.bincount(truth.period)
    assert events_of(truth.active) == []
    assert sizes[-1] / sizes[0] == pytest.approx(4, rel=0.2)


def test_an_event_needs_its_subject_period_and_direction():
    true = [Event(3, 0, True), Event(5, 1, False), Event(7, 1, True), Event(2, 2, False)]
    right = [Event(3, 0, True), Event(3, 1, True)]  # Two topics of one subject
    wrong = [Event(6, 2, False), Event(7, 2, False), Event(2, 3, False)]
    scores = event_scores(true, right + wrong, np.array([0, 0, 1, -1]))
    assert scores == pytest.approx({"Precision": 2 / 5, "Recall": 1 / 4, "F1": 4 / 13})


def test_the_truth_under_other_ids_scores_perfectly():
    truth = deal(ROWS, 1)
    scores = truth.scores(5 - truth.label, truth.active[:, ::-1])
    assert scores == pytest.approx({"F1": 1, "Precision": 1, "Recall": 1, "NMI": 1, "Topics": 6})


def test_a_topic_stands_for_its_commonest_label():
    truth = Dealt([""] * 5, np.zeros(5, int), np.array([0, 1, 1, 0, 0]), np.ones((1, 2), bool))
    assert truth.subjects(np.array([0, 0, 0, 2, -1]), 3).tolist() == [1, -1, 0]


def test_fidelity_of_understated_shares():
    # Label 0 has true shares of 0 and 1/2, and label 1 the rest.
    period, label = np.array([0, 0, 1, 1]), np.array([1, 1, 0, 1])
    truth = Dealt([""] * 4, period, label, np.array([[False, True], [True, True]]))
    # Scaled, the true curves are (0, 1) and (4/3, 2/3), and these (1/2, 1) and (6/5, 4/5).
    scores = truth.fidelity(label, np.array([[0.25, 0.75], [0.5, 0.5]]))
    expected = {"Slope": 69 / 130, "Level while absent": 1 / 2, "Absolute error": 23 / 120}
    assert scores == pytest.approx(expected)


def test_an_event_recurs_in_a_similar_topic_whose_range_at_least_adjoins():
    correlation, names = np.array([[0.1, 0.6], [0.4, 0.0]]), ["earliest", "latest", "topic", "ends"]
    others = pl.DataFrame([(4, 6, 1, False), (4, 4, 0, False)], names, orient="row")
    rows = [(1, 3, 0, False), (8, 9, 0, False), (4, 4, 0, True), (4, 4, 1, False)]
    found = pl.DataFrame(rows, names, orient="row")
    assert recurring(found, others, correlation).tolist() == [True, False, False, False]


def test_simulated_shares_are_the_expected_mixtures():
    truth = simulate(words=50, topics=6, periods=8, documents=5000, length=1)
    means = truth.mixtures.toarray().reshape(8, 5000, 6).mean(axis=1)
    assert means == pytest.approx(truth.shares[:, 0], abs=0.02)
    assert (truth.shares == simulate(topics=6, periods=8, documents=1).shares).all()


def test_tracking_loses_the_presences_of_a_missing_topic():
    truth = simulate(topics=6, documents=1)
    assert tracking(truth, truth.topic_word, truth.active) == {"Lineage F1": 1, "Event F1": 1}
    found = truth.active[:, 1:]
    lineage = tracking(truth, truth.topic_word[:, 1:], found)["Lineage F1"]
    assert lineage == pytest.approx(2 * found.sum() / (found.sum() + truth.active.sum()))
