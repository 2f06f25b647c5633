"""Write the texts to disk, so that no later step needs them all in memory, and screen them."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from topicdrift.corpus import limits
from topicdrift.corpus.build.chunks import Chunk, joined_tokens, regrouped, text_sizes
from topicdrift.corpus.readers.inputs import Input
from topicdrift.corpus.readers.matrices import hash_rows
from topicdrift.corpus.text.boilerplate import strip_boilerplate
from topicdrift.corpus.text.packed_texts import Packed, hash_texts
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.tasks import Workers


def stage(
    source: Input, folder: Path, workers: Workers, *, keep_boilerplate: bool
) -> tuple[pl.DataFrame, list[Chunk]]:
    """Return every row's origin, hash, and time, group and id as text; and the chunks of texts."""
    described: list[pl.DataFrame] = []
    chunks: list[Chunk] = []

    def batches() -> Iterator[pl.Series]:
        for frame in source.batches():
            described.append(frame.drop("text", strict=False))
            if source.counts is None:
                yield frame["text"]

    def jobs() -> Iterator[tuple[Chunk, bool]]:
        for texts in regrouped(_of_one_kind(batches())):
            start = chunks[-1].rows.stop if chunks else 0
            _check_sizes(text_sizes(texts), start)
            chunks.append(Chunk(folder, f"{len(chunks):05}", slice(start, start + len(texts))))
            chunks[-1].write(texts)
            yield chunks[-1], keep_boilerplate

    screened = [hashes for _, hashes in workers.map(_screen_file, jobs(), "Reading")]
    hashes = np.concatenate(screened) if source.counts is None else hash_rows(source.counts)
    return pl.concat(described, how="diagonal").with_columns(hash=pl.Series(hashes)), chunks


def _screen_file(file: Chunk, keep_boilerplate: bool) -> tuple[str, np.ndarray]:
    """Set the boilerplate aside. Return each whole text's hash, or 0 if no prose is left."""
    texts = file.texts()
    if not isinstance(texts, Packed):
        return file.name, hash_texts(joined_tokens(texts))
    if keep_boilerplate:
        return file.name, texts.hashes()
    prose, found = strip_boilerplate(texts)
    if not file.file("hashes").exists():  # A second try may find the texts already stripped.
        if found.height:
            file.write_frame("boilerplate", found)
        file.write_arrays("hashes", texts.hashes() * (np.diff(prose.starts) > 1))
    if prose is not texts:
        file.write(prose)
    return file.name, file.arrays("hashes", 1)[0]


def _check_sizes(sizes: np.ndarray, first_row: int) -> None:
    if sizes.max() > limits.FIELD_BYTES:
        raise TopicdriftError(
            f"The text of row {first_row + sizes.argmax() + 1:,} has {sizes.max():,} bytes; the "
            f"limit is {limits.FIELD_BYTES:,}. Split it into several documents."
        )


def _of_one_kind(batches: Iterable[pl.Series]) -> Iterator[pl.Series]:
    kind = None
    for batch in batches:
        kind = batch.dtype if kind is None else kind
        if batch.dtype == kind:
            yield batch
        elif batch.count() == 0:
            yield pl.Series(batch.name, [None] * len(batch), dtype=kind)
        else:
            raise TopicdriftError(
                "The text column holds token lists in some rows and texts in others."
            )
