"""What the commands on graphs print."""

from collections.abc import Sequence
from math import floor, log10
from pathlib import Path
from typing import Any

import polars as pl
from rich.cells import cell_len

from topicdrift.cli.printing.layout import (
    line_width,
    listed,
    one_line,
    p_value,
    padded,
    percent,
    right_aligned,
    say_wrapped,
)
from topicdrift.cli.printing.terminal import say, say_heading
from topicdrift.graph import ERGM
from topicdrift.runtime.progress import counted, in_prose

_MAX_NODES, _MAX_AXES, _MAX_LINES = 10, 3, 40
_MIN_NAME = 12  # columns


def print_blocks(summary: str, tables: dict[str, pl.DataFrame]) -> None:
    table, timed = tables["blocks"], "events" in tables
    naming = "words" if "words" in table.columns else "members"
    say_wrapped(summary)
    say()
    middle = "periods" if timed else "density   inside"
    say(
        f"block    nodes  {middle}  {'best-connected nodes' if naming == 'members' else naming}",
        bold=True,
    )
    for row in table.head(_MAX_LINES).iter_rows(named=True):
        middle = (
            f"{row['periods']:>7}"
            if timed
            else f"{row['density']:>7.2g}  {percent(row['inside']):>7}"
        )
        lead = f"{row['block']:>5} {row['nodes']:>8,}  {middle}  "
        say(lead + listed((row[naming] or "").split(", "), line_width() - len(lead)))
    if table.height > _MAX_LINES:
        say(f"and {table.height - _MAX_LINES:,} more blocks")
    if timed:
        say()
        changes = tables["events"].group_by("period", "event", maintain_order=True).agg("block")
        for period, event, ids in changes.tail(_MAX_LINES).iter_rows():
            say_wrapped(", ".join(map(str, ids)), f"{period}  {event:<8}  ")
        if changes.height > _MAX_LINES:
            say(f"These are the latest {_MAX_LINES} of {changes.height:,} lines of events.")
        if changes.is_empty():
            say("No block was born, fell dormant or returned.")


def print_link_scores(table: pl.DataFrame) -> None:
    say(f"{'model':<14}{'AUC':>5}  {'error':>5}  {'log loss':>9}  {'error':>8}", bold=True)
    for name, auc, auc_error, loss, loss_error, note in table.iter_rows():
        if note is not None:
            say_wrapped(f"Not scored. {note}", f"{name:<14}")
        else:
            losses = "" if loss is None else f"  {loss:>#9.4g}  {loss_error:>#8.2g}"
            say(f"{name:<14}{auc:.3f}  {auc_error:.3f}{losses}")
    say()
    say_wrapped(
        "AUC is the chance that a held-out link outranks a non-link: higher is better. Log loss "
        "also judges the probabilities themselves: lower is better. Where models are within about "
        "two standard errors, see whether another --seed changes their order."
    )


def print_coefficients(model: ERGM) -> None:
    network, table = model._network, model.coefficients()
    noise = (table["mc_error"] / table["error"]).to_numpy().max()
    edges = counted(network.n_edges, "directed edge" if network.directed else "undirected edge")
    isolates = counted(len(network.nodes) - len(network.linked), "isolate")
    modes = ""
    if (sides := network.sides) is not None:
        modes = (
            f"Two-mode: only the {(~sides).sum():,} × {sides.sum():,} pairs between the sides can "
            "link. "
        )
    say_wrapped(
        f"{counted(len(network.nodes), 'node')}, with {isolates}, and {edges}. {modes}"
        + (
            f"Monte Carlo maximum likelihood: simulation error is up to {noise:.1%} of a standard "
            "error, and is included."
            if noise
            else "Exact maximum likelihood."
        )
    )
    cells = [_coefficient_cells(row) for row in table.iter_rows(named=True)]
    _print_rows(["term", *model.terms_], [["estimate", "error", "95% interval", "p"], *cells])
    say()
    if caveat := table["caveat"][0]:
        say_wrapped(caveat)
        say()
    say_wrapped(
        "An estimate is what one more of its term adds to the log odds of a link, given the rest "
        "of the graph."
    )


