"""`merge`, `hide` and `restore`, and what the other commands then say."""

import io

import polars as pl

import topicdrift as td


def test_the_commands_change_the_saved_model_and_undo_it(run, folder):
    before = run("export", folder, "topics").out
    assert "topic 1 (Both) is 1 + 3." in run("merge", folder, 3, 1, "--label", "Both").out
    assert "now lists 4 topics" in run("hide", folder, 0).out
    assert td.load(folder).topics()["topic"].to_list() == [1, 2, 4, 5]
    shown = run("show", folder).out
    assert shown.startswith("4 topics")
    assert "Merged: topic 1 (Both)" in shown
    assert "Hidden: topic 0" in shown
    assert "Both" in run("show", folder, 1).out
    assert "merged into topic 1" in run("show", folder, 3, status=2).err
    run("restore", folder, 0, 3)
    assert run("export", folder, "topics").out == before


def test_other_documents_are_assigned_to_the_curated_topics(run, folder, tmp_path):
    run("merge", folder, 1, 3)
    run("hide", folder, 0)
    (tmp_path / "new.csv").write_text("id,year,party,text\na,2011,Coast,wheat jury harbour nurse\n")
    table = pl.read_csv(io.StringIO(run("assign", folder, "new.csv", "--mixtures").out))
    assert table.select(pl.col(r"^topic_\d$")).columns == [f"topic_{k}" for k in (1, 2, 4, 5)]


def test_too_few_ids_are_a_mistake(run, folder):
    assert "at least two" in run("merge", folder, 1, status=2).err
    assert "at least one" in run("hide", folder, status=2).err
