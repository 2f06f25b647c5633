"""Opening a page in headless Chromium, and failing on a console error or a network request."""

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
def tab(browser, path, *, address="", width=1100):
    url, faults = Path(path).resolve().as_uri(), []
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.set_default_timeout(60_000)
    own = (url, "data:", "blob:")
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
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
