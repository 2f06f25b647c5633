"""The page's charts: by touch, by keyboard, as tables and as files."""

import re
from codecs import BOM_UTF8
from copy import copy
from xml.etree import ElementTree

import pytest

from tests.analysis.corpora import fitted_model
from tests.report.browser import go, saved, saved_rows, section, settle, tab
from tests.report.models import label_of

VIEWS = {"overview": "6 topics", "topic-0": "", "groups": "2 groups", "group=Coast": "Coast"}
VIEWS["changes&before-from=2000&before-to=2002"] = "rose and fell"


def figures(page):
    for address, heading in VIEWS.items():
        go(page, address, heading)
        assert page.locator("figure").count() > 0
        yield from page.locator("figure").all()


def test_a_tap_on_any_chart_gives_a_value_and_stays_on_the_view(browser, report):
    with tab(browser, report, address="#methods", width=390, has_touch=True) as page:
        for figure in figures(page):
            heading = page.inner_text("h1")
            figure.locator(".plot").tap()
            assert any(map(str.isdigit, page.inner_text(".tooltip")))
            assert page.locator(".tooltip").is_visible()
            assert page.inner_text("h1") == heading
        page.locator(".tooltip a").tap()
        page.locator(".kicker", has_text="Topic").wait_for()
        assert page.locator(".tooltip").is_hidden()


def test_every_chart_has_its_numbers_as_a_table(browser, report):
    with tab(browser, report, address="#methods") as page:
        for figure in figures(page):
            figure.get_by_role("button", name="Table of numbers").click()
            names = figure.locator(".numbers th").all_inner_texts()
            shown = figure.locator(".numbers tbody tr").last.locator("td").all_inner_texts()
            last = saved_rows(page, figure)[:200][-1]
            assert len(names) > 1
            for name, cell in zip(names, shown, strict=True):
                value = last[name.replace(" ", "_")]
                if cell.endswith("%") or (name == "share" and value):
                    assert cell.endswith("%")
                    assert float(cell.strip("<%")) == pytest.approx(100 * float(value), 0.006, 1e-3)
                else:
                    assert cell == value or float(cell.strip("<")) == pytest.approx(
                        float(value), 0.05, 1e-3
                    )
                    assert not re.search(r"\de-\d", cell)


def test_a_saved_figure_stands_alone_and_is_named_after_its_topic(browser, tmp_path):
    model = copy(fitted_model())
    model.label(0, "Crème \ufffe brûlée")
    with tab(
        browser, model.report(tmp_path / "report.html"), address="#topic-0", width=390
    ) as page:
        name, svg = saved(page, section(page, "Share over time"), "SVG")
        assert name == "topic-0-share-over-time-crème-brûlée.svg"
        root = ElementTree.fromstring(svg)
        assert float(root.get("width")) >= 880
        wanted = {"Share over time: topic 0 · Crème \ufffd brûlée", "95% interval"}
        assert wanted | {"Share of the average document"} <= set(root.itertext())
        assert saved(page, section(page, "Who uses it"), "PNG")[1].startswith(b"\x89PNG")
        assert saved(page, section(page, "Share over time"), "CSV")[1].startswith(BOM_UTF8)
        go(page, "groups&compare-topic=" + f"1 · {label_of(model, 1)}", "2 groups")
        assert saved(page, section(page, "Compare groups"), "CSV")[0].startswith("topic-1-")


def test_the_lifelines_axis_stays_and_rows_take_the_focus(browser, report):
    with tab(browser, report, height=300) as page:
        part = section(page, "appeared after")
        rows = part.locator(".stops a")
        page.evaluate(
            "row => scrollBy(0, row.getBoundingClientRect().top - 80)", rows.last.element_handle()
        )
        ticks = (
            part.locator(".pinned text", has_text="2006"),
            part.locator(".plot text:text-is('2006')"),
        )
        stays, gone = (tick.bounding_box() for tick in ticks)
        assert (
            gone["y"] < 0 < page.locator("header").bounding_box()["height"] - 2 <= stays["y"] < 80
        )
        assert stays["x"] == pytest.approx(gone["x"], abs=1)

        rows.first.focus()
        page.keyboard.press("Tab")
        page.keyboard.press("ArrowDown")
        page.locator(".tooltip", has_text="Its peak was").wait_for()
        topic = fitted_model().chart("lifelines").data["topic"].unique(maintain_order=True)[2]
        page.keyboard.press("Enter")
        settle(page, label_of(fitted_model(), topic))
        assert page.url.endswith(f"#topic-{topic}")
