"""Give every passage of a batch a vector, in a file beside its shard.

They are the user's, the encoder's or a distilled model's. The first fit decides between the last
two for good, as a change of measure would look like a change in the documents. This work stays in
the user's process, which has the encoder; workers read only the files.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from scipy import sparse

from topicdrift.corpus.build.held_texts import HeldTexts
from topicdrift.corpus.embed.distilled import Distilled
from topicdrift.corpus.embed.encoder import Encoder, cut_evenly
from topicdrift.corpus.embed.given import rows_of
from topicdrift.corpus.metadata import VectorRecord
from topicdrift.corpus.stored.catalog import DISTILLED, Catalog
from topicdrift.corpus.stored.shard import Shard, write_vectors
from topicdrift.corpus.text.markup import as_displayed
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice, progress
from topicdrift.store.files import read_arrays, write_arrays

SAMPLE_TOKENS = 400_000  # a few minutes on a laptop; a first batch of over twice that is sampled
_BLOCK = 512  # texts; the most that a stopped fit embeds again
_ALIKE = 0.03  # the distance of two unit vectors; processors differ by far less, models by far more


def checked_record(
    held: VectorRecord | None, is_first: bool, encoder: Encoder | None, given: np.ndarray | None
) -> VectorRecord | None:
    """Return the record of the model's vectors, or say why this batch's cannot be like them."""
    if encoder is None and given is None and held is None:
        return None
    if held is None and not is_first:
        raise TopicdriftError("The model was fitted without vectors, so it takes none (--vectors).")
    if held is None:
        probe = [] if encoder is None else encoder.probe.round(4).tolist()
        held = VectorRecord(len(probe) if probe or given is None else given.shape[1], probe)
    if given is not None:
        if held.distilled:
            raise TopicdriftError("The model makes vectors from its words, so it takes none.")
        if given.shape[1] != held.dimensions:
            raise TopicdriftError(
                f"vectors (--vectors) has {given.shape[1]:,} columns, but the model's have "
                f"{held.dimensions:,}."
            )
    elif not held.probe:
        raise TopicdriftError(
            "The model was fitted with your own vectors, so new documents need theirs "
            "(--vectors), made in the same way."
        )
    elif encoder is None:
        raise TopicdriftError(
            "The model was fitted with an encoder of your own, which is not stored. Pass it "
            "again, in Python: topicdrift.load(folder, embeddings=...)."
        )
    elif len(encoder.probe) != len(held.probe) or _distance(encoder.probe, held.probe) > _ALIKE:
        raise TopicdriftError(
            "This encoder gives other vectors than the one that the model was fitted with, which "
            "would look like a change in the topics. Name that one with embeddings (--embeddings)."
        )
    return held


def _distance(one: np.ndarray, other: list[float]) -> float:
    return float(np.linalg.norm(one - other))


def write_given(
    shards: Sequence[Shard], given: np.ndarray, positions: np.ndarray, first_row: int
) -> None:
    """All of a document's passages get its vector. `positions` are the new rows' in the input."""
    for shard in shards:
        stored = read_arrays(shard.path, "rows", "document")
        vectors = rows_of(given, positions[stored["rows"] - first_row])
        write_vectors(shard, vectors[stored["document"]])


@dataclass(frozen=True)
class Embedding:
    """Embeds the texts of `shards`. What it has done is kept in `folder`, for a second try."""

    shards: Sequence[Shard]
    texts: HeldTexts
    encoder: Encoder
    folder: Path

    def write(self, words: Sequence[str], model: Catalog | None, causal: bool, out: Path) -> bool:
        """Write the shards' vectors. If a distilled model gave them, write it `out`, and say so.

        A `causal` fit cannot distil, as the sample would hold later periods.
        """
        if model and DISTILLED in model.snapshot:
            self._write_distilled(Distilled.read(model.snapshot.path(DISTILLED)), words).write(out)
        elif model or causal or sum(shard.n_tokens for shard in self.shards) <= 2 * SAMPLE_TOKENS:
            self._write_all()
            return False
        else:
            self._write_distilled(None, words).write(out)
        return True

    def _write_all(self) -> None:
        passages = (text for shard in self.shards for text in self._passages(shard))
        n_passages = sum(shard.n_passages for shard in self.shards)
        vectors = self._encoded(passages, n_passages, "passages")
        for shard in self.shards:
            write_vectors(shard, np.array(list(islice(vectors, shard.n_passages))))
        next(vectors, None)  # ends the bar

    def _write_distilled(self, held: Distilled | None, words: Sequence[str]) -> Distilled:
        """Use the `held` model, or else distil one. Returns it, with all of the vocabulary."""
        new = words[len(held.table) :] if held else words
        if held is None:
            counts, vectors = self._sample(len(words))
            held = Distilled.of(counts, vectors, self._array(new, "words"))
        elif new:
            held = held.extended(self._array(new, "words"))
        with progress("Placing passages", len(self.shards)) as advance:
            for shard in self.shards:
                write_vectors(shard, held.vectors(shard.load(len(words)).counts))
                advance()
        return held

    def _sample(self, n_words: int) -> tuple[sparse.csr_matrix, np.ndarray]:
        """Embed passages at even steps, which gives every period and group its share."""
        sizes = [shard.n_passages for shard in self.shards]
        n_taken = -(-sum(sizes) * SAMPLE_TOKENS // sum(shard.n_tokens for shard in self.shards))
        notice(
            f"Embedding {n_taken:,} of {sum(sizes):,} passages, and the vocabulary. A static model "
            "that is distilled from them then reads all."
        )
        taken, starts = np.arange(n_taken) * sum(sizes) // n_taken, np.cumsum([0, *sizes])
        by_shard = np.split(taken, np.searchsorted(taken, starts[1:-1]))
        counts, texts = [], []
        for shard, some, start in zip(self.shards, by_shard, starts, strict=False):
            if len(some):
                counts.append(shard.passages(some - start, n_words))
                texts += self._passages(shard, some - start)
        return sparse.vstack(counts, format="csr"), self._array(texts, "sample")

    def _passages(self, shard: Shard, wanted: np.ndarray | slice = slice(None)) -> list[str]:
        """Cut documents into as many even parts as they have passages."""
        rows, document = read_arrays(shard.path, "rows", "document").values()
        sizes = np.bincount(document)
        place = (np.arange(len(document)) - (np.cumsum(sizes) - sizes)[document])[wanted]
        read, owner = np.unique(document[wanted], return_inverse=True)
        texts = as_displayed(self.texts.read(rows[read]), self.texts.rules).texts(range(len(read)))
        parts = list(map(cut_evenly, texts, sizes[read].tolist()))
        return [parts[text][at] for text, at in zip(owner.tolist(), place.tolist(), strict=True)]

    def _array(self, texts: Sequence[str], kind: str) -> np.ndarray:
        return np.array(list(self._encoded(texts, len(texts), kind)))

    def _encoded(self, texts: Iterable[str], n_texts: int, kind: str) -> Iterator[np.ndarray]:
        """Yield each text's vector."""
        waiting, n_blocks = iter(texts), -(-n_texts // _BLOCK)
        with progress(f"Embedding {kind}", n_blocks) as advance:
            for number in range(n_blocks):
                block, path = list(islice(waiting, _BLOCK)), self.folder / f"{kind}-{number}.npz"
                if not path.exists():
                    write_arrays(path, vectors=self.encoder.encode(block).astype(np.float16))
                advance()
                yield from read_arrays(path)["vectors"].astype(np.float32)
