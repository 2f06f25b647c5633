"""What to tell of a model whose corpus is too small or too mixed for firm topics."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from topicdrift.evolution.tuning import DISCOVER

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted


def advice(fitted: Fitted) -> str | None:
    """Say that there are no topics, or that most are unstable, and what would help."""
    fitted = fitted.as_fitted
    if not fitted.record.has_profiles:
        return None
    remedies = "More or longer texts would help"
    if fitted.catalog.record.vectors is None:
        remedies += ", as may embeddings (--embeddings)"
    if fitted.n_topics == 1 and fitted.settings.n_topics is None and not fitted.record.asked:
        return (
            "No topics were found: these texts do not fall into subjects by more than chance, so "
            f"topic 0 stands for all of them. {remedies}."
        )
    n_weak = np.count_nonzero(fitted.stability < DISCOVER.same)
    if 2 * n_weak > fitted.n_topics:
        return (
            f"Independent runs agree little on {n_weak} of the {fitted.n_topics} topics, whose "
            f"stability is under {DISCOVER.same}. Read those as suggestions. {remedies}."
        )
    return None
