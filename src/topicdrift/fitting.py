"""One fit or update: read a batch, extend the model with it, label its topics and store it."""

import json
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from secrets import token_hex
from typing import Any

from msgspec import structs

from topicdrift.analysis.findings.summary import with_overview
from topicdrift.analysis.words.kinds import pin_kinds
from topicdrift.analysis.words.labels import pin_labels
from topicdrift.corpus.build.ingest import ingest
from topicdrift.corpus.embed.encoder import Encoder
from topicdrift.corpus.readers.source import Source
from topicdrift.corpus.stored.catalog import Catalog
from topicdrift.corpus.stored.reading import Reading
from topicdrift.evolution.pipeline import choose_preset, extend, tuned_numbers
from topicdrift.evolution.split.applying import with_splits
from topicdrift.evolution.stored.fitted import Fitted
from topicdrift.evolution.stored.metadata import ModelRecord
from topicdrift.evolution.stored.settings import Settings
from topicdrift.evolution.stored.unsplit import unsplit
from topicdrift.evolution.tasks import Tasks, Timings, bundles, timed
from topicdrift.runtime.ahead import compiling_ahead
from topicdrift.runtime.cluster import check_shared
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.forks import needs_polars
from topicdrift.runtime.tasks import Workers, thread_count, workers
from topicdrift.store.folder import commit
from topicdrift.store.manifest import MANIFEST, read_manifest
from topicdrift.store.scratch import new_scratch
from topicdrift.store.snapshot import Snapshot, checksum
from topicdrift.store.workspace import outside, workspace

_HASHED_BYTES = 30e6  # per task


@dataclass(frozen=True)
class Fitting:
    """One call of fit or update."""

    source: Source
    reading: Reading
    settings: Settings
    local_model: Any
    n_jobs: int | None
    executor: Executor | None

    def __post_init__(self) -> None:
        has_vectors = self.reading.embeddings is not None or self.source.vectors is not None
        if has_vectors and self.settings.preset == "paper":
            raise TopicdriftError("The paper preset takes no embeddings or vectors.")

    @cached_property
    def _encoder(self) -> Encoder | None:
        return Encoder.of(self.reading)

    @needs_polars
    def in_memory(self, base: Snapshot) -> Snapshot:
        """Return `base` extended, with the new parts in a temporary directory."""
        with new_scratch() as scratch:
            with self._workers() as available:
                extended = self._extended(base, scratch.path, available)
            _keep_only_parts(scratch.path, extended)
        return extended.changed(keep=scratch)

    @needs_polars
    def in_folder(self, base: Snapshot, folder: str | Path, overwrite: bool) -> Snapshot:
        """Commit `base` extended to `folder`, resuming an earlier try at the same work."""
        if base.parts and not overwrite:
            _check_descent(base, folder)
        with workspace(folder, self._key(base)) as directory:
            shared = self.executor is not None
            apart = nullcontext() if self.reading.excerpts else outside(folder, shared=shared)
            with apart as texts, self._workers() as available:
                extended = with_overview(Fitted(self._extended(base, directory, available, texts)))
                checksums = _checksums_in(directory, extended, available)
            # Overwriting without excerpts must also delete the old model's excerpts.
            keep_previous = self.reading.excerpts or not overwrite
            return commit(
                extended,
                folder,
                overwrite=overwrite,
                keep_previous=keep_previous,
                checksums=checksums,
            )

    @contextmanager
    def _workers(self) -> Iterator[Workers]:
        n_threads = thread_count(self.n_jobs) if self.executor is None else 1
        with compiling_ahead(n_threads), workers(self.n_jobs, self.executor) as available:
            yield available

    def _extended(
        self, base: Snapshot, directory: Path, available: Workers, texts: Path | None = None
    ) -> Snapshot:
        timings: Timings = {}
        record = ModelRecord.of(base)
        if self.executor is not None:
            check_shared(available, directory)
        with timed(timings, "count"):
            batch = ingest(
                self.source,
                self.reading,
                base,
                mode="update" if record.has_periods else "fit",
                directory=directory / "corpus",
                workers=available,
                causal=not self.settings.lookahead,
                by_period=(paper := self.settings.preset == "paper"),
                whole_rows=paper,
                encoder=self._encoder,
                text_directory=texts,
            )
        if not batch.n_rows:
            return base
        record = structs.replace(record, settings=self.settings, tuning=tuned_numbers())
        snapshot = unsplit(batch.snapshot.changed(meta=structs.asdict(record)))
        preset = choose_preset(
            self.settings, self.local_model, Catalog(snapshot), self.reading.tokenizer
        )
        tasks = Tasks(available, directory, self.settings.seed)
        lookahead = self.settings.lookahead
        snapshot = extend(snapshot, batch.shards, batch.texts, preset, lookahead, tasks, timings)
        if record.fitted_ids:
            with timed(timings, "split"):
                earlier, tokenizer = Fitted(base), self.reading.tokenizer
                snapshot = with_splits(snapshot, record.splits, earlier, tokenizer, tasks)
        snapshot = pin_kinds(Fitted(pin_labels(Fitted(snapshot))))
        return snapshot.changed(meta={"timings": timings, "n_batches": record.n_batches + 1})

    def _key(self, base: Snapshot) -> str:
        """Name the work by all that shapes it. Word lists count by their words, not their files."""
        if self.reading.tokenizer is not None or not isinstance(self.local_model, str | None):
            return token_hex()  # Nothing can tell whether the user's code still does the same.
        settings = [asdict(self.settings), structs.asdict(self.reading.record())]
        if self._encoder and self.source.vectors is None:
            # Which coordinates are largest tells encoders apart, and survives rounding.
            settings.append({"encoder": (-self._encoder.probe).argsort()[:8].tolist()})
        held = [base.meta, sorted(base.ancestors)]
        return json.dumps(
            [version("topicdrift"), self.source.fingerprint(), settings, held], default=str
        )


def _checksums_in(directory: Path, snapshot: Snapshot, available: Workers) -> dict[Path, str]:
    """Have the workers hash the parts that they wrote, which would take the coordinator long."""
    paths = [part.path for part in snapshot.parts.values() if part.path.is_relative_to(directory)]
    sizes = {path: path.stat().st_size for path in paths}
    jobs = [(bundle,) for bundle in bundles(sizes, _HASHED_BYTES)] if sizes else []
    return {
        path: digest for done in available.map(_checksums, jobs) for path, digest in done.items()
    }


def _checksums(paths: list[Path]) -> dict[Path, str]:
    return {path: checksum(path) for path in paths}


def _check_descent(base: Snapshot, folder: str | Path) -> None:
    """Refuse before the work an update that could not be committed after it."""
    folder = Path(folder).expanduser()
    if (folder / MANIFEST).exists() and read_manifest(folder).checksum not in base.ancestors:
        raise TopicdriftError(
            f"{folder} already holds another model, or has changed since this one was loaded. "
            "Load it again, or update this model in another folder."
        )


def _keep_only_parts(directory: Path, snapshot: Snapshot) -> None:
    needed = {part.path for part in snapshot.parts.values()}
    for path in list(directory.rglob("*")):
        if path.is_file() and path not in needed:
            path.unlink()
