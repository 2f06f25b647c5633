"""The tokenizer.

A compiled pass cuts texts at white space into *pieces*, and interns them in a hash table. The
costly rules then run once for each distinct piece, and a second pass puts its tokens in its place.
"""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numba.cpython.unsafe.numbers import trailing_zeros

from topicdrift.corpus.text.languages import SCRIPTS, stemmer
from topicdrift.corpus.text.markup import ADDRESSES
from topicdrift.corpus.text.packed_texts import SPACE, Packed, split_bytes
from topicdrift.corpus.text.rules import Rules, Tokenizer
from topicdrift.corpus.text.segmenters import CUT, segmented
from topicdrift.corpus.text.terms import IS_SITE, SITE, TERMS, is_led_by_digits, without_hyphens
from topicdrift.runtime.compile import kernel, subroutine
from topicdrift.runtime.errors import TopicdriftError

# What stands between a token and the one before. 0 is punctuation or a dropped word.
JOINTS = (None, " ", "-", "")
_BY_SPACE, _BY_HYPHEN, _BY_NOTHING = 1, 2, 3
_LONGEST_WORD = 50
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー"
_INNER = r"\p{L}\p{M}\p{N}\u200c"
# Soft hyphens, joiners and direction marks; Arabic and Hebrew vowel signs; stress and emoji marks.
_INVISIBLE = (
    r"[\u00ad\u200d-\u200f\u2060\ufeff\u0640\u064b-\u0652\u0670\u0591-\u05bd\u05c1\u05c2"
    r"\u0301\u0307\ufe00-\ufe0f]"
)
_OTHER_CAPITAL = r"^(?:\P{L}+\p{Lu}|[\p{Lu}--A-Z])"
_CONTRACTION = r"[a-z]+n't\b|'(?:ll|ve|re)\b"
# Joined, or the change from "co-operation" to "cooperation" would look like drift.
_BOUND_PREFIX = r"(^|[^\p{L}])(co|re|pre|non|multi|inter|intra|semi|bi|de|un)-([a-z]{3})"

# SWAR (SIMD within a register): the kernel takes eight bytes as one little-endian integer.
_EACH = 0x0101010101010101
_TOP_BITS, _LOW_BITS = np.uint64(0x80 * _EACH), np.uint64(0x7F * _EACH)
_ABOVE_SPACE = np.uint64((SPACE + 1) * _EACH)
_FROM_A, _PAST_Z = np.uint64((0x80 - ord("A")) * _EACH), np.uint64((0x7F - ord("Z")) * _EACH)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_FIRST_BYTES = np.array([(1 << 8 * n) - 1 for n in range(9)], np.uint64)
_CLOSING = np.isin(np.arange(256), list(b'.,;:!?)"')).astype(np.int64)
_CAPITAL = np.isin(np.arange(256), range(ord("A"), ord("Z") + 1)).astype(np.int64)


class Tokens(NamedTuple):
    # word, key (what its spellings share; null if it is dropped), count, initials (its uses at the
    # start of a piece, whose case is known) and capitals (those of them that have one)
    words: pl.DataFrame
    tokens: np.ndarray  # int32 for each kept token: its row in `words` times 4, plus its joint
    starts: np.ndarray  # int64 by text, and one more


def tokenize(texts: Packed | pl.Series, wanted: np.ndarray, rules: Rules) -> Tokens:
    """Cut the wanted texts, or take their token lists, into lower-case words without stop words."""
    if rules.tokenizer is not None and isinstance(texts, Packed):
        texts = _apply(rules.tokenizer, texts.texts(range(len(wanted))), wanted)
    if isinstance(texts, Packed):
        fold_case = "tr" not in rules.languages  # There I is not the capital of i.
        distinct, pieces, starts = split_pieces(texts, wanted, fold_case=fold_case)
        cuts = _cut(distinct, rules)
    else:
        distinct, pieces, starts = _split_lists(texts, wanted)
        cuts = pl.DataFrame({"word": lower_case(distinct.str.strip_chars(), rules.languages)})
        cuts = cuts.with_row_index("piece").with_columns(
            wanted=pl.col("word").str.contains(r"[\p{L}\p{N}\p{So}]"), joint=_BY_SPACE, last=True
        )
    _count_pieces(pieces, tally := np.zeros((len(distinct), 2), np.int64))
    uses, capitals = tally.T
    # The kernel knows only the case of ASCII letters at the very start.
    capitals = np.where(distinct.str.contains(_OTHER_CAPITAL).to_numpy(), uses, capitals)
    piece = cuts["piece"].to_numpy()
    initial = np.diff(piece, prepend=-1) != 0
    counts = {"count": uses[piece], "initials": uses[piece] * initial}
    cuts = cuts.hstack(pl.DataFrame(counts | {"capitals": capitals[piece] * initial}))
    by_word = cuts.filter("wanted").group_by("word", maintain_order=True)
    words = by_word.agg(pl.col("count", "initials", "capitals").sum())
    words = words.with_columns(key=_keys(words["word"], rules, given=not isinstance(texts, Packed)))
    codes = words.with_row_index("code").drop_nulls("key").select("word", "code")
    cuts = cuts.join(codes, on="word", how="left", maintain_order="left")
    follows_dropped = (pl.col("piece").diff() == 0) & pl.col("code").shift().is_null()
    joint = pl.when(follows_dropped).then(0).otherwise("joint")
    kept = cuts.with_columns(token=pl.col("code") * 4 + joint).drop_nulls("code")
    first_token = np.searchsorted(kept["piece"].to_numpy(), np.arange(len(distinct) + 1))
    open_ended = np.zeros(len(distinct), np.bool_)
    open_ended[kept.filter("last")["piece"].to_numpy()] = True
    tokens, n_tokens = kept["token"].to_numpy(), int(uses @ np.diff(first_token))
    return Tokens(
        words, *_replace_pieces(pieces, starts, first_token, tokens, open_ended, n_tokens)
    )


