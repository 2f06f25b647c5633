"""Whole models with embeddings. No test here needs PyTorch."""

import sys

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import topicdrift as td
from tests.embedded import N_SUBJECTS, Encoder, answers, subject_of, word
from topicdrift.cli import main
from topicdrift.corpus.build import vectors as building

pytestmark = pytest.mark.slow
COLUMNS = {"text": "text", "time": "year"}


def fit(table, vectors=None, folder=None, **settings):
    model = td.TopicEvolution(period="year", **settings)
    return model.fit(table, vectors=vectors, folder=folder, **COLUMNS)


def agreement(model, table):
    return adjusted_rand_score(table["subject"], model.documents()["topic"].fill_null(-1))


def exports(model):
    tables = model.topics(), model.words(), model.prevalence(), model.documents(mixtures=True)
    return [table.write_csv() for table in tables]


def vectors_of(table):
    return Encoder().encode(table["text"].to_list())


@pytest.fixture(scope="module")
def table():
    return answers()


@pytest.fixture(scope="module")
def model(table):
    return fit(table, embeddings=Encoder())


def test_meaning_joins_texts_that_words_cannot(table, model):
    assert agreement(fit(table), table) < 0.3
    assert agreement(model, table) > 0.95
    assert model.topics()["stability"].min() > 0.8
    assert model.prevalence()["share"].to_list() == pytest.approx([1 / N_SUBJECTS] * 4, abs=0.06)


def test_a_topics_words_and_quotations_are_of_its_subject(model):
    for topic, words in model.topics().select("topic", "words").rows():
        [subject] = set(map(subject_of, words.split(", ")))
        assert {subject_of(text.split()[-1]) for text in model.quotes(topic)["text"]} == {subject}


def test_transform_places_a_text_of_unknown_words(table, model):
    new = [word("de", subject, 999) for subject in range(N_SUBJECTS)]
    assert model.transform(new).argmax(axis=1).tolist() == model.documents()["topic"][:4].to_list()
    fitted = model.documents(mixtures=True).select(pl.col(r"^topic_\d+$")).to_numpy()
    assert model.transform(table) == pytest.approx(fitted, abs=1e-5)


@pytest.mark.parametrize(
    "settings",
    [
        {"n_topics": 4},
        {"runs": 1},
        {"lookahead": False},
        {"excerpts": False},
        {"keywords": {"first": [word("en", 0, number) for number in range(400)]}},
    ],
    ids=lambda settings: next(iter(settings)),
)
def test_other_settings_work_with_them(table, settings):
    assert agreement(fit(table, embeddings=Encoder(), **settings), table) > 0.95


@pytest.mark.parametrize("n", [1, 2, 5])
@pytest.mark.parametrize("same", [False, True])
def test_tiny_corpora_and_equal_vectors_give_mixtures(n, same):
    vectors = np.ones((n, 3)) if same else vectors_of(answers(n))
    mixtures = fit(answers(n), vectors).transform(answers(n), vectors=vectors)
    assert mixtures.sum(axis=1) == pytest.approx(1)


def test_own_vectors_give_what_their_encoder_gives_whatever_their_scale(table, model, tmp_path):
    np.save(tmp_path / "vectors.npy", vectors_of(table) * 1e30)
    for given in (vectors_of(table).tolist(), tmp_path / "vectors.npy"):
        assert (
            adjusted_rand_score(fit(table, given).documents()["topic"], model.documents()["topic"])
            == 1
        )


def test_own_vectors_follow_their_rows_past_empty_and_known_ones(table):
    first = table.with_row_index("id").with_columns(
        text=pl.when(pl.col("id") % 7 > 0).then("text").otherwise(pl.lit(""))
    )
    vectors = vectors_of(first)
    vectors[::7] = np.nan
    model = td.TopicEvolution(period="year").fit(first, vectors=vectors, id="id", **COLUMNS)
    grown = pl.concat([first, answers(81, year=2021).reverse().with_row_index("id", 1000)])
    model.partial_fit(grown, vectors=vectors_of(grown))
    used = model.documents()["topic"].is_not_null()
    topics = model.documents()["topic"].filter(used)
    assert adjusted_rand_score(grown["subject"].filter(used), topics) > 0.95


