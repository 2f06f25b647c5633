"""Short articles on known subjects, as many of each in each year as a test asks for."""

import numpy as np
import polars as pl

import topicdrift as td
from tests.speeches import THEMES

SUBJECTS = {name: words.split() for name, words in THEMES.items()}
STEADY = ("war", "money", "school", "farm")
GENERAL = "report week public official plan country local major change group issue result"
FIRST_YEAR = 2000


def articles(seed=0, steady=25, source=None, start=FIRST_YEAR, **sizes):
    """`sizes` has, by subject, its articles in each year. `steady` is that of each in `STEADY`."""
    rng = np.random.default_rng([seed, start, *(source or "").encode()])
    wanted = dict.fromkeys(STEADY, steady) | sizes
    table = np.column_stack(np.broadcast_arrays(*wanted.values()))
    rows = []
    for year, own in enumerate(table, start):
        for subject in rng.permutation(np.repeat(list(wanted), own)):
            weights = 1 / np.arange(2, 2 + len(words := SUBJECTS[subject]))
            text = [*rng.choice(words, 20, p=weights / weights.sum())]
            text += [*rng.choice(GENERAL.split(), 6)]
            rows.append((" ".join(rng.permutation(text)), year, source))
    schema = {"text": pl.String, "year": pl.Int64, "source": pl.String}
    return pl.DataFrame(rows, schema, orient="row")


def fit(table, **settings):
    """Fit by year, and by source if the articles have one."""
    group = None if table["source"].has_nulls() else "source"
    model = td.TopicEvolution(period="year", **settings)
    return model.fit(table, text="text", time="year", group=group)


def topic_of(model, subject):
    """The id of the topic that a text of the subject's words is mostly about."""
    shares = model.transform([" ".join(SUBJECTS[subject])])[0]
    assert shares.max() > 0.5
    return int(shares.argmax())


def story(model):
    """The events, as (year, subject, event). A topic that is no subject's appears as None."""
    known = [name for name, words in SUBJECTS.items() if words[1] in model.vocabulary_]
    names = {topic_of(model, name): name for name in known}
    rows = model.events().select("period", "topic", "event").rows()
    return {(int(period), names.get(topic), event) for period, topic, event in rows}
