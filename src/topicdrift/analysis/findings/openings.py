"""What stands in for quotations in format 1, which stored only each document's opening."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from topicdrift.evolution.quote.cues import topic_cues
from topicdrift.evolution.quote.tuning import QUOTE

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_DOCUMENTS, _WORDS = 5_000, 30  # that are searched, and searched for
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u9fff]")


def early_documents(
    fitted: Fitted, topic: int, position: int | None, group: int | None
) -> pl.DataFrame | None:
    """Return row, period, group and share of the texts that were never searched, if any."""
    meta = fitted.snapshot.meta
    first_searched = meta.get("quoted_from", fitted.catalog.n_rows)
    if first_searched == 0 or meta["corpus"]["input"] != "text":
        return None
    found = []
    for part in fitted.mixtures():
        early = (part.rows < first_searched) & (group is None or part.groups == group)
        if position in (None, part.position) and early.any():
            share = part.shares[:, topic].toarray().ravel() * fitted.active[part.position, topic]
            table = pl.DataFrame({"row": part.rows, "group": part.groups, "share": share})
            found.append(table.filter(early).with_columns(period=part.position))
    return pl.concat(found) if found else None


def openings(fitted: Fitted, topic: int, documents: pl.DataFrame) -> pl.DataFrame:
    """Add `text` to those of `documents` whose opening shows the topic, and put the best first."""
    best = documents.filter(pl.col("share") > 0).sort("share", "row", descending=[True, False])
    best = best.head(_DOCUMENTS)
    every = fitted.catalog.documents().select("row", text="excerpt")
    texts = every.filter(pl.col("row").is_in(best["row"].implode())).collect()
    cues = topic_cues(fitted.snapshot)[:, fitted.members(topic)].toarray().max(axis=1)
    shown = [
        pl.col("text").str.contains(_pattern(fitted.catalog.vocabulary[word])) * float(cues[word])
        for word in np.argsort(-cues, kind="stable")[:_WORDS]
    ]
    plain = texts.filter(pl.sum_horizontal(shown) >= QUOTE.least_cues)
    return best.join(plain, on="row", maintain_order="left")


def _pattern(word: str) -> str:
    edge = "" if _UNSPACED.search(word) else r"\b"
    return f"(?i){edge}{pl.escape_regex(word)}{edge}"
