"""A small corpus of texts whose topics, events and groups are known, and its model."""

from copy import copy
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

import topicdrift as td

RELEASED = Path(__file__).parents[1] / "released" / "format-1"
THEMES = {
    "farm": "harvest wheat barley tractor cattle orchard plough meadow dairy silo fodder acre",
    "sea": "harbour vessel anchor sailor tide cargo lighthouse mast voyage dock keel reef",
    "court": "verdict jury witness appeal statute judge plaintiff bail lawyer trial oath docket",
    "weather": "climate_change carbon warming emissions glacier drought flood ozone methane ice",
    "rail": "railway locomotive steam carriage platform timetable sleeper junction tunnel coal",
    "health": "vaccine hospital nurse fever clinic surgeon epidemic ward patient dose pulse virus",
}
SPACE = {"space": "rocket orbit satellite astronaut launch lunar comet telescope probe capsule"}
YEARS = range(2000, 2012)
ABSENT = {"weather": range(2000, 2006), "rail": range(2007, 2100), "health": range(2003, 2007)}
COLUMNS = {"text": "text", "time": "year", "group": "party", "id": "id"}
EVENTS = {
    ("2003", "health", "dormant"),
    ("2006", "weather", "born"),
    ("2007", "health", "returned"),
    ("2007", "rail", "dormant"),
}


def speeches(years=YEARS, per_year=120, seed=0, themes=THEMES):
    """Each text is mostly one theme. Only the party "Coast" speaks of the sea."""
    rng = np.random.default_rng(seed)
    rows = []
    for year in years:
        for number in range(per_year):
            party = ("Coast", "Inland")[number % 2]
            offered = [name for name in themes if year not in ABSENT.get(name, ())]
            offered = [name for name in offered if name != "sea" or party == "Coast"]
            main, other = rng.choice(offered, 2, replace=False)
            words = [*_draw(rng, themes[main], 34), *_draw(rng, themes[other], 6)]
            text = " ".join(rng.permutation(words)).replace("_", " ")
            rows.append((f"{seed}-{year}-{number}", year, party, text, str(main)))
    return pl.DataFrame(rows, schema=["id", "year", "party", "text", "theme"], orient="row")


def _draw(rng, theme, size):
    words = theme.split()
    weights = 1 / np.arange(2, len(words) + 2)
    return rng.choice(words, size, p=weights / weights.sum())


@cache
def table():
    """The speeches out of order, with two rows that cannot be fitted."""
    unusable = pl.DataFrame(
        [("blank", 2004, "Coast", "", None), ("undated", None, "Coast", "harvest wheat", None)],
        schema=speeches(per_year=1).schema,
        orient="row",
    )
    return pl.concat([speeches(), unusable]).sample(fraction=1, shuffle=True, seed=0)


@cache
def fitted_model():
    """Shared by all tests, which must not change it."""
    return td.TopicEvolution(period="year", n_jobs=1).fit(table(), **COLUMNS)


def fit_years(table):
    return td.TopicEvolution(period="year", n_jobs=1).fit(table, **COLUMNS)


def with_space(year, size, n_space):
    """A year's speeches, of which `n_space` are about space and nothing else."""
    rng, rows = np.random.default_rng(year), speeches([year], size, seed=year)
    texts = [" ".join(_draw(rng, SPACE["space"], 40)) for _ in range(n_space)]
    return rows.with_columns(text=pl.Series([*texts, *rows["text"][n_space:]]))


@cache
def found_late():
    """A model and its update. Space is one speech in 25 throughout, too few to be seen at first."""
    before = fit_years(pl.concat([with_space(2010, 25, 1), with_space(2011, 25, 1)]))
    return before, copy(before).partial_fit(with_space(2012, 1000, 40))


def contradicting_space():
    """More of 2012, and late speeches which show that space was a subject for years before."""
    rows = pl.concat([with_space(year, 100, 40) for year in range(2007, 2013)])
    return rows.with_columns(id="more-" + pl.col("id"))


def with_outbreak(seed):
    """Speeches of 2012, of which those on health have a word that none had before."""
    rows = speeches([2012], seed=seed)
    return rows.with_columns(
        text=pl.when(theme="health").then("ebola " + pl.col("text")).otherwise("text")
    )


def topic_ids(model):
    """The id of each theme's topic."""
    leaders = [words.split(", ")[0] for words in model.topics()["words"]]
    return {
        name: next(k for k, word in enumerate(leaders) if word in words.replace("_", " ").split())
        for name, words in THEMES.items()
    }
