"""Encoders. The tests of a real one run if REAL_ENCODER names it, as it does in .ci/run."""

import json
import os
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import topicdrift as td
from topicdrift.corpus.embed.encoder import Encoder, cut_evenly

NAME = os.environ.get("REAL_ENCODER")
real = pytest.mark.skipif(not NAME, reason="REAL_ENCODER names no model to download")


@given(st.text("ab 语", max_size=300), st.integers(1, 12))
def test_even_parts_add_up_to_the_text(text, n_parts):
    parts = cut_evenly(text, n_parts)
    assert len(parts) == n_parts
    assert "".join(parts) == text


class Short:
    """Reads twelve words at most, and counts two of them."""

    max_seq_length = 12

    def tokenizer(self, texts, **_):
        return {"input_ids": [text.split() for text in texts]}

    def encode(self, texts):
        return [[text.split()[:12].count(word) for word in ("a", "b")] for text in texts]


def test_the_end_of_a_long_text_counts_as_much_as_its_start():
    vectors = Encoder(Short()).encode(["a " * 40 + "b " * 40, "b"])
    assert vectors == pytest.approx(np.array([[0.5**0.5] * 2, [0, 1]]), abs=0.06)


def test_a_folder_with_its_own_code_is_refused_before_it_is_loaded(tmp_path, monkeypatch):
    library = SimpleNamespace(SentenceTransformer=lambda *_, **__: pytest.fail("it was loaded"))
    monkeypatch.setitem(sys.modules, "sentence_transformers", library)
    (tmp_path / "modules.json").write_text(json.dumps([{"type": "mine.Pooling"}]))
    with pytest.raises(td.TopicdriftError, match=r"its own code, mine\.Pooling"):
        td.TopicEvolution(embeddings=tmp_path).fit(["some text"])


SUBJECTS = [
    "puppy kitten hamster rabbit parrot terrier poodle spaniel pony goldfish",
    "lasagne risotto spaghetti omelette curry stew soup sandwich salad dumplings",
    "violin cello trumpet flute piano guitar oboe harp clarinet saxophone",
]


@real
def test_a_real_encoder_joins_texts_that_share_no_word(tmp_path):
    texts = [f"my {word}" for words in SUBJECTS for word in words.split()]
    td.TopicEvolution(3, embeddings=NAME).fit(texts, folder=tmp_path / "model")
    model = td.load(tmp_path / "model")
    topics = model.documents()["topic"].to_numpy().reshape(3, -1)
    usual = [np.bincount(row).argmax() for row in topics]
    assert len(set(usual)) == 3
    assert (usual == topics.T).mean() > 0.85
    assert model.transform(["a dog", "pizza", "a trombone"]).argmax(axis=1).tolist() == usual


@real
def test_a_real_encoder_reads_past_its_limit_and_from_a_folder(tmp_path):
    from sentence_transformers import SentenceTransformer

    SentenceTransformer(NAME).save(str(tmp_path))
    opening, ending = (f"{SUBJECTS[at]} " * 40 for at in (0, 2))
    texts = [opening, opening + ending, ending]
    without, with_music, music = Encoder(str(tmp_path)).encode(texts)
    assert with_music @ music > without @ music + 0.2


@real
def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(td.TopicdriftError, match="could not be loaded"):
        td.TopicEvolution(embeddings=tmp_path).fit(["some text"])
