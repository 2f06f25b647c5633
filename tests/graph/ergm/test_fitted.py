"""What a fitted model gives: graphs, goodness of fit and probabilities."""

import pickle

import networkx as nx
import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from sklearn.base import clone

from tests.graph.ergm import enumeration as plain
from tests.graph.ergm.reference import school
from topicdrift.graph import ERGM
from topicdrift.graph.ergm import exact, goodness

pytestmark = pytest.mark.slow  # They compile.
FIVE, FOUR = "01 02 12 23 34", "01 10 12 02 23 30"


def fitted(terms, n, edges, directed):
    matrix = plain.from_edges(n, edges, directed)
    return ERGM(terms, n_samples=400, n_jobs=1).fit(matrix, nodes=plain.attributes(n)), matrix


@pytest.mark.parametrize(
    ("terms", "n", "edges", "directed", "block"),
    [
        ("edges + nodematch(side)", 5, "01 02 23 34", False, 1000),
        ("edges + absdiff(age)", 5, FIVE, False, 12),
        ("edges + nodematch(side)", 4, FOUR, True, 1000),
        ("edges + mutual + nodecov(age)", 4, FOUR, True, 12),
        ("edges + gwesp(0.5)", 5, FIVE, False, 1000),
    ],
)
def test_simulated_graphs_follow_the_model(monkeypatch, terms, n, edges, directed, block):
    monkeypatch.setattr(exact, "_BLOCK", block)
    model, _ = fitted(terms, n, edges, directed)
    graphs = np.array([matrix.toarray() for matrix in model.simulate(600)])
    assert set(graphs.ravel()) == {0, 1}
    assert not graphs[:, range(n), range(n)].any()
    drawn = plain.statistics(terms, graphs, directed)
    mean, covariance = plain.moments(terms, n, directed, model.coef_)
    assert (abs(drawn.mean(axis=0) - mean) < 4 * np.sqrt(np.diag(covariance) / 600)).all()
    assert drawn.var(axis=0) == pytest.approx(np.diag(covariance), rel=0.2)
    assert abs(graphs.mean(axis=0) - graphs.mean(axis=0).T).max() < 0.12


def test_a_link_has_its_probability_given_the_rest():
    terms = "edges + mutual + triangles"
    model, matrix = fitted(terms, 4, FOUR, True)
    for pair in [(0, 1), (2, 0), (1, 3)]:
        both = np.array([matrix, matrix])
        both[:, *pair] = 1, 0
        odds = np.subtract(*plain.statistics(terms, both, True)) @ model.coef_
        assert model.predict_links([pair]) == pytest.approx([expit(odds)])


def test_one_seed_gives_one_result_whatever_the_threads():
    graph, model = nx.karate_club_graph(), ERGM("edges + gwesp(0.25)", n_samples=100, n_jobs=1)
    one, three = model.fit(graph), clone(model).set_params(n_jobs=3).fit(graph)
    three = pickle.loads(pickle.dumps(three))
    assert one.coefficients().equals(three.coefficients())
    assert one.goodness_of_fit(6).equals(three.goodness_of_fit(6))
    assert (one.simulate()[0] != three.simulate()[0]).nnz == 0
    assert (one.simulate()[0] != one.simulate(random_state=1)[0]).nnz > 0
    assert (clone(model).set_params(random_state=1).fit(graph).coef_ != one.coef_).all()


def test_the_observed_counts_are_those_of_r():
    matrix, _ = school(True)
    table = ERGM().fit(matrix).goodness_of_fit(5).filter(pl.col("observed") > 0)
    counts = dict(table.group_by("statistic").agg("observed").iter_rows())
    assert counts["shared partners"] == [52, 19, 1]
    assert counts["distance"] == [72, 132, 158, 158, 110, 80, 37, 8, 1]
    assert counts["unreachable"] == [114]
    for name, axis in (("in-degree", 0), ("out-degree", 1)):
        assert counts[name] == np.unique(matrix.sum(axis), return_counts=True)[1].tolist()


def test_goodness_of_fit_finds_what_a_model_lacks():
    clustered, random = nx.watts_strogatz_graph(60, 6, 0.1, 0), nx.gnm_random_graph(60, 180, 0)
    bad, good = (ERGM().fit(graph).goodness_of_fit() for graph in (clustered, random))
    alone = bad.filter(statistic="shared partners", value=0).row(0, named=True)
    assert alone["observed"] < alone["low"] < alone["mean"] < alone["high"]
    assert alone["p"] == 2 / 101
    assert (good["p"] < 0.05).mean() < 0.1
    assert good.filter(statistic="degree")["mean"].sum() == pytest.approx(60)


def test_a_large_graphs_distances_come_from_some_nodes(monkeypatch, caplog):
    monkeypatch.setattr(goodness, "_MOST_NODES", 100)
    monkeypatch.setattr(goodness, "_WORDS_AT_ONCE", 1)
    table = ERGM().fit(nx.cycle_graph(301)).goodness_of_fit(1)
    assert table.filter(statistic="distance")["observed"].to_list() == pytest.approx([301] * 150)
    assert "estimated from 256 nodes" in caplog.text
