"""Search for the nodes' strings of bits that give the graph its shortest description.

Each bit that two nodes share makes a Poisson number of latent contacts between them, and so does
the background, which all share. They are linked if there is any. This is a noisy-OR, whose
*causes* are the bits and, last, the background:

    P(i → j) = 1 − exp(−λ_background − Σ_k λ_k b_ik b_jk)

Given the strings, EM fits the rates λ. Given the rates, Gibbs sampling redraws the bits. Each
round of the search proposes new bits, alternates those two steps, and drops the bits that lengthen

    −log p(graph | b, λ) − Σ_k log Beta(n_k + 1, N − n_k + 1) + (K + 1) log(links) / 2 − log K!

where n_k of the N nodes hold bit k, of K.

References
----------
- Goldenberg, Zheng, Fienberg and Airoldi (2010). A survey of statistical network models.
  Foundations and Trends in Machine Learning 2.
- Yang and Leskovec (2012). Community-affiliation graph model for overlapping network community
  detection. ICDM.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import betaln, gammaln

from topicdrift.graph.network import Network
from topicdrift.graph.partitions.modularity import modularity_levels
from topicdrift.runtime.compile import kernel
from topicdrift.runtime.progress import progress
from topicdrift.static.kernels.lanes import lowest_bit
from topicdrift.static.kernels.random import uniform

MOST_BITS = 64  # A string is one machine word.
MOST_RATE = 10.0  # The odds of a link must stay finite, even with every bit shared.

# Each cause is taken to have half a contact more, in one more pair. No rate is then 0 or infinite.
_PRIOR_CONTACTS, _PRIOR_PAIRS = 0.5, 1
_STEPS = 8

_CERTAIN_ODDS = 5e8  # Beyond these, either way, nothing is drawn.
_RESCALE_AT = 1e100  # A running product is moved into its logarithm here.

_FEWEST_NODES, _MOST_PARTS = 3, 4
_N_EIGENVECTORS, _POWER_STEPS = 3, 20

_MOST_ROUNDS = 20
# As shares of the length: a round that gains less is idle, and one that gains more is repeated.
_SLIGHT_GAIN, _LARGE_GAIN = 1e-4, 2e-3
# Bits that overlap much take many sweeps to come apart, which a small graph can afford.
_LINK_SWEEPS, _FEWEST_SWEEPS, _MOST_SWEEPS, _GREEDY_SWEEPS = 500_000, 4, 24, 2


@dataclass(frozen=True)
class Links:
    sources: np.ndarray  # An undirected link is listed once.
    targets: np.ndarray
    contacts: sparse.csr_array  # symmetric; the number of links of each pair
    ways: int  # the links that a pair can have

    @classmethod
    def of(cls, network: Network) -> "Links":
        once = network.adjacency if network.directed else sparse.triu(network.adjacency, 1, "csr")
        once = once.sorted_indices()
        sources, targets = once.nonzero()
        return cls(sources, targets, once + once.T, 1 + network.directed)

    @property
    def n_nodes(self) -> int:
        return int(self.contacts.shape[0])


@dataclass(frozen=True)
class Strings:
    bits: np.ndarray  # node x bit
    rates: np.ndarray  # cause -> mean contacts of a pair that shares it

    @property
    def n_bits(self) -> int:
        return int(self.bits.shape[1])

    @cached_property
    def words(self) -> np.ndarray:
        """Each node's string as one number, with bit 0 the lowest."""
        octets = np.zeros((len(self.bits), 8), np.uint8)
        octets[:, : (self.n_bits + 7) // 8] = np.packbits(self.bits, axis=1, bitorder="little")
        return octets.view("<u8")[:, 0]

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of nodes that hold each cause."""
        return np.append(np.einsum("ij->j", self.bits, dtype=np.int32), len(self.bits))

    def n_pairs(self, ways: int) -> np.ndarray:
        """The number of links that each cause could make."""
        return ways * self.sizes * (self.sizes - 1.0) / 2

    def shared(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return self.words[sources] & self.words[targets]

    def total_rates(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        kinds, kind = np.unique(self.shared(sources, targets), return_inverse=True)
        return (self.causes(kinds) @ self.rates)[kind]

    def causes(self, words: np.ndarray) -> sparse.csr_array:
        """Word x cause: 1 for each of its bits, and for the background."""
        background = np.ones((len(words), 1), bool)
        return sparse.csr_array(np.hstack([_unpacked(words, self.n_bits), background]), dtype=float)

    def keeping(self, kept: np.ndarray) -> "Strings":
        return Strings(self.bits[:, kept], np.append(self.rates[:-1][kept], self.rates[-1]))


def _unpacked(words: np.ndarray, n_bits: int) -> np.ndarray:
    octets = words.astype("<u8")[:, None].view(np.uint8)
    return np.unpackbits(octets, axis=1, count=n_bits, bitorder="little").view(bool)


class LinkCounts:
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
        return rates * (self._by_cause @ (self._counts / _linked(self._causes @ rates)))

    def em_steps(self, rates: np.ndarray, n_steps: int = _STEPS) -> np.ndarray:
        prior, n_pairs = _PRIOR_CONTACTS * (rates > 0), self._n_pairs + _PRIOR_PAIRS
        for _ in range(n_steps):
            rates = np.minimum((self.contacts(rates) + prior) / n_pairs, MOST_RATE)
        return rates

    def log_likelihood(self, rates: np.ndarray) -> float:
        totals = self._causes @ rates
        return float(self._counts @ (totals + np.log(_linked(totals))) - rates @ self._n_pairs)

    def length(self, rates: np.ndarray) -> float:
        """The description length in nats. The bits' order says nothing, and is not paid for."""
        kept = rates > 0
        return float(self._costs @ kept - gammaln(kept.sum()) - self.log_likelihood(rates))

    def without(self, rates: np.ndarray, bit: int) -> np.ndarray:
        return self.em_steps(np.where(np.arange(len(rates)) == bit, 0, rates))


def _refit_rates(links: Links, strings: Strings, n_steps: int = _STEPS) -> Strings:
    return Strings(strings.bits, LinkCounts(links, strings).em_steps(strings.rates, n_steps))


def _prune(links: Links, strings: Strings, fewest: int, most: int) -> Strings:
    """Drop the bits that cost more than they explain, and then the least useful above `most`."""
    tally = LinkCounts(links, strings)
    rates = tally.em_steps(strings.rates)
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
    return -np.expm1(-total_rates)


def gibbs_sweep(
    links: Links, strings: Strings, rng: np.random.Generator, *, greedy: bool
) -> Strings:
    """One sweep of Gibbs sampling, or of its greedy limit. The bits' frequencies are summed out."""
    words, contacts = strings.words.astype(np.int64), links.contacts
    lists = contacts.indptr.astype(np.int64), contacts.indices.astype(np.int32), contacts.data
    state = rng.integers(2**63, size=1, dtype=np.uint64)
    sizes, odds = strings.sizes.astype(np.int64), np.expm1(strings.rates)
    scratch = np.zeros((3, strings.n_bits))
    _sweep(*lists, links.ways * strings.rates, odds, words, sizes, greedy, state, *scratch)
    return Strings(_unpacked(words, strings.n_bits), strings.rates)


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
    decays: np.ndarray,
) -> None:
    """Change `words` and `sizes` in place. The last three arrays are scratch space.

    The likelihood is the product of the links' odds, times exp(-cost) for each pair and cause.
    """
    n_nodes, n_bits = len(words), len(factors)
    for bit in range(n_bits):
        decays[bit] = np.exp(-costs[bit] * sizes[bit])
    for node in range(n_nodes):
        first, end, stale = starts[node], starts[node + 1], True
        for bit in range(n_bits):
            if stale:  # Find the factor by which each bit raises the odds of the node's links.
                for other in range(n_bits):
                    factors[other], logs[other] = 1.0, 0.0
                for entry in range(first, end):
                    neighbour_bits = words[neighbours[entry]]
                    shared, rest = neighbour_bits & words[node], neighbour_bits >> bit << bit
                    while rest:
                        other = lowest_bit(rest)
                        rest &= rest - 1
                        without, others = odds[-1], shared & ~(1 << other)
                        while others:
                            without += (1 + without) * odds[lowest_bit(others)]
                            others &= others - 1
                        factor = 1 + odds[other] * (1 + 1 / without)
                        factors[other] *= factor * factor if counts[entry] > 1 else factor
                        if factors[other] > _RESCALE_AT:
                            logs[other] += np.log(factors[other])
                            factors[other] = 1.0
            held = words[node] >> bit & 1
            n_others = sizes[bit] - held
            decay = decays[bit]  # Most nodes lack most bits, and so need no exponential.
            if held or logs[bit]:
                decay = np.exp(logs[bit] - costs[bit] * n_others)
            gain = decay * factors[bit] * (n_others + 1) / (n_nodes - n_others)
            holds = gain > 1
            if not greedy and 1 / _CERTAIN_ODDS < gain < _CERTAIN_ODDS:
                holds = uniform(state) * (1 + gain) < gain
            stale = holds != held
            if stale:
                words[node] ^= 1 << bit
                sizes[bit] = n_others + holds
                decays[bit] = np.exp(-costs[bit] * sizes[bit])


