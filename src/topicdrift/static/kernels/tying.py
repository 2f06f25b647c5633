"""Kernels for shards whose topics are drawn around shared ones.

A shard's table has a row for each word of its `vocabulary`, and `rows`, `topics` and `counts` are
its `Tally`. In the Chinese restaurant process, the n tokens of one entry sit at some tables, and
the shared topic counts each table once. Their number m is the entry's *CRT count*, after the
Chinese restaurant table distribution. Under a prior count a, with s the Stirling numbers,

    p(m) = |s(n, m)| a^m Γ(a) / Γ(a + n)

References
----------
- Teh, Jordan, Beal and Blei (2006). Hierarchical Dirichlet processes. JASA 101.
- Minka (2000). Estimating a Dirichlet distribution. Technical report.
"""

import math

import numpy as np

from topicdrift.runtime.compile import kernel, subroutine
from topicdrift.static.kernels.random import uniform

_PER_OCTAVE = 8
_OCTAVES = 48
# The values at which `hold_out` tallies: 1 + value doubles in each octave, in even steps.
NODES = (
    np.outer(2.0 ** np.arange(_OCTAVES + 1), 1 + np.arange(_PER_OCTAVE) / _PER_OCTAVE).ravel() - 1
)


@kernel
def lay_out(
    table: np.ndarray,
    vocabulary: np.ndarray,
    rows: np.ndarray,
    topics: np.ndarray,
    counts: np.ndarray,
    withheld: np.ndarray,
    weights: np.ndarray,
    least: float,
    scale: np.ndarray,
) -> None:
    """Fill `table` with counts + scale * (weights - withheld), the bracket at `least` or more."""
    for at in range(len(vocabulary)):
        local, shared = table[at], weights[vocabulary[at]]
        for topic in range(len(scale)):
            local[topic] = shared[topic] * scale[topic]
    for entry in range(len(rows)):
        row, topic = np.uint64(rows[entry]), topics[entry]
        weight = max(weights[np.uint64(vocabulary[row]), topic] - withheld[entry], least)
        table[row, topic] = weight * scale[topic] + counts[entry]


@kernel
def count_tables(
    vocabulary: np.ndarray,
    rows: np.ndarray,
    topics: np.ndarray,
    counts: np.ndarray,
    weights: np.ndarray,
    least: float,
    scale: np.ndarray,
    drawn: bool,
    state: np.ndarray,
) -> np.ndarray:
    """Return each entry's CRT count under the prior a = scale * max(weights, least).

    The token after i others opens a table with probability a / (a + i). The count is `drawn`, or
    else expected: a (ψ(a + count) - ψ(a)), the numerator of Minka's fixed point.
    """
    crt_counts = np.empty(len(rows), np.float32)
    for entry in range(len(rows)):
        word, topic = np.uint64(vocabulary[np.uint64(rows[entry])]), topics[entry]
        prior, n_tables = max(weights[word, topic], least) * scale[topic], 1.0
        for earlier in range(1, counts[entry]):
            if drawn:
                n_tables += uniform(state) * (prior + earlier) < prior
            else:
                n_tables += prior / (prior + earlier)
        crt_counts[entry] = n_tables
    return crt_counts


@kernel
def add_rows(table: np.ndarray, vocabulary: np.ndarray, local: np.ndarray) -> None:
    """Add a shard's table to one that has a row for every word."""
    for row in range(len(vocabulary)):
        target, source = table[vocabulary[row]], local[row]
        for topic in range(len(source)):
            target[topic] += source[topic]


@kernel
def hold_out(
    entries: np.ndarray,
    starts: np.ndarray,
    topics: np.ndarray,
    counts: np.ndarray,
    crt_counts: np.ndarray,
    others: np.ndarray,
    sizes: np.ndarray,
    crt_per_token: np.ndarray,
    masses: np.ndarray,
    histogram: np.ndarray,
    repeats: np.ndarray,
) -> None:
    """Tally how the rest of a shard predicts each of its documents, for any strength s.

    With its document left out, a token has the probability (n + s m) / (size + s), where n is its
    entry's count and m the shared topic's probability. That is m (n / m + s) / (size + s), so the
    token adds 1 to histogram[topic] at n / m, and takes 1 away at size.

    `entries` has each token's place in the tally. An entry's weight in the shared topic is its
    `crt_counts` plus `others`, out of `masses`; `crt_per_token` is each topic's mean.

    repeats[topic] gets the sums of the documents' counts and of their squares. Rare words weigh
    most in them, as they do in the histogram's noise.
    """
    by_entry, by_topic = np.zeros(len(counts), np.int32), np.zeros(len(sizes), np.int32)
    for document in range(len(starts) - 1):
        tokens = entries[starts[document] : starts[document + 1]]
        for entry in tokens:
            by_entry[entry] += 1
            by_topic[topics[entry]] += 1
        for entry in tokens:
            held, topic = int(by_entry[entry]), topics[entry]
            if held > 0:
                left, ratio, weight = counts[entry] - held, 0.0, others[entry]
                if left > 0:
                    # The first token always opens a table, and the later ones share the rest.
                    weight += 1 + (crt_counts[entry] - 1) * (left - 1) / (counts[entry] - 1)
                    mass = masses[topic] - crt_per_token[topic] * by_topic[topic]
                    ratio = left * max(mass / weight, 1.0)
                _add_between_nodes(histogram, topic, ratio, held)
                repeats[topic, 0] += held / (weight + 1)
                repeats[topic, 1] += held / (weight + 1) * held
                by_entry[entry] = 0
        for entry in tokens:
            held, topic = int(by_topic[topics[entry]]), topics[entry]
            if held > 0:
                _add_between_nodes(histogram, topic, sizes[topic] - held, -held)
                by_topic[topic] = 0


@subroutine
def _add_between_nodes(histogram: np.ndarray, topic: int, value: float, weight: int) -> None:
    """Share the weight between the nodes on either side, so that their mean is `value`."""
    fraction, exponent = math.frexp(min(1 + value, 2.0**_OCTAVES))
    position = _PER_OCTAVE * (exponent - 2 + 2 * fraction)
    node = int(position)
    histogram[topic, node] += weight * (node + 1 - position)
    histogram[topic, node + 1] += weight * (position - node)
