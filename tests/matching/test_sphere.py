import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicdrift.matching.sphere import to_simplex, to_sphere


@given(st.integers(0, 2**32), st.integers(2, 30))
def test_the_maps_are_inverses_on_the_boundary(seed, n_words):
    rng = np.random.default_rng(seed)
    reference, topics = rng.dirichlet(np.ones(n_words)), rng.dirichlet(np.ones(n_words), 5)
    directions = to_sphere(topics, reference)
    boundary = to_simplex(directions, reference)
    assert np.linalg.norm(directions, axis=1) == pytest.approx(1)
    assert boundary.min(axis=1) == pytest.approx(0, abs=1e-12)
    assert to_sphere(boundary, reference) == pytest.approx(directions, abs=1e-7)
    assert to_simplex(to_sphere(boundary, reference), reference) == pytest.approx(
        boundary, abs=1e-7
    )


def test_a_direction_leads_towards_its_topic_and_ignores_unseen_words():
    reference = np.array([0.5, 0.25, 0.25, 0])
    direction = to_sphere(np.array([[0.25, 0.5, 0.25, 0]]), reference)
    assert direction[0] == pytest.approx([-(0.5**0.5), 0.5**0.5, 0, 0])
    assert to_simplex(direction, reference)[0] == pytest.approx([0, 0.75, 0.25, 0])


def test_the_reference_itself_maps_back_and_resembles_no_other_topic():
    reference = np.array([0.5, 0.3, 0.2])
    directions = to_sphere(np.array([reference, [1.0, 0, 0]]), reference)
    assert directions @ directions.T == pytest.approx(np.eye(2))
    assert to_simplex(directions, reference) == pytest.approx(np.array([reference, [1, 0, 0]]))
