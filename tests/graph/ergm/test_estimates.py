"""Estimates against closed forms, enumeration and R's ergm 4.12."""

import tracemalloc

import networkx as nx
import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from tests.graph.ergm import enumeration as plain
from tests.graph.ergm.reference import florentine, school
from topicdrift import TopicdriftError
from topicdrift.graph import ERGM
from topicdrift.graph.ergm import exact

SCHOOL = (
    "edges + nodematch(grade) + nodefactor(grade) + nodefactor(sex) + nodecov(mark) + absdiff(mark)"
)


def test_florentine_marriages():
    graph, table = florentine()
    assert ERGM().fit(graph, nodes=table).coef_ == pytest.approx([np.log(20 / 100)])
    model = ERGM("edges + nodecov(wealth)").fit(graph, nodes=table, id="family")
    assert model.coef_ == pytest.approx([-2.594929, 0.010546], abs=1e-6)


def test_reciprocity_has_its_closed_form():
    """The counts are those of Sampson's monks: 28 mutual, 32 one-way and 93 empty pairs."""
    pairs, matrix = np.transpose(np.triu_indices(18, 1)), np.zeros((18, 18))
    matrix[*pairs[:60].T] = matrix[*pairs[:28, ::-1].T] = 1
    table = ERGM("edges + mutual").fit(matrix).coefficients()
    assert table["estimate"].to_list() == pytest.approx(np.log([16 / 93, 28 * 93 / 16**2]))
    assert table["error"].to_list() == pytest.approx(
        np.sqrt([1 / 32 + 1 / 93, 1 / 28 + 1 / 93 + 4 / 32])
    )
    assert table["mc_error"].to_list() == [0, 0]


@pytest.mark.parametrize(
    ("directed", "estimates", "errors"),
    [
        (
            False,
            [-3.383294, 2.812273, 0.175262, 0.011873, -0.321317, 0.103377, -0.18356],
            [0.561191, 0.37548, 0.219104, 0.222029, 0.243095, 0.088136, 0.142049],
        ),
        (
            True,
            [-3.736453, 2.800762, 0.080059, 0.044552, -0.304221, 0.049507, -0.188554],
            [0.478893, 0.339977, 0.177894, 0.178281, 0.201503, 0.073337, 0.120115],
        ),
    ],
)
def test_exact_fits_are_those_of_r(directed, estimates, errors):
    matrix, table = school(directed)
    model = ERGM(SCHOOL).fit(matrix, nodes=table)
    assert model.terms_[2:5] == [
        "nodefactor(grade)[8]",
        "nodefactor(grade)[9]",
        "nodefactor(sex)[M]",
    ]
    assert model.coef_ == pytest.approx(estimates, abs=1e-6)
    assert model.coefficients()["error"].to_list() == pytest.approx(errors, abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("directed", "terms", "statistics", "estimates", "errors", "noise"),
    [
        (
            False,
            "edges + nodematch(grade) + gwesp(0.5) + gwdegree(0.5)",
            [57, 47, 36.033941, 44.040455],
            [-2.9314, 3.2002, -0.2292, -1.9417],
            [0.3809, 0.5156, 0.1747, 0.8752],
            [0.0038, 0.0059, 0.002, 0.0104],
        ),
        (
            True,
            "edges + mutual + nodematch(grade) + gwesp(0.5) + gwidegree(0.5)",
            [72, 15, 61, 20.393469, 38.955508],
            [-3.9863, 1.613, 2.4397, -0.1192, -0.1834],
            [0.3579, 0.4361, 0.3952, 0.2018, 0.7984],
            [0.0043, 0.0061, 0.0053, 0.0024, 0.0095],
        ),
        (
            True,
            "edges + nodematch(grade) + triangle + gwodegree(0.25)",
            [72, 61, 31, 33.924563],
            [-3.9768, 2.8597, -0.0901, 0.1733],
            [0.3387, 0.4157, 0.173, 0.8505],
            [0.0038, 0.0051, 0.002, 0.0098],
        ),
    ],
)
def test_monte_carlo_fits_are_those_of_r(directed, terms, statistics, estimates, errors, noise):
    """R's estimates were refined by reweighting 8,000 graphs that R drew at them."""
    matrix, table = school(directed)
    found = ERGM(terms, n_jobs=1).fit(matrix, nodes=table).coefficients()
    assert found["observed"].to_list() == pytest.approx(statistics, abs=1e-6)
    gaps = abs(found["estimate"].to_numpy() - estimates)
    assert (gaps < 4 * np.hypot(found["mc_error"].to_numpy(), noise)).all()
    assert found["error"].to_list() == pytest.approx(errors, rel=0.08)
    assert (found["mc_error"] / found["error"]).max() < 1500**-0.5


