"""The runs' versions of the topics, from shares that are written out by hand."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from topicdrift.evolution.discover.replicates import replicate_topics
from topicdrift.evolution.discover.runs import Run, loadings_of, purest

SUBJECT, PURITY = np.arange(60) % 3, np.linspace(0.6, 1, 60)[:, None]


def shares_of(topic):
    marks = np.eye(topic.max() + 1)[topic]
    return PURITY * marks + (1 - PURITY) / marks.shape[1]


def version(topic, exempt=()):
    own, other = shares_of(SUBJECT), shares_of(topic)
    run = Run(None, loadings_of(other), purest(other))
    return replicate_topics(own, loadings_of(own), [run], exempt)[0].toarray()


def test_a_run_with_the_same_topics_in_another_order_changes_nothing():
    assert np.allclose(version((SUBJECT + 1) % 3), np.eye(3))


def test_a_run_that_joins_two_topics_gives_each_the_curve_of_both():
    assert np.allclose(version(SUBJECT // 2), [[1, 1, 0], [1, 1, 0], [0, 0, 1]])
    assert np.allclose(version(SUBJECT // 2, exempt=[0]), [[1, 1, 0], [0, 1, 0], [0, 0, 1]])


@given(st.integers(0, 2**32 - 1), st.integers(1, 30))
def test_the_purest_passages_are_the_upper_half_of_those_that_a_topic_leads(seed, n_passages):
    shares = np.random.default_rng(seed).dirichlet(np.ones(4), n_passages)
    leading, top = shares.argmax(axis=1), shares.max(axis=1)
    upper = [share >= np.median(top[leading == k]) for k, share in zip(leading, top, strict=True)]
    assert np.array_equal(purest(shares), np.where(upper, leading, -1))
