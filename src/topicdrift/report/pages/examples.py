"""The typical documents that a page shows, within a budget for their text."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from topicdrift.analysis.findings.typical import typical_documents

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_ROWS = 20_000
_TEXT_BYTES = 3_000_000


def example_documents(fitted: Fitted, *, excerpts: bool) -> tuple[list[pl.DataFrame], pl.DataFrame]:
    """For each topic its examples (period, share, score, document), and the documents that
    they point to (id, group, excerpt). Every active period has at least one example."""
    most = 8 if len(fitted.periods) == 1 else 3
    per_period = max(1, min(most, _ROWS // max(1, int(fitted.active.sum()))))
    typical = typical_documents(fitted, per_period)
    standing = pl.col("score").rank("ordinal", descending=True).over("topic", "rank")
    excerpt = pl.col("excerpt").cast(pl.String) if excerpts else pl.lit(None, pl.String)
    # Text goes first to each period's best document, and among those to each topic's best.
    documents = (
        typical.sort("rank", standing, "topic")
        .unique("row", keep="first", maintain_order=True)
        .with_columns(excerpt=excerpt)
        .select(
            "row",
            "id",
            "group",
            pl.when(pl.col("excerpt").str.len_bytes().cum_sum() <= _TEXT_BYTES).then("excerpt"),
        )
    )
    places = documents.select("row").with_row_index("document")
    examples = typical.join(places, on="row", maintain_order="left")
    by_topic = [
        examples.filter(pl.col("topic") == topic).select("period", "share", "score", "document")
        for topic in range(fitted.n_topics)
    ]
    return by_topic, documents.drop("row")
