"""Coding sheets, filled in by simulated coders who know each word's theme."""

from collections import Counter
from copy import copy

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import topicdrift as td
from tests.analysis.corpora import THEMES, fitted_model, speeches, table
from tests.report.models import fit
from topicdrift.analysis.validation.scores import nominal_alpha
from topicdrift.report.pages.methods import methods

THEME_OF = {
    word: name for name, words in THEMES.items() for word in words.replace("_", " ").split()
}


def theme(text):
    words = pl.Series([text]).str.extract_all(r"\w+")[0]
    return Counter(THEME_OF[word] for word in words if word in THEME_OF).most_common(1)[0][0]


def sheets(path):
    return pl.read_excel(path, sheet_id=0, read_options={"header_row": 1}, infer_schema_length=0)


def filled(path, slips=0.0, seed=0):
    """Both sheets, by a coder who answers the part `slips` of the items at random."""
    rng, (words, passages) = np.random.default_rng(seed), sheets(path).values()
    intruders = [
        rng.choice(row)
        if rng.random() < slips
        else next(w for w in row if THEME_OF[w] != theme(" ".join(row)))
        for row in words.drop("item", "answer").rows()
    ]
    verdicts = [
        rng.choice(["yes", "no"])
        if rng.random() < slips
        else ["no", "yes"][theme(about) == theme(text)]
        for about, text in passages["topic", "text"].rows()
    ]
    return words.with_columns(answer=pl.Series(intruders)), passages.with_columns(
        answer=pl.Series(verdicts)
    )


def saved(parts, path):
    from xlsxwriter import Workbook

    with Workbook(path) as book:
        for part in parts:
            part.write_excel(book)
    return path


@pytest.fixture
def model():
    return copy(fitted_model())


@pytest.fixture
def blank(model, tmp_path):
    return model.coding_sheet(tmp_path / "blank.xlsx", texts=table(), n=60)


def test_the_sheet_is_blind_and_its_sample_is_stratified(model, blank):
    words, passages = sheets(blank).values()
    assert (words.height, passages.height) == (12, 6 * 80)
    assert passages.columns == ["item", "topic", "text", "answer"]
    sample = passages.join(table(), on="text", maintain_order="left")
    own = sample.filter(sample["topic"].map_elements(theme, pl.String) == sample["theme"])
    assert own.height == 6 * 60
    for (name,), rows in own.partition_by("theme", as_dict=True).items():
        years = table().filter(theme=name)["year"].value_counts(normalize=True)
        drawn = rows["year"].value_counts().join(years, on="year")
        assert np.abs(drawn["count"] - 60 * drawn["proportion"]).max() < 2
    assert not sample["year"].head(60).is_sorted()
    assert blank.read_bytes() == model.coding_sheet(blank, texts=table(), n=60).read_bytes()


def test_careful_coders_confirm_the_topics_and_the_methods_say_so(model, blank, tmp_path):
    found = model.validate([saved(filled(blank), tmp_path / f"{coder}.xlsx") for coder in "ab"])
    told = found.select(
        "passages", "precision", "high", "decoys", "intruders", "agreement", "alpha"
    )
    assert told.rows() == [pytest.approx((60, 1, 1, 0, 1, 1, 1))] * 6
    assert found["low"].to_numpy() == pytest.approx(60 / (60 + 1.96**2), abs=1e-4)
    assert found["p"].to_numpy() == pytest.approx(1 / 36)
    said = methods(model._fitted)
    assert "2 coders checked 6 topics on a blind sheet. Of 360 passages" in said["paragraph"]
    assert said["references"][-1].startswith("Chang")


@pytest.mark.parametrize(("slips", "precision", "alpha"), [(0.4, 0.8, 0.3), (1, 0.5, 0)])
def test_careless_coders_are_measured_as_such(model, blank, tmp_path, slips, precision, alpha):
    paths = [saved(filled(blank, slips, seed), tmp_path / f"{seed}.xlsx") for seed in range(4)]
    found = model.validate(paths)
    assert ((found["low"] < precision) & (precision < found["high"])).all()
    assert found["alpha"][0] == pytest.approx(alpha, abs=0.06)
    assert found["intruders"].mean() == pytest.approx(1 - slips * 5 / 6, abs=0.15)


