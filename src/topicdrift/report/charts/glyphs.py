"""Find the letters that a PNG or a PDF would show as empty boxes, or out of place."""

import unicodedata
from functools import cache
from xml.etree import ElementTree

from topicdrift.report.charts.style import CONFIG
from topicdrift.runtime.progress import notice

_IN_NO_FONT = "\U0010fffd"
_VIRAMA = 9  # its combining class
_NAMED = 8


def undrawable(svg: str) -> set[str]:
    """The characters of a figure that no installed font has, or that would be misplaced."""
    used = set("".join(ElementTree.fromstring(svg).itertext()))
    visible = (one for one in used if not one.isascii() and one.isprintable())
    return {one for one in visible if _lacking(one) or _joining(one)}


def announce_undrawable(characters: set[str]) -> None:
    lacking, joining = (sorted(filter(test, characters)) for test in (_lacking, _joining))
    faults = []
    if lacking:
        faults.append(
            f"No installed font has {' '.join(lacking[:_NAMED])} ({_scripts(lacking)}), so PNG and "
            "PDF figures show boxes in their place. Install such a font, and save again."
        )
    if joining:
        faults.append(f"With any font, PNG and PDF figures may garble {_scripts(joining)} words.")
    if faults:
        notice(f"{' '.join(faults)} SVG files keep the text, for a browser to draw.")


def _lacking(character: str) -> bool:
    return _drawn(character) == _drawn(_IN_NO_FONT)


def _joining(character: str) -> bool:
    """Whether it is a spacing vowel sign or a virama, whose syllables the renderer misplaces."""
    return unicodedata.category(character) == "Mc" or unicodedata.combining(character) == _VIRAMA


def _scripts(characters: list[str]) -> str:
    def script(character: str) -> str:
        lettered = unicodedata.category(character)[0] in "LM"
        return unicodedata.name(character, "other").split()[0].title() if lettered else "symbols"

    return ", ".join(sorted(set(map(script, characters))))


@cache
def _drawn(character: str) -> bytes:
    import vl_convert

    text = f'<text x="8" y="24" font-size="20" font-family="{CONFIG["font"]}">{character}</text>'
    frame = f'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="32">{text}</svg>'
    return vl_convert.svg_to_png(frame)
