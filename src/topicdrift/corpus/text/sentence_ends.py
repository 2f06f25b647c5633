"""Decide whether a mark or a line break ends a sentence, without any list of abbreviations."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from topicdrift.corpus.text.packed_texts import SPACE
from topicdrift.runtime.compile import kernel

# Kinds of character. From _POINT on they end sentences; a _SURE one needs no space after it.
_OTHER, _LOWER, UPPER, _UNCASED, _DIGIT, _CLOSER, _POINT, _MARK, _SURE = range(9)
_ENDINGS = {_POINT: ".", _MARK: "!?…‼\u037e", _SURE: "。．｡！？।॥؟۔։።။។"}
_CLOSERS = "\"')]’”“»«›」』）"
_CASED_BELOW = 0x2000  # code points; no later script in common use has capitals
_NEWLINE, _BRACKET = b"\n("
_VOWELS = np.isin(np.arange(256), list(b"aeiouyAEIOUY")) | (np.arange(256) > 127)


def _kinds() -> np.ndarray:
    kinds = np.full(0x10000, _OTHER, np.uint8)
    for code, letter in enumerate(map(chr, range(_CASED_BELOW))):
        if letter.isalpha():
            kinds[code] = _LOWER if letter.islower() else UPPER if letter.isupper() else _UNCASED
    for zero in (0x30, 0xFF10):  # the second is full-width
        kinds[zero : zero + 10] = _DIGIT
    for kind, marks in (_ENDINGS | {_CLOSER: _CLOSERS}).items():
        kinds[list(map(ord, marks))] = kind
    return kinds


KINDS = _kinds()  # by code point
# By byte: whether a line break or an ending starts with it.
MAY_END = np.isin(np.arange(256), [mark.encode()[0] for mark in "\n" + "".join(_ENDINGS.values())])


def opening_keys(stop_words: Iterable[str]) -> np.ndarray:
    """Return the short stop words with a capital, each as an integer, sorted."""
    spelled = {word.capitalize().encode() for word in stop_words if len(word) > 1}
    return np.array(sorted(int.from_bytes(word) for word in spelled if len(word) < 8), np.int64)


@kernel
def character(data: np.ndarray, at: int, kinds: np.ndarray) -> tuple[int, int]:
    """Return the kind of the UTF-8 character at `at`, and where the next one starts."""
    code: Any = np.int64(data[at])
    size = 1 if code < 0xC0 else 2 if code < 0xE0 else 3 if code < 0xF0 else 4
    if size > 1:
        code &= 0x7F >> size
        for offset in range(1, size):
            code = code << 6 | (data[at + offset] & 0x3F)
    return int(kinds[min(code, 0xFFFF)]), at + size


@kernel
def ending_at(
    data: np.ndarray,
    begin: int,  # of the sentence
    at: int,
    stop: int,  # of the text
    cased: bool,  # whether the text has any capitals
    kinds: np.ndarray,
    openers: np.ndarray,
) -> tuple[int, int, bool, bool]:
    """Return the sentence's end or -1, where to go on, and if it has a mark and a blank line."""
    first, end = character(data, at, kinds)
    marked, sure = first >= _POINT, first == _SURE
    if not marked and data[at] != _NEWLINE:
        return -1, end, False, False
    while marked and end < stop:
        kind, beyond = character(data, end, kinds)
        # Chinese opens with the quotation mark that closes in German.
        if kind < _CLOSER or (sure and data[end] == 0xE2 and data[end + 2] == 0x9C):
            break
        end = beyond
    after, n_breaks = (end if marked else at), 0
    while after < stop and (data[after] <= SPACE or _is_hard_space(data, after)):
        n_breaks += data[after] == _NEWLINE
        after += 1 if data[after] <= SPACE else 2
    if not marked:
        end = at
        while end > begin and data[end - 1] <= SPACE:
            end -= 1
    following, blank = character(data, after, kinds)[0], n_breaks > 1
    if after >= stop:
        ends = True
    elif sure:
        ends = following != _DIGIT or data[at] != 0xEF or data[at + 2] != 0x8E  # a decimal point
    elif after == end or (cased and following == _LOWER):
        ends = False
    elif blank or first != _POINT:
        ends = blank or marked
    else:
        short = _may_be_abbreviated(data, begin, at, kinds)
        if following == _DIGIT or data[after] == _BRACKET:  # para. 5, but not a numbered paragraph
            ends = n_breaks > 0 or not (short or _word_size(data, begin, at) <= 6)
        else:
            ends = not short or _is_opener(data, after, kinds, openers)
    return (end if ends else -1), after, marked, blank


@kernel
def _is_hard_space(data: np.ndarray, at: int) -> bool:
    return bool(data[at] == 0xC2 and data[at + 1] == 0xA0)


@kernel
def _word_size(data: np.ndarray, begin: int, end: int) -> int:
    at = end
    while at > begin and data[at - 1] > SPACE:
        at -= 1
    return end - at


@kernel
def _may_be_abbreviated(data: np.ndarray, begin: int, point: int, kinds: np.ndarray) -> bool:
    """Judge the word before a point by its shape: J., vs., Prof., bzw., Messrs., U.S. or 3."""
    start = at = point - _word_size(data, begin, point)
    n_letters = n_digits = n_capitals = n_consonants = 0
    while at < point:
        kind, beyond = character(data, at, kinds)
        if _LOWER <= kind <= _UNCASED:
            n_letters, n_capitals = n_letters + 1, n_capitals + (kind == UPPER)
            n_consonants = 0 if _VOWELS[data[at]] else n_consonants + 1
        elif kind == _DIGIT:
            n_digits += 1
        elif kind == _CLOSER or data[at] < 128:
            n_letters = n_digits = n_capitals = n_consonants = 0
        at = beyond
    if n_digits:  # An ordinal, unless it is a paragraph's number.
        return n_digits <= 2 and start > begin
    titled = n_capitals == 1 and (n_letters <= 4 or n_consonants >= 4)
    return n_letters > 0 and (n_letters <= 2 or titled or n_consonants == n_letters)


@kernel
def _is_opener(data: np.ndarray, begin: int, kinds: np.ndarray, openers: np.ndarray) -> bool:
    end = begin
    while end - begin < 8:
        kind, beyond = character(data, end, kinds)
        if not _LOWER <= kind <= _UNCASED:
            break
        end = beyond
    if end - begin >= 8:
        return False
    key = 0
    for at in range(begin, end):
        key = key * 256 + data[at]
    low, high = 0, len(openers)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if openers[middle] < key else (low, middle)
    return low < len(openers) and bool(openers[low] == key)
