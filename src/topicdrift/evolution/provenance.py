"""The tuned numbers of this release, which are stored with each model."""

from dataclasses import asdict
from typing import Any

from topicdrift.evolution.activity.tuning import ACTIVITY
from topicdrift.evolution.discover.tuning import DISCOVER
from topicdrift.evolution.infer.tuning import INFER
from topicdrift.evolution.plan.tuning import PLAN
from topicdrift.evolution.presets.tuning import PRESETS
from topicdrift.evolution.quote.tuning import QUOTE
from topicdrift.evolution.refine.tuning import REFINE
from topicdrift.evolution.smooth.tuning import SMOOTH
from topicdrift.static.cones.tuning import TUNING

_STAGES: dict[str, Any] = {
    "plan": PLAN,
    "cones": TUNING,
    "discover": DISCOVER,
    "smooth": SMOOTH,
    "refine": REFINE,
    "activity": ACTIVITY,
    "infer": INFER,
    "presets": PRESETS,
    "quote": QUOTE,
}


def tuned_numbers() -> dict[str, dict[str, Any]]:
    """Return every stage's tuned numbers by name."""
    return {stage: asdict(tuning) for stage, tuning in _STAGES.items()}
