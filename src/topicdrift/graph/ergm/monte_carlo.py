"""Monte Carlo maximum likelihood: draw graphs, and reweight them to match the observed one.

Short samples move the coefficients, each no further than its graphs can speak for. Once a sample is
centred near the observed statistics, it is extended until the Monte Carlo error is small.
"""

from collections.abc import Iterator
from itertools import islice
from math import ceil
from typing import NamedTuple

import numpy as np

from topicdrift.graph.ergm import failures
from topicdrift.graph.ergm.chains import Chain, Observation, Resting, Runaway, draw_all, stays_dense
from topicdrift.graph.ergm.degeneracy import DenseGraphs, two_modes
from topicdrift.graph.ergm.exact import fit_exactly
from topicdrift.graph.ergm.mixing import effective_sizes
from topicdrift.graph.ergm.newton import Flat, inverse, whitening
from topicdrift.graph.ergm.reweighting import reweight, uncertainty
from topicdrift.graph.ergm.start import find_start
from topicdrift.runtime.seeds import derive
from topicdrift.runtime.tasks import Workers

_N_CHAINS = 4
_FIRST_SWEEPS, _PATIENT_SWEEPS = 64, 2048  # per chain
_MOST_DRAWS = 8192  # that are kept per chain
_CHEAP_STEPS = 1_000_000  # By default even the smallest graph gets these.
# Effective draws on the slowest axis: to move at all, to judge a sample, and to finish.
_ROUGH, _MIXED, _ENOUGH = 16, 40, 100
_MOST_NOISE = 0.06  # in a sample's mean, as a squared number of standard deviations
# Attempts begin this share of the way from the start to independence, within so many errors.
_RETREATS = (0.0, 1.0), (0.3, 1.0), (1.0, 10.0)
_LONGEST_MOVE = 3.0
_CLIFF = 0.5  # No estimate stands within so many standard errors of a setback.
_MOST_MOVES, _MOST_OVERSHOOTS, _MOST_AT_EDGE = 60, 3, 6
_TINY = 30  # With so few dyads, chains cross any valley, and the likelihood is what it is.
_ROUNDING = 1e-9


class MonteCarloFit(NamedTuple):
    coef: np.ndarray
    covariance: np.ndarray  # with the Monte Carlo error
    errors: np.ndarray  # the Monte Carlo error alone
    resting: Resting


class _Setback(Exception):
    """The graphs of the present coefficients are unlike the observed one; it says how."""


