"""What a step of fitting inherits from the periods before its first one."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.job import Job
from topicdrift.evolution.matrices import (
    column_sums,
    grown,
    read_matrix,
    write_matrix,
)
from topicdrift.evolution.smooth.word_prior import Past, Tally
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.fitted import Fitted
from topicdrift.evolution.stored.timeline import Timeline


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


def inherit(earlier: Fitted, job: Job) -> History:
    """Close the latest period of `earlier`, unless the step begins in it."""
    line, snapshot = earlier.timeline, earlier.snapshot
    shape = (job.n_words, earlier.n_topics)
    faded, total = (
        grown(read_matrix(snapshot.path(name)), shape)
        for name in (part_names.PAST_FADED, part_names.PAST_TOTAL)
    )
    latest = read_matrix(snapshot.path(f"{part_names.COUNTS}{line.keys[-1]}.npz")).T.tocsr()
    recent = _fade(faded, line.forward[-1]) + grown(latest, shape)
    reopened = job.first_key == line.keys[-1]
    if reopened:
        line = line.rows(slice(-1))
    else:
        faded, total = recent, total + grown(latest, shape)
    past = None
    if len(line.keys):
        tallies = []
        for name, counts in (("faded", faded), ("total", total)):
            write_matrix(path := job.directory / f"inherited-{name}.npz", counts)
            tallies.append(Tally(path, column_sums(counts), float(line.keys[-1])))
        past = Past(*tallies)
    odds = snapshot.arrays(part_names.GROUP_ODDS)["before" if reopened else "after"]
    return History(line, past, recent.T.tocsr(), odds, earlier)


def _fade(counts: sparse.csr_matrix, kept: np.ndarray) -> sparse.csr_matrix:
    """Scale each topic's column of `counts` (words x topics) by `kept`."""
    values = (counts.data * kept[counts.indices]).astype(np.float32)
    return sparse.csr_matrix((values, counts.indices, counts.indptr), shape=counts.shape)
