"""Cells, blocks and samples cover the shards, whatever their sizes."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.plan.pools import pools
from topicdrift.evolution.plan.sampling import thinned
from topicdrift.evolution.plan.spans import plan_blocks

tokens = st.one_of(st.integers(1, 1000), st.integers(500_000, 1_000_000))


def shards_of(sizes):
    return [
        Shard(f"{key}-{at}", Path(), key, 1, 1, size)
        for key, own in enumerate(sizes)
        for at, size in enumerate(own)
    ]


@given(st.lists(st.integers(1, 2000), min_size=1, max_size=30), st.integers(1, 3000))
def test_pools_keep_the_order_and_are_thin_only_when_all_is(sizes, least):
    found = pools(dict(enumerate(sizes)), least)
    assert [key for pool in found for key in pool] == list(range(len(sizes)))
    assert all(sum(sizes[key] for key in pool) >= min(least, sum(sizes)) for pool in found)


@given(st.lists(st.lists(tokens, min_size=1, max_size=12), min_size=1, max_size=40))
def test_blocks_hold_each_shard_once_and_a_bounded_sample(sizes):
    shards = shards_of(sizes)
    blocks = plan_blocks(shards)
    assert sorted(s.name for block in blocks for s in block.shards) == sorted(
        s.name for s in shards
    )
    assert sum(block.n_tokens for block in blocks) <= 16_000_001
    assert len(blocks) <= 30
    times = [block.time for block in blocks]
    assert times == sorted(times)


@given(st.lists(st.integers(900, 1000), min_size=1, max_size=20), st.floats(0.001, 1.5))
def test_a_sample_has_the_size_asked(sizes, fraction):
    slices = thinned(shards_of([sizes]), fraction, turn=3)
    assert len({piece.shard for piece in slices}) == len(slices)
    wanted = min(fraction, 1) * sum(sizes)
    assert sum(piece.n_tokens for piece in slices) == pytest.approx(wanted, rel=0.1)
