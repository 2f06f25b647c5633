"""What a step of fitting inherits from the periods before its first one."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.matrices import grown, read_matrix
from topicdrift.evolution.smooth.smoothing import carried
from topicdrift.evolution.smooth.word_prior import CountFile, Past
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.fitted import Fitted
from topicdrift.evolution.stored.timeline import Timeline
from topicdrift.store.snapshot import Snapshot


@dataclass(frozen=True)
class History:
    """The closed periods. A step that reopens the latest period does not count it among them."""

    closed: Timeline
    past: Past | None  # None if no period is closed
    recent: sparse.csr_matrix  # every topic's faded counts, with the latest period's
    group_odds: np.ndarray  # groups x topics
    earlier: Fitted

    def context(self, n_passages: float) -> list[Shard]:
        """Return the latest shards of closed periods, as few as hold `n_passages`."""
        shards: list[Shard] = []
        for key in self.closed.keys[::-1].tolist():
            for shard in self.earlier.catalog.shards(key):
                if sum(own.n_passages for own in shards) >= n_passages:
                    return shards
                shards.append(shard)
        return shards


def inherit(snapshot: Snapshot, key: int, n_words: int, directory: Path) -> History | None:
    """Return the history of a step that begins in period `key`, or None if the model is empty."""
    if part_names.TIMELINE not in snapshot:
        return None
    earlier = Fitted(snapshot)
    line, shape = earlier.timeline, (n_words, earlier.n_topics)
    faded, total = (
        grown(read_matrix(snapshot.path(name)), shape)
        for name in (part_names.PAST_FADED, part_names.PAST_TOTAL)
    )
    latest = read_matrix(snapshot.path(f"{part_names.COUNTS}{line.keys[-1]}.npz")).T.tocsr()
    recent = carried(faded, line.forward[-1]) + grown(latest, shape)
    reopened = key == line.keys[-1]
    if reopened:
        line = line.rows(slice(-1))
    else:
        faded, total = recent, total + grown(latest, shape)
    past = None
    if len(line.keys):
        time = float(line.keys[-1])
        past = Past(
            CountFile.write(directory / "inherited-faded.npz", faded, time),
            CountFile.write(directory / "inherited-total.npz", total, time),
        )
    odds = snapshot.arrays(part_names.GROUP_ODDS)["before" if reopened else "after"]
    return History(line, past, recent.T.tocsr(), odds, earlier)
