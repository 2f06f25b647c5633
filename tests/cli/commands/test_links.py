import networkx as nx
import polars as pl
import pytest

from topicdrift.cli import main


@pytest.fixture
def edges(tmp_path):
    graph = nx.planted_partition_graph(2, 15, 0.6, 0.04, seed=0)
    nx.write_edgelist(graph, tmp_path / "edges.tsv", delimiter="\t", data=False)
    return tmp_path / "edges.tsv"


def run(*arguments):
    return main(["links", *map(str, arguments), "--jobs", "1"])


@pytest.mark.slow
def test_all_models_that_apply_are_scored(edges, tmp_path, capsys):
    assert run(edges, "--directed", "--out", tmp_path / "scores.csv") == 0
    table, lines = pl.read_csv(tmp_path / "scores.csv"), capsys.readouterr().out.splitlines()
    models = {"block", "mixed", "sparse", "latent", "exchangeable", "p1"}
    assert set(table["model"]) == models | {"Adamic-Adar", "Chance"}
    assert (table.filter(pl.col("model").is_in(models))["auc"] > 0.5).all()
    for line, (name, auc, error) in zip(lines[1:9], table[:, :3].rows(), strict=True):
        assert line.split()[:3] == [name, f"{auc:.3f}", f"{error:.3f}"]


def test_a_model_that_refuses_does_not_stop_the_others(edges, tmp_path, capsys):
    pl.DataFrame({"who": range(30), "side": [0] * 15 + [1] * 15}).write_csv(tmp_path / "nodes.csv")
    ergm = ["--terms", "edges + nodematch(side)", "--nodes", tmp_path / "nodes.csv", "--id", "who"]
    assert run(edges, "--model", "block", "--blocks", 99, "--model", "ergm", *ergm) == 0
    printed = capsys.readouterr().out
    assert "\nergm          0." in printed
    assert "\nblock         Not scored. There cannot be more blocks" in printed


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--model words", "words: It needs the nodes' documents"),
        ("--model blocks", "--model"),
        ("--share 10", "at most 0.5"),
        ("--blocks 3", "--blocks needs"),
        ("--terms edges", "need --model ergm"),
        ("--period year", "needs --model evolution"),
        ("--model block --words papers.csv --id doi", "needs --model words"),
        ("--id doi", "--id needs"),
    ],
)
def test_mistakes_get_one_message(edges, capsys, flags, message):
    assert run(edges, *flags.split()) == 2
    printed = capsys.readouterr()
    assert message in printed.err
    assert not printed.out


def test_the_input_is_not_written_over(edges, capsys):
    assert run(edges, "--out", edges) == 2
    assert "is an input" in capsys.readouterr().err
