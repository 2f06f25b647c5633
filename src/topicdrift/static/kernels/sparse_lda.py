"""SparseLDA: an exact sampler that visits only nonzero counts.

With s_k = 1 / totals_k, the conditional is the sum of three buckets:
smoothing, alpha_k beta s_k; document, n_dk beta s_k; and word, (alpha_k + n_dk) s_k n_wk.

References
----------
- Yao, Mimno and McCallum (2009). Efficient methods for topic model inference on streaming document
  collections. KDD.
"""

from typing import Any

import numpy as np

from topicdrift.runtime.compile import kernel, subroutine
from topicdrift.static.kernels.lanes import as_index, pointer, prefetch, shifted
from topicdrift.static.kernels.random import STEP, scramble

# An entry holds a count above its topic's 16 bits, so that entries sort by count.
_ONE = 1 << 16
_TOPIC = _ONE - 1


def sparse_sweep(
    words: np.ndarray,
    starts: np.ndarray,
    topics: np.ndarray,
    word_topic: np.ndarray,
    totals: np.ndarray,
    beta: float,
    alpha: np.ndarray,
    state: np.ndarray,
) -> None:
    """Draw every token's topic once, in place. As `dense.sweep`, with one float64 alpha[K]."""
    first, sizes, entries = _pack(
        word_topic, len(alpha), np.bincount(words, minlength=len(word_topic))
    )
    scratch = np.zeros((3, len(alpha)))
    _sweep(words, starts, topics, first, sizes, entries, totals, beta, alpha, state, scratch)
    _unpack(first, sizes, entries, word_topic)


