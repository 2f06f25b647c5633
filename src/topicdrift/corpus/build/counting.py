"""The first pass over a chunk: cut its texts into tokens, and tally where each word occurs."""

import numpy as np
import polars as pl

from topicdrift.corpus.build.chunks import Chunk, joined_tokens
from topicdrift.corpus.build.near_copies import signatures
from topicdrift.corpus.text.markup import strip_markup
from topicdrift.corpus.text.packed_texts import Packed
from topicdrift.corpus.text.rules import Rules
from topicdrift.corpus.text.tokens import tokenize
from topicdrift.runtime.compile import kernel

PASSAGE_TOKENS = 200  # at most; a text that is cut gets passages of at least half as many
# The same for a matrix's row. Its words have no order, so its parts are no purer than the whole.
# But in a longer one most words repeat, and damping those repeats would hide the topics' sizes.
ROW_TOKENS = 1_000
WHOLE_PERIOD = 2**40  # a period's total weight, in fixed point so that sums are exact


def count_passages(lengths: np.ndarray, most: int = PASSAGE_TOKENS) -> np.ndarray:
    return -(-lengths // most)


def cut_passages(lengths: np.ndarray, most: int = PASSAGE_TOKENS) -> tuple[np.ndarray, np.ndarray]:
    """Cut texts evenly. Return each passage's text, and the passages' starts among all tokens."""
    n_passages = count_passages(lengths, most)
    text = np.repeat(np.arange(len(lengths)), n_passages)
    step = np.arange(len(text)) - (np.cumsum(n_passages) - n_passages)[text]
    starts = (np.cumsum(lengths) - lengths)[text] + step * lengths[text] // n_passages[text]
    return text, np.append(starts, lengths.sum())


def count_chunk(
    chunk: Chunk, rules: Rules, weights: np.ndarray, eras: np.ndarray, excerpts: bool
) -> np.ndarray:
    """Write the chunk's tokens, words, tally and signatures, and return the rows' lengths.

    Rows of weight 0 take no part. The tally is kept apart for each era: a range of periods
    that chooses its words without seeing later ones.
    """
    if not chunk.file("tokens").exists():
        texts = chunk.texts()
        packed = texts if isinstance(texts, Packed) else Packed.of(joined_tokens(texts))
        prose = strip_markup(packed, rules)
        if excerpts:
            chunk.write_frame("excerpts", prose.excerpts().to_frame())
        # A user's tokenizer gets the text as it is.
        if texts is packed and rules.tokenizer is None:
            texts = prose
        words, tokens, starts = tokenize(texts, weights > 0, rules)
        lengths = np.diff(starts)
        chunk.write_frame("words", words)
        chunk.write_frame("tally", _tally(words, tokens, lengths, weights, eras))
        chunk.write_arrays("signatures", signatures(tokens, lengths, words))
        chunk.write_arrays("tokens", lengths, tokens)
    return chunk.arrays("tokens", 1)[0]


def _tally(
    words: pl.DataFrame,
    tokens: np.ndarray,
    lengths: np.ndarray,
    weights: np.ndarray,
    eras: np.ndarray,
) -> pl.DataFrame:
    """For each era and spelling: its count, and the passages and weight of its key."""
    # Spellings that share a key (a stem) are tallied under the first, so a passage counts once.
    canonical = np.arange(words.height, dtype=np.int32)
    if (words["key"] != words["word"]).any():
        firsts = words.with_row_index().select(pl.col("index").min().over("key"))
        canonical = firsts.to_series().to_numpy().astype(np.int32)
    tables, distinct = [], np.unique(eras[weights > 0]).tolist() or [0]
    ends = np.cumsum(lengths)
    for era in distinct:
        rows = np.flatnonzero(eras == era)
        sizes, era_tokens = lengths[rows], tokens
        if len(distinct) > 1:
            shifts = np.repeat(ends[rows] - np.cumsum(sizes), sizes)
            era_tokens = tokens[shifts + np.arange(sizes.sum())]
        text, starts = cut_passages(sizes)
        shares = weights[rows][text] // np.bincount(text)[text]
        figures = np.zeros((words.height, 4), np.int64)
        _tally_passages(era_tokens, starts, shares, canonical, figures)
        count, passages, weight, _ = figures.T
        columns = {"count": count, "passages": passages, "weight": weight}
        table = words.select(pl.lit(era, pl.Int64).alias("era"), "word", "key")
        tables.append(table.hstack(pl.DataFrame(columns)).filter(pl.Series(count + passages > 0)))
    return pl.concat(tables)


@kernel
def _tally_passages(
    tokens: np.ndarray,
    starts: np.ndarray,  # by passage
    weights: np.ndarray,  # by passage
    canonical: np.ndarray,  # by word
    figures: np.ndarray,  # (out) by word: count, passages, weight, and the last passage from 1
) -> None:
    for passage in range(len(weights)):
        for index in range(starts[passage], starts[passage + 1]):
            word = np.uint64(tokens[np.uint64(index)] >> 2)
            first = np.uint64(canonical[word])
            new = figures[first, 3] != passage + 1
            figures[word, 0] += 1
            figures[first, 1] += new
            figures[first, 2] += new * weights[passage]
            figures[first, 3] = passage + 1
