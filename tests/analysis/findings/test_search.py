"""Finding topics by their words."""

from copy import copy

import pytest

import topicdrift as td
from tests.analysis.corpora import COLUMNS, RELEASED, fitted_model, speeches, topic_ids


@pytest.mark.parametrize("words", ["climate", "Climate-Change", 'the "CARBON" and ozone!'])
def test_words_are_read_as_the_documents_were(words):
    found = fitted_model().search(words)
    assert found["topic"].to_list() == [topic_ids(fitted_model())["weather"]]
    assert found["score"][0] > 0.9


def test_the_topic_with_more_of_the_words_comes_first():
    ids, found = topic_ids(fitted_model()), fitted_model().search("jury wheat barley")
    assert found.select("topic", "matched").rows() == [
        (ids["farm"], "wheat, barley"),
        (ids["court"], "jury"),
    ]
    assert found["score"].to_list() == pytest.approx([2 / 3, 1 / 3], abs=0.02)


@pytest.mark.parametrize(
    ("words", "said"), [("zebra", "too rare: zebra"), ("the 12", "stop words")]
)
def test_words_that_the_model_lacks_get_a_notice(words, said, caplog):
    assert fitted_model().search(words).is_empty()
    assert said in caplog.text


def test_own_labels_are_found_and_curation_holds():
    model, ids = copy(fitted_model()), topic_ids(fitted_model())
    model.merge([ids["farm"], ids["sea"]], "Primary sector")
    model.hide(ids["court"])
    assert model.search("sector")["label"].to_list() == ["Primary sector"]
    assert model.search("wheat harbour jury")["matched"].to_list() == ["wheat, harbour"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [({"stem": True}, "harvesting"), ({"tokenizer": lambda text: text[::-1].split()}, "harvest")],
)
def test_stems_and_own_tokenizers_apply(settings, words):
    model = td.TopicEvolution(period="year", **settings).fit(speeches([2000]), **COLUMNS)
    assert model.search(words)["topic"].to_list() == [model.transform(["harvest"]).argmax()]


def test_a_format_1_model_can_be_searched():
    model = td.load(RELEASED / "auto" / "model")
    assert model.search("tax budget")["topic"][0] == model.transform(["tax budget"]).argmax()


@pytest.mark.parametrize("words", ["", " ", None, ["wheat"]])
def test_no_words_are_a_mistake(words):
    with pytest.raises(td.TopicdriftError, match="Give some words"):
        fitted_model().search(words)


def test_a_chinese_name_is_not_found_by_its_characters():
    subjects = ["经济 市场 企业 投资 钱 基", "学校 教育 学生 老师 习近平"]
    texts = ["，".join(words.split()[at % 2 :]) for at in range(30) for words in subjects]
    model = td.TopicEvolution(2, language="zh").fit(texts)
    assert model.search("习近平")["matched"].to_list() == ["习近平"]
    assert model.search("钱")["matched"].to_list() == ["钱"]
    assert model.search("钱和泽连斯基").is_empty()
