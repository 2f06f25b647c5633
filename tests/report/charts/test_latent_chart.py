from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse

from tests.graph.planted import communities
from topicdrift.analysis.node_models import latent_nodes
from topicdrift.graph.readers.inputs import read_edges
from topicdrift.report.charts.latent_chart import position_chart


@pytest.mark.parametrize(("n_nodes", "n_dimensions"), [(60, 1), (20_000, 3)])
def test_the_drawing_is_small_and_true_to_scale(n_nodes, n_dimensions):
    network = read_edges(communities(n_nodes, 4, 10, 0.3)[0]).network()
    points = (
        np.random.default_rng(0).normal(size=(n_nodes, n_dimensions)) * [9, 2, 1][:n_dimensions]
    )
    model = SimpleNamespace(_network=network, positions_=points, sender_=np.zeros(n_nodes))
    chart = position_chart(network, latent_nodes(model))
    assert chart.data.height <= 7_600
    assert ("widest two of 3" in chart.note) == (n_dimensions == 3)
    nodes = chart.data.drop_nulls("node")
    assert nodes["x"].to_numpy() == pytest.approx(points[nodes["node"].cast(int), 0], abs=1e-5)
    across, up = (chart.design["layer"][0]["encoding"][axis]["scale"]["domain"] for axis in "xy")
    assert np.ptp(across) == pytest.approx(np.ptp(up))
    assert across[0] < nodes["x"].min() < nodes["x"].max() < across[1]
    bar = chart.data.drop_nulls("bar").row(0, named=True)
    assert bar["bar"] == f"Distance {bar['end'] - bar['x']:g}"


def test_a_stray_component_does_not_widen_the_frame():
    network = read_edges(sparse.block_diag([1 - np.eye(30), 1 - np.eye(2)])).network()
    points = np.vstack([np.random.default_rng(0).random((30, 2)), [[50, 0], [51, 0]]])
    model = SimpleNamespace(_network=network, positions_=points, sender_=np.zeros(32))
    chart = position_chart(network, latent_nodes(model))
    assert chart.design["layer"][0]["encoding"]["x"]["scale"]["domain"][1] < 2
    assert "Grey nodes" in chart.note
    assert "shown at its edge" in chart.note
