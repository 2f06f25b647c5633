"""Refuse a first fit that has too few documents for its topics."""

from collections.abc import Sequence

from topicdrift.evolution.plan.steps import Step
from topicdrift.runtime.errors import TopicdriftError


def check_size(steps: Sequence[Step], n_topics: int | None) -> None:
    """Require a passage for each topic in the first step."""
    shards, needed = steps[0].shards if steps else [], n_topics or 1
    if sum(shard.n_passages for shard in shards) < needed:
        alone = len(steps) > 1
        where = " in the first period, which is fitted without looking ahead," if alone else ""
        raise TopicdriftError(
            f"Too few documents: {sum(shard.n_documents for shard in shards):,}{where} cannot "
            f"yield {needed:,} topics. Ask for fewer with n_topics (--topics), or leave it out."
        )