def _propose_communities(
    links: Links, strings: Strings, rng: np.random.Generator
) -> list[np.ndarray]:
    """The communities among the links that only the background explains, and their hubs."""
    totals = strings.total_rates(links.sources, links.targets)
    chosen = rng.random(len(totals)) * totals <= strings.rates[-1]
    ends = np.stack([links.sources[chosen], links.targets[chosen]])
    degrees = np.bincount(ends.ravel(), minlength=links.n_nodes)
    hubs = np.flatnonzero(degrees > degrees.mean() + degrees.std())
    return [hubs, *_communities(ends, rng)]


def _propose_splits(links: Links, strings: Strings, rng: np.random.Generator) -> list[np.ndarray]:
    """The communities among the links that each bit explains. Common bits tend to come first."""
    drawn = rng.random(len(links.sources)) * strings.total_rates(links.sources, links.targets)
    shared, found = strings.shared(links.sources, links.targets), []
    for bit in np.argsort(-strings.sizes[:-1] * rng.uniform(1, 2, strings.n_bits)).tolist():
        chosen = (shared & np.uint64(1 << bit) > 0) & (drawn <= strings.rates[bit])
        ends = np.stack([links.sources[chosen], links.targets[chosen]])
        found += _communities(ends, rng)[:_MOST_PARTS]
    return found


