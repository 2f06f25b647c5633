"""The times of GEXF 1.1 to 1.3, which lie on an element, on its spells or on its values."""

import re
from collections.abc import Iterable
from typing import Any
from xml.etree.ElementTree import Element

TIME_NAMES = ("start", "timestamp", "timestamps", "intervals")


def starts(element: Element) -> list[str]:
    """List when one element appears, as in start="1" or intervals="<[1, 2]; [5, 6]>"."""
    found = [element.get(name, "") for name in ("start", "startopen", "timestamp")]
    found += re.split(r"[,;]", element.get("timestamps", ""))
    found += [interval.split(",")[0] for interval in element.get("intervals", "").split(";")]
    times = (re.sub(r"^(-?\d+)\.0$", r"\1", time.strip("<>[]()\"' \n")) for time in found)
    return [
        time for time in times if time.lower().lstrip("-") not in ("", "inf", "infinity", "empty")
    ]


def appearances(element: Element) -> list[str]:
    """List when a node or an edge appears, by itself or by its spells (slices in GEXF 1.1)."""
    parts = [*element.findall("spells/spell"), *element.findall("slices/slice")]
    return _in_order(time for part in parts or [element] for time in starts(part))


def dated_values(
    edge: Element, weights: list[Element], otherwise: Iterable[list[str]]
) -> list[dict[str, Any]]:
    """Give the start of each appearance of an edge, and its weight then if that changes.

    An edge with no time of its own begins once all that it depends on, `otherwise`, has appeared.
    """
    changes = {time: given.get("value") for given in weights for time in starts(given)}
    times = _in_order([*appearances(edge), *changes])
    times = times or _in_order(time for given in edge.iter("attvalue") for time in starts(given))
    times = times or _in_order(listed[0] for listed in otherwise if listed)[-1:]
    weight = {"weight": changes[_in_order(changes)[0]]} if changes else {}
    dated = []
    for time in times:
        weight = {"weight": changes[time]} if time in changes else weight
        dated.append(dict.fromkeys(TIME_NAMES, time) | weight)
    return dated


def _in_order(times: Iterable[str]) -> list[str]:
    """Times are numbers, or ISO dates, which sort as text."""
    distinct = set(times)
    try:
        return sorted(distinct, key=float)
    except ValueError:
        return sorted(distinct)
