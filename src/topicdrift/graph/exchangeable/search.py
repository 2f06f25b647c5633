"""Search for the strings of shortest description: add bits, settle them, and drop the useless."""

import numpy as np

from topicdrift.graph.exchangeable.flips import swept
from topicdrift.graph.exchangeable.proposals import PROPOSALS
from topicdrift.graph.exchangeable.rates import Tally, pruned, refitted
from topicdrift.graph.exchangeable.strings import MOST_BITS, Links, Strings
from topicdrift.runtime.progress import progress

_MOST_ROUNDS, _MOST_IDLE = 20, 2 * len(PROPOSALS)
# As shares of the length: a round that gains less is idle, and one that gains more is repeated.
_SLIGHT_GAIN, _LARGE_GAIN = 1e-4, 2e-3
# Bits that overlap much take many sweeps to come apart, which a small graph can afford.
_LINK_SWEEPS, _FEWEST_SWEEPS, _MOST_SWEEPS, _GREEDY_SWEEPS = 500_000, 4, 24, 2


def best_strings(links: Links, n_bits: int | None, rng: np.random.Generator) -> Strings:
    limits = (0, MOST_BITS) if n_bits is None else (n_bits, n_bits)
    # Bits that nobody holds stand in until better ones are found.
    best = Strings(np.zeros((links.n_nodes, limits[0]), bool), np.ones(limits[0] + 1))
    best = refitted(links, best, 200)
    shortest, n_idle, turn = Tally(links, best).length(best.rates), 0, 0
    with progress("Searching for bits", _MOST_ROUNDS) as advance:
        for _ in range(_MOST_ROUNDS):
            held, propose = best.keeping(best.sizes[:-1] > 1), PROPOSALS[turn % len(PROPOSALS)]
            sets = propose(links, held, rng) if held.n_bits < MOST_BITS else []
            grown = _with_bits(links, held, sets, limits[0])
            trial = _settled(links, grown, limits, rng)
            gain = shortest - Tally(links, trial).length(trial.rates)
            n_idle = 0 if gain > _SLIGHT_GAIN * abs(shortest) else n_idle + 1
            turn += gain < _LARGE_GAIN * abs(shortest)
            if gain > 0:
                best, shortest = trial, shortest - gain
            if n_idle == _MOST_IDLE:
                break
            advance()
    return refitted(links, best, 200)


def _with_bits(links: Links, strings: Strings, sets: list[np.ndarray], fewest: int) -> Strings:
    sets = sets[: MOST_BITS - strings.n_bits]
    added = np.zeros((links.n_nodes, max(len(sets), fewest - strings.n_bits)), bool)
    for bit, nodes in enumerate(sets):
        added[nodes, bit] = True
    # The new bits start with a rate that would give each holder one link.
    rates = np.insert(strings.rates, -1, 1 / (added.sum(axis=0) + 1))
    return refitted(links, Strings(np.hstack([strings.bits, added]), rates))


def _settled(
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
            strings = refitted(links, swept(links, strings, rng, greedy=greedy))
        strings = pruned(links, strings, fewest, room)
    return strings
