"""Decide which columns of an edge list hold the ends, the weight, sign, time and direction."""

import re
from collections.abc import Iterable, Sequence

import polars as pl

from topicdrift.graph.readers.options import ARROWS, ONE_WAY, TRUTH, Declared, Options
from topicdrift.graph.readers.signs import OPINION, holds_signs, opinions
from topicdrift.graph.readers.weights import are_numbers, kind_of_times, present, rises_like_a_clock
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

_SAMPLE_ROWS = 1000
_USUAL = {
    "source": ("source", "from", "src", "sender", "citing", "node1", "fromnodeid", "u"),
    "target": ("target", "to", "dst", "receiver", "recipient", "cited", "node2", "tonodeid", "v"),
    "weight": ("weight", "weights", "count", "counts", "value", "n"),
}
_SPELLED_OUT = {  # as in "Source ID", from_node or SrcNId
    "source": re.compile(r"(source|from|src)[ _.]?(node|n)?[ _.]?(id|name)?|node[ _.]1"),
    "target": re.compile(r"(target|to|dst)[ _.]?(node|n)?[ _.]?(id|name)?|node[ _.]2"),
}


def column_roles(
    table: pl.DataFrame, header: bool, declared: Declared, options: Options
) -> dict[str, str]:
    """Map each role to its column. Only the source and the target are sure to have one."""
    roles = _asked(table.columns, options)

    def free() -> list[str]:
        return [name for name in table.columns if name not in roles.values()]

    for role, among in [(role, free()) for role in ("source", "target", "weight")]:
        if role not in roles and (name := _usual_column(among, role)):
            roles[role] = name
    if direction := next((name for name in free() if _holds_directions(table[name])), None):
        roles["direction"] = direction
    if header and "source" not in roles and [n.lower() for n in free()[:2]] == ["id", "label"]:
        raise TopicdriftError(
            "This is a table of nodes, with the columns Id and Label. Give the table of edges, or "
            "name the --source and --target."
        )
    for role in ("source", "target"):
        if role not in roles:
            choices = [name for name in free() if not (header and _is_index(table, name))]
            if not choices:
                raise TopicdriftError(f"The edge list has no column left for the {role}.")
            roles[role] = choices[0]
    if declared.konect == "change" and "change" in free():
        roles["change"] = "change"
    elif not header and "weight" not in roles and _holds_weights(table, free(), declared):
        roles["weight"] = free()[0]
    if named := list(filter(OPINION.fullmatch, free())):
        roles["sign"] = max(named, key=lambda name: (opinions(table[name]) < 0).any())
    elif len(free()) == 1 and holds_signs(table[free()[0]]):
        roles["sign"] = free()[0]
    if not header and options.source is None and table.width > 2:
        _doubt_the_first_column(table, roles)
    if free() or "direction" in roles or ("weight" in roles and options.weight is None):
        used = ", ".join(f"{role} {name!r}" for role, name in roles.items())
        unused = f"; not used: {', '.join(map(repr, free()))}" if free() else ""
        notice(f"Columns: {used}{unused}.")
    return roles


def names_both_ends(names: Sequence[str | None]) -> bool:
    plain = [name.strip().lower() for name in names if name]
    return all(
        any(name in _USUAL[role] or pattern.fullmatch(name) for name in plain)
        for role, pattern in _SPELLED_OUT.items()
    )


def is_header(fields: Sequence[str | None], asked: Iterable[str]) -> bool:
    """Say whether a row has the names that the user asked for, or the usual ones."""
    return names_both_ends(fields) or bool(asked and set(asked) <= set(fields))


def _usual_column(names: Sequence[str], role: str) -> str | None:
    """Return the first of `names` that is usual for the source, the target or the weight."""
    found = [name for name in names if name.strip().lower() in _USUAL[role]]
    if not found and names_both_ends(names) and role in _SPELLED_OUT:
        found = [name for name in names if _SPELLED_OUT[role].fullmatch(name.strip().lower())]
    return found[0] if found else None


def _asked(names: list[str], options: Options) -> dict[str, str]:
    roles = {}
    for role in ("source", "target", "weight", "time"):
        wanted = getattr(options, role)
        if isinstance(wanted, str | int):
            roles[role] = _find(names, role, str(wanted))
        elif wanted is not None and role != "time":
            raise TopicdriftError(f"{role} must name a column, not {wanted!r:.60}.")
    if len(set(roles.values())) < len(roles):
        raise TopicdriftError(f"One column cannot serve twice: {roles}.")
    return roles


def _find(names: list[str], role: str, wanted: str) -> str:
    if wanted in names:
        return wanted
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    if len(alike := [name for name in names if name.strip().lower() == wanted.lower()]) == 1:
        return alike[0]
    listed = ", ".join(map(repr, names))
    raise TopicdriftError(f"{role} (--{role}) {wanted!r} is not a column. There are {listed}.")


def _is_index(table: pl.DataFrame, name: str) -> bool:
    """Recognise the row numbers that pandas and R write under no name."""
    unnamed = name == table.columns[0] and name in ("1", "", "Unnamed: 0") and table.width > 2
    return unnamed and table[name].is_unique().all() and are_numbers(table[name]).all()


def _holds_directions(column: pl.Series) -> bool:
    """Recognise Gephi's Type and arrows by their values, and true or false by the name directed."""
    words = present(column.drop_nulls().head(_SAMPLE_ROWS)).str.to_lowercase()
    if column.name.lower() == "directed":
        return len(words) > 0 and words.is_in([*TRUTH, *ONE_WAY]).all()
    if column.name.lower() != "type" and words.eq("mutual").all():
        return False
    return 2 * words.is_in([*ONE_WAY, *ARROWS]).sum() > len(words)


def _holds_weights(table: pl.DataFrame, free: list[str], declared: Declared) -> bool:
    """Judge the first free column, in a list with no header row."""
    if not free or 2 * are_numbers(table[free[0]]).sum() <= len(present(table[free[0]])):
        return False
    name, column, position = free[0], table[free[0]], table.columns.index(free[0]) + 1
    commented = not all(map(str.isdecimal, table.columns))
    if commented and (position != 3 or name.lower().startswith(("time", "date"))):
        return False  # A comment names it otherwise.
    if OPINION.fullmatch(name):
        if name.lower() == "sign" or not (opinions(column) > 0).all():
            return False
        notice(
            f"Column {position} holds ratings. They are used as weights: the higher, the closer."
        )
        return True
    if not declared.konect and (kind := kind_of_times(column)):
        notice(
            f"Column {position} looks like {kind} ({column[0]}), so it is not used as weights. "
            f"--time {position} follows the blocks through time, and --weight {position} weighs "
            "the edges by it."
        )
        return False
    if not declared.konect and rises_like_a_clock(column):
        notice(
            f"Column {position} is used as weights, but it rises from row to row as times do. "
            f"If it holds times, use --time {position}."
        )
    return True


def _doubt_the_first_column(table: pl.DataFrame, roles: dict[str, str]) -> None:
    """Logs of contacts often begin with the time."""
    first, second = table[:_SAMPLE_ROWS, :2]
    kind = kind_of_times(first)
    if kind and roles["source"] == first.name and not kind_of_times(second):
        notice(f"Column 1 is read as the source, but looks like {kind}. If so, use --time 1.")
