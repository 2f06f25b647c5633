"""The graph and its nodes' attributes, in each form."""

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.graph.ergm.reference import florentine, school
from topicdrift import TopicdriftError
from topicdrift.graph import ERGM
from topicdrift.graph.readers.inputs import read_edges

GRAPH, TABLE = florentine()
TERMS = "edges + nodecov(wealth)"
PATH = [("a", "b"), ("b", "c"), ("c", "d")]


@pytest.mark.parametrize(
    "form", ["polars", "lazy", "pandas", "index", "records", "csv", "parquet", "xlsx", "graph"]
)
def test_every_form_of_table_gives_one_fit(form, tmp_path):
    frame, graph = pl.DataFrame(TABLE).reverse(), list(GRAPH.edges)
    nodes = {
        "polars": frame,
        "lazy": frame.lazy(),
        "pandas": pd.DataFrame(TABLE),
        "index": pd.DataFrame({"Wealth": TABLE["wealth"]}, TABLE["family"]),
        "records": frame.to_dicts(),
        "graph": None,
    }.get(form, tmp_path / f"nodes.{form}")
    if form in ("csv", "parquet", "xlsx"):
        getattr(frame, f"write_{form.replace('xlsx', 'excel')}")(nodes)
    elif form == "graph":
        graph = GRAPH.copy()
        graph.add_nodes_from((name, {"wealth": wealth}) for name, wealth in frame.iter_rows())
    model = ERGM(TERMS).fit(graph, nodes=nodes)
    assert model.nodes_[-1] == "Pucci"
    assert model.coef_ == pytest.approx([-2.594929, 0.010546], abs=1e-6)


def test_rows_are_a_matrixs_nodes_in_order_unless_ids_say_otherwise():
    matrix, table = school(True)
    model, frame = ERGM("edges + absdiff(mark)"), pl.DataFrame(table)
    expected = model.fit(matrix, nodes=frame).coef_
    from_one, from_zero = (frame.with_row_index("id", offset) for offset in (1, 0))
    assert model.fit(matrix, nodes=from_one).coef_ == pytest.approx(expected)
    assert model.fit(matrix, nodes=from_zero.sort("sex")).coef_ == pytest.approx(expected)
    network = read_edges(matrix).network()
    assert model.fit(network, nodes=frame).coef_ == pytest.approx(expected)


def test_isolates_are_named_as_the_other_nodes_are(caplog):
    model = ERGM().fit([(2, 1), (1, 3)], nodes={"who": [4.0, 3.0, 2.0, 1.0]}, id="who")
    assert model.nodes_ == [2, 1, 3, 4]
    assert model.coef_ == pytest.approx([np.log(2 / 4)])
    assert "Added 1 isolate" in caplog.text


@pytest.mark.parametrize(
    ("values", "levels"),
    [
        ([10, 9, 100], ["10", "100"]),
        (["b", "NA", "a"], ["b", "NA"]),
        (pd.Categorical(["low", "high", "mid"], ["none", "mid", "low", "high"]), ["low", "high"]),
    ],
)
def test_the_first_level_is_the_base(values, levels):
    nodes = pd.DataFrame({"x": values}).iloc[np.arange(30) % 3]
    model = ERGM("edges + nodefactor(x)").fit(school(False)[0], nodes=nodes)
    assert model.terms_[1:] == [f"nodefactor(x)[{level}]" for level in levels]


@pytest.mark.parametrize(
    ("term", "rows", "message"),
    [
        ("nodecov(x)", "a,1 b, c,3 d,NA", "missing .* for 2 nodes: 'b', 'd'"),
        ("nodematch(x)", "a,u b,NA c,v d,u", "missing .* for 1 node: 'b'"),
        ("nodecov(x)", "a,1 b,old c,3 d,4", "must hold numbers, but has 'old'"),
        ("nodecov(x)", "a,1 b,inf c,3 d,4", "too large"),
        ("nodecov(y)", "a,1 b,2 c,3 d,4", "no attribute 'y'. They have 'id', 'x'"),
        ("nodecov(x)", "a,1 b,2 c,3 D,4", "no row for 1 node of the graph: 'd'"),
        ("nodecov(x)", "a,1 b,2 c,3 d,4 a,5", "several rows with the 'id' 'a'"),
        ("nodecov(x)", "a,1 b,2 c,3 d,4 ,5", "Row 5 .* has no 'id'"),
        ("nodecov(x)", "p,1 q,2 r,3", "has 3 rows, but the graph has 4 nodes"),
        ("nodecov(x)", "", "empty"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, term, rows, message):
    (tmp_path / "nodes.csv").write_text("\n".join(["id,x", *rows.split()]))
    with pytest.raises(TopicdriftError, match=message):
        ERGM(f"edges + {term}").fit(PATH, nodes=tmp_path / "nodes.csv")


@pytest.mark.parametrize(
    ("graph", "keywords", "message"),
    [
        (PATH, {}, "no attributes, so none called 'x'"),
        (PATH, {"id": "name"}, "which is not given"),
        (PATH, {"nodes": "nowhere.csv"}, "no file nowhere.csv"),
        (PATH, {"nodes": np.ones(4)}, "must be a data frame"),
        (PATH, {"nodes": {"x": [1, 2], "y": [1]}}, "unequal length"),
        (PATH, {"nodes": {"x": [1, 2, np.nan, 4]}}, "missing .* 'c'"),
        ([(2, 1), (1, 3)], {"nodes": {"x": [1, 2, 3]}}, "unclear which row"),
        (nx.Graph([(1, "1"), (1, 2)]), {"nodes": {"x": [1, 2]}, "id": "x"}, "written alike"),
    ],
)
def test_bad_arguments_are_refused(graph, keywords, message):
    with pytest.raises(TopicdriftError, match=message):
        ERGM("edges + nodecov(x)").fit(graph, **keywords)


def test_a_caveat_says_when_isolates_could_not_be_named():
    def caveat(graph, **keywords):
        return ERGM().fit(graph, **keywords).coefficients()["caveat"][0]

    assert "--nodes" in caveat(PATH)
    assert caveat(PATH, nodes={"id": list("abcd")}) is None
    assert caveat([*PATH, ("e", None)]) is None
    assert caveat(nx.Graph(PATH)) is None


def test_weights_repeats_and_loops_are_set_aside_with_a_notice(caplog):
    rows = [("a", "b", 1), ("b", "a", 1), ("b", "c", 90), ("c", "c", 1), ("c", "d", 0)]
    assert ERGM().fit(rows).coef_ == pytest.approx([np.log(2 / 4)])
    for words in ("weights aside", "1 repeated edge", "1 self-loop", "1 edge of weight zero"):
        assert words in caplog.text
    assert "Damped" not in caplog.text
