"""What a stored model knows about its corpus. Quick to import, and reads parts only on demand."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from msgspec.structs import asdict, astuple

from topicdrift.corpus.metadata import CorpusRecord, ShardRecord
from topicdrift.corpus.stored.kept_types import typed
from topicdrift.corpus.stored.reading import Reading
from topicdrift.corpus.stored.shard import Shard, vectors_of
from topicdrift.corpus.text.rules import Tokenizer
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.store.snapshot import Snapshot, as_record

VOCABULARY = "corpus/vocabulary.parquet"  # word, and key: the word's stem or its lower case
WAITING = "corpus/waiting.parquet"  # key, passages: words too rare so far
DISTILLED = "corpus/distilled.npz"  # the static model that stands in for the encoder


class Catalog:
    """A snapshot's corpus."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.record = record = as_record(snapshot.meta["corpus"], CorpusRecord)
        self.groups, self.calendar = record.groups, record.calendar
        self.n_rows, self.n_words = record.n_rows, record.n_words
        self.has_time = self.calendar.unit != "none"

    @cached_property
    def vocabulary(self) -> list[str]:
        return self.snapshot.table(VOCABULARY, columns=["word"])["word"].to_list()

    def shard(self, listed: ShardRecord) -> Shard:
        """Find a shard's file. That verifies its checksum, so ask only for those to be read."""
        vectors = vectors_of(listed.name)
        path = self.snapshot.path(vectors) if vectors in self.snapshot else None
        return Shard(path=self.snapshot.path(listed.name), vectors_path=path, **asdict(listed))

    def shards(self, period: int | None = None) -> list[Shard]:
        """List the shards of all batches by period, or only those of the period with this key."""
        listed = sorted(self.record.shards, key=lambda shard: shard.period)
        if period is None:
            return list(map(self.shard, listed))
        near = (shard for shard in listed if shard.period <= period <= shard.sections()[-1][0])
        return [
            own for shard in near for own in self.shard(shard).by_period() if own.period == period
        ]

    def sections(self) -> np.ndarray:
        """Return a row each of keys, documents, passages and tokens: of each shard's periods."""
        rows = [section for shard in self.record.shards for section in shard.sections()]
        return np.array(rows, np.int64).reshape(-1, 4).T

    def homes(self, keys: np.ndarray) -> np.ndarray:
        """Return for each key the first of the periods that are stored with it, or else itself."""
        homes = keys.copy()
        for shard in self.record.shards:
            if shard.periods:
                homes[(keys >= shard.period) & (keys <= shard.periods[-1][0])] = shard.period
        return homes

    def period_keys(self) -> list[int]:
        """List the keys of the periods that have documents, without reading any shard."""
        return np.unique(self.sections()[0]).tolist()

    def partly_covered(self) -> set[int]:
        """Return the first and the last period's key if the dates span only part of it."""
        extent = self.record.extent
        return self.calendar.partly_covered(*astuple(extent)) if extent else set()

    def reading(self, tokenizer: Tokenizer | None = None, embeddings: Any = None) -> Reading:
        """Return the stored settings. The user's own code is not stored, so it is passed again."""
        if embeddings is not None and not (self.record.vectors and self.record.vectors.probe):
            raise TopicdriftError("This model was fitted without embeddings, so it takes none.")
        if tokenizer is not None and self.record.reading.tokenizer is None:
            raise TopicdriftError("This model was fitted without a tokenizer, so it takes none.")
        stored = replace(Reading(**asdict(self.record.reading)), tokenizer=tokenizer)
        return stored if embeddings is None else replace(stored, embeddings=embeddings)

    def documents(self) -> pl.LazyFrame:
        """Return row, id, period, group, status, length and excerpt of every row, in order."""
        return self.scan("documents")

    def copies(self) -> pl.DataFrame:
        """Return each `row` that was not counted as it repeats a text, and its `original` row."""
        none = pl.DataFrame(schema={"row": pl.Int64, "original": pl.Int64})
        return pl.concat([none, *map(self.snapshot.table, self.parts("copies"))])

    def signatures(self) -> list[np.ndarray]:
        """Return each batch's MinHash signatures, by which later copies of its texts are known."""
        return [self.snapshot.arrays(name)["minima"] for name in self.parts("signatures")]

    def dates(self) -> pl.LazyFrame:
        """Return every row's `point` on the calendar's axis, and its `date` as text."""
        return self.scan("dates")

    def capitalised(self) -> np.ndarray:
        """Return the share of each word's uses that begin with a capital, which marks names."""
        counts = np.zeros((2, self.n_words))
        for name in self.parts("capitals"):
            batch = self.snapshot.arrays(name)["counts"]
            counts[:, : batch.shape[1]] += batch
        capitals, uses = counts
        # A word that only follows others, as in "al-Qaeda", is as likely a name as not.
        return np.asarray((capitals + 0.25 * capitals.any()) / (uses + 0.5))

    @cached_property
    def language_counts(self) -> dict[str, np.ndarray]:
        """Each word's uses in a sample of each language's texts, if the model has embeddings."""
        counts: dict[str, np.ndarray] = {}
        for name in self.parts("languages"):
            for code, uses in self.snapshot.arrays(name).items():
                counts.setdefault(code, np.zeros(self.n_words))[: len(uses)] += uses
        return counts

    def kept(self) -> pl.DataFrame:
        """Return `row` and the kept columns, for every row in order. Missing values are null."""
        row, *columns = self.kept_texts()
        as_text = self.record.kept_as_text
        values = [typed(texts, as_text=texts.name in as_text) for texts in columns]
        return pl.DataFrame([row, *values])

    def kept_texts(self) -> pl.DataFrame:
        """Return the same table with the values as they were written."""
        rows = pl.int_range(self.n_rows, dtype=pl.Int64, eager=True).alias("row")
        parts = [self.snapshot.table(name) for name in self.parts("kept")]
        if not parts:
            return rows.to_frame()
        # Once a model keeps a column every batch has a part, so only the first rows can lack one.
        before = rows.head(self.n_rows - sum(map(len, parts))).to_frame()
        return pl.concat([before, *parts], how="diagonal")

    def phrases(self) -> pl.DataFrame:
        """Return pairs of words that often stand together, the commonest first."""
        schema = {"first": pl.Int32, "second": pl.Int32, "text": pl.String, "count": pl.Int64}
        tables = [pl.DataFrame(schema=schema), *map(self.snapshot.table, self.parts("phrases"))]
        return (
            pl.concat(tables)
            .group_by("first", "second")
            .agg(pl.col("text").first(), pl.col("count").sum())
            .sort("count", "first", "second", descending=[True, False, False])
        )

    def scan(self, kind: str) -> pl.LazyFrame:
        """Read every batch's tables of one kind as one."""
        paths = [self.snapshot.path(name) for name in self.parts(kind)]
        return pl.scan_parquet(paths, glob=False, hive_partitioning=False)

    def parts(self, kind: str) -> list[str]:
        """Name every batch's parts of one kind, oldest first."""
        names = [name.split("/") for name in self.snapshot.names("corpus/")]
        found = [name for name in names if len(name) == 3 and name[2].startswith(kind)]
        return ["/".join(name) for name in sorted(found, key=lambda name: int(name[1]))]