def test_an_update_finds_a_new_subject_and_dates_it(tmp_path):
    years = [answers(year=year, n_words=30) for year in (2018, 2019, 2020)]
    fit(pl.concat(years), embeddings=Encoder()).save(tmp_path)
    years.append(answers(300, subjects=range(5), year=2021, n_words=30))
    model = td.load(tmp_path, embeddings=Encoder()).partial_fit(years[-1])
    assert agreement(model, pl.concat(years)) > 0.95
    assert model.events().select("period", "topic", "event").rows() == [("2021", 4, "born")]


def test_the_number_of_threads_changes_nothing(table):
    one, three = (fit(table, embeddings=Encoder(), n_jobs=n_jobs) for n_jobs in (1, 3))
    assert exports(one) == exports(three)


def test_a_saved_model_reads_without_its_encoder(model, table, tmp_path, monkeypatch):
    model.save(tmp_path / "model")
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    loaded = td.load(tmp_path / "model")
    assert exports(loaded) == exports(model)
    loaded.report(tmp_path / "report.html")
    assert loaded.evaluate(table)["perplexity"] > 1
    with pytest.raises(td.TopicdriftError, match=r"load\(folder, embeddings="):
        loaded.transform(table)
    with pytest.raises(td.TopicdriftError, match="gives other vectors"):
        td.load(tmp_path / "model", embeddings=Encoder(seed=1)).partial_fit(answers(year=2021))
    with pytest.raises(td.TopicdriftError, match="pip install sentence-transformers"):
        fit(table, embeddings="all-MiniLM-L6-v2")


