"""Compiled passes over UTF-8 bytes: hashing texts, and cutting them into pieces at white space."""

import numpy as np
import polars as pl

from topicdrift.runtime.compile import kernel

# 64-bit FNV-1a. Hashes are stored with models, so this must never change.
_BASIS = np.uint64(0xCBF29CE484222325)
_PRIME = np.uint64(0x100000001B3)
_SPACE = 32  # This byte and all below it are white space or control characters.


def hash_texts(texts: pl.Series) -> np.ndarray:
    """Return a uint64 for each text that ignores its white space; 0 if there is nothing else."""
    hashes = np.zeros(len(texts), np.uint64)
    _hash(*_as_bytes(texts), hashes)
    return hashes


def split_pieces(texts: pl.Series) -> tuple[pl.Series, np.ndarray, np.ndarray]:
    """Return the distinct pieces, the index of each piece of each text, and each text's start."""
    data, ends = _as_bytes(texts)
    pieces = np.empty(len(data) // 2 + 1, np.int32)
    starts = np.zeros(len(texts) + 1, np.int64)
    spelled = np.empty(len(data) + 1, np.uint8)
    n_slots, n_bytes = 1 << max(8, min(19, len(data).bit_length())), -1
    while n_bytes < 0:
        slots, offsets = np.zeros(n_slots, np.int32), np.zeros(n_slots // 2 + 2, np.int64)
        n_bytes = _intern(data, ends, slots, offsets, spelled, pieces, starts)
        n_slots *= 4
    distinct = pl.Series([spelled[:n_bytes].tobytes().decode()]).str.split(" ")[0]
    return distinct[:-1], pieces[: starts[-1]], starts


def expand(
    pieces: np.ndarray,
    starts: np.ndarray,
    first_token: np.ndarray,
    tokens: np.ndarray,
    open_ended: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Replace piece i by `tokens[first_token[i]:first_token[i + 1]]`, and return the new starts.

    A token is its word times 4 plus its joint to the token before. That joint is cleared unless
    the piece before is `open_ended`: it ends in a kept word, with no punctuation after it.
    """
    n_tokens = np.bincount(pieces, minlength=len(open_ended)) @ np.diff(first_token)
    expanded, new_starts = np.empty(n_tokens, np.int32), np.zeros_like(starts)
    _expand(pieces, starts, first_token, tokens, open_ended, expanded, new_starts)
    return expanded, new_starts


def _as_bytes(texts: pl.Series) -> tuple[np.ndarray, np.ndarray]:
    """Return the texts' bytes with a space after each text, and where each of them ends."""
    texts = texts.fill_null("")
    joined = pl.concat([texts, pl.Series([""])]).str.join(" ").cast(pl.Binary).item()
    ends = np.cumsum(texts.str.len_bytes().to_numpy().astype(np.int64) + 1)
    return np.frombuffer(joined, np.uint8), ends


@kernel
def _hash(data: np.ndarray, ends: np.ndarray, hashes: np.ndarray) -> None:
    start = 0
    for text in range(len(ends)):
        value = _BASIS
        for byte in data[start : ends[text]]:
            value = (value ^ np.uint64(byte)) * _PRIME if byte > _SPACE else value
        hashes[text] = np.uint64(0) if value == _BASIS else value
        start = ends[text]


@kernel
def _intern(
    data: np.ndarray,
    ends: np.ndarray,
    slots: np.ndarray,  # an open-addressed table of piece numbers, from 1
    offsets: np.ndarray,  # by piece: where it starts in `spelled`
    spelled: np.ndarray,  # the distinct pieces, each followed by a space
    pieces: np.ndarray,
    starts: np.ndarray,
) -> int:
    """Return the bytes used in `spelled`, or -1 if `slots` is too small."""
    mask = len(slots) - 1
    n_distinct = n_pieces = position = 0
    for text in range(len(ends)):
        while position < ends[text]:
            begin, value = position, _BASIS
            while data[np.uint64(position)] > _SPACE:
                value = (value ^ np.uint64(data[np.uint64(position)])) * _PRIME
                position += 1
            length = position - begin
            position += 1
            if length == 0:
                continue
            slot = np.int64((value ^ (value >> np.uint64(29))) & np.uint64(mask))
            while slots[slot]:
                known = offsets[slots[slot] - 1]
                if offsets[slots[slot]] - known == length + 1:
                    same = 0
                    while spelled[np.uint64(known + same)] == data[np.uint64(begin + same)]:
                        same += 1
                        if same >= length:
                            break
                    if same >= length:
                        break
                slot = (slot + 1) & mask
            if not slots[slot]:
                if 2 * n_distinct >= len(slots):
                    return -1
                free = offsets[n_distinct]
                for step in range(length):
                    spelled[free + step] = data[begin + step]
                spelled[free + length] = _SPACE
                n_distinct += 1
                offsets[n_distinct] = free + length + 1
                slots[slot] = n_distinct
            pieces[n_pieces] = slots[slot] - 1
            n_pieces += 1
        starts[text + 1] = n_pieces
    return offsets[n_distinct]


@kernel
def _expand(
    pieces: np.ndarray,
    starts: np.ndarray,
    first_token: np.ndarray,
    tokens: np.ndarray,
    open_ended: np.ndarray,
    expanded: np.ndarray,
    new_starts: np.ndarray,
) -> None:
    n_tokens = 0
    for text in range(len(starts) - 1):
        joined = False
        for piece in pieces[starts[text] : starts[text + 1]]:
            for index in range(first_token[piece], first_token[piece + 1]):
                expanded[n_tokens] = tokens[index] if joined else tokens[index] & ~3
                n_tokens += 1
                joined = True
            joined = open_ended[piece]
        new_starts[text + 1] = n_tokens


@kernel
def tally_passages(
    keys: np.ndarray,  # by token
    starts: np.ndarray,  # by passage
    weights: np.ndarray,  # by passage
    passages: np.ndarray,  # by key (out): how many passages hold it
    weighted: np.ndarray,  # by key (out): their summed weights
    last_seen: np.ndarray,  # by key: scratch, filled with -1
) -> None:
    for passage in range(len(starts) - 1):
        for key in keys[starts[passage] : starts[passage + 1]]:
            new = last_seen[key] != passage
            last_seen[key] = passage
            passages[key] += new
            weighted[key] += new * weights[passage]
