"""The commands by which a researcher reads, splits, labels and validates topics."""

import polars as pl
import pytest

import topicdrift as td
from tests.analysis.corpora import fitted_model, table
from tests.analysis.test_validation import filled, saved


def test_documents_are_printed_or_written(run, folder):
    table().write_csv("input.csv")
    expected = fitted_model().documents(topic=1, period=2003, texts=table())
    chosen = ["documents", folder, "--topic", 1, "--period", 2003, "--texts", "input.csv"]
    printed = " ".join(run(*chosen, "--n", 2).out.split())
    assert expected["text"][1] in printed
    assert printed.endswith(f"Showing 2 of {expected.height}.")
    run(*chosen, "--out", "found.parquet")
    assert pl.read_parquet("found.parquet").equals(expected)
    assert "would be lost" in run(*chosen, "--out", "input.csv", status=2).err


def test_frequency_is_printed_by_period_or_by_group(run, folder):
    expected = fitted_model().frequency("climate change")
    printed = run("frequency", folder, "climate change", "--out", "counts.parquet").out.splitlines()
    assert [int(line.split()[1]) for line in printed[2:]] == expected["documents"].to_list()
    assert pl.read_parquet("counts.parquet").equals(expected)
    by_group = run("frequency", folder, "tide", "--by-group").out.splitlines()
    assert [line.split()[0] for line in by_group[2:]] == ["Coast", "Inland"]


def test_a_split_is_stored_shown_and_restored(run, folder):
    assert "now lists 7 topics" in run("split", folder, 0, "--n", 2).out
    assert "Split: topic 0" in run("show", folder).out
    assert "Topic 6" in run("show", folder, 6).out
    assert "topics 6 and 7" in run("show", folder, 0, status=2).err
    run("restore", folder, 7)
    assert td.load(folder).topics().equals(fitted_model().topics())


@pytest.mark.parametrize("name", ["topics.csv", "topics.xlsx"])
def test_labels_are_set_from_an_edited_export(run, folder, name):
    run("label", folder, 2, "=Two")
    run("export", folder, "topics", "--out", name)
    edited = (pl.read_csv if name.endswith("csv") else pl.read_excel)(name)
    edited[0, "label"], edited[1, "label"] = " Café ", None
    (edited.write_csv if name.endswith("csv") else edited.write_excel)(name)
    run("label", folder, "--from", name)
    assert td.load(folder)._fitted.labels == {0: "Café", 2: "=Two"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("topic,label\n0,Fine\n99,Lost", "no topic 99"),
        ("topic,label\n0,One\n0,Other", "two labels"),
        ("topic,label\nfirst,One", "'first'"),
        ("id,name\n0,One", "columns topic and label"),
    ],
)
def test_a_faulty_table_of_labels_changes_nothing(run, folder, tmp_path, content, message):
    (tmp_path / "labels.csv").write_text(content)
    assert message in run("label", folder, "--from", "labels.csv", status=2).err
    assert not td.load(folder)._fitted.labels


def test_a_sheet_goes_out_and_its_scores_come_back(run, folder):
    run("coding-sheet", folder, "--topics", "0,1", "--n", 6)
    printed = run(
        "validate", folder, saved(filled("coding.xlsx"), "coder.xlsx"), "--out", "scores.csv"
    ).out
    assert "One coder checked 2 topics" in printed
    assert pl.read_csv("scores.csv")["precision"].to_list() == [1, 1]
    assert td.load(folder)._fitted.record.validation.n_passages == 12
