"""TopicEvolution's conventions, its refusals, and corpora at the edge of sense."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.decomposition import NMF
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline

import topicdrift as td
from tests.evolution.truth import draw
from tests.speeches import COLUMNS, exports, speeches

both_presets = pytest.mark.parametrize("preset", ["auto", "paper"])


@pytest.fixture(scope="module")
def table():
    return speeches(range(2005, 2011), np.random.default_rng(0))


@pytest.fixture(scope="module")
def model(table):
    return td.TopicEvolution(period="year", stop_words=["war"]).fit(table, **COLUMNS)


def test_a_saved_or_pickled_model_is_the_same_model(model, table, tmp_path):
    model.save(tmp_path / "model")
    for copy in (td.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert exports(copy) == exports(model)
        assert copy.get_params() == model.get_params()
        assert (copy.transform(table[:9]) == model.transform(table[:9])).all()


def test_a_clone_is_unfitted_and_fits_alike(model, table):
    fresh = clone(model)
    assert not hasattr(fresh, "active_")
    assert exports(fresh.fit(table, **COLUMNS)) == exports(model)


def test_transform_keeps_every_row_and_needs_no_time(model):
    mixtures = model.transform(["tax budget deficit", "", "unheard-of vocables", "wheat crops"])
    assert np.isnan(mixtures[1:3]).all()
    assert np.allclose(mixtures[[0, 3]].sum(axis=1), 1)
    assert model.topic_word()[mixtures[0].argmax(), model.vocabulary_.index("tax")] > 0.05


def test_updating_a_loaded_model_leaves_its_folder_alone_until_saved(model, tmp_path):
    model.save(tmp_path)
    loaded = td.load(tmp_path).partial_fit(speeches([2011], np.random.default_rng(1)))
    assert td.load(tmp_path).periods_ == model.periods_
    loaded.save(tmp_path)
    assert td.load(tmp_path).periods_[-1] == "2011"


def test_a_users_local_model_is_asked_for_again(table, tmp_path):
    own = NMF(6, max_iter=2000)
    td.TopicEvolution(period="year", local_model=own).fit(table, folder=tmp_path, **COLUMNS)
    later = speeches([2011], np.random.default_rng(1))
    with pytest.raises(td.TopicdriftError, match=r"NMF.*Pass it again"):
        td.load(tmp_path).partial_fit(later)
    assert td.load(tmp_path, local_model=own).partial_fit(later).periods_[-1] == "2011"


@pytest.mark.parametrize(
    "use", [lambda m: m.topics(), lambda m: m.transform(["a"]), td.TopicEvolution.topic_word]
)
def test_an_unfitted_model_says_so(use):
    with pytest.raises(td.TopicdriftError, match="not fitted"):
        use(td.TopicEvolution())


@pytest.mark.parametrize("method", ["fit", "partial_fit", "transform", "evaluate"])
def test_a_mistyped_keyword_is_named(model, method):
    with pytest.raises(TypeError, match="'date'"):
        getattr(model, method)(["tax"], date=[2005])


def test_a_pipeline_passes_keywords_by_step_or_by_routing(table):
    texts, years = table["text"].to_list()[:120], [2005] * 60 + [2006] * 60
    by_step = Pipeline([("topics", td.TopicEvolution())]).fit(texts, topics__time=years)
    with config_context(enable_metadata_routing=True):
        routed = Pipeline([("topics", td.TopicEvolution().set_fit_request(time=True))])
        routed.fit(texts, time=years)
    assert by_step["topics"].periods_ == routed["topics"].periods_ == ["2005", "2006"]


def test_a_pipelines_target_is_ignored_but_times_by_position_are_refused(table):
    texts = ["tax budget deficit debt", "wheat farm soil crop"] * 30
    steps = make_pipeline(td.TopicEvolution(2), LogisticRegression())
    assert steps.fit(texts, ["money", "land"] * 30).predict(["wheat crop"]).tolist() == ["land"]
    with pytest.raises(td.TopicdriftError, match="by name"):
        td.TopicEvolution().fit(texts, [2020, 2021] * 30)


def test_an_update_names_the_parameters_that_it_cannot_follow(model, caplog):
    copy, rng = pickle.loads(pickle.dumps(model)).set_params(n_jobs=1), np.random.default_rng(1)
    copy.partial_fit(speeches([2011], rng))
    assert "ignores" not in caplog.text
    copy.set_params(stem=True, n_topics=3).partial_fit(speeches([2012], rng))
    assert "ignores n_topics=3 (it has None), stem=True (it has False)" in caplog.text


def test_threads_that_change_one_model_lose_nothing(model, table):
    copy, batch = pickle.loads(pickle.dumps(model)), speeches([2011], np.random.default_rng(1))
    with ThreadPoolExecutor(3) as pool:
        changes = [pool.submit(copy.partial_fit, half) for half in (batch[::2], batch[1::2])]
        changes.append(pool.submit(copy.label, 0, "Mine"))
    assert [change.exception() for change in changes] == [None] * 3
    assert sorted(copy.documents()["id"]) == sorted([*table["id"], *batch["id"]])
    assert copy.topics().filter(topic=0)["label"].item() == "Mine"


def test_an_unknown_period_lists_the_known(model):
    assert (model.topic_word(2005) == model.topic_word("2005")).all()
    with pytest.raises(td.TopicdriftError, match="no period 0; there are 2005"):
        model.topic_word(0)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"n_topics": 0}, "n_topics"),
        ({"n_topics": 2.5}, "n_topics"),
        ({"n_topics": 1000}, "Too few documents"),
        ({"preset": "best"}, "auto, paper"),
        ({"tau0": -1}, "tau0"),
        ({"gamma0": float("nan")}, "gamma0"),
        ({"random_state": -1}, "random_state"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"lookahead": "no"}, "lookahead"),
        ({"local_model": "bert"}, "local_model"),
        ({"local_model": NMF}, "estimator object"),
    ],
)
def test_bad_settings_are_named(table, settings, cause):
    with pytest.raises(td.TopicdriftError, match=cause):
        td.TopicEvolution(**settings).fit(table, **COLUMNS)


EDGES = {
    "identical documents": np.tile([3, 1, 2, 5], (200, 1)),
    "one word": np.full((80, 1), 4),
    "one token each": np.eye(40, dtype=int)[np.arange(200) % 40],
    "no word shared": np.eye(60, dtype=int) * 9,
    "unused words and empty rows": np.pad(draw(np.ones((1, 3), bool), 60).counts.toarray(), 20),
    "one huge document": np.vstack([np.full(50, 4000), np.ones((70, 50), int)]),
}


@both_presets
@pytest.mark.parametrize("n_topics", [None, 2])
@pytest.mark.parametrize("name", EDGES)
def test_degenerate_counts_work_or_are_refused_plainly(name, preset, n_topics):
    counts = EDGES[name]
    model = td.TopicEvolution(n_topics, preset=preset, period=1)
    try:
        model.fit(counts, time=np.arange(len(counts)) % 3, group=["only"] * len(counts))
    except td.TopicdriftError as refusal:
        assert "n_topics" in str(refusal)
        return
    assert np.allclose(model.topic_word().sum(axis=1), 1)
    assert model.documents().height == len(counts)
    assert np.isfinite(model.prevalence()["share"].to_numpy()).all()
    assert n_topics in (None, model.active_.shape[1])


@pytest.mark.parametrize("output", ["pandas", "polars"])
def test_a_pipeline_gives_a_frame_with_a_named_column_for_each_topic(output):
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    texts = ["tax budget deficit debt", "wheat farm soil crop", ""] * 30
    assert td.TopicEvolution(2).fit(data=texts).transform(data=texts).shape == (90, 2)
    for steps in ([], [StandardScaler(with_std=False)]):
        pipeline = make_pipeline(td.TopicEvolution(2), *steps).set_output(transform=output)
        found, again = pipeline.fit_transform(texts), pipeline.transform(texts)
        assert type(found).__module__.startswith(output)
        assert list(found.columns) == list(again.columns) == ["topic_0", "topic_1"]
        assert np.allclose(found, again, atol=1e-3, equal_nan=True)
        assert np.isnan(np.asarray(found)[2]).all()
