"""What each view of the report says."""

import re
from copy import copy

import polars as pl
import pytest

import topicdrift as td
from tests.analysis.corpora import EVENTS, RELEASED, THEMES, fitted_model, topic_ids
from tests.analysis.mixed import mixed_model
from tests.analysis.studies.sources import joined, never_read_again, with_strays
from tests.report.browser import go, overflow, saved_rows, section, settle, tab
from tests.report.models import FORMULA, MARKUP, fit, hostile, label_of, successive
from topicdrift.report.pages import topics_page


def test_the_overview_leads_with_the_firm_events_latest_first(browser, report):
    with tab(browser, report) as page:
        assert "4 firm events" in page.locator("h2").all_inner_texts()[:2]
        dates = page.locator("table.events td.when > b").all_inner_texts()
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


def test_topics_are_listed_by_theme_whatever_their_kind(browser, tmp_path):
    model = mixed_model()
    members = model.themes().with_columns(model.topics()["share"])
    themes = members.group_by("label").agg(pl.col("share").sum()).sort("share", descending=True)
    sizes = dict(themes.rows())
    with tab(browser, model.report(tmp_path / "report.html"), address="#topics") as page:
        page.get_by_text("By theme").click()
        names = [text.rpartition(" (")[0] for text in page.locator("h2").all_inner_texts()]
        assert sorted(names) == sorted(sizes)
        assert [sizes[name] for name in names] == pytest.approx(themes["share"].to_list(), abs=1e-4)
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


def test_nothing_overflows_a_phone(browser, report):
    views = {"topics": "All 6", "topic-0": label_of(fitted_model(), 0), "groups": "2 groups"}
    views |= {"changes": "rose and fell", "group=Coast": "Coast"}
    with tab(browser, report, width=360) as page:
        assert overflow(page) <= 0
        page.get_by_role("button", name="Next topics").first.click()
        assert "Topics 5–6 of 6" in page.inner_text("main")
        for address, heading in {**views, "methods": "Methods"}.items():
            go(page, address, heading)
            assert overflow(page) <= 0, address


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
        page.locator(".profiles h3 a", has_text="</script>").click()
        settle(page, MARKUP)
        assert page.locator("main img, h1 b").count() == 0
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
        views |= {"groups": "2 groups", "group=Coast": "Coast"}
    if "time" not in without:
        views["changes"] = "rose and fell"
    with tab(browser, model.report(tmp_path / "report.html")) as page:
        assert ("Groups" in page.inner_text("nav")) == ("group" not in without)
        texts = [page.inner_text("main")]
        for address, heading in views.items():
            go(page, address, heading)
            texts.append(page.inner_text("main"))
    text = " ".join(texts).replace("false discovery rate", "")
    assert ("over time" in text) == ("time" not in without)
    assert not [word for word in ("undefined", "NaN", "null", "false", "[object") if word in text]


def test_other_kinds_are_marked_and_keep_their_rank(browser, tmp_path):
    order = mixed_model().topics().sort(-pl.col("share"), "topic")
    others = order.filter(pl.col("kind") != "subject")
    with tab(browser, mixed_model().report(tmp_path / "report.html")) as page:
        assert f"The largest topic is {order['topic'][0]}" in page.inner_text(".lede")
        go(page, "#topics", f"All {order.height} topics")
        assert page.locator("table .id").all_inner_texts() == list(map(str, order["topic"]))
        assert page.locator("table .kind").all_inner_texts() == others["kind"].to_list()
        go(page, f"#topic-{others['topic'][0]}", others["label"][0])
        assert f"Its kind is “{others['kind'][0]}”" in page.inner_text("main")
    drawn = mixed_model().chart("prevalence").data
    assert drawn["topic"].to_list() == order["topic"].to_list()
    assert f"[{others['kind'][0]}]" in drawn.filter(topic=others["topic"][0])["label"][0]


def test_a_source_that_joined_makes_no_headline(browser, tmp_path):
    with tab(browser, joined(2003).report(tmp_path / "report.html")) as page:
        assert "rose" not in page.inner_text(".lede")
        assert "No topic rose clearly." in page.inner_text("main")
        go(page, "changes", "rose and fell")
        assert "comes from Sky, which joined" in page.locator("tbody tr").first.inner_text()


