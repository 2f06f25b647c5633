"""The public names and arguments, which are kept for good. Add to these lists; never remove."""

import inspect
import re
from dataclasses import fields
from importlib import import_module

import pytest

from topicdrift.matching import simulate
from topicdrift.report.charts.chart import Chart

# Each name's own arguments, under "", and its members'. None stands for a property.
ON_COUNTS = {"fit": "X y", "transform": "X", "save": "folder * overwrite"}
OPTIONS = "directed source target weight time header encoding"
ON_NODES = {"fit": f"graph y * {OPTIONS}", "predict_links": "pairs"}
ON_GRAPHS = {**ON_NODES, "fit_predict": f"graph y * {OPTIONS}"}
SOURCE = "text time group id vocabulary metadata encoding date_format delimiter sheet"
KEEPING = SOURCE.replace("id ", "id keep dedupe ")
MATCHER = {"partial_fit": "topics reference"}
PUBLIC = {
    "topicdrift": {
        "TopicEvolution": {
            "": "n_topics * period preset random_state n_jobs executor language stop_words "
            "tokenizer stem excerpts local_model lookahead tau0 tau1 gamma0 runs keywords "
            "keep_boilerplate stories embeddings",
            "get_params": "deep",
            "fit": f"data y * folder overwrite accept_far_dates {KEEPING} vectors",
            "partial_fit": f"data y * folder accept_far_dates {KEEPING} vectors",
            "transform": f"data * {SOURCE} vectors",
            "save": "folder * overwrite",
            "topics": "* language",
            "themes": "n",
            "words": "* by_group language",
            "prevalence": "* by_group",
            "events": "* by_group",
            "stories": "",
            "documents": "* topic story period group texts mixtures counted",
            "frequency": "words * by_group figure",
            "export": "table out * by_group mixtures counted n language",
            "topic_word": "period",
            "label": "topic text",
            "merge": "topics label",
            "split": "topic n",
            "name": "namer",
            "coding_sheet": "out * texts topics n",
            "validate": "sheet",
            "fit_transform": "data y **options",
            "get_feature_names_out": "input_features",
            "hide": "topics",
            "restore": "topics",
            "search": "words",
            "quotes": "topic * period group n",
            "effect": "formula * metadata on cluster topics figure",
            "trends": "before after * figure",
            "compare": "other",
            "evaluate": f"data * {SOURCE}",
            "pyldavis": "period",
            "report": "out * figures excerpts",
            "chart": "name * topic groups story",
            "periods_": None,
            "vocabulary_": None,
            "active_": None,
        },
        "load": {"": "folder * tokenizer local_model embeddings"},
        "TopicdriftError": {},
        "LDA": {
            "": "n_topics * method n_iter n_averaged alpha beta init n_shards random_state n_jobs "
            "executor",
            **ON_COUNTS,
            "fit": "X y * shards",
            "fit_transform": "X y * shards",
            "transform": "X * shards",
            "score": "X y * shards",
            "perplexity": "X * shards",
            "topic_word": "shard",
        },
        "MultinomialMixture": {
            "": "n_topics * smoothing max_iter tol init random_state",
            "predict": "X",
            "predict_proba": "X",
            "score": "X y",
            **ON_COUNTS,
        },
        "CoSAC": {"": "n_topics * whiten omega min_share random_state", **ON_COUNTS},
    },
    "topicdrift.matching": {
        "SDM": {"": "* tau0 tau1 gamma0", **MATCHER},
        "DM": {"": "* tau1 gamma0", **MATCHER},
        "SDDM": {"": "* tau0 tau1 gamma0", **MATCHER},
        "simulate": {
            "": "* n_periods n_groups n_words tau0 tau1 gamma0 group_concentration random_state"
        },
    },
    "topicdrift.graph": {
        "BlockModel": {"": "n_blocks * form random_state n_jobs", **ON_GRAPHS},
        "MixedMembership": {
            "": "n_blocks * alpha degree_corrected n_iter random_state n_jobs",
            **ON_GRAPHS,
        },
        "SparseBlockModel": {"": "n_blocks * beta n_iter random_state n_jobs", **ON_GRAPHS},
        "LinkedDocuments": {
            "": "n_blocks * random_state n_jobs",
            "fit": f"graph words * text id language {OPTIONS}",
            "predict_links": "pairs",
        },
        "CommunityEvolution": {
            "": "n_blocks * form period random_state n_jobs",
            "fit": "graph y * time date_format directed source target weight header encoding",
            "events": "",
            "predict_links": "pairs",
        },
        "LatentSpace": {"": "n_dimensions * n_iter random_state n_jobs", **ON_NODES},
        "P1": {"": "* random_state", **ON_NODES},
        "ExchangeableGraph": {
            "": "n_bits * random_state",
            "simulate": "n * n_nodes random_state",
            **ON_NODES,
        },
        "ERGM": {
            "": "terms * n_samples max_sweeps random_state n_jobs",
            "fit": f"graph y * nodes id {OPTIONS}",
            "coefficients": "",
            "simulate": "n * random_state",
            "goodness_of_fit": "n",
            "predict_links": "pairs",
        },
        "score_links": {
            "": "graph models * share words text language nodes id time date_format directed "
            "source target weight header encoding random_state n_jobs"
        },
    },
}
NAMES = [(module, name) for module, names in PUBLIC.items() for name in names]


def members(module, name):
    """The callable itself, and the public members that topicdrift gives it."""
    public = getattr(import_module(module), name)
    found = {} if name.endswith("Error") else {"": public}
    for base in getattr(public, "__mro__", ()):
        if base.__module__.startswith("topicdrift."):
            # scikit-learn puts its set_fit_request and the like on every subclass.
            keys = [key for key in vars(base) if not re.match(r"_|set_\w+_request$", key)]
            found |= {key: getattr(public, key) for key in keys}
    return found


def arguments(function):
    """As they are written, with defaults."""
    parameters = inspect.signature(function).parameters.values()
    bare = [
        parameter.replace(annotation=parameter.empty)
        for parameter in parameters
        if parameter.name != "self"
    ]
    return str(inspect.Signature(bare))[1:-1].replace("'", '"')


@pytest.mark.parametrize("module", PUBLIC)
def test_the_names_are_these(module):
    submodules = {name.split(".")[1] for name in PUBLIC if name.startswith(f"{module}.")}
    assert set(import_module(module).__all__) == {*PUBLIC[module], *submodules}


@pytest.mark.parametrize(("module", "name"), NAMES)
def test_the_members_and_arguments_are_these(module, name):
    found = {
        key: re.sub(r"=[^,]*|,", "", arguments(member)) if callable(member) else None
        for key, member in members(module, name).items()
    }
    assert found == PUBLIC[module][name]


def test_a_simulation_has_these_fields():
    names = {field.name for field in fields(simulate(n_periods=1))}
    assert names == {"topics", "assignments", "reference", "trajectories"}


def test_a_chart_has_these_members():
    assert "data" in {field.name for field in fields(Chart)}
    assert isinstance(Chart.spec, property)
    assert arguments(Chart.save) == "*paths"
