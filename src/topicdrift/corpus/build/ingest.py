"""From a source to shards, a vocabulary and a table of documents, added to a snapshot."""

import json
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec import Struct, to_builtins
from msgspec.structs import asdict, replace

from topicdrift.corpus.build.counting import PASSAGE_TOKENS, ROW_TOKENS
from topicdrift.corpus.build.documents import (
    kept_part,
    report_boilerplate,
    report_statuses,
    write_documents,
)
from topicdrift.corpus.build.duplicates import with_wordy_originals
from topicdrift.corpus.build.held_texts import HeldTexts, hold_texts
from topicdrift.corpus.build.rows import plan_rows
from topicdrift.corpus.build.sharding import Sharder
from topicdrift.corpus.build.staging import stage
from topicdrift.corpus.build.vectors import Embedding, checked_record, write_given
from topicdrift.corpus.build.vocabulary import Vocabulary
from topicdrift.corpus.build.word_languages import write_word_languages
from topicdrift.corpus.build.word_rules import checked_rules, empty_corpus
from topicdrift.corpus.embed.encoder import Encoder
from topicdrift.corpus.embed.given import given_vectors
from topicdrift.corpus.metadata import CorpusRecord, ShardRecord
from topicdrift.corpus.readers.inputs import Input
from topicdrift.corpus.readers.kept_columns import KEPT
from topicdrift.corpus.readers.source import Source
from topicdrift.corpus.stored.catalog import DISTILLED, VOCABULARY, WAITING, Catalog
from topicdrift.corpus.stored.reading import Reading
from topicdrift.corpus.stored.shard import Shard, vectors_of
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.tasks import Workers
from topicdrift.store.files import whole, write_arrays, write_table
from topicdrift.store.snapshot import Snapshot, as_record

_RECEIPT = "receipt.json"
_READ_ONLY = ("assign", "count")
_SMALL_CORPUS = 200_000  # tokens; in fewer, many a short text has only words that no other has


class _Receipt(Struct, frozen=True):
    """What a batch wrote. Its file marks the batch as done."""

    corpus: CorpusRecord
    n_rows: int
    parts: list[str]
    shards: list[ShardRecord]
    text_sizes: dict[str, int]  # of the files that hold texts for quotation


@dataclass(frozen=True)
class Batch:
    snapshot: Snapshot
    shards: list[Shard]  # the new ones
    n_rows: int  # added to the documents; 0 if the model held them all
    texts: HeldTexts | None = None  # if the input is text, and the model may store some


def ingest(
    source: Source,
    reading: Reading,
    base: Snapshot,
    *,
    mode: str,
    directory: Path,
    workers: Workers,
    causal: bool = False,
    by_period: bool = False,
    whole_rows: bool = False,
    encoder: Encoder | None = None,
    text_directory: Path | None = None,
) -> Batch:
    """Read `source` to "fit" a new model, to "update" `base`, or to "assign" topics from it.

    To "count" is to assign, but without vectors.
    With `causal`, a period's shards do not depend on later periods. With that or `by_period`,
    thin periods share no shards. With `whole_rows`, a new model never cuts a matrix's rows.
    Files go under `directory`; given the same arguments again, it takes up the work that it finds
    there. Those that hold the texts go under `text_directory`, if given, to be out of sight.
    """
    folder = directory / f"corpus-{mode}"
    staging = text_directory or folder
    if (receipt := _finished(folder)) is None:
        model = None if mode == "fit" else Catalog(base)
        folder.mkdir(parents=True, exist_ok=True)
        receipt = _write_batch(
            source,
            reading,
            model,
            mode,
            causal,
            by_period or causal,
            whole_rows,
            encoder,
            folder,
            staging,
            workers,
        )
        with whole(folder / _RECEIPT) as draft:
            draft.write_text(json.dumps(to_builtins(receipt)), encoding="utf-8")
    for finished in (staging / "chunks", folder / "embedded"):
        shutil.rmtree(finished, ignore_errors=True)
    if not receipt.text_sizes:
        shutil.rmtree(staging / "texts", ignore_errors=True)
    if receipt.n_rows == 0:
        return Batch(base, [], 0)
    replaced = [] if mode == "update" else base.names("corpus/")
    snapshot = base.changed(
        meta={"corpus": receipt.corpus},
        add={name: folder / Path(name).name for name in receipt.parts},
        drop=[name for name in replaced if mode == "fit" or name != VOCABULARY],
    )
    texts = None
    if receipt.text_sizes:
        first_row = receipt.corpus.n_rows - receipt.n_rows
        texts = HeldTexts(folder / "texts", first_row, receipt.corpus.rules(reading.tokenizer))
    shards = list(map(Catalog(snapshot).shard, receipt.shards))
    return Batch(snapshot, shards, receipt.n_rows, texts)


