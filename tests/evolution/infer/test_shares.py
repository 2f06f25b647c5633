"""What a passage counts for: its mixture where words are independent, and less where they burst."""

from importlib.resources import files

import numpy as np
import polars as pl
import pytest
from scipy import sparse, stats

import topicdrift as td
from benchmarks.corpora.simulator import simulate
from tests.evolution.truth import blended
from topicdrift.evolution.infer.bursts import expected_by_entry
from topicdrift.evolution.infer.inferencer import Inferencer, damped
from topicdrift.evolution.infer.shares import calibration_of, counted
from topicdrift.evolution.plan.sampling import Sample

N_TOPICS, N_WORDS, LENGTH = 8, 4000, 80
MIXTURES = pl.selectors.matches(r"^topic_\d+$")


def subjects(rng, n_subjects):
    """A third of each subject is the same general words."""
    general = rng.dirichlet(np.full(N_WORDS, 0.5))
    return general / 3 + 2 / 3 * rng.dirichlet(np.full(N_WORDS, 0.05), n_subjects)


def drawn(rng, probabilities, bursts):
    """With `bursts`, a word that has occurred is likelier to occur again (Pólya's urn)."""
    if bursts:
        probabilities = rng.gamma(100 * probabilities)
    return sparse.csr_matrix(rng.multinomial(LENGTH, probabilities / probabilities.sum(1)[:, None]))


def measured(counts, topics, period=None):
    tokens = counts.sum() / len(topics) / 2
    table = np.column_stack([tokens * topics.T, counts.sum(axis=0).A1]).astype(np.float32)
    inferencer = Inferencer(table, counts.shape[0], LENGTH / 4)
    n, rng = counts.shape[0], np.random.default_rng(0)
    period = np.zeros(n, int) if period is None else period
    calibration = calibration_of(
        Sample(counts, np.arange(n), period, np.zeros((n, 0))), n, n, inferencer, rng
    )
    return calibration, *counted(damped(counts), None, inferencer, calibration)[:2]


def test_expected_counts_are_the_product_at_each_entry():
    rng = np.random.default_rng(0)
    counts = sparse.random(20, 30, 0.3, "csr", random_state=0)
    tokens, table = rng.random((20, 3), np.float32), rng.random((30, 8), np.float32)
    found = expected_by_entry(counts, tokens, table)
    assert found == pytest.approx((tokens @ table[:, :3].T)[counts.nonzero()], rel=1e-5)


def test_text_that_follows_lda_keeps_its_mixtures_and_their_differences():
    rng = np.random.default_rng(0)
    topics, truth = subjects(rng, N_TOPICS), rng.dirichlet(np.full(N_TOPICS, 0.25), 1500)
    model = td.TopicEvolution(N_TOPICS).fit(drawn(rng, truth @ topics, bursts=False))
    shares = model.documents(counted=True).select(MIXTURES).to_numpy()
    assigned = ~np.isnan(shares[:, 0])
    assert assigned.mean() > 0.98
    truth, shares = truth[assigned], shares[assigned]
    shares = shares[:, (truth.T @ shares).argmax(axis=1)]
    slopes = [stats.linregress(truth[:, k], shares[:, k]).slope for k in range(N_TOPICS)]
    assert 0.95 < np.mean(slopes) < 1.1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("n_topics", "alpha", "focus"), [(3, 3, 0.05), (10, 10, 0.05), (10, 5, 0.3)]
)
def test_trends_keep_their_size_where_passages_mix_most_topics(n_topics, alpha, focus):
    truth = blended(n_topics, alpha, focus=focus)
    model = td.TopicEvolution(period=1, stories=False).fit(truth.counts, time=truth.time)
    assert 0.92 < truth.trend_slope(model) < 1.08


@pytest.mark.slow
@pytest.mark.parametrize(
    "corpus",
    [
        {"n_topics": 2, "alpha": 4, "seed": 1},  # The first seed draws no trend.
        {"n_topics": 10, "alpha": 5, "common": 0.7},
        {"n_topics": 5, "alpha": 5, "n": 300, "length": 10_000, "focus": 0.1},
    ],
    ids=["two topics", "common words", "long rows"],
)
def test_trends_keep_their_size_where_the_background_is_hard_to_tell_from_the_topics(corpus):
    truth = blended(**corpus)
    model = td.TopicEvolution(period=1, stories=False).fit(truth.counts, time=truth.time)
    assert 0.9 < truth.trend_slope(model) < 1.1


