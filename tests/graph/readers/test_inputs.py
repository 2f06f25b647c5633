import gzip

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from tests.graph.readers.reading import edges_of, written
from topicdrift.graph.readers.inputs import read_edges
from topicdrift.graph.readers.options import Options
from topicdrift.runtime.errors import TopicdriftError


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("e.csv", "source,target,weight\n007,na,2\nna,7,1\n"),
        ("e.csv", "weight,Target,note,Source\n2,na,x,007\n1,7,y,na\n"),
        ("e.csv", "ego,alter,count\r\n007, na, 2\r\nna, 7, 1\r\n"),
        ("e.csv", "007,na\nna,7\nna,007\n"),
        ("e.tsv", "# made up\n# FromNodeId\tToNodeId\n007\tna\t2\n\nna\t7\t1\n"),
        ("e.xls", "from\tto\tn\n007\tna\t2\nna\t7\t1\n"),
        ("e.json", '[{"u": "007", "v": "na", "n": 2}, {"u": "na", "v": 7, "n": 1}]'),
        ("e.txt", "% sym positive\n007 na 2\nna  7   1\n"),
        ("out.konect", "% 2 3 3\n007 na 2 \nna 7 1 \n"),
    ],
)
def test_edge_lists(tmp_path, name, text):
    assert edges_of(written(tmp_path, name, text)) == {("007", "na"): 2, ("na", "7"): 1}


def test_an_unclear_first_row_is_kept_and_mentioned(tmp_path, caplog):
    path = written(tmp_path, "e.csv", "ego,alter\nann,bo\nbo,cy\n")
    assert ("ego", "alter") in edges_of(path)
    assert "--header" in caplog.text
    assert len(edges_of(path, header=True)) == len(edges_of(path, source="ego")) == 2


def test_a_header_over_numbers_is_seen(tmp_path):
    assert edges_of(written(tmp_path, "e.csv", "a,b\n1,2\n")) == {("1", "2"): 1}


def test_columns_by_position_and_other_containers(tmp_path):
    path = tmp_path / "e.csv.gz"
    path.write_bytes(gzip.compress(b"1999,a,b\n2000,b,c\n"))
    assert read_edges(path, Options(time="1")).times.to_list() == ["1999", "2000"]
    assert edges_of(path, time="1") == {("a", "b"): 1, ("b", "c"): 1}
    table = pl.DataFrame({"from": [5, 6], "to": [6, 7], "weight": [2, 1]})
    table.write_parquet(tmp_path / "e.parquet")
    for graph in (table, table.to_pandas(), table.rows()):
        assert edges_of(graph) == {(5, 6): 2, (6, 7): 1}
    assert list(edges_of(tmp_path / "e.parquet").values()) == [2, 1]


def test_matrices():
    arcs = np.array([[1, 2, 0], [0, 0, 1], [0, 3, 0]])
    for kind in (np.asarray, np.ndarray.tolist, sparse.csr_matrix, sparse.coo_array):
        assert edges_of(kind(arcs)) == {(0, 1): 2, (1, 2): 1, (2, 1): 3}
        assert edges_of(kind(arcs + arcs.T)) == {(0, 1): 2, (1, 2): 4}
    assert edges_of(arcs, directed=False) == {(0, 1): 2, (1, 2): 4}
    assert ("x", "y") in edges_of(pd.DataFrame(arcs, list("xyz"), list("xyz")))


def test_a_frame_with_named_rows_may_be_a_matrix_or_edges():
    assert edges_of(pd.DataFrame([[1, 2, 3]], ["first"], ["a", "b", "weight"])) == {(1, 2): 3}
    assert edges_of(pd.DataFrame([[0, 1, 0]], ["ann"], list("xyz"))) == {("ann", "y"): 1}


def test_gml_with_repeats_loops_isolates_and_components(tmp_path):
    nodes = "".join(f'node [ id {n} label "{name}" ]\n' for n, name in enumerate("abcdé"))
    pairs = [(0, 1), (0, 1), (1, 1), (2, 4)]
    edges = "".join(f"edge [ source {a} target {b} ]\n" for a, b in pairs)
    path = written(tmp_path, "g.gml", f'Creator "graph [ x"\ngraph\n[ directed 1\n{nodes}{edges}]')
    assert edges_of(path) == {("a", "b"): 2, ("c", "é"): 1}
    remarks = " ".join(read_edges(path).network().notices())
    for part in ("1 repeated edge", "1 self-loop", "1 isolated node", "2 components"):
        assert part in remarks


@pytest.mark.parametrize("kind", ["gml", "graphml", "pajek"])
def test_files_that_networkx_wrote(tmp_path, kind):
    graph = nx.MultiGraph([("a b", "c", {"weight": 2.5}), ("c", "d"), ("c", "d")])
    path = tmp_path / f"g.{'net' if kind == 'pajek' else kind}"
    getattr(nx, f"write_{kind}")(graph, path)
    assert edges_of(path) == {("a b", "c"): 2.5, ("c", "d"): 2}


def test_pajek_with_shared_labels_and_two_sections(tmp_path):
    text = '% note\n*Vertices 4\n1 "x"\n2 "x"\n*Arcs\n1 2 3\n*Edges\n2 3\n'
    path = written(tmp_path, "g.net", text)
    assert edges_of(path) == {("1", "2"): 3, ("2", "3"): 1, ("3", "2"): 1}
    assert len(read_edges(path).nodes) == 4
    assert not read_edges(written(tmp_path, "u.net", "*Vertices 2\n*Arcs\n*Edges\n1 2\n")).directed


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("e.csv", "", "empty"),
        ("e.csv", "# nothing\n", "empty"),
        ("e.csv", "source,target\n", "empty"),
        ("e.csv", "source,target\na,a\n", "empty"),
        ("e.csv", "a\nb\n", "two columns"),
        ("e.csv", "source,target\na,\n", "empty"),
        ("e.csv", "a,b,-1\nb,c,-2\n", "negative or missing is no link"),
        ("e.csv", "a,b,1\nb,c,inf\n", "not a finite number"),
        ("e.csv", "source,target,weight\na,b,many\n", "'many', which is not a number"),
        ("g.gml", "graph [ node [ id 0 ] edge [ source 0 target 1 ] ]", "undefined target"),
        ("g.gml", "graph [ node [ id 0 ] ]", "empty"),
        ("g.gml", "graph [ node 3 ]", "as GML"),
        ("g.graphml", "<graphml", "as GraphML"),
        ("g.net", "*Vertices 2\n*Edges\n1 3\n", "does not join"),
        ("g.net", "*Vertices 2\n*Triangles\n1 2\n", "triangles is not known"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, name, text, message):
    with pytest.raises(TopicdriftError, match=message):
        read_edges(written(tmp_path, name, text))


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        (np.zeros((3, 3)), {}, "empty"),
        (np.zeros((0, 0)), {}, "empty"),
        (nx.Graph(), {}, "empty"),
        (np.ones((3, 2)), {}, "square"),
        (-np.ones((2, 2)), {}, "negative"),
        (np.full((2, 2), np.nan), {}, "missing"),
        (object(), {}, "must be an adjacency matrix"),
        ("missing.csv", {}, "no file"),
        ([(0, 1)], {"weight": "w"}, "not a column"),
        (nx.path_graph(3), {"weight": "w"}, "No edge has"),
    ],
)
def test_bad_graphs_name_the_cause(graph, options, message):
    with pytest.raises(TopicdriftError, match=message):
        read_edges(graph, Options(**options))
