"""Give documents mixtures of a model's topics, which stay as they are."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from topicdrift.corpus.build.ingest import ingest
from topicdrift.corpus.embed.encoder import Encoder
from topicdrift.corpus.readers.source import Source
from topicdrift.corpus.stored.catalog import Catalog
from topicdrift.corpus.stored.reading import Tokenizer
from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.infer.mixtures import assign_documents, fold_in_shard
from topicdrift.evolution.infer.parts import Divider
from topicdrift.evolution.infer.shard_files import AssignedShard
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.fitted import Fitted, Mixtures
from topicdrift.runtime.cluster import check_shared
from topicdrift.runtime.forks import needs_polars
from topicdrift.runtime.seeds import derive
from topicdrift.runtime.tasks import Workers, workers
from topicdrift.store.files import read_arrays, write_arrays
from topicdrift.store.scratch import Scratch, new_scratch


@dataclass(frozen=True)
class Assigned:
    """Documents that are no part of the model, with their mixtures."""

    catalog: Catalog
    fitted: Fitted
    shards: Sequence[AssignedShard]
    scratch: Scratch

    def position(self, key: int) -> int:
        """Return the position of the model's period that serves `key`."""
        return self.fitted.position(key)

    def mixtures(self) -> Iterator[Mixtures]:
        """Yield the documents' mixtures, shard by shard."""
        for done in self.shards:
            yield self.fitted.mixtures_in(read_arrays(done.mixtures))


@needs_polars
def assign(
    fitted: Fitted,
    source: Source,
    *,
    tokenizer: Tokenizer | None = None,
    embeddings: Any = None,
    by_words: bool = False,
    n_jobs: int | None = -1,
    executor: Executor | None = None,
) -> Assigned:
    """Read `source` as the model read its own input, and place each document in its period.

    With `by_words`, a model that has embeddings does without them.
    """
    reading = fitted.catalog.reading(tokenizer, embeddings)
    with new_scratch() as scratch, workers(n_jobs, executor) as available:
        if executor is not None:
            check_shared(available, scratch.path)
        batch = ingest(
            source,
            reading,
            fitted.snapshot,
            mode="count" if by_words else "assign",
            directory=scratch.path,
            workers=available,
            by_period=not fitted.record.has_profiles,
            encoder=Encoder.of(reading),
        )
        placed = scratch.path / "placed"
        assigned = fold_in_shards(fitted.as_fitted, batch.shards, placed, available)
        if fitted.record.fitted_ids:
            # The new words of a small corpus with embeddings have columns too.
            divider = replace(Divider.reading(fitted), n_words=Catalog(batch.snapshot).n_words)
            jobs = [(done, divider, fitted.as_fitted.alpha(done.shard)) for done in assigned]
            list(available.map(_divide, jobs))
    return Assigned(Catalog(batch.snapshot), fitted, assigned, scratch)


def _divide(done: AssignedShard, divider: Divider, alpha: np.ndarray) -> None:
    stored = read_arrays(done.mixtures)
    write_arrays(
        done.mixtures, **divider.as_stored(divider.divide(done.shard, stored, alpha), stored)
    )


def fold_in_shards(
    fitted: Fitted,
    shards: Sequence[Shard],
    directory: Path,
    workers: Workers,
    calibration: Path | None = None,
) -> list[AssignedShard]:
    """Write the mixtures of `shards`, each under the topics of the period that serves it."""
    assigned = [AssignedShard(shard, directory) for shard in shards]
    if fitted.record.has_profiles:
        alpha = dict(
            pair for shard in shards for pair in zip(shard.keys, fitted.alpha(shard), strict=True)
        )
        profiles = fitted.snapshot.path(part_names.PROFILES)
        assign_documents(assigned, profiles, alpha, calibration, workers)
        return assigned
    seed = derive(fitted.settings.seed, "place")

    def jobs() -> Iterator[tuple[AssignedShard, Path, np.ndarray, int]]:
        for done in assigned:
            position = fitted.position(done.shard.period)
            if not (path := directory / f"topics-{position}.npz").exists():
                write_arrays(path, probabilities=fitted.topic_word(position).astype(np.float32))
            yield done, path, fitted.timeline.alpha[position], seed

    list(workers.map(fold_in_shard, jobs(), "Assigning documents" if assigned else None))
    return assigned
