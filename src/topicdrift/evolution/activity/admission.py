"""Judge the topics that an update proposes: are they real, and are they newborn?"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.activity.evidence import Evidence
from topicdrift.evolution.activity.signatures import Signatures
from topicdrift.evolution.activity.tuning import ACTIVITY
from topicdrift.evolution.discover.embedding import Embedding
from topicdrift.evolution.matrices import column_sums
from topicdrift.evolution.smooth.word_prior import SpanCounts


def admit(
    counts: SpanCounts, evidence: Evidence, context: Sequence[Shard], n_known: int, room: int
) -> tuple[np.ndarray, np.ndarray]:
    """Mark the topics to keep, and the new ones that were already present in `context`.

    Those are mostly parts of known topics, so unless they are like no other topic, at most `room`
    of them join. Without that limit, every update would cut the topics finer.
    """
    hits = evidence.hits.sum(axis=0)
    new = np.arange(len(hits)) >= n_known
    needed = np.clip(evidence.exposure.sum() / ACTIVITY.documents_per_hit, *ACTIVITY.hits_to_join)
    kept = ~new | (hits >= needed)
    if not (context and (new & kept).any()):
        return kept, np.zeros(len(hits), bool)
    now = counts.total().T.tocsr()
    older = new & (_presence(now, context) > ACTIVITY.newborn_presence)
    directions = Embedding.of([now]).directions(now)
    familiar = (directions @ directions[:n_known].T).max(axis=1) > ACTIVITY.unlike_cosine
    waiting = np.flatnonzero(kept & older & familiar)
    kept[waiting[np.argsort(-hits[waiting], kind="stable")[max(room, 0) :]]] = False
    return kept, older


def _presence(now: sparse.csr_matrix, context: Sequence[Shard]) -> np.ndarray:
    """Estimate each topic's size in `context` as a share of its size `now` (topics x words).

    A newborn topic adds its words to the corpus. One that is only newly found, such as a part of
    an old topic, takes them from other topics, and their overall frequency stays as it was.
    """
    overall = column_sums(now)
    before = np.sum([column_sums(shard.load(len(overall)).counts) for shard in context], axis=0)
    gain = overall - before * (overall.sum() / before.sum())
    return 1 - Signatures.of(now).novelty(gain)
