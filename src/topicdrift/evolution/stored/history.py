"""What a step of fitting inherits from the periods before its first one."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.matrices import grown, read_matrix
from topicdrift.evolution.smooth.smoothing import carried
from topicdrift.evolution.smooth.word_prior import CountFile, Past
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.fitted import Fitted
from topicdrift.evolution.stored.metadata import ModelRecord
from topicdrift.evolution.stored.timeline import Timeline
from topicdrift.store.snapshot import Snapshot


@dataclass(frozen=True)
class History:
    """The closed periods. A step that reopens the latest period does not count it among them."""

    closed: Timeline
    past: Past | None  # None if no period is closed
    earlier: Fitted

    def closed_cells(self) -> dict[str, np.ndarray]:
        """Return the sums of the closed periods' cells, as `joined_cells` gives them."""
        cells = self.earlier.stored_cells
        closed = np.isin(cells["key"], self.closed.keys)
        return {name: values[closed] for name, values in cells.items()}

    def shards(self) -> list[Shard]:
        """Return all shards of the closed periods."""
        catalog, closed = self.earlier.catalog, set(self.closed.keys.tolist())
        return [catalog.shard(shard) for shard in catalog.record.shards if shard.period in closed]

    def context(self, n_passages: float) -> list[Shard]:
        """Return the latest shards of closed periods, as few as hold `n_passages`."""
        catalog, closed = self.earlier.catalog, set(self.closed.keys.tolist())
        shards: list[Shard] = []
        # Finding a shard checks its file, so stop before one that is not needed.
        for listed in sorted(catalog.record.shards, key=lambda shard: -shard.period):
            if n_passages > 0 and listed.period in closed:
                shards.append(catalog.shard(listed))
                n_passages -= listed.n_passages
        return shards


def inherit(snapshot: Snapshot, key: int, n_words: int, directory: Path) -> History | None:
    """Return the history of a step that begins in period `key`, or None if the model is empty."""
    if not ModelRecord.of(snapshot).has_periods:
        return None
    earlier = Fitted(snapshot)
    line, shape = earlier.timeline, (n_words, earlier.n_topics)
    faded, total = (
        grown(read_matrix(snapshot.path(name)), shape)
        for name in (part_names.PAST_FADED, part_names.PAST_TOTAL)
    )
    if key == line.keys[-1]:
        line = line.rows(slice(-1))
    else:
        stored = read_matrix(snapshot.path(f"{part_names.COUNTS}{line.keys[-1]}.npz"))
        latest = grown(stored.T.tocsr(), shape)
        faded, total = carried(faded, line.forward[-1]) + latest, total + latest
    past = None
    if len(line.keys):
        time = float(line.keys[-1])
        past = Past(
            CountFile.write(directory / "inherited-faded.npz", faded, time),
            CountFile.write(directory / "inherited-total.npz", total, time),
        )
    return History(line, past, earlier)
