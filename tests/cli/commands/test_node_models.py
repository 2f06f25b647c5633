"""The commands latent, p1 and exchangeable."""

import networkx as nx
import polars as pl
import pytest

from topicdrift.graph import P1
from topicdrift.graph.readers.inputs import read_edges

pytestmark = pytest.mark.slow

HOSTILE = ["=1+1", "</script><b id=x>", "\x1b[31m" + "long " * 30]


@pytest.fixture
def edges(tmp_path):
    graph = nx.relabel_nodes(nx.barbell_graph(8, 0), dict(enumerate(HOSTILE, 6)))
    rows = [(str(a), str(b)) for a, b in graph.edges]
    rows += [(b, a) for a, b in rows[::3]] + [("alone", "alone")]
    pl.DataFrame(rows, ["source", "target"], orient="row").write_csv(tmp_path / "edges.csv")
    return tmp_path / "edges.csv"


def check_text(printed, nodes):
    assert "\x1b" not in printed
    assert "'=1+1" in nodes["node"]


def test_latent_writes_positions_and_a_page(run, edges, tmp_path):
    printed = run("latent", edges, "--dimensions", 4, "--directed", "--out", "new/out").out
    nodes = pl.read_csv("new/out/nodes.csv")
    check_text(printed, nodes)
    assert printed.startswith("17 nodes and 76 directed edges, placed in 4 dimensions.")
    assert max(map(len, printed.splitlines())) <= 80
    assert nodes.columns[3:] == [*(f"position_{k}" for k in range(1, 5)), "sender", "receiver"]
    assert nodes.row(-1) == ("alone", 0, "isolated", *[None] * 6)
    sides = (nodes["position_1"][:16] > 0).to_list()
    assert sides == [sides[0]] * 8 + [not sides[0]] * 8
    assert HOSTILE[1] not in (tmp_path / "new/out/latent.html").read_text(encoding="utf-8")


def test_p1_writes_the_estimators_numbers(run, edges):
    result = run("p1", edges, "--directed", "--out", "out")
    nodes, model = pl.read_csv("out/nodes.csv"), P1().fit(edges, directed=True)
    check_text(result.out, nodes)
    assert "no links out" in result.notices
    assert nodes.row(-1) == ("alone", 0, 0, *[None, None, "no links"] * 2)
    assert nodes["sender_error"][0] == pytest.approx(model.sender_error_[0], abs=1e-5)
    intercept, reciprocity = pl.read_csv("out/coefficients.csv").iter_rows(named=True)
    assert intercept["low"] is None
    middle = (reciprocity["low"] + reciprocity["high"]) / 2
    assert middle == pytest.approx(model.reciprocity_ - model.reciprocity_bias_)
    assert f"{model.reciprocity_:.3f}" in result.out
    undirected = run("p1", edges).out
    assert undirected.startswith("The beta model")
    assert "reciprocity" not in undirected


@pytest.mark.parametrize("direction", ["--directed", "--undirected"])
def test_exchangeable_writes_bits_and_a_graph_that_reads_back(run, edges, direction):
    printed = run("exchangeable", edges, direction, "--bits", 2, "--out", "out").out
    nodes = pl.read_csv("out/nodes.csv")
    check_text(printed, nodes)
    assert nodes.select("bit_0", "bit_1").sum_horizontal().to_list() == [1] * 16 + [0]
    assert pl.read_csv("out/bits.csv")["nodes"].to_list() == [8, 8]
    simulated = read_edges("out/simulated.csv").network()
    assert simulated.directed == (direction == "--directed")
    assert simulated.n_repeats == 0
    assert set(simulated.nodes) <= set(nodes["node"])


@pytest.mark.parametrize("command", ["latent", "p1", "exchangeable"])
def test_one_edge_is_enough_and_files_are_replaced_only_if_asked(run, tmp_path, command):
    (tmp_path / "one.csv").write_text("source,target\na,b\n")
    (tmp_path / "nodes.csv").write_text("mine")
    assert "--overwrite" in run(command, "one.csv", "--out", ".", status=2).err
    assert (tmp_path / "nodes.csv").read_text() == "mine"
    printed = run(command, "one.csv", "--directed", "--out", ".", "--overwrite").out
    assert "nan" not in printed.lower()
    assert pl.read_csv("nodes.csv")["node"].to_list() == ["a", "b"]
