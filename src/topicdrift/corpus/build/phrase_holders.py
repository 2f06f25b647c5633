"""List the common phrases that each document holds. A model keeps no other trace of word order."""

from pathlib import Path

import numpy as np

from topicdrift.corpus.build.chunks import Chunk
from topicdrift.corpus.build.shard_files import word_indices
from topicdrift.runtime.compile import kernel, subroutine
from topicdrift.store.files import write_arrays

_SLOT_BITS = 18  # several times as many slots as there can be phrases
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def write_holders(
    chunk: Chunk, vocabulary: Path, pairs: np.ndarray, rows: np.ndarray, out: Path
) -> None:
    """`pairs` has the phrases' first and second words. `rows` are the chunk's texts'."""
    lengths, tokens = chunk.arrays("tokens", 2)
    indices, starts = (
        word_indices(chunk.frame("words"), vocabulary),
        np.cumsum(np.append(0, lengths)),
    )
    keys = pairs[:, 0].astype(np.int64) << 32 | pairs[:, 1]
    held, ends = np.empty(len(tokens), np.uint16), np.zeros_like(starts)
    slots, listed_for = np.zeros(1 << _SLOT_BITS, np.uint16), np.full(len(keys) + 1, -1)
    _find(tokens, starts, indices, keys, slots, listed_for, held, ends)
    holding = np.flatnonzero(np.diff(ends))
    ends = np.append(0, ends[holding + 1]).astype(np.int32)
    write_arrays(out, pairs=pairs, rows=rows[holding], starts=ends, held=held[: ends[-1]])


@kernel
def _find(
    tokens: np.ndarray,
    starts: np.ndarray,
    indices: np.ndarray,  # by the chunk's word: its index in the vocabulary, or -1
    keys: np.ndarray,  # by phrase: its two words' indices as one number
    slots: np.ndarray,  # scratch, all zero: an open-addressed table of phrases, from 1
    listed_for: np.ndarray,  # scratch, all -1: by phrase, from 1, the last text that held it
    held: np.ndarray,  # (out) each text's phrases, once each
    ends: np.ndarray,  # (out) by text, from 1: where they end
) -> None:
    for phrase in range(len(keys)):
        slots[_slot(keys[phrase], keys, slots)] = phrase + 1
    size = 0
    for text in range(len(starts) - 1):
        listed_for[0], before = text, np.int64(-1)
        for position in range(starts[text], starts[text + 1]):
            token = tokens[np.uint64(position)]
            word = np.int64(indices[np.uint64(token >> 2)])
            # A token that is not joined to the one before makes a key that no phrase has.
            number = slots[_slot(before << 32 | word | -(token & 3 == 0), keys, slots)]
            held[np.uint64(size)] = number - 1
            size += listed_for[number] != text
            listed_for[number], before = text, word
        ends[text + 1] = size


@subroutine
def _slot(key: np.int64, keys: np.ndarray, slots: np.ndarray) -> np.uint64:
    slot = np.uint64(key) * _MIXER >> np.uint64(64 - _SLOT_BITS)
    while slots[slot] and keys[slots[slot] - 1] != key:
        slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
    return slot