def test_a_page_without_all_groups_compares_only_the_latest_windows(browser, tmp_path, monkeypatch):
    monkeypatch.setattr(topics_page, "_MOST_CELL_SHARES", 1)
    with tab(browser, joined(2003).report(tmp_path / "report.html"), address="#changes") as page:
        assert page.locator("select").count() == 0
        assert "comes from Sky, which joined" in page.inner_text("main")


def test_the_overview_says_how_much_text_has_no_topic(browser, tmp_path):
    part = with_strays().documents(counted=True)["unassigned"].mean()
    with tab(browser, with_strays().report(tmp_path / "report.html")) as page:
        shown = re.search(r"([\d.]+)% of the text belongs to no topic", page.inner_text("main"))
        assert float(shown[1]) == pytest.approx(100 * part, abs=0.5)


def test_the_overview_opens_on_stories_and_themes_and_rankings_say_their_order(browser, tmp_path):
    model = successive()
    with tab(browser, model.report(tmp_path / "report.html")) as page:
        first, second, third = page.locator("h2").all_inner_texts()[:3]
        assert "strongest stories" in first
        assert second == f"{model.themes()['theme'].n_unique()} themes"
        assert "event" in third
        for part in page.locator("section:has(ul.topics, ul.stories, table, .stops)").all():
            assert part.locator(".order").first.inner_text()
        link = page.locator(".themes a").first
        name = link.inner_text()
        link.click()
        settle(page, name)
        members = model.themes().filter(label=name)["topic"]
        assert set(page.locator("table .id").all_inner_texts()) == set(map(str, members))


def test_a_topic_that_rose_and_fell_dormant_again_is_not_rising(browser, tmp_path):
    model = successive()
    (brief,) = model.search("briefaa")["topic"]
    assert model.trends((2012, 2013), (2014, 2015)).filter(topic=brief)["q"].item() < 0.05
    with tab(browser, model.report(tmp_path / "report.html")) as page:
        assert str(brief) not in page.locator("h3:text-is('Rising') ~ ul .id").all_inner_texts()
        assert label_of(model, brief) not in page.inner_text(".lede").partition("Between")[2]
        go(page, "changes", "rose and fell")
        row = section(page, "Rose").locator("tr", has_text=label_of(model, brief))
        assert "absent in 2015" in row.inner_text()


def test_a_topic_links_to_its_predecessor_which_links_back(browser, tmp_path):
    model = successive()
    old, new = (model.search(word)["topic"][0] for word in ("oldaa", "newaa"))
    with tab(browser, model.report(tmp_path / "report.html"), address=f"#topic-{new}") as page:
        page.locator("h3:text-is('Predecessors') ~ ul a").first.click()
        settle(page, label_of(model, old))
        assert page.url.endswith(f"#topic-{old}")
        assert page.locator("h3:text-is('Successors') ~ ul .id").first.inner_text() == str(new)


def test_an_event_has_its_evidence_and_a_quotation_from_its_side(browser, report):
    events = fitted_model().events()
    with tab(browser, report, width=360) as page:
        rows = page.locator("table.events tbody tr").all()
        assert len(rows) == events.height
        for row in rows:
            period, topic = row.locator(".when b").inner_text(), row.locator(".id").inner_text()
            [event] = events.filter(period=period, topic=int(topic)).to_dicts()
            assert event["earliest"] in row.locator(".when small").inner_text()
            shown = float(re.search(r"confidence ([\d.]+)", row.inner_text())[1])
            assert shown == pytest.approx(event["confidence"], abs=0.0101)
            quoted = int(row.locator(".facts b").inner_text())
            assert quoted == int(period) - (event["event"] == "dormant")
            assert row.locator("blockquote mark").count() > 0


