"""Documents, word counts and coders' findings on the terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from rich.cells import cell_len

from topicdrift.analysis.findings.quotes import passages
from topicdrift.cli.printing import layout
from topicdrift.cli.printing.terminal import say

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_BAR = 20


def print_documents(fitted: Fitted, table: pl.DataFrame, rows: np.ndarray, *, whole: bool) -> None:
    """Print `table`, which has the first of the chosen `rows`, with `whole` texts or excerpts."""
    if table.is_empty():
        say("No document matches.")
        return
    texts = table["text"] if whole else _excerpts(fitted, table, rows[: table.height])
    for row, text in zip(table.to_dicts(), texts, strict=True):
        period = row["period"] if fitted.catalog.has_time else None
        say(layout.one_line(layout.document(row["id"], period, row["group"])), bold=True)
        if row["topic"] is not None:
            layout.say_wrapped(f"{row['share']:.0%} topic {row['topic']}: {row['label']}", "  ")
        for paragraph in filter(str.strip, (text or "").split("\n\n")):
            layout.say_wrapped(paragraph, "    ")
        say()
    more = " --texts INPUT gives their whole texts." * (not whole)
    layout.say_wrapped(f"Showing {table.height:,} of {len(rows):,}.{more}")


def _excerpts(fitted: Fitted, table: pl.DataFrame, rows: np.ndarray) -> pl.Series:
    """Each document's quotation for its topic, or else its opening."""
    openings = fitted.catalog.documents().select("excerpt").collect()[rows]
    quoted = passages(fitted, table["topic"].drop_nulls().unique().to_list())
    shown = openings.with_columns(table["topic"], row=rows)
    shown = shown.join(quoted, on=["topic", "row"], how="left", maintain_order="left")
    return shown.select(pl.coalesce("text", "excerpt")).to_series()


def print_frequency(table: pl.DataFrame) -> None:
    """Print each word's rows, which are by period or else by group."""
    by = "period" if "period" in table.columns else "group"
    width = min(24, max(map(cell_len, [by, *table[by]])))
    for number, ((word,), rows) in enumerate(table.partition_by("word", as_dict=True).items()):
        if number:
            say()
        say(f"{layout.one_line(word)}: {rows['documents'].sum():,} documents", bold=True)
        say(f"{by:<{width}} {'documents':>9} {'share':>6}  {'':<{_BAR}} 95% CI")
        peak = max(*rows["share"], 1e-300)
        for name, held, share, low, high in rows.select(
            by, "documents", "share", "low", "high"
        ).rows():
            bar = layout.bar(share / peak, _BAR) if held else " " * _BAR
            figures = (
                f"{held:>9,} {layout.percent(share):>6}  {bar} {100 * low:.1f}-{100 * high:.1f}"
            )
            say(f"{layout.padded(name, width)} {figures}")


def print_validation(table: pl.DataFrame, summary: str) -> None:
    """Print the table of `validate`, and then its sentences for the methods paragraph."""

    def share(value: float | None) -> str:
        return "-" if value is None else f"{value:.0%}"

    rows = [["passages", "precision", "95% CI", "intruders", "agree"]]
    for row in table.to_dicts():
        interval = "-" if row["low"] is None else f"{100 * row['low']:.0f}-{100 * row['high']:.0f}"
        figures = (
            share(row["precision"]),
            interval,
            share(row["intruders"]),
            share(row["agreement"]),
        )
        rows.append([str(row["passages"]), *figures])
    heading, *lines = layout.right_aligned(rows)
    width = layout.line_width() - len(heading) - 7
    say(f"{'id':>4}  {'topic':<{width}} {heading}", bold=True)
    for topic, label, line in zip(table["topic"], table["label"], lines, strict=True):
        say(f"{topic:>4}  {layout.padded(label, width)} {line}")
    say()
    layout.say_wrapped(summary)
