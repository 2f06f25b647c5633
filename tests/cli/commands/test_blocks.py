import networkx as nx
import polars as pl
import pytest

from tests.graph.planted import as_table, evolving
from tests.report.browser import opened
from topicdrift.cli import main

HOSTILE = ["=1+1", "</script><b id=x>", "\x1b[31m"]


@pytest.fixture
def edges(tmp_path):
    graph = nx.relabel_nodes(nx.barbell_graph(8, 0), dict(enumerate(HOSTILE, 5)))
    rows = [(str(a), str(b)) for a, b in graph.edges] + [("alone", "alone")]
    pl.DataFrame(rows, ["source", "target"], orient="row").write_csv(tmp_path / "edges.csv")
    return tmp_path / "edges.csv"


def run(*arguments):
    return main(["blocks", *map(str, arguments)])


@pytest.mark.parametrize("model", ["block", "mixed", "sparse"])
def test_tables_are_written(edges, tmp_path, capsys, model):
    out = tmp_path / "new" / "out"
    assert run(edges, "--model", model, "--out", out) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("2 blocks among 17 nodes and 57 undirected edges")
    assert "\x1b" not in printed
    nodes = pl.read_csv(out / "nodes.csv")
    assert "'=1+1" in nodes["node"]
    assert nodes["block"].to_list() == [0] * 8 + [1] * 8 + [None]
    assert nodes["status"][-1] == "isolated"
    assert ("block_1" in nodes.columns) == (model != "block")
    assert pl.read_csv(out / "densities.csv")["density"].to_list() == [1, 1 / 64, 1 / 64, 1]
    assert pl.read_csv(out / "blocks.csv")["inside"].to_list() == [56 / 57] * 2


def test_the_page_draws_every_node_and_keeps_text_as_text(edges, tmp_path):
    assert run(edges, "--out", tmp_path) == 0
    with opened(tmp_path / "blocks.html") as page:
        assert page.locator(".mark-symbol.role-mark path").count() == 16
        assert page.locator("svg.marks").first.bounding_box()["height"] > 600
        assert page.locator("#x").count() == 0
        assert HOSTILE[1] in page.inner_text("table")


def test_communities_through_time(tmp_path, capsys):
    rows, active, _ = evolving(300, 6, 7, 24)
    as_table(rows).write_csv(tmp_path / "dated.txt", separator=" ", include_header=False)
    assert run(tmp_path / "dated.txt", "--time", 3, "--out", tmp_path) == 0
    assert "returned" in capsys.readouterr().out
    assert pl.read_csv(tmp_path / "events.csv").height == (active[1:] != active[:-1]).sum()
    prevalence = pl.read_csv(tmp_path / "prevalence.csv")
    assert prevalence["active"].sum() == active.sum()
    assert prevalence["share"].sum() == pytest.approx(7)
    with opened(tmp_path / "blocks.html") as page:
        assert "The life of each block" in page.inner_text("main")


def test_words_name_the_blocks(edges, tmp_path, capsys):
    texts = ["apple pear plum"] * 5 + ["engine wheel brake"] * 8
    table = pl.DataFrame({"paper": [*range(5), *range(8, 16)], "abstract": texts})
    table.write_csv(tmp_path / "papers.csv")
    options = ["--words", tmp_path / "papers.csv", "--text", "abstract", "--id", "paper"]
    assert run(edges, *options, "--out", tmp_path) == 0
    assert "apple" in pl.read_csv(tmp_path / "blocks.csv")["words"][0].split(", ")[:3]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("1,2\n", []),
        ("1,2\n", ["--blocks", 2, "--directed"]),
        ("1,2\n3,4\n5,6\n", ["--blocks", 6, "--model", "mixed"]),
        ("1,2,2020\n", ["--time", 3]),
        ("1,2,2020\n1,1,2021\n", ["--time", 3, "--blocks", 2]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_the_smallest_graphs_get_a_page(tmp_path, text, options):
    (tmp_path / "e.csv").write_text(text)
    assert run(tmp_path / "e.csv", *options, "--out", tmp_path) == 0
    assert (tmp_path / "blocks.html").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--blocks", 40], "more blocks than nodes"),
        (["--time", "year"], "'year' is not a column"),
        (["--period", "month"], "need --time"),
        (["--model", "mixed", "--form", "plain"], "--form is for"),
        (["--words", "papers.csv"], "needs --id"),
    ],
)
def test_mistakes_get_one_message(edges, capsys, options, message):
    assert run(edges, *options) == 2
    assert message in capsys.readouterr().err


def test_no_file_is_lost(edges, tmp_path, capsys):
    (tmp_path / "nodes.csv").write_text("mine")
    assert run(edges, "--out", tmp_path) == 2
    assert (tmp_path / "nodes.csv").read_text() == "mine"
    assert run(edges, "--out", tmp_path, "--overwrite") == 0
    assert run(edges.rename(tmp_path / "blocks.csv"), "--out", tmp_path, "--overwrite") == 2
    assert "is an input" in capsys.readouterr().err
