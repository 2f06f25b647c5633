"""A hidden Markov chain over a topic's hits: absent at a floor, or present at one of many levels.

Moving between levels is cheaper than vanishing unless the fall is steep, so a swell or a slow
decline is no event. The floor is not known, and each series averages over several.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from topicdrift.evolution.activity.tuning import ACTIVITY
from topicdrift.runtime.compile import kernel


@dataclass(frozen=True)
class Posterior:
    """Probabilities, rows x topics, given all rows of a series."""

    present: np.ndarray
    appears: np.ndarray  # absent in the row before, present in this one
    vanishes: np.ndarray

    @classmethod
    def mixed(cls, parts: Sequence["Posterior"], weights: np.ndarray) -> "Posterior":
        """Add up `parts` by `weights`, which are parts x topics."""
        stacked = np.array([list(vars(part).values()) for part in parts])
        return cls(*np.einsum("pkrt,pt->krt", stacked, weights))


def posterior(
    counts: np.ndarray,
    expected: np.ndarray,
    bias: np.ndarray,
    starts: np.ndarray,
    move_cost: float = ACTIVITY.move_cost,
) -> tuple[Posterior, np.ndarray]:
    """Run forward-backward on each series: rows starts[s]:starts[s + 1] of one topic.

    Arrays are rows x topics. `expected` is the count at the usual rate; a series in which it is
    always 0 is taken to be absent. `bias` is the log odds by which other evidence speaks against
    absence. Also returns the log likelihoods, series x topics.
    """
    out, fit = np.zeros((3, *counts.shape)), np.zeros((len(starts) - 1, counts.shape[1]))
    counts, expected, bias = (
        np.ascontiguousarray(own, np.float64) for own in (counts, expected, bias)
    )
    _forward_backward(counts, expected, bias, starts, *chains(move_cost), ACTIVITY.shape, out, fit)
    return Posterior(*out), fit


def chains(move_cost: float) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the floors, the levels, and each floor's first and transition probabilities.

    State 0 is absence, and state 1 + j is presence at level j.
    """
    floors = np.array(ACTIVITY.floors)
    doublings = np.arange(
        ACTIVITY.top_level, np.log2(ACTIVITY.margin * floors.min()), -ACTIVITY.level_step
    )
    allowed = 2**doublings >= ACTIVITY.margin * floors[:, None]
    distance = np.abs(doublings[:, None] - doublings)
    moves = np.where(distance > 0, np.exp(-move_cost * (1 + distance)), 1)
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
    counts: np.ndarray,
    expected: np.ndarray,
    bias: np.ndarray,
    starts: np.ndarray,
    floors: np.ndarray,
    levels: np.ndarray,
    first: np.ndarray,
    steps: np.ndarray,
    shape: float,
    out: np.ndarray,
    fit: np.ndarray,
) -> None:
    n_floors, longest = len(floors), np.diff(starts).max()
    rates = np.concatenate((floors, levels))
    fits, emitted = np.empty((longest, len(rates))), np.empty((longest, 1 + len(levels)))
    forward, found = np.empty(emitted.shape), np.empty((n_floors, 3, longest))
    weights = np.empty(n_floors)
    for series in range(len(starts) - 1):
        start, n_rows = starts[series], starts[series + 1] - starts[series]
        for topic in range(counts.shape[1]):
            if not expected[start : start + n_rows, topic].any():
                continue
            for row in range(n_rows):
                own, usual = fits[row], expected[start + row, topic]
                for at in range(len(rates)):
                    own[at] = log_likelihood(counts[start + row, topic], usual * rates[at], shape)
                    own[at] -= bias[start + row, topic] * (at < n_floors)
                best = own.max()
                fit[series, topic] += best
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
            fit[series, topic] += likeliest + np.log(total / n_floors)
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
