"""From a formula such as "edges + nodematch(party) + gwesp(0.5)" to the arrays of its statistics.

Nothing in a formula is evaluated. The terms are those of R's ergm. With EP_k the number of edges
whose ends have k shared partners,

    gwesp(α) = e^α Σ_k (1 − (1 − e^−α)^k) EP_k

and the degree terms have the number of nodes of degree k in its place.

References
----------
- Morris, Handcock and Hunter (2008). Specification of exponential-family random graph models: terms
  and computational aspects. Journal of Statistical Software 24(4).
- Hunter and Handcock (2006). Inference in curved exponential family models for networks. Journal of
  Computational and Graphical Statistics 15.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from math import isfinite
from typing import NamedTuple

import numpy as np

from topicdrift.graph.ergm.sampler import (
    DISTANCE,
    IN_DEGREE,
    MATCH,
    MUTUAL,
    OUT_DEGREE,
    PARTNERS,
    SUM,
    TRIANGLES,
)
from topicdrift.graph.readers.node_table import NodeTable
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

_MOST_LEVELS = 200
# Without directions, a node's edges all count as leaving it.
_GEOMETRIC = {
    "gwesp": PARTNERS,
    "gwdegree": OUT_DEGREE,
    "gwodegree": OUT_DEGREE,
    "gwidegree": IN_DEGREE,
}
_Column = tuple[str, int, np.ndarray]  # a statistic's name, kind and values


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
        unnamed = next((argument for argument in known if argument not in given), None)
        key = found and (found[1] or unnamed)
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


@dataclass(frozen=True)
class Design:
    """The statistics of a model, each with one coefficient. `sampler` explains kinds and values."""

    names: list[str]
    kinds: np.ndarray  # statistics
    values: np.ndarray  # nodes x statistics
    directed: bool
    groupings: np.ndarray  # groupings x nodes: everyone together, then by the matched attributes
    sides: np.ndarray | None = None  # in a two-mode graph, marks the nodes of the second kind

    @property
    def n_nodes(self) -> int:
        return len(self.values)

    @property
    def n_dyads(self) -> int:
        """How many edges there could be."""
        if self.sides is not None:
            return int(self.sides.sum()) * int((~self.sides).sum()) * (1 + self.directed)
        return self.n_nodes * (self.n_nodes - 1) // (1 if self.directed else 2)

    def across(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray | bool:
        """Mark the pairs that the sides allow to link."""
        return True if self.sides is None else self.sides[sources] != self.sides[targets]

    @property
    def independent(self) -> np.ndarray:
        """Mark the statistics under which one pair of nodes says nothing about another."""
        return self.kinds <= MUTUAL

    @property
    def triadic(self) -> bool:
        return bool(np.isin(self.kinds, (TRIANGLES, PARTNERS)).any())

    def only(self, kept: np.ndarray) -> "Design":
        """The model of the marked statistics."""
        names = [name for name, keep in zip(self.names, kept, strict=True) if keep]
        values = np.ascontiguousarray(self.values[:, kept])
        return Design(names, self.kinds[kept], values, self.directed, self.groupings, self.sides)

    def edge_values(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """What edges add by their ends' attributes alone, as statistics x the broadcast shape."""
        added = np.zeros((len(self.kinds), *np.broadcast_shapes(sources.shape, targets.shape)))
        for row, kind, values in zip(added, self.kinds, self.values.T, strict=True):
            if kind == SUM:
                np.add(values[sources], values[targets], out=row)
            elif kind == MATCH:
                row[:] = values[sources] == values[targets]
            elif kind == DISTANCE:
                np.abs(values[sources] - values[targets], out=row)
        return added


def check_two_mode(terms: Sequence[Term], *, one_way: bool) -> None:
    """Refuse what a two-mode graph cannot have. If `one_way`, its edges all leave one side."""
    for term in terms:
        if term.name in ("triangles", "gwesp"):
            raise TopicdriftError(
                f"The graph is two-mode, so it can have no triangle, and {term} has no estimate. "
                "Leave it out."
            )
        if one_way and term.name in ("mutual", "gwidegree", "gwodegree"):
            raise TopicdriftError(
                "The graph is two-mode and its edges all leave one side, so their direction says "
                f"nothing. Leave out {term}; gwdegree describes the degrees."
            )


def build_design(
    terms: Sequence[Term], table: NodeTable, directed: bool, sides: np.ndarray | None = None
) -> Design:
    columns = []
    for term in terms:
        _check_direction(term, directed)
        columns += _columns(term, table)
    names, kinds, values = zip(*columns, strict=True)
    matched = [
        table.categories(t.attribute)[0] for t in terms if t.name == "nodematch" and t.attribute
    ]
    if len(matched) > 1:
        matched.append(np.unique(matched, axis=1, return_inverse=True)[1].ravel())
    groupings = np.array([np.zeros(len(table.nodes)), *matched], np.int64)
    stacked = np.ascontiguousarray(np.column_stack(values), float)
    return Design(list(names), np.array(kinds, np.int64), stacked, directed, groupings, sides)


def _check_direction(term: Term, directed: bool) -> None:
    if directed and term.name == "gwdegree":
        raise TopicdriftError(
            "gwdegree is for undirected graphs, and this one is directed. Use gwidegree for edges "
            "that arrive and gwodegree for those that leave, or directed=False (--undirected)."
        )
    if not directed and term.name in ("mutual", "gwidegree", "gwodegree"):
        other = "leave it out" if term.name == "mutual" else "use gwdegree"
        raise TopicdriftError(
            f"{term.name} is for directed graphs, and this one is read as undirected. If its "
            f"edges have a direction, say directed=True (--directed); if not, {other}."
        )


def _columns(term: Term, table: NodeTable) -> list[_Column]:
    n_nodes = len(table.nodes)
    if term.decay is not None:
        powers = (-np.expm1(-term.decay)) ** np.arange(n_nodes)
        return [(str(term), _GEOMETRIC[term.name], powers)]
    if term.attribute is None:
        kind = {"edges": SUM, "mutual": MUTUAL, "triangles": TRIANGLES}[term.name]
        return [(str(term), kind, np.full(n_nodes, 0.5))]  # Each end gives half an edge.
    if term.name in ("nodecov", "absdiff"):
        kind = SUM if term.name == "nodecov" else DISTANCE
        return [(str(term), kind, table.numbers(term.attribute))]
    codes, levels = table.categories(term.attribute)
    if len(levels) == 1:
        raise TopicdriftError(f"{term} tells no nodes apart: all have the value {levels[0]!r:.60}.")
    if term.name == "nodematch" and not term.diff:
        return [(str(term), MATCH, codes)]
    if len(levels) > _MOST_LEVELS:
        raise TopicdriftError(
            f"{term} would have a coefficient for each of {len(levels):,} values, and the limit "
            f"is {_MOST_LEVELS}. Merge values, or use nodecov or absdiff for a quantity."
        )
    named = [(f"{term}[{level}]", codes == code) for code, level in enumerate(levels)]
    if term.diff:
        return [(name, MATCH, np.where(held, 1.0, np.nan)) for name, held in named]
    return [(name, SUM, held) for name, held in named[1:]]
