"""In a two-mode graph, only the pairs between the sides can link."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import softmax

from tests.graph.ergm import enumeration as plain
from tests.graph.readers.reading import written
from topicdrift import TopicdriftError
from topicdrift.graph import ERGM, P1, ExchangeableGraph, LatentSpace, score_links
from topicdrift.graph.ergm import diagnostics
from topicdrift.graph.ergm.chains import Chain, Observation
from topicdrift.graph.ergm.terms import build_design, parse
from topicdrift.graph.readers.inputs import read_edges
from topicdrift.graph.readers.node_table import NodeTable

WOMEN = nx.davis_southern_women_graph()  # 18 women at 14 events, with 89 edges
PAIRS = list(WOMEN.edges)
MATRIX = nx.bipartite.biadjacency_matrix(WOMEN, WOMEN.graph["top"], WOMEN.graph["bottom"])
ODDS = np.log(89 / (18 * 14 - 89))


def test_every_form_gives_the_odds_between_the_sides(tmp_path):
    frame = pd.DataFrame(MATRIX.toarray(), WOMEN.graph["top"], WOMEN.graph["bottom"])
    entries = np.transpose(MATRIX.nonzero()) + 1
    texts = {
        "konect": "% bip unweighted\n" + "".join(f"{i} {j}\n" for i, j in entries),
        "edges.net": "*Vertices 32 18\n*Edges\n" + "".join(f"{i} {j + 18}\n" for i, j in entries),
        "arcs.net": "*Vertices 32 18\n*Arcs\n" + "".join(f"{i} {j + 18}\n" for i, j in entries),
        "matrix.csv": frame.to_csv(),
    }
    graphs = [WOMEN, WOMEN.to_directed(), PAIRS, MATRIX, MATRIX.toarray(), frame]
    graphs += [written(tmp_path, name, text) for name, text in texts.items()]
    bare = nx.Graph(WOMEN)
    bare.graph.clear()
    for kind in ("gml", "graphml", "gexf"):
        getattr(nx, f"write_{kind}")(bare, tmp_path / kind)
        graphs.append(tmp_path / kind)
    for graph in graphs:
        assert ERGM().fit(graph).coef_ == pytest.approx([ODDS])


def test_a_graph_that_merely_has_no_odd_cycle_is_one_mode():
    for graph in (
        nx.grid_2d_graph(5, 5),
        list(nx.path_graph(30).edges),
        list(nx.star_graph(30).edges),
    ):
        assert read_edges(graph).sides is None


def test_an_isolate_needs_a_side():
    nodes = {"id": [*WOMEN, "Ann"], "kind": ["woman"] * 18 + ["event"] * 14 + ["woman"]}
    assert ERGM().fit(PAIRS, nodes=nodes).coef_ == pytest.approx([np.log(89 / (19 * 14 - 89))])
    with pytest.raises(TopicdriftError, match="which side these isolates are on: 'Ann'"):
        ERGM().fit(PAIRS, nodes={"id": nodes["id"]})


@pytest.mark.parametrize(
    ("model", "directed", "message"),
    [
        (ERGM("edges + gwesp(0.5)"), None, "can have no triangle"),
        (ERGM("edges + mutual"), True, "all leave one side"),
        *((kind(), None, "two-mode") for kind in (P1, LatentSpace, ExchangeableGraph)),
    ],
)
def test_what_would_be_wrong_is_refused(model, directed, message):
    with pytest.raises(TopicdriftError, match=message):
        model.fit(PAIRS, directed=directed)


@pytest.mark.slow
@pytest.mark.parametrize("terms", ["edges", "edges + gwdegree(1.5)"])
def test_draws_and_predictions_keep_to_the_sides(terms):
    model = ERGM(terms, n_samples=100, n_jobs=1).fit(PAIRS, directed=True)
    women = np.isin(model.nodes_, WOMEN.graph["top"])
    total = sum(model.simulate(50), sparse.csr_array((32, 32))).toarray()
    assert total[women][:, ~women].sum() == total.sum() == pytest.approx(50 * 89, rel=0.06)
    chances = model.predict_links([PAIRS[0], PAIRS[0][::-1], ("E1", "E2")])
    assert (chances > 0).tolist() == [True, False, False]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("n", "directed", "terms"),
    [
        (5, False, "edges + nodematch(side) + absdiff(age) + gwdegree(0.4)"),
        (4, True, "edges + nodecov(age) + mutual + gwidegree(0.4) + gwodegree(1.5)"),
    ],
)
def test_the_chain_and_the_bound_agree_with_all_two_mode_graphs(n, directed, terms):
    sides = np.isin(range(n), [1, 4])
    design = build_design(parse(terms), NodeTable(range(n), plain.attributes(n)), directed, sides)
    observed = Observation(design, np.array([[0, 1], [1, 2]]))
    within = (plain.all_graphs(n, directed) * (sides[:, None] == sides)).any(axis=(1, 2))
    table = plain.all_statistics(terms, n, directed)[~within]
    coef = np.random.default_rng(0).normal(0, 0.4, table.shape[1])
    draws = Chain(observed, observed.ends, 1).draw(coef, 20_000, 30)[:, :-1] + observed.statistics
    errors = draws.std(axis=0) / np.sqrt(diagnostics.effective_sizes(draws[None]))
    assert (abs(draws.mean(axis=0) - softmax(table @ coef) @ table) < 4 * errors).all()

    density = diagnostics._DENSITIES[-5]
    chances = density ** table[:, 0] * (1 - density) ** (design.n_dyads - table[:, 0])
    means, entropies = diagnostics._random_graphs(design, np.arange(n))
    assert np.allclose(means[-5], chances @ table)
    assert np.isclose(entropies[-5], -chances @ np.log(chances))


@pytest.mark.slow
@pytest.mark.parametrize("directed", [False, True])
def test_held_out_non_links_lie_between_the_sides(directed):
    scores = score_links(PAIRS, ERGM(), directed=directed).filter(model="ERGM").row(0, named=True)
    share = 89 / (18 * 14)
    assert scores["auc"] == 0.5
    assert scores["log_loss"] == pytest.approx(
        -share * np.log(share) - (1 - share) * np.log1p(-share)
    )
