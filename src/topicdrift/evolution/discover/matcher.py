"""Run SDM, DM or SDDM over stretches of pools, keeping count of each topic's popularity."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from topicdrift.evolution.matrices import widened
from topicdrift.evolution.plan.pools import Pool, Stretch
from topicdrift.matching.step import Matched, Prior, match_dm, match_sddm, match_sdm

# The group under which pools of several groups count their topics' popularity.
SEVERAL_GROUPS = -1


@dataclass(frozen=True)
class Matching:
    """The published algorithm's name, and the user's hyperparameters (None: the preset's)."""

    name: str
    tau0: float | None = None
    tau1: float | None = None
    gamma0: float | None = None


@dataclass
class Matcher:
    """`name` is the published algorithm; `t` counts the stretches matched."""

    name: str
    prior: Prior
    t: int = 0
    n_topics: int = 0
    used: dict[int, np.ndarray] = field(default_factory=dict)  # group -> stretches with each topic

    def match(self, stretch: Stretch, local: Sequence[np.ndarray], previous: np.ndarray) -> Matched:
        """Match each pool's directions to the `previous` global ones."""
        self.t += 1
        groups = [_group_of(pool) for pool in stretch.pools]
        used = np.array([self._popularity(group) for group in groups])
        if self.name == "SDM" and len(local) == 1:
            matched = match_sdm(local[0], previous, used[0], self.t, self.prior)
        elif self.name == "DM" and not len(previous):
            matched = match_dm(local, self.prior)
        else:
            matched = match_sddm(local, previous, used, self.t, self.prior)
        self.n_topics = len(matched.directions)
        now = {group: np.zeros(self.n_topics, bool) for group in groups}
        for group, ids in zip(groups, matched.assignments, strict=True):
            now[group][ids] = True
        self.used |= {group: self._popularity(group) + had for group, had in now.items()}
        return matched

    def _popularity(self, group: int) -> np.ndarray:
        return widened(self.used.get(group, np.zeros(0, np.int64)), self.n_topics)


def matcher_name(has_time: bool, has_groups: bool) -> str:
    """Name the published algorithm for a corpus."""
    if has_time:
        return "SDDM" if has_groups else "SDM"
    return "DM"


def _group_of(pool: Pool) -> int:
    return pool.groups[0] if pool.groups is not None and len(pool.groups) == 1 else SEVERAL_GROUPS