@pytest.mark.slow
@given(st.booleans(), st.integers(1, 1023), st.integers(0, 3))
def test_exact_fits_exist_where_enumeration_says_and_agree(directed, code, more):
    terms = "edges + nodecov(age) + " + ("mutual" if directed else "nodematch(side) + absdiff(age)")
    n = 5 - directed
    matrix = plain.all_graphs(n, directed)[code + 1024 * more * directed]
    model, expected = ERGM(terms, n_jobs=1), plain.estimate(terms, matrix, directed)
    if expected is None:
        with pytest.raises(TopicdriftError, match="infinite"):
            model.fit(matrix, nodes=plain.attributes(n), directed=directed)
    else:
        model.fit(matrix, nodes=plain.attributes(n), directed=directed)
        assert model.coef_ == pytest.approx(expected[0], abs=1e-4)
        assert np.sqrt(np.diag(model.covariance_)) == pytest.approx(expected[1], rel=1e-4)


@pytest.mark.slow
@settings(max_examples=15)
@given(
    st.sampled_from(["triangles", "gwesp(0.5)", "gwdegree(1) + nodecov(age)"]),
    st.integers(0, 999),
)
def test_monte_carlo_fits_exist_where_enumeration_says_and_agree(term, seed):
    terms, matrix = f"edges + {term}", nx.to_numpy_array(nx.gnm_random_graph(6, 7, seed), dtype=int)
    model = ERGM(terms, n_samples=400, random_state=seed, n_jobs=1)
    if (expected := plain.estimate(terms, matrix, False)) is None:
        with pytest.raises(TopicdriftError, match="infinite"):
            model.fit(matrix, nodes=plain.attributes(6))
    else:
        found = model.fit(matrix, nodes=plain.attributes(6)).coefficients()
        assert (abs(model.coef_ - expected[0]) < 4 * found["mc_error"].to_numpy()).all()
        assert found["error"].to_list() == pytest.approx(expected[1], rel=0.15)


@pytest.mark.slow
def test_the_monte_carlo_error_is_the_spread_around_the_exact_estimate():
    terms, matrix = "edges + mutual + triangles", plain.from_edges(4, "01 10 12 02 23 30", True)
    expected, _ = plain.estimate(terms, matrix, True)
    fits = [ERGM(terms, n_samples=400, random_state=n, n_jobs=1).fit(matrix) for n in range(25)]
    scores = [(fit.coef_ - expected) / fit.coefficients()["mc_error"].to_numpy() for fit in fits]
    assert 0.7 < np.sqrt(np.mean(np.square(scores))) < 1.3


@pytest.mark.parametrize("scale", [1e-9, 1, 1e12])
def test_blocks_of_pairs_and_a_sampled_start_give_a_logistic_regression(monkeypatch, scale):
    for name, value in {"_BLOCK": 100, "_MANY_CLASSES": 10, "_SAMPLED_PAIRS": 500}.items():
        monkeypatch.setattr(exact, name, value)
    matrix, size = school(False)[0], np.random.default_rng(0).normal(size=30).round(1)
    i, j = np.triu_indices(30, 1)
    design = np.column_stack([np.ones(len(i)), size[i] + size[j], abs(size[i] - size[j])])
    expected = sm.Logit(matrix[i, j], design).fit(disp=False).params
    model = ERGM("edges + nodecov(x) + absdiff(x)").fit(matrix, nodes={"x": size * scale})
    assert model.coef_ * [1, scale, scale] == pytest.approx(expected)


def test_a_rare_dense_group_in_a_large_graph_needs_little_memory():
    n = 20_000
    matrix = sparse.eye_array(n, k=1, format="lil")
    matrix[:5, :5] = np.triu(np.ones((5, 5)), 1)
    matrix[0, 4], inner = 0, np.arange(n) < 5
    tracemalloc.start()
    model = ERGM("edges + nodematch(inner, diff=TRUE)")
    model.fit(matrix.tocsr(), nodes={"inner": inner}, directed=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert model.coef_[0] + model.coef_[2] == pytest.approx(np.log(9))
    assert peak < n * n / 16
