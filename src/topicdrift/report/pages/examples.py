"""The quotations and typical documents that a page shows, within a budget for their text."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from topicdrift.analysis.findings.quotes import (
    distinct,
    in_turns,
    passages,
    typical_documents,
    with_names,
)

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_DOCUMENTS = 20_000
_TEXT_BYTES = 8_000_000  # about half as many once packed
_ROW_BYTES = 30  # what a passage takes besides its text
_LARGE = 0.15  # a share whose bar a reader will ask about
_SHOWN = ("id", "period", "group", "share", "quoted", "excerpt", "in_period", "in_group")


def examples(fitted: Fitted, *, excerpts: bool) -> dict[int, pl.DataFrame]:
    """Each listed topic's examples, best first.

    `in_period` and `in_group` are an example's ranks in those. A page without text has the ids of
    typical documents, and a page with text has no example that lacks it.
    """
    most = 8 if len(fitted.periods) == 1 else 3
    per_period = max(1, min(most, _DOCUMENTS // max(1, int(fitted.active.sum()))))
    found = typical_documents(fitted, per_period).with_columns(
        pl.col("excerpt").cast(pl.String), quoted=False, in_period="rank", need="rank"
    )
    found = found.sort("score", descending=True, maintain_order=True)
    found = found.with_columns(in_group=_rank("group"))
    if (quoted_from := fitted.record.quoted_from) is not None:
        quotations = _quotations(fitted, most)
        found = found.join(quotations, on=["topic", "period"], how="anti", maintain_order="left")
        # A document that was searched in vain would hardly show the topic in its opening.
        unsearched = pl.col("row") < quoted_from
        found = found.with_columns(pl.when(unsearched).then("excerpt"))
        both = [table.select("topic", "need", *_SHOWN) for table in (quotations, found)]
        found = pl.concat(both, how="vertical_relaxed")
    # Text goes first to the best of each period and group, and among those to each topic's best.
    spent = (pl.col("excerpt").str.len_bytes() + _ROW_BYTES).cum_sum()
    found = (
        found.with_row_index("place")
        .sort("need", _rank("need"), "topic")
        .with_columns(affordable=(spent <= _TEXT_BYTES).fill_null(False))
        .filter(pl.col("affordable") | ~pl.col("quoted") | (pl.col("in_period") == 1))
        .with_columns(pl.when(pl.col("affordable") & excerpts).then("excerpt"))
        .sort("place")
    )
    if found["excerpt"].count():
        found = found.drop_nulls("excerpt")
    return {topic: found.filter(topic=topic).select(_SHOWN) for topic in fitted.listed.tolist()}


def _quotations(fitted: Fitted, most: int) -> pl.DataFrame:
    """The `most` best of each period and of each group, and the best of each cell.

    A cell in which the topic is large is needed as much as a period's or a group's best.
    """
    found = passages(fitted, fitted.listed.tolist())
    for within in ("period", "group"):
        ranked = in_turns(distinct(found, "topic", within), within)
        ranks = ranked.select("topic", "row", _rank(within).alias(f"in_{within}"))
        found = found.join(ranks, on=["topic", "row"], how="left", maintain_order="left")
    best = pl.min_horizontal("in_period", "in_group")
    leads_cell, is_large = _rank("period", "group") == 1, _cell_shares(fitted, found) >= _LARGE
    need = pl.when(leads_cell & is_large).then(1).when(best <= most).then(best)
    need = need.when(leads_cell).then(most + 1)
    found = found.with_columns(need=need, excerpt="text", quoted=True).drop_nulls("need")
    return with_names(found, fitted)


def _cell_shares(fitted: Fitted, found: pl.DataFrame) -> pl.Series:
    """The share of each passage's topic in its period and group."""
    topic, period, group = found.select("topic", "period", "group").to_numpy().T
    cells = fitted.cells()
    cell = cells.rows_of(period, group)
    return pl.Series(cells.sums[cell, topic] / cells.weights[cell])


def _rank(*within: str) -> pl.Expr:
    return pl.int_range(1, pl.len() + 1).over("topic", *within)
