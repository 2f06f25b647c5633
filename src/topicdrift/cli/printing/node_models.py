"""A p1 model, a latent space or an exchangeable graph, from the tables of analysis/."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich.cells import cell_len

from topicdrift.cli.printing.figures import right_aligned
from topicdrift.cli.printing.layout import line_width, listed, one_line, padded, say_wrapped
from topicdrift.cli.printing.terminal import say

if TYPE_CHECKING:
    import polars as pl

_MOST_NODES, _MOST_AXES, _MOST_BITS = 10, 3, 40
_NARROWEST_NAME = 12


def print_latent(summary: str, nodes: pl.DataFrame) -> None:
    say_wrapped(summary)
    hidden = [name for name in nodes.columns if name.startswith("position")][_MOST_AXES:]
    best = nodes.filter(status="ok").sort("degree", descending=True, maintain_order=True)
    _print_table("best-connected nodes", best.drop("status", *hidden).head(_MOST_NODES))


def print_p1(summary: str, nodes: pl.DataFrame, coefficients: pl.DataFrame) -> None:
    say_wrapped(summary)
    filled = [own.name for own in coefficients if own.count() or own.name == "estimate"]
    _print_table("term", coefficients.select(filled), decimals=3)
    note = "The intercept has no interval, as its bias can be many times its error."
    if coefficients["low"].count():
        note = f"Low to high is a 95% interval about the estimate less its bias. {note}"
    say()
    say_wrapped(note)
    for name, degree, heading in (
        ("effect", "degree", "largest effects"),
        ("sender", "out_degree", "largest sender effects"),
        ("receiver", "in_degree", "largest receiver effects"),
    ):
        if name in nodes.columns and (known := nodes.drop_nulls(name)).height:
            best = known.sort(name, descending=True, maintain_order=True).head(_MOST_NODES // 2)
            _print_table(heading, best.select("node", degree, name, error=f"{name}_error"))


def print_bits(summary: str, bits: pl.DataFrame) -> None:
    say_wrapped(summary)
    if bits.height:
        say()
        say("bit    nodes  probability  holders with most links to the others", bold=True)
    for bit, n_nodes, probability, members in bits.head(_MOST_BITS).iter_rows():
        lead = f"{bit:>3} {n_nodes:>8,}  {probability:>11.2g}  "
        say((lead + listed(members.split(", "), line_width() - len(lead))).rstrip())
    if bits.height > _MOST_BITS:
        say(f"and {bits.height - _MOST_BITS} more")


def print_outcome(out: Path | None, files: Sequence[str], contents: str) -> None:
    say()
    if out is None:
        say(f"Add --out FOLDER for {contents}.")
    else:
        say(f"Wrote {', '.join(files[:-1])} and {files[-1]} in {out}")


def _print_table(heading: str, table: pl.DataFrame, decimals: int = 2) -> None:
    """The first column holds names, under `heading`, and the others numbers."""
    names = [heading, *table[:, 0]]
    rows = [[_number(value, decimals) for value in row[1:]] for row in table.iter_rows()]
    lines = right_aligned([[name.replace("_", " ") for name in table.columns[1:]], *rows])
    room = max(line_width() - len(lines[0]) - 2, _NARROWEST_NAME)
    width = min(max(cell_len(one_line(name)) for name in names), room)
    say()
    for at, (name, line) in enumerate(zip(names, lines, strict=True)):
        say(f"{padded(name, width)}  {line}", bold=at == 0)


def _number(value: float | None, decimals: int) -> str:
    if value is None:
        return "-"
    return f"{value:,}" if isinstance(value, int) else f"{value:z.{decimals}f}"
