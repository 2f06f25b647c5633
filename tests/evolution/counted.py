"""Evidence that is written out by hand, for tests that need no fit."""

import numpy as np

from topicdrift.evolution.stored.evidence import Evidence


def evidence_of(hits, exposure, mentions=None, echoes=None):
    """Of documents with one topic each. `hits` is rows x topics, and words go with them.

    `exposure` is one number or one a row.
    """
    hits = np.array(hits, np.float64)
    documents = np.reshape(exposure, (-1, 1)) * np.ones(hits.shape)
    words = (hits if own is None else np.array(own, np.float64) for own in (mentions, echoes))
    return Evidence(hits, *words, hits, hits, documents, documents)
