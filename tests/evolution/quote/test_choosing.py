"""The steps by which passages are chosen, each by itself."""

from io import BytesIO

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from topicdrift.corpus.text.languages import stop_list
from topicdrift.corpus.text.packed_texts import Packed
from topicdrift.corpus.text.rules import Rules
from topicdrift.evolution.quote.cues import cues_from
from topicdrift.evolution.quote.passages import find_passages
from topicdrift.evolution.quote.selection import PER_CELL, PER_PERIOD, Leaders, encoded

KEYS = pl.Series(["climate", "carbon", "warming", "tax", "debt", "budget"])
CUES = sparse.csr_matrix(np.repeat(np.eye(2), 3, axis=0))


def found(text, mixture=(0.5, 0.5)):
    rules = Rules(("en",), tuple(stop_list("en")), False, None)
    texts, mixtures = Packed.of(pl.Series([text])), sparse.csr_matrix([mixture])
    return dict(find_passages(texts, mixtures, CUES, KEYS, rules).select("topic", "text").rows())


def test_each_topic_gets_its_best_run_of_sentences():
    run = "The climate is\nwarming. Carbon does that."
    text = f"Good day. The climate matters. So do tax and debt. {run} Thank you."
    assert found(text) == {0: run, 1: "So do tax and debt."}


def test_a_run_stays_within_its_paragraph():
    assert found("The climate is warming.\n\nCarbon does that.") == {0: "The climate is warming."}


def test_one_word_shows_a_topic_only_in_a_document_about_it():
    text = "We need a climate of trust in the budget."
    assert found(text, (0.05, 0.95)) == {}
    assert found("We need a good climate.", (0.9, 0.1)) == {0: "We need a good climate."}


def test_a_heading_is_quoted_only_if_there_is_little_else():
    assert found("Climate and carbon\n\nSee below.") == {0: "Climate and carbon"}
    assert found("Climate and carbon\n\n" + "Nothing more happened there. " * 20) == {}


@pytest.mark.parametrize("text", ["", "...", "<p></p>", "the of"])
def test_a_text_without_words_has_no_passage(text):
    assert found(text) == {}


def test_a_cue_is_common_in_its_topic_and_rare_elsewhere():
    counts = sparse.csr_matrix([[100.0, 0, 0], [4, 0, 0], [100, 0, 900], [0, 9, 0]])
    assert np.allclose(cues_from(counts, 2).toarray(), [[1, 0], [0.2, 0], [0.1, 0], [0, 1]])


def leading(*portions):
    leaders = Leaders("text")
    for rows in portions:
        leaders.add(rows)
    return leaders.best()


def drawn(seed, size):
    rng = np.random.default_rng(seed)
    return pl.DataFrame(
        {
            "key": np.zeros(size, np.int64),
            "row": np.arange(size),
            "group": rng.integers(0, 4, size),
            "topic": rng.integers(0, 2, size),
            "share": rng.random(size).round(2),
            "text": [rng.bytes(40).hex() for _ in range(size)],
        }
    )


@given(st.integers(0, 999), st.integers(1, 300), st.integers(0, 300))
def test_choosing_in_portions_keeps_the_same_best(seed, size, split):
    rows = drawn(seed, size)
    best = leading(rows)
    assert leading(rows[:split], rows[split : 200 + split], rows[200 + split :]).equals(best)
    ranked = rows.sort("share", "row", descending=[True, False])
    wanted = {*ranked.group_by("topic").head(PER_PERIOD)["row"]}
    wanted |= {*ranked.group_by("topic", "group").head(PER_CELL)["row"]}
    assert set(best["row"]) == wanted


@given(st.integers(0, 999), st.integers(-100, 6_000))
def test_a_part_keeps_to_its_room_and_serves_every_group_first(seed, room):
    best = leading(drawn(seed, 200))
    content = encoded(best, room)
    assert len(content) <= room if content else room < 3_000
    if content and (stored := pl.read_parquet(BytesIO(content))).height >= 14:
        assert set(best.group_by("topic", "group").first()["row"]) <= set(stored["row"])
