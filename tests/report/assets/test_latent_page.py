"""The page of a latent space."""

import re

import numpy as np
import polars as pl

from tests.report.browser import name_at_the_ring, overflow, saved_rows, section, settle, tab
from tests.report.models import MARKUP


def test_a_node_is_ringed_and_listed_with_its_nearest_on_a_phone(browser, latent_page):
    nodes = pl.read_csv(latent_page.with_name("nodes.csv")).filter(status="ok")
    points = nodes.select(pl.col("^position.*$")).to_numpy()
    position = points[nodes["node"].index_of(MARKUP)]
    distances = np.sort(np.linalg.norm(points - position, axis=1))[:11]
    with tab(browser, latent_page, width=360) as page:
        lookup = section(page, "Look up")
        for name in ("alone", MARKUP):
            page.get_by_label("Node", exact=True).fill(name)
            page.keyboard.press("Enter")
            assert ("no position" in lookup.inner_text()) == (name == "alone")
        settle(page)
        rows = [row.split("\t") for row in lookup.locator("tbody tr").all_inner_texts()]
        assert rows[0][0] == MARKUP
        assert np.allclose([float(row[1]) for row in rows], distances, atol=0.01)
        drawn = saved_rows(page, section(page, "Latent positions"))
        assert [row["node"] for row in drawn] == nodes["node"].to_list()
        assert np.allclose(
            [[float(row[axis]) for axis in "xy"] for row in drawn], points[:, :2], atol=1e-2
        )
        assert MARKUP.startswith(name_at_the_ring(page).removesuffix("…"))
        marks = page.locator(".mark-symbol.role-mark path")
        ring, node = (
            marks.nth(at).get_attribute("transform") for at in (-1, nodes["node"].index_of(MARKUP))
        )
        places = [list(map(float, re.findall(r"[\d.]+", mark))) for mark in (ring, node)]
        assert np.allclose(*places, atol=1)
        assert page.locator(".mark-symbol.role-mark path").count() == nodes.height + 1
        assert page.locator("img").count() == 0
        assert overflow(page) <= 0
