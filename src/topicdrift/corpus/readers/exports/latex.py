"""Turn the LaTeX in a reference's fields into plain text."""

import re
from functools import lru_cache

_MACRO = re.compile(
    r"""(?P<accent>\\(?:[`'^"~=.]|[cuvHkrdb](?![A-Za-z]))\s*(?:\{\\?[A-Za-z]\}|\\[ij]\b|[A-Za-z]))"""
    r"|\\(?:url|href|cite[a-z]*|ref|label|begin|end)\{[^{}]*\}"
    r"|(?P<name>\\[A-Za-z]+)(?P<space> *)|\\(?P<sign>(?s:.))|[{}$~]"
)


def plain(latex: str) -> str:
    """Decode macros one by one. Exports leave % and $ bare, at which a LaTeX parser loses text."""
    return " ".join(_MACRO.sub(_replacement, latex).split())


def _replacement(found: re.Match[str]) -> str:
    if found["accent"]:
        return _decoded(found["accent"])
    if found["name"]:
        letter = _decoded(found["name"])
        # A macro that is no single sign is formatting, and its argument stays as text.
        letter = letter if len(letter) == 1 or found["name"][1:].lower() == letter.lower() else ""
        return letter + found["space"] * (not letter.isalpha() or "α" <= letter.lower() <= "ω")
    if found["sign"]:
        return found["sign"] if found["sign"] in "%&#_$" else "" if found["sign"] in "-/" else " "
    return " " if found[0] == "~" else ""


@lru_cache(maxsize=4096)
def _decoded(macro: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    try:
        return str(LatexNodes2Text().latex_to_text(macro))
    except (LookupError, TypeError, AttributeError, ValueError):  # It lacks its arguments.
        return ""
