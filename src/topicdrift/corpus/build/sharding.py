"""The two ways from planned rows to shards: by counting texts, or by slicing a count matrix."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_matrix

from topicdrift.corpus.build.chunks import Chunk
from topicdrift.corpus.build.counting import (
    PASSAGE_TOKENS,
    WHOLE_PERIOD,
    count_chunk,
    count_passages,
)
from topicdrift.corpus.build.near_copies import counted_once
from topicdrift.corpus.build.phrase_holders import write_holders
from topicdrift.corpus.build.shard_files import (
    assign_shards,
    dealt,
    encode_chunk,
    members,
    shard_from_tokens,
    stretches,
)
from topicdrift.corpus.build.vocabulary import Vocabulary
from topicdrift.corpus.metadata import ShardRecord, Size
from topicdrift.corpus.readers.matrices import Counts, numbered_words
from topicdrift.corpus.stored.shard import ShardData, write_shard
from topicdrift.corpus.text.languages import check_language
from topicdrift.corpus.text.phrases import MAX_PHRASES, add_phrases, best_phrases
from topicdrift.corpus.text.rules import Rules
from topicdrift.corpus.text.tokens import word_keys
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.tasks import Workers

_MERGE_EVERY = 8  # chunks


@dataclass
class Sharder:
    """Writes one batch's shards. Arrays are indexed by position in the input."""

    folder: Path
    vocabulary: Vocabulary
    may_grow: bool
    rules: Rules
    workers: Workers
    usable: np.ndarray
    periods: np.ndarray
    groups: np.ndarray
    rows: np.ndarray
    all_below: float = 0  # tokens, up to which no word is too rare
    share_after: float = np.inf  # the key after which thin periods may share shards
    shards: list[ShardRecord] = field(default_factory=list)
    phrases: pl.DataFrame | None = None
    signatures: np.ndarray | None = None
    capitals: np.ndarray | None = None  # as `encode_chunk` counts them

    def from_texts(
        self,
        chunks: list[Chunk],
        held: list[np.ndarray],
        *,
        excerpts: bool,
        causal: bool,
        hold: bool,
    ) -> np.ndarray:
        """Return each row's number of kept tokens. `held` are the model's texts' signatures.

        With `hold`, the chunks keep their texts, which are yet to be quoted or embedded.
        """
        eras = self.periods if causal else np.zeros_like(self.periods)
        weights = np.zeros(len(self.usable), np.int64)
        _, period, sizes = np.unique(
            self.periods[self.usable], return_inverse=True, return_counts=True
        )
        weights[self.usable] = WHOLE_PERIOD // sizes[period]
        jobs = [(c, self.rules, weights[c.rows], eras[c.rows], excerpts) for c in chunks]
        lengths, tally = self._count(chunks, jobs, hold)
        n_words = self._grow(tally, eras, lengths)
        shards = self._assigned(lengths)
        copies = self._copies(chunks, lengths, held, eras)
        lengths = self._encode(chunks, shards, n_words, copies)
        shards[lengths == 0] = -1
        if lengths.any() and np.ptp(self.periods[shards == shards.max()]):
            # The last period had only rare words, so another is the latest and may not share.
            self._encode(chunks, shards := self._assigned(lengths), n_words, copies)
        writes = list(self._shard_jobs(chunks, shards, lengths, n_words, copies))
        for _ in self.workers.map(shard_from_tokens, writes, "Writing counts"):
            pass
        return lengths

    def list_holders(self, chunks: list[Chunk], known: pl.DataFrame | None) -> list[str]:
        """Write which texts hold the batch's or the `known` phrases. Return the files' names."""
        tables = [table.head(MAX_PHRASES) for table in (self.phrases, known) if table is not None]
        pairs = pl.concat(table.select("first", "second") for table in tables).unique()
        listing, pairs = chunks[0].file("vocabulary"), pairs.sort(pl.all())
        names = [f"holders-{chunk.name}.npz" for chunk in chunks]
        jobs = [
            (chunk, listing, pairs.to_numpy(), self.rows[chunk.rows], self.folder / name)
            for chunk, name in zip(chunks, names, strict=True)
        ]
        list(self.workers.map(write_holders, jobs))
        return names

    def from_counts(self, counts: Counts, passage_tokens: int | None) -> np.ndarray:
        """Return each row's number of kept tokens. Without `passage_tokens`, rows stay whole."""
        indices = self._columns(counts)
        n_words = self.vocabulary.words.height
        matrix = counts.matrix
        if not np.array_equal(indices, np.arange(len(indices))):
            known = np.flatnonzero(indices >= 0)
            entries = (np.ones(len(known), np.int32), (known, indices[known]))
            matrix = matrix @ csr_matrix(entries, shape=(len(indices), n_words))
        lengths = np.zeros(matrix.shape[0], np.int64)
        for start in range(0, len(lengths), 50_000):  # Summing converts a copy of the entries.
            rows = slice(start, start + 50_000)
            lengths[rows] = np.asarray(matrix[rows].sum(axis=1, dtype=np.int64)).ravel()
        lengths *= self.usable
        most = passage_tokens or int(lengths.max(initial=1))
        for positions in members(self._assigned(lengths)):
            positions = positions[np.lexsort((self.groups[positions], self.periods[positions]))]
            path = self._list_shard(positions, _sizes(lengths[positions], most), n_words)
            if not path.exists():
                sliced = matrix[positions].astype(np.int32)
                sliced.sum_duplicates()
                sliced.eliminate_zeros()
                about = (values[positions] for values in (self.rows, self.groups, self.periods))
                write_shard(path, ShardData(*dealt(sliced, lengths[positions], most), *about))
        return lengths

    def _assigned(self, lengths: np.ndarray) -> np.ndarray:
        joined = stretches(self.periods, lengths, self.share_after)
        return assign_shards(joined, self.groups, lengths)

    @property
    def _kind(self) -> np.dtype:
        """The type in which words' indices are written, as writing costs more than widening."""
        return np.dtype(np.uint16 if self.vocabulary.words.height <= 2**16 else np.int32)

    def _count(
        self, chunks: list[Chunk], jobs: list[tuple[Any, ...]], hold: bool
    ) -> tuple[np.ndarray, pl.DataFrame]:
        lengths, tallies = [], []
        counted = self.workers.map(count_chunk, jobs, "Counting words")
        for chunk_lengths, chunk in zip(counted, chunks, strict=True):
            chunk.discard(*(["lists"] if hold else ["lists", "texts"]))
            lengths.append(chunk_lengths)
            tallies.append(chunk.frame("tally"))
            if len(tallies) > _MERGE_EVERY or (chunk is chunks[-1] and len(tallies) > 1):
                words = pl.concat(tallies).group_by("era", "word", maintain_order=True)
                figures = pl.col("count", "passages", "weight").sum()
                tallies = [words.agg(pl.col("key").first(), figures)]
        if self.rules.tokenizer is None:
            sample = [chunk.frame("words") for chunk in chunks[:: -(-len(chunks) // _MERGE_EVERY)]]
            check_language(pl.concat(sample), self.rules.languages)
        return np.concatenate(lengths), tallies[0]

    def _grow(self, tally: pl.DataFrame, eras: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Grow the vocabulary era by era, and return its size as each row sees it."""
        n_words = np.full(len(eras), self.vocabulary.words.height, np.int32)
        if self.may_grow:
            passages = count_passages(lengths)
            for (era,), era_tally in tally.sort("era").group_by("era", maintain_order=True):
                n_passages = int(passages[eras == era].sum())
                keep_rare = lengths[eras <= era].sum() < self.all_below
                self.vocabulary = self.vocabulary.grown(era_tally, n_passages, keep_rare)
                n_words[eras == era] = self.vocabulary.words.height
        return n_words

    def _copies(
        self, chunks: list[Chunk], lengths: np.ndarray, held: list[np.ndarray], eras: np.ndarray
    ) -> np.ndarray:
        """Mark the rows that repeat one of the model's, or one of the same or an earlier period."""
        order = np.flatnonzero(lengths)
        order = order[np.argsort(self.periods[order], kind="stable")]
        self.signatures = np.vstack([chunk.arrays("signatures", 1)[0] for chunk in chunks])[order]
        copies = np.zeros(len(lengths), bool)
        copies[order] = counted_once(np.vstack([*held, self.signatures]), eras[order])
        return copies

    def _encode(
        self, chunks: list[Chunk], shards: np.ndarray, n_words: np.ndarray, copies: np.ndarray
    ) -> np.ndarray:
        chunks[0].write_frame("vocabulary", self.vocabulary.words.select("key"))
        listing = chunks[0].file("vocabulary")
        jobs = [
            (
                chunk,
                listing,
                shards[chunk.rows],
                n_words[chunk.rows],
                copies[chunk.rows],
                self._kind,
            )
            for chunk in chunks
        ]
        lengths, phrases = [], []
        self.capitals = np.zeros((2, self.vocabulary.words.height), np.int64)
        for chunk_lengths, found, cases in self.workers.map(
            encode_chunk, jobs, "Sorting by period"
        ):
            self.capitals[:, : cases.shape[1]] += cases
            lengths.append(chunk_lengths)
            phrases.append(found)
            if len(phrases) > _MERGE_EVERY:
                phrases = [add_phrases(phrases)]
        self.phrases = best_phrases(add_phrases(phrases))
        return np.concatenate(lengths)

    def _shard_jobs(
        self,
        chunks: list[Chunk],
        shards: np.ndarray,
        lengths: np.ndarray,
        n_words: np.ndarray,
        copies: np.ndarray,
    ) -> Iterator[tuple[Any, ...]]:
        files = [chunk.file("encoded") for chunk in chunks]
        stops = np.array([chunk.rows.stop for chunk in chunks])
        used = np.zeros(len(chunks), np.int64)  # tokens of each chunk that earlier shards took
        for positions in members(shards):
            homes = np.searchsorted(stops, positions, side="right")
            sizes = np.bincount(homes, lengths[positions], len(chunks)).astype(np.int64)
            slices = [(files[c], int(used[c]), int(sizes[c])) for c in np.flatnonzero(sizes)]
            used += sizes
            copied = copies[positions]
            keys, sizes = self.periods[positions], _sizes(lengths[positions], PASSAGE_TOKENS)
            distinct, firsts = np.unique(keys, return_index=True)
            copied[firsts] &= np.isin(distinct, keys[~copied])  # A period needs text to have words.
            repeated = tuple(sizes[copied].sum(axis=0).tolist())
            path = self._list_shard(positions, sizes, int(n_words[positions[0]]), repeated)
            yield (
                path,
                slices,
                self._kind,
                self.rows[positions],
                self.groups[positions],
                keys,
                lengths[positions],
                copied,
            )

    def _list_shard(
        self, positions: np.ndarray, sizes: np.ndarray, n_words: int, copies: Size = (0, 0, 0)
    ) -> Path:
        name = f"shard-{len(self.shards):05}.npz"
        keys, place = np.unique(self.periods[positions], return_inverse=True)
        by_period = np.column_stack(
            [keys, *(np.bincount(place, size).astype(int) for size in sizes.T)]
        )
        periods = tuple(map(tuple, by_period.tolist())) if len(keys) > 1 else ()
        documents, passages, tokens = sizes.sum(axis=0).tolist()
        self.shards.append(
            ShardRecord(name, int(keys[0]), documents, passages, tokens, n_words, copies, periods)
        )
        return self.folder / name

    def _columns(self, counts: Counts) -> np.ndarray:
        """Return the vocabulary's index for each column, or -1, after adding any new ones."""
        held, words = self.vocabulary.words["word"], counts.words
        n_columns = counts.matrix.shape[1]
        numbered = held.equals(numbered_words(len(held)))
        if words is None:
            if n_columns == len(held):
                return np.arange(n_columns)
            if not (numbered and self.may_grow and n_columns > len(held)):
                raise TopicdriftError(
                    f"The counts have {n_columns:,} columns, but the model has {len(held):,} "
                    "words. Give the same columns, or name them with vocabulary."
                )
            words = numbered_words(n_columns)
        elif numbered and len(held) and not words.is_in(held.implode()).any():
            raise TopicdriftError("The model's columns have no names, so it takes no vocabulary.")
        if self.may_grow:
            new = words.filter(~words.is_in(held.implode()))
            keys = word_keys(new, self.rules)
            self.vocabulary = self.vocabulary.extended(pl.DataFrame({"word": new, "key": keys}))
            held = self.vocabulary.words["word"]
        return words.replace_strict(held, np.arange(len(held)), default=-1).to_numpy()


def _sizes(lengths: np.ndarray, passage_tokens: int) -> np.ndarray:
    """Return each document's `Size`."""
    passages = count_passages(lengths, passage_tokens).clip(1).astype(np.int64)
    return np.column_stack([np.ones_like(passages), passages, lengths])