class Search:
    """The search for one model's estimate. `run` returns it, or says why there is none."""

    def __init__(
        self,
        observed: Observation,
        n_samples: int | None,
        max_sweeps: int,
        seed: int,
        pool: Workers,
    ) -> None:
        design = observed.design
        self._observed, self._names, self._seed, self._pool = observed, design.names, seed, pool
        self._wanted = n_samples or int(np.clip(3e6 / observed.sweep, 400, 1500))
        self._wanted_slowest = max(self._wanted / 5, _ENOUGH)
        self._least_steps = 0 if n_samples else _CHEAP_STEPS
        self._max_sweeps, self._steps_left = max_sweeps, max_sweeps * observed.sweep
        simpler = fit_exactly(design.only(design.independent), observed.ends, pool)
        self._independent = np.zeros(len(design.names))
        self._independent[design.independent] = simpler.coef
        # No estimate is less likely than that of fewer terms, with some room for being inexact.
        self._least_log_likelihood = simpler.log_likelihood - 5 - len(design.names)
        self._dense = DenseGraphs(design)
        self._start = find_start(observed, self._independent, seed)
        self._coef, self._scales = self._start.coef, np.sqrt(np.diag(self._start.spread))
        self._chains: list[Chain] = []

    def run(self) -> MonteCarloFit:
        setbacks: list[tuple[np.ndarray, str]] = []
        for attempt, (share, most) in enumerate(_RETREATS):
            # The estimate may lie short of where a setback came, so approach from the safe side.
            back = share * (self._independent - self._start.coef)
            self._coef = self._start.coef + self._at_most(back, most)
            # Half the chains begin with no edges, so agreement is not just a common origin.
            ends = self._observed.ends
            self._chains = [
                Chain(self._observed, ends[:0] if n % 2 else ends, derive(self._seed, attempt, n))
                for n in range(_N_CHAINS)
            ]
            try:
                fit = self._climb()
            except _Setback as setback:
                setbacks.append((self._coef, str(setback)))
                continue
            for coef, symptom in setbacks:
                if (coef - fit.coef) @ inverse(fit.covariance) @ (coef - fit.coef) < _CLIFF**2:
                    raise failures.degenerate(self._names, symptom)
            return fit
        raise failures.degenerate(self._names, setbacks[-1][1])

    def _climb(self) -> MonteCarloFit:
        at_edge = overshoots = 0
        origin, origin_mean = self._coef, 0 * self._coef  # before the last move
        for draws, interval, precise in islice(self._short_samples(), _MOST_MOVES):
            step, mean = reweight(draws[..., :-1]), draws[..., :-1].mean(axis=(0, 1))
            if precise and step.whole and step.efficiency > 0.75:
                if fit := self._finish(draws, interval):
                    return fit
                origin = self._coef
            elif not step.whole and (self._coef - origin) @ (mean + origin_mean) > 0:
                # The last move overshot by more than it made up, so go half of it back.
                if (overshoots := overshoots + 1) > _MOST_OVERSHOOTS:
                    raise _Setback("the least change makes simulated graphs far sparser or denser")
                self._coef = (self._coef + origin) / 2
            else:
                origin, origin_mean, overshoots = self._coef, mean, 0
                self._move(step.change)
            # Close to the mean and yet out of reach is on the boundary of the draws' hull.
            at_edge += step.distance < 1 and not step.whole
            if at_edge >= _MOST_AT_EDGE and not self._start.exists and step.change.any():
                raise self._infinite(step.change)
        raise failures.degenerate(self._names, "simulated graphs never centre on it")

    def _short_samples(self) -> Iterator[tuple[np.ndarray, int, bool]]:
        """Yield draws at the latest coefficients, their interval, and whether their mean is sure.

        The interval follows how well the chains mix. Each sample is the burn-in of the next.
        """
        n_draws, sweep = max(512, 32 * len(self._names)), self._observed.sweep
        interval = ceil(_FIRST_SWEEPS * sweep / n_draws)
        self._draw(n_draws, interval)
        while True:
            draws = self._draw(n_draws, interval)
            sizes = self._effective_sizes(draws)
            slowest = sizes.min()
            shortfall = max((1 / sizes).sum() / _MOST_NOISE, _MIXED / slowest)
            if slowest < _MIXED and n_draws * interval >= _PATIENT_SWEEPS * sweep:
                self._check_one_mode(draws)
            if slowest >= _ROUGH:
                yield draws, interval, shortfall <= 1
            if shortfall > 1:
                self._afford(draws, interval, slowest, self._wanted_slowest / slowest)
                interval = ceil(interval * np.clip(1.3 * shortfall, 1.5, 4))
            elif shortfall < 0.25:
                interval = ceil(interval / 2)

    def _finish(self, draws: np.ndarray, interval: int) -> MonteCarloFit | None:
        """Extend a sample until it is enough. If it proves off centre, move the coefficients."""
        while True:
            slowest, step = self._effective_sizes(draws).min(), reweight(draws[..., :-1])
            if self._observed.design.n_dyads > _TINY:
                self._check_one_mode(draws, len(self._observed.ends))
            if not step.whole or step.efficiency < 0.5:
                self._move(step.change)
                return None
            covariance, errors = uncertainty(draws[..., :-1], step.weights)
            shares = errors / np.sqrt(np.diag(covariance))
            steps = _N_CHAINS * draws.shape[1] * interval
            shortfall = max(self._wanted * shares.max() ** 2, self._wanted_slowest / slowest)
            if shortfall > 1:
                self._afford(draws, interval, slowest, shortfall - 1)
            shortfall = max(shortfall, min(self._least_steps, self._steps_left / 2) / steps)
            if shortfall <= 1:
                break
            growth = np.clip(1.05 * shortfall, 1.1, 6)
            while growth * draws.shape[1] > max(_MOST_DRAWS, 2 * self._wanted, 64 * len(errors)):
                draws, interval = draws[:, ::-2][:, ::-1], 2 * interval
            more = self._draw(ceil((growth - 1) * draws.shape[1]), interval)
            draws = np.concatenate([draws, more], axis=1)
        self._coef = self._coef + step.change
        self._check_dense_graphs()
        resting = Resting([chain.ends for chain in self._chains], ceil(steps / slowest))
        # Chains may miss a dense phase by luck, so ask for two standard deviations more of edges.
        joint = np.cov(draws.reshape(-1, draws.shape[2]).T)
        push = 2 * covariance @ joint[:-1, -1] / np.sqrt(joint[-1, -1])
        if stays_dense(self._observed, self._coef, push, resting, self._seed, self._pool):
            raise failures.degenerate(self._names, "a slight push makes graphs far denser for good")
        return MonteCarloFit(
            self._coef, covariance * (1 + np.outer(shares, shares)), errors, resting
        )

    def _draw(self, n_draws: int, interval: int) -> np.ndarray:
        self._check_dense_graphs()
        self._steps_left -= _N_CHAINS * n_draws * interval
        try:
            draws = draw_all(self._chains, self._coef, n_draws, interval, self._pool)
        except Runaway as runaway:
            raise _Setback(str(runaway)) from None
        # Sums that should return to the observed value exactly are off by their rounding.
        excess = draws[..., :-1]
        excess[abs(excess) < _ROUNDING * (self._scales + abs(self._observed.statistics))] = 0
        return draws

    def _effective_sizes(self, draws: np.ndarray) -> np.ndarray:
        """One for each principal axis of the statistics, which must all vary."""
        rows = draws[..., :-1].reshape(-1, len(self._names))
        varies = np.ptp(rows, axis=0) > 1e-6 * self._scales
        try:
            basis = whitening(np.cov(rows.T) * np.outer(varies, varies))
        except Flat:
            drift = self._coef - self._independent
            if not self._start.exists and drift.any() and (rows == 0).all(axis=1).any():
                raise self._infinite(drift) from None
            raise _Setback("simulated graphs freeze, and some terms stop varying") from None
        return effective_sizes(draws[..., :-1] @ basis)

    def _move(self, change: np.ndarray) -> None:
        """A sample knows nothing of graphs that it lacks, so a step may need to be shorter."""
        change = self._at_most(change, _LONGEST_MOVE)
        ends = [self._coef + change / parts for parts in (1, 2, 4, 8)]
        self._coef = next((coef for coef in ends if not self._outweighed(coef)), ends[0])

    def _at_most(self, change: np.ndarray, length: float) -> np.ndarray:
        """Shorten a change to about that many standard errors."""
        return change / max(np.sqrt(change @ self._start.spread @ change) / length, 1)

    def _outweighed(self, coef: np.ndarray) -> bool:
        bound = self._dense.most_log_likelihood(coef, self._observed.statistics)
        return bound < self._least_log_likelihood

    def _check_dense_graphs(self) -> None:
        if self._outweighed(self._coef):
            raise _Setback("nearly all the probability is on far denser graphs")

    def _check_one_mode(self, draws: np.ndarray, centre: int | None = None) -> None:
        if modes := two_modes(draws[..., -1], centre):
            raise _Setback(
                f"simulated graphs have either about {modes[0]:,} edges or about {modes[1]:,}, "
                f"where it has {len(self._observed.ends):,}"
            )

    def _afford(self, draws: np.ndarray, interval: int, worth: float, times: float) -> None:
        """Give up if that many times the steps of these draws would pass the limit."""
        steps = _N_CHAINS * draws.shape[1] * interval
        if times * steps > self._steps_left:
            n_sweeps = steps // self._observed.sweep
            raise failures.unmixed(self._names, n_sweeps, worth, self._max_sweeps)

    def _infinite(self, drift: np.ndarray) -> Exception:
        """Name only the terms whose drift is more than noise."""
        drift = drift * self._scales
        return failures.infinite(self._names, drift * (abs(drift) > 0.3 * abs(drift).max()))
