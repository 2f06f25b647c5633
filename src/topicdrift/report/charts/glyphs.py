"""Find the letters that a PNG or a PDF would show as empty boxes."""

import unicodedata
from functools import cache
from xml.etree import ElementTree

from topicdrift.report.charts.style import CONFIG
from topicdrift.runtime.progress import notice

_IN_NO_FONT = "\U0010fffd"
_NAMED = 8


def lacking_glyphs(svg: str) -> set[str]:
    """The characters of a figure that no installed font has."""
    used = set("".join(ElementTree.fromstring(svg).itertext()))
    visible = (one for one in used if not one.isascii() and one.isprintable())
    return {one for one in visible if _drawn(one) == _drawn(_IN_NO_FONT)}


def announce_lacking(characters: set[str]) -> None:
    if not characters:
        return
    names = (unicodedata.name(one, "").partition(" ")[0] for one in characters if one.isalpha())
    scripts = ", ".join(sorted({name.title() for name in names if name}))
    notice(
        f"No installed font has {' '.join(sorted(characters)[:_NAMED])}"
        f"{f' ({scripts})' * bool(scripts)}, so PNG and PDF figures show boxes in their place. "
        "Install one, such as Noto Sans for that script, and save again. SVG files keep the text."
    )


@cache
def _drawn(character: str) -> bytes:
    import vl_convert

    text = f'<text x="8" y="24" font-size="20" font-family="{CONFIG["font"]}">{character}</text>'
    frame = f'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="32">{text}</svg>'
    return vl_convert.svg_to_png(frame)
