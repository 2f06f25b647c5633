"""What is no fit is never returned as one."""

import networkx as nx
import numpy as np
import pytest

from tests.graph.ergm.reference import school
from topicdrift import TopicdriftError
from topicdrift.graph import ERGM
from topicdrift.graph.ergm import monte_carlo
from topicdrift.graph.ergm.chains import MixedChains, Observation, stays_dense
from topicdrift.graph.ergm.terms import build_design, parse
from topicdrift.graph.readers.node_table import NodeTable
from topicdrift.runtime.tasks import workers

KARATE = nx.karate_club_graph()


def refused(message, terms, graph, nodes=None, **settings):
    model = ERGM(terms, n_jobs=1, **settings)
    with pytest.raises(TopicdriftError, match=message):
        model.fit(graph, nodes=nodes)
    assert not hasattr(model, "coef_")


@pytest.mark.parametrize(
    ("message", "terms", "graph", "values"),
    [
        ("infinite.* as edges rises", "edges", nx.complete_graph(5), None),
        ("infinite.* as mutual falls", "edges + mutual", nx.path_graph(5, nx.DiGraph), None),
        (r"as nodematch\(x\) falls", "edges + nodematch(x)", nx.path_graph(6), [0, 1] * 3),
        (
            r"as nodefactor\(x\)\[b\] falls",
            "edges + nodefactor(x)",
            nx.from_edgelist([(0, 1), (1, 2), (3, 3)]),
            list("aaab"),
        ),
        (r"edges rises and absdiff\(x\) falls", "edges + absdiff(x)", nx.path_graph(6), range(6)),
        (r"edges and nodecov\(x\) are collinear", "edges + nodecov(x)", nx.path_graph(4), [3] * 4),
        ("collinear", "edges + nodematch(x) + absdiff(x)", KARATE, [0, 1] * 17),
        (r"nodematch\(x\) is constant", "edges + nodematch(x)", KARATE, range(34)),
        ("tells no nodes apart", "edges + nodefactor(x)", KARATE, ["a"] * 34),
        ("each of 300 values", "nodefactor(x)", nx.path_graph(300), range(300)),
        ("mutual is for directed graphs", "edges + mutual", KARATE, None),
        ("use gwdegree", "edges + gwidegree(1)", KARATE, None),
        ("Use gwidegree", "edges + gwdegree(1)", KARATE.to_directed(), None),
    ],
)
def test_terms_without_an_estimate(message, terms, graph, values):
    refused(message, terms, graph, None if values is None else {"x": values})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("message", "terms", "graph"),
    [
        ("infinite.* as triangles falls", "edges + triangles", nx.cycle_graph(9)),
        (r"infinite.* gwdegree\(0.5\) rises", "edges + gwdegree(0.5)", nx.path_graph(10)),
        (r"infinite.* gwdegree\(0\) rises.* isolates", "edges + gwdegree(0)", nx.wheel_graph(30)),
        (r"infinite.* gwidegree\(0\) rises", "edges + gwidegree(0)", KARATE.to_directed()),
        (r"infinite.* edges falls and gwesp\(0\) rises", "edges + gwesp(0)", nx.wheel_graph(30)),
        (r"triangles and gwesp\(30\) are collinear", "edges + triangles + gwesp(30)", KARATE),
        ("degenerate.*Try gwesp", "edges + triangles", KARATE),
        ("is degenerate.* either about", "edges + triangles", nx.lollipop_graph(7, 3)),
    ],
)
def test_dependent_terms_without_an_estimate(message, terms, graph):
    refused(message, terms, graph)


@pytest.mark.slow
def test_a_model_is_degenerate_though_no_chain_would_find_out():
    """The complete graph has all the probability, far beyond the reach of any chain."""
    graph = nx.gnm_random_graph(300, 300, seed=0)
    for first in range(0, 24, 3):
        nx.add_cycle(graph, range(first, first + 3))
    refused("degenerate.*far denser graphs", "edges + triangles", graph)


@pytest.mark.slow
def test_chains_that_fill_the_graph_are_stopped(monkeypatch):
    monkeypatch.setattr(monte_carlo.Search, "_outweighed", lambda *_: False)
    refused("degenerate.*grow from its 78 edges", "edges + triangles", KARATE)


@pytest.mark.slow
@pytest.mark.parametrize(("triangles", "stays"), [(0.0, False), (0.3, True)])
def test_a_pushed_chain_finds_a_dense_phase_only_if_there_is_one(triangles, stays):
    design = build_design(parse("edges + triangles"), NodeTable(range(34), {}), False)
    observed = Observation(design, np.array(KARATE.edges))
    mixed = MixedChains([observed.ends], 1000)
    coef, push = np.array([-2.5, triangles]), np.array([0.0, 1.0])
    with workers(1) as pool:
        assert stays_dense(observed, coef, push, mixed, 0, pool) == stays


@pytest.mark.slow
def test_chains_that_have_not_mixed():
    refused(
        "not mixed.*within 300 sweeps. Raise max_sweeps",
        "edges + gwesp(0.5)",
        KARATE,
        max_sweeps=300,
    )


@pytest.mark.parametrize(
    "setting", [{"n_samples": 5}, {"max_sweeps": 0}, {"random_state": -1}, {"n_jobs": 0}]
)
def test_settings_are_checked(setting):
    with pytest.raises(TopicdriftError, match=next(iter(setting))):
        ERGM(**setting).fit(KARATE)


def test_a_refusal_leaves_no_earlier_fit():
    model = ERGM().fit(school(False)[0])
    with pytest.raises(TopicdriftError, match="infinite"):
        model.fit(np.ones((3, 3)))
    for method in (model.coefficients, model.simulate, model.goodness_of_fit):
        with pytest.raises(TopicdriftError, match="not fitted"):
            method()
