"""The work files of a batch: its texts as they were read, and the chunks that are counted."""

from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from topicdrift.corpus.text.packed_texts import Packed
from topicdrift.store.files import array_header, read_array, whole

# Chunks are cut by the size of the texts alone, so they are the same from every format.
CHUNK_BYTES = 24_000_000
_ROW_BYTES = 60  # a row's overhead besides its text


@dataclass(frozen=True)
class WorkFiles:
    """The files that hold some consecutive input rows as they pass through the steps."""

    folder: Path
    name: str
    rows: slice = field(default_factory=lambda: slice(0))

    def file(self, kind: str) -> Path:
        return self.folder / f"{self.name}-{kind}"

    # These files are short-lived, so they are neither compressed nor given checksums.
    def write_arrays(self, kind: str, *arrays: np.ndarray) -> None:
        with whole(self.file(kind)) as draft, draft.open("wb") as file:
            for array in arrays:
                np.lib.format.write_array_header_1_0(
                    file, np.lib.format.header_data_from_array_1_0(array)
                )
                file.write(array.data)  # Unlike np.save, this reports a full disk as one.

    def arrays(self, kind: str, n_arrays: int) -> list[np.ndarray]:
        with self.file(kind).open("rb") as file:
            return [read_array(file) for _ in range(n_arrays)]

    def write_frame(self, kind: str, frame: pl.DataFrame) -> None:
        with whole(self.file(kind)) as draft:
            draft.write_bytes(frame.write_ipc(None).getbuffer())

    def frame(self, kind: str) -> pl.DataFrame:
        return pl.read_ipc(self.file(kind).read_bytes())

    def discard(self, *kinds: str) -> None:
        for kind in kinds:
            self.file(kind).unlink(missing_ok=True)


class TextFile(WorkFiles):
    """Texts, or token lists. Where one file ends and the next begins shapes no result."""

    def write(self, texts: Packed | pl.Series) -> None:
        if isinstance(texts, Packed):
            self.write_arrays("texts", *texts)
        elif texts.dtype == pl.String:
            self.write_arrays("texts", *Packed.of(texts))
        else:
            self.write_frame("lists", texts.to_frame())

    def read(self) -> Packed | pl.Series:
        return Chunk(self.folder, self.name, self.rows, (self,)).texts()

    def offsets(self) -> np.ndarray:
        """Return where each text starts in the file, and one more, without reading any."""
        with self.file("texts").open("rb") as file:
            (n_bytes,), *_ = array_header(file)
            first = file.tell()
            file.seek(first + n_bytes)
            return np.asarray(first + read_array(file))


@dataclass(frozen=True)
class Chunk(WorkFiles):
    sources: tuple[TextFile, ...] = ()

    def texts(self) -> Packed | pl.Series:
        """Return the texts, or the token lists if that is what was given."""
        if self.sources[0].file("lists").exists():
            return pl.concat(
                own.frame("lists")[self._among(own)] for own in self.sources
            ).to_series()
        offsets = [own.offsets()[self._among(own, 1)] for own in self.sources]
        starts = np.cumsum(np.concatenate([[0], *map(np.diff, offsets)]))
        data, done = Packed.room(starts[-1]), 0
        for source, own in zip(self.sources, offsets, strict=True):
            with source.file("texts").open("rb") as file:
                file.seek(own[0])
                done += file.readinto(data[done : done + own[-1] - own[0]].data)
        data.flags.writeable = False  # as `Packed.of` gives it, so that kernels compile once
        return Packed(data, starts)

    def _among(self, source: TextFile, more: int = 0) -> slice:
        first = source.rows.start
        return slice(max(0, self.rows.start - first), self.rows.stop - first + more)


def chunk_ends(sizes: np.ndarray, n_bytes: int = 0) -> tuple[list[int], int]:
    """Return where chunks end among texts that follow `n_bytes`, and the bytes after the last."""
    totals = n_bytes + np.cumsum(sizes.astype(np.int64) + _ROW_BYTES)
    lasts = np.flatnonzero(np.diff(totals // CHUNK_BYTES, prepend=n_bytes // CHUNK_BYTES))
    return (lasts + 1).tolist(), int(totals[-1])


def chunks_of(files: list[TextFile], sizes: np.ndarray) -> list[Chunk]:
    chunks, stops = [], np.array([file.rows.stop for file in files])
    for number, (start, stop) in enumerate(
        pairwise(sorted({0, *chunk_ends(sizes)[0], len(sizes)}))
    ):
        first, last = np.searchsorted(stops, [start + 1, stop])
        sources = tuple(files[first : last + 1])
        chunks.append(Chunk(files[0].folder, f"{number:05}", slice(start, stop), sources))
    return chunks


def text_files(chunks: list[Chunk]) -> list[TextFile]:
    return list({own.name: own for chunk in chunks for own in chunk.sources}.values())


def joined_tokens(texts: pl.Series) -> pl.Series:
    return texts if texts.dtype == pl.String else texts.list.join(" ")
