import csv
import io

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.graph.readers.reading import edges_of, written
from topicdrift.graph.readers.inputs import read_edges
from topicdrift.graph.readers.options import Options
from topicdrift.runtime.errors import TopicdriftError


@pytest.fixture
def read(tmp_path):
    return lambda text, **options: edges_of(written(tmp_path, "e.csv", text), **options)


@pytest.mark.parametrize(
    "text",
    [
        "source;target;weight\na;b;1,5\nb;c;2\n",
        "a;b;1,5\nb;c;2,0\n",
        "a b 1,5\nb c 2,0\n",
        'a,b,"1,5"\nb,c,2\n',
        "\ufeffsep=;\r\nfrom;to;n\r\n;;\r\na;b;1,5\r\n\r\nb;c;2\r\n;;\r\n",
        "Who met whom\n\nego,alter,count\na,b,1.5\nb,c,2\n",
        "Who met whom;;\nego;alter;count\na;b;1.5\nb;c;2\n",
        "Who met whom, and how often, 2020\nSource,Target,Weight\na,b,1.5\nb,c,2\n",
        "Who met whom\na,b,1.5\nb,c,2\n",
        "source,target,weight\na,b,1.5,\nb,c,2,\n",
        "source,target,weight\na,b,1.5\nsource,target,weight\nb,c,2\n",
        ",ego,alter,weight\n0,a,b,1.5\n1,b,c,2\n",
        '"ego" "alter" "weight"\n"1" "a" "b" 1.5\n"2" "b" "c" 2\n',
        "id,Source ID,Target ID,weight\n7,a,b,1.5\n8,b,c,2\n",
        "#source,target,weight\na,b,1.5\nb,c,2\n",
        "# target source amount\nb a 1.5\nc b 2\n",
        'source,target,weight,text\na,b,1.5,"so\n#true, and\n% more"\nb,c,2,\n',
        'a\tb\t1.5\t"so it begins\nb\tc\t2\tx\n',
        "a b {'weight': 1.5, 'kind': 'x y'}\nb c {'weight': np.float64(2.0)}\n",
        ";a;b;c\na;0;1,5;0\nb;1,5;0;2\nc;0;2;0\n",
        "Ties\n,a,b,c\na,0,1.5,0\nb,1.5,0,2\nc,0,2,0\n",
        "a,b,c\n0,1.5,0\n1.5,0,2\n0,2,0\n",
        "a,b,{'weight': 1.5}\nb,c,{'weight': 2}\n",
        "Ties, 2020\nego,alter,count\na,b,1.5\nb,c,2\n",
        "Who met whom and when\na b 1.5\nb c 2\n",
        "#made by a script today\n#on day 3\na b 1.5\nb c 2\n",
        "a -> b 1.5\nb -> c 2\n",
        "a b c\na 0 1.5 0\nb 1.5 0 2\nc 0 2 0\n",
    ],
)
def test_one_graph_as_people_save_it(read, text):
    assert read(text) == {("a", "b"): 1.5, ("b", "c"): 2}


@pytest.mark.parametrize("text", ["# note\n007 na\n  b   c\n", "% note, here\n007\tna\nb\tc\n"])
def test_edge_lists_split_at_any_white_space(read, text):
    assert list(read(text)) == [("007", "na"), ("b", "c")]


