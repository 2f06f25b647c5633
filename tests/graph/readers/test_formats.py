import gzip

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.graph.readers.reading import edges_of, written
from topicdrift.graph.readers.inputs import read_edges
from topicdrift.graph.readers.options import Options
from topicdrift.runtime.errors import TopicdriftError

MIXED = {("a", "b"): 1e5, ("b", "c"): 2, ("c", "b"): 2}
GRAPHML = """<graphml>
<key id="w" for="edge" attr.name="weight" attr.type="int"><default>2</default></key>
<graph edgedefault="undirected"><node id="a"/>
<node id="b"><graph><node id="c"/><edge source="b" target="c"/></graph></node>
<edge source="a" target="b" directed="true"><data key="w">1e+05</data></edge>
</graph></graphml>"""
GEXF = """<?xml version="1.0"?><gexf xmlns="http://www.gexf.net/1.1draft">
<graph defaultedgetype="directed" mode="dynamic">
<attributes class="edge"><attribute id="0" title="Weight"/></attributes>
<nodes><node id="1" label="a"/><node id="2" label="b"><nodes><node id="3" label="c"/></nodes></node>
</nodes><edges><edge source="1" target="2" weight="1E5" start="2001"/>
<edge source="2" target="3" type="undirected"><attvalues>
<attvalue for="0" value="0.5" start="2002"/><attvalue for="0" value="1.5" start="2003"/>
</attvalues></edge></edges></graph></gexf>"""
GML = """graph [ Creator Gephi node [ id 1 label "a" x NaN ] node [ id 2 label "&#98;" ]
node [ id 3 label "c" ] # a comment with a "
edge [ source 1 target 2 directed 1 value 1e+05 ] edge [ source 2 target 3 value 2 ] ]"""
PAJEK = """*Network one\n*Vertices 3\n 1 a 0.1 0.2\n 2 "b"\n 3 c\n*Arcs :1 "likes"\n1 2 1e5 c Red
*Edgeslist\n2 3 3\n*Partition sides\n*Vertices 3\n1\n1\n2\n"""


@pytest.mark.parametrize(
    ("ending", "text"), [("graphml", GRAPHML), ("gexf", GEXF), ("gml", GML), ("paj", PAJEK)]
)
def test_a_mixed_graph_under_any_name(tmp_path, ending, text):
    (tmp_path / f"g.{ending}.gz").write_bytes(gzip.compress(text.encode()))
    assert edges_of(tmp_path / f"g.{ending}.gz") == MIXED
    path = written(tmp_path, "g.txt", text)
    assert edges_of(path) == MIXED
    assert edges_of(path, directed=False) == {("a", "b"): 1e5, ("b", "c"): 2}


def test_gexf_times(tmp_path):
    edges = read_edges(written(tmp_path, "g.gexf", GEXF), Options(time="start"))
    assert edges.times.to_list() == ["2001", "2002", "2003", "2002", "2003"]
    assert edges.weights.tolist() == [1e5, 0.5, 1.5, 0.5, 1.5]


@pytest.mark.parametrize(
    ("born", "edge", "times"),
    [
        ("", 'timestamp="2001">', "2001"),
        ("", 'timestamps="&lt;[9.0, 10.0]&gt;">', "9 10"),
        (
            "",
            'intervals="&lt;[2001-02-03, 2001-03-04]; [2005-01-01, Infinity]&gt;">',
            "2001-02-03 2005-01-01",
        ),
        ("", 'startopen="2001" end="2004">', "2001"),
        ("", '><spells><spell timestamp="2003"/><spell timestamp="2001"/></spells>', "2001 2003"),
        ("", '><spells><spell start="1" end="2"/><spell start="5"/></spells>', "1 5"),
        ("", '><slices><slice start="1" end="2"/></slices>', "1"),
        ('start="2002"', ">", "2002"),
    ],
)
def test_each_appearance_of_a_gexf_edge_is_dated(tmp_path, born, edge, times):
    nodes = f'<nodes><node id="a" start="1"/><node id="b" {born}/></nodes>'
    edges = f'<edges><edge source="a" target="b" {edge}</edge></edges>'
    path = written(tmp_path, "g.gexf", f"<gexf><graph>{nodes}{edges}</graph></gexf>")
    assert list(read_edges(path, Options(time="start")).times) == times.split()
    assert edges_of(path) == {("a", "b"): 1}


@pytest.mark.parametrize(
    "text",
    [
        "*Vertices 2\n*Edges\n2 1\n",
        "*Vertices 2\n*Matrix\n0 1\n1 0\n",
        "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1\n",
        'graph [ node [ id 1 label "1" ] node [ id 2 label "2" ] edge [ source 2 target 1 ] ]',
        '<gexf><graph><edge source="2" target="1" type="mutual"/></graph></gexf>',
        '<graphml><graph edgedefault="directed"><edge source="2" target="1" directed="false"/>'
        "</graph></graphml>",
        "% sym unweighted\n2 1\n",
        "Source,Target,Type\n2,1,Undirected\n",
        "Source,Target,Type\n2,1,Mutual\n",
        "2 <-> 1\n",
    ],
)
def test_an_undirected_edge_has_both_directions(tmp_path, text):
    path = written(tmp_path, "g.txt", text)
    assert edges_of(path, directed=True) == {("1", "2"): 1, ("2", "1"): 1}
    assert list(edges_of(path).values()) == [1]


