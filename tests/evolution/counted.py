"""Evidence that is written out by hand, for tests that need no fit."""

from dataclasses import fields

import numpy as np

from topicdrift.evolution.stored.evidence import Evidence


def evidence_of(hits, exposure, mentions=None):
    """`hits` is rows x topics, and `exposure` one number or one a row. Words go with the hits."""
    hits = np.array(hits, np.float64)
    arrays = dict.fromkeys((field.name for field in fields(Evidence)), hits)
    arrays["exposure"] = np.reshape(exposure, (-1, 1)) * np.ones(hits.shape)
    arrays["mentions"] = hits if mentions is None else np.array(mentions, np.float64)
    return Evidence(**arrays)
