from collections import Counter
from functools import partial
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.static.corpora import planted
from topicdrift import LDA
from topicdrift.runtime.tasks import Workers
from topicdrift.static.solvers import asynchronous
from topicdrift.static.solvers.asynchronous import Gossip, Report, partners

COUNTS = planted(120, (0.2,) * 3, n_words=40, length=30)[0]


def fit(n_shards, method="asynchronous", n_iter=34):
    model = LDA(3, method=method, n_iter=n_iter, n_shards=n_shards, init="random", n_jobs=1)
    return model.fit(COUNTS)


def scheduled(choose):
    """Run the ready tasks one at a time: whichever `choose` picks from their (shard, sweep)s."""

    def as_finished(self, function, ready):
        while ready:
            at = choose([(number, sweep) for _, number, sweep, *_ in ready])
            job = ready[at]
            del ready[at]
            yield function(*job)

    return patch.object(Workers, "as_finished", as_finished)


@pytest.mark.parametrize("n_shards", [1, 2])
def test_shards_that_all_meet_every_sweep_are_the_synchronous_sampler(n_shards):
    found, wanted = fit(n_shards), fit(n_shards, "dense")
    for name in ("log_likelihood_", "alpha_", "beta_"):
        np.testing.assert_array_equal(getattr(found, name), getattr(wanted, name))
    np.testing.assert_allclose(found.components_, wanted.components_, rtol=1e-5)


@settings(max_examples=4)
@given(st.sampled_from([3, 6, 20, 40]), st.integers(0, 2**32))
def test_the_order_in_which_tasks_end_changes_nothing(n_shards, seed):
    rng = np.random.default_rng(seed)
    with scheduled(lambda ready: rng.integers(len(ready))):
        shuffled = fit(n_shards)
    np.testing.assert_equal(vars(shuffled), vars(fit(n_shards)))


def test_a_stalled_shard_holds_up_only_those_that_its_partners_meet():
    n_shards, stalled_at, done, reached = 16, 20, Counter(), {}  # Priors are learned from sweep 20.

    def stalled_last(ready):
        at = next((at for at, task in enumerate(ready) if task != (0, stalled_at)), None)
        if at is None:
            reached.update(done)
        done[ready[at or 0][0]] += 1
        return at or 0

    with scheduled(stalled_last):
        fit(n_shards, n_iter=30)
    wanted = {0: stalled_at - 1}
    for sweep in range(stalled_at, 31):
        for shard in list(wanted):
            wanted.setdefault(partners(n_shards, 0, sweep)[shard], sweep)
    assert reached == wanted and max(reached.values()) > stalled_at + 2


@pytest.mark.parametrize(("n_shards", "n_teams"), [(5, 5), (40, 16)])
def test_every_belief_holds_each_token_once_and_serves_a_team(n_shards, n_teams):
    believe, beliefs = asynchronous._believed, []

    def checked(*arguments):
        belief = believe(*arguments)
        np.testing.assert_array_equal(belief.word_topic.sum(axis=1), COUNTS.toarray().sum(axis=0))
        np.testing.assert_array_equal(belief.word_topic.sum(axis=0), belief.sizes)
        beliefs.append(belief.beta)
        return belief

    with patch.object(asynchronous, "_believed", checked):
        model = fit(n_shards)
    assert n_teams * model.n_iter_ < len(beliefs) <= (n_teams + 1) * model.n_iter_
    assert len(set(beliefs)) == 3  # The first priors, and those of sweeps 20 and 30.


def test_very_frequent_words_are_averaged_from_their_counts():
    settings = {"method": "asynchronous", "n_iter": 1, "beta": 0.5, "n_shards": 3, "init": "random"}
    with patch.object(asynchronous, "MANY_SAMPLES", 0):
        model = LDA(3, **settings).fit(COUNTS)
    counts = model.components_ * (model.topic_sizes_[:, None] + 0.5 * COUNTS.shape[1]) - 0.5
    np.testing.assert_allclose(counts, np.rint(counts), atol=1e-9)


@given(st.integers(1, 40), st.integers(0, 2**32), st.integers(1, 500))
def test_partners_are_mutual_and_at_most_one_shard_has_none(n_shards, seed, sweep):
    partner = np.array(partners(n_shards, seed, sweep))
    assert (partner[partner] == np.arange(n_shards)).all()
    assert (partner == np.arange(n_shards)).sum() == n_shards % 2


def test_news_is_passed_on_so_that_it_is_only_a_few_sweeps_old():
    n_shards, report = 64, partial(Report, tally=None, sizes=None)
    gossip = Gossip([report(shard, 0) for shard in range(n_shards)], 0)
    for sweep in range(1, 31):
        freed = [free for shard in range(n_shards) for free in gossip.tell(report(shard, sweep))]
        assert sorted(freed) == list(range(n_shards))
    ages = [30 - heard.sweep for reports in gossip.heard for heard in reports]
    assert np.mean(ages) < np.log2(n_shards)