def lower_case(texts: pl.Series, languages: tuple[str, ...]) -> pl.Series:
    """Give every way of typing a word the same lower-case spelling."""
    if "tr" in languages:
        texts = texts.str.normalize("NFC").str.replace_all("I", "ı", literal=True)
    unusual = (texts.str.len_bytes() != texts.str.len_chars()).arg_true()
    # NFKC would take Thai's "am" apart, and turn a trade mark sign into letters.
    folded = (
        texts.gather(unusual)
        .str.replace_many(["™", "’", "ʼ", "´", "‐", "‑"], [" ", "'", "'", "'", "-", "-"])
        .str.normalize("NFKC")
        .str.replace_all("\u0e4d\u0e32", "\u0e33", literal=True)
        .str.to_lowercase()
        .str.replace_all(_INVISIBLE, "")
    )
    return texts.str.to_lowercase().scatter(unusual, folded)


def _cut(distinct: pl.Series, rules: Rules) -> pl.DataFrame:
    """Return the words of each piece, in order, and how each is joined to what precedes it."""
    languages, has_terms = rules.languages, rules.edition > 1
    frame = pl.DataFrame({"word": lower_case(distinct, languages)}).with_row_index("piece")
    word = pl.col("word")
    first, last = (pl.col("piece").diff(step).ne_missing(0) for step in (1, -1))
    # Most pieces are plain letters, perhaps with hyphens, and need none of the rules below.
    plain = frame["word"].str.contains("^[a-z]+(?:-[a-z]+)*$")
    hyphenated = plain & frame["word"].str.contains("-", literal=True)
    compounds = frame.filter(hyphenated)
    cleaned, has_sites = word.str.replace_all(f"{ADDRESSES}|{_CONTRACTION}", "."), rules.edition > 2
    if has_sites:
        cleaned = pl.when(word.str.contains(IS_SITE)).then(word).otherwise(cleaned)
    rest = frame.filter(~plain).with_columns(cleaned)
    if "en" in languages:
        joined = word.str.replace_all(_BOUND_PREFIX, "$1$2$3")
        compounds, rest = compounds.with_columns(joined), rest.with_columns(joined)
    compounds = compounds.with_columns(word.str.split("-")).explode("word")
    simple = pl.concat([frame.filter(plain & ~hyphenated), compounds]).with_columns(
        joint=pl.when(first).then(_BY_SPACE).otherwise(_BY_HYPHEN).cast(pl.Int32),
        last=last,
        wanted=word.str.len_bytes() > 1,
    )
    if "uk" in languages:  # There the apostrophe is a letter.
        rest = rest.with_columns(word.str.replace_all(r"(\p{Cyrillic})'([яюєї])", "${1}ʼ$2"))
    if "tr" in languages:  # There it sets off a name's ending.
        rest = rest.with_columns(word.str.replace_all(r"(\w)'\p{L}+", "$1."))
    if SCRIPTS.keys() & languages:
        marked = segmented(rest["word"].to_list(), languages, rules.edition)
        rest = rest.with_columns(word=pl.Series(marked, dtype=pl.String))
    # A piece falls into runs of letters and runs of anything else, which join or part them.
    runs = rf"[{_UNSPACED}][{_UNSPACED}\p{{M}}]*|[{_INNER}--{_UNSPACED}]+|[^{_INNER}]+"
    runs = "|".join([SITE] * has_sites + [TERMS] * has_terms + [runs])
    rest = rest.select("piece", word.str.extract_all(runs)).explode("word").drop_nulls()
    before, inside = word.shift(), pl.col("piece").diff(2) == 0
    joint = (
        pl.when(first)
        .then(_BY_SPACE)
        .when(inside & (before == "-"))
        .then(_BY_HYPHEN)
        .when(inside & (before == CUT))
        .then(_BY_NOTHING)
        .otherwise(0)
    )
    wanted = word.str.contains(r"^\p{L}.")
    if has_terms:
        wanted |= is_led_by_digits(word)
    if "ja" in languages or ("zh" in languages and has_terms):
        wanted |= word.str.contains(r"^\p{Han}")
    if "ko" in languages:
        wanted |= word.str.contains(r"^\p{Hangul}")
    if "ja" in languages:  # Short runs of hiragana are endings.
        wanted &= ~word.str.contains(r"^\p{Hiragana}{1,2}$")
    rest = rest.with_columns(
        joint=joint.cast(pl.Int32),
        last=last,
        wanted=wanted,
    ).filter(word.str.contains(rf"^[{_INNER}]"))
    both = pl.concat([simple, rest]).sort("piece", maintain_order=True)
    return both.with_columns(pl.col("wanted") & (word.str.len_chars() <= _LONGEST_WORD))