def _propose_merges(links: Links, strings: Strings, rng: np.random.Generator) -> list[np.ndarray]:
    """Each bit joined with the one to whose holders its holders are most densely linked."""
    if strings.n_bits < 2:
        return []
    holders, sizes = sparse.csc_array(strings.bits, dtype=float), strings.sizes[:-1] + 1
    densities = (holders.T @ links.contacts @ holders).toarray() / np.outer(sizes, sizes)
    np.fill_diagonal(densities, -1)
    nearest = densities.argmax(axis=1)
    order = np.argsort(-densities.max(axis=1) / strings.rates[:-1], kind="stable")
    pairs = dict.fromkeys(tuple(sorted((bit, nearest[bit]))) for bit in order)
    return [np.flatnonzero(strings.bits[:, a] | strings.bits[:, b]) for a, b in pairs]


def _propose_from_residuals(
    links: Links, strings: Strings, rng: np.random.Generator
) -> list[np.ndarray]:
    """Both ends of the leading eigenvectors of the contacts less their expectation.

    These find bits that so many nodes hold, and that overlap so much, that they form no community.
    """
    totals = strings.total_rates(links.sources, links.targets)
    layout = totals / _linked(totals), (links.sources, links.targets)
    contacts = sparse.csr_array(layout, shape=links.contacts.shape)
    contacts = (contacts + contacts.T) / links.ways
    holders = sparse.csr_array(np.column_stack([strings.bits, np.ones(links.n_nodes, bool)]))
    with_self = holders @ strings.rates[:, None]
    # The noise has negative eigenvalues as large as its positive ones. This shift damps them.
    shift = np.sqrt(np.square(contacts.data).sum() / links.n_nodes)
    vectors = rng.standard_normal((links.n_nodes, _N_EIGENVECTORS))
    for _ in range(_POWER_STEPS):
        expected = holders @ (strings.rates[:, None] * (holders.T @ vectors)) - with_self * vectors
        vectors = np.linalg.qr(contacts @ vectors - expected + shift * vectors).Q
    return [
        np.flatnonzero(end > 0.5 * end.std()) for vector in vectors.T for end in (vector, -vector)
    ]


