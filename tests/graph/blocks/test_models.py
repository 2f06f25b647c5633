import pickle

import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import normalized_mutual_info_score as nmi

from tests.graph.planted import communities, correlation, mixed, planted
from topicdrift.graph import BlockModel, LinkedDocuments, MixedMembership, SparseBlockModel
from topicdrift.graph.partitions.partition import FORMS
from topicdrift.runtime.errors import TopicdriftError

MODELS = [BlockModel, MixedMembership, SparseBlockModel]
every_model = pytest.mark.parametrize("model", MODELS)
UNEVEN = 0.6 * (1 + np.random.default_rng(0).pareto(2.5, 600))
CLEAR = {
    "communities": communities(400, 5, 16, 0.2),
    "uneven degrees": communities(600, 4, 24, 0.15, activity=UNEVEN),
    "uneven sizes": planted([300, 80, 20], 0.004 + np.diag([0.06, 0.2, 0.7])),
    "near-bipartite": planted([150, 250], np.array([[0.004, 0.08], [0.08, 0.004]])),
    "both kinds": planted([100] * 4, 0.005 + 0.15 * np.eye(4)[[1, 0, 2, 3]]),
    "core and periphery": planted([60, 240], np.array([[0.6, 0.1], [0.1, 0.015]])),
    "directed cycle": planted([100] * 3, 0.004 + 0.1 * np.eye(3)[[1, 2, 0]], directed=True),
}


@pytest.mark.parametrize("name", CLEAR)
def test_finds_the_number_of_blocks(name):
    graph, truth = CLEAR[name]
    model = BlockModel().fit(graph)
    assert model.n_blocks_ == truth.max() + 1
    assert nmi(truth, model.labels_) > 0.95
    assert ("degree-corrected" in model.form_) == (name == "uneven degrees")


@pytest.mark.parametrize("model", MODELS[1:])
@pytest.mark.parametrize("name", ["communities", "near-bipartite", "directed cycle"])
def test_samplers_keep_every_kind_of_structure(model, name):
    graph, truth = CLEAR[name]
    assert nmi(truth, model(n_iter=60).fit_predict(graph)) > 0.95


@pytest.mark.parametrize("options", [{}, {"directed": True}, {"activity": UNEVEN}])
def test_a_random_graph_has_one_block(options):
    assert BlockModel().fit(communities(600, 1, 8, 0, **options)[0]).n_blocks_ == 1


@pytest.mark.parametrize("form", FORMS)
def test_a_form_can_be_named(form):
    graph, truth = CLEAR["communities"]
    model = BlockModel(5, form=form).fit(graph)
    assert model.form_ == form
    assert nmi(truth, model.labels_) > 0.95


def test_many_small_blocks_are_resolved():
    assert BlockModel().fit(nx.ring_of_cliques(30, 8)).n_blocks_ == 30


def test_faint_blocks_do_not_collapse(caplog):
    graph, truth = communities(1000, 4, 8, 0.41)
    assert nmi(truth, BlockModel(4).fit_predict(graph)) > 0.2
    assert "may be chance" in caplog.text


def weighted(graph, draw):
    upper = sparse.triu(graph, format="csr")
    upper.data = draw(np.random.default_rng(0), upper.nnz).astype(float)
    return upper + upper.T


@pytest.mark.parametrize(
    "draw",
    [
        lambda r, n: r.zipf(1.8, n),
        lambda r, n: r.lognormal(9, 2, n),
        lambda r, n: r.random(n) / 1e9,
    ],
)
def test_noisy_weights_neither_hide_blocks_nor_make_them(draw):
    graph, truth = CLEAR["communities"]
    model = BlockModel().fit(weighted(graph, draw))
    assert model.n_blocks_ == 5
    assert nmi(truth, model.labels_) > 0.95
    assert BlockModel().fit(weighted(communities(400, 1, 10, 0)[0], draw)).n_blocks_ == 1


@every_model
def test_weights_alone_can_show_blocks(model):
    truth = np.arange(60) % 3
    counts = np.triu(np.random.default_rng(0).poisson(np.where(truth[:, None] == truth, 12, 5)), 1)
    assert nmi(truth, model().fit_predict(counts + counts.T)) == 1


def test_densities_are_edges_per_pair():
    graph = nx.barbell_graph(6, 0)
    assert BlockModel(2).fit(graph).densities_ == pytest.approx(np.array([[36, 1], [1, 36]]) / 36)
    arcs = nx.DiGraph((a, b) for a in range(8) for b in range(8, 14))
    assert BlockModel(2).fit(arcs).densities_.tolist() == [[0, 1], [0, 0]]


@pytest.mark.parametrize("directed", [False, True])
def test_mixed_memberships_and_rates_are_recovered(directed):
    graph, truth = mixed(600, 3, 30, 0.2, directed=directed)
    model = MixedMembership(3, n_iter=150).fit(graph)
    assert correlation(truth, model.memberships_) > 0.93
    assert np.diag(model.rates_) == pytest.approx(30 / 600 / (0.02 + 0.98 / 3), rel=0.25)


