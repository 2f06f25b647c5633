"""Sentence boundary detection in any script, by rules that need no list of abbreviations.

A doubtful boundary is passed over, as a quotation that runs on misleads less than half a sentence.
"""

# No library will do. sentencex runs sentences together in numbered paragraphs and in Chinese, and
# cuts "M. Dupont"; ICU, Bling Fire and nupunkt cut after abbreviations such as "bzw.". All take
# several times as long.

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from topicdrift.corpus.text.packed_texts import SPACE, Packed
from topicdrift.runtime.compile import kernel, subroutine

LONGEST = 600  # columns in a sentence; a longer one is cut into fragments
_FRAGMENT = 200  # columns, at most
_USUAL_BYTES = 40  # in a sentence, at least; shorter ones take a second pass
_COMMA, _SEMICOLON, _NEWLINE, _BRACKET = b",;\n("
_NO_BREAK_SPACE, _FULL_WIDTH_PERIOD, _LEFT_QUOTE = map(ord, "\xa0．“")

# Character classes. From _PERIOD on they are terminators; an _UNSPACED one needs no space after it.
_OTHER, _LOWER, _UPPER, _UNCASED, _DIGIT, _CLOSER, _PERIOD, _SPACED, _UNSPACED = range(9)
_TERMINATORS = {_PERIOD: ".", _SPACED: "!?…‼\u037e", _UNSPACED: "。．｡！？।॥؟۔։።။។"}
_CLOSERS = "\"')]’”“»«›」』）"
_CASED_BELOW = 0x2000  # code points; no later script in common use has capitals


def _character_classes() -> np.ndarray:
    classes = np.full(0x10000, _OTHER, np.uint8)
    for code, letter in enumerate(map(chr, range(_CASED_BELOW))):
        if letter.isalpha():
            classes[code] = _LOWER if letter.islower() else _UPPER if letter.isupper() else _UNCASED
    for kind, characters in {
        _DIGIT: "0123456789０１２３４５６７８９",
        _CLOSER: _CLOSERS,
        **_TERMINATORS,
    }.items():
        classes[list(map(ord, characters))] = kind
    return classes


_CLASSES = _character_classes()  # by code point
# By byte: whether a line break or a terminator starts with it, and whether it may be of a vowel.
_MAY_END = np.isin(range(256), [mark.encode()[0] for mark in "\n" + "".join(_TERMINATORS.values())])
_VOWELS = np.isin(range(256), [*b"aeiouyAEIOUY", *range(128, 256)])


class Sentences(NamedTuple):
    """Each array but `firsts` has an entry for each sentence or fragment, in order."""

    firsts: np.ndarray  # by text, and one more: its first sentence
    begins: np.ndarray  # in the texts' bytes
    ends: np.ndarray
    widths: np.ndarray  # in columns, of which a Chinese character takes two
    whole: np.ndarray  # false for a fragment, and for a heading or other text with no terminator
    paragraphs: np.ndarray  # whether a blank line or its text's start precedes it

    def packed(self, texts: Packed) -> Packed:
        """Return each sentence as a separate text."""
        starts = np.append(0, np.cumsum(self.ends - self.begins + 1))
        data = Packed.room(starts[-1])
        _copy(texts.data, self.begins, starts, data)
        data.flags.writeable = False  # as `Packed.of` gives it, so that kernels compile once
        return Packed(data, starts)


