"""Cut texts at white space into pieces, and put each distinct piece's tokens in its place."""

from typing import Any

import numpy as np
import polars as pl
from numba.cpython.unsafe.numbers import trailing_zeros

from topicdrift.corpus.text.packed_texts import SPACE, Packed, split_bytes
from topicdrift.runtime.compile import kernel

# SWAR (SIMD within a register): the kernel takes eight bytes as one little-endian integer.
_EACH = 0x0101010101010101
_TOP_BITS, _LOW_BITS = np.uint64(0x80 * _EACH), np.uint64(0x7F * _EACH)
_ABOVE_SPACE = np.uint64((SPACE + 1) * _EACH)
_FROM_A, _PAST_Z = np.uint64((0x80 - ord("A")) * _EACH), np.uint64((0x7F - ord("Z")) * _EACH)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_FIRST_BYTES = np.array([(1 << 8 * n) - 1 for n in range(9)], np.uint64)
_CLOSING = np.isin(np.arange(256), list(b'.,;:!?)"')).astype(np.int64)


def split_pieces(
    texts: Packed, wanted: np.ndarray, *, fold_case: bool
) -> tuple[pl.Series, np.ndarray, np.ndarray]:
    """Return the distinct pieces, every piece of the wanted texts, and each text's start.

    A piece is its index times 2, plus 1 if it lost a closing punctuation mark. With `fold_case`,
    pieces that differ only in the case of ASCII letters may be the same.
    """
    data = texts.data
    eights = np.ndarray((len(data) - 7,), "<u8", data, strides=(1,))
    pieces, spelled = np.empty(len(data) // 2, np.int32), np.empty(len(data), np.uint8)
    starts = np.zeros_like(texts.starts)
    n_slots, n_bytes, fold = (
        1 << min(18, len(data).bit_length()),
        -1,
        _TOP_BITS * np.uint64(fold_case),
    )
    while n_bytes < 0:
        slots, keys = np.zeros(n_slots, np.int32), np.empty((n_slots // 2 + 1, 2), np.uint64)
        n_bytes = _intern(
            data, eights, texts.starts, wanted, fold, slots, keys, spelled, pieces, starts
        )
        n_slots *= 4
    return split_bytes(spelled[:n_bytes], " "), pieces[: starts[-1]], starts


def expand(
    pieces: np.ndarray,
    starts: np.ndarray,
    first_token: np.ndarray,
    tokens: np.ndarray,
    open_ended: np.ndarray,
    n_tokens: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Replace piece i by `tokens[first_token[i]:first_token[i + 1]]`, and return the new starts.

    A token is its word times 4 plus its joint to the token before. That joint is cleared unless
    the piece before is `open_ended`: it ends in a kept word, with no punctuation after it.
    """
    tokens = np.append(tokens, 0).astype(np.int32)
    columns = [tokens[first_token[:-1]], np.diff(first_token), first_token[:-1], open_ended]
    table = np.stack(columns, axis=1).astype(np.int32)
    expanded, new_starts = np.empty(n_tokens + 1, np.int32), np.zeros_like(starts)
    _expand(pieces, starts, table, tokens, expanded, new_starts)
    return expanded[:-1], new_starts


def count_codes(values: np.ndarray, shift: int, n_codes: int) -> np.ndarray:
    """Like `np.bincount(values >> shift)`, without its two copies."""
    counts = np.zeros(n_codes, np.int64)
    _count(values, shift, counts)
    return counts


@kernel
def _count(values: np.ndarray, shift: int, counts: np.ndarray) -> None:
    for value in values:
        counts[np.uint64(value >> shift)] += 1


@kernel
def _before_space(eight: np.uint64) -> Any:
    """Count the bytes before the first that is white space; 8 if none is."""
    flags = (eight - _ABOVE_SPACE) & ~eight & _TOP_BITS
    return np.int64(trailing_zeros(flags)) >> 3  # type: ignore[call-arg]


@kernel
def _key(eight: np.uint64, length: int, fold: np.uint64) -> np.uint64:
    """Keep the first `length` bytes, with ASCII capitals made small if `fold` has their bit."""
    eight &= _FIRST_BYTES[np.uint64(max(0, min(8, length)))]
    low = eight & _LOW_BITS
    return eight | ((low + _FROM_A) & ~(low + _PAST_Z) & ~eight & fold) >> np.uint64(2)


@kernel
def _intern(
    data: np.ndarray,
    eights: np.ndarray,  # the eight bytes from each position of `data`
    text_starts: np.ndarray,
    wanted: np.ndarray,
    fold: np.uint64,
    slots: np.ndarray,  # an open-addressed table of piece numbers, from 1
    keys: np.ndarray,  # by piece number: its 16 bytes, or its first 8 and a hash of the rest
    spelled: np.ndarray,  # (out) the distinct pieces, each followed by a space
    pieces: np.ndarray,
    starts: np.ndarray,
) -> int:
    """Return the bytes used in `spelled`, or -1 if `slots` is too small."""
    mask = np.uint64(len(slots) - 1)
    n_distinct = n_pieces = n_bytes = 0
    for text in range(len(wanted)):
        position, stop = text_starts[text], text_starts[text + 1] * wanted[text]
        while position < stop:
            begin = position
            head, tail = eights[np.uint64(begin)], eights[np.uint64(begin + 8)]
            length = _before_space(head)
            length += (length >> 3) * _before_space(tail)
            if length == 16:
                while data[begin + length] > SPACE:
                    length += 1
            position += length + 1
            if length == 0:
                continue
            closed = _CLOSING[data[np.uint64(position - 2)]] & (length > 1)
            length -= closed
            head, tail = _key(head, length, fold), _key(tail, length - 8, fold)
            for offset in range(16, length, 8):
                tail = (tail ^ (tail >> np.uint64(29))) * _MIXER
                tail ^= _key(eights[begin + offset], length - offset, fold)
            slot = (((head * _MIXER) ^ tail) * _MIXER >> np.uint64(36)) & mask
            number = np.uint64(slots[slot])
            while number and (keys[number, 0] ^ head) | (keys[number, 1] ^ tail):
                slot = (slot + np.uint64(1)) & mask
                number = np.uint64(slots[slot])
            if not number:
                n_distinct += 1
                if n_distinct == len(keys):
                    return -1
                number = np.uint64(n_distinct)
                slots[slot], keys[number, 0], keys[number, 1] = n_distinct, head, tail
                for offset in range(length):
                    spelled[n_bytes + offset] = data[begin + offset]
                spelled[n_bytes + length] = SPACE
                n_bytes += length + 1
            pieces[np.uint64(n_pieces)] = 2 * (np.int64(number) - 1) + closed
            n_pieces += 1
        starts[text + 1] = n_pieces
    return n_bytes


@kernel
def _expand(
    pieces: np.ndarray,
    starts: np.ndarray,
    table: np.ndarray,  # by piece: its first token, its number of tokens, their start, open-ended
    tokens: np.ndarray,
    expanded: np.ndarray,
    new_starts: np.ndarray,
) -> None:
    size = 0
    for text in range(len(starts) - 1):
        joined = 0
        for index in range(starts[text], starts[text + 1]):
            value = pieces[np.uint64(index)]
            piece = np.uint64(value >> 1)
            # A stop word is written too, and then written over: that is cheaper than a branch.
            expanded[np.uint64(size)] = table[piece, 0] & (3 * joined - 4)
            for step in range(1, table[piece, 1]):
                expanded[size + step] = tokens[table[piece, 2] + step]
            size += table[piece, 1]
            joined = table[piece, 3] & ~value & 1
        new_starts[text + 1] = size