def test_sheets_are_read_as_people_save_them(model, blank, tmp_path):
    words, passages = filled(blank, 0.3)
    expected = model.validate(saved([words, passages], tmp_path / "clean.xlsx"))
    typed = pl.col("answer").replace({"yes": " Y ", "no": "FALSE"})
    passages = passages.select(
        "text", pl.lit("hm").alias("notes"), Answer=typed, Item="item"
    ).reverse()
    text = "Is the text about the topic?;;;\r\n" + passages.write_csv(
        separator=";", line_terminator="\r\n"
    )
    (tmp_path / "passages.csv").write_text(text, "utf-16", newline="")
    words.with_columns(pl.col("answer").str.to_titlecase()).write_csv(
        tmp_path / "words.tsv", separator="\t"
    )
    assert_frame_equal(
        model.validate([tmp_path / "passages.csv", tmp_path / "words.tsv"]), expected
    )
    assert model._fitted.record.validation.n_coders == 1


def test_coders_may_have_a_column_each_and_skip_rows(model, blank, tmp_path):
    first, second = (filled(blank, 0.5, seed)[1].head(100) for seed in (0, 1))
    second[0, "answer"] = None
    apart = model.validate(
        [saved([one], tmp_path / f"{at}.xlsx") for at, one in enumerate((first, second))]
    )
    first.with_columns(second["answer"].alias("answer 2")).write_csv(tmp_path / "both.csv")
    assert_frame_equal(model.validate(tmp_path / "both.csv"), apart)
    assert apart.select("intrusions", "intruders", "p").rows() == [(0, None, None)] * 2


def test_a_sheet_outlasts_updates_and_labels_but_not_its_topics(model, blank, tmp_path, caplog):
    path = saved(filled(blank), tmp_path / "coder.xlsx")
    model.partial_fit(speeches([2012], seed=1)).label(0, "Renamed")
    model.merge([1, 2])
    assert model.validate(path)["topic"].to_list() == [0, 3, 4, 5]
    assert "Leaving out 164 items" in caplog.text
    with pytest.raises(td.TopicdriftError, match="another model"):
        copy(fit()).validate(path)


def test_mistakes_are_named_and_no_answers_are_overwritten(model, blank, tmp_path):
    passages = filled(blank)[1]
    path = saved([passages.with_columns(answer=pl.lit("perhaps"))], tmp_path / "coder.xlsx")
    twice = saved([pl.concat([passages, passages])], tmp_path / "twice.xlsx")
    faults = {"no answers": blank, "'perhaps'": path, "named twice": [path, path], "twice": twice}
    for message, sheet in faults.items():
        with pytest.raises(td.TopicdriftError, match=message):
            model.validate(sheet)
    for held in (path, twice):
        with pytest.raises(td.TopicdriftError, match="would be lost"):
            model.coding_sheet(held)


@pytest.mark.parametrize(
    ("repeats", "has_texts", "source"),
    [(1, False, "opening"), (20, False, "quotation"), (20, True, "passage")],
)
def test_the_methods_say_what_was_coded(repeats, has_texts, source, tmp_path):
    rows = speeches([2000]).with_columns(pl.concat_str([pl.col("text")] * repeats, separator=". "))
    model = td.TopicEvolution(5).fit(rows["text"])
    blank = model.coding_sheet(
        tmp_path / "blank.xlsx", texts=rows["text"] if has_texts else None, topics=[0, 1]
    )
    assert sheets(blank)["Passages"]["text"].str.len_chars().max() < 2_000
    assert model.validate(saved(filled(blank), tmp_path / "coder.xlsx"))["precision"].min() > 0.9
    assert model._fitted.record.validation.source == source


@given(st.lists(st.lists(st.booleans(), min_size=1, max_size=4), min_size=1, max_size=8))
def test_alpha_is_one_less_the_observed_over_the_expected_disagreement(items):
    paired = [codes for codes in items if len(codes) > 1]
    pool = [code for codes in paired for code in codes]
    found = nominal_alpha(np.array(list(map(len, items))), np.array(list(map(sum, items))))
    if len(set(pool)) < 2:
        assert found is None
        return
    observed = sum((a != b) / (len(codes) - 1) for codes in paired for a in codes for b in codes)
    expected = sum(a != b for a in pool for b in pool) / (len(pool) - 1)
    assert found == pytest.approx(1 - observed / expected)
