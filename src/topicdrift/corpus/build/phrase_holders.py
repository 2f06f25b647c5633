"""List the common phrases that each document holds. A model keeps no other trace of word order."""

from pathlib import Path

import numpy as np

from topicdrift.corpus.build.chunks import Chunk
from topicdrift.corpus.build.shard_files import word_indices
from topicdrift.runtime.compile import kernel
from topicdrift.store.files import write_arrays


def write_holders(
    chunk: Chunk, vocabulary: Path, pairs: np.ndarray, rows: np.ndarray, out: Path
) -> None:
    """`pairs` has the phrases' first and second words, in order. `rows` are the chunk's texts'."""
    lengths, tokens = chunk.arrays("tokens", 2)
    indices, starts = (
        word_indices(chunk.frame("words"), vocabulary),
        np.cumsum(np.append(0, lengths)),
    )
    begins = np.searchsorted(pairs[:, 0], np.arange(indices.max(initial=0) + 2))
    held, ends = np.empty(len(tokens), np.uint16), np.zeros_like(starts)
    _find(tokens, starts, indices, begins, np.array(pairs[:, 1]), held, ends)
    holding = np.flatnonzero(np.diff(ends))
    ends = np.append(0, ends[holding + 1]).astype(np.int32)
    write_arrays(out, pairs=pairs, rows=rows[holding], starts=ends, held=held[: ends[-1]])


@kernel
def _find(
    tokens: np.ndarray,
    starts: np.ndarray,
    indices: np.ndarray,  # by the chunk's word: its index in the vocabulary, or -1
    begins: np.ndarray,  # by word of the vocabulary: the first of the phrases that it begins
    seconds: np.ndarray,  # by phrase
    held: np.ndarray,  # (out) each text's phrases, once each
    ends: np.ndarray,  # (out) by text, from 1: where they end
) -> None:
    listed_for, size = np.full(len(seconds), -1), 0
    for text in range(len(starts) - 1):
        for position in range(starts[text] + 1, starts[text + 1]):
            first, second = indices[tokens[position - 1] >> 2], indices[tokens[position] >> 2]
            if tokens[position] & 3 == 0 or first < 0:
                continue
            low, high = begins[first], begins[first + 1]
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if seconds[middle] <= second else (low, middle)
            if low < high and seconds[low] == second and listed_for[low] != text:
                held[size], listed_for[low] = low, text
                size += 1
        ends[text + 1] = size
