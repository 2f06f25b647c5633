"""Pages without excerpts, without time, of curated topics and of a large graph, at both widths."""

from copy import copy

import networkx as nx
import polars as pl
import pytest

import topicdrift as td
from tests.analysis.corpora import COLUMNS, fitted_model, speeches
from tests.report.browser import go, name_at_the_ring, overflow, saved_rows, section, settle, tab
from tests.report.models import MARKUP, fit
from topicdrift.cli import main

widths = pytest.mark.parametrize("width", [360, 1100])


def every_view(page, model):
    """Open each tab and each topic, and yield its text."""
    tabs = page.locator("nav a").evaluate_all("all => all.map((one) => one.hash)")
    for address in [
        *tabs,
        *(f"#topic-{topic}" for topic in model.topics()["topic"]),
        "#search=wheat",
    ]:
        go(page, address, "")
        assert overflow(page) <= 0
        text = page.locator("main").inner_text()
        assert not {"undefined", "NaN", "null"} & set(text.split())
        yield text


@widths
def test_without_excerpts_documents_have_their_ids_and_no_text(browser, tmp_path, width):
    model = td.TopicEvolution(period="year", excerpts=False).fit(speeches([2004, 2005]), **COLUMNS)
    with tab(browser, model.report(tmp_path / "r.html"), address="#topic-0", width=width) as page:
        assert section(page, "Typical documents").locator("li").count() > 0
        assert "holds no document text" in page.locator("main").inner_text()
        for _ in every_view(page, model):
            assert page.locator("blockquote").count() == 0


@widths
def test_without_time_nothing_speaks_of_periods(browser, tmp_path, width):
    model = fit("time")
    with tab(browser, model.report(tmp_path / "r.html"), address="#topic-0", width=width) as page:
        *views, search = every_view(page, model)
        assert not any(word in text for text in views for word in ("Over time", "Peak", "Rising"))
        assert f"is in {model.frequency('wheat')['documents'].item()} documents" in search


@widths
def test_curated_topics_are_shown_as_the_tables_have_them(browser, tmp_path, width):
    model = copy(fitted_model())
    model.merge([0, 1], "Both")
    model.hide([2])
    model.split(3, 2)
    model.name(lambda _: MARKUP)
    with tab(browser, model.report(tmp_path / "r.html"), address="#topics", width=width) as page:
        shown = page.locator("table .id").all_inner_texts()
        assert sorted(map(int, shown)) == model.topics()["topic"].to_list() == [0, 4, 5, 6, 7]
        text = "\n".join(every_view(page, model))
        for said in (
            "Model-made, by <lambda>",
            "Split from",
            "we split 1 topic",
            "merged 2 topics",
        ):
            assert said in text
        assert page.locator("main img").count() == 0
        go(page, "#topic-3", "")
        assert "no such topic" in page.locator("main").inner_text()


@pytest.fixture(scope="module")
def large_graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    graph = nx.planted_partition_graph(4, 1_500, 0.008, 0.0001, seed=0)
    names = {0: "NotreDame", 1: "O'Brien", 2: "UKR"}
    rows = [[names.get(node, f"n{node}") for node in edge] for edge in graph.edges]
    pl.DataFrame(rows, ["source", "target"], orient="row").write_csv(folder / "edges.csv")
    assert main(["blocks", str(folder / "edges.csv"), "--out", str(folder)]) == 0
    return folder / "blocks.html"


@widths
def test_a_large_graph_is_sampled_and_any_node_is_found_as_people_type_it(
    browser, large_graph, width
):
    with tab(browser, large_graph, width=width) as page:
        lookup, drawing = section(page, "Look up"), section(page, "The graph")

        def look_up(typed):
            page.get_by_label("Node", exact=True).fill(typed)
            page.keyboard.press("Enter")
            page.wait_for_timeout(200)
            settle(page)
            return lookup.locator("h3").inner_text()

        assert look_up("notre dame") == "Node NotreDame"
        assert look_up("O’Brien") == look_up("UK") == "Node O'Brien"
        lookup.get_by_role("button", name="UKR").click()
        assert lookup.locator("h3").inner_text() == "Node UKR"

        drawn = {row["node"] for row in saved_rows(page, drawing)}
        look_up(name := min(drawn))
        assert name_at_the_ring(drawing) == name
        look_up(next(f"n{node}" for node in range(3, 6_000) if f"n{node}" not in drawn))
        assert "is not among the nodes drawn" in drawing.inner_text()
        assert overflow(page) <= 0
