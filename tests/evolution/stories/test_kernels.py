"""The stories' kernels against plain twins and exact results."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from topicdrift.evolution.communities import communities
from topicdrift.evolution.stories import bursts, neighbours, rows
from topicdrift.evolution.stories.passages import PASSAGE
from topicdrift.evolution.stories.pieces import nearness_in_time
from topicdrift.evolution.stories.terms import Terms
from topicdrift.evolution.stories.tracking import blocks
from topicdrift.evolution.tuning import STORIES

seeds = st.integers(0, 2**32 - 1)


def matrix(rng, n_rows, n_columns, density=0.3):
    values = rng.random((n_rows, n_columns), np.float32) + 0.01
    return sparse.csr_matrix(values * (rng.random(values.shape) < density))


@given(seeds, st.integers(1, 6))
def test_largest_keeps_what_a_sort_would(seed, n):
    given = matrix(np.random.default_rng(seed), 8, 12)
    for found, row in zip(rows.largest(given, n), given, strict=True):
        order = np.argsort(-row.data)[:n]
        assert found.indices.tolist() == row.indices[order].tolist()
        assert found.data.tolist() == row.data[order].tolist()


@given(seeds)
def test_added_is_the_product_with_a_summing_matrix_on_either_side(seed):
    rng = np.random.default_rng(seed)
    given, into = matrix(rng, 9, 12), rng.integers(12, size=12)
    summing = rows.by_label(rng.integers(-1, 4, 9), 5)
    for columns, expected in (None, given), (into, given @ rows.by_label(into, 12).T):
        found = rows.added(summing, given, columns)
        assert found.nnz == (summing @ expected).nnz
        np.testing.assert_allclose(found.toarray(), (summing @ expected).toarray(), rtol=1e-5)


@given(seeds)
def test_look_up_is_indexing(seed):
    rng = np.random.default_rng(seed)
    given, table, chosen = matrix(rng, 9, 7), matrix(rng, 4, 7, 0.6), rng.integers(-1, 4, 9)
    dense, entries = np.vstack([table.toarray(), np.zeros(7)]), given.tocoo()
    assert np.array_equal(
        rows.look_up(given, table, chosen), dense[chosen[entries.row], entries.col]
    )


@given(seeds)
def test_with_reach_enough_the_neighbours_are_those_of_all_pairs(seed):
    rng, n = np.random.default_rng(seed), 60
    vectors, owners, indexed = (
        rows.unit_rows(matrix(rng, n, 25)),
        np.arange(n) // 2,
        rng.random(n) < 0.8,
    )
    positions, blurs, weights = nearness = nearness_in_time(np.sort(rng.integers(20, size=n)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbours, "STORIES", replace(STORIES, reach=n))
        found, similarity = neighbours.nearest(vectors, nearness, owners, indexed)
    gaps = np.abs(positions[:, None] - positions) + blurs[:, None] + blurs
    exact = (vectors @ vectors.T).toarray() * weights[gaps] * indexed * (owners[:, None] != owners)
    assert np.allclose(similarity, -np.sort(-exact)[:, : STORIES.neighbours], atol=1e-6)
    assert np.allclose(
        np.take_along_axis(exact, found, 1) * (similarity > 0), similarity, atol=1e-6
    )


@given(seeds, st.floats(0.05, 0.6))
def test_no_node_gains_by_changing_its_community(seed, resolution):
    rng = np.random.default_rng(seed)
    half = sparse.triu(matrix(rng, 25, 25, 0.2), 1)
    graph = (half + half.T).tocsr()
    labels, dense = communities(graph, resolution, rng), graph.toarray()
    for node in range(25):
        others = np.arange(25) != node
        gains = np.bincount(labels[others], dense[node, others] - resolution, labels.max() + 1)
        tied = np.unique(labels[dense[node] > 0])
        assert gains[labels[node]] >= gains[tied].max(initial=-np.inf) - 1e-6


def test_cliques_in_a_long_ring_stay_apart():
    pairs = [(5 * k + a, 5 * k + b) for k in range(200) for a, b in combinations(range(5), 2)]
    pairs += [(5 * k, (5 * k + 6) % 1000) for k in range(200)]
    half = sparse.csr_matrix((np.ones(len(pairs)), tuple(np.array(pairs).T)), (1000, 1000))
    labels = communities(half + half.T, 0.5, np.random.default_rng(0)).reshape(200, 5)
    assert (labels == labels[:, :1]).all()
    assert len(np.unique(labels)) == 200


def test_a_window_leaves_out_a_stray_and_allows_for_its_sources():
    passages = np.zeros(1000, PASSAGE)
    passages["row"] = passages["point"] = np.arange(1000)
    passages["n_words"], passages["group"][500:600:2] = 1, 1
    volume = bursts.Volume(passages)
    members = {0: [3, 700, 701, 703, 706, 709], 1: list(range(500, 600, 2))[:25]}
    listed = [
        (story, row, passages["group"][row], 1.0 * row)
        for story in members
        for row in members[story]
    ]
    documents = pl.DataFrame(listed, ["story", "row", "group", "point"], orient="row")
    brief, of_new_source = bursts.densest_windows(documents, volume).to_dicts()
    assert (brief["first"], brief["stop"], brief["inside"]) == (700, 710, 5)
    assert brief["share"] == pytest.approx(0.01)
    assert of_new_source["share"] > 0.4
    assert (brief["series"], of_new_source["series"]) == (False, True)


def one_test(share):
    return pl.select(story=0, term=0, share=share, inside=5, coverage=1.0, series=False)


@pytest.mark.parametrize(("k", "n", "share"), [(5, 5, 0.01), (20, 300, 0.01), (90, 100, 0.3)])
def test_the_evidence_is_a_likelihood_ratio_less_the_choice_of_window(k, n, share):
    tests = one_test(share)
    found = bursts.weigh(tests, np.array([k]), np.array([n]))["evidence"].item()
    ratio = stats.binom.logpmf(k, n, k / n) - stats.binom.logpmf(k, n, share)
    assert found == pytest.approx(ratio + np.log(share))
    assert np.exp(-found) >= stats.binom.sf(k - 1, n, share) / share * (1 - 1e-9)


def test_a_slight_rise_is_no_burst_however_sure():
    tests = one_test(0.1)
    assert bursts.weigh(tests, np.array([15_000]), np.array([100_000])).is_empty()


def test_a_term_is_a_word_with_its_longer_forms():
    names = ["syria", "syrian", "syrians", "ukraine", "ukrainian", "george", "georgia", "port"]
    names += ["gpt-4", "gpt-4o"]
    words = [*names, "protest", "protesters", "porter", "war", "warm"]
    terms = Terms.of(words, np.array([1.0] * len(names) + [0.0] * 5))
    joined = {word: words[term] for word, term in zip(words, terms.term, strict=True)}
    assert {word: root for word, root in joined.items() if word != root} == {
        "syrian": "syria",
        "syrians": "syria",
        "ukrainian": "ukraine",
        "protesters": "protest",
    }


@given(st.lists(st.integers(1, 60_000), min_size=1, max_size=8))
def test_blocks_cover_all_passages_and_none_is_far_too_large(sizes):
    points = np.repeat(np.arange(len(sizes)), sizes)
    spans = blocks(points)
    assert [span.start for span in spans] == [0, *(span.stop for span in spans[:-1])]
    assert spans[-1].stop == len(points)
    assert all(0 < span.stop - span.start <= 1.5 * STORIES.block + 1 for span in spans)
