"""The page's search reads a query as the model read its documents."""

import numpy as np
import pytest

import topicdrift as td
from tests.report.browser import go, settle, tab

SUBJECTS = {
    "security": "peace and security council sanctions veto ceasefire co-operation",
    "health": "COVID-19 HIV/AIDS vaccines women's clinics doctors nurses",
    "models": "GPT-4 C++ 5G prompts tokens benchmarks training datasets café",
    "names": "andrei andorra theodore offenbach ivanov petrov smirnov",
}
QUERIES = {
    "peace and security": "security",
    "peace and": "security",
    '"the security council"': "security",
    "“security council”": "security",
    "Co-operation": "security",
    "covid-19": "health",
    "covid19": "health",
    '"covid"': "health",
    "C++": "models",
    "5G": "models",
    "HIV/AIDS": "health",
    "women’s clin": "health",
    "GPT-4": "models",
    "(cafe)": "models",
    "andr": "names",
}


def written(folder, subjects, joint=" ", **settings):
    rng = np.random.default_rng(0)
    texts = [
        joint.join(rng.choice(subject.split(), 25))
        for subject in subjects.values()
        for _ in range(40)
    ]
    model = td.TopicEvolution(len(subjects), n_jobs=1, **settings).fit(texts)
    topics = dict(zip(subjects, model.documents()["topic"][::40], strict=True))
    return model.report(folder / "report.html"), topics


def found(page, query):
    page.evaluate("document.querySelector('h1').remove()")
    page.fill("header input", query)
    settle(page)
    return list(map(int, page.locator("table .id").all_inner_texts()))


def test_stop_words_numbers_marks_and_quotes_do_not_mislead(browser, tmp_path):
    path, topics = written(tmp_path, SUBJECTS)
    with tab(browser, path) as page:
        for query, subject in QUERIES.items():
            assert found(page, query) == [topics[subject]], query
        for query in ("and", '"andr"', "andr zzz", "-", "19"):
            assert found(page, query) == [], query
        assert found(page, "2") == [2]


def test_a_stemmed_model_finds_and_marks_other_forms(browser, tmp_path):
    pytest.importorskip("Stemmer")
    subjects = {**SUBJECTS, "health": "vaccines vaccines vaccinated clinics doctors nurses wards"}
    path, topics = written(tmp_path, subjects, stem=True)
    with tab(browser, path) as page:
        assert found(page, "vaccination") == [topics["health"]]
        go(page, f"topic-{topics['health']}", "")
        assert {"vaccines", "vaccinated"} <= set(page.locator("mark").all_inner_texts())


def test_words_are_found_and_marked_in_a_script_without_spaces(browser, tmp_path):
    pytest.importorskip("icu4py")
    subjects = {"economy": "经济 发展 市场 企业 投资 ，钱，", "school": "学校 教育 学生 老师 课程"}
    path, topics = written(tmp_path, subjects, joint="", language="zh")
    with tab(browser, path) as page:
        assert found(page, "学校教育") == [topics["school"]]
        assert found(page, "王钱明") == []
        go(page, f"topic-{topics['school']}", "")
        assert "教育" in page.locator("mark").all_inner_texts()


def test_a_group_is_found_by_its_name(browser, report):
    with tab(browser, report) as page:
        found(page, "inl")
        page.keyboard.press("Enter")
        page.keyboard.press("Enter")
        settle(page, "Inland")
        assert page.url.endswith("#group=Inland")
