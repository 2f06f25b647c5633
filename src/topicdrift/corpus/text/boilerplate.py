"""Find what a database or a publisher put into a text: placeholders, footers and cut-off links."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from topicdrift.corpus.text.packed_texts import Packed
from topicdrift.corpus.values import NO_VALUE
from topicdrift.runtime.compile import kernel


class _Kind(NamedTuple):
    name: str
    triggers: tuple[str, ...]  # every match holds one, in any case; other texts are not searched
    pattern: str


_ABSTRACT = r"(?:abstract|summary|description)"
_MEDIA = r"(?:media|image|video|audio|sticker|gif|document|contact card|video note)"
_PLACEHOLDERS = (
    rf"no {_ABSTRACT}(?: is)?(?: (?:available|provided|found))?(?: for this [a-z]+)?",
    rf"(?:an )?{_ABSTRACT}(?: is)? (?:not |un)available(?: for this [a-z]+)?",
    r"this (?:article|paper) (?:has no|does not have an) abstract|without abstract",
    rf"{_MEDIA} omitted|this message was deleted|you deleted this message",
    r"medien ausgeschlossen|(?:bild|video|audio|sticker|gif) weggelassen|media weggelaten",
    r"diese nachricht wurde gelöscht|médias omis|media omessi|multimedia omitido|mídia oculta",
)
_IN_BRACKETS = r"(?:deleted|removed)(?: by [a-z]+)?|not available|unavailable"
# A whole line, since a title may have been joined to it.
PLACEHOLDER = (
    rf"(?im)^[ \t\u200e]*(?:[\[(<]?(?:{'|'.join(_PLACEHOLDERS)})\.?[\])>]?"
    rf"|\[ ?(?:{_IN_BRACKETS}) ?\])\.?[ \t\r]*$"
)
# All of a text, or of one of the columns that were joined to make it.
_MISSING = (
    r"(?i:\A\s*(?:#?n/a|na|nan|null|<na>|#name\?|#value!)\s*\z)"
    rf"|(?:\A|\n\n)(?:(?:{'|'.join(NO_VALUE)})(?:\n\n|\z))+"
)
_LONGEST_MISSING_VALUE = 10  # bytes, with some white space

# Unicode classes and word boundaries would make these patterns many times slower.
_END, _CAPITAL = r"(?-u:\b)", "[A-ZÀ-Þ]"
_YEAR = rf"(?:19|20)[0-9][0-9](?:[-–][0-9]{{4}})?{_END}"
# A holder's name is capitalised words with these between them, so prose that follows it is safe.
_LINKING = (
    r"(?:of|and|&amp;|&|the|for|by|on|behalf|part|under|exclusive|licen[cs]ee?|to|an?|published|"
    r"trading as|\(or|their|de|der|für|la|du|y|/|-)"
)
_NAME = rf"(?:(?:{_CAPITAL}\.)+|\(?(?:{_CAPITAL}|[0-9]|author|employer|et al)[^ \t\r\n,.;<]*)"
_NEXT_NAME = rf"(?:,? +(?:{_LINKING},? +)*{_NAME})"
_COMPANY = rf"{_NEXT_NAME}*?,? (?:Ltd|Inc|LLC|B\.V){_END}\.?"
# Any other name must run to the end of its sentence or line, or it may have run into prose.
_FULL_STOP = r"(?:\.(?:[ \t]|(?m:\r?$))|[ \t]*(?m:\r?$)|\.?</?[a-z]+ ?/?>)"
_CLOSE = rf"(?:\.(?:com|org))?(?:{_FULL_STOP}|,? [Aa]ll rights reserved\.?)"
_HOLDER = rf"(?:{_COMPANY}|{_NEXT_NAME}+{_CLOSE})"
_SIGN = r"(?:©|Ⓒ|&copy;)"
_COPYRIGHT = r"(?:Crown )?(?:Copyright|COPYRIGHT):?"
# A sign that ends a word, as in "LIWC©", claims nothing.
_CLAIMANT = rf"(?:{_HOLDER}|{_CLOSE})"
_SIGNED = (
    rf"(?:{_COPYRIGHT} ?|(?-u:\B)){_SIGN}"
    rf"(?:(?:{_YEAR}|{_CAPITAL}[^ \r\n,.<]*){_CLAIMANT}|{_HOLDER})"
)
# These are ordinary words too, so they must also start a sentence.
_WORDED = (
    rf"(?:\([cC]\) ?{_YEAR}|{_COPYRIGHT} (?:\([cC]\)|{_YEAR})|Published by Elsevier){_CLAIMANT}"
)
_REST = r"(?:[^.\n]|\.[^ \r\n.])*\.?"  # of a sentence
_TERMS_OF_USE = (
    r"(?:A(?i:ll rights (?:are )?reserved)(?:, including those for [^.\n]*)?"
    r"|Alle Rechte vorbehalten|Tous droits réservés|Todos los derechos reservados"
    rf"|This (?:article|work) is protected by copyright){_FULL_STOP}"
    r"|This (?:(?:article |work )?is an [Oo]pen[ -][Aa]ccess article,? (?:\w+ )?under"
    r"|(?:article|work) is (?:licensed|distributed|published) under (?:a |the terms of the )?"
    rf"Creative Commons){_REST}"
)
# These are footers only when they follow one.
_SEQUELS = (
    _SIGNED,
    _WORDED,
    _TERMS_OF_USE,
    rf"(?:Published by|Publishing services by|Licensee|on behalf of|part of|and){_HOLDER}",
    rf"{_NAME}{_NEXT_NAME}* (?:is )?published by{_HOLDER}",
    rf"(?:No commercial re-use|Re-use permitted|See rights and|For permissions){_REST}",
)
_SEQUEL = rf"(?:[ ,.]*(?:{'|'.join(_SEQUELS)}))*"
_FOOTERS = (
    r"\(Psyc(?i:info) Database Record(?:[^()\n]|\([cC]\)){0,60}(?:\)\.?|\z)",
    r"\[(?i:abstract from (?:author|publisher)|publication abstract)\]",
    r"\(ABSTRACT TRUNCATED[^()\n]*\)|\[\+[0-9]+ chars\]|<This message was edited>",
    r"Copyright of [^\n]{1,200} is the property of [^\n]{1,200} may not be copied"
    rf"(?:[^\n]{{1,700}}\(Copyright applies to all Abstracts\.?\)|{_REST})",
    rf"(?m:^)The post [^\n]+ appeared first on(?:{_NEXT_NAME}+| [a-z0-9-]+)(?:\.[a-z]+)*\.?\s*\z",
    rf"{_SIGNED}{_SEQUEL}",
    rf"(?P<kept>(?m:^)[ \t]*|[.!?)\]>\x22][ \t]+)(?:{_WORDED}|{_TERMS_OF_USE}){_SEQUEL}",
)
_CUT_LINK = rf"{_END}(?:(?:ht|htt|https?:?/?)(?:…|\.\.\.)\s*\z|https?:?/?…|https?:/?\s*\z)"


def _triggers(listed: str) -> tuple[str, ...]:
    return tuple(listed.split("|"))


_KINDS = (
    _Kind(
        "placeholder",
        _triggers(
            "no abstract|no summary|no description|not available|unavailable|an abstract|"
            "without abstract|omitted|deleted|removed|medien aus|weggela|gelöscht|médias omis|"
            "media omessi|media omitido|dia oculta"
        )
        + tuple(form.format(value) for value in NO_VALUE for form in ("\n\n{}", "{}\n\n")),
        f"(?:{PLACEHOLDER})|{_MISSING}",
    ),
    _Kind(
        "footer",
        _triggers(
            "©|Ⓒ|&copy;|copyright|(c)|rights reserved|rights are reserved|rechte vorbehalten|"
            "droits réservés|derechos reservados|access article|creative commons|database record|"
            "[abstract from|abstract]|(abstract truncated| chars]|was edited>|appeared first on|"
            "published by elsevier"
        ),
        "|".join(_FOOTERS),
    ),
    _Kind(
        "cut-off link",
        _triggers("ht…|htt…|ht...|htt...|http"),
        _CUT_LINK,
    ),
)
_FOUND = {"kind": pl.String, "text": pl.String, "count": pl.Int64}

_FOLD = 0x20  # Setting this bit makes capitals small. It confuses a few other bytes too.
_FOLD_FOUR = np.uint32(0x20202020)
_MIXER = np.uint32(0x9E3779B1)
_LONGEST_TRIGGER = 24  # bytes: the texts' padding


def strip_boilerplate(texts: Packed) -> tuple[Packed, pl.DataFrame]:
    """Return the texts without it, and each `kind` and `text` that went, with its `count`."""
    found = [pl.DataFrame(schema=_FOUND)]
    suspects = may_hold(texts, [kind.triggers for kind in _KINDS])
    suspects[0] |= np.diff(texts.starts) <= _LONGEST_MISSING_VALUE
    for kind, suspect in zip(_KINDS, suspects, strict=True):
        if not len(rows := np.flatnonzero(suspect)):  # Even compiling a pattern takes some time.
            continue
        candidates = texts.texts(rows.tolist())
        matches = candidates.str.extract_all(kind.pattern)
        if len(hit := (matches.list.len() > 0).arg_true()):
            gone = matches.explode().drop_nulls().str.replace(r"^[.!?)\]>\x22]?\s+", "")
            gone = gone.str.strip_chars().alias("text")
            counts = gone.value_counts().select(kind=pl.lit(kind.name), text="text", count="count")
            found.append(counts.cast({"count": pl.Int64}))
            stripped = (
                candidates.gather(hit).str.replace_all(kind.pattern, "${kept} ").str.strip_chars()
            )
            texts = texts.replaced(rows[hit.to_numpy()], stripped)
    return texts, pl.concat(found)


def may_hold(texts: Packed, lists: Sequence[Sequence[str]]) -> np.ndarray:
    """Return, by list and text, whether the text may hold one of the list's strings in any case.

    This is a prefilter for regular expressions: one pass, with few false positives and no false
    negatives. A string has 2 to 24 bytes.
    """
    strings = [(at, string.encode()) for at, listed in enumerate(lists) for string in listed]
    spelled = np.zeros((len(strings), _LONGEST_TRIGGER), np.uint8)
    prefixes = np.zeros((2, 1 << 16), np.bool_)
    for row, (_, string) in zip(spelled, strings, strict=True):
        row[: len(string)] = np.frombuffer(string, np.uint8) | _FOLD
        four = int(row[:4].view("<u4")[0])
        if len(string) < 4:
            prefixes[0, four & 0xFFFF] = True
        else:
            prefixes[1, (four * int(_MIXER)) >> 16 & 0xFFFF] = True
    fours = np.ndarray((len(texts.data) - 3,), "<u4", texts.data, strides=(1,))
    list_of = np.array([at for at, _ in strings])
    found = np.zeros((len(lists), len(texts.starts) - 1), np.bool_)
    _search(texts.data, fours, texts.starts, prefixes, spelled, list_of, found)
    return found


@kernel
def _search(
    data: np.ndarray,
    fours: np.ndarray,  # the four bytes from each position of `data`
    starts: np.ndarray,
    prefixes: np.ndarray,  # whether a short string has these two bytes, or another this hash
    spelled: np.ndarray,  # by string: its folded bytes, then zeros
    list_of: np.ndarray,  # by string: its list
    found: np.ndarray,
) -> None:
    pairs, hashes = prefixes[0], prefixes[1]
    for text in range(len(starts) - 1):
        for at in range(starts[text], starts[text + 1]):
            four = np.uint32(fours[np.uint64(at)] | _FOLD_FOUR)
            if pairs[np.uint16(four)] | hashes[np.uint32(four * _MIXER) >> np.uint32(16)]:
                for string in range(len(spelled)):
                    size = 0
                    while (
                        size < _LONGEST_TRIGGER and spelled[string, size] == data[at + size] | _FOLD
                    ):
                        size += 1
                    if size == _LONGEST_TRIGGER or spelled[string, size] == 0:
                        found[list_of[string], text] = True
