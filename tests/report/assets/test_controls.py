"""The report's controls, and the address that keeps what they chose."""

import pytest

from tests.analysis.corpora import fitted_model
from tests.report.browser import go, saved_rows, section, settle, tab
from tests.report.models import by_theme, label_of

STATE = """() => [
    ...[...document.querySelectorAll("[aria-pressed=true], [aria-sort], .chip, .id, .numbers td")]
        .map((one) => one.textContent),
    ...[...document.querySelectorAll("select")].map((one) => one.value),
    Math.round(scrollY),
]"""


@pytest.fixture(scope="module")
def five_groups(tmp_path_factory):
    return by_theme().report(tmp_path_factory.mktemp("groups") / "report.html")


def sort_topics(page):
    page.get_by_role("button", name="Share").dblclick()


def choose_groups(page):
    compare = section(page, "Compare groups")
    compare.locator(".chip").first.click()
    compare.get_by_label("Topic").first.select_option(index=2)
    compare.get_by_role("button", name="Table of numbers").click()


def choose_charts(page):
    page.get_by_role("button", name="Next topics").first.click()
    page.get_by_role("button", name="Table of numbers").last.click()


def choose_quotations(page):
    section(page, "Quotations").get_by_label("Period").select_option("2001")
    section(page, "Who uses it").locator(".chip").last.click()


@pytest.mark.parametrize(
    ("address", "choose"),
    [
        ("#topics", sort_topics),
        ("#groups", choose_groups),
        ("", choose_charts),
        ("#topic-1", choose_quotations),
    ],
)
def test_a_view_survives_back_a_reload_and_a_copy(browser, five_groups, address, choose):
    size = {"width": 500, "height": 300}
    with tab(browser, five_groups, address=address, **size) as page:
        heading, untouched = page.inner_text("h1"), page.evaluate(STATE)
        choose(page)
        settle(page)
        page.evaluate("scrollTo(0, 0.7 * (document.documentElement.scrollHeight - innerHeight))")
        page.wait_for_timeout(400)
        *chosen, place = page.evaluate(STATE)
        assert chosen != untouched[:-1]
        assert place > 100

        def check(other):
            settle(other, heading)
            other.wait_for_function(f"Math.abs(scrollY - {place}) <= 2")
            assert other.evaluate(STATE)[:-1] == chosen

        with tab(browser, five_groups, address="#" + page.url.partition("#")[2], **size) as copy:
            check(copy)
        go(page, "topic-0", label_of(by_theme(), 0))
        assert page.evaluate("scrollY") == 0
        page.go_back()
        check(page)
        page.reload()
        check(page)


def test_a_damaged_address_gives_the_usual_view(browser, five_groups):
    address = (
        "#groups&compare=nobody&compare=sea&list-sort=-x&heat-groups=-4&compare-topic=9&at=x_y"
    )
    with tab(browser, five_groups, address=address) as page:
        assert page.locator(".chip").all_inner_texts() == ["sea ×"]
        go(page, "group=nobody", "topics in")
        assert "no such group" in page.inner_text("main")


def test_a_second_click_on_any_heading_reverses_the_order(browser, report):
    views = {"topics": "All 6", "overview": "6 topics", "changes": "rose", "groups": "2 groups"}
    with tab(browser, report, address="#methods") as page:
        for address, heading in views.items():
            go(page, address, heading)
            table = page.locator("table").last
            assert table.locator(".sort").count() > 1
            for head in table.locator(".sort").all():
                orders = []
                for _ in range(2):
                    head.click()
                    settle(page)
                    orders.append(table.locator("tbody tr").all_inner_texts())
                assert orders[0] == orders[1][::-1] != orders[1]
        go(page, "topics&topics-sort=share", "All 6")
        smallest_first = fitted_model().topics().sort("share")["topic"]
        assert page.locator("table .id").all_inner_texts() == list(map(str, smallest_first))


def test_groups_are_chosen_one_at_a_time(browser, five_groups):
    with tab(browser, five_groups, address="#groups") as page:
        compare = section(page, "Compare groups")
        chips = compare.locator(".chip")
        names = chips.all_inner_texts()
        chips.first.dblclick()
        assert chips.all_inner_texts() == names[1:]
        while chips.count():
            chips.first.click()
        settle(page)
        assert "No group is chosen" in compare.inner_text()
        compare.get_by_label("Group to add").fill("SEA")
        compare.get_by_role("button", name="Add").dblclick()
        compare.locator(".plot text", has_text="sea").wait_for()
        assert {row["group"] for row in saved_rows(page, compare)} == {"sea"}
        compare.get_by_label("Group to add").fill("a/b")
        page.keyboard.press("Enter")
        assert "no such name" in compare.inner_text()


def test_the_methods_are_copied_with_their_references(browser, report):
    allowed = ["clipboard-read", "clipboard-write"]
    with tab(browser, report, address="#methods", permissions=allowed) as page:
        page.get_by_role("button", name="Copy with references").click()
        page.get_by_text("Copied").wait_for()
        copied = page.evaluate("navigator.clipboard.readText()")
        assert copied.split("\n\n") == page.locator("p.prose").all_inner_texts()