def test_quotations_are_those_of_the_chosen_period_and_group(browser, report):
    model = fitted_model()
    farm = topic_ids(model)["farm"]
    with tab(browser, report, address=f"#topic-{farm}") as page:
        part, chosen = section(page, "Quotations"), {}
        for name, value in (("group", "Inland"), ("period", "2004")):
            part.get_by_label(name.title()).select_option(value)
            chosen[name] = value
            best = model.quotes(farm, n=1, **chosen)["text"].item()
            assert part.locator("blockquote").first.inner_text() == best
        marked = {word.lower() for word in part.locator("mark").all_inner_texts()}
        assert marked
        assert marked <= set(THEMES["farm"].split())
        eras = section(page, "then and now").locator("h3").all_inner_texts()
        assert (eras[0][:14], eras[1][-4:]) == ("First era 2000", "2011")


def test_a_group_is_found_by_typing_and_its_page_agrees_with_the_headline(browser, report):
    model = fitted_model()
    sea = topic_ids(model)["sea"]
    with tab(browser, report, address="#groups") as page:
        headline = page.locator(".lede a").all_inner_texts()
        first = section(page, "Peculiar and shared").locator("li").first
        assert first.locator("a").all_inner_texts() == headline[::-1]
        page.get_by_label("Find a group").fill("coa")
        page.keyboard.press("Enter")
        page.get_by_role("status").get_by_role("button", name="Coast").click()
        settle(page, "Coast")
        assert page.locator(".lede a").inner_text() == headline[1]
        eras = section(page, "How that changed").locator(".ages > div")
        assert [era.locator(".id").first.inner_text() for era in eras.all()] == [str(sea)] * 4
        rows = saved_rows(page, section(page, "Its topics over time"))
        drawn = [float(row["share"]) for row in rows if row["topic"] == str(sea)]
        of_group = model.prevalence(by_group=True).filter(group="Coast", topic=sea)
        assert drawn == pytest.approx(of_group["share"], abs=1e-4)


@pytest.mark.parametrize(
    ("make", "before", "after"),
    [
        (fitted_model, (2000, 2002), (2008, 2011)),
        (fitted_model, (2007, 2007), (2002, 2003)),
        (hostile, (2004, 2007), (2008, 2008)),
        (joined, (2000, 2001), (2002, 2003)),
        (with_strays, (2000, 2000), (2002, 2003)),
        (never_read_again, (2010, 2011), (2012, 2012)),
        (successive, (2000, 2003), (2010, 2015)),
        (lambda: td.load(RELEASED / "auto" / "model"), (2006, 2007), (2008, 2009)),
    ],
)
def test_two_windows_give_the_numbers_of_trends(browser, tmp_path, make, before, after):
    model = make()
    address = "#changes&before-from={}&before-to={}&after-from={}&after-to={}"
    path, wanted = model.report(tmp_path / "report.html"), model.trends(before, after)
    clear = wanted.filter(pl.col("q") < 0.05)
    with tab(browser, path, address=address.format(*before, *after)) as page:
        rose = (clear["within"] > 0).sum()
        assert f"clearly rose and {clear.height - rose} fell" in page.inner_text(".lede")
        rows = (
            {row["topic"]: row for row in saved_rows(page, page.locator("figure"))}
            if clear.height
            else {}
        )
        assert set(rows) == set(map(str, clear["topic"]))
        for row in clear.to_dicts():
            for name in ("before", "after", "change", "low", "high", "within_low", "within_high"):
                assert float(rows[str(row["topic"])][name]) == pytest.approx(
                    row[name], rel=2e-3, abs=1e-5
                )
        for row in page.locator("tbody tr").all():
            [expected] = wanted.filter(topic=int(row.locator(".id").inner_text())).to_dicts()
            assert (expected["caveat"] or "") in row.inner_text()
            assert ("most of" in row.inner_text()) == bool(expected["caveat"])
            shown = row.locator("td").last.inner_text()
            if expected["q"] is None:
                assert shown == "–"
            else:
                q = max(expected["q"], 0.001)
                assert float(shown.lstrip("<")) == pytest.approx(q, abs=6e-4)
        page.get_by_label("Before: from").select_option(str(after[0]))
        settle(page)
        assert page.inner_text(".lede") == "The two windows overlap."
