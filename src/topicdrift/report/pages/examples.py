"""The quotations and typical documents that a page shows, within a budget for their text."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from topicdrift.analysis.findings.quotes import (
    distinct,
    has_quotations,
    in_turns,
    passages,
    with_names,
)
from topicdrift.analysis.findings.typical import typical_documents

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_ROWS = 20_000
_TEXT_BYTES = 3_000_000
_SOURCE = ("row", "quoted_for")  # A document has one opening, but a passage for each topic.
_SHOWN = ("period", "share", "score", "quoted", "document")


def example_documents(fitted: Fitted, *, excerpts: bool) -> tuple[list[pl.DataFrame], pl.DataFrame]:
    """For each topic its examples (period, share, score, quoted, document), and the documents
    that they point to (id, group, excerpt). Every active period has at least one example."""
    most = 8 if len(fitted.periods) == 1 else 3
    per_period = max(1, min(most, _ROWS // max(1, int(fitted.active.sum()))))
    typical = _examples(fitted, per_period)
    standing = pl.col("score").rank("ordinal", descending=True).over("topic", "rank")
    excerpt = pl.col("excerpt").cast(pl.String) if excerpts else pl.lit(None, pl.String)
    # Text goes first to each period's best document, and among those to each topic's best.
    documents = (
        typical.sort("rank", standing, "topic")
        .unique(_SOURCE, keep="first", maintain_order=True)
        .with_columns(excerpt=excerpt)
        .select(
            *_SOURCE,
            "id",
            "group",
            pl.when(pl.col("excerpt").str.len_bytes().cum_sum() <= _TEXT_BYTES).then("excerpt"),
        )
    )
    places = documents.select(_SOURCE).with_row_index("document")
    examples = typical.join(places, on=_SOURCE, maintain_order="left")
    by_topic = [
        examples.filter(pl.col("topic") == topic).select(_SHOWN) for topic in range(fitted.n_topics)
    ]
    return by_topic, documents.drop(_SOURCE)


def _examples(fitted: Fitted, per_period: int) -> pl.DataFrame:
    """Each topic's best quotations in each period; where it has none, its typical documents."""
    typical = typical_documents(fitted, per_period).with_columns(quoted=False, quoted_for=-1)
    if not has_quotations(fitted):
        return typical
    found = distinct(passages(fitted, fitted.listed.tolist()), "topic", "period")
    found = in_turns(found, "period").with_columns(
        rank=pl.int_range(1, pl.len() + 1).over("topic", "period")
    )
    quotations = with_names(found.filter(pl.col("rank") <= per_period), fitted).with_columns(
        score=1 + pl.col("share"),  # above any document's
        excerpt="text",
        quoted=True,
        quoted_for="topic",
    )
    # A document that was searched in vain would hardly show the topic in its opening.
    unsearched = pl.col("row") < fitted.snapshot.meta["quoted_from"]
    others = typical.join(quotations, on=["topic", "period"], how="anti", maintain_order="left")
    others = others.with_columns(pl.when(unsearched).then("excerpt"))
    position = pl.col("period").cast(pl.Enum(fitted.periods))
    both = pl.concat([quotations.select(typical.columns), others], how="vertical_relaxed")
    return both.sort("topic", position, "rank")
