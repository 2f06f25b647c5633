"""Split a batch into steps: the periods that are fitted together, one step after another."""

from collections.abc import Sequence
from dataclasses import dataclass

from topicdrift.corpus.stored.catalog import Catalog
from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.plan.sampling import by_period


@dataclass(frozen=True)
class Step:
    """Some consecutive periods."""

    fresh: list[Shard]  # their shards from this batch
    shards: list[Shard]  # those, with any that the model already has
    reopens: bool  # whether the step is the model's latest period

    @property
    def key(self) -> int:
        """The key of the first period."""
        return self.fresh[0].period

    @property
    def n_words(self) -> int:
        """The size of the vocabulary so far. Without lookahead, later steps may have more words."""
        return max(shard.n_words for shard in self.fresh)


def plan_steps(
    shards: Sequence[Shard], catalog: Catalog, latest: int | None, lookahead: bool
) -> list[Step]:
    """Plan one step for all new periods, or one for each without lookahead.

    `latest` is the key of the model's latest period. Shards before it are left out, and those in it
    are a step alone, so that its words do not depend on the next periods.
    """
    steps = []
    if latest is not None:
        if reopening := [shard for shard in shards if shard.period == latest]:
            steps.append(Step(reopening, catalog.shards(latest), reopens=True))
        shards = [shard for shard in shards if shard.period > latest]
    together = [list(shards)] if lookahead else list(by_period(shards).values())
    return steps + [Step(own, own, reopens=False) for own in together if own]
