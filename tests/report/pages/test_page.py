"""What goes into the report's file, and the command that writes it."""

import subprocess
import sys

import polars as pl
import pytest

import topicdrift as td
from tests.analysis.corpora import COLUMNS, RELEASED, fitted_model, speeches
from tests.report.models import MARKUP, by_theme, data_of, fit, hostile, unpacked
from topicdrift.cli.commands.report import report
from topicdrift.report.findings import Findings
from topicdrift.report.pages import examples, topics_page
from topicdrift.report.pages.methods import methods
from topicdrift.runtime.errors import TopicdriftError


def test_no_text_can_close_the_element_that_holds_the_data(tmp_path):
    path = hostile().report(tmp_path / "report.html")
    assert data_of(path)["topics"][0]["label"] == MARKUP
    assert path.read_text(encoding="utf-8").count("</script") == 3


def examples_in(path):
    return pl.concat(
        (
            pl.DataFrame(unpacked(detail)["examples"])
            for detail in data_of(path)["details"].values()
        ),
        how="vertical_relaxed",
    )


def test_excerpts_can_be_left_out(tmp_path):
    quoted = examples_in(fitted_model().report(tmp_path / "quoted.html"))
    path = fitted_model().report(tmp_path / "plain.html", excerpts=False)
    assert quoted["excerpt"].null_count() == 0
    assert examples_in(path)["excerpt"].count() == 0
    assert examples_in(path).drop("excerpt").equals(quoted.drop("excerpt"))
    assert quoted["excerpt"][0][:40] not in path.read_text(encoding="utf-8")


def test_a_model_without_excerpts_still_lists_ids(tmp_path):
    model = td.TopicEvolution(period="year", excerpts=False, n_jobs=1)
    model.fit(speeches([2000, 2001]), **COLUMNS)
    documents = examples_in(model.report(tmp_path / "report.html"))
    assert documents["id"].count() > 0
    assert documents["excerpt"].count() == 0


def test_text_keeps_to_its_budget_and_no_example_is_a_bare_id(monkeypatch):
    monkeypatch.setattr(examples, "_TEXT_BYTES", 8_000)
    model = fitted_model()
    by_topic = list(examples.examples(model._fitted, excerpts=True).values())
    spent = (pl.concat(by_topic)["excerpt"].str.len_bytes() + examples._ROW_BYTES).sum()
    assert 7_000 < spent <= 8_000
    assert all(rows.height and not rows["excerpt"].has_nulls() for rows in by_topic)
    ids = examples.examples(model._fitted, excerpts=False).values()
    assert [rows["period"].n_unique() for rows in ids] == model.active_.sum(0).tolist()


def test_with_too_many_groups_the_page_holds_the_largest(monkeypatch):
    model = by_theme()
    monkeypatch.setattr(topics_page, "_MOST_PAIRS", 3 * len(model.topics()))
    groups = topics_page.page_content(Findings(model._fitted), excerpts=True)["groups"]
    sizes = sorted(model.documents()["group"].value_counts()["count"], reverse=True)
    assert (groups["total"], groups["shown"]["documents"]) == (len(sizes), sizes[:3])


def test_methods_give_the_real_settings():
    default = methods(fitted_model()._fitted)
    for fact in ("1,440 documents", "2 groups", "12 periods", "2 rows", "seed 0", "adapts"):
        assert fact in default["paragraph"]
    for step in ("5 such runs", "background topic", "hidden Markov model"):
        assert step in default["paragraph"]
    assert "Yurochkin" in default["references"][0]
    paper = methods(fit("group", preset="paper")._fitted)["paragraph"]
    assert "Streaming Dynamic Matching (τ₀ = 2, τ₁ = 1, γ₀ = 1)" in paper
    assert "Unlike" not in paper
    static = methods(fit("time", "group", "id", n_topics=1)._fitted)["paragraph"]
    assert "We set the number of topics to 1." in static
    assert not [word for word in ("Markov", "period's", "event") if word in static]


def test_only_a_model_with_evidence_is_cautioned_about_tentative_events():
    told = methods(td.load(RELEASED / "auto" / "model")._fitted)
    assert not [word for word in ("runs", "firm", "stability") if word in str(told)]
    assert "tentative" in " ".join(methods(fitted_model()._fitted)["cautions"])


def test_methods_say_what_was_pooled():
    assert "without regard to dates or groups" in methods(fitted_model()._fitted)["paragraph"]
    assert "pool" not in methods(fit("group", preset="paper")._fitted)["paragraph"]
    table = speeches([2004, 2005]).with_columns(party=pl.int_range(pl.len()).clip(0, 4))
    model = td.TopicEvolution(period="year", preset="paper", n_jobs=1).fit(table, **COLUMNS)
    told = methods(model._fitted)["paragraph"]
    assert "Of the 6 sets of documents by period and group, 4 had at most 10 passages" in told
    assert "gave no local topics" in told and "pool" not in told


@pytest.mark.parametrize("preset", ["auto", "paper"])
def test_a_retired_method_gets_advice_to_fit_again_even_after_an_update(preset):
    model = td.load(RELEASED / preset / "model")
    for _ in range(2):
        told = methods(model._fitted)["paragraph"]
        assert "Fit it again" in told and "We fitted topics" not in told
        model.partial_fit(["tax budget deficit debt"] * 20, time=[2010] * 20, group=["Whig"] * 20)
    assert "earlier release" not in methods(fitted_model()._fitted)["paragraph"]


def test_the_command_writes_beside_the_model(tmp_path, capsys):
    fit("time").save(tmp_path / "my.model")
    report(tmp_path / "my.model")
    assert capsys.readouterr().out == f"{tmp_path / 'my.model.html'}\n"
    assert data_of(tmp_path / "my.model.html")["title"].endswith("480 documents")


def test_a_name_that_is_not_a_page_is_refused_and_left_alone(tmp_path):
    table = tmp_path / "speeches.csv"
    table.write_text("precious")
    model = fit("time")
    with pytest.raises(TopicdriftError, match=r"\.html"):
        model.report(table)
    with pytest.raises(TopicdriftError, match="is a folder"):
        model.report(tmp_path)
    with pytest.raises(TopicdriftError, match="Name a folder"):
        model.report(tmp_path / "report.html", figures=table)
    with pytest.raises(TopicdriftError, match="Cannot write"):
        model.report(table / "report.html")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_the_report_needs_no_compiler():
    code = "import sys, topicdrift.report.pages.topics_page; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
