"""Given the strings: the rates, the description length, and which bits are worth keeping."""

import numpy as np
from scipy.special import betaln, gammaln

from topicdrift.graph.exchangeable.strings import MOST_RATE, Links, Strings

# Each cause is taken to have half a contact more, in one more pair. No rate is then 0 or infinite.
_PRIOR_CONTACTS, _PRIOR_PAIRS = 0.5, 1
_STEPS = 8


class Tally:
    """The links, counted by the bits that their ends share. A dropped bit has a rate of 0."""

    def __init__(self, links: Links, strings: Strings) -> None:
        shared = strings.shared(links.sources, links.targets)
        kinds, self._counts = np.unique(shared, return_counts=True)
        self._causes = strings.causes(kinds)
        self._by_cause = self._causes.T.tocsr()
        self._n_pairs = strings.n_pairs(links.ways)
        # Who holds a bit, under a uniform prior on its frequency; and its rate.
        sizes = strings.sizes
        self._costs = np.log(len(shared)) / 2 - betaln(sizes + 1, links.n_nodes - sizes + 1)

    def contacts(self, rates: np.ndarray) -> np.ndarray:
        """The number that each cause has made, to be expected given the links."""
        return np.asarray(rates * (self._by_cause @ (self._counts / _linked(self._causes @ rates))))

    def improved(self, rates: np.ndarray, n_steps: int = _STEPS) -> np.ndarray:
        """By EM."""
        prior, n_pairs = _PRIOR_CONTACTS * (rates > 0), self._n_pairs + _PRIOR_PAIRS
        for _ in range(n_steps):
            rates = np.minimum((self.contacts(rates) + prior) / n_pairs, MOST_RATE)
        return rates

    def log_likelihood(self, rates: np.ndarray) -> float:
        totals = self._causes @ rates
        return float(self._counts @ (totals + np.log(_linked(totals))) - rates @ self._n_pairs)

    def length(self, rates: np.ndarray) -> float:
        """In nats. The bits' order says nothing, and is not paid for."""
        kept = rates > 0
        return float(self._costs @ kept - gammaln(kept.sum()) - self.log_likelihood(rates))

    def without(self, rates: np.ndarray, bit: int) -> np.ndarray:
        return self.improved(np.where(np.arange(len(rates)) == bit, 0, rates))


def refitted(links: Links, strings: Strings, n_steps: int = _STEPS) -> Strings:
    return Strings(strings.bits, Tally(links, strings).improved(strings.rates, n_steps))


def pruned(links: Links, strings: Strings, fewest: int, most: int) -> Strings:
    """Drop the bits that cost more than they explain, and then the least useful above `most`."""
    tally = Tally(links, strings)
    rates = tally.improved(strings.rates)
    length, n_bits = tally.length(rates), strings.n_bits
    losses = np.full(n_bits, np.inf)
    for bit in np.argsort(strings.sizes[:-1], kind="stable").tolist():
        fewer = tally.without(rates, bit)
        losses[bit] = tally.length(fewer) - length
        if losses[bit] < 0 and n_bits > fewest:
            rates, length, n_bits, losses[bit] = fewer, length + losses[bit], n_bits - 1, np.inf
    while n_bits > most:
        # A bit gains in worth when its twin goes, so its loss is renewed before it is dropped.
        bit = int(losses.argmin())
        fewer = tally.without(rates, bit)
        losses[bit] = tally.length(fewer) - length
        if losses.argmin() == bit:
            rates, length, n_bits, losses[bit] = fewer, length + losses[bit], n_bits - 1, np.inf
    return Strings(strings.bits, rates).keeping(rates[:-1] > 0)


def _linked(total_rates: np.ndarray) -> np.ndarray:
    return np.asarray(-np.expm1(-total_rates))
