"""ExchangeableGraph on graphs whose bits are known, and the graphs that it draws."""

import networkx as nx
import numpy as np
import pytest

from tests.graph.exchangeable.planted_bits import bit_f1, planted_bits
from topicdrift import TopicdriftError
from topicdrift.graph import ExchangeableGraph

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def karate():
    return ExchangeableGraph().fit(nx.karate_club_graph())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("n_bits", "frequency", "given", "directed"),
    [(4, 0.5, None, False), (8, 0.15, None, True), (5, 0.25, 5, False)],
)
def test_planted_bits_and_their_probabilities_are_recovered(n_bits, frequency, given, directed):
    graph, bits = planted_bits(200, n_bits, frequency, 0.4, 0.01, directed=directed)
    model = ExchangeableGraph(given).fit(graph)
    assert model.n_bits_ == n_bits
    assert bit_f1(bits, model.bits_) > 0.97
    assert model.probabilities_ == pytest.approx([0.4] * n_bits, abs=0.07)
    assert model.background_ == pytest.approx(0.01, abs=0.005)
    assert (np.diff(model.bits_.sum(axis=0)) <= 0).all()


def test_a_random_graph_has_no_bit_and_a_forced_one_is_idle(caplog):
    graph = nx.gnm_random_graph(100, 300, seed=0)
    model = ExchangeableGraph().fit(graph)
    assert model.bits_.shape == (100, 0)
    assert "No bit explains enough" in caplog.text
    assert model.background_ == pytest.approx(nx.density(graph))
    assert ExchangeableGraph(2).fit(graph).probabilities_.tolist() == [0, 0]
    assert "no use for 2 of the 2 bits" in caplog.text


def test_simulated_graphs_are_simple_repeatable_and_as_dense(karate):
    graphs = karate.simulate(100)
    assert np.mean([graph.nnz for graph in graphs]) == pytest.approx(2 * 78, rel=0.04)
    assert set(graphs[0].data) == {1}
    assert not graphs[0].diagonal().any()
    assert (graphs[0] != karate.simulate()[0]).nnz == 0
    assert (graphs[0] != karate.simulate(random_state=1)[0]).nnz > 0
    densities = [graph.nnz / 300 / 299 for graph in karate.simulate(30, n_nodes=300)]
    assert np.mean(densities) == pytest.approx(78 / 561, rel=0.05)


def test_simulation_refuses_what_it_cannot_do(karate):
    with pytest.raises(TopicdriftError, match="not fitted"):
        ExchangeableGraph().simulate()
    with pytest.raises(TopicdriftError, match="n must be"):
        karate.simulate(0)
    with pytest.raises(TopicdriftError, match="n_nodes must be"):
        karate.simulate(n_nodes=1)
    with pytest.raises(TopicdriftError, match="Ask for fewer nodes"):
        karate.simulate(n_nodes=200_000)
