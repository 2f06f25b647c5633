"""What a preset hands over to be stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from topicdrift.evolution.infer.mixtures import AssignedShard
from topicdrift.evolution.smooth.smoothing import Smoothing


@dataclass(frozen=True)
class Outcome:
    """The result of one step. `active`, `alpha` and `odds` are periods x topics."""

    keys: np.ndarray
    active: np.ndarray
    alpha: np.ndarray
    odds: np.ndarray
    assigned: Sequence[AssignedShard]
    smoothing: Smoothing
    meta: dict[str, Any]
    matched_topics: Sequence[Path] = ()  # per period, if words do not come from smoothed counts
    parts: Mapping[str, Path] = field(default_factory=dict)  # further ones, stored as they are
    adds_to_latest: bool = False  # the period's stored sums stay, and `assigned` joins them
