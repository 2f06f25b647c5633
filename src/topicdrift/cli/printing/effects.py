"""What `effect` prints: for each term, the topics on which it has the clearest effect."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import polars as pl

from topicdrift.analysis.words.labels import topic_labels
from topicdrift.cli.printing import figures, layout
from topicdrift.cli.printing.terminal import say
from topicdrift.runtime.phrases import counted

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_TOPICS, _TERMS = 10, 12
_LEAST_NAME = 16


def print_effects(fitted: Fitted, table: pl.DataFrame, *, whole: bool) -> None:
    """Print every row under its topic if `whole`, and otherwise the main rows under their term."""
    labels = topic_labels(fitted)
    layout.say_wrapped(
        "Estimates are in percentage points of a document. q corrects each term's p for testing "
        f"{counted(len(fitted.listed), 'topic')}."
    )
    if whole:
        for (topic,), own in table.group_by("topic", maintain_order=True):
            _print_block(f"{topic}  {labels[topic]}", own["term"].to_list(), own.to_dicts())
        return
    # Terms without an error, such as those of fixed effects, come last.
    terms = table.filter(pl.col("term") != "Intercept").partition_by("term") or [table]
    terms.sort(key=lambda own: own["q"].count() == 0)
    for own in terms[:_TERMS]:
        clear = (pl.col("q") < figures.LEVEL).fill_null(False)
        # Beyond the level, size says more than yet smaller q values.
        order = pl.when(clear).then(-pl.col("estimate").abs()).otherwise("p")
        rows = own.sort(order, nulls_last=True, maintain_order=True).head(_TOPICS).to_dicts()
        count = f"q < .05 for {own.filter(clear).height} of {counted(own.height, 'topic')}"
        names = [f"{row['topic']:>3} {labels[row['topic']]}" for row in rows]
        _print_block(f"{own['term'][0]}: {count}", names, rows)
    say()
    hidden = len(terms) - _TERMS
    rest = f"Not shown: {counted(hidden, 'more term')}. " if hidden > 0 else ""
    layout.say_wrapped(f"{rest}--topics prints every term of some topics; --out writes all rows.")


def _print_block(title: str, names: list[str], rows: list[dict[str, Any]]) -> None:
    by_term = {
        term: figures.decimals_for(
            row[end] for row in rows if row["term"] == term for end in ("estimate", "low", "high")
        )
        for term in {row["term"] for row in rows}
    }
    cells = [
        [
            figures.points(row["estimate"], by_term[row["term"]]),
            figures.interval(row["low"], row["high"], by_term[row["term"]]),
            figures.chance(row["p"]),
            figures.chance(row["q"]),
        ]
        for row in rows
    ]
    head, *lines = figures.right_aligned([["estimate", "95% interval", "p", "q"], *cells])
    width = max(layout.line_width() - len(head) - 4, _LEAST_NAME)
    say()
    say(layout.one_line(title), bold=True)
    say(f"  {'':<{width}}  {head}")
    for name, line in zip(names, lines, strict=True):
        indent = len(name) - len(name.lstrip(" "))
        say(f"  {' ' * indent}{layout.padded(name, width - indent)}  {line}")
