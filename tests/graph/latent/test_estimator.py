"""LatentSpace on graphs whose positions are known."""

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from tests.graph.latent.spaces import distance_correlation, planted_space
from topicdrift.graph import LatentSpace
from topicdrift.graph.latent import gradient

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("shape", "n", "width", "directed"),
    [
        ("cloud", 120, 3, True),
        ("square", 500, 8, False),
        ("clusters", 400, 4, False),
        ("ring", 600, 10, False),
        ("ball", 300, 3, False),
    ],
)
def test_planted_distances_and_effects_are_recovered(shape, n, width, directed):
    graph, points, effects = planted_space(shape, n, width, directed=directed)
    model = LatentSpace(points.shape[1], n_iter=300).fit(graph)
    linked = np.flatnonzero(np.isfinite(model.sender_))
    assert distance_correlation(points, model.positions_, linked) > 0.9
    assert model.positions_[linked].std() == pytest.approx(points[linked].std(), rel=0.15)
    for found, wanted in zip((model.sender_, model.receiver_), effects.T, strict=True):
        assert np.corrcoef(found[linked], wanted[linked])[0, 1] > 0.6
    sources, targets = np.nonzero(1 - np.eye(n) if directed else np.tri(n, k=-1))
    expected = model._link_probabilities(sources, targets).sum()
    assert expected == pytest.approx(graph.nnz / (1 if directed else 2), rel=0.02)


def test_threads_and_tasks_do_not_change_the_result(monkeypatch):
    graph = planted_space("cloud", 400, 3)[0]
    whole = LatentSpace(n_iter=20, n_jobs=1).fit(graph)
    monkeypatch.setattr(gradient, "_GROUPS_IN_A_TASK", 5)
    shared = LatentSpace(n_iter=20, n_jobs=3).fit(graph)
    assert shared.positions_.tolist() == whole.positions_.tolist()


def test_components_lie_apart_and_an_isolated_node_is_not_placed(caplog):
    graph = sparse.block_diag([1 - np.eye(10), 1 - np.eye(10), [[0]]])
    model = LatentSpace(n_iter=100).fit(graph)
    assert "1 isolated node" in caplog.text
    assert "2 components" in caplog.text
    assert "chance" not in caplog.text
    points, radii = model.positions_[:20], np.linalg.norm(model.positions_, axis=1)
    assert radii[20] > np.median(radii)
    assert np.isnan(model.sender_).tolist() == [False] * 20 + [True]
    assert points.mean(axis=0) == pytest.approx([0, 0], abs=1e-9)
    assert points[:, 0].std() > 3 * points[:, 1].std()
    inside, across, alone = model.predict_links([(0, 1), (0, 10), (0, 20)])
    assert inside > 0.9
    assert 0 < min(across, alone) <= max(across, alone) < 0.1


def test_a_random_graphs_positions_are_called_chance(caplog):
    LatentSpace(n_iter=200).fit(nx.gnm_random_graph(300, 1200, seed=0))
    assert "may be chance" in caplog.text
