"""One document that shows a topic, and one of its words, in a period."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from topicdrift.analysis.tables.frames import group_names
from topicdrift.evolution.infer.shard_files import AssignedShard
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.fitted import Mixtures

if TYPE_CHECKING:
    from topicdrift.analysis.findings.census import Census

_CANDIDATES = 200  # documents whose excerpts are searched for the word


@dataclass(frozen=True)
class Instance:
    """A document. `excerpt` is its opening, if the model stores text."""

    id: str
    period: str
    group: str | None
    excerpt: str | None


def instance(census: Census, topic: int, word: int, position: int) -> Instance | None:
    """Of the documents with the word, the one with most of the topic; None if none has it.

    One whose excerpt shows the word is preferred.
    """
    fitted, found = census.fitted, []
    for shard in census.shards(position):
        name = f"{part_names.MIXTURES}{AssignedShard(shard, Path()).stem}.npz"
        part = Mixtures.of(fitted.snapshot.arrays(name), fitted.timeline)
        holds = census.words_held(shard)[:, word].toarray().ravel()
        share = part.shares[:, topic].toarray().ravel()
        found.append(pl.DataFrame({"row": part.rows[holds], "share": share[holds]}))
    best = pl.concat(found).sort("share", "row", descending=[True, False]).head(_CANDIDATES)
    if best.is_empty():
        return None
    catalog = fitted.catalog
    details = catalog.documents().filter(pl.col("row").is_in(best["row"].implode())).collect()
    text = pl.col("excerpt").str.to_lowercase()
    shows = text.str.contains(catalog.vocabulary[word].lower(), literal=True).fill_null(False)
    chosen = (
        best.join(details, on="row", maintain_order="left")
        .sort(shows, descending=True, maintain_order=True)
        .select("id", pl.lit(fitted.periods[position]), group_names(catalog), "excerpt")
    )
    return Instance(*chosen.row(0))
