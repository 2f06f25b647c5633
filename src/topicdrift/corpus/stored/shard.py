"""A shard: the word counts of some of one period's documents, or of several thin periods'."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from topicdrift.corpus.metadata import Section
from topicdrift.store.files import map_arrays, read_arrays, write_arrays

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


class ShardData(NamedTuple):
    counts: "csr_matrix"  # int32, passages x words
    document: np.ndarray  # int32 per passage, ascending: an index into `rows`
    rows: np.ndarray  # int64 per document: its row in the model's input order
    groups: np.ndarray  # int32 per document
    keys: np.ndarray  # int64 per document: its period's. Documents are in order of key and group.

    def cells(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each cell's key and group, and each document's cell."""
        begins = np.append(True, (np.diff(self.keys) != 0) | (np.diff(self.groups) != 0))
        return self.keys[begins], self.groups[begins], np.cumsum(begins) - 1

    def periods(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the distinct keys, and each passage's place among them."""
        begins = np.append(True, np.diff(self.keys) != 0)
        return self.keys[begins], (np.cumsum(begins) - 1)[self.document]


@dataclass(frozen=True)
class Shard:
    name: str
    path: Path
    period: int  # its key, or that of its first
    n_documents: int
    n_passages: int
    n_tokens: int
    n_words: int = 0  # the size of the vocabulary that it was counted with
    copies: tuple[int, int, int] = (0, 0, 0)  # documents, passages and tokens that are repeats
    periods: tuple[Section, ...] = ()  # if it has several; their sizes include the copies
    omits_copies: bool = False
    vectors_path: Path | None = None
    is_section: bool = False  # it stands for only one of its file's periods

    @property
    def keys(self) -> list[int]:
        return [key for key, *_ in self.periods] or [self.period]

    @property
    def tokens(self) -> np.ndarray:
        """How its tokens are shared among its `keys`."""
        sizes = np.array([n_tokens for *_, n_tokens in self.periods] or [1])
        return np.asarray(self.n_tokens * (sizes / sizes.sum()))

    def by_period(self) -> list["Shard"]:
        """Return a shard for each of its periods."""
        whole = replace(self, copies=(0, 0, 0), periods=(), is_section=True)
        return [
            replace(whole, period=key, n_documents=documents, n_passages=passages, n_tokens=tokens)
            for key, documents, passages, tokens in self.periods
        ] or [self]

    def distinct(self) -> "Shard":
        """Return the same shard without the documents that repeat earlier texts."""
        if not any(self.copies):
            return self
        documents, passages, tokens = self.copies
        return replace(
            self,
            n_documents=self.n_documents - documents,
            n_passages=self.n_passages - passages,
            n_tokens=self.n_tokens - tokens,
            copies=(0, 0, 0),
            omits_copies=True,
        )

    def load(self, n_words: int) -> ShardData:
        """Read the counts with `n_words` columns, as the vocabulary may have grown since."""
        from scipy.sparse import csr_matrix

        stored = read_arrays(self.path)
        entries = (stored["counts"].astype(np.int32), stored["words"].astype(np.int32))
        if entries[1].max() >= n_words:
            raise ValueError(f"{self.name} holds more than {n_words} words.")
        document, rows, groups = stored["document"], stored["rows"], stored["groups"]
        counts = csr_matrix((*entries, stored["starts"]), shape=(len(document), n_words))
        keys = stored["keys"] if "keys" in stored else np.full(len(rows), self.period)
        if not (self.omits_copies or self.is_section):
            return ShardData(counts, document, rows, groups, keys)
        kept = keys == self.period if self.is_section else ~stored["copies"]
        renumbered = (np.cumsum(kept, dtype=np.int32) - 1)[document[kept[document]]]
        return ShardData(counts[kept[document]], renumbered, rows[kept], groups[kept], keys[kept])

    def passages(self, indices: np.ndarray, n_words: int) -> "csr_matrix":
        """Read only these passages' counts."""
        from scipy.sparse import csr_matrix

        stored = map_arrays(self.path, "starts", "words", "counts")
        firsts, stops = stored["starts"][indices], stored["starts"][indices + 1]
        starts = np.append(0, np.cumsum(stops - firsts))
        entries = np.arange(starts[-1]) + np.repeat(firsts - starts[:-1], stops - firsts)
        counts, words = (stored[name][entries].astype(np.int32) for name in ("counts", "words"))
        return csr_matrix((counts, words, starts), shape=(len(indices), n_words))

    def vectors(self, indices: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Read passages x dimensions, of any length. Without embeddings there are no dimensions."""
        if self.vectors_path is None:
            return np.zeros((self.n_passages, 0), np.int8)[indices]
        vectors = map_arrays(self.vectors_path)["vectors"]
        if self.omits_copies:
            stored = read_arrays(self.path, "copies", "document")
            indices = np.flatnonzero(~stored["copies"][stored["document"]])[indices]
        return np.array(vectors[indices])

    def rows(self) -> np.ndarray:
        """Return the rows of all documents in its file."""
        return read_arrays(self.path, "rows")["rows"]

    def copied(self) -> np.ndarray:
        """Mark the documents that repeat earlier texts."""
        if not any(self.copies):
            return np.zeros(self.n_documents, bool)
        return read_arrays(self.path, "copies")["copies"]


def vectors_of(name: str) -> str:
    """Name the part with the vectors of the shard that has this name."""
    return name.replace("shard-", "vectors-")


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale rows to length 1, in single precision. A row of zeros stays."""
    vectors = vectors.astype(np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    vectors /= np.maximum(lengths, np.float32(1e-12))[:, None]
    return vectors


def centred(vectors: np.ndarray) -> np.ndarray:
    """Return the rows' directions from their mean direction, as unit vectors."""
    vectors = unit(vectors)
    return unit(vectors - vectors.mean(axis=0))


def write_vectors(shard: Shard, vectors: np.ndarray) -> None:
    """Store a byte for each coordinate, which moves a cosine by under a thousandth."""
    largest = np.abs(vectors).max(axis=1, keepdims=True).clip(1e-30)
    path = shard.path.with_name(vectors_of(shard.path.name))
    write_arrays(path, vectors=np.rint(vectors / largest * 127).astype(np.int8))


def write_shard(path: Path, data: ShardData, copies: np.ndarray | None = None) -> None:
    """Store `data`, with words and counts in the narrowest type that holds them."""
    words, counts = data.counts.indices, data.counts.data
    write_arrays(
        path,
        starts=data.counts.indptr.astype(np.int32),
        words=words.astype(np.min_scalar_type(int(words.max()))),
        counts=counts.astype(np.min_scalar_type(int(counts.max()))),
        document=data.document.astype(np.int32),
        rows=data.rows.astype(np.int64),
        groups=data.groups.astype(np.int32),
        copies=np.zeros(len(data.rows), bool) if copies is None else copies,
        **({"keys": data.keys} if data.keys[0] != data.keys[-1] else {}),
    )
