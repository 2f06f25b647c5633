"""Topics too faint for the noise edge are found, and a corpus without any is said to have none."""

from importlib.resources import files
from itertools import permutations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import adjusted_mutual_info_score

import topicdrift as td
from tests.embedded import answers
from tests.evolution.truth import blended
from topicdrift.cli import main
from topicdrift.evolution.discover.k_means import k_means
from topicdrift.static.cones import chance


def titles(seed):
    """Eight subjects, of whose texts two seldom share a word."""
    return answers(300, subjects=range(8), n_words=50, length=4, seed=seed)


def shuffled(texts, seed):
    words = np.random.default_rng(seed).permutation(" ".join(texts).split())
    return [" ".join(some) for some in np.split(words, len(texts))]


@pytest.mark.parametrize("seed", range(3))
def test_a_few_hundred_short_texts_show_their_subjects(seed):
    table = titles(seed)
    topics = td.TopicEvolution().fit(table["text"].to_list()).documents()["topic"].fill_null(-1)
    assert adjusted_mutual_info_score(table["subject"], topics) > 0.7


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_words_have_no_topics(seed, caplog, capsys, tmp_path):
    model = td.TopicEvolution().fit(shuffled(titles(seed)["text"], seed), folder=tmp_path)
    assert model.topics().height == 1
    assert "No topics were found" in caplog.text
    main(["show", str(tmp_path)])
    assert "No topics were found" in capsys.readouterr().out


@pytest.mark.parametrize("length", [100, 400])
def test_long_texts_of_one_genre_have_topics_until_their_words_are_shuffled(length):
    addresses = pl.read_parquet(files("topicdrift") / "data" / "addresses.parquet")
    words = " ".join(addresses.filter(pl.col("year").is_between(1830, 1860))["text"]).split()
    starts = length * np.random.default_rng(0).permutation(len(words) // length)[:150]
    texts = [" ".join(words[start : start + length]) for start in starts]
    assert td.TopicEvolution().fit(texts).topics().height > 8
    assert td.TopicEvolution().fit(shuffled(texts, 0)).topics().height == 1


@pytest.mark.slow
@pytest.mark.parametrize("given", [None, 30])
def test_topics_that_are_never_more_than_a_small_part_of_a_passage_are_all_found(given):
    truth = blended(30, alpha=30, n=10_000, length=200)
    model = td.TopicEvolution(given, stories=False).fit(truth.counts)
    assert sorted(truth.ids(model)) == list(range(model.topics().height))


def test_unstable_topics_come_with_advice_and_firm_ones_without(caplog):
    td.TopicEvolution().fit(answers(n_words=8)["text"].to_list())
    assert "would help" not in caplog.text
    td.TopicEvolution(8).fit(shuffled(titles(0)["text"], 0))
    assert "agree little on 8 of the 8 topics" in caplog.text


def counts_of(seed, shape=(7, 6)):
    return sparse.csr_matrix(np.random.default_rng(seed).poisson(0.6, shape))


@given(st.integers(0, 999))
def test_cycles_are_the_sum_over_pairs_of_documents_and_of_words(seed):
    held = counts_of(seed).toarray() > 0
    lengths, holders = held.sum(axis=1), held.sum(axis=0)
    exact = sum(
        (lengths[d] * lengths[e] * holders[v] * holders[w]) ** -0.5
        for d, e in permutations(range(7), 2)
        for v, w in permutations(np.flatnonzero(held[d] & held[e]), 2)
    )
    assert chance._cycles(counts_of(seed)) == pytest.approx(exact, abs=1e-9)


@pytest.mark.parametrize("length", [5, 60, 300])
@pytest.mark.parametrize("n_words", [40, 2000])
@pytest.mark.parametrize("n", [40, 1000])
def test_independent_words_fail_the_test_however_dense(n, n_words, length):
    rng, weights = np.random.default_rng(0), 1 / np.arange(1, n_words + 1)
    counts = rng.multinomial(1 + rng.poisson(length, n), weights / weights.sum())
    assert not chance.has_topics(sparse.csr_matrix(counts), rng)


def test_shuffling_keeps_each_words_uses_and_each_documents_words():
    rates = np.append(np.full(300, 0.05), [3, 3])
    counts = sparse.csr_matrix(np.random.default_rng(0).poisson(rates, (200, 302)))
    dealt = chance.shuffled(counts, np.random.default_rng(0))
    assert (dealt.sum(axis=0) == counts.sum(axis=0)).all()
    assert (dealt.getnnz(axis=1) == counts.getnnz(axis=1)).all()
    assert dealt.multiply(counts)[:, :300].nnz < counts[:, :300].nnz / 10


@given(st.integers(0, 999))
def test_k_means_ends_where_no_allowed_move_gains(seed):
    rng = np.random.default_rng(seed)
    points, held = rng.normal(size=(12, 5)).astype("f4"), rng.normal(size=(5, 3)).astype("f4")
    barred = (rng.random((12, 3)) < 0.3) & [False, True, True]

    def objective(cluster):
        return np.linalg.norm(held + points.T @ np.eye(3)[cluster], axis=0).sum()

    found = k_means(sparse.csr_matrix(points), rng.integers(3, size=12), held, 100, barred)
    assert not barred[np.arange(12), found].any()
    for point, other in np.argwhere(~barred):
        assert objective(np.where(np.arange(12) == point, other, found)) < objective(found) + 1e-3


@pytest.mark.slow
@pytest.mark.parametrize("n_topics", [1, 4])
def test_a_few_dozen_words_that_most_texts_share_show_their_topics(n_topics):
    truth = blended(n_topics, alpha=1, n=3000, focus=0.2, n_words=40)
    model = td.TopicEvolution(period=1, stories=False).fit(truth.counts, time=truth.time)
    assert model.topics().height == n_topics
