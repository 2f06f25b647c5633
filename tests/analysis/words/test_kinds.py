from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_matrix

import topicdrift as td
from tests.analysis.corpora import THEMES
from tests.analysis.mixed import JUNK, mixed_model
from topicdrift.analysis.words import kinds

SUBJECTS = [words.replace("_", " ").split() for words in THEMES.values()]


@pytest.fixture
def judge():
    """Judge topics, each given as its words, beside six subjects. Nothing is fitted."""

    def judge(*topics, language="en", subjects=SUBJECTS):
        topics = [*subjects, *(topic.lower().split() for topic in topics)]
        vocabulary = sorted({word for topic in topics for word in topic})
        counts = np.array([[topic.count(word) for word in vocabulary] for topic in topics])
        reading = SimpleNamespace(language=language)
        fitted = SimpleNamespace(
            n_topics=len(topics),
            catalog=SimpleNamespace(
                vocabulary=vocabulary, record=SimpleNamespace(reading=reading), language_counts={}
            ),
            record=SimpleNamespace(has_profiles=False, asked={}),
            cells=lambda: SimpleNamespace(leading=np.ones((1, len(topics)))),
            total_counts=lambda: csr_matrix(counts),
        )
        found = kinds._tested(fitted)
        assert set(found[: len(subjects)]) == {"subject"}
        return found[len(subjects) :]

    return judge


@pytest.mark.slow
def test_each_planted_kind_is_told_from_the_subjects():
    table = mixed_model().topics()
    for words, kind in table.select("words", "kind").iter_rows():
        leader = words.split(", ")[0]
        truth = [name for name, listed in JUNK.items() if leader in listed.lower().split()]
        assert [kind] == (truth or ["subject"])
    assert set(table["kind"]) == {"subject", *JUNK}


def test_subjects_of_made_up_words_are_not_marked(model):
    assert set(model.topics()["kind"]) == {"subject"}


def test_numbered_columns_are_all_subjects():
    counts = np.kron(np.eye(3, dtype=int), np.ones((30, 8), int))
    model = td.TopicEvolution(3, n_jobs=1).fit(csr_matrix(counts))
    assert model.topics()["kind"].to_list() == ["subject"] * 3


def test_a_language_is_foreign_unless_it_was_chosen(judge):
    russian = "погода ветер дождь облако солнце"
    assert judge(JUNK["language"], russian) == ["language", "language"]
    assert judge(JUNK["language"], russian, language="en,fr,ru") == ["subject", "subject"]


def test_a_few_words_of_another_stop_list_make_no_language(judge):
    assert judge("car car car car engine dealer mileage gearbox brakes sedan") == ["subject"]


def test_syllables_that_happen_to_be_french_are_fragments(judge):
    assert judge("te le de la tion ing ter fi pro ting") == ["fragments"]


def test_function_words_that_a_fit_kept_do_not_condemn_its_topics(judge):
    german = ["der", "die", "und", "das", "nicht", "ist", "wir", "von"] * 3
    assert judge(subjects=[words + german for words in SUBJECTS]) == []


def test_words_are_short_only_against_the_corpus(judge):
    short = [[a + b for b in "qxzjk"] for a in "bcfg"]
    assert judge(JUNK["fragments"]) == ["fragments"]
    assert judge("qa qo qy xa xo", subjects=short) == ["subject"]


def test_names_courtesies_and_team_codes_are_subjects(judge):
    assert (
        judge("okafor lindqvist haddad", "thanks please dear", "det bos chi tor") == ["subject"] * 3
    )


@pytest.mark.slow
def test_kinds_are_stored_with_the_fit_and_a_mixed_merge_is_a_subject(tmp_path, monkeypatch):
    table = mixed_model().topics()
    mixed_model().save(tmp_path / "model")
    monkeypatch.setattr(kinds, "_tested", None)
    model = td.load(tmp_path / "model")
    assert model.topics()["kind"].equals(table["kind"])
    merged = table.filter(pl.col("kind").is_in(["language", "fragments"]))["topic"].to_list()
    model.merge(merged)
    assert set(model.topics()["kind"]) == {"subject"}
