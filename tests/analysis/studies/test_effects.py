from copy import copy
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import statsmodels.api as sm
from formulaic import model_matrix
from polars.testing import assert_frame_equal
from scipy.special import expit

import topicdrift as td
from tests.analysis.corpora import COLUMNS, RELEASED, speeches
from tests.analysis.studies.sources import never_read_again, with_strays


@pytest.fixture
def traits(model):
    documents = model.documents().filter(status="ok")
    rng = np.random.default_rng(0)
    return documents.select(
        "id",
        age=pl.Series(rng.integers(20, 80, documents.height)),
        wealth=pl.Series(rng.lognormal(size=documents.height)),
        region=pl.Series(rng.choice(["west", "east", "north"], documents.height)),
        veteran=pl.Series(rng.random(documents.height) < 0.3),
        speaker=pl.Series(rng.integers(0, 150, documents.height)),
    )


def reference(documents, formula, topic, **options):
    frame = documents.drop_nulls(f"topic_{topic}").with_columns(time=pl.col("period").cast(int))
    frame = frame.to_pandas()
    design = pd.DataFrame(model_matrix(formula, frame)).astype(float)
    return sm.OLS(frame[f"topic_{topic}"].astype(float), design).fit(**options)


@pytest.mark.parametrize(
    "formula",
    [
        "1",
        "age + veteran",
        "group * bs(time, df=4)",
        "0 + period + region",
        "C(age // 20) + np.log(wealth) * veteran",
        "~ scale(wealth) + I(age > np.median(age)) + C(region, Treatment('west'))",
    ],
)
def test_estimates_are_statsmodels(model, traits, formula):
    found = model.effect(formula, metadata=traits, topics=[2])
    assert found.columns == ["topic", "term", "estimate", "error", "low", "high", "p", "q"]
    documents = model.documents(counted=True).join(traits, on="id")
    expected = reference(documents, formula, 2)
    assert found["term"].to_list() == list(expected.params.index)
    np.testing.assert_allclose(found["estimate"], expected.params, atol=1e-10)
    assert (found["error"].to_numpy() >= expected.HC2_se * (1 - 1e-9)).all()


def test_clustered_errors_of_a_trait_are_near_statsmodels(model, traits):
    found = model.effect("age", metadata=traits, cluster="speaker", topics=1)
    documents = model.documents(counted=True).join(traits, on="id")
    groups = {"groups": documents["speaker"].to_numpy()}
    expected = reference(documents, "age", 1, cov_type="cluster", cov_kwds=groups)
    assert found["error"][1] == pytest.approx(expected.bse["age"], rel=0.1)


@pytest.mark.slow
def test_documents_without_a_topic_are_left_out_and_no_bias_is_allowed_for():
    model = with_strays()
    documents = model.documents(counted=True)
    assert documents.filter(status="ok")["topic_0"].null_count() > 10
    found = model.effect("group + time", topics=0)
    np.testing.assert_allclose(found["estimate"], reference(documents, "group + time", 0).params)
    for end, sign in (("low", -1), ("high", 1)):
        width = (found[end] - found["estimate"]) / found["error"]
        np.testing.assert_allclose(width, sign * 1.96, atol=0.02)


def test_a_partys_own_topic_is_found_and_choosing_topics_changes_no_number(model, ids):
    whole = model.effect("party")
    sea = whole.filter(topic=ids["sea"], term="party[T.Inland]").row(0, named=True)
    assert sea["high"] < -0.1 and sea["q"] < 1e-10
    chosen = model.effect("party", topics=[ids["sea"]])
    assert_frame_equal(chosen, whole.filter(topic=ids["sea"]), check_exact=True)


@pytest.mark.parametrize(
    "kind", ["pandas", "indexed", "arrow", "lazy", "dict", "csv", "parquet", "xlsx"]
)
def test_every_kind_of_table_gives_the_same(model, traits, tmp_path, kind):
    traits = traits.with_columns(pl.col("age", "veteran", "region").shift(2)).reverse()
    given = {
        "pandas": lambda: traits.to_pandas().convert_dtypes(),
        "indexed": lambda: traits.to_pandas().set_index("id"),
        "arrow": lambda: pa.table(traits.to_dict(as_series=False)),
        "lazy": traits.lazy,
        "dict": lambda: traits.to_dict(as_series=False),
    }.get(kind, lambda: tmp_path / f"traits.{kind}")()
    if kind in ("csv", "parquet", "xlsx"):
        getattr(traits, "write_excel" if kind == "xlsx" else f"write_{kind}")(given)
    formula = "age + wealth + region + veteran"
    assert_frame_equal(
        model.effect(formula, metadata=given), model.effect(formula, metadata=traits)
    )


