"""A hidden Markov chain over a topic's hits: absent at a floor, or present at one of many levels.

Moving between levels is cheaper than vanishing unless the fall is steep, so a swell or a slow
decline is no event. The floor is not known, and each series averages over several.
"""

from dataclasses import dataclass

import numpy as np

from topicdrift.evolution.activity.tuning import ACTIVITY
from topicdrift.evolution.stored.evidence import Evidence
from topicdrift.runtime.compile import kernel


@dataclass(frozen=True)
class Posterior:
    """Probabilities, rows x topics, given all rows of a series."""

    present: np.ndarray
    appears: np.ndarray  # absent in the row before, present in this one
    vanishes: np.ndarray


def posterior(
    evidence: Evidence, starts: np.ndarray, usual: np.ndarray, bias: np.ndarray
) -> Posterior:
    """Run forward-backward on each series: rows starts[s]:starts[s + 1] of one topic.

    `usual` is the rate of hits, series x topics; where it is 0 the topic is taken to be absent.
    `bias`, rows x topics, is further evidence for presence as log odds.
    """
    out = np.zeros((3, *evidence.hits.shape))
    hits, exposure, bias = (1.0 * own for own in (evidence.hits, evidence.exposure, bias))
    _forward_backward(hits, exposure, bias, starts, usual, *chains(), ACTIVITY.shape, out)
    return Posterior(*out)


def chains() -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the floors, the levels, and each floor's first and transition probabilities.

    State 0 is absence, and state 1 + j is presence at level j.
    """
    floors = np.array(ACTIVITY.floors)
    doublings = np.arange(
        ACTIVITY.top_level, np.log2(ACTIVITY.margin * floors.min()), -ACTIVITY.level_step
    )
    allowed = 2**doublings >= ACTIVITY.margin * floors[:, None]
    distance = np.abs(doublings[:, None] - doublings)
    moves = np.where(distance > 0, np.exp(-ACTIVITY.move_cost * (1 + distance)), 1)
    near = np.exp(-ACTIVITY.entry_cost * np.abs(doublings))
    entered = allowed * near / (allowed * near).sum(axis=1, keepdims=True)
    switch = np.exp(-ACTIVITY.switch_cost)

    steps = np.ones((len(floors), 1 + len(doublings), 1 + len(doublings)))
    steps[:, 1:, 1:] = moves * allowed[:, None]
    steps[:, 1:, 1:] /= steps[:, 1:, 1:].sum(axis=2, keepdims=True)
    steps[:, 0, 1:], steps[:, 1:, 0] = switch * entered, switch * near
    # At the start, absence is as likely as the likeliest level.
    first = np.column_stack([entered.max(axis=1), entered])
    first /= first.sum(axis=1, keepdims=True)
    return floors, 2**doublings, first, steps / steps.sum(axis=2, keepdims=True)


@kernel
def log_likelihood(count: float, mean: float, shape: float) -> float:
    """Negative binomial, without the terms that do not depend on the mean."""
    return count * np.log(mean + 1e-12) - (count + shape) * np.log(mean + shape)


@kernel
def _forward_backward(
    hits: np.ndarray,
    exposure: np.ndarray,
    bias: np.ndarray,
    starts: np.ndarray,
    usual: np.ndarray,
    floors: np.ndarray,
    levels: np.ndarray,
    first: np.ndarray,
    steps: np.ndarray,
    shape: float,
    out: np.ndarray,
) -> None:
    n_floors, longest = len(floors), np.diff(starts).max()
    rates = np.concatenate((floors, levels))
    fits, emitted = np.empty((longest, len(rates))), np.empty((longest, 1 + len(levels)))
    forward, found = np.empty(emitted.shape), np.empty((n_floors, 3, longest))
    weights = np.empty(n_floors)
    for series in range(len(starts) - 1):
        start, n_rows = starts[series], starts[series + 1] - starts[series]
        for topic in range(hits.shape[1]):
            if usual[series, topic] == 0:
                continue
            for row in range(n_rows):
                own, expected = fits[row], exposure[start + row, topic] * usual[series, topic]
                for at in range(len(rates)):
                    own[at] = log_likelihood(hits[start + row, topic], expected * rates[at], shape)
                    own[at] += bias[start + row, topic] * (at >= n_floors)
                best = own.max()
                for at in range(len(rates)):
                    own[at] = np.exp(max(own[at] - best, -200.0))
                    if at >= n_floors:
                        emitted[row, 1 + at - n_floors] = own[at]
            for floor in range(n_floors):
                for row in range(n_rows):
                    emitted[row, 0] = fits[row, floor]
                weights[floor] = _smooth(
                    emitted[:n_rows], first[floor], steps[floor], forward, found[floor]
                )
            likeliest, total = weights.max(), 0.0
            for floor in range(n_floors):
                weights[floor] = np.exp(weights[floor] - likeliest)
                total += weights[floor]
            for floor in range(n_floors):
                for kind in range(3):
                    for row in range(n_rows):
                        out[kind, start + row, topic] += (
                            weights[floor] / total * found[floor, kind, row]
                        )


@kernel
def _smooth(
    emitted: np.ndarray, first: np.ndarray, steps: np.ndarray, forward: np.ndarray, out: np.ndarray
) -> float:
    """Fill `out` as `Posterior` lists it, and return the log likelihood of the series."""
    n_rows, n_states = emitted.shape
    evidence = 0.0
    for row in range(n_rows):
        now = forward[row]
        for state in range(n_states):
            now[state] = first[state] if row == 0 else 0.0
        for before in range(n_states if row else 0):
            held = forward[row - 1, before]
            for state in range(n_states):
                now[state] += held * steps[before, state]
        total = 0.0
        for state in range(n_states):
            now[state] *= emitted[row, state]
            total += now[state]
        for state in range(n_states):
            now[state] /= total
        evidence += np.log(total)
    backward, ahead = np.ones(n_states), np.empty(n_states)
    out[0, n_rows - 1] = 1 - forward[n_rows - 1, 0]
    out[1, 0] = out[2, 0] = 0
    for row in range(n_rows - 1, 0, -1):
        for state in range(n_states):
            ahead[state] = emitted[row, state] * backward[state]
        last, total, leaving, entering = forward[row - 1], 0.0, 0.0, 0.0
        for before in range(n_states):
            reached = 0.0
            for state in range(n_states):
                reached += steps[before, state] * ahead[state]
            backward[before] = reached
            total += last[before] * reached
            if before:
                leaving += last[before] * steps[before, 0] * ahead[0]
                entering += last[0] * steps[0, before] * ahead[before]
        out[0, row - 1] = 1 - last[0] * backward[0] / total
        out[1, row], out[2, row] = entering / total, leaving / total
        for state in range(n_states):
            backward[state] /= total
    return evidence
