"""The size of a model's report, and how soon Chromium shows it. Needs playwright.

python benchmarks/page.py MODEL

The peer is a page that only loads Vega, which any page of Vega charts must.
"""

import argparse
import shutil
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import vl_convert
from playwright.sync_api import Browser, sync_playwright

import topicdrift as td


def seconds(browser: Browser, path: Path) -> tuple[float, float]:
    """Until the text is there, and until the last chart is."""
    page = browser.new_page()
    start = perf_counter()
    page.goto(path.as_uri())
    page.wait_for_function("document.querySelector('h1')")
    text = perf_counter() - start
    page.wait_for_function("!document.querySelector('[aria-busy=true]')")
    charts = perf_counter() - start
    page.close()
    return text, charts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    model = td.load(parser.parse_args().model)
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        report, peer = model.report(Path(folder, "report.html")), Path(folder, "vega.html")
        bundle = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
        peer.write_text(
            f'<meta charset="utf-8"><h1>Vega</h1><script type="module">{bundle}</script>', "utf-8"
        )
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        runs = [(*seconds(browser, report), seconds(browser, peer)[1]) for _ in range(5)]
        text, charts, vega = map(median, zip(*runs, strict=True))
        print(f"{report.stat().st_size / 1e6:.1f} MB; Vega alone loads in {vega:.2f} s")
        for name, taken in (("Text and controls", text), ("All charts", charts)):
            print(f"{name}: {taken:.2f} s, {taken / vega:.1f} times as long")


if __name__ == "__main__":
    main()
