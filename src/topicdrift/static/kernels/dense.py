"""The dense vectorised Gibbs sampler, shared by LDA and by the refinement of evolving topics.

Tables have `padded(K)` columns, and the padding has alpha 0. Document d holds the tokens
starts[d]:starts[d + 1] and takes its prior from alpha[alpha_row[d]], of which at least one entry
is positive. Tables from `aligned_zeros` are read fastest.
"""

from typing import Any

import numpy as np
from scipy import sparse

from topicdrift.runtime.compile import kernel
from topicdrift.static.kernels.collapsed import N_STAMPS, collapsed_sweep
from topicdrift.static.kernels.fixed import content_keys, fixed_sweeps
from topicdrift.static.kernels.interleaved import empty_slots
from topicdrift.static.kernels.lanes import LANES, aligned_copy, aligned_zeros
from topicdrift.static.kernels.random import next_bits, random_state

__all__ = [
    "MOST_TOPICS",
    "aligned_copy",
    "aligned_zeros",
    "fold_in",
    "padded",
    "random_state",
    "spell_out",
    "start",
    "sweep",
    "sweep_expected",
    "tokens",
]

MOST_TOPICS = 2**16  # A token's topic is a uint16.
_UNWANTED = np.zeros((0, 0), np.float32)
# The conditionals that are averaged leave a batch's other tokens out of the totals. Below this
# many tokens that could show, so a batch is then a single token.
_FEW_TOKENS = 4096


