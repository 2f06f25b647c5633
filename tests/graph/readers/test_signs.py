"""A negative tie is no link, but its nodes stay."""

import networkx as nx
import numpy as np
import pytest

from tests.graph.readers.reading import edges_of, written
from topicdrift.graph.readers.inputs import read_edges


def check(graph):
    network = read_edges(graph).network()
    assert (len(network.nodes), network.n_edges, len(network.linked)) == (3, 1, 2)
    assert "Left out 1 negative tie, but kept the nodes." in network.notices()


@pytest.mark.parametrize(
    "text",
    [
        "source,target,sign\na,b,1\nb,c,-1\n",
        "source,target,Sign\na,b,+\nb,c,−\n",
        "source,target,weight\na,b,2\nb,c,-3\n",
        "source,target,weight,sign\na,b,2,positive\nb,c,3,negative\n",
        "source,target,weight,sign\na,b,2,1\nb,c,-3,-1\n",
        "source;target;rating;year\na;b;0,5;2001\nb;c;-0,5;2002\n",
        "source,target,rating,LINK_SENTIMENT\na,b,4,1\nb,c,5,-1\n",
        "source,target,relation\na,b,1\nb,c,-1\n",
        "1,2,4,1289241911\n2,3,-10,1289241941\n",
        "% asym signed\n1 2 +1\n2 3 -1\n",
        "% sym weighted\n1 2 3\n2 3 -2\n",
        ",a,b,c\na,0,1,0\nb,1,0,-1\nc,0,-1,0\n",
        "*Vertices 3\n*Edges\n1 2 1\n2 3 -1\n",
        "*Vertices 3\n*Matrix\n0 1 0\n1 0 -1\n0 -1 0\n",
        "%%MatrixMarket matrix coordinate integer symmetric\n3 3 2\n2 1 1\n3 2 -1\n",
    ],
)
def test_in_a_file(tmp_path, text):
    check(written(tmp_path, "g.txt", text))


@pytest.mark.parametrize("attribute", ["weight", "sign"])
def test_in_an_attribute(tmp_path, attribute):
    graph = nx.Graph([("a", "b", {attribute: 1}), ("b", "c", {attribute: -1})])
    check(graph)
    check(nx.to_pandas_edgelist(graph))
    check(nx.to_numpy_array(graph, weight=attribute))
    for kind in ("gml", "graphml", "gexf", "edgelist"):
        getattr(nx, f"write_{kind}")(graph, tmp_path / kind)
        check(tmp_path / kind)


def test_a_sign_of_zero_is_no_link(tmp_path):
    assert edges_of(written(tmp_path, "e.csv", "u,v,sign\na,b,0\nb,c,1\n")) == {("b", "c"): 1}


def test_a_negative_tie_cancels_no_link():
    assert edges_of(np.array([[0, 2], [-2, 0]]), directed=False) == {(0, 1): 2}
