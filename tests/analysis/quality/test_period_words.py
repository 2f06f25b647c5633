import numpy as np
import pytest

import topicdrift as td
from tests.evolution.truth import draw
from topicdrift.analysis.quality import period_words as module
from topicdrift.analysis.quality.scores import top_words
from topicdrift.evolution.stored.fitted import Fitted


@pytest.fixture(scope="module", params=[True, False], ids=["lookahead", "causal"])
def model(request):
    truth = draw(np.ones((9, 4), bool), per_period=60)
    late = truth.time == 4
    model = td.TopicEvolution(period=1, runs=1, lookahead=request.param)
    model.fit(truth.counts[~late], time=truth.time[~late])
    model.partial_fit(truth.counts[late], time=truth.time[late])
    model.merge([0, 1])
    return model


@pytest.mark.slow
@pytest.mark.parametrize("positions", [range(9), [2, 7]])
@pytest.mark.parametrize("block", [3, 4])
def test_blocks_give_each_periods_own_words(model, monkeypatch, positions, block):
    monkeypatch.setattr(module, "_LEAST_BLOCK", block)
    monkeypatch.setattr(module, "_BLOCK_COST", 0)
    for fitted in (model._fitted, model._fitted.uncurated):
        for position, words in zip(positions, module.period_words(fitted, positions), strict=True):
            assert np.allclose(words, fitted.topic_word(position), rtol=1e-9, atol=0)


@pytest.mark.slow
@pytest.mark.parametrize("most_weights", [1, 10**6])
def test_the_top_words_are_those_of_the_whole_tables(model, monkeypatch, most_weights):
    monkeypatch.setattr(module, "_MOST_WEIGHTS", most_weights)
    for fitted in (model._fitted, model._fitted.uncurated):
        expected = [top_words(fitted.topic_word(position), 10) for position in (0, 4, 8)]
        np.testing.assert_array_equal(list(module.period_tops(fitted, [0, 4, 8], 10)), expected)


@pytest.mark.slow
def test_evaluate_keeps_its_scores_without_summing_all_periods_for_each(model, monkeypatch):
    new = draw(np.ones((9, 4), bool), per_period=5)
    expected = model.evaluate(new.counts, time=new.time)
    monkeypatch.setattr(module, "_LEAST_BLOCK", 3)
    monkeypatch.setattr(module, "_BLOCK_COST", 0)
    monkeypatch.delattr(Fitted, "topic_word")
    found = model.evaluate(new.counts, time=new.time)
    assert found.pop("diagnostics").equals(expected.pop("diagnostics"))
    assert found == pytest.approx(expected, rel=1e-9)