def split_sentences(texts: Packed, stop_words: Iterable[str]) -> Sentences:
    """Cut the texts. After a possible abbreviation, only a capitalised stop word starts anew."""
    spelled = {word.capitalize().encode() for word in stop_words if len(word) > 1}
    starters = np.array([int.from_bytes(word) for word in spelled if len(word) < 8], np.int64)
    found = np.empty((len(texts.starts) + len(texts.data) // _USUAL_BYTES, 6), np.int64)
    if (n_found := _split(texts.data, texts.starts, starters, found)) > len(found):
        _split(texts.data, texts.starts, starters, found := np.empty((n_found, 6), np.int64))
    text, begins, ends, widths, whole, paragraphs = found[:n_found].T.copy()
    firsts = np.searchsorted(text, np.arange(len(texts.starts)))
    return Sentences(firsts, begins, ends, widths, whole > 0, paragraphs > 0)


@kernel
def _split(data: np.ndarray, starts: np.ndarray, starters: np.ndarray, found: np.ndarray) -> int:
    """Count the sentences. While there is room, list each one's text and entries of `Sentences`."""
    n_found = 0
    for text in range(len(starts) - 1):
        begin, stop, paragraph = starts[text], starts[text + 1] - 1, True
        while begin < stop and data[begin] <= SPACE:
            begin += 1
        stop = _trimmed(data, begin, stop)
        cased, at = _has_capital(data, begin, stop), begin
        while begin < stop:
            while at < stop and not _MAY_END[data[np.uint64(at)]]:
                at += 1
            end, after, terminated, blank = stop, stop, False, False
            if at < stop:
                end, after, terminated, blank = _boundary(data, begin, at, stop, cased, starters)
            if end > begin:
                fits = _width(data, begin, end) <= LONGEST
                while begin < end:
                    cut = end if fits else _fragment_end(data, begin, end)
                    row, n_found = min(n_found, len(found) - 1), n_found + 1
                    found[row, 0], found[row, 1], found[row, 2] = text, begin, cut
                    found[row, 3] = _width(data, begin, cut)
                    found[row, 4], found[row, 5] = fits and terminated, paragraph
                    begin, paragraph = cut, False
                    while begin < end and data[begin] <= SPACE:
                        begin += 1
                begin, paragraph = after, blank
            at = after
    return n_found


@subroutine
def _boundary(
    data: np.ndarray,
    begin: int,  # of the sentence
    at: int,
    stop: int,  # of the text
    cased: bool,  # whether the text has any capitals
    starters: np.ndarray,  # the bytes of each word that starts sentences, as an integer
) -> tuple[int, int, bool, bool]:
    """Return the sentence's end or -1, where to go on, and if a terminator, a blank line end it."""
    mark, mark_kind, end = _character(data, at)
    terminated = mark_kind >= _PERIOD
    if not terminated and mark != _NEWLINE:
        return -1, end, False, False
    while terminated and end < stop:
        code, kind, beyond = _character(data, end)
        # Chinese opens with the quotation mark that closes in German.
        if kind < _CLOSER or (mark_kind == _UNSPACED and code == _LEFT_QUOTE):
            break
        end = beyond
    after, n_breaks = (end if terminated else at), 0
    code, following, beyond = _character(data, after)
    while after < stop and (code <= SPACE or code == _NO_BREAK_SPACE):
        after, n_breaks = beyond, n_breaks + (code == _NEWLINE)
        code, following, beyond = _character(data, after)
    end, blank = end if terminated else _trimmed(data, begin, at), n_breaks > 1
    if after >= stop:
        ends = True
    elif mark_kind == _UNSPACED:
        ends = not (mark == _FULL_WIDTH_PERIOD and following == _DIGIT)  # a decimal point
    elif after == end or (cased and following == _LOWER):
        ends = False
    elif blank or mark_kind != _PERIOD:
        ends = blank or terminated
    else:
        word = at
        while word > begin and data[word - 1] > SPACE:
            word -= 1
        abbreviated = _may_be_abbreviated(data, word, at, word == begin)
        if following == _DIGIT or code == _BRACKET:  # para. 5, but not a numbered paragraph
            ends = n_breaks > 0 or not (abbreviated or at - word <= 6)
        else:
            ends, key = not abbreviated, _word_key(data, after) if abbreviated else -1
            for starter in range(len(starters) if abbreviated else 0):
                ends |= starters[starter] == key
    return (end if ends else -1), after, terminated, blank


@subroutine
def _may_be_abbreviated(data: np.ndarray, at: int, period: int, is_first: bool) -> bool:
    """Judge the word before a period by its shape: J., vs., Prof., bzw., Messrs., U.S. or 3."""
    n_letters = n_digits = n_capitals = n_consonants = 0
    while at < period:
        code, kind, beyond = _character(data, at)
        if _LOWER <= kind <= _UNCASED:
            n_letters, n_capitals = n_letters + 1, n_capitals + (kind == _UPPER)
            n_consonants = 0 if _VOWELS[data[at]] else n_consonants + 1
        elif kind == _DIGIT:
            n_digits += 1
        elif kind == _CLOSER or code < 128:
            n_letters = n_digits = n_capitals = n_consonants = 0
        at = beyond
    if n_digits:  # An ordinal, unless it is a paragraph's number.
        return n_digits <= 2 and not is_first
    titled = n_capitals == 1 and (n_letters <= 4 or n_consonants >= 4)
    return n_letters > 0 and (n_letters <= 2 or titled or n_consonants == n_letters)


@subroutine
def _word_key(data: np.ndarray, begin: int) -> int:
    """Return the bytes of the word at `begin` as an integer, or -1 if it has eight or more."""
    key, at = 0, begin
    while at - begin < 8:
        _, kind, beyond = _character(data, at)
        if not _LOWER <= kind <= _UNCASED:
            return key
        while at < beyond:
            key, at = key * 256 + data[at], at + 1
    return -1


@subroutine
def _fragment_end(data: np.ndarray, begin: int, end: int) -> int:
    """Cut at a line's end, else after a clause, else between words, else between characters."""
    at, width, cut, best = begin, 0, end, 0
    while at < end and width <= _FRAGMENT:
        if (data[at] & 0xC0) != 0x80 and 3 * width >= _FRAGMENT:
            clause = data[at - 1] == _COMMA or data[at - 1] == _SEMICOLON
            priority = 1 if data[at] > SPACE else 4 if data[at] == _NEWLINE else 3 if clause else 2
            if priority >= best:
                cut, best = at, priority
        at, width = at + 1, width + _width(data, at, at + 1)
    return end if at == end else _trimmed(data, begin, cut)


@subroutine
def _character(data: np.ndarray, at: int) -> tuple[int, int, int]:
    """Return the code point and class of the UTF-8 character at `at`, and the next one's start."""
    code: Any = np.int64(data[at])
    size = 1 if code < 0xC0 else 2 if code < 0xE0 else 3 if code < 0xF0 else 4
    if size > 1:
        code &= 0x7F >> size
        for offset in range(1, size):
            code = code << 6 | (data[at + offset] & 0x3F)
    return code, int(_CLASSES[min(code, 0xFFFF)]), at + size


@subroutine
def _has_capital(data: np.ndarray, at: int, stop: int) -> bool:
    while at < stop:
        _, kind, at = _character(data, at)
        if kind == _UPPER:
            return True
    return False


@subroutine
def _trimmed(data: np.ndarray, begin: int, end: int) -> int:
    """Return `end`, moved back over white space."""
    while end > begin and data[end - 1] <= SPACE:
        end -= 1
    return end


@subroutine
def _width(data: np.ndarray, begin: int, end: int) -> int:
    width = 0
    for at in range(begin, end):
        byte = data[np.uint64(at)]
        width += 2 if byte >= 0xE3 else 0 if (byte & 0xC0) == 0x80 else 1
    return width


@kernel
def _copy(data: np.ndarray, begins: np.ndarray, starts: np.ndarray, out: np.ndarray) -> None:
    for sentence in range(len(begins)):
        source, target = np.uint64(begins[sentence]), np.uint64(starts[sentence])
        for offset in range(starts[sentence + 1] - starts[sentence] - 1):
            out[target + np.uint64(offset)] = data[source + np.uint64(offset)]
        out[starts[sentence + 1] - 1] = SPACE