def test_rows_that_do_not_join_or_lack_a_value_are_counted(model, traits, caplog):
    gaps = pl.when(pl.int_range(pl.len()) >= 5).then("wealth").otherwise(float("nan"))
    strangers = traits.head(3).with_columns(id="no-" + pl.col("id"))
    given = pl.concat([traits.slice(40).with_columns(wealth=gaps), strangers])
    found = model.effect("wealth", metadata=given)
    assert "40 of 1,440 documents have no row" in caplog.text
    assert "3 of 1,403 rows of the metadata match no" in caplog.text
    assert "5 of 1,400 documents have a missing value" in caplog.text
    assert_frame_equal(found, model.effect("wealth", metadata=traits.slice(45)))


def test_groups_join_in_any_letter_case_and_by_their_columns_name(model):
    coast = pl.DataFrame({"party": [" coast", "INLAND", "INLAND"], "inland": [0, 1, 1]})
    found = model.effect("inland", metadata=coast, on="group")
    assert_frame_equal(found.drop("term"), model.effect("group").drop("term"))


def test_categories_keep_their_order_and_dates_are_years(model, traits):
    frame = traits.to_pandas()
    frame["region"] = pd.Categorical(frame["region"], ["west", "unused", "north", "east"])
    frame["born"] = pd.to_datetime([date(2020 - age, 1, 1) for age in frame["age"]])
    found = model.effect("region + born", metadata=frame, topics=0)
    assert found["term"].to_list() == ["Intercept", "region[T.north]", "region[T.east]", "born"]
    by_age = model.effect("region + age", metadata=frame, topics=0)
    assert found["estimate"][-1] == pytest.approx(-by_age["estimate"][-1])


@pytest.mark.parametrize("kind", [pl.String, pl.Categorical])
def test_categories_fold_as_groups_do(model, traits, caplog, kind):
    odd = pl.when(pl.int_range(pl.len()) % 5 == 0).then(pl.col("region").str.to_uppercase() + " ")
    typed = traits.with_columns(region=odd.otherwise("region").cast(kind))
    found = model.effect("region", metadata=typed, cluster="speaker")
    assert_frame_equal(found, model.effect("region", metadata=traits, cluster="speaker"))
    assert "Values of 'region' that differ only in letter case" in caplog.text


def test_columns_are_values_and_never_code(model, traits, tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    given = traits.with_columns(pl.col("region").replace("west", code), pl.col("age").alias(code))
    given = given.rename({"age": "scale", "wealth": "net worth"})
    terms = model.effect("region + log(scale) + center(`net worth`)", metadata=given)["term"]
    assert f"region[T.{code}]" in terms and not (tmp_path / "ran").exists()


def test_categories_may_be_computed(model, traits):
    found = model.effect("C(np.where(age > 50, 'senior', 'junior'))", metadata=traits)
    expected = model.effect("I(age > 50)", metadata=traits)
    assert_frame_equal(found.drop("term"), expected.drop("term"))


def test_the_input_itself_may_be_the_metadata(model):
    again = model.documents().select("id", "group", time=pl.col("period").cast(int))
    assert_frame_equal(model.effect("group + time", metadata=again), model.effect("group + time"))


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("topic_1 ~ age", {}, "left-hand side"),
        ("age + (1 | group)", {}, r"\|"),
        ("age +", {}, "cannot be read"),
        ("log(age", {}, "cannot be read"),
        (".", {}, "cannot be read"),
        ("0", {}, "no terms"),
        (None, {}, "must be text"),
        ("agee", {}, "Did you mean 'age'"),
        ("log(income)", {}, "'income', which is no column"),
        ("factor(age)", {}, r"Use C\(x\)"),
        ("I(age^2)", {}, r"\*\*"),
        ("log(age - 20)", {}, "infinite or undefined"),
        ("np.sqrt(age - 30)", {}, "cannot be evaluated"),
        ("C(region, levels=['east', 'west'])", {}, "leaves out"),
        ("time + period", {}, "collinear"),
        ("I(group == 'coast')", {}, "collinear: I"),
        ("age", {"cluster": "town"}, "cluster .* names 'town'"),
        ("age", {"cluster": ["group"]}, "one column"),
        ("group", {"cluster": "group"}, "single clusters"),
        ("age", {"on": "speaker"}, "one of id, group"),
        ("age", {"on": "group"}, "no column 'group'"),
        ("age", {"topics": [99]}, "no topic 99"),
        ("age", {"topics": []}, "empty"),
        ("age", {"metadata": 3}, "data frame or the path"),
        ("age", {"metadata": "nowhere.csv"}, "no file"),
    ],
)
def test_a_mistake_is_named(model, traits, formula, options, message):
    with pytest.raises(td.TopicdriftError, match=message):
        model.effect(formula, **{"metadata": traits} | options)


