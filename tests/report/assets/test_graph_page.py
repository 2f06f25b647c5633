"""The page of a graph through time."""

import polars as pl

from tests.report.browser import name_at_the_ring, overflow, saved_rows, section, settle, tab


def test_a_node_is_looked_up_and_any_period_is_drawn_on_a_phone(browser, graph_page):
    nodes = pl.read_csv(graph_page.with_name("nodes.csv"), infer_schema=False)
    name = nodes.group_by("node").len().sort("len", "node")["node"][-1]
    with tab(browser, graph_page, width=360, has_touch=True) as page:
        assert overflow(page) <= 0
        page.get_by_label("Node", exact=True).fill(name)
        page.keyboard.press("Enter")
        page.get_by_label("Period to draw").select_option("1")
        for _ in range(2):
            drawing = section(page, "The graph in period 1")
            drawing.wait_for()
            settle(page)
            rows = section(page, "Look up").locator("tbody tr").all_inner_texts()
            told = [tuple(row.split("\t")[:2]) for row in rows if "no edge" not in row]
            assert told == nodes.filter(node=name)["period", "block"].rows()
            drawn = saved_rows(page, drawing)
            of_period = nodes.filter(period="1")
            assert [(row["node"], row["block"]) for row in drawn] == of_period[
                "node", "block"
            ].rows()
            assert list(drawn[0]) == ["node", "block", "degree"]
            assert name_at_the_ring(drawing) == name
            marks = drawing.locator(".mark-symbol.role-mark path")
            fills = marks.evaluate_all("all => all.map((one) => one.getAttribute('fill'))")
            assert len(set(fills[:-1])) == of_period["block"].n_unique()
            page.reload()
        settle(page)
        assert overflow(page) <= 0
        for figure in page.locator("figure").all():
            figure.locator(".plot").tap()
            assert page.locator(".tooltip").is_visible()
            figure.get_by_role("button", name="Table of numbers").tap()
            assert figure.locator(".numbers tbody tr").count() > 3
        assert overflow(page) <= 0
