"""What `trends` prints: the topics that rose and fell most, with their words."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import polars as pl

from topicdrift.cli.printing import figures, layout
from topicdrift.cli.printing.terminal import say
from topicdrift.runtime.phrases import counted

if TYPE_CHECKING:
    from topicdrift.analysis.studies.changes import Window

_TOPICS = 10
_HEAD = ["before", "after", "change", "95% interval", "q"]


def print_changes(table: pl.DataFrame, before: Window, after: Window) -> None:
    for role, window in (("Before: ", before), ("After:  ", after)):
        layout.say_wrapped(f"{window.name} ({counted(window.documents, 'document')})", role)
    clear, change = (pl.col("q") < figures.LEVEL).fill_null(False), pl.col("change")
    kinds = {
        "Rose": clear & (change > 0),
        "Fell": clear & (change < 0),
        "No clear change": ~clear & change.is_not_null(),
        "Not measured in both": change.is_null(),
    }
    decimals = min(figures.decimals_for(table["change"]), 2)
    for title, kind in kinds.items():
        rows = table.filter(kind).sort(change.abs(), descending=True, maintain_order=True)
        if rows.height:
            shown = f", the {_TOPICS} largest changes" if rows.height > _TOPICS else ""
            say()
            say(f"{title}: {counted(rows.height, 'topic')}{shown}", bold=True)
            _print_rows(rows.head(_TOPICS).to_dicts(), decimals)
    say()
    layout.say_wrapped(
        "Changes are in percentage points, and clear if q < .05. Words marked + came, and - went. "
        "--out writes every topic."
    )


def _print_rows(rows: list[dict[str, Any]], decimals: int) -> None:
    cells = [
        [
            *("-" if row[end] is None else layout.percent(row[end]) for end in ("before", "after")),
            figures.points(row["change"], decimals),
            figures.interval(row["low"], row["high"], decimals),
            figures.chance(row["q"]),
        ]
        for row in rows
    ]
    head, *lines = figures.right_aligned([_HEAD, *cells])
    width = max(layout.line_width() - len(head) - 7, 8)
    say(f"  id {'topic':<{width}}  {head}")
    for row, line in zip(rows, lines, strict=True):
        say(f"{row['topic']:>4} {layout.padded(row['label'], width)}  {line}")
        for mark, words in (("+", row["came"]), ("-", row["went"])):
            if words:
                say(f"       {mark} {layout.listed(words.split(', '), layout.line_width() - 9)}")