def _finished(folder: Path) -> _Receipt | None:
    """Return an earlier try's receipt, if its work is whole. A power cut may shorten a file."""
    if not (folder / _RECEIPT).exists():
        return None
    receipt = as_record(json.loads((folder / _RECEIPT).read_text(encoding="utf-8")), _Receipt)
    files = {folder / "texts" / name: size for name, size in receipt.text_sizes.items()}
    intact = all(file.exists() and file.stat().st_size == size for file, size in files.items())
    return receipt if intact else None


def _write_batch(
    source: Source,
    reading: Reading,
    model: Catalog | None,
    mode: str,
    causal: bool,
    by_period: bool,
    whole_rows: bool,
    encoder: Encoder | None,
    folder: Path,
    staging: Path,
    workers: Workers,
) -> _Receipt:
    corpus, assigning = model.record if model else empty_corpus(reading), mode in _READ_ONLY
    if assigning:
        corpus = replace(corpus, shards=[], statuses={})
    rules = checked_rules(corpus, reading.tokenizer)
    given = Input(source, model.record if model else None, assigning=assigning)
    keep_boilerplate = corpus.reading.keep_boilerplate
    staged, chunks = stage(given, staging / "chunks", workers, keep_boilerplate=keep_boilerplate)
    rows, corpus = plan_rows(staged, given, corpus, model)
    n_positions = staged.height
    del staged
    if rows.is_empty():
        return _Receipt(corpus, 0, [], [], {})
    if chunks and corpus.reading.tokenizer and rules.tokenizer is None:
        raise TopicdriftError(
            f"This model reads text with the tokenizer {corpus.reading.tokenizer}. Pass it "
            "again, in Python: topicdrift.load(folder, tokenizer=...)."
        )

    own = None if source.vectors is None else given_vectors(source.vectors, n_positions)
    embedded = None
    if mode != "count":
        embedded = checked_record(corpus.vectors, model is None, encoder, own)
    has_text = bool(chunks) and not given.has_tokens
    if embedded and own is None and not has_text:
        raise TopicdriftError(
            "embeddings (--embeddings) need texts. With tokens or counts, give vectors (--vectors)."
        )

    set_aside = report_boilerplate(chunks)
    tables = {"keys.parquet": rows.select("id_hash", "hash", "usable")}
    if "date" in rows.columns:
        tables["dates.parquet"] = rows.select("point", "date")
    if any(name.startswith(KEPT) for name in rows.columns):
        tables["kept.parquet"] = kept = kept_part(rows, given.kept.declared_text, model)
        as_text = sorted({*corpus.kept_as_text, *given.kept.declared_text})
        corpus = replace(corpus, kept=kept.columns[1:], kept_as_text=as_text)

    def by_position(name: str) -> np.ndarray:
        values = rows[name].fill_null(strategy="zero").to_numpy()
        spread = np.zeros(n_positions, values.dtype)
        spread[rows["position"].to_numpy()] = values
        return spread

    counted, periods, groups, numbers = map(by_position, ("counted", "period", "group", "row"))
    vocabulary = _vocabulary(model, assigning)
    # A passage needs a word to be read at all, even where its vector would place it.
    room = np.inf if assigning else _SMALL_CORPUS - sum(shard.n_tokens for shard in corpus.shards)
    all_below = room if embedded else 0
    may_grow = not assigning or bool(embedded and chunks)
    sharder = Sharder(
        folder, vocabulary, may_grow, rules, workers, counted, periods, groups, numbers, all_below
    )
    if not by_period:
        sharder.share_after = model.period_keys()[-1] if model and not assigning else -np.inf
    excerpts = corpus.reading.excerpts and not assigning
    if model is None:
        of_rows = None if whole_rows else ROW_TOKENS
        corpus = replace(corpus, passage_tokens=PASSAGE_TOKENS if chunks else of_rows)
    if given.counts is None:
        held = model.signatures() if model and not assigning else []
        hold = excerpts or bool(embedded)
        lengths = sharder.from_texts(chunks, held, excerpts=excerpts, causal=causal, hold=hold)
    else:
        lengths = sharder.from_counts(given.counts, corpus.passage_tokens)
    rows = with_wordy_originals(rows, lengths)
    if (copies := rows.select("row", "original").drop_nulls()).height:
        tables["copies.parquet"] = copies
    files, statuses = write_documents(rows, lengths, chunks, folder, workers)
    report_statuses(statuses, refuse_empty=model is None)

    if sharder.signatures is not None and not assigning:
        write_arrays(folder / "signatures.npz", minima=sharder.signatures)
        write_arrays(folder / "capitals.npz", counts=sharder.capitals)
        files += ["signatures.npz", "capitals.npz"]
        files += sharder.list_holders(chunks, model.phrases() if model else None)
    if sharder.phrases is not None:
        tables["phrases.parquet"] = sharder.phrases
    prefix = f"corpus/{corpus.n_batches:04}/"
    parts = {} if assigning else {prefix + name: table for name, table in tables.items()}
    vocabulary = sharder.vocabulary
    if not assigning:
        parts |= {VOCABULARY: vocabulary.words, WAITING: vocabulary.waiting}
    for name, table in parts.items():
        write_table(folder / Path(name).name, table)
    shards = [replace(shard, name=prefix + shard.name) for shard in sharder.shards]
    if model is None:
        corpus = replace(
            corpus,
            input="tokens" if given.has_tokens else "text" if chunks else "counts",
            columns=given.columns,
            ids_are_paths=given.ids_are_paths,
        )
    corpus = replace(
        corpus,
        n_batches=corpus.n_batches + 1,
        n_words=vocabulary.words.height,
        pruning=vocabulary.pruning,
        shards=corpus.shards + shards,
        statuses=dict(Counter(corpus.statuses) + Counter(statuses)),
        set_aside=dict(Counter(corpus.set_aside) + Counter(set_aside)),
    )
    names = [*parts, *(prefix + name for name in files), *(shard.name for shard in shards)]
    texts, text_sizes = None, {}
    if has_text and (excerpts or embedded):
        text_sizes = hold_texts(chunks, rows, staging / "texts")
        texts = HeldTexts(staging / "texts", corpus.n_rows - rows.height, rules)
    if embedded and shards:
        written = [Shard(path=folder / shard.name, **asdict(shard)) for shard in sharder.shards]
        words = vocabulary.words["word"].to_list()
        if own is not None:
            write_given(written, own, rows["position"].to_numpy(), corpus.n_rows - rows.height)
        elif texts and encoder:
            embedding = Embedding(written, texts, encoder, folder / "embedded")
            if embedding.write(words, model, causal, folder / Path(DISTILLED).name):
                names, embedded = [*names, DISTILLED], replace(embedded, distilled=True)
        if texts and not assigning:
            write_word_languages(folder / "languages.npz", written, texts, len(words))
            names.append(f"{prefix}languages.npz")
        names += [vectors_of(shard.name) for shard in shards]
        corpus = replace(corpus, vectors=embedded)
    return _Receipt(corpus, rows.height, names, shards, text_sizes if excerpts else {})


def _vocabulary(model: Catalog | None, assigning: bool) -> Vocabulary:
    if model is None:
        return Vocabulary.empty()
    snapshot = model.snapshot
    waiting = Vocabulary.empty().waiting if assigning else snapshot.table(WAITING)
    return Vocabulary(snapshot.table(VOCABULARY), waiting, model.record.pruning)
