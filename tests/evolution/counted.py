"""Evidence that is written out by hand, for tests that need no fit."""

from dataclasses import fields

import numpy as np

from topicdrift.evolution.stored.evidence import Evidence


def evidence_of(hits, exposure, mentions=None, echoes=None):
    """`hits` is rows x topics, and `exposure` one number or one a row. Words go with the hits."""
    hits = np.array(hits, np.float64)
    arrays = dict.fromkeys((field.name for field in fields(Evidence)), hits)
    arrays["exposure"] = np.reshape(exposure, (-1, 1)) * np.ones(hits.shape)
    for name, counts in {"mentions": mentions, "echoes": echoes}.items():
        arrays[name] = hits if counts is None else np.array(counts, np.float64)
    return Evidence(**arrays)