def test_so_has_one_of_networkx():
    assert edges_of(nx.path_graph(2), directed=True) == {(0, 1): 1, (1, 0): 1}


@pytest.mark.parametrize("text", ["2 1\n", "2 1 {}\n"])
def test_a_list_that_says_nothing_runs_as_it_is_written(tmp_path, text):
    assert edges_of(written(tmp_path, "g.txt", text), directed=True) == {("2", "1"): 1}


@pytest.mark.parametrize("links", ["*Matrix\n0 3\n", "*Edges\n1 3 3\n"])
def test_two_mode_pajek(tmp_path, caplog, links):
    path = written(tmp_path, "g.net", f'*Vertices 3 1\n1 O\'Neil\n2 "x y"\n3 z\n{links}')
    assert edges_of(path) == {("O'Neil", "z"): 3}
    assert "two-mode" in caplog.text


@pytest.mark.parametrize(
    ("text", "directed", "expected"),
    [
        ("coordinate pattern symmetric\n% x\n3 3 2\n2 1\n3 2\n", False, {"1 2": 1, "2 3": 1}),
        ("coordinate real general\n3 3 2\n2 1 .5\n3 2 2\n", True, {"2 1": 0.5, "3 2": 2}),
        ("coordinate integer general\n2 2 2\n2 1 4\n1 2 4\n", False, {"1 2": 4}),
        ("coordinate pattern general\n1 2 1\n1 1\n", False, {"row 1 column 1": 1}),
        ("array real general\n2 2\n0\n5\n0\n0\n", True, {"2 1": 5}),
        ("array real symmetric\n3 3\n0\n0\n5\n0\n6\n0\n", False, {"1 3": 5, "2 3": 6}),
    ],
)
def test_matrix_market(tmp_path, text, directed, expected):
    path = written(tmp_path, "g.txt", f"%MatrixMarket matrix {text}")
    assert {" ".join(pair): weight for pair, weight in edges_of(path).items()} == expected
    assert read_edges(path).directed == directed


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.txt", "// x\ndigraph G {\na -> b\n}\n", "Graphviz DOT"),
        ("g.txt", "DL n=3\nformat = edgelist1\ndata:\n1 2\n", "UCINET DL"),
        ("g.csv", "nodedef>name,label\na,b\n", "GDF"),
        ("g.txt", "c a remark\np edge 2 1\ne 1 2\n", "DIMACS"),
        ("g.sif", "a pp b\n", "Cytoscape SIF"),
        ("g.json", '{"nodes": [{"id": 1}], "links": [{"source": 1, "target": 1}]}', "JSON graph"),
        ("g.json", '{"a": ["b"], "b": ["c"], "c": ["a"]}', "JSON graph"),
        ("g.xml", '<?xml version="1.0"?><graph label="x"/>', "XGMML"),
        ("g.tar.bz2", "BZh", "Unpack it"),
        ("g.graphml", "<graphml><graph><hyperedge/></graph></graphml>", "hyperedges"),
        ("g.gexf", '<gexf><graph><edge source="a"/></graph></gexf>', "has no target"),
        ("g.gml", "graph [ node [ id 1 ]", "ends before"),
        ("g.mtx", "%%MatrixMarket matrix coordinate\n2 2 2\n1 2\n", "declares 2 entries"),
        ("g.mtx", "%%MatrixMarket matrix coordinate\n2 2 1\n0 1\n", "numbered from 1"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real skew-symmetric\n", "skew-symmetric"),
    ],
)
def test_what_is_not_read_is_named(tmp_path, name, text, message):
    with pytest.raises(TopicdriftError, match=message):
        read_edges(written(tmp_path, name, text))


def test_json_records_are_an_edge_list(tmp_path):
    path = written(tmp_path, "e.json", '[{"source": "a", "target": "b", "value": 2}]')
    assert edges_of(path) == {("a", "b"): 2}


NODES = st.sampled_from(["a", "b c", "é&<", "#d", "7"])


@settings(max_examples=15)
@given(st.lists(st.tuples(NODES, NODES, st.floats(1e-30, 1e30)), max_size=6), st.booleans())
def test_whatever_networkx_writes_is_read_back(tmp_path_factory, edges, directed):
    graph = nx.DiGraph() if directed else nx.Graph()
    graph.add_weighted_edges_from([*edges, ("x", "y", 1.0)])
    for kind in ("gml", "graphml", "gexf", "pajek"):
        getattr(nx, f"write_{kind}")(graph, path := tmp_path_factory.getbasetemp() / kind)
        assert edges_of(path) == edges_of(graph)
