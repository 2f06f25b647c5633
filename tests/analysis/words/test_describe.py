import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_matrix

from topicdrift.analysis.words.describe import describe, top_columns
from topicdrift.runtime.errors import TopicdriftError

WORDS = ["paper", "large", "language", "models", "prompt", "parsing", "tree"]
COUNTS = csr_matrix([[110, 80, 100, 90, 50, 0, 0], [110, 1, 20, 10, 0, 100, 60]])


def phrases(*rows):
    pairs = [(*map(WORDS.index, text.split()), text, count) for text, count in rows]
    return pl.DataFrame(pairs, schema=["first", "second", "text", "count"], orient="row")


def test_frex_passes_over_a_word_that_every_topic_uses():
    counts = csr_matrix([[110, 80, 100, 90, 50, 0, 0], [110, 0, 0, 0, 0, 100, 60]])
    second = describe(counts, WORDS, phrases())[1]
    assert second.frequent[:3] == ["paper", "parsing", "tree"]
    assert second.distinctive[0] == "parsing"


def test_noise_in_exclusivity_does_not_demote_the_commonest_word():
    counts = csr_matrix([[90, 50, 40, 30, 20, 10, 0], [2, 0, 0, 0, 0, 0, 200]])
    assert describe(counts, WORDS, phrases())[0].distinctive == WORDS[:6]


def test_overlapping_phrases_join_and_no_word_shows_twice():
    found = phrases(("large language", 75), ("language models", 88))
    first, second = describe(COUNTS, WORDS, found)
    assert first.terms(first.frequent) == ["paper", "large language models", "prompt"]
    assert second.terms(second.frequent)[:3] == ["paper", "parsing", "tree"]


def test_phrases_that_could_occur_apart_are_not_joined():
    first = describe(COUNTS, WORDS, phrases(("large language", 40), ("language models", 45)))[0]
    assert [phrase.text for phrase in first.phrases] == ["language models", "large language"]


def test_a_rare_phrase_does_not_stand_in_for_its_words():
    first = describe(COUNTS, WORDS, phrases(("language models", 5)))[0]
    assert first.terms(first.frequent) == first.frequent


def test_further_forms_of_a_word_go_last():
    words = ["tool", "tools", "story", "stories", "iran", "iraq", "12", "123"]
    (topic,) = describe(csr_matrix([range(8, 0, -1)]), words, phrases())
    assert topic.terms(words) == ["tool", "story", "iran", "iraq", "12", "123", "tools", "stories"]


def test_a_topic_without_words_has_an_empty_description():
    empty = describe(csr_matrix(np.eye(2, 7) * [[1], [0]]), WORDS, phrases(("large models", 3)))[1]
    assert (empty.frequent, empty.distinctive, empty.exclusivity) == ([], [], 0)


def test_ties_go_to_the_lower_column():
    ((columns, values),) = top_columns(csr_matrix([[1, 2, 0, 2, 1, 1]]), 3)
    assert (columns.tolist(), values.tolist()) == ([1, 3, 0], [2, 2, 1])


def test_a_real_phrase_names_its_topic(model, ids):
    weather = model.topics().row(ids["weather"], named=True)
    assert "climate change" in weather["label"]
    assert "climate change" in weather["phrases"]
    assert model.topics()["label"].is_unique().all()


def test_a_users_label_shows_in_every_table(model_copy):
    model_copy.label(1, "=Farms, [b]etc")
    for table in (model_copy.topics(), model_copy.prevalence(), model_copy.documents()):
        assert set(table.filter(topic=1)["label"]) == {"=Farms, [b]etc"}


@pytest.mark.parametrize(
    ("topic", "text", "message"),
    [
        (99, "x", "numbered 0 to"),
        (-1, "x", "no topic -1"),
        ("0", "x", "no topic '0'"),
        (0, " ", "some text"),
        (0, None, "some text"),
        (0, "caf\udce9", "not valid Unicode"),
    ],
)
def test_a_bad_label_is_refused(model_copy, topic, text, message):
    with pytest.raises(TopicdriftError, match=message):
        model_copy.label(topic, text)


def test_a_word_that_nearly_always_begins_some_phrase_is_a_stump_unless_it_leads():
    counts = csr_matrix([[90, 80, 70, 0, 0, 0, 0], [0, 0, 0, 40, 35, 0, 0]])
    found = describe(counts, WORDS, phrases(("large models", 40), ("large prompt", 35)))[0]
    assert found.terms(found.frequent) == ["paper", "language", "large"]
    assert found.terms(["large", "paper"]) == ["large", "paper"]