def _communities(ends: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Those of the Louvain method, from the largest."""
    if not ends.size:
        return []
    nodes, places = np.unique(ends.ravel(), return_inverse=True)
    layout = np.ones(ends.shape[1]), tuple(places.reshape(2, -1))
    matrix = sparse.csr_array(layout, shape=(len(nodes), len(nodes)))
    labels = modularity_levels(matrix + matrix.T, rng)[-1]
    groups = np.split(nodes[np.argsort(labels, kind="stable")], np.cumsum(np.bincount(labels))[:-1])
    return sorted((group for group in groups if len(group) >= _FEWEST_NODES), key=len, reverse=True)


# Each lists sets of nodes that might deserve a bit.
_PROPOSALS = [_propose_communities, _propose_splits, _propose_from_residuals, _propose_merges]


def best_strings(links: Links, n_bits: int | None, rng: np.random.Generator) -> Strings:
    limits = (0, MOST_BITS) if n_bits is None else (n_bits, n_bits)
    # Bits that nobody holds stand in until better ones are found.
    best = Strings(np.zeros((links.n_nodes, limits[0]), bool), np.ones(limits[0] + 1))
    best = _refit_rates(links, best, 200)
    shortest, n_idle, turn = LinkCounts(links, best).length(best.rates), 0, 0
    with progress("Searching for bits", _MOST_ROUNDS) as advance:
        for _ in range(_MOST_ROUNDS):
            held, propose = best.keeping(best.sizes[:-1] > 1), _PROPOSALS[turn % len(_PROPOSALS)]
            sets = propose(links, held, rng) if held.n_bits < MOST_BITS else []
            grown = _with_bits(links, held, sets, limits[0])
            trial = _sample_and_prune(links, grown, limits, rng)
            gain = shortest - LinkCounts(links, trial).length(trial.rates)
            n_idle = 0 if gain > _SLIGHT_GAIN * abs(shortest) else n_idle + 1
            turn += gain < _LARGE_GAIN * abs(shortest)
            if gain > 0:
                best, shortest = trial, shortest - gain
            if n_idle == 2 * len(_PROPOSALS):
                break
            advance()
    return _refit_rates(links, best, 200)


def _with_bits(links: Links, strings: Strings, sets: list[np.ndarray], fewest: int) -> Strings:
    sets = sets[: MOST_BITS - strings.n_bits]
    added = np.zeros((links.n_nodes, max(len(sets), fewest - strings.n_bits)), bool)
    for bit, nodes in enumerate(sets):
        added[nodes, bit] = True
    # The new bits start with a rate that would give each holder one link.
    rates = np.insert(strings.rates, -1, 1 / (added.sum(axis=0) + 1))
    return _refit_rates(links, Strings(np.hstack([strings.bits, added]), rates))


def _sample_and_prune(
    links: Links, strings: Strings, limits: tuple[int, int], rng: np.random.Generator
) -> Strings:
    """Too many bits go in two stages, so that the rest can first take over their links."""
    fewest, most = limits
    n_sweeps = int(np.clip(_LINK_SWEEPS // len(links.sources), _FEWEST_SWEEPS, _MOST_SWEEPS))
    for length, greedy, room in (
        (n_sweeps, False, min(2 * most, MOST_BITS)),
        (n_sweeps // 2, False, most),
        (_GREEDY_SWEEPS, True, most),
    ):
        for _ in range(length if strings.n_bits else 0):
            strings = _refit_rates(links, gibbs_sweep(links, strings, rng, greedy=greedy))
        strings = _prune(links, strings, fewest, room)
    return strings
