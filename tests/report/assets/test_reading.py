"""What a reader meets on the way from a number to its texts: menus, links, searches and files."""

import polars as pl
import pytest

import topicdrift as td
from tests.analysis.corpora import COLUMNS, fitted_model, speeches, topic_ids
from tests.report.browser import go, overflow, saved, saved_rows, section, settle, tab
from tests.report.models import by_theme, label_of, successive


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    return successive().report(tmp_path_factory.mktemp("many") / "report.html")


def test_the_menus_say_which_choices_have_a_quotation(browser, report):
    ids = topic_ids(fitted_model())
    with tab(browser, report, address=f"#topic-{ids['rail']}") as page:
        quotations = section(page, "Quotations")
        menu = quotations.get_by_label("Period")
        for at, label in enumerate(
            menu.locator("option").evaluate_all("all => all.map((o) => o.label)")
        ):
            menu.select_option(index=at)
            assert label.endswith("(none)") == ("None: " in quotations.inner_text()) == (at > 7)
            assert quotations.locator("li").count() == quotations.locator("blockquote").count()


@pytest.mark.parametrize("scrolled", [0, 60])
def test_a_groups_name_on_the_heat_map_opens_its_page(browser, report, scrolled):
    with tab(browser, report, address="#groups", height=400) as page:
        head = section(page, "Topics by group").locator(".pinned text", has_text="Inland")
        head.evaluate(f"head => scrollBy(0, head.getBoundingClientRect().top - 60 + {scrolled})")
        box = head.bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        settle(page, "Inland")


def test_a_group_with_too_little_on_a_topic_is_said_to_have_so(browser, tmp_path):
    rows = pl.concat(
        [speeches([2000, 2001]), speeches([2001], 1, seed=1).with_columns(party=pl.lit("Tiny"))]
    )
    model = td.TopicEvolution(period="year").fit(rows, **COLUMNS)
    with tab(browser, model.report(tmp_path / "r.html"), address="#topic-0") as page:
        wording = section(page, "How each group words it")
        wording.get_by_label("Group to add").fill("tiny")
        page.keyboard.press("Enter")
        assert "Tiny writes too little" in wording.inner_text()


@pytest.mark.parametrize("query", ["topic 12", "Topic #12", "12"])
def test_a_topic_is_found_by_its_id(browser, many, query):
    with tab(browser, many) as page:
        page.get_by_role("searchbox").fill(query)
        settle(page, "1 topic for")
        assert page.locator("table.all .id").all_inner_texts() == ["12"]


def test_a_search_shows_the_curves_that_frequency_gives(browser, report):
    expected = fitted_model().frequency(["climate change", "climate", "change"])
    with tab(browser, report, address="#search=climate+change") as page:
        rows = saved_rows(page, section(page, "Plain word counts"))
    assert [row["word"] for row in rows] == expected["word"].to_list()
    for name in ("documents", "share", "low", "high"):
        assert [float(row[name]) for row in rows] == pytest.approx(expected[name], abs=1e-4)


def test_other_windows_begin_at_the_first_row(browser, many):
    with tab(browser, many, address="#changes") as page:
        table = section(page, "No clear change")
        table.get_by_role("button", name="Next topics").click()
        assert "Topics 11–20" in table.inner_text()
        page.get_by_label("Before: from").select_option(index=1)
        settle(page)
        assert "Topics 1–10" in table.inner_text()


def test_a_phone_shows_peaks_intervals_and_every_number(browser, report):
    tucked = "all => all.map((one) => one.checkVisibility() && one.dataset.column)"
    with tab(browser, report, address="#topics", width=360) as page:
        assert "Peak" in page.locator(".tucked span").evaluate_all(tucked)
        go(page, "#changes", "What rose")
        assert {"95% interval", "q"} <= set(page.locator("td").evaluate_all(tucked))
        assert overflow(page) <= 0
        go(page, "#topic-0&share-numbers=1", "")
        assert page.locator(".scrolls").evaluate("one => one.scrollWidth - one.clientWidth") <= 0
        assert overflow(page) <= 0


@pytest.mark.parametrize("links", ["table.events a", ".stops a"])
def test_going_back_puts_the_focus_where_it_was(browser, report, links):
    with tab(browser, report) as page:
        link = page.locator(links).nth(2)
        link.focus()
        page.keyboard.press("Enter")
        page.locator(".kicker").wait_for()
        page.go_back()
        settle(page, "topics in")
        page.wait_for_timeout(100)
        assert link.evaluate("one => one === document.activeElement")


def test_a_saved_chart_says_which_part_it_holds(browser, many, tmp_path):
    with tab(browser, many) as page:
        shares = section(page, "Shares over time")
        shares.get_by_role("button", name="Newest").click()
        name, content = saved(page, shares, "SVG")
        n_topics = successive().topics().height
        assert name == f"topics-shares-over-time-newest-2-of-{n_topics}-topics.svg"
        assert f"newest (2 of {n_topics} topics)" in content.decode()
    model = by_theme()
    with tab(browser, model.report(tmp_path / "r.html"), address="#topic-0&users=sea") as page:
        name, content = saved(page, section(page, "Who uses it"), "SVG")
        assert name.endswith("-sea.svg")
        assert f"{label_of(model, 0)}; sea" in content.decode()


def test_entities_are_shown_as_their_characters(browser, tmp_path):
    rows = speeches([2000]).with_columns(text="3 &gt; 2 &amp;amp; " + pl.col("text").str.head(150))
    model = td.TopicEvolution().fit(rows["text"])
    assert model.quotes(0)["text"].str.starts_with("3 > 2 & ").all()
    with tab(browser, model.report(tmp_path / "r.html"), address="#topic-0") as page:
        assert page.locator("blockquote").first.inner_text().startswith("3 > 2 & ")
