"""A missing value is neither a node nor a weight nor a time."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.graph.readers.reading import edges_of, written
from topicdrift.graph import ERGM
from topicdrift.graph.readers.inputs import read_dated_edges, read_edges
from topicdrift.graph.readers.options import Options
from topicdrift.runtime.errors import TopicdriftError


@pytest.mark.parametrize(
    ("text", "nodes", "n_edges"),
    [
        ('"from","to"\n"a","b"\n"c",NA\nNA,"d"\nNA,NA\n', "a b c d", 1),
        ('"from" "to"\n"1" "a" "b"\n"2" "c" NA\n', "a b c", 1),
        ("from,to,weight\na,b,2\nc,NA,NA\n", "a b c", 1),
        ("from,to,Type\na,b,Directed\nc,NA,NA\n", "a b c", 1),
        ("from,to\na,b\nc,\n,d\nb,#N/A\n", "a b c d", 1),
        ("from,to\n1,2.0\n2,3.0\n4,\n", "1 2 3 4", 2),
        ("from,to\n1,2.0\n2,3.0\n4,NaN\n", "1 2 3 4", 2),
        ("ego,alter\n1,2\n3,NA\nNA,4\n", "1 2 3 4", 1),
        ("3 NA\n1 2\n", "3 1 2", 1),
        ("from,to\nWA,OR\nHI,NA\nAK,NA\n", "WA OR HI AK", 1),
        ('"from","to"\n"ZA","BW"\n"ZA",NA\n', "ZA BW", 1),
        ('"from","to"\n"ZA","NA"\n"MG",NA\n', "ZA NA MG", 1),
        ('from,to\nann,"NA"\nbo,NA\n', "ann NA bo", 1),
        ("from,to\nZA,BW\nZA,NA\n", "ZA BW NA", 2),
        ("from,to\nnull,na\nna,.\n", "null na .", 2),
        (",ZA,NA,BW\nZA,NA,1,0\nNA,1,NA,1\nBW,0,1,NA\n", "ZA NA BW", 2),
        ('"a","b","c"\nNA,1,0\n1,NA,1\n0,1,NA\n', "a b c", 2),
        ('"","a","b","c"\n"a",NA,NA,NA\n"b",1,NA,NA\n"c",0,1,NA\n', "a b c", 2),
        ("*Vertices 2\n*Matrix\nNA 1\n1 NA\n", "1 2", 1),
    ],
)
def test_nodes_in_a_file(tmp_path, text, nodes, n_edges):
    network = read_edges(written(tmp_path, "e.csv", text)).network()
    assert (list(network.nodes), network.n_edges) == (nodes.split(), n_edges)


def test_the_first_row_with_a_gap_is_named(tmp_path, caplog):
    read_edges(written(tmp_path, "e.csv", "from,to\na,b\nc,NA\n"))
    assert "edge 2 ('c', missing)" in caplog.text


def test_a_footer_is_no_isolate(tmp_path):
    with pytest.raises(TopicdriftError, match="Edge 3 has no target, and 'Total'"):
        read_edges(written(tmp_path, "e.csv", "from,to,n\na,b,1\nb,c,2\nTotal,,3\n"))


def test_in_a_frame_only_null_is_missing(tmp_path):
    frame = pl.DataFrame({"from": ["a", "c"], "to": ["NA", None]})
    frame.write_parquet(tmp_path / "e.parquet")
    for graph in (frame, frame.to_pandas(), frame.rows(), tmp_path / "e.parquet"):
        assert read_edges(graph).nodes == ["a", "NA", "c"]
    assert read_edges(pd.DataFrame({"from": [1, 3], "to": [2, np.nan]})).nodes == [1, 2, 3]


def test_a_listed_edge_is_a_link_unless_non_links_are_listed_too(tmp_path):
    text = "from,to,weight\na,b,2\nb,c,NA\n"
    assert edges_of(written(tmp_path, "e.csv", text)) == {("a", "b"): 2, ("b", "c"): 1}
    assert edges_of(written(tmp_path, "e.csv", text + "a,c,0\n")) == {("a", "b"): 2}


def test_an_unknown_tie_is_no_evidence():
    matrix = np.array([[np.nan, 1, np.nan], [1, np.nan, 0], [np.nan, 0, np.nan]])
    assert "Left out 1 tie whose value is missing." in read_edges(matrix).network().notices()
    with pytest.raises(TopicdriftError, match="from 0 to 2 is missing"):
        ERGM().fit(matrix)


def test_an_edge_without_a_time_is_in_no_period(tmp_path, caplog):
    path = written(tmp_path, "e.csv", "from,to,year\na,b,2001\nd,NA,NA\nb,c,NA\nc,a,2002\n")
    for time in ("year", ["2001", None, None, "2002"]):
        assert read_dated_edges(path, Options(time=time)).times.to_list() == ["2001", "2002"]
    assert "1 edge with no usable time, such as that from 'b' to 'c'" in caplog.text


def test_a_table_of_nodes_vouches_for_na(tmp_path):
    edges = written(tmp_path, "e.csv", "from,to\nann,NA\nann,bo\n")
    model = ERGM().fit(edges, nodes=written(tmp_path, "n.csv", "id,x\nann,1\nbo,2\nNA,3\n"))
    assert model.coef_ == pytest.approx([np.log(2)])


def test_quotes_tell_a_category_from_a_gap(tmp_path):
    edges = [("a", "b"), ("b", "c"), ("c", "d")]
    text = '"id","area","club"\n"a","NA",NA\n"b","NA","x"\n"c","EU","x"\n"d","NA","y"\n'
    nodes = written(tmp_path, "n.csv", text)
    assert (
        ERGM("edges + nodematch(area)").fit(edges, nodes=nodes).coefficients()["observed"][1] == 1
    )
    with pytest.raises(TopicdriftError, match=r"missing .* for 1 node: 'a'"):
        ERGM("edges + nodematch(club)").fit(edges, nodes=nodes)
