"""Draw graphs in time linear in their links, by drawing the contacts and not the pairs."""

import numpy as np
from scipy import sparse
from scipy.optimize import brentq

from topicdrift.graph.exchangeable.strings import MOST_RATE, Strings
from topicdrift.runtime.errors import TopicdriftError

_MOST_CONTACTS = 200_000_000
_N_PROBES, _MOST_SCALING = 50_000, 4.0


def simulated(strings: Strings, ways: int, rng: np.random.Generator) -> sparse.csr_array:
    means, n = strings.rates * strings.n_pairs(ways), len(strings.bits)
    if means.sum() > _MOST_CONTACTS:
        raise TopicdriftError(
            f"A graph of {n:,} nodes at this density takes about {means.sum():,.0f} draws, and "
            f"the limit is {_MOST_CONTACTS:,}. Ask for fewer nodes."
        )
    ends = _contacts(strings, rng.poisson(means), rng)
    matrix = sparse.csr_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=(n, n))
    return (matrix if ways == 2 else matrix + matrix.T).astype(float)


def calibrated(strings: Strings, ways: int, n_links: int, rng: np.random.Generator) -> Strings:
    """Scale the rates, so that the model expects the observed number of links.

    The likeliest rates do not quite, when pairs have several causes. A random contact falls on a
    pair in proportion to its rate, so the sum over pairs is a mean over contacts.
    """
    means = strings.rates * strings.n_pairs(ways)
    shares = means / means.sum()
    counts = np.ceil(_N_PROBES * shares).astype(np.int64)
    totals, kind = np.unique(
        strings.total_rates(*_contacts(strings, counts, rng)), return_inverse=True
    )
    n_pairs = np.bincount(kind, np.repeat(means / np.maximum(counts, 1), counts)) / totals

    def surplus(scale: float) -> float:
        return float(-np.expm1(-scale * totals) @ n_pairs - n_links)

    scale = _MOST_SCALING  # A complete graph would need an infinite one.
    if surplus(scale) > 0:
        scale = brentq(surplus, 0, scale)
    return Strings(strings.bits, np.minimum(scale * strings.rates, MOST_RATE))


def _contacts(strings: Strings, counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """So many ordered pairs of distinct holders of each cause, as 2 x contact."""
    drawn = [np.zeros((2, 0), np.int32)]
    for cause in np.flatnonzero(counts):
        everyone = cause == strings.n_bits
        holders = np.flatnonzero(np.ones(len(strings.bits)) if everyone else strings.bits[:, cause])
        first = rng.integers(len(holders), size=counts[cause])
        second = (first + rng.integers(1, len(holders), size=counts[cause])) % len(holders)
        drawn.append(holders.astype(np.int32)[np.stack([first, second])])
    return np.hstack(drawn)
