"""The report as a reader uses it."""

import csv
from copy import copy

import polars as pl
import pytest

import topicdrift as td
from tests.analysis.corpora import EVENTS, RELEASED, fitted_model, topic_ids
from tests.analysis.mixed import mixed_model
from tests.report.browser import chromium, settle, tab
from tests.report.models import FORMULA, MARKUP, by_theme, fit, hostile


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return fitted_model().report(tmp_path_factory.mktemp("report") / "report.html")


def go(page, address, heading):
    page.evaluate("address => { location.hash = address }", address)
    settle(page, heading)


def label_of(model, topic):
    return model.topics()["label"][topic]


def section(page, heading):
    return page.locator("section", has=page.locator("h2", has_text=heading))


def saved(page, place, kind):
    with page.expect_download() as download:
        place.get_by_role("button", name=f"Save as {kind}").click()
    return download.value.path().read_bytes()


def saved_rows(page, place):
    return list(csv.DictReader(saved(page, place, "CSV").decode().splitlines()))


def test_the_overview_leads_with_the_firm_events_latest_first(browser, report):
    with tab(browser, report) as page:
        assert page.locator("h2").first.inner_text() == "4 firm events"
        dates = page.locator("table.events tbody td:first-child").all_inner_texts()
        assert dates == sorted((period for period, _, _ in EVENTS), reverse=True)


def test_merged_and_hidden_topics_hold_in_every_view(browser, tmp_path):
    model = copy(fitted_model())
    model.hide(0)
    model.merge([2, 3], "Both")
    shown, links = {f"#topic-{topic}" for topic in (1, 2, 4, 5)}, []
    views = {"#topics": "All 4 topics", "#groups": "", "#topic-2": "Both", "#overview": "4 topics"}
    with tab(browser, model.report(tmp_path / "report.html")) as page:
        for address, heading in (views | {"#topic-5": label_of(fitted_model(), 5)}).items():
            go(page, address, heading)
            links += page.locator("a.topic").evaluate_all("all => all.map(one => one.hash)")
        assert set(links) == shown
        word = fitted_model().topics()["words"][3].split(", ")[0]
        go(page, f"#search={word}", word)
        assert "Both" in page.locator("a.topic").first.inner_text()
        go(page, "#methods", "Methods")
        assert "we merged 2 topics into 1" in page.locator("main").inner_text()


def test_topics_are_listed_by_theme_with_other_kinds_last(browser, tmp_path):
    model = mixed_model()
    subjects = model.themes().filter(model.topics()["kind"] == "subject").sort("theme")
    with tab(browser, model.report(tmp_path / "report.html"), address="#topics") as page:
        page.get_by_text("By theme").click()
        names = [text.rpartition(" (")[0] for text in page.locator("h2").all_inner_texts()]
        assert names == [*subjects["label"].unique(maintain_order=True), "Not subjects"]
        assert page.locator("tbody tr").count() == model.topics().height


def test_a_format_1_model_shows_its_events_and_claims_no_evidence(browser, tmp_path):
    model = td.load(RELEASED / "auto" / "model")
    (topic,) = model.events()["topic"]
    with tab(browser, model.report(tmp_path / "report.html")) as page:
        assert page.locator("table.events").count() == 0
        go(page, f"#topic-{topic}", label_of(model, topic))
        assert "It was born in 2008." in page.inner_text(".lede")
        assert "Stability" not in page.inner_text("main")


def test_a_reader_searches_and_opens_a_topic_by_keyboard(browser, report):
    model = fitted_model()
    weather = topic_ids(model)["weather"]
    with tab(browser, report) as page:
        assert page.inner_text("h1") == "6 topics in 1,440 documents, 2000–2011"
        assert page.locator(".plot svg").count() == 3
        assert (
            "1 topic appeared after the first period, 2 fell dormant and 1 came back"
            in page.inner_text("main")
        )
        page.keyboard.press("/")
        page.keyboard.type("GLAC")
        settle(page, "1 topic for “GLAC”")
        assert "of the uses of “glacier”" in page.inner_text("table")
        page.keyboard.press("Enter")
        page.keyboard.press("Enter")
        settle(page, label_of(model, weather))
        assert page.url.endswith(f"#topic-{weather}")
        assert page.evaluate("document.activeElement.tagName") == "H1"
        assert "It was born in 2006." in page.inner_text(".lede")
        assert "just before its birth in 2006" in section(page, "Related").inner_text()
        assert page.locator(".plot svg").count() == 4
        page.go_back()
        settle(page, "GLAC")
        page.fill("input", "zzz")
        settle(page, "No topic")


