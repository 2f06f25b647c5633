"""Draw the passages that coders judge: of each topic, and some of other topics as decoys.

A topic's sample is systematic, from its passages in order of period and of share. So every period
and every degree of clarity has its due part, and the precision needs no weights.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from topicdrift.analysis.findings.quotes import passages
from topicdrift.evolution.matrices import sum_rows
from topicdrift.runtime.progress import notice
from topicdrift.store.files import read_arrays

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

DECOYS = 1 / 3  # for each of a topic's own passages
_LONGEST = 4_000  # characters


def sampled_passages(
    fitted: Fitted, topics: list[int], n: int, texts: Any, rng: np.random.Generator
) -> tuple[str, pl.DataFrame]:
    """Return what the texts are, as one of `SOURCES`, and the sample: topic, own and text."""
    source, population = _population(fitted, texts is not None)
    population, drawn = population.sort("period", "share", "row"), []
    leading = population["topic"].to_numpy()
    for topic in topics:
        own, others = np.flatnonzero(leading == topic), np.flatnonzero(leading != topic)
        size = min(n, len(own))
        own = own[((np.arange(size) + rng.random()) * len(own) / max(size, 1)).astype(int)]
        decoys = rng.choice(others, min(int(np.ceil(DECOYS * size)), len(others)), replace=False)
        rows = population[rng.permutation(np.append(own, decoys))]
        drawn.append(rows.with_columns(own=pl.col("topic") == topic, topic=topic))
    sample = pl.concat(drawn)
    if source == "passage":
        sample = sample.with_columns(text=_passage_texts(fitted, sample, texts))
    elif source == "opening":
        openings = fitted.catalog.documents().select("excerpt").collect().to_series()
        sample = sample.with_columns(text=openings.gather(sample["row"]))
    return source, sample.select("topic", "own", "text").drop_nulls()


def _population(fitted: Fitted, has_texts: bool) -> tuple[str, pl.DataFrame]:
    """The passages that count for a topic: topic, row, period and share, and their `place` `of`."""
    shards = fitted.catalog.record.shards
    n_extra = sum(shard.n_passages - shard.n_documents for shard in shards)
    if has_texts:
        cut = n_extra and fitted.record.has_profiles
        return "passage", pl.concat(_of_passages(fitted) if cut else _of_documents(fitted))
    if (
        n_extra > sum(shard.n_documents for shard in shards)
        and fitted.record.quoted_from is not None
    ):
        notice(
            "Of long documents the model holds only each topic's clearest quotations, which "
            "flatter it. Give texts (--texts) for a fair sample of all passages."
        )
        return "quotation", passages(fitted, fitted.listed.tolist())
    notice(
        "Coders will see only the documents' openings. Give texts (--texts) for whole passages."
        if fitted.record.quoted_from is not None
        else "The model holds no quotations. Give texts (--texts) for whole passages to code."
    )
    return "opening", pl.concat(_of_documents(fitted))


def _of_documents(fitted: Fitted) -> Iterator[pl.DataFrame]:
    for part in fitted.counted_shares():
        yield _led(part.shares.toarray(), part.rows, part.positions).with_columns(place=0, of=1)


def _of_passages(fitted: Fitted) -> Iterator[pl.DataFrame]:
    # These load the compiler, for which a sheet without texts should not wait.
    from topicdrift.evolution.infer.parts import Divider
    from topicdrift.evolution.split.shards import shard_jobs

    divider = Divider.reading(fitted)
    into = np.array([fitted.curation.owner(topic) for topic in range(fitted.n_topics)])
    for stored in (stored for job in shard_jobs(fitted.as_fitted) for stored in job):
        division = divider.divide(stored.shard, read_arrays(stored.mixtures), stored.alpha)
        shares = sum_rows((division.passage_counted * divider.live).T, into, len(into)).T
        document = division.data.document
        positions = fitted.timeline.positions(division.data.keys)[document]
        place = np.arange(len(document)) - np.searchsorted(document, document)
        table = _led(shares, division.data.rows[document], positions)
        yield table.with_columns(place=place, of=np.bincount(document)[document]).filter(
            division.assigned
        )


def _led(shares: np.ndarray, rows: np.ndarray, positions: np.ndarray) -> pl.DataFrame:
    share = shares.max(axis=1) / shares.sum(axis=1).clip(1e-12)
    table = pl.DataFrame({"topic": shares.argmax(axis=1), "row": rows, "share": share})
    return table.with_columns(period=pl.Series(positions.astype(np.int32)))


def _passage_texts(fitted: Fitted, sample: pl.DataFrame, texts: Any) -> pl.Series:
    from topicdrift.corpus.build.whole_texts import whole_texts
    from topicdrift.corpus.embed.encoder import cut_evenly
    from topicdrift.corpus.text.entities import unescaped
    from topicdrift.corpus.text.markup import as_displayed
    from topicdrift.corpus.text.packed_texts import Packed

    rows, owner = np.unique(sample["row"].to_numpy(), return_inverse=True)
    whole = whole_texts(fitted.catalog, texts, rows)
    shown = as_displayed(Packed.of(whole), fitted.catalog.record.rules(None)).texts(
        range(len(rows))
    )
    read, cut = unescaped(shown).to_list(), list[str | None]()
    for text, place, of in zip(owner.tolist(), sample["place"], sample["of"], strict=True):
        passage = " ".join(cut_evenly(read[text], of)[place].split())
        goes_on = place + 1 < of or len(passage) > _LONGEST
        cut.append("… " * (place > 0) + passage[:_LONGEST] + " …" * goes_on if passage else None)
    return pl.Series(cut, dtype=pl.String)
