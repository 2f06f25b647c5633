"""The first pass over a chunk: cut its texts into tokens, and tally where each word occurs."""

import numpy as np
import polars as pl

from topicdrift.corpus.scanning import tally_passages
from topicdrift.corpus.staging import Chunk, joined_tokens
from topicdrift.corpus.tokens import Rules, tokenize
from topicdrift.store.files import write_arrays, write_table

PASSAGE_TOKENS = 200  # at most; a text that is cut gets passages of at least half as many
WHOLE_PERIOD = 2**40  # the summed weight of a period's documents; integers add up in any order
_EXCERPT_LETTERS = 240


def cut_passages(lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cut texts evenly. Return each passage's text, and the passages' starts among all tokens."""
    parts = -(-lengths // PASSAGE_TOKENS)
    text = np.repeat(np.arange(len(lengths)), parts)
    step = np.arange(len(text)) - (np.cumsum(parts) - parts)[text]
    starts = (np.cumsum(lengths) - lengths)[text] + step * lengths[text] // parts[text]
    return text, np.append(starts, lengths.sum())


def count_chunk(
    chunk: Chunk, rules: Rules, weights: np.ndarray, eras: np.ndarray, excerpts: bool
) -> np.ndarray:
    """Write the chunk's tokens, words and tally, and return each row's number of tokens.

    Rows of weight 0 take no part. The tally is kept apart for each era: a stretch of the corpus
    that chooses its words without seeing later ones.
    """
    done = chunk.file("tokens.npz")
    if not done.exists():
        texts = chunk.texts()
        if excerpts:
            write_table(chunk.file("excerpts.parquet"), _excerpts(texts).to_frame("excerpt"))
        wanted = pl.Series(weights > 0)
        words, tokens, starts = tokenize(texts if wanted.all() else texts.filter(wanted), rules)
        lengths = np.zeros(len(texts), np.int64)
        lengths[weights > 0] = np.diff(starts)
        _write(chunk, "words", words)
        _write(chunk, "tally", _tally(words, tokens >> 2, lengths, weights, eras))
        write_arrays(done, tokens=tokens, lengths=lengths)
    with np.load(done) as stored:
        return stored["lengths"]


def read_frame(chunk: Chunk, kind: str) -> pl.DataFrame:
    with chunk.file(f"{kind}.arrow").open("rb") as file:
        return pl.read_ipc(file)


def _write(chunk: Chunk, kind: str, frame: pl.DataFrame) -> None:
    from topicdrift.store.files import whole

    with whole(chunk.file(f"{kind}.arrow")) as draft, draft.open("wb") as file:
        frame.write_ipc(file)


def _tally(
    words: pl.DataFrame,
    tokens: np.ndarray,
    lengths: np.ndarray,
    weights: np.ndarray,
    eras: np.ndarray,
) -> pl.DataFrame:
    """For each era and spelling: its count, and the passages and weight of its key."""
    index = pl.int_range(pl.len(), dtype=pl.Int32)
    # A key's figures go to its first spelling, so that they can be summed.
    leader = words.select(index.alias("i"), "key").select(pl.col("i").min().over("key"))
    leaders = leader.to_series().to_numpy()
    tables, distinct = [], np.unique(eras[weights > 0]).tolist() or [0]
    ends = np.cumsum(lengths)
    for era in distinct:
        rows = np.flatnonzero(eras == era)
        sizes, own = lengths[rows], tokens
        if len(distinct) > 1:
            own = tokens[np.repeat(ends[rows] - np.cumsum(sizes), sizes) + np.arange(sizes.sum())]
        text, starts = cut_passages(sizes)
        shares = weights[rows][text] // np.bincount(text)[text]
        passages, weight = np.zeros((2, words.height), np.int64)
        unseen = np.full(words.height, -1, np.int32)
        tally_passages(leaders[own], starts, shares, passages, weight, unseen)
        count = np.bincount(own, minlength=words.height)
        figures = {"count": count, "passages": passages, "weight": weight}
        table = words.select("word", "key", era=pl.lit(era, pl.Int64)).hstack(pl.DataFrame(figures))
        tables.append(table.filter(pl.Series(count + passages > 0)))
    return pl.concat(tables)


def _excerpts(texts: pl.Series) -> pl.Series:
    from topicdrift.corpus.markup import strip_markup

    opening = joined_tokens(texts).str.strip_chars_start().str.head(_EXCERPT_LETTERS + 1)
    marked = opening.str.contains_any(["<", "&"]).arg_true()
    if len(marked):
        longer = strip_markup(joined_tokens(texts.gather(marked)).str.head(20_000))
        opening = opening.scatter(marked, longer.str.replace_all(r"\s+", " ").str.strip_chars())
    text = pl.first()
    short = text.str.head(_EXCERPT_LETTERS).str.replace(r" [^ ]{0,20}$", "") + "…"
    cut = pl.when(text.str.len_chars() > _EXCERPT_LETTERS).then(short).otherwise(text)
    tidy = cut.str.replace_all(r"[ \t\r\n]{2,}|[\t\r\n]", " ").str.strip_chars()
    return opening.to_frame().select(tidy).to_series()
