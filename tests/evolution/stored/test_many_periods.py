"""Thin periods share their files, and a report shows them in wider ones. Neither changes a sum."""

import shutil
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import topicdrift as td
from tests.report.browser import go, opened
from topicdrift.analysis.tables.frames import prevalence
from topicdrift.corpus.time.calendar import Calendar
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.widened import Widened, within

THEMES = [
    "climate carbon warming emissions glacier ocean drought forest",
    "tax debt budget deficit pension wages inflation bank",
    "court judge verdict appeal jury lawyer trial witness",
    "rocket orbit satellite astronaut launch lunar comet telescope",
]
FIRST, N_DAYS, BIRTH = date(2020, 1, 10), 450, 200
COLUMNS = {"text": "text", "time": "day", "group": "source", "id": "id"}


def news(days, seed=0):
    rng, rows = np.random.default_rng(seed), []
    for day in np.repeat(days, 6).tolist():
        words = rng.choice(THEMES[rng.integers(3 + (day >= BIRTH))].split(), 25)
        text = " ".join(words).capitalize() + "."
        rows.append((text, FIRST + timedelta(day), "ab"[rng.integers(2)], f"{seed}-{len(rows)}"))
    return pl.DataFrame(rows, list(COLUMNS.values()), orient="row")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("days") / "model"
    td.TopicEvolution(4, period="day", runs=1).fit(news(range(N_DAYS)), **COLUMNS, folder=folder)
    return folder


@pytest.fixture
def model(folder, tmp_path):
    return td.load(shutil.copytree(folder, tmp_path / "model"))


def test_the_files_follow_the_text_and_not_the_days(model):
    assert len(model.periods_) == N_DAYS
    assert len(model._fitted.snapshot.parts) < 80
    assert model._fitted.snapshot.names(part_names.DEFERRED_WORDS)


def test_each_day_has_its_own_documents_counts_and_quotations(model):
    fitted, rows = model._fitted, news(range(N_DAYS))
    documents = model.documents()
    assert documents["period"].to_list() == rows["day"].cast(pl.String).to_list()
    for position in (0, 1, 217, N_DAYS - 1):
        own = rows.slice(6 * position, 6)
        uses = own["text"].str.to_lowercase().str.extract_all(r"\w+").explode().value_counts()
        counts = np.asarray(fitted.counts(position).sum(axis=0)).ravel()
        expected = [dict(uses.iter_rows()).get(word, 0) for word in fitted.catalog.vocabulary]
        np.testing.assert_allclose(counts, expected, atol=0.1)
        topic = documents["topic"][6 * position]
        assert {*model.quotes(topic, period=model.periods_[position])["id"]} <= {*own["id"]}


def test_words_that_are_ranked_when_read_are_the_likeliest(model):
    fitted = model._fitted
    for position in (0, 217, N_DAYS - 2, N_DAYS - 1):
        top = fitted.top_words(positions=np.array([position]))
        table, occurring = fitted.topic_word(position), np.unique(fitted.counts(position).indices)
        assert top["topic"].n_unique() == fitted.active[position].sum()
        for (topic,), rows in top.partition_by("topic", as_dict=True).items():
            best = np.sort(table[topic, occurring])[::-1][:30]
            np.testing.assert_allclose(rows["probability"], best, rtol=1e-4)
            curve = fitted.word_curves(topic, rows["word"].to_numpy())[position]
            np.testing.assert_allclose(curve, best, rtol=1e-4)


def test_an_update_with_late_and_new_days_leaves_closed_words_alone(model):
    def closed(table):
        return table.filter(pl.col("period") < str(FIRST + timedelta(N_DAYS - 1)))

    words, events = closed(model.words()), closed(model.events())
    model.partial_fit(news([3, 4, 300, *range(N_DAYS - 1, N_DAYS + 80)], seed=1), **COLUMNS)
    assert_frame_equal(closed(model.words()), words)
    assert_frame_equal(closed(model.events()), events)
    sizes = model.prevalence().filter(topic=0)["documents"].to_numpy()
    assert np.flatnonzero(sizes != 6).tolist() == [3, 4, 300, N_DAYS - 1]
    assert len(sizes) == N_DAYS + 80


def test_a_split_leaves_the_other_topics_words_alone_through_an_update(model):
    def others(closed=str(FIRST + timedelta(N_DAYS - 1))):
        return model.words().filter(pl.col("topic").is_in([1, 2, 3]), pl.col("period") < closed)

    words = others()
    model.split(0, 2)
    assert_frame_equal(others(), words)
    assert set(model.words()["topic"]) == {1, 2, 3, 4, 5}
    assert len(model._fitted.snapshot.parts) < 120
    model.partial_fit(news([-5, 3, *range(N_DAYS, N_DAYS + 3)], seed=1), **COLUMNS)
    assert_frame_equal(others(), words)


@pytest.mark.parametrize("curation", ["none", "merge", "split"])
def test_wide_periods_add_up_their_days(model, curation, tmp_path):
    if curation != "none":
        model.merge([0, 1]) if curation == "merge" else model.split(0, 2)
    fitted = model._fitted
    wide = Widened(fitted, Calendar("month"))
    months = model.documents(counted=True).group_by(pl.col("period").str.head(7))
    for (month,), rows in months:
        shown = prevalence(wide).filter(period=month)
        means = [rows[f"topic_{topic}"].mean() for topic in shown["topic"]]
        np.testing.assert_allclose(shown["share"], means, atol=2e-3)
        assert set(shown["documents"]) == {rows.height}
    days = sum(fitted.counts(position) for position in np.flatnonzero(wide.into == 1))
    np.testing.assert_allclose(wide.counts(1).toarray(), days.toarray(), rtol=1e-4)
    assert [wide.calendar.label(key) for key in sorted(wide.partly_covered())] == [
        "2020-01",
        "2021-04",
    ]
    assert model.report(tmp_path / "page.html").stat().st_size < 3e6


@pytest.mark.parametrize(
    ("most", "ends"),
    [
        (450, ["2020-01-10", "2021-04-03"]),
        (400, ["2020-W02", "2021-W13"]),
        (20, ["2020-01", "2021-04"]),
        (6, ["2020-Q1", "2021-Q2"]),
        (2, ["2020", "2021"]),
    ],
)
def test_the_finest_periods_that_are_few_enough_are_chosen(model, most, ends):
    periods = within(model._fitted, most).periods
    assert [periods[0], periods[-1]] == ends


def test_the_page_shows_weeks_and_dates_its_events_by_day(model, tmp_path):
    [birth] = model.events().filter(event="born").to_dicts()
    assert abs(date.fromisoformat(birth["period"]) - FIRST - timedelta(BIRTH)).days <= 3
    with opened(model.report(tmp_path / "page.html")) as page:
        assert "450 periods, which this page shows by week" in page.inner_text("main")
        go(page, f"#topic-{birth['topic']}", "")
        assert birth["period"] in page.locator(".events b").all_inner_texts()
