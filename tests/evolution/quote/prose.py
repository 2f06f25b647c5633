"""Speeches of whole sentences, each on one known theme, that open with a greeting."""

from functools import cache

import numpy as np
import polars as pl

import topicdrift as td
from tests.analysis.corpora import COLUMNS, THEMES

GREETING = "Thank you, Mr. Chairman, and good morning."
WORDS = {name: words.replace("_", " ").split() for name, words in THEMES.items()}


def addresses(years, per_year=40, seed=0):
    """Six sentences on a main theme, then two on another."""
    rng, rows = np.random.default_rng(seed), []
    for year in years:
        for number in range(per_year):
            main, aside = rng.choice(list(WORDS), 2, replace=False)
            sentences = [GREETING, *(_sentence(rng, theme) for theme in [main] * 6 + [aside] * 2)]
            party = ("Coast", "Inland")[number % 2]
            rows.append((f"{seed}-{year}-{number}", year, party, " ".join(sentences)))
    return pl.DataFrame(rows, schema=["id", "year", "party", "text"], orient="row")


def _sentence(rng, theme):
    return "The {} and the {} of our {} are with a {} or {}.".format(*rng.choice(WORDS[theme], 5))


def fit(table, **settings):
    settings = {"period": "year", "n_jobs": 1, "runs": 1} | settings
    return td.TopicEvolution(**settings).fit(table, **COLUMNS)


@cache
def quoted_model():
    """Shared by all tests, which must not change it."""
    return fit(addresses(range(2000, 2003)))


def topic_of(model, theme):
    words = model.topics()["words"].str.split(", ")
    return int(np.argmax([len(set(own) & set(WORDS[theme])) for own in words]))


def themes_in(text):
    return {
        name for name, words in WORDS.items() if set(words) & set(text.replace(".", "").split())
    }