@kernel
def _pack(
    word_topic: np.ndarray, n_topics: int, n_tokens: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Move the rows of the words at hand into lists, largest count first, with room to grow."""
    first, sizes = np.zeros(len(word_topic) + 1, np.int64), np.zeros(len(word_topic), np.int64)
    for word in range(len(word_topic)):
        room = min(word_topic[word].sum(), n_topics) if n_tokens[word] else 0
        first[word + 1] = first[word] + room
    entries = np.zeros(first[-1], np.int64)
    for word in range(len(word_topic)):
        row, word_list = word_topic[word], entries[first[word] : first[word + 1]]
        size = 0
        for topic in range(n_topics if len(word_list) else 0):
            if row[topic]:
                _rise(word_list, size, row[topic] * _ONE + topic)
                row[topic] = 0
                size += 1
        sizes[word] = size
    return first, sizes, entries


@kernel
def _unpack(
    first: np.ndarray, sizes: np.ndarray, entries: np.ndarray, word_topic: np.ndarray
) -> None:
    for word in range(len(word_topic)):
        for entry in entries[first[word] : first[word] + sizes[word]]:
            word_topic[word, entry & _TOPIC] = entry >> 16


@subroutine
def _rise(word_list: Any, place: int, entry: int) -> None:
    """Insert an entry whose count has grown, keeping the list in descending order."""
    while place > 0 and word_list[place - 1] < entry & ~_TOPIC:
        word_list[place] = word_list[place - 1]
        place -= 1
    word_list[place] = entry


@subroutine
def _take_out(word_list: Any, size: int, topic: int) -> int:
    """Count one token fewer in a word's list, and return the list's new size."""
    place = 0
    while word_list[place] & _TOPIC != topic:
        place += 1
    entry = word_list[place] - _ONE
    while place + 1 < size and word_list[place + 1] > entry | _TOPIC:
        word_list[place] = word_list[place + 1]
        place += 1
    word_list[place] = entry
    return size - (entry < _ONE)


@subroutine
def _put_in(word_list: Any, size: int, topic: int) -> int:
    """Count one token more in a word's list, and return the list's new size."""
    for place in range(size):
        if word_list[place] & _TOPIC == topic:
            _rise(word_list, place, word_list[place] + _ONE)
            return size
    word_list[size] = _ONE + topic
    return size + 1


@kernel
def _sweep(
    words: np.ndarray,
    starts: np.ndarray,
    topics: np.ndarray,
    first: np.ndarray,
    sizes: np.ndarray,
    all_entries: np.ndarray,
    topic_totals: np.ndarray,
    beta: float,
    alphas: np.ndarray,
    state: np.ndarray,
    scratch: np.ndarray,
) -> None:
    n_topics, counter, final = len(alphas), state[0], len(words) - 1
    entries, totals, alpha = pointer(all_entries), pointer(topic_totals), pointer(alphas)
    counts = pointer(scratch)  # n_dk
    scale = shifted(counts, n_topics)  # s_k
    factor = shifted(scale, n_topics)  # (alpha_k + n_dk) s_k
    smoothing = 0.0  # This and `in_document` are their buckets' masses over beta.
    for k in range(n_topics):
        scale[k] = 1 / totals[k]
        factor[k] = alpha[k] * scale[k]
        smoothing += factor[k]

    for document in range(len(starts) - 1):
        begin, end = starts[document], starts[document + 1]
        in_document = 0.0
        for token in range(begin, end):
            k = as_index(topics[token])
            counts[k] += 1.0
            factor[k] = (alpha[k] + counts[k]) * scale[k]
            in_document += scale[k]

        for token in range(begin, end):
            word, k = words[token], as_index(topics[token])
            prefetch(entries, first[words[min(token + 1, final)]])
            word_list = shifted(entries, first[word])
            size = _take_out(word_list, sizes[word], k)
            smoothing, in_document = _move(
                k, -1.0, totals, counts, scale, factor, alpha, smoothing, in_document
            )
            in_word = 0.0
            for place in range(size):
                in_word += factor[word_list[place] & _TOPIC] * (word_list[place] >> 16)

            counter += STEP
            point = np.int64(scramble(counter) >> np.uint64(11)) * 2.0**-53
            point *= in_word + beta * (in_document + smoothing)
            if point < in_word:
                place = -1
                while point >= 0 and place + 1 < size:
                    place += 1
                    k = word_list[place] & _TOPIC
                    point -= factor[k] * (word_list[place] >> 16)
                _rise(word_list, place, word_list[place] + _ONE)
            else:
                point = (point - in_word) / beta
                if point >= in_document:
                    k = _search(alpha, scale, n_topics, point - in_document, k)
                elif end - begin > n_topics:
                    k = _search(counts, scale, n_topics, point, k)
                else:  # Each of the document's other tokens stands for one count.
                    for other in range(begin, end):
                        if other != token and point >= 0:
                            k = as_index(topics[other])
                            point -= scale[k]
                size = _put_in(word_list, size, k)
            sizes[word], topics[token] = size, k
            smoothing, in_document = _move(
                k, 1.0, totals, counts, scale, factor, alpha, smoothing, in_document
            )

        for token in range(begin, end):
            k = as_index(topics[token])
            counts[k], factor[k] = 0.0, alpha[k] * scale[k]
    state[0] = counter


@subroutine
def _move(
    k: int,
    change: float,
    totals: Any,
    counts: Any,
    scale: Any,
    factor: Any,
    alpha: Any,
    smoothing: float,
    in_document: float,
) -> tuple[float, float]:
    """Add a token to topic k, or take one out, and return the two buckets' new masses."""
    before = scale[k]
    totals[k] += change
    counts[k] += change
    scale[k] = after = 1 / totals[k]
    factor[k] = (alpha[k] + counts[k]) * after
    growth = after - before
    return smoothing + alpha[k] * growth, in_document + counts[k] * growth + change * before


@subroutine
def _search(weights: Any, scale: Any, n_topics: int, point: float, found: int) -> int:
    for k in range(n_topics):
        if weights[k] > 0:
            found = k
            point -= weights[k] * scale[k]
            if point < 0:
                break
    return found