def print_goodness(table: pl.DataFrame) -> None:
    """Name the values whose observed counts lie outside those of 95% of the simulated graphs."""
    say_heading("Goodness of fit: the graph against 95% of simulated ones")
    for (name,), rows in table.group_by("statistic", maintain_order=True):
        outside = {
            "more": rows.filter(pl.col("observed") > pl.col("high"))["value"],
            "fewer": rows.filter(pl.col("observed") < pl.col("low"))["value"],
        }
        unit = "nodes" if "degree" in name else "edges" if "partners" in name else "pairs"
        verdicts = [
            f"{how} {unit}" + ("" if values.has_nulls() else f" at {_as_ranges(values.to_list())}")
            for how, values in outside.items()
            if len(values)
        ]
        say_wrapped("; ".join(verdicts) or "within their range", f"{name:<17}")


def _coefficient_cells(row: dict[str, Any]) -> list[str]:
    """Show as many digits as give the standard error two, and at least three decimals."""
    decimals = max(1 - floor(log10(row["error"])), 3)
    form = f".{decimals}f" if decimals <= 7 and row["error"] < 1e6 else ".2e"
    interval = f"{row['low']:+{form}} to {row['high']:+{form}}"
    numbers = f"{row['estimate']:+{form}}", f"{row['error']:{form}}"
    return [*numbers, interval, p_value(row["p"])]


def _as_ranges(values: list[int]) -> str:
    """As in 0, 3-5."""
    firsts = [value for value in values if value - 1 not in values]
    lasts = [value for value in values if value + 1 not in values]
    return ", ".join(f"{a}-{b}" if a < b else f"{a}" for a, b in zip(firsts, lasts, strict=True))


def print_latent(summary: str, nodes: pl.DataFrame) -> None:
    say_wrapped(summary)
    hidden = [name for name in nodes.columns if name.startswith("position")][_MAX_AXES:]
    best = nodes.filter(status="ok").sort("degree", descending=True, maintain_order=True)
    _print_table("best-connected nodes", best.drop("status", *hidden).head(_MAX_NODES))


def print_p1(summary: str, nodes: pl.DataFrame, coefficients: pl.DataFrame) -> None:
    say_wrapped(summary)
    filled = [column.name for column in coefficients if column.count() or column.name == "estimate"]
    _print_table("term", coefficients.select(filled), decimals=3)
    note = "The intercept has no interval, as its bias can be many times its standard error."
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
            best = known.sort(name, descending=True, maintain_order=True).head(_MAX_NODES // 2)
            _print_table(heading, best.select("node", degree, name, error=f"{name}_error"))


def print_bits(summary: str, bits: pl.DataFrame) -> None:
    say_wrapped(summary)
    if bits.height:
        say_heading("bit    nodes  probability  holders with most links to the others")
    for bit, n_nodes, probability, members in bits.head(_MAX_LINES).iter_rows():
        lead = f"{bit:>3} {n_nodes:>8,}  {probability:>11.2g}  "
        say((lead + listed(members.split(", "), line_width() - len(lead))).rstrip())
    if bits.height > _MAX_LINES:
        say(f"and {bits.height - _MAX_LINES} more")


def print_outcome(out: Path | None, files: Sequence[str], contents: str) -> None:
    say()
    if out is None:
        say(f"Add --out FOLDER for {contents}.")
    else:
        say(f"Wrote {in_prose(files)} in {out}")


def _print_table(heading: str, table: pl.DataFrame, decimals: int = 2) -> None:
    """The first column holds names, under `heading`, and the others numbers."""
    rows = [[_number(value, decimals) for value in row[1:]] for row in table.iter_rows()]
    columns = [name.replace("_", " ") for name in table.columns[1:]]
    _print_rows([heading, *table[:, 0]], [columns, *rows])


def _print_rows(names: list[str], rows: list[list[str]]) -> None:
    """Print each name, cut to fit, before its row. The first are the header."""
    lines = right_aligned(rows)
    room = max(line_width() - len(lines[0]) - 2, _MIN_NAME)
    width = min(max(cell_len(one_line(name)) for name in names), room)
    say()
    for at, (name, line) in enumerate(zip(names, lines, strict=True)):
        say(f"{padded(name, width)}  {line}", bold=at == 0)


def _number(value: float | None, decimals: int) -> str:
    if value is None:
        return "-"
    return f"{value:,}" if isinstance(value, int) else f"{value:z.{decimals}f}"
