"""Remove from texts what is not prose: tags, entities, LaTeX, links, handles and hyphenation."""

import re

import numpy as np
import polars as pl

from topicdrift.corpus.text.entities import unescaped
from topicdrift.corpus.text.packed_texts import Packed
from topicdrift.corpus.text.rules import Rules
from topicdrift.corpus.text.terms import DOMAINS
from topicdrift.runtime.compile import kernel

_ATTRIBUTE = r"""\s+[\w:.-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s<>"']+)"""
_FLAG = r"\s+(?:async|defer|controls|allowfullscreen|checked|disabled|hidden|nowrap|selected)"
# Each pattern is tried only on texts that hold its trigger.
_SPANNING = (
    ("<", r"(?is)<script\b.*?</script\s*>|<style\b.*?</style\s*>|<!--.*?-->", " "),
    # "x<y and y>z" is no tag, since attributes have values.
    ("<", rf"</?[A-Za-z][\w:-]*(?:{_ATTRIBUTE}|{_FLAG})*\s*/?>|<[!?](?i:doctype|xml)[^<>]*>", " "),
    ("<", r"<!\[CDATA\[|<U\+[0-9A-Fa-f]+>", " "),
    ("[/", r"(?i)\[/?(?:b|i|u|url|img|quote|code|size|color|font|list)(?:=[^\]]*)?\]", " "),
    ("\\", r"\\(?:cite\w*|ref|eqref|label|url|href|begin|end)\*?(?:\[[^\]]*\])*\{[^{}]*\}", " "),
    ("\\", r"""\\['"`^~]\{?([A-Za-z])\}?""", "$1"),
    # A line break that was escaped once too often, unless it begins a LaTeX command.
    ("\\", r"\\(?:newline|noindent|text[a-z]*|times|tt|tau|theta|tilde|right\w*|rm|rho)\b", " "),
    ("\\", r"\\[nrt]|\\u[0-9a-fA-F]{4}|\\x[0-9a-f]{2}|\\[A-Za-z]+", " "),
    ("\x1b", r"\x1b\[[0-9;]*[A-Za-z]", ""),  # a terminal's colours
    ("_x00", r"_x00[0-9A-F]{2}_", " "),  # Excel's escape for control characters
)
_WEB_PAGE = re.compile(rb"<(?i:/(?:p|div|li|td|h[1-6]|body|a|span|em|strong)|br ?/?)>")
_BLOCK_TAG = r"(?i)</?(?:p|div|li|tr|h[1-6]|title|blockquote)\b"
_INLINE_TAG = r"(?i)</?(?:a|b|i|u|span|em|strong)(?:\s[^<>]*)?>"
# These never hold white space, so they are removed from distinct pieces, which is far less work.
ADDRESSES = (
    r"(?:https?://|ftp://|www\.|doi:|mailto:)[!-~]*"
    r"|[a-z0-9._+-]*@[a-z0-9_]+(?:[.@-][a-z0-9_]+)*"
    rf"|(?-u:\b)(?:[a-z0-9-]+\.)+(?:(?:{DOMAINS})(?-u:\b)|[a-z]{{2}}/)(?:[/.]?[!-~]*)"
    r"|^/?u/[a-z0-9_-]{3,}"
)

_BROKEN_IN_EDITION_1 = r"(\p{Ll})[-\u00ad] ?\r?\n[ \t]*(\p{Ll})"
_HYPHENS = r"-\u2010¬⸗"  # The last two come from scans and from Fraktur.
_BREAK = r"[ \t]*\r?\n(?:[ \t]*\r?\n)?[ \t]*"
# After these, a hyphen stands for the end of a later word, as in "Umwelt- und Klimaschutz".
_CONJUNCTIONS = "und|oder|bzw|beziehungsweise|sowie|and|och|og|eller"
# In other languages these are common last syllables.
_CONJUNCTIONS_BY_LANGUAGE = {"de": "bis|als|noch", "en": "or", "fi": "tai|sekä", "nl": "en|of|tot"}


def strip_markup(texts: Packed, rules: Rules) -> Packed:
    """Return the texts without the markup that can span white space."""
    suspect = np.zeros(len(texts.starts) - 1, np.bool_)
    _find_suspects(texts.data, texts.starts, suspect)
    rows = np.flatnonzero(suspect)
    return texts.replaced(rows, _strip(texts.texts(rows.tolist()), rules)) if len(rows) else texts


def as_displayed(texts: Packed, rules: Rules) -> Packed:
    """Return web pages as their paragraphs of prose. Other texts stay, though they name a tag."""
    places = [found.start() for found in _WEB_PAGE.finditer(texts.data.data)]
    rows = np.unique(np.searchsorted(texts.starts, places, side="right") - 1)
    if not len(rows):
        return texts
    pages = texts.texts(rows.tolist()).str.replace_all(_BLOCK_TAG, "\n\n$0")
    return texts.replaced(rows, _strip(pages.str.replace_all(_INLINE_TAG, ""), rules))


@kernel
def _find_suspects(data: np.ndarray, starts: np.ndarray, suspect: np.ndarray) -> None:
    """Mark the texts that hold an entity or a trigger, so that the rest skip the patterns."""
    for text in range(len(suspect)):
        found = False
        for index in range(starts[text], starts[text + 1]):
            at = np.uint64(index)
            byte, second, third = data[at], data[at + np.uint64(1)], data[at + np.uint64(2)]
            found |= (byte == 60) | (byte == 38) | (byte == 92) | (byte == 27)  # < & \ escape
            found |= ((byte == 91) & (second == 47)) | ((byte == 95) & (second == 120))  # [/ _x
            line_end = (second < 32) | ((second == 32) & (third <= 32))
            # The last byte of each kind of hyphen.
            hyphen = (byte == 45) | (byte == 0xAD) | (byte == 0xAC) | (byte == 0x90)
            found |= (hyphen | (byte == 0x97)) & line_end
            found |= (byte < 32) & (third == 0xAD)
        suspect[text] = found


def _strip(texts: pl.Series, rules: Rules) -> pl.Series:
    texts = unescaped(texts)
    for trigger, pattern, replacement in _SPANNING:
        rows = texts.str.contains(trigger, literal=True).arg_true()
        if len(rows):
            texts = texts.scatter(rows, texts.gather(rows).str.replace_all(pattern, replacement))
    return _dehyphenate(texts, rules)


def _dehyphenate(texts: pl.Series, rules: Rules) -> pl.Series:
    """Join the words that are broken at a line's end, but leave suspended hyphens."""
    if rules.edition == 1:
        return texts.str.replace_all(_BROKEN_IN_EDITION_1, "$1$2")
    further = [
        _CONJUNCTIONS_BY_LANGUAGE[code]
        for code in rules.languages
        if code in _CONJUNCTIONS_BY_LANGUAGE
    ]
    suspended = rf"[{_HYPHENS}]{_BREAK}((?:{'|'.join([_CONJUNCTIONS, *further])})[\s/]|bzw\.|u\.)"
    broken = rf"(\p{{Ll}})[{_HYPHENS}\u00ad]{_BREAK}(\p{{Ll}})"
    if rules.edition > 2:  # Text from PDF files may have a soft hyphen on a line of its own.
        texts = texts.str.replace_all(r"(\p{L})(?:\s*\n\s*\u00ad\s*|\u00ad\s*\n\s*)(\p{L})", "$1$2")
    return texts.str.replace_all(suspended, "- $1").str.replace_all(broken, "$1$2")
