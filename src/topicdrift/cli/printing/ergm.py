"""What `ergm` prints: the coefficients, and where simulated graphs differ from the observed one."""

from __future__ import annotations

from math import floor, log10
from typing import TYPE_CHECKING, Any

import polars as pl
from rich.cells import cell_len

from topicdrift.cli.printing import figures, layout
from topicdrift.cli.printing.terminal import say
from topicdrift.runtime.phrases import counted

if TYPE_CHECKING:
    from topicdrift.graph import ERGM

_LEAST_NAME = 16


def print_coefficients(model: ERGM) -> None:
    network, table = model._network, model.coefficients()
    noise = (table["mc_error"] / table["error"]).to_numpy().max()
    edges = counted(network.n_edges, "directed edge" if network.directed else "undirected edge")
    isolates = counted(len(network.nodes) - len(network.linked), "isolate")
    layout.say_wrapped(
        f"{counted(len(network.nodes), 'node')}, with {isolates}, and {edges}. "
        + (
            f"Monte Carlo maximum likelihood: simulation error is up to {noise:.1%} of a standard "
            "error, and is included."
            if noise
            else "Exact maximum likelihood."
        )
    )
    cells = [_cells(row) for row in table.iter_rows(named=True)]
    head, *lines = figures.right_aligned([["estimate", "error", "95% interval", "p"], *cells])
    longest = max(cell_len(layout.one_line(name)) for name in model.terms_)
    width = min(longest, max(layout.line_width() - len(head) - 2, _LEAST_NAME))
    say()
    say(f"{'term':<{width}}  {head}", bold=True)
    for name, line in zip(model.terms_, lines, strict=True):
        say(f"{layout.padded(name, width)}  {line}")
    say()
    layout.say_wrapped(
        "An estimate is what one more of its term adds to the log odds of a link, given the rest "
        "of the graph."
    )


def print_goodness(table: pl.DataFrame) -> None:
    """Name the values whose observed counts lie outside those of 95% of the simulated graphs."""
    say()
    say("The graph beside 95% of simulated ones", bold=True)
    for (name,), own in table.group_by("statistic", maintain_order=True):
        outside = {
            "more": own.filter(pl.col("observed") > pl.col("high"))["value"],
            "fewer": own.filter(pl.col("observed") < pl.col("low"))["value"],
        }
        unit = "nodes" if "degree" in name else "edges" if "partners" in name else "pairs"
        verdicts = [
            f"{how} {unit}" + ("" if values.has_nulls() else f" at {_runs(values.to_list())}")
            for how, values in outside.items()
            if len(values)
        ]
        layout.say_wrapped("; ".join(verdicts) or "within their range", f"{name:<17}")


def _cells(row: dict[str, Any]) -> list[str]:
    """Show as many digits as give the error two, and at least three decimals."""
    decimals = max(1 - floor(log10(row["error"])), 3)
    form = f".{decimals}f" if decimals <= 7 and row["error"] < 1e6 else ".2e"
    interval = f"{row['low']:+{form}} to {row['high']:+{form}}"
    numbers = f"{row['estimate']:+{form}}", f"{row['error']:{form}}"
    return [*numbers, interval, figures.chance(row["p"])]


def _runs(values: list[int]) -> str:
    """As in 0, 3-5."""
    firsts = [value for value in values if value - 1 not in values]
    lasts = [value for value in values if value + 1 not in values]
    return ", ".join(f"{a}-{b}" if a < b else f"{a}" for a, b in zip(firsts, lasts, strict=True))
