"""A hidden Markov model of a topic's share through time.

The hidden state is the share's level, relative to the topic's usual one. A period's count is
negative binomial about level × usual share × documents ** `elasticity`. A step to another level on
the same side of `ACTIVITY.absent` weighs exp(−`move` − slope × doublings), against 1 for staying.
A step across that line is an event, and weighs exp(−`switch` − slope × doublings), where those are
between the usual level and the one on the present side.

References
----------
Rabiner (1989). A tutorial on hidden Markov models and selected applications in speech recognition.
Proceedings of the IEEE 77.
"""

from dataclasses import dataclass
from math import exp, lgamma, log

import numpy as np
from scipy.optimize import minimize

from topicdrift.evolution.activity.tuning import ACTIVITY
from topicdrift.runtime.compile import kernel

# Steps from the usual level. Counts hardly tell closer ones apart, least of all low ones.
_RUNGS, _LINE = np.array([-14, -10, -5.6, *range(-5, 4)]), -5.2
_N_ABSENT = int((_RUNGS < _LINE).sum())
# Of log(shape), move, switch and elasticity: a normal prior's means and deviations, and bounds.
_PRIOR = np.array([[log(40), 2.5, 3.0, 0.9], [0.5, 1.0, 1.0, 0.3]])
_BOUNDS = [(0, 8), (0, 8), (1, 12), (0, 1)]
_FIRST_ABSENT = 0.05
_LEVEL_STEPS = 6


def levels() -> np.ndarray:
    """Return each state's share over the usual one. The first `_N_ABSENT` are absence."""
    return np.asarray(ACTIVITY.absent ** (_RUNGS / _LINE))


@dataclass(frozen=True)
class Chain:
    """What is learned from a corpus. Costs are in nats."""

    shape: float  # of the negative binomial: shares wander by 1 / √shape however large the counts
    move: float
    switch: float
    elasticity: float  # under 1, a flood of other documents takes few away from a topic

    @classmethod
    def learned(cls, counts: np.ndarray, documents: np.ndarray) -> "Chain":
        """Maximise the posterior, given all topics' `counts` in one series of periods."""
        starts = np.array([0, len(counts)])

        def loss(values: np.ndarray) -> float:
            chain = cls(exp(values[0]), *values[1:])
            sizes = chain.sizes(documents)
            _, fit = chain.presence(counts, usual_level(counts, sizes) * sizes, starts, False)
            return float(np.square((values - _PRIOR[0]) / _PRIOR[1]).sum() / 2 - fit)

        options = {"ftol": 1e-5, "eps": 1e-5}
        found = minimize(loss, _PRIOR[0], bounds=_BOUNDS, options=options).x.round(2).tolist()
        shape, move, switch, elasticity = found
        return cls(round(exp(shape), 1), move, round(switch + ACTIVITY.caution, 2), elasticity)

    def sizes(self, documents: np.ndarray) -> np.ndarray:
        """Return what the `documents` of each period, by topic, count for."""
        read = documents > 0
        mean = documents.sum(axis=0) / np.maximum(read.sum(axis=0), 1)
        return np.asarray(read * documents**self.elasticity * mean ** (1 - self.elasticity))

    def transitions(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the probabilities of the first state, and of each step."""
        doublings, absent = np.log2(levels()), slice(_N_ABSENT)
        steps = np.exp(-self.move - ACTIVITY.slope * np.abs(doublings[:, None] - doublings))
        np.fill_diagonal(steps, 1)
        present = slice(_N_ABSENT, None)
        near = np.exp(-ACTIVITY.slope * np.abs(doublings[present]))
        steps[absent, present] = exp(-self.switch) * near / near.sum()
        steps[present, absent] = exp(-self.switch) * near[:, None] / _N_ABSENT
        first = np.append([_FIRST_ABSENT / _N_ABSENT] * _N_ABSENT, near / near.sum())
        return first / first.sum(), steps / steps.sum(axis=1, keepdims=True)

    def presence(
        self, counts: np.ndarray, expected: np.ndarray, starts: np.ndarray, smooth: bool = True
    ) -> tuple[np.ndarray, float]:
        """Return the probability of presence, if `smooth`, and the log likelihood.

        Arrays are rows x topics, and series s has the rows starts[s]:starts[s + 1]. `expected` is
        the count at the usual level. A topic is absent from a series in which that is always 0.
        """
        present = np.zeros(counts.shape)
        counts, expected = (np.ascontiguousarray(own, np.float64) for own in (counts, expected))
        first, steps = self.transitions()
        model = levels(), np.log(levels()), first, steps, float(self.shape)
        scratch = *np.empty((2, len(counts), len(first))), *np.empty((2, len(first)))
        fit = _forward_backward(counts, expected, starts, *model, smooth, scratch, present)
        return present, fit


def usual_level(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return each topic's count per document in the row of an average one of its counts.

    That count is left out, and the row's rate is pulled towards the result with the weight of five.
    """
    total, others = counts.sum(axis=0), np.maximum(counts - 1, 0)
    usual = (total + 0.5) / (sizes.sum(axis=0) + 1)
    for _ in range(_LEVEL_STEPS):
        rates = (others + 5) / (sizes + 5 / usual)
        usual = ((counts * rates).sum(axis=0) + usual) / (total + 1)
    return np.asarray(usual)


@kernel
def _forward_backward(
    counts: np.ndarray,
    expected: np.ndarray,
    starts: np.ndarray,
    rates: np.ndarray,
    log_rates: np.ndarray,
    first: np.ndarray,
    steps: np.ndarray,
    shape: float,
    smooth: bool,
    scratch: tuple[np.ndarray, ...],  # two arrays of rows x states, and two of states
    present: np.ndarray,
) -> float:
    (emitted, forward, backward, ahead), n_states, fit = scratch, len(rates), 0.0
    for topic in range(counts.shape[1]):
        for series in range(len(starts) - 1):
            start, end = starts[series], starts[series + 1]
            is_measured = False
            for row in range(start, end):
                is_measured |= expected[row, topic] != 0
            if not is_measured:
                continue
            for row in range(start, end):
                count, odds = counts[row, topic], expected[row, topic] / shape
                own, now, best, total = emitted[row], forward[row], -np.inf, 0.0
                for state in range(n_states):
                    own[state] = count * log_rates[state]
                    own[state] -= (count + shape) * log(1 + odds * rates[state])
                    best = max(best, own[state])
                    now[state] = first[state] if row == start else 0.0
                for before in range(n_states if row > start else 0):
                    for state in range(n_states):
                        now[state] += forward[row - 1, before] * steps[before, state]
                for state in range(n_states):
                    own[state] = exp(own[state] - best)
                    now[state] *= own[state]
                    total += now[state]
                for state in range(n_states):
                    now[state] /= total
                fit += best + log(total)
                if count > 0:
                    fit += count * log(odds) + lgamma(count + shape) - lgamma(shape)
                    fit -= lgamma(count + 1)
            for state in range(n_states):
                backward[state] = 1
            for row in range(end - 1 if smooth else -1, start - 1, -1):
                total, absent = 0.0, 0.0
                for state in range(n_states):
                    total += forward[row, state] * backward[state]
                    absent = total if state < _N_ABSENT else absent
                present[row, topic] = 1 - absent / total
                for state in range(n_states):
                    ahead[state] = emitted[row, state] * backward[state] / total
                for before in range(n_states):
                    backward[before] = 0
                    for state in range(n_states):
                        backward[before] += steps[before, state] * ahead[state]
    return fit