def padded(n_topics: int) -> int:
    """Return the number of columns that holds `n_topics` in whole vectors."""
    return -(-max(n_topics, 1) // LANES) * LANES


def tokens(counts: sparse.csr_matrix) -> tuple[np.ndarray, np.ndarray]:
    """Expand whole counts into each token's word (int32) and each document's start (int64)."""
    return spell_out(counts.data, counts.indices, counts.indptr)


def spell_out(
    repeats: np.ndarray, columns: np.ndarray, indptr: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Like `tokens`, for the rows of a CSR matrix that a slice of its `indptr` covers."""
    n_tokens = repeats[indptr[0] : indptr[-1]].clip(0).sum(dtype=np.int64)
    words, starts = np.empty(n_tokens, np.int32), np.zeros(len(indptr), np.int64)
    _spell_out(repeats, columns, indptr, words, starts)
    return words, starts


@kernel
def _spell_out(
    repeats: np.ndarray,
    columns: np.ndarray,
    indptr: np.ndarray,
    words: np.ndarray,
    starts: np.ndarray,
) -> None:
    token = 0
    for row in range(len(indptr) - 1):
        for entry in range(indptr[row], indptr[row + 1]):
            for _ in range(np.int64(repeats[entry])):
                words[token] = columns[entry]
                token += 1
        starts[row + 1] = token


def sweep(
    words: np.ndarray,
    starts: np.ndarray,
    topics: np.ndarray,
    word_topic: np.ndarray,
    totals: np.ndarray,
    beta: float,
    alpha: np.ndarray,
    alpha_row: np.ndarray,
    state: np.ndarray,
) -> None:
    """Draw every token's topic once, in place.

    p(k) ∝ (n_dk + alpha_k) (word_topic[w, k] + beta) / totals[k], without the token itself.
    `word_topic` is int32 or float32, and `totals` includes the prior's mass.
    """
    sweep_expected(
        words, starts, topics, word_topic, totals, beta, alpha, alpha_row, state, None, None
    )


def sweep_expected(
    words: np.ndarray,
    starts: np.ndarray,
    topics: np.ndarray,
    word_topic: np.ndarray,
    totals: np.ndarray,
    beta: float,
    alpha: np.ndarray,
    alpha_row: np.ndarray,
    state: np.ndarray,
    expected: np.ndarray | None,
    doc_topic: np.ndarray | None,
) -> None:
    """Sweep, and add each token's conditional to expected[w] and doc_topic[d], where given."""
    width = _check(words, starts, topics, word_topic, alpha, alpha_row)
    _require(totals, np.float64, (width,))
    _require(state, np.uint64, (1,))
    if topics.max(initial=0) >= width:
        raise ValueError("a token's topic lies outside the table")
    if expected is not None:
        _require(expected, np.float32, word_topic.shape)
    if doc_topic is not None:
        _require(doc_topic, np.float32, (len(alpha_row), width))
    averaging = expected is not None or doc_topic is not None
    collapsed_sweep(
        words,
        starts,
        topics,
        word_topic,
        totals,
        float(beta),
        alpha,
        alpha_row,
        state,
        _UNWANTED if expected is None else expected,
        _UNWANTED if doc_topic is None else doc_topic,
        empty_slots(width, 1 if averaging and len(words) < _FEW_TOKENS else None),
        np.zeros(N_STAMPS, np.uint8),
    )


def start(
    words: np.ndarray,
    starts: np.ndarray,
    topics: np.ndarray,
    probabilities: np.ndarray,
    alpha: np.ndarray,
    alpha_row: np.ndarray,
    n_sweeps: int,
    state: np.ndarray,
) -> None:
    """Fill `topics` given fixed probabilities[w, k]: one sequential pass and `n_sweeps` more."""
    width = _check(words, starts, topics, probabilities, alpha, alpha_row)
    keys = np.random.default_rng(next_bits(state)).integers(0, 2**64, len(alpha_row), np.uint64)
    given = words, starts, topics, probabilities, alpha, alpha_row
    fixed_sweeps(*given, int(n_sweeps), 0, keys, _UNWANTED, empty_slots(width))


def fold_in(
    words: np.ndarray,
    starts: np.ndarray,
    probabilities: np.ndarray,
    alpha: np.ndarray,
    alpha_row: np.ndarray,
    n_burn: int,
    n_kept: int,
    state: np.ndarray,
    doc_topic: np.ndarray,
) -> None:
    """Set `doc_topic` to each document's expected topic counts, averaged over `n_kept` sweeps.

    For one `state`, a document's result does not depend on the documents beside it.
    """
    topics = np.empty(len(words), np.uint16)
    width = _check(words, starts, topics, probabilities, alpha, alpha_row)
    _require(doc_topic, np.float32, (len(alpha_row), width))
    doc_topic[:] = 0
    keys = content_keys(words, starts, np.uint64(next_bits(state)))
    given = words, starts, topics, probabilities, alpha, alpha_row
    fixed_sweeps(*given, int(n_burn), int(n_kept), keys, doc_topic, empty_slots(width))


def _check(
    words: np.ndarray,
    starts: np.ndarray,
    topics: np.ndarray,
    table: np.ndarray,
    alpha: np.ndarray,
    alpha_row: np.ndarray,
) -> int:
    """Refuse whatever would send a kernel outside its arrays, and return the table's width."""
    n_words, width = table.shape
    if width != padded(width) or width > MOST_TOPICS:
        raise ValueError(f"a table of {width} columns is not padded, or is too wide")
    _require(table, np.int32 if table.dtype == np.int32 else np.float32, table.shape)
    _require(words, np.int32, (len(words),))
    _require(topics, np.uint16, words.shape)
    _require(alpha, np.float32, (len(alpha), width))
    _require(alpha_row, np.int32, (len(alpha_row),))
    _require(starts, np.int64, (len(alpha_row) + 1,))
    if starts[0] < 0 or starts[-1] > len(words) or (starts[1:] < starts[:-1]).any():
        raise ValueError("the documents' starts do not rise within the tokens")
    for name, indices, size in (("word", words, n_words), ("prior", alpha_row, len(alpha))):
        if len(indices) and indices.view(np.uint32).max() >= size:
            raise ValueError(f"a {name} lies outside its table")
    return int(width)


def _require(array: np.ndarray, dtype: Any, shape: tuple[int, ...]) -> None:
    if array.dtype != dtype or array.shape != shape or not array.flags.c_contiguous:
        wanted = f"a C-contiguous {np.dtype(dtype)} array of shape {shape}"
        raise ValueError(f"expected {wanted}, not {array.dtype} of shape {array.shape}")