def test_groups_are_compared_with_the_models_own_numbers(browser, report):
    model = fitted_model()
    sea = topic_ids(model)["sea"]
    with tab(browser, report, address="#groups") as page:
        assert f"Coast to {sea}" in page.inner_text(".lede")
        compare = section(page, "Compare groups")
        rows = saved_rows(page, compare)
        chart = model.chart("comparison", topic=sea, groups=["Coast", "Inland"]).data
        assert list(rows[0]) == chart.columns
        assert [(row["group"], row["period"]) for row in rows] == chart["group", "period"].rows()
        assert [float(row["share"]) for row in rows] == pytest.approx(chart["share"], abs=1e-4)
        heat = saved_rows(page, section(page, "Topics by group"))
        lifts = {(row["group"], int(row["topic"])): float(row["lift"]) for row in heat}
        expected = {
            row[:2]: row[2] for row in model.chart("groups").data["group", "topic", "lift"].rows()
        }
        assert lifts == pytest.approx(expected, rel=1e-3)


def test_groups_are_chosen_and_a_chart_is_saved_as_shown(browser, tmp_path):
    with tab(browser, by_theme().report(tmp_path / "report.html"), address="#groups") as page:
        compare = section(page, "Compare groups")
        while (chips := compare.locator(".chip")).count():
            chips.first.click()
        compare.get_by_label("Group to add").select_option("sea")
        compare.get_by_role("button", name="Add").click()
        compare.locator(".plot text", has_text="sea").wait_for()
        settle(page)
        assert {row["group"] for row in saved_rows(page, compare)} == {"sea"}
        assert b">sea</text>" in saved(page, compare, "SVG")
        assert saved(page, compare, "PNG").startswith(b"\x89PNG")


def test_nothing_overflows_a_phone(browser, report):
    overflow = """Math.max(...[document.documentElement, ...document.querySelectorAll(".plot")]
        .map((element) => element.scrollWidth - element.clientWidth))"""
    views = {"topics": "All 6", "topic-0": label_of(fitted_model(), 0), "groups": "2 groups"}
    with tab(browser, report, width=360) as page:
        assert page.evaluate(overflow) <= 0
        page.get_by_role("button", name="Next topics").first.click()
        assert "Topics 5–6 of 6" in page.inner_text("main")
        for address, heading in {**views, "methods": "Methods"}.items():
            go(page, address, heading)
            assert page.evaluate(overflow) <= 0, address


def test_markup_appears_as_typed(browser, tmp_path):
    model = hostile()
    path = model.report(tmp_path / "report.html")
    ids = set(model.documents()["id"])
    with tab(browser, path, address="#topic-0") as page:
        assert page.inner_text("h1") == MARKUP
        assert page.locator("blockquote").first.inner_text().startswith("1 < 2")
        assert page.locator(".facts span bdi").first.inner_text() in ids
        assert page.locator("main img, main i, h1 b").count() == 0
        go(page, "groups", "2 groups")
        assert set(page.locator(".profiles h3 bdi").all_inner_texts()) == {MARKUP, FORMULA}
        page.locator(".plot text", has_text="0 · </script>").hover()
        assert page.inner_text(".tooltip") == f"0 · {MARKUP}"
        rows = saved_rows(page, section(page, "Topics by group"))
        assert {row["group"] for row in rows} == {MARKUP, f"'{FORMULA}"}
        go(page, "search=<img src=x>", "<img src=x>")
        go(page, "topic-99", "topics in")
        text = page.inner_text("main")
        assert "no such topic" in text
        assert "1 period with no documents" in text
        assert "1 thin period" in text


@pytest.mark.parametrize(
    ("without", "options"),
    [
        (("time",), {}),
        (("group",), {"preset": "paper"}),
        (("time", "group", "id"), {"n_topics": 1}),
        ((), {"n_topics": 1}),
    ],
)
def test_a_plainer_model_gets_a_sensible_page(browser, tmp_path, without, options):
    model = fit(*without, **options)
    views = {"topic-0": label_of(model, 0), "methods": "Methods"}
    if "group" not in without:
        views["groups"] = "2 groups"
    with tab(browser, model.report(tmp_path / "report.html")) as page:
        assert ("Groups" in page.inner_text("nav")) == ("group" not in without)
        texts = [page.inner_text("main")]
        for address, heading in views.items():
            go(page, address, heading)
            texts.append(page.inner_text("main"))
    text = " ".join(texts)
    assert ("over time" in text) == ("time" not in without)
    assert not [word for word in ("undefined", "NaN", "null", "false", "[object") if word in text]


def test_other_kinds_are_marked_and_come_last(browser, tmp_path):
    table = mixed_model().topics()
    order = table.sort(pl.col("kind") != "subject", -pl.col("share"), "topic")
    with tab(browser, mixed_model().report(tmp_path / "report.html")) as page:
        assert "The largest subject is" in page.inner_text(".lede")
        go(page, "#topics", "All 11 topics")
        assert page.locator("table .id").all_inner_texts() == list(map(str, order["topic"]))
        assert page.locator("table .kind").all_inner_texts() == order["kind"][6:].to_list()
        go(page, f"#topic-{order['topic'][-1]}", order["label"][-1])
        assert f"Its kind is “{order['kind'][-1]}”" in page.inner_text("main")
    drawn = mixed_model().chart("prevalence").data
    assert drawn["topic"].to_list() == order["topic"].to_list()
    assert f"[{order['kind'][-1]}]" in drawn["label"][-1]
