"""Given the rates: draw each bit of each node in turn, or set it to its likelier value."""

import numpy as np

from topicdrift.graph.exchangeable.strings import Links, Strings, unpacked
from topicdrift.runtime.compile import kernel
from topicdrift.static.kernels.lanes import lowest_bit
from topicdrift.static.kernels.random import uniform

_SURE = 20  # log odds beyond which nothing is drawn
_FULL = 1e100  # A running product is moved into its logarithm here.


def swept(links: Links, strings: Strings, rng: np.random.Generator, *, greedy: bool) -> Strings:
    """One sweep of Gibbs sampling, or of its greedy limit. The bits' frequencies are summed out."""
    words, contacts = strings.words.astype(np.int64), links.contacts
    lists = contacts.indptr.astype(np.int64), contacts.indices.astype(np.int32), contacts.data
    state = rng.integers(2**63, size=1, dtype=np.uint64)
    sizes, odds = strings.sizes.astype(np.int64), np.expm1(strings.rates)
    scratch = np.zeros((2, strings.n_bits))
    _sweep(*lists, links.ways * strings.rates, odds, words, sizes, greedy, state, *scratch)
    return Strings(unpacked(words, strings.n_bits), strings.rates)


@kernel
def _sweep(
    starts: np.ndarray,
    neighbours: np.ndarray,
    counts: np.ndarray,
    costs: np.ndarray,
    odds: np.ndarray,
    words: np.ndarray,
    sizes: np.ndarray,
    greedy: bool,
    state: np.ndarray,
    factors: np.ndarray,
    logs: np.ndarray,
) -> None:
    """Change `words` and `sizes` in place. The last two arrays are scratch space.

    The likelihood is the product of the links' odds, times exp(-cost) for each pair and cause.
    """
    n_nodes, n_bits = len(words), len(factors)
    for node in range(n_nodes):
        first, end, stale = starts[node], starts[node + 1], True
        for bit in range(n_bits):
            if stale:  # Find the factor by which each bit raises the odds of the node's links.
                for other in range(n_bits):
                    factors[other], logs[other] = 1.0, 0.0
                for entry in range(first, end):
                    theirs = words[neighbours[entry]]
                    shared, rest = theirs & words[node], theirs >> bit << bit
                    while rest:
                        other = lowest_bit(rest)
                        rest &= rest - 1
                        without, others = odds[-1], shared & ~(1 << other)
                        while others:
                            without += (1 + without) * odds[lowest_bit(others)]
                            others &= others - 1
                        factor = 1 + odds[other] * (1 + 1 / without)
                        factors[other] *= factor * factor if counts[entry] > 1 else factor
                        if factors[other] > _FULL:
                            logs[other] += np.log(factors[other])
                            factors[other] = 1.0
            held = words[node] >> bit & 1
            n_others = sizes[bit] - held
            gain = logs[bit] - costs[bit] * n_others
            gain += np.log(factors[bit] * (n_others + 1) / (n_nodes - n_others))
            holds = gain > 0
            if not greedy and abs(gain) < _SURE:
                holds = uniform(state) * (1 + np.exp(-gain)) < 1
            stale = holds != held
            if stale:
                words[node] ^= 1 << bit
                sizes[bit] = n_others + holds