@pytest.mark.slow
def test_passages_of_few_subjects_and_many_common_words_get_back_little_of_the_background(tmp_path):
    truth = simulate(1, topics=20, documents=500, common=0.5)
    td.TopicEvolution(period=1, stories=False).fit(truth.counts, time=truth.period, folder=tmp_path)
    assert np.load(next(tmp_path.rglob("*calibration*")))["returned"].sum() < 0.1


def test_in_bursty_text_other_subjects_belong_to_no_topic_and_an_absent_one_has_no_share():
    rng = np.random.default_rng(0)
    every = subjects(rng, N_TOPICS + 20)
    subject = np.append(rng.integers(1, N_TOPICS, 1200), N_TOPICS + rng.integers(20, size=300))
    counts = drawn(rng, every[subject], bursts=True)
    calibration, shares, assigned = measured(counts, every[:N_TOPICS])
    known = subject < N_TOPICS
    assert calibration.power > 4
    assert assigned[known].mean() > 0.9 and assigned[~known].mean() < 0.1
    assert shares[assigned, 0].mean() < 0.05 / N_TOPICS
    assert shares[known, subject[known]].mean() > 0.98


def test_a_phrase_of_a_topics_years_does_not_bring_the_topic_back():
    rng = np.random.default_rng(0)
    topics, period = subjects(rng, N_TOPICS + 3), np.repeat(np.arange(10), 400)
    subject = rng.integers(1, len(topics), len(period))
    subject[(period == 5) & (rng.random(len(period)) < 0.4)] = 0
    name, phrase = np.split(np.argsort(topics.sum(axis=0))[:6], [2])
    topics[0, name] = 4 / LENGTH
    counts = drawn(rng, topics[subject], bursts=True).tolil()
    counts[np.ix_(np.isin(period, [5, 9]) & (rng.random(len(period)) < 0.8), phrase)] = 1
    topics[0, phrase] = 1.4 / LENGTH
    calibration, shares, assigned = measured(counts.tocsr(), topics[:N_TOPICS], period)
    undated, *_ = measured(counts.tocsr(), topics[:N_TOPICS])
    assert calibration.signatures[phrase, 0].sum() < undated.signatures[phrase, 0].sum() / 3
    assert shares[assigned & (period == 5), 0].mean() > 0.25
    assert shares[assigned & (period == 9), 0].mean() < 0.005


@pytest.fixture(scope="module")
def paragraphs():
    """Real text, dealt to six years and two parties at random."""
    addresses = pl.read_parquet(files("topicdrift") / "data" / "addresses.parquet")
    words = " ".join(addresses.filter(pl.col("year") > 1900)["text"]).split()
    starts = 150 * np.random.default_rng(0).permutation(len(words) // 150)[:2400]
    texts = [" ".join(words[start : start + 150]) for start in starts]
    row = pl.int_range(pl.len())
    return pl.DataFrame({"text": texts}).with_columns(year=2000 + row % 6, party=row // 6 % 2)


@pytest.mark.slow
@pytest.mark.parametrize("batches", [[(2003, 2005)], [(2003, 2003), (2004, 2004), (2005, 2005)]])
def test_updates_invent_no_trend_and_prevalence_is_the_mean_of_what_counts(paragraphs, batches):
    model = td.TopicEvolution(period="year")
    for years in [(2000, 2002), *batches]:
        rows = paragraphs.filter(pl.col("year").is_between(*years))
        model.partial_fit(rows, text="text", time="year", group="party")
    trends = model.trends((2000, 2002), (2003, 2005))
    assert trends["q"].null_count() == 0 and (trends["q"] < 0.05).sum() <= 1

    model.merge([0, 1])
    documents, table = model.documents(counted=True), model.prevalence()
    means = documents.group_by("period").agg(MIXTURES.mean(), pl.mean("unassigned")).sort("period")
    assert table["share"].to_numpy() == pytest.approx(means.select(MIXTURES).to_numpy().T.ravel())
    assert table["unassigned"][:6].to_numpy() == pytest.approx(means["unassigned"].to_numpy())
    assert 0.05 < documents["topic_0"].is_null().mean() < 0.5
    assert table.group_by("period").agg(pl.sum("share"))["share"].to_numpy() == pytest.approx(1)


@pytest.mark.slow
def test_a_small_update_leaves_the_past_and_many_of_them_read_it_again(paragraphs):
    columns, closed = {"text": "text", "time": "year"}, pl.col("period") < "2005"
    model = td.TopicEvolution(12, period="year").fit(paragraphs[:2000], **columns)
    before, kept = model.prevalence().filter(closed)["share"], []
    for start in (2000, 2040, 2080):
        model.partial_fit(paragraphs[start : start + 40].with_columns(year=2006), **columns)
        kept.append(model.prevalence().filter(closed)["share"].equals(before))
    assert kept == [True, True, False]
