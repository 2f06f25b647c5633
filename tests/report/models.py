"""Small fitted models of the shapes that a report must cope with."""

import base64
import json
import re
import zlib
from functools import cache

import numpy as np
import polars as pl

import topicdrift as td
from tests.analysis.corpora import COLUMNS, speeches

MARKUP = "</script><img src=x onerror=alert(1)><!-- <b>&amp;</b> {0} ${x}"
FORMULA = "=SUM(1,2)"


@cache
def fit(*without, n_topics=None, preset="auto"):
    """Four years of speeches, fitted without the named columns."""
    columns = {name: column for name, column in COLUMNS.items() if name not in without}
    table = speeches(range(2004, 2008)).select(columns.values())
    period = "auto" if "time" in without else "year"
    model = td.TopicEvolution(period=period, n_topics=n_topics, preset=preset, n_jobs=1)
    return model.fit(table, **columns)


@cache
def by_theme():
    """Five groups of unequal size."""
    model = td.TopicEvolution(period="year", n_jobs=1)
    return model.fit(speeches([2000, 2001]), **{**COLUMNS, "group": "theme"})


@cache
def hostile():
    """Markup, formulas and control characters wherever a user's text goes; a gap; a thin year."""
    table = pl.concat([speeches([2004, 2005, 2007]), speeches([2008], per_year=4)]).with_columns(
        id=pl.lit("<i>") + pl.col("id"),
        text=pl.lit("1 < 2 </script> ") + pl.col("text"),
        party=pl.col("party").replace({"Coast": MARKUP, "Inland": FORMULA}),
    )
    model = td.TopicEvolution(period="year", n_jobs=1).fit(table, **COLUMNS)
    model.label(0, MARKUP)
    model.label(1, "bell\x07 __proto__")
    return model


@cache
def successive():
    """Twenty-four steady subjects in pairs, one that another replaces, and one of a single year."""
    rng, endings = np.random.default_rng(0), [a + b for a in "abc" for b in "abcd"]

    def words(*stems):
        return [stem + ending for stem in stems for ending in endings]

    steady = [words(f"own{pair}{side}", f"pair{pair}") for pair in "abcdefghijkl" for side in "xy"]
    rows, shared = [], words("kin", "kith")[:16]
    for year in range(2000, 2016):
        turning = (words("old", "gone") if year < 2008 else words("new", "come")) + shared
        subjects = [*steady, turning, turning, *[words("brief", "short")] * 6 * (year == 2014)]
        rows += [
            (" ".join(rng.choice(subject, 30)), year) for subject in subjects for _ in range(5)
        ]
    texts, years = zip(*rows, strict=True)
    return td.TopicEvolution(period="year", n_jobs=1).fit(list(texts), time=list(years))


def unpacked(text):
    return json.loads(zlib.decompress(base64.b64decode(text)))


def data_of(path):
    """What a written page was told."""
    text = path.read_text(encoding="utf-8")
    return json.loads(
        re.search(r'<script type="application/json" id="data">(.*?)</script>', text)[1]
    )


def label_of(model, topic):
    return model.topics().filter(topic=topic)["label"].item()
