import networkx as nx
import numpy as np
import pytest

from tests.graph.planted import as_table, event_f1, evolving
from topicdrift.graph import CommunityEvolution
from topicdrift.runtime.errors import TopicdriftError

SMALL = {"n_nodes": 360, "n_blocks": 6, "n_periods": 7, "degree": 24}


def fitted(rows, **settings):
    return CommunityEvolution(**{"n_jobs": 1, **settings}).fit(as_table(rows), time="period")


def cliques(*groups):
    return nx.compose_all(nx.complete_graph(group) for group in groups)


@pytest.mark.parametrize("idle", ["absent", "scattered", "background"])
def test_births_dormancies_and_returns_are_found(idle):
    rows, active, history = evolving(**SMALL, idle=idle)
    model = fitted(rows)
    assert model.active_.shape == active.shape
    assert event_f1(model, active, history) == 1


def test_a_thin_period_ends_no_community():
    rows, active, history = evolving(**SMALL)
    kept = ~np.isin(rows[:, 2], [0, 5]) | (np.random.default_rng(0).random(len(rows)) < 0.12)
    assert event_f1(fitted(rows[kept]), active, history) == 1


def test_the_result_does_not_depend_on_threads():
    rows = evolving(**SMALL)[0]
    assert (fitted(rows).labels_ == fitted(rows, n_jobs=2).labels_).all()


def test_a_real_merger_is_a_dormancy_and_a_split_a_return():
    a, b, c = range(14), range(14, 24), range(24, 36)
    graphs = {2001: cliques(a, b, c), 2002: cliques([*a, *b], c), 2005: cliques(a, b, c)}
    model = CommunityEvolution().fit(graphs)
    assert model.periods_ == ["2001", "2002", "2005"]
    assert model.events().rows() == [("2002", 2, "dormant"), ("2005", 2, "returned")]
    assert model.shares_.sum(axis=1) == pytest.approx(1)


def test_a_stray_period_is_left_out_and_named(caplog):
    steady = cliques(range(10), range(10, 20))
    model = CommunityEvolution(2).fit({2001: steady, 2002: nx.path_graph(2), 2003: steady})
    assert model.periods_ == ["2001", "2003"]
    assert model.events().is_empty()
    assert "too few edges to judge: 2002" in caplog.text


def test_dates_on_edges_are_binned():
    graph = nx.MultiGraph()
    for day in ("2020-01-05", "2020-02-11", "2020-04-30"):
        graph.add_edges_from(cliques(range(8), range(8, 16)).edges, sent=day)
    model = CommunityEvolution(period="quarter").fit(graph, time="sent")
    assert model.periods_ == ["2020-Q1", "2020-Q2"]


@pytest.mark.parametrize(
    ("time", "message"),
    [(None, "Name the edges' time"), ([1], "2 edges but 1 time"), ([1, None], "no usable time")],
)
def test_times_are_checked(time, message):
    with pytest.raises(TopicdriftError, match=message):
        CommunityEvolution().fit([(0, 1), (1, 2)], time=time)
