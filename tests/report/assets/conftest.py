import networkx as nx
import polars as pl
import pytest

from tests.analysis.corpora import fitted_model
from tests.graph.planted import as_table, evolving
from tests.report.browser import chromium
from tests.report.models import MARKUP
from topicdrift.cli import main


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    return fitted_model().report(tmp_path_factory.mktemp("report") / "report.html")


@pytest.fixture(scope="session")
def graph_page(tmp_path_factory):
    """The page of a graph through time, with its tables beside it."""
    folder = tmp_path_factory.mktemp("graph")
    as_table(evolving(150, 4, 6, 16)[0]).write_csv(folder / "edges.csv")
    assert main(["blocks", str(folder / "edges.csv"), "--time", "3", "--out", str(folder)]) == 0
    return folder / "blocks.html"


@pytest.fixture(scope="session")
def latent_page(tmp_path_factory):
    """The page of a latent space in three dimensions, with a hostile name and an isolated node."""
    folder = tmp_path_factory.mktemp("latent")
    graph = nx.relabel_nodes(nx.karate_club_graph(), lambda node: f"n{node}" if node else MARKUP)
    rows = [*graph.edges, ("alone", "alone")]
    pl.DataFrame(rows, ["source", "target"], orient="row").write_csv(folder / "edges.csv")
    arguments = [str(folder / "edges.csv"), "--dimensions", "3", "--out", str(folder)]
    assert main(["latent", *arguments]) == 0
    return folder / "latent.html"