def test_a_sheet_with_a_title(tmp_path, caplog):
    with xlsxwriter.Workbook(tmp_path / "e.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["Ties"], [], ["From", "To", "Weight"], ["#a", "b", 2.5]]):
            sheet.write_row(number, 0, row)
    assert edges_of(tmp_path / "e.xlsx") == {("#a", "b"): 2.5}
    assert "'Ties'" in caplog.text


def test_names_that_look_like_something_else(read):
    assert list(read("Lee, A;Wu, B\nWu, B;Ng, C\n")) == [("Lee, A", "Wu, B"), ("Wu, B", "Ng, C")]
    assert read("1 2 3\n2 3 1\n3 1 2\n") == {("1", "2"): 3, ("2", "3"): 1, ("1", "3"): 2}
    assert list(read("source,target\nsource,mouth\n")) == [("source", "mouth")]
    assert list(read("go to\nfrom to\nto be\n")) == [("go", "to"), ("to", "from"), ("to", "be")]


def test_matrices_without_names_and_with_two_kinds_of_node(read):
    assert read("0 1 0\n0 0 3\n0 0 0\n") == {("1", "2"): 1, ("2", "3"): 3}
    expected = {("ann", "golf"): 1, ("ann", "polo"): 1, ("bo", "judo"): 1}
    assert read("name,golf,judo,polo\nann,1,0,1\nbo,0,1,0\n") == expected


@pytest.mark.parametrize(
    ("text", "pairs", "said"),
    [
        ("source,target\n#a,#b\n#b,c\n%d,c\n", "#a #b,#b c,c %d", ""),
        ("# a note\nfrom,to\n#rain,#flood\n", "#rain #flood", "is read as a row"),
        ("[[a]],[[b]]\n[[b]],c\n", "[[a]] [[b]],[[b]] c", ""),
        ("#a,#b\n#b,#c\n", "#a #b,#b #c", ""),
        ("#a b\nb c\nc d\n", "#a b,b c,c d", "line 1 ('#a b') is read as a row"),
        ("#a\t1\n#b\t1\n#c\t2\n", "#a 1,1 #b,#c 2", ""),
        ('# a "note\nsource,target\n#a,b\n#\n#remark\n## more\nb,#a\n', "#a b", ""),
        ("source target\nthe %\n% of\n", "the %,% of", ""),
        ("# two words\n1 2\n", "1 2", ""),
        ("#Nodes 3\n1 2\n2 3\n", "1 2,2 3", "line 1 ('#Nodes 3') is skipped"),
        ("1 2\n#2 9\n2 3\n", "1 2,2 3", "line 2 ('#2 9') is skipped"),
        ("from,to\na,b\n# later, perhaps\n", "a b", "line 3 ('# later, perhaps') is skipped"),
        ('from,to\n"# 1",b\n', None, ""),
    ],
)
def test_comments_and_hashtags(read, caplog, text, pairs, said):
    assert list(read(text)) == (
        [tuple(pair.split()) for pair in pairs.split(",")] if pairs else [("# 1", "b")]
    )
    assert said in caplog.text and bool(said) == bool(caplog.text)


def test_konect_numbers_each_side_of_a_bipartite_graph(read):
    text = "% bip positive\n% 3 2 2\n1 1 2\t900\n1 2 1\t901\n2 1 1\t902\n"
    pairs = [("left 1", "right 1"), ("left 1", "right 2"), ("right 1", "left 2")]
    assert read(text) == dict(zip(pairs, [2, 1, 1], strict=True))


def test_konect_times(tmp_path):
    path = written(tmp_path, "out.net", "% asym positive\n1 2 1 900\n2 1 1 901\n")
    for time in (4, "time"):
        assert read_edges(path, Options(time=time)).times.to_list() == ["900", "901"]


@pytest.mark.parametrize(
    ("top", "directed"),
    [
        ("% asym unweighted\n", True),
        ("% sym unweighted\n", False),
        ("# Directed graph (each pair once): x.txt\n# FromNodeId\tToNodeId\n", True),
        ("# Undirected graph: x.txt\n# FromNodeId\tToNodeId\n", False),
        ("# Directed by someone\n", False),
    ],
)
def test_a_declared_direction_yields_to_the_user(tmp_path, top, directed):
    path = written(tmp_path, "e.txt", top + "1\t2\n2\t3\n")
    assert read_edges(path).directed == directed
    assert read_edges(path, Options(directed=not directed)).directed != directed


def test_a_type_column(read):
    text = "Source,Target,Type\na,b,Directed\nb,a,Directed\nb,c,Undirected\n"
    assert read(text) == dict.fromkeys([("a", "b"), ("b", "a"), ("b", "c"), ("c", "b")], 1)
    assert read(text, directed=False) == {("a", "b"): 2, ("b", "c"): 1}
    assert read(text.replace(",Dir", ",Undir")) == {("a", "b"): 2, ("b", "c"): 1}
    dated = read_edges(pd.read_csv(io.StringIO(text)), Options(time=[1, 2, 3]))
    assert dated.times.to_list() == list("1233")
    assert not read_edges(pd.DataFrame({"u": [1], "v": [2], "type": ["friend"]})).directed


@pytest.mark.parametrize(
    ("top", "thirds", "weights", "said"),
    [
        ("", (1999, 2004), [1, 1], "looks like years"),
        ("", (1082040961, 1082155839), [1, 1], "looks like Unix timestamps"),
        ("", (1582040961123, 1582155839456), [1, 1], "looks like Unix timestamps"),
        ("", (20200131, 20211201), [1, 1], "looks like dates"),
        ("", (1e9, 2e9), [1e9, 2e9], "weight '3'"),
        ("% sym positive\n", ("", 4), [1, 4], "weight"),
        ("", (3, 2004), [3, 2004], "weight '3'"),
        ("% sym posweighted\n", (1999, 2004), [1999, 2004], "weight"),
        ("% sym signed\n", (1, -1), [1], "only a positive tie"),
        ("# FromNodeId ToNodeId Sign\n", (1, -1), [1], "only a positive tie"),
        ("source target rating\n", (5, 1), [1, 1], "signs or ratings"),
        ("% sym weighted\n", (5, 1), [5, 1], "holds ratings"),
        ("% sym weighted\n", (5, 0), [1, 1], "signs or ratings"),
        ("% sym dynamic\n", ("+1", -1), [1], "left out 1 removal"),
        ("% sym positive\n% 9 3 3\n", (1, 1), [1, 1], "declares 9 edges but lists 2"),
    ],
)
def test_what_a_third_column_holds(read, caplog, top, thirds, weights, said):
    assert list(read(top + "1 2 {}\n2 3 {}\n".format(*thirds)).values()) == weights
    assert said in caplog.text


def test_times_are_weights_on_request_and_a_clock_is_mentioned(caplog):
    assert edges_of([(1, 2, 1999)], weight=3) == {(1, 2): 1999}
    read_edges([(n, n + 1, 20 * n) for n in range(30)])
    assert "use --time 3" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\nb,c,2\nc,d,3\n", "line 1 has 2"),
        ("Ann Lee,Bo Wu\nBo Wu,Cy Ng\nCy Ng Ann\nCy Ng,Di Ho\n", "line 3 has 1"),
        ("source,target,weight\na,b,1,5\nb,c,2,5\n", "line 2 has 4"),
        ("1 2 3 4\n2 3\n3 4\n", "adjacency list"),
        ("Id,Label\n1,a\n2,b\n", "table of nodes"),
        ("source,target,weight\n#a,b,x\nc,d,1\n", "'x', which is not a number"),
        ('a,b\n"c,d\n', "line 2: a quote is not closed"),
        ("u,v,Type\na,b,Directed\nb,c,Directed\nc,d,Both\n", "Edge 3 has the Type 'Both'"),
    ],
)
def test_no_row_is_dropped_or_bent(read, text, message):
    with pytest.raises(TopicdriftError, match=message):
        read(text)


NAMES = st.from_regex(r'[#%]?[a-cé]([ab,;" #]{0,3}[a-c])?', fullmatch=True)


@settings(max_examples=25)
@given(
    rows=st.lists(st.tuples(NAMES, NAMES, st.integers(1, 99)), max_size=6),
    delimiter=st.sampled_from(",;\t|"),
    top=st.sampled_from(["", "# a comment\n", "A title\n\n"]),
)
def test_whatever_csv_writes_is_read_back(tmp_path_factory, rows, delimiter, top):
    rows, text = [*rows, ("x", "y", 1)], io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("source", "target", "weight"), *rows])
    edges = read_edges(written(tmp_path_factory.getbasetemp(), "e.csv", top + text.getvalue()))
    ends = ([edges.nodes[n] for n in end] for end in (edges.sources, edges.targets))
    assert list(zip(*ends, edges.weights, strict=True)) == rows
