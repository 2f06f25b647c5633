"""Passages on the terminal, each under its share and its document's name."""

from __future__ import annotations

from typing import TYPE_CHECKING

from topicdrift.cli.printing import layout
from topicdrift.cli.printing.terminal import say

if TYPE_CHECKING:
    import polars as pl

    from topicdrift.evolution.stored.fitted import Fitted


def print_quotes(fitted: Fitted, table: pl.DataFrame, *, spaced: bool = False) -> None:
    """Print the rows of id, period, group, share and text. A text may be null."""
    for number, row in enumerate(table.to_dicts()):
        if spaced and number:
            say()
        period = row["period"] if fitted.catalog.has_time else None
        heading = layout.document(row["id"], period, row["group"])
        layout.say_wrapped(heading, f"{row['share']:>4.0%}  ")
        if row["text"]:
            layout.say_wrapped(row["text"], " " * 6)
