import io
import json
import re
from pathlib import Path

import polars as pl
import pytest

import topicdrift as td
from tests.analysis.corpora import COLUMNS, THEMES, fitted_model, speeches, table, topic_ids
from topicdrift.cli.commands import demo

FLAGS = [part for name, column in COLUMNS.items() for part in (f"--{name}", column)]


def printed_table(result):
    return pl.read_csv(io.StringIO(result.out), infer_schema=False)


def test_fit_gives_the_python_model_with_any_number_of_jobs(run, folder):
    table().write_csv("all.csv")
    result = run(
        "fit",
        "all.csv",
        *FLAGS,
        "--period",
        "year",
        "--jobs",
        2,
        "--out",
        "my model",
    )
    assert "topicdrift show 'my model'" in result.out
    for name in ("topics", "words", "prevalence", "events", "documents"):
        assert run("export", "my model", name).out == run("export", folder, name).out


def test_every_flag_of_fit_reaches_the_model(run, monkeypatch):
    class Stop(Exception):
        pass

    def record(model, data, **keywords):
        raise Stop(model.get_params(), data, keywords)

    monkeypatch.setattr(td.TopicEvolution, "fit", record)
    flags = """a.csv b.csv --out m --overwrite --text title --text body --date-format %d.%m.%Y
        --period 5 --topics 7 --seed 3 --jobs -2 --language de --stop-words stop.txt --stem
        --no-excerpts --preset paper --local-model lda --no-lookahead --tau0 2 --tau1 3
        --gamma0 4 --runs 1 --keywords words.txt --keep age --keep sex --dedupe
        --keep-boilerplate --embeddings some-name --vectors v.npy --accept-far-dates"""
    with pytest.raises(Stop) as stopped:
        run("fit", *flags.split())
    settings, data, keywords = stopped.value.args
    expected = {"period": "5", "n_topics": 7, "random_state": 3, "n_jobs": -2, "language": "de"}
    expected |= {"stop_words": Path("stop.txt"), "stem": True, "excerpts": False, "preset": "paper"}
    expected |= {"local_model": "lda", "lookahead": False, "tau0": 2, "tau1": 3, "gamma0": 4}
    expected |= {"runs": 1, "keywords": Path("words.txt"), "keep_boilerplate": True}
    expected |= {"embeddings": "some-name"}
    assert {name: settings[name] for name in expected} == expected
    assert data == [Path("a.csv"), Path("b.csv")]
    source = {"text": ["title", "body"], "date_format": "%d.%m.%Y", "keep": ["age", "sex"]}
    source |= {"vectors": Path("v.npy"), "accept_far_dates": True}
    assert keywords == {"folder": Path("m"), "overwrite": True, "dedupe": True, **source}


def test_update_tells_the_news_once(run, folder):
    themes = {name: words for name, words in THEMES.items() if name != "court"}
    themes["space"] = "rocket orbit satellite astronaut launch lunar comet telescope probe"
    speeches([2012], 300, seed=7, themes=themes).write_csv("new.csv")
    out = run("update", folder, "new.csv").out
    assert "Added 300 documents" in out
    assert re.search(r"Born\n  2012  topic 6 .*rocket", out)
    assert re.search(r"Went dormant\n  2012  topic \d .*verdict", out)
    assert "2012 is provisional" in out
    assert "climate" not in out
    assert run("update", folder, "new.csv").out == "No documents were added.\n"


def test_a_label_lasts(run, folder):
    assert 'Topic 2 is now "=Farms"' in run("label", folder, 2, "=Farms").out
    assert td.load(folder).topics()["label"][2] == "=Farms"
    assert printed_table(run("export", folder, "topics"))["label"][2] == "'=Farms"


def test_export_prints_or_writes(run, folder):
    printed = run("export", folder, "prevalence", "--by-group")
    assert set(printed_table(printed)["group"]) == {"Coast", "Inland"}
    assert run("export", folder, "prevalence", "--by-group", "--out", "p.csv").out == ""
    assert Path("p.csv").read_text() == printed.out
    assert "topic_5" in printed_table(run("export", folder, "documents", "--mixtures")).columns


def test_pyldavis_inputs_print_or_write_as_json(run, folder):
    printed = run("export", folder, "pyldavis", "--period", 2003).out
    run("export", folder, "pyldavis", "--period", 2003, "--out", "vis.json")
    assert Path("vis.json").read_text() == printed
    assert json.loads(printed)["vocab"] == fitted_model().pyldavis("2003")["vocab"]


def test_assign_keeps_rows_and_leaves_the_model_alone(run, folder):
    new = speeches([2010, 2013], 4, seed=3).reverse()
    new[1, "text"] = ""
    new.write_csv("new.csv")
    manifest = (folder / "manifest.json").read_bytes()
    assigned = printed_table(run("assign", folder, "new.csv", "--mixtures"))
    ids = topic_ids(fitted_model())
    expected = [str(ids[theme]) if text else None for theme, text in new["theme", "text"].rows()]
    assert assigned["topic"].to_list() == expected
    assert assigned["id", "period"].rows() == new["id", "year"].cast(pl.String).rows()
    assert "topic_0" in assigned.columns
    assert (folder / "manifest.json").read_bytes() == manifest


def test_evaluate_prints_the_scores_of_the_python_method(run, folder):
    new = speeches([2011], 20, seed=4)
    new.write_csv("new.csv")
    result = fitted_model().evaluate(new)
    out = run("evaluate", folder, "new.csv", "--out", "d.parquet").out
    assert re.search(rf"Perplexity +{result['perplexity']:.1f}  on 20 documents", out)
    assert re.search(rf"NPMI +{result['npmi']:.3f}", out)
    assert max(map(len, out.splitlines())) <= 80
    assert pl.read_parquet("d.parquet").equals(result["diagnostics"])
    assert "Perplexity" not in run("evaluate", folder).out


def test_the_demo_reads_the_addresses_with_their_parties():
    addresses = demo.addresses()
    assert addresses["id"].is_unique().all()
    assert addresses["year"].min() == 1790
    assert {"Democratic", "Republican", "Whig"} <= set(addresses["party"])


@pytest.mark.slow
def test_the_demo_runs_twice_and_replaces_no_model(run, folder, monkeypatch):
    small = speeches([1990, 2010], 60, seed=9).drop("theme")
    monkeypatch.setattr(demo, "addresses", lambda: small)
    out = run("demo").out
    assert "American Presidency Project" in " ".join(out.split())
    assert "harvest" in Path(out.splitlines()[-1]).read_text(encoding="utf-8")
    run("label", "topicdrift-demo", 0, "My name")
    assert "My name" in run("demo").out
    manifest = (folder / "manifest.json").read_bytes()
    assert "another model" in run("demo", "--out", folder, status=2).err
    assert (folder / "manifest.json").read_bytes() == manifest


def test_themes_are_exported_in_any_number(run, folder):
    for flags, n in [([], None), (["--n", 2], 2)]:
        out = run("export", folder, "themes", *flags).out
        assert pl.read_csv(out.encode()).equals(td.load(folder).themes(n))
    assert "from 1 to 6" in run("export", folder, "themes", "--n", 7, status=2).err
    assert "is for themes" in run("export", folder, "topics", "--n", 2, status=2).err