@every_model
def test_estimator_conventions(model):
    graph = CLEAR["communities"][0]
    before = graph.copy()
    first = model(5, random_state=3).fit(graph)
    again = pickle.loads(pickle.dumps(clone(first).fit(graph)))
    assert (first.labels_ == again.labels_).all()
    assert (np.diff(np.bincount(first.labels_)) <= 0).all()
    assert (graph != before).nnz == 0


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    edges=st.lists(
        st.tuples(*[st.integers(0, 7)] * 2, st.sampled_from([0, 0.3, 1, 900])), max_size=14
    ),
    n_blocks=st.none() | st.integers(1, 8),
    directed=st.booleans(),
)
@pytest.mark.filterwarnings("error")
def test_any_small_graph_is_fitted_or_refused(edges, n_blocks, directed):
    linked = {node for a, b, weight in edges if a != b and weight for node in (a, b)}
    for model in BlockModel(n_blocks), *(kind(n_blocks, n_iter=4) for kind in MODELS[1:]):
        if len(linked) < (n_blocks or 1):
            with pytest.raises(TopicdriftError, match=r"empty|more blocks than nodes"):
                model.fit(edges, directed=directed)
            continue
        model.fit(edges, directed=directed)
        assert [label >= 0 for label in model.labels_] == [node in linked for node in model.nodes_]
        assert model.n_blocks_ == (n_blocks or model.n_blocks_)
        if hasattr(model, "memberships_"):
            assert model.memberships_.sum(axis=1) == pytest.approx(1)
        else:
            assert len(set(model.labels_) - {-1}) == model.n_blocks_


@pytest.mark.parametrize(
    "model",
    [
        BlockModel(0),
        BlockModel(2.5),
        BlockModel(form="nested"),
        MixedMembership(alpha=0),
        MixedMembership(degree_corrected="yes"),
        SparseBlockModel(beta=-1),
        SparseBlockModel(n_iter=0),
    ],
    ids=repr,
)
def test_bad_settings_are_named(model):
    with pytest.raises(TopicdriftError, match="must be"):
        model.fit(nx.path_graph(5))


def papers(length, degree):
    graph, truth = communities(450, 3, degree, 0.2)
    rng = np.random.default_rng(0)
    topics = 1 + 3 * (np.arange(90) % 3 == np.arange(3)[:, None])
    return graph, rng.poisson(length * topics[truth] / 180), truth


def test_words_and_links_beat_either_alone():
    graph, counts, truth = papers(length=6, degree=4)
    model = LinkedDocuments(3).fit(graph, counts)
    both = nmi(truth, model.labels_)
    assert both > nmi(truth, BlockModel(3).fit_predict(graph)) + 0.15
    assert both > nmi(truth, LinkedDocuments(3).fit(papers(6, 0.02)[0], counts).labels_) + 0.15
    assert model.components_.sum(axis=1) == pytest.approx(1)


def test_texts_are_joined_to_nodes_by_id():
    themes = ["apple pear plum cherry", "engine wheel brake clutch"]
    ids = [f"p{n}" for n in range(41)]
    table = pl.DataFrame({"paper": ids, "abstract": [themes[n % 2] for n in range(41)]})[::-1]
    edges = [(f"p{n}", f"p{n + 2}") for n in range(38)] + [("p1", "wordless")]
    model = LinkedDocuments(2).fit(edges, table, text="abstract", id="paper")
    blocks = dict(zip(model.nodes_, model.labels_, strict=True))
    assert blocks["p40"] == blocks["p0"] != blocks["p1"] == blocks["wordless"]
    assert model.vocabulary_[model.components_[blocks["p0"]].argmax()] in themes[0]


@pytest.mark.parametrize(
    ("counts", "ids", "message"),
    [
        (np.ones((3, 2)), None, "3 documents but 4 nodes"),
        (np.zeros((4, 2)), None, "no words"),
        (-np.ones((4, 2)), None, "Negative"),
        (np.ones((2, 2)), ["a", "b"], "No document's id names a node"),
        (np.ones((2, 2)), [1, 1], "an id of its own"),
    ],
)
def test_documents_that_do_not_fit_the_graph_are_refused(counts, ids, message):
    with pytest.raises(TopicdriftError, match=message):
        LinkedDocuments(2).fit(nx.path_graph(4), counts, id=ids)


def test_the_blocks_do_not_depend_on_the_number_of_threads():
    graph = nx.planted_partition_graph(6, 200, 0.025, 0.002, seed=0)
    one, three = (BlockModel(n_jobs=n_jobs).fit(graph) for n_jobs in (1, 3))
    assert one.n_blocks_ > 1
    np.testing.assert_array_equal(one.labels_, three.labels_)
