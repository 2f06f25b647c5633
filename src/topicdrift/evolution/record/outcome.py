"""What a preset hands over to be stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from topicdrift.evolution.activity.judging import Judged
from topicdrift.evolution.infer.shard_files import AssignedShard
from topicdrift.evolution.smooth.smoothing import Smoothing


@dataclass(frozen=True)
class Outcome:
    """The result of one step."""

    alpha: Mapping[int, np.ndarray]  # by the key of each of the step's periods, in order
    judged: Judged
    assigned: Sequence[AssignedShard]
    smoothing: Smoothing
    meta: dict[str, Any]
    matched_topics: Sequence[Path] = ()  # per period, if words do not come from smoothed counts
    parts: Mapping[str, Path] = field(default_factory=dict)  # further ones, stored as they are
    adds_to_latest: bool = False  # the period's stored counts stay, and `assigned` joins them

    @property
    def keys(self) -> list[int]:
        return list(self.alpha)
