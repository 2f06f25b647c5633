from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_matrix

import topicdrift as td
from tests.analysis.corpora import speeches, table
from tests.analysis.quality.test_scores import plain_completion
from topicdrift.analysis.quality import scores
from topicdrift.analysis.quality.evaluate import diagnostics


def counted(texts, vocabulary):
    return np.array([[text.split().count(word) for word in vocabulary] for text in texts])


def test_scores_match_a_plain_computation_from_the_public_model(model):
    new = speeches([2001, 2009], 20, seed=5)
    words, fitted = list(model.vocabulary_), table().drop_nulls().filter(pl.col("text") != "")
    unigram = counted(fitted["text"], words).sum(0) + 0.1
    coin, log_likelihood, tokens, npmis = np.random.default_rng(0), 0, 0, []
    for period, active in zip(model.periods_, model.active_, strict=True):
        topics = model.topic_word(period)[active]
        of_period = csr_matrix(counted(fitted.filter(year=int(period))["text"], words))
        joint = scores.cooccurrences(of_period, np.argsort(-topics)[:, :10])
        npmis.append(scores.npmi(joint, of_period.shape[0]).mean())
        whole = counted(new.filter(year=int(period))["text"], words)
        seen = coin.binomial(whole.astype(int), 0.5)
        log_likelihood += plain_completion(whole, seen, topics, unigram / unigram.sum())
        tokens += (whole - seen).sum()

    result = model.evaluate(new)
    assert result["perplexity"] == pytest.approx(np.exp(-log_likelihood / tokens))
    assert result["perplexity"] < result["baseline_perplexity"]
    assert result["documents"] == 40
    assert result["npmi"] == pytest.approx(np.mean(npmis))


def test_sound_topics_are_not_flagged(model):
    result = model.evaluate()
    assert set(result) == {"npmi", "diversity", "diagnostics"}
    assert set(result["diagnostics"]["flags"]) == {""}


def test_words_that_no_active_topic_has_cost_much_but_not_infinitely(model):
    odd = pl.DataFrame({"id": ["a"], "year": [2030], "party": ["Coast"], "text": ["railway " * 30]})
    assert 100 < model.evaluate(odd)["perplexity"] < np.inf


def test_documents_without_known_words_are_refused(model):
    foreign = speeches([2011], 3, seed=6).with_columns(text=pl.lit("zebra quagga"))
    with pytest.raises(td.TopicdriftError, match=r"words|text"):
        model.evaluate(foreign)


def test_each_kind_of_junk_gets_its_flag():
    counts = np.kron(np.eye(6), np.ones(4))
    counts[1], counts[2] = 0.9 * counts[0] + 0.1 * counts[1], 1 / 6
    squares = np.array([[1, 1, 1, 50, 1, 1]])
    cells = SimpleNamespace(
        documents=np.array([60]),
        weights=np.array([60]),
        sums=np.full((1, 6), 10.0),
        squares=squares,
    )
    phrases = pl.DataFrame(schema=dict.fromkeys(["first", "count"], pl.Int64))
    catalog = SimpleNamespace(
        vocabulary=list("abcdefghijklmnopqrstuvwx"), phrases=lambda: phrases, language_counts={}
    )
    fitted = SimpleNamespace(
        n_topics=6,
        listed=np.arange(6),
        labels={},
        record=SimpleNamespace(generated_labels=dict(enumerate("uvwxyz")), names=[]),
        catalog=catalog,
        cells=lambda: cells,
        total_counts=lambda: csr_matrix(counts),
    )
    fitted.uncurated = fitted
    found = diagnostics(fitted, np.array([0.3, 0.3, 0.3, 0.3, -0.2, 0.3]))
    flags = ["duplicate", "duplicate", "background", "narrow", "incoherent", ""]
    assert found["flags"].to_list() == flags
    assert found["nearest"].to_list()[:2] == [1, 0]
    assert found["label"].is_unique().all()
