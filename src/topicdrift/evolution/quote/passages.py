"""Read some documents again, and cut from each the passages that show its topics."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.corpus.text.markup import as_displayed
from topicdrift.corpus.text.packed_texts import Packed
from topicdrift.corpus.text.rules import Rules
from topicdrift.corpus.text.sentences import Sentences, split_sentences
from topicdrift.corpus.text.tokens import tokenize
from topicdrift.evolution.matrices import Csr, grown, kernel_arrays
from topicdrift.evolution.tuning import QUOTE
from topicdrift.runtime.compile import kernel

WIDEST = 400  # columns, up to which sentences are joined


class Windows(NamedTuple):
    """At most one for each text and topic."""

    texts: np.ndarray
    topics: np.ndarray
    firsts: np.ndarray  # sentences
    lasts: np.ndarray
    shares: np.ndarray


def best_windows(
    sentences: Sentences,
    words: np.ndarray,
    starts: np.ndarray,
    cues: sparse.csr_matrix,
    mixtures: sparse.csr_matrix,
) -> Windows:
    """Return the windows that plainly show a topic. `starts` gives each sentence's `words`.

    With c_k the sum of topic k's cues over a window's distinct words, and theta the text's mixture,

        share_k = (c_k + context * theta_k) / (sum_j c_j + context + doubt).

    A window starts at a sentence that the topic leads, and grows greedily while the share rises.
    """
    n_sentences = len(sentences.begins)
    found, shares = np.empty((n_sentences, 4), np.int64), np.empty(n_sentences, np.float32)
    n_found = _search(
        (sentences.firsts, sentences.widths, sentences.paragraphs),
        (words, starts),
        kernel_arrays(cues),
        kernel_arrays(mixtures),
        (np.full(cues.shape[0], -1), np.full(cues.shape[1], -1)),
        tuple(np.zeros((2, cues.shape[1]), np.float32)),
        (QUOTE.least_cues, QUOTE.least_share, QUOTE.context, QUOTE.doubt),
        found,
        shares,
    )
    texts, topics, firsts, lasts = found[:n_found].T
    return Windows(texts, topics, firsts, lasts, shares[:n_found])


@kernel
def _search(
    sentences: tuple[np.ndarray, np.ndarray, np.ndarray],
    tokens: tuple[np.ndarray, np.ndarray],
    cues: Csr,
    mixtures: Csr,
    latest: tuple[np.ndarray, np.ndarray],  # scratch, all -1
    by_topic: tuple[np.ndarray, ...],  # scratch
    tuning: tuple[float, float, float, float],
    found: np.ndarray,  # (out) by window: text, topic, first and last sentence
    shares: np.ndarray,  # (out)
) -> int:
    (firsts, widths, paragraphs), (words, starts) = sentences, tokens
    cue_starts, cue_topics, cue_values = cues
    least_cues, least_share, context, doubt = tuning
    counted_in, places = latest  # the window that counted each word; each topic's row in `found`
    (sums, mixture), n_topics, n_found = by_topic, len(places), 0
    for text in range(len(firsts) - 1):
        for topic in range(n_topics):
            mixture[topic] = 0
        for entry in range(mixtures[0][text], mixtures[0][text + 1]):
            mixture[mixtures[1][entry]] = mixtures[2][entry]
        for first in range(firsts[text], firsts[text + 1]):
            for topic in range(n_topics):
                sums[topic] = 0
            topic, total, width, best, best_cues, best_last = 0, 0.0, 0, 0.0, 0.0, first
            for last in range(first, firsts[text + 1]):
                width += widths[last]
                if starts[last] == starts[last + 1] or (
                    last > first and (width > WIDEST or paragraphs[last])
                ):
                    break
                for token in range(starts[last], starts[last + 1]):
                    word = words[token]
                    if counted_in[word] != first:  # A repeat shows nothing new.
                        counted_in[word] = first
                        for entry in range(cue_starts[word], cue_starts[word + 1]):
                            sums[cue_topics[entry]] += cue_values[entry]
                            total += cue_values[entry]
                if last == first:
                    most = sums[0]
                    for other in range(n_topics):
                        if sums[other] > most:
                            topic, most = other, sums[other]
                share = (sums[topic] + context * mixture[topic]) / (total + context + doubt)
                if share <= best or 2 * sums[topic] < least_cues:
                    break
                best, best_cues, best_last = share, sums[topic], last
            if best_cues < least_cues or best < least_share or mixture[topic] == 0:
                continue
            place = places[topic]
            if place < 0 or found[place, 0] != text:
                place = places[topic] = n_found
                n_found += 1
            elif best <= shares[place]:
                continue
            found[place, 0], found[place, 1], shares[place] = text, topic, best
            found[place, 2], found[place, 3] = first, best_last
    return n_found


def find_passages(
    texts: Packed,
    mixtures: sparse.csr_matrix,
    cues: sparse.csr_matrix,
    keys: pl.Series,
    rules: Rules,
) -> pl.DataFrame:
    """Return document (an index into `texts`), topic, share and text. `keys` are the words'."""
    texts = as_displayed(texts, rules)
    sentences = split_sentences(texts, rules.stop_words)
    words, starts = sentence_words(sentences.packed(texts), quotable(sentences), keys, rules)
    cues = grown(cues, (len(keys) + 1, cues.shape[1]))  # Unknown words have no cues.
    found = best_windows(sentences, words, starts, cues, mixtures)
    begins, ends = sentences.begins[found.firsts].tolist(), sentences.ends[found.lasts].tolist()
    view = texts.data.data
    cut = [str(view[begin:end], "utf-8") for begin, end in zip(begins, ends, strict=True)]
    return pl.DataFrame(
        {
            "document": found.texts,
            "topic": found.topics.astype(np.int32),
            "share": np.minimum(found.shares, 1),
            "text": pl.Series(cut, dtype=pl.String),
        }
    )


def sentence_words(
    sentences: Packed, wanted: np.ndarray, keys: pl.Series, rules: Rules
) -> tuple[np.ndarray, np.ndarray]:
    """Return each token's index in `keys`, or their number if it has none; and the starts."""
    words, tokens, starts = tokenize(sentences, wanted, rules)
    known = keys.alias("key").to_frame().with_row_index().unique("key", keep="first")
    indices = words.join(known, on="key", how="left", maintain_order="left")["index"]
    return indices.cast(pl.Int32).fill_null(len(keys)).to_numpy()[tokens >> 2], starts


def quotable(sentences: Sentences) -> np.ndarray:
    """Allow headings and fragments only in a text that is short, or is mostly made of them."""
    text = np.repeat(np.arange(len(sentences.firsts) - 1), np.diff(sentences.firsts))
    width = np.bincount(text, sentences.widths)
    in_sentences = np.bincount(text, sentences.widths * sentences.whole)
    return np.asarray(sentences.whole | ((width <= WIDEST) | (2 * in_sentences < width))[text])