def word_keys(words: pl.Series, rules: Rules) -> pl.Series:
    """Return what the spellings of each word have in common: its stem, or its lower case."""
    words = lower_case(words, rules.languages)
    if not rules.stem:
        return words
    stems = stemmer(rules.languages[0])(words.to_list())
    return pl.Series(
        [stem or word for stem, word in zip(stems, words, strict=True)], dtype=pl.String
    )


def _keys(words: pl.Series, rules: Rules, *, given: bool) -> pl.Series:
    """Return each word's key, or null for a stop word. Tokens that were `given` keep hyphens."""
    stop_words = lower_case(pl.Series(rules.stop_words, dtype=pl.String), ())
    if not given and rules.edition > 1:
        words, stop_words = without_hyphens(words), without_hyphens(stop_words)
    keys = word_keys(words, rules) if rules.stem else words.clone()
    return keys.scatter(words.is_in(stop_words.implode()).arg_true(), None)


def _split_lists(lists: pl.Series, wanted: np.ndarray) -> tuple[pl.Series, np.ndarray, np.ndarray]:
    lengths = lists.list.len().fill_null(0).to_numpy() * wanted
    flat = lists.filter(pl.Series(lengths > 0)).explode().fill_null("")
    distinct = flat.unique(maintain_order=True)
    pieces = flat.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.int32)
    pieces = 4 * pieces + 2 * distinct.str.contains("^[A-Z]").to_numpy().astype(np.int32)[pieces]
    return distinct, pieces, np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def _apply(tokenizer: Tokenizer, texts: pl.Series, wanted: np.ndarray) -> pl.Series:
    lists = []
    for text, is_wanted in zip(texts, wanted, strict=True):
        result = tokenizer(text) if is_wanted else []
        tokens = list(result) if hasattr(result, "__iter__") else [result]
        if isinstance(result, str) or not all(isinstance(token, str) for token in tokens):
            raise TopicdriftError(
                f"The tokenizer must return a list of strings, but returned {result!r:.60}."
            )
        lists.append(tokens)
    return pl.Series(lists, dtype=pl.List(pl.String))


def split_pieces(
    texts: Packed, wanted: np.ndarray, *, fold_case: bool
) -> tuple[pl.Series, np.ndarray, np.ndarray]:
    """Return the distinct pieces, every piece of the wanted texts, and each text's start.

    A piece is its index times 4, plus 2 if it begins with an ASCII capital, plus 1 if it lost a
    closing punctuation mark. With `fold_case`, pieces that differ only in the case of ASCII letters
    may be the same.
    """
    data = texts.data
    eights = np.ndarray((len(data) - 7,), "<u8", data, strides=(1,))
    pieces, spelled = np.empty(len(data) // 2, np.int32), np.empty(len(data), np.uint8)
    starts = np.zeros_like(texts.starts)
    n_slots, n_bytes = 1 << min(18, len(data).bit_length()), -1
    fold = _TOP_BITS * np.uint64(fold_case)
    while n_bytes < 0:
        slots, keys = np.zeros(n_slots, np.int32), np.empty((n_slots // 2 + 1, 2), np.uint64)
        n_bytes = _intern(
            data, eights, texts.starts, wanted, fold, slots, keys, spelled, pieces, starts
        )
        n_slots *= 4
    return split_bytes(spelled[:n_bytes], " "), pieces[: starts[-1]], starts


def _replace_pieces(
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


@kernel
def _count_pieces(pieces: np.ndarray, counts: np.ndarray) -> None:
    """Count each distinct piece's uses, and those of them that begin with a capital."""
    for piece in pieces:
        counts[np.uint64(piece >> 2), 0] += 1
        counts[np.uint64(piece >> 2), 1] += piece >> 1 & 1


@subroutine
def _before_space(eight: np.uint64) -> Any:
    """Count the bytes before the first that is white space; 8 if none is."""
    flags = (eight - _ABOVE_SPACE) & ~eight & _TOP_BITS
    return np.int64(trailing_zeros(flags)) >> 3  # type: ignore[call-arg]


@subroutine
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
            capital = _CAPITAL[data[np.uint64(begin)]]
            pieces[np.uint64(n_pieces)] = 4 * (np.int64(number) - 1) + 2 * capital + closed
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
            piece = np.uint64(value >> 2)
            # A stop word is written too, and then written over: that is cheaper than a branch.
            expanded[np.uint64(size)] = table[piece, 0] & (3 * joined - 4)
            for step in range(1, table[piece, 1]):
                expanded[size + step] = tokens[table[piece, 2] + step]
            size += table[piece, 1]
            joined = table[piece, 3] & ~value & 1
        new_starts[text + 1] = size
