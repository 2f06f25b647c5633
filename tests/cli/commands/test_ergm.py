import polars as pl
import pytest

from tests.graph.ergm.reference import florentine, school
from topicdrift.graph import ERGM

FLORENCE = ["edges.csv", "edges + nodecov(wealth)", "--nodes", "nodes.csv"]


@pytest.fixture(autouse=True)
def _files(tmp_path):
    graph, table = florentine()
    edges = pl.DataFrame(list(graph.edges), ["source", "target"], orient="row")
    edges.write_csv(tmp_path / "edges.csv")
    pl.DataFrame(table).write_csv(tmp_path / "nodes.csv")


def test_the_coefficients_are_printed(run):
    lines = run("ergm", *FLORENCE, "--id", "family").out.splitlines()
    assert (
        lines[0] == "16 nodes, with 1 isolate, and 20 undirected edges. Exact maximum likelihood."
    )
    assert lines[3].split() == ["edges", "-2.595", "0.536", "-3.646", "to", "-1.544", "<.001"]
    assert lines[4].split()[:3] == ["nodecov(wealth)", "+0.0105", "0.0047"]
    assert not any("--nodes" in line for line in lines)
    printed = run("ergm", "edges.csv").out
    assert "15 nodes, with 0 isolates" in printed
    assert "(--nodes)" in printed


@pytest.mark.slow
def test_the_tables_are_those_of_the_library(run):
    terms = "edges + triangles"
    arguments = ["edges.csv", terms, "--out", "new/fit", "--samples", 100, "--seed", 3]
    printed = run("ergm", *arguments, "--simulate", 2).out
    assert "Monte Carlo maximum likelihood" in " ".join(printed.split())
    assert "shared partners" in printed
    model = ERGM(terms, n_samples=100, random_state=3).fit("edges.csv")
    assert pl.read_csv("new/fit/coefficients.csv").equals(model.coefficients())
    assert pl.read_csv("new/fit/goodness.csv").equals(model.goodness_of_fit())
    sizes = pl.read_csv("new/fit/simulated.csv").group_by("graph", maintain_order=True).len()
    assert sizes["len"].to_list() == [matrix.nnz // 2 for matrix in model.simulate(2)]
    assert "add --overwrite" in run("ergm", *arguments, status=2).err


@pytest.mark.slow
def test_users_text_stays_text(run):
    matrix, _ = school(True)
    names = [f"={node}+1" for node in range(30)]
    rows = [
        (names[source], names[target]) for source, target in zip(*matrix.nonzero(), strict=True)
    ]
    pl.DataFrame(rows, ["from", "to"], orient="row").write_csv("edges.csv")
    pl.DataFrame({"id": names, "kind": ["\x01", "\x1b[31m", "a\nb"] * 10}).write_csv("nodes.csv")
    terms = "edges + mutual + nodefactor(kind)"
    flags = ["--nodes", "nodes.csv", "--directed", "--out", "fit", "--simulate", 1]
    printed = run("ergm", "edges.csv", terms, *flags).out
    assert "\x1b" not in printed
    assert "nodefactor(kind)[a b]" in printed
    assert pl.read_csv("fit/simulated.csv")["source"].str.starts_with("'=").all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["edges + mutual"], "--directed"),
        (["edges + nodecov(wealth)"], "--nodes"),
        (["edges + nodematch(family)", "--nodes", "nodes.csv"], "is constant"),
        (["--simulate", 2], "needs --out"),
        (["--simulate", 0], "at least 1"),
    ],
)
def test_a_mistake_gets_one_message_and_no_table(run, arguments, message):
    done = run("ergm", "edges.csv", *arguments, status=2)
    assert message in done.err
    assert not done.out