def test_without_excerpts_no_text_is_stored(table, tmp_path):
    fit(table, folder=tmp_path, embeddings=Encoder(), excerpts=False)
    text = table["text"][0].encode()
    assert not any(text in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


@pytest.mark.parametrize(("seed", "resumes"), [(0, True), (1, False)])
def test_a_stopped_fit_embeds_only_the_rest_with_the_same_encoder(tmp_path, seed, resumes):
    table, stopped, second = answers(1500), Encoder(stop_after=1000), Encoder(seed)
    with pytest.raises(KeyboardInterrupt):
        fit(table, folder=tmp_path, embeddings=stopped)
    resumed = fit(table, folder=tmp_path, embeddings=second)
    assert len(set(stopped.seen) & set(second.seen) & set(table["text"])) == (
        0 if resumes else 1024
    )
    assert exports(resumed) == exports(fit(table, embeddings=Encoder(seed)))


def test_a_long_text_is_embedded_whole_and_by_passage():
    halves = [answers(subjects=[s], length=200, n_words=90, n=20)["text"] for s in range(4)]
    texts, encoder = [*(halves[0] + " " + halves[1]), *(halves[2] + " " + halves[3])], Encoder()
    model = td.TopicEvolution(4, embeddings=encoder).fit(texts)
    assert " ".join(encoder.seen[1:]).split() == " ".join(texts).split()
    assert np.sort(model.transform(texts))[:, -2:] == pytest.approx(0.5, abs=0.1)


def test_a_large_corpus_embeds_a_sample_and_later_only_new_words(monkeypatch, tmp_path):
    monkeypatch.setattr(building, "SAMPLE_TOKENS", 1500)
    table, encoder = answers(2000, n_words=100, length=5), Encoder()
    model = fit(table, folder=tmp_path, embeddings=encoder)
    assert len(set(encoder.seen) & set(table["text"])) == 300
    assert agreement(model, table) > 0.95
    later, encoder = answers(500, subjects=range(5), year=2021, n_words=100, length=5), Encoder()
    model = td.load(tmp_path, embeddings=encoder).partial_fit(later)
    assert {subject_of(text) for text in encoder.seen[1:]} == {4}
    assert agreement(model, pl.concat([table, later])) > 0.95


@pytest.fixture(scope="module")
def mixed():
    table = answers(480, ("en", "es", "de"), n_words=12)
    return table, fit(table, embeddings=Encoder(), language="es,en,de")


def test_translations_are_one_topic_with_a_label_in_the_first_language(mixed):
    table, model = mixed
    assert agreement(model, table) > 0.95
    assert {term[:2] for label in model.topics()["label"] for term in label.split(", ")} == {"es"}
    assert len({text.split()[0] for text in model.quotes(0, n=25)["text"]}) > 1


@pytest.mark.parametrize("language", ["en", "es", "de"])
def test_a_topics_words_can_be_read_in_each_language(mixed, language):
    _, model = mixed
    assert model.topics(language=language)["words"].str.contains(rf"^({language}\w+,? ?)+$").all()
    words = model.words(language=language)
    assert words["word"].str.starts_with(language).all()
    totals = words.group_by("topic").agg(pl.sum("probability"))["probability"]
    assert totals.to_list() == pytest.approx([1] * N_SUBJECTS, abs=0.05)


def test_a_language_that_the_topics_lack_is_refused(mixed, model):
    with pytest.raises(td.TopicdriftError, match="are in es, en, de"):
        mixed[1].words(language="fr")
    with pytest.raises(td.TopicdriftError, match="do not span languages"):
        model.topics(language="en")


@pytest.mark.parametrize(
    ("vectors", "cause"),
    [
        (np.ones((239, 8)), "239 rows for 240 texts"),
        (np.ones(240), "a table of numbers"),
        (np.full((240, 8), "a"), "a table of numbers"),
        ([[1, 2]] * 239 + [[1]], "a table of numbers"),
        (np.ones((240, 1)), "from 2 to"),
        (np.where(np.arange(240)[:, None] == 4, np.nan, np.ones(8)), "value in row 5"),
        ("no such file.npy", "could not be read"),
    ],
)
def test_bad_vectors_are_refused_with_the_cause(table, vectors, cause):
    with pytest.raises(td.TopicdriftError, match=cause):
        fit(table, vectors)


def test_a_model_takes_only_vectors_like_its_own(table):
    with_own, later = fit(table, vectors_of(table)), answers(year=2021)
    for model, vectors, cause in [
        (with_own, None, "new documents need theirs"),
        (with_own, np.ones((240, 5)), "5 columns, but the model's have 24"),
        (fit(table), vectors_of(later), "fitted without vectors"),
    ]:
        for method in (model.transform, model.partial_fit):
            with pytest.raises(td.TopicdriftError, match=cause):
                method(later, vectors=vectors)


def test_settings_that_cannot_use_an_encoder_are_refused(table):
    with pytest.raises(td.TopicdriftError, match="paper preset takes no embeddings"):
        fit(table, embeddings=Encoder(), preset="paper")
    with pytest.raises(td.TopicdriftError, match="go to fit, as vectors="):
        fit(table, embeddings=vectors_of(table))
    with pytest.raises(td.TopicdriftError, match="need texts"):
        td.TopicEvolution(embeddings=Encoder()).fit(np.ones((9, 4), int))


def test_the_commands_take_vectors(table, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, rows in {"first": table, "next": answers(year=2021)}.items():
        rows.select("text", "year").write_csv(f"{name}.csv")
        np.save(f"{name}.npy", vectors_of(rows))
    for command in [
        "fit first.csv --out model --time year --period year --vectors first.npy",
        "assign model next.csv --vectors next.npy --out assigned.csv",
        "update model next.csv --vectors next.npy",
    ]:
        assert not main(command.split())
    assert "Found 4 topics" in capsys.readouterr().out
    assert pl.read_csv("assigned.csv")["topic"].equals(td.load("model").documents()["topic"][240:])