@pytest.mark.parametrize(
    ("change", "formula", "message"),
    [
        ({"id": pl.col("id").first()}, "age", "duplicate rows .* 'age'"),
        ({"id": pl.int_range(pl.len())}, "age", "No row of the metadata joins"),
        ({"time": pl.col("age")}, "time", "Both the model and the metadata"),
        ({"age": pl.col("age").cast(str)}, "age", "stored as text"),
        ({"age": pl.col("age").cast(str).replace("30", "thirty")}, "age", "'thirty' is no plain"),
        ({"region": "__label__" + pl.col("region")}, "region", "start with __"),
        ({"age": None}, "age", "Every document has a missing"),
        ({"region": pl.lit("west")}, "region", "for every document"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(model, traits, change, formula, message):
    with pytest.raises(td.TopicdriftError, match=message):
        model.effect(formula, metadata=traits.with_columns(**change))


def test_a_trait_of_one_cluster_has_an_estimate_and_no_error(model, traits, caplog):
    found = model.effect("I(speaker == 3) + age", metadata=traits, cluster="speaker", topics=0)
    assert found["p"].is_null().to_list() == [False, True, False]
    assert found["estimate"].null_count() == 0 and "a single cluster" in caplog.text


@pytest.mark.slow
def test_kept_columns_numbered_ids_and_months():
    rows = speeches([2000, 2001], 60).with_columns(
        id=pl.int_range(120).cast(str).str.zfill(3),
        year=pl.date("year", 1 + pl.int_range(120) % 2 * 6, 9),
        size=pl.int_range(120) % 7,
    )
    model = td.TopicEvolution(period="month", n_jobs=1).fit(rows, **COLUMNS, keep=["size"])
    moment = pl.col("year").dt.year() + (pl.col("year").dt.month() - 1) / 12
    for kind in (int, float):
        joined = rows.select(pl.col("id").cast(kind), again="size", moment=moment)
        found = model.effect("again + moment", metadata=joined)
        assert_frame_equal(found.drop("term"), model.effect("size + time").drop("term"))


@pytest.mark.slow
def test_rows_numbered_from_one_get_a_notice(caplog):
    model = td.TopicEvolution(2, runs=1, n_jobs=1).fit(speeches([2000], 60)["text"].to_list())
    model.effect("size", metadata={"id": range(1, 61), "size": range(60)})
    assert "number its rows from 0" in caplog.text


@pytest.mark.slow
def test_a_topic_found_late_is_regressed_on_the_periods_that_measured_it(caplog):
    model = never_read_again()
    unread = model.prevalence().filter(low=0, high=1)
    topic = unread["topic"][0]
    read = ~pl.col("period").is_in(unread.filter(topic=topic)["period"].implode())
    expected = reference(model.documents(counted=True).filter(read), "group", topic)
    found = model.effect("group", topics=topic)["estimate"]
    np.testing.assert_allclose(found, expected.params, atol=1e-12)
    assert "found late" in caplog.text
    assert model.effect("0 + period", topics=topic)["estimate"][0] is None


@pytest.mark.parametrize("name", ["auto", "paper"])
def test_a_model_in_format_1_has_effects(name, caplog):
    model = td.load(RELEASED / name / "model")
    found = model.effect("group + time", topics=0)
    expected = reference(model.documents(mixtures=True), "group + time", 0)
    np.testing.assert_allclose(found["estimate"], expected.params, atol=1e-9)
    assert found.null_count().sum_horizontal().item() == 0
    assert ("A new fit mends" in caplog.text) == (name == "auto")


@pytest.mark.slow
def test_merged_topics_add_their_effects_and_hidden_ones_are_left_out(model):
    curated, whole = copy(model), model.effect("group").filter(term="group[T.Inland]")["estimate"]
    curated.merge([0, 1])
    curated.hide([2])
    found = curated.effect("group").filter(term="group[T.Inland]")
    assert found["topic"].to_list() == [0, *range(3, len(whole))]
    assert found["estimate"][0] == pytest.approx(whole[0] + whole[1], abs=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("words", ["shared", "separate"])
def test_intervals_hold_a_planted_effect(words):
    rng, n, k = np.random.default_rng(0), 4000, 8
    topics = 0.3 / 400 + 0.7 * rng.dirichlet(np.full(400, 0.2), k)
    topics = topics if words == "shared" else np.kron(np.eye(k), np.full(50, 1 / 50))
    mixtures, population = (rng.dirichlet(np.full(k, 0.25), size) for size in (n, 100_000))
    counts = rng.multinomial(100, mixtures @ topics)
    model = td.TopicEvolution(k, period=1, n_jobs=1).fit(counts, time=np.arange(n) % 16)
    documents = model.documents(mixtures=True)
    true_id = (documents.select(r"^topic_\d+$").to_numpy().T @ mixtures).argmax(1)
    held = []
    for _ in range(10):
        pull = rng.normal(0, 3, k)
        odds = expit(population @ pull)
        true = (odds / odds.sum() - (1 - odds) / (1 - odds).sum()) @ population
        traits = documents.select("id", trait=pl.Series(rng.random(n) < expit(mixtures @ pull)))
        found = model.effect("trait", metadata=traits).filter(term="trait")
        low, high = found.select("low", "high").to_numpy().T
        held += [*((low < true[true_id]) & (high > true[true_id]))]
    assert np.mean(held) >= 0.9
    alarms = pl.concat(model.trends(period, period + 1) for period in range(15))["p"] < 0.05
    assert alarms.mean() <= 0.08
