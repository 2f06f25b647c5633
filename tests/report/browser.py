"""Opening a page in headless Chromium, and failing on a console error or a network request."""

import csv
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest


@contextmanager
def chromium():
    api = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    names = ("chromium", "chromium-browser", "google-chrome")
    with api.sync_playwright() as playwright:
        path = next(filter(None, map(shutil.which, names)), playwright.chromium.executable_path)
        if not Path(path).exists():
            pytest.skip("Chromium is not installed, so the page is not tested in a browser")
        browser = playwright.chromium.launch(executable_path=path)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def tab(browser, path, *, address="", width=1100, height=800, **options):
    url, faults = Path(path).resolve().as_uri(), []
    page = browser.new_page(viewport={"width": width, "height": height}, **options)
    page.set_default_timeout(60_000)
    allowed = (url, "data:", "blob:")
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on(
        "request", lambda request: request.url.startswith(allowed) or faults.append(request.url)
    )
    try:
        page.goto(url + address)
        settle(page)
        yield page
    finally:
        page.close()
        assert not faults


@contextmanager
def opened(path, **options):
    with chromium() as browser, tab(browser, path, **options) as page:
        yield page


def settle(page, heading=""):
    """Wait until a view with this in its heading is shown, and its charts are drawn."""
    page.locator("h1", has_text=heading).wait_for()
    page.locator("[aria-busy=true]").first.wait_for(state="detached")


def go(page, address, heading):
    """Open a view, even one that has the heading of the last."""
    page.evaluate(
        "address => { document.querySelector('h1').remove(); location.hash = address }", address
    )
    settle(page, heading)


def section(page, heading):
    return page.locator("section", has=page.locator("h2", has_text=heading))


def saved(page, place, kind):
    """The name and the bytes of a chart's file."""
    with page.expect_download() as download:
        place.get_by_role("button", name=f"Save as {kind}").click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def saved_rows(page, place):
    return list(csv.DictReader(saved(page, place, "CSV")[1].decode("utf-8-sig").splitlines()))


def overflow(page):
    """The pixels by which the page, or a chart, is wider than its room."""
    return page.evaluate(
        """Math.max(...[document.documentElement, ...document.querySelectorAll(".plot")]
        .map((element) => element.scrollWidth - element.clientWidth))"""
    )


def name_at_the_ring(drawing):
    """The text that is nearest to the ring round a node that was looked up."""
    ring = drawing.locator(".mark-symbol.role-mark path").last.bounding_box()

    def gap(text):
        box = text.bounding_box()
        across = max(box["x"] - ring["x"] - ring["width"], ring["x"] - box["x"] - box["width"], 0)
        return round(across + abs(box["y"] + box["height"] / 2 - ring["y"] - ring["height"] / 2))

    names = drawing.locator(".plot text[font-size='13px']").all()
    assert max(map(gap, names)) < 12
    return names[-1].text_content()
