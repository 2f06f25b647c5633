"""Read a batch and extend a model with it, in a folder or in a temporary directory."""

import json
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from topicdrift.corpus.build.ingest import ingest
from topicdrift.corpus.readers.source import Source
from topicdrift.corpus.stored.catalog import Catalog
from topicdrift.corpus.stored.reading import Reading
from topicdrift.evolution.pipeline import extend
from topicdrift.evolution.plan.bundles import bundles
from topicdrift.evolution.presets.choice import choose_preset
from topicdrift.evolution.provenance import tuned_numbers
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.settings import Settings
from topicdrift.evolution.tasks import Tasks
from topicdrift.evolution.timing import Timings, timed
from topicdrift.runtime.cluster import check_shared
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.fingerprints import fingerprint
from topicdrift.runtime.forks import needs_polars
from topicdrift.runtime.tasks import Workers, workers
from topicdrift.store.folder import commit
from topicdrift.store.manifest import MANIFEST, read_manifest
from topicdrift.store.scratch import new_scratch
from topicdrift.store.snapshot import Snapshot, checksum
from topicdrift.store.workspace import workspace

_HASHED_BYTES = 30e6  # per task


@dataclass(frozen=True)
class Fitting:
    """One call of fit or update. `finish` may change the model before it is stored."""

    source: Source
    reading: Reading
    settings: Settings
    local_model: Any
    n_jobs: int | None
    executor: Executor | None
    finish: Callable[[Snapshot], Snapshot]

    @needs_polars
    def in_memory(self, base: Snapshot) -> Snapshot:
        """Return `base` extended, with the new parts in a temporary directory."""
        with new_scratch() as scratch:
            with workers(self.n_jobs, self.executor) as available:
                extended = self._extended(base, scratch.path, available)
            _keep_only_parts(scratch.path, extended)
        return extended.changed(keep=scratch)

    @needs_polars
    def in_folder(self, base: Snapshot, folder: str | Path, overwrite: bool) -> Snapshot:
        """Commit `base` extended to `folder`, resuming an earlier try at the same work."""
        if base.parts and not overwrite:
            _check_descent(base, folder)
        with workspace(folder, self._key(base)) as directory:
            with workers(self.n_jobs, self.executor) as available:
                extended = self._extended(base, directory, available)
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

    def _extended(self, base: Snapshot, directory: Path, available: Workers) -> Snapshot:
        timings: Timings = {}
        if self.executor is not None:
            check_shared(available, directory)
        with timed(timings, "count"):
            batch = ingest(
                self.source,
                self.reading,
                base,
                mode="update" if part_names.TIMELINE in base else "fit",
                directory=directory / "corpus",
                workers=available,
                causal=not self.settings.lookahead,
            )
        if not batch.n_rows:
            return base
        meta = {
            "kind": part_names.KIND,
            "settings": asdict(self.settings),
            "tuning": tuned_numbers(),
        }
        snapshot = batch.snapshot.changed(meta=meta)
        preset = choose_preset(
            self.settings, self.local_model, Catalog(snapshot), self.reading.tokenizer
        )
        tasks = Tasks(available, directory, self.settings.seed)
        snapshot = self.finish(
            extend(
                snapshot,
                batch.shards,
                batch.texts,
                preset,
                self.settings.lookahead,
                tasks,
                timings,
            )
        )
        n_batches = base.meta.get("n_batches", 0) + 1
        return snapshot.changed(meta={"timings": timings, "n_batches": n_batches})

    def _key(self, base: Snapshot) -> str:
        """Name the work by all that shapes it. Word lists count by their words, not their files."""
        code = fingerprint([self.reading.tokenizer, self.local_model])
        settings = [asdict(self.settings), self.reading.to_meta(), code]
        held = [base.meta, sorted(base.ancestors)]
        return json.dumps(
            [version("topicdrift"), self.source.fingerprint(), settings, held], default=str
        )


def _checksums_in(directory: Path, snapshot: Snapshot, available: Workers) -> dict[Path, str]:
    """Have the workers hash the parts that they wrote, which would take the coordinator long."""
    paths = [part.path for part in snapshot.parts.values() if part.path.is_relative_to(directory)]
    sizes = {path: path.stat().st_size for path in paths}
    jobs = [(own,) for own in bundles(sizes, _HASHED_BYTES)] if sizes else []
    return {path: digest for own in available.map(_checksums, jobs) for path, digest in own.items()}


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
