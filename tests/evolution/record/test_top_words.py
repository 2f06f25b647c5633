"""The stored top words, against a plain ranking of every word's probability."""

import numpy as np
import polars as pl
import pytest

import topicdrift as td
from tests.evolution.truth import draw
from topicdrift.evolution.record import top_words


@pytest.mark.parametrize("updated", [False, True])
def test_small_pieces_change_no_ranking(monkeypatch, updated):
    monkeypatch.setattr(top_words, "_BYTES_PER_TASK", 20_000)
    truth = draw(np.ones((5, 5), bool), per_period=100)
    first = truth.time < (3 if updated else 5)
    model = td.TopicEvolution(5, period=1, runs=1)
    model.fit(truth.counts[first], time=truth.time[first])
    if updated:
        model.partial_fit(truth.counts[~first], time=truth.time[~first])
    fitted = model._fitted
    since = 2 if updated else 0  # Closed periods keep the words that they had then.
    words = fitted.top_words().filter(pl.col("period") >= since)
    rankings = words.partition_by("topic", "period", as_dict=True)
    assert len(rankings) == fitted.active[since:].sum()
    for (topic, position), rows in rankings.items():
        probabilities = fitted.topic_word(position)[topic]
        best = np.sort(probabilities[np.unique(fitted.counts(position).indices)])[::-1][:30]
        np.testing.assert_allclose(rows["probability"], best, rtol=1e-4)
        np.testing.assert_allclose(probabilities[rows["word"]], best, rtol=1e-4)
