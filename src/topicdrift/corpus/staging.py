"""Write the texts to disk in chunks, so that no later step needs them all in memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from topicdrift.corpus import limits
from topicdrift.corpus.inputs import Input
from topicdrift.corpus.matrices import hash_rows
from topicdrift.corpus.scanning import hash_texts
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.tasks import Workers
from topicdrift.store.files import whole

# Chunks are cut by the size of the texts alone, so they are the same from every format.
CHUNK_BYTES = 16_000_000
_ROW_BYTES = 60  # what a row weighs besides its text


@dataclass(frozen=True)
class Chunk:
    """Consecutive input rows, and the files that hold them as they pass through the steps."""

    folder: Path
    number: int
    rows: slice

    def file(self, kind: str) -> Path:
        return self.folder / f"{self.number:05}-{kind}"

    def texts(self) -> pl.Series:
        with self.file("texts.arrow").open("rb") as file:
            return pl.read_ipc(file).to_series()


def stage(source: Input, folder: Path, workers: Workers) -> tuple[pl.DataFrame, list[Chunk]]:
    """Return every row's part, hash, and time, group and id as text; and the chunks of texts."""
    described: list[pl.DataFrame] = []
    chunks: list[Chunk] = []

    def texts() -> Iterator[pl.Series]:
        for frame in source.frames():
            described.append(frame.drop("text", strict=False))
            if source.counts is None:
                yield frame["text"]

    def jobs() -> Iterator[tuple[Chunk]]:
        for series in _chunked(texts()):
            start = chunks[-1].rows.stop if chunks else 0
            chunks.append(Chunk(folder, len(chunks), slice(start, start + len(series))))
            with whole(chunks[-1].file("texts.arrow")) as draft, draft.open("wb") as file:
                series.to_frame().write_ipc(file, compat_level=pl.CompatLevel.oldest())
            yield (chunks[-1],)

    hashes = list(workers.map(_hash_chunk, jobs(), "Reading"))
    joined = np.concatenate(hashes) if source.counts is None else hash_rows(source.counts)
    return pl.concat(described).with_columns(hash=pl.Series(joined)), chunks


def joined_tokens(texts: pl.Series) -> pl.Series:
    return texts if texts.dtype == pl.String else texts.list.join(" ")


def _hash_chunk(chunk: Chunk) -> np.ndarray:
    return hash_texts(joined_tokens(chunk.texts()))


def _chunked(batches: Iterator[pl.Series]) -> Iterator[pl.Series]:
    held: list[pl.Series] = []
    n_rows = n_bytes = 0
    for batch in batches:
        if held and batch.dtype != held[0].dtype:
            batch = _like(batch, held)
        sizes = joined_tokens(batch).str.len_bytes().fill_null(0).to_numpy().astype(np.int64)
        if sizes.max() > limits.CELL_BYTES:
            raise TopicdriftError(
                f"The text of row {n_rows + sizes.argmax() + 1:,} has {sizes.max():,} bytes; the "
                f"limit is {limits.CELL_BYTES:,}. Split it into several documents."
            )
        ends = n_bytes + np.cumsum(sizes + _ROW_BYTES)
        start = 0
        for last in np.flatnonzero(np.diff(ends // CHUNK_BYTES, prepend=n_bytes // CHUNK_BYTES)):
            yield pl.concat([*held, batch[start : int(last) + 1]])
            held, start = [], int(last) + 1
        if start < len(batch):
            held.append(batch[start:])
        n_rows, n_bytes = n_rows + len(batch), int(ends[-1])
    if held:
        yield pl.concat(held)


def _like(batch: pl.Series, held: list[pl.Series]) -> pl.Series:
    if batch.count() == 0:
        return pl.Series(batch.name, [None] * len(batch), dtype=held[0].dtype)
    raise TopicdriftError("The text column holds token lists in some rows and texts in others.")
