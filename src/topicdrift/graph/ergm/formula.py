"""Read a formula such as "edges + nodematch(party) + gwesp(0.5)". Nothing in it is evaluated."""

import re
from difflib import get_close_matches
from math import isfinite
from typing import NamedTuple

from topicdrift.runtime.errors import TopicdriftError

# Each term's arguments, under R's names and in R's order. The first is required.
_ARGUMENTS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("edges", "mutual", "triangles"), ()),
    "nodematch": ("attr", "diff"),
    **dict.fromkeys(("nodefactor", "nodecov", "absdiff"), ("attr",)),
    **dict.fromkeys(("gwesp", "gwdegree", "gwidegree", "gwodegree"), ("decay", "fixed")),
}
_TRUTH = {"TRUE": True, "True": True, "true": True, "T": True}
_TRUTH |= {"FALSE": False, "False": False, "false": False, "F": False}
_QUOTED = r""""[^"]*"|'[^']*'|`[^`]*`"""
_RESPONSE = re.compile(r"\s*(?:[\w.]+\s*)?~")
_TERM = re.compile(rf"""\s*([\w.]+)\s*(?:\(((?:{_QUOTED}|[^()"'`])*)\)\s*)?(\+|\Z)""")
_ARGUMENT = re.compile(rf"""\s*+(?:(\w+)\s*=)?[\s~]*+((?:{_QUOTED})\s*|[^,="'`]+)(,|\Z)""")
_EXAMPLE = '"edges + nodematch(party) + gwesp(0.5)"'


class Term(NamedTuple):
    """One term. `diff` asks nodematch for a coefficient for each value."""

    name: str
    attribute: str | None = None
    decay: float | None = None
    diff: bool = False

    def __str__(self) -> str:
        if self.decay is not None:
            return f"{self.name}({self.decay:.12g})"
        return self.name if self.attribute is None else f"{self.name}({self.attribute})"


def parse(formula: object) -> list[Term]:
    """Return the terms in their order."""
    if not isinstance(formula, str) or not formula.strip():
        raise TopicdriftError(f"terms must be a text such as {_EXAMPLE}, not {formula!r:.60}.")
    response = _RESPONSE.match(formula)
    at, more = response.end() if response else 0, "+"
    terms: list[Term] = []
    while more:
        if not (found := _TERM.match(formula, at)):
            rest = formula[at:].strip()
            raise TopicdriftError(
                (f"Cannot read the terms from {rest!r:.60} on. " if rest else "A term is missing. ")
                + f"Join terms with +, as in {_EXAMPLE}. Nothing is computed: to transform an "
                "attribute, add a column to the nodes' table."
            )
        term = _term(found[1], (found[2] or "").strip())
        if term in terms:
            raise TopicdriftError(f"The term {term} is given twice.")
        terms.append(term)
        at, more = found.end(), found[3]
    return terms


def _term(name: str, inside: str) -> Term:
    name = "triangles" if name == "triangle" else name
    if name not in _ARGUMENTS:
        close = get_close_matches(name.lower(), _ARGUMENTS, 1, 0.8)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise TopicdriftError(
            f"There is no term {name!r:.60}.{hint} The terms are {', '.join(_ARGUMENTS)}."
        )
    given = _arguments(name, inside)
    if "attr" in _ARGUMENTS[name]:
        if not given.get("attr"):
            raise TopicdriftError(f"{name} needs an attribute of the nodes, as in {name}(age).")
        return Term(name, given["attr"], diff=_truth(name, "diff", given.get("diff", "FALSE")))
    if "decay" in _ARGUMENTS[name]:
        if not _truth(name, "fixed", given.get("fixed", "TRUE")):
            raise TopicdriftError(
                f"The decay of {name} is not estimated. Give one, as in {name}(0.5), and compare "
                "the goodness of fit of a few."
            )
        return Term(name, decay=_decay(name, given.get("decay", "")))
    return Term(name)


def _arguments(name: str, inside: str) -> dict[str, str]:
    """Name the arguments between a term's brackets, and take off their quotes."""
    known, at, more = _ARGUMENTS[name], 0, inside
    given: dict[str, str] = {}
    while more:
        found = _ARGUMENT.match(inside, at)
        key = found and (found[1] or next((own for own in known if own not in given), None))
        if not found or key is None or key not in known or key in given:
            takes = f"takes {' and '.join(known)}" if known else "takes no arguments"
            raise TopicdriftError(f"Cannot read {name}({inside:.60}): {name} {takes}.")
        value = found[2].strip()
        given[key] = value[1:-1] if value[0] in "\"'`" else value
        at, more = found.end(), found[3]
    return given


def _truth(name: str, key: str, text: str) -> bool:
    if text not in _TRUTH:
        raise TopicdriftError(f"In {name}, {key} must be TRUE or FALSE, not {text!r:.60}.")
    return _TRUTH[text]


def _decay(name: str, text: str) -> float:
    if re.fullmatch(r"(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", text) and isfinite(float(text)):
        return float(text)
    instead = f", not {text!r:.60}" if text else ""
    raise TopicdriftError(f"{name} needs a decay of zero or more, as in {name}(0.5){instead}.")
