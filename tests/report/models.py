"""Small fitted models of the shapes that a report must cope with."""

import json
import re
from functools import cache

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


def data_of(path):
    """What a written page was told."""
    text = path.read_text(encoding="utf-8")
    return json.loads(
        re.search(r'<script type="application/json" id="data">(.*?)</script>', text)[1]
    )
