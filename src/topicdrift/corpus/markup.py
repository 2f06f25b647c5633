"""Remove from texts what is not prose: tags, entities, LaTeX, links and handles."""

import html

import polars as pl

_ENTITY = r"&(?:amp;)*(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});"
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
    ("_x00", r"_x00[0-9A-F]{2}_", " "),  # Excel's escape for control characters
    ("\n", r"(\p{Ll})[-\u00ad\u2010][ \t]*\r?\n[ \t]*(\p{Ll})", "$1$2"),  # hyphenated line break
)
# These never hold white space, so they are removed from distinct pieces, which is far less work.
ADDRESSES = (
    r"(?:https?://|ftp://|www\.|doi:|mailto:)[!-~]*"
    r"|[a-z0-9._+-]*@[a-z0-9_]+(?:[.@-][a-z0-9_]+)*"
    r"|(?-u:\b)(?:[a-z0-9-]+\.)+(?:(?:com|org|net|edu|gov|io)(?-u:\b)|[a-z]{2}/)(?:[/.]?[!-~]*)"
    r"|^/?u/[a-z0-9_-]{3,}"
)


def strip_markup(texts: pl.Series) -> pl.Series:
    """Return the texts without the markup that can span white space."""
    entities = texts.filter(texts.str.contains("&", literal=True)).str.extract_all(_ENTITY)
    found = entities.explode().drop_nulls().unique().sort().to_list()
    if found:
        texts = texts.str.replace_many(
            found, [_unescape(entity) for entity in found], leftmost=True
        )
    present = {trigger: True for trigger, _, _ in _SPANNING}
    for trigger in present:
        present[trigger] = bool(texts.str.contains(trigger, literal=True).any())
    for trigger, pattern, replacement in _SPANNING:
        if present[trigger]:
            texts = texts.str.replace_all(pattern, replacement)
    return texts


def _unescape(entity: str) -> str:
    inner = entity[1:]
    while inner.startswith("amp;") and inner != "amp;":
        inner = inner[4:]
    return html.unescape(f"&{inner}")
