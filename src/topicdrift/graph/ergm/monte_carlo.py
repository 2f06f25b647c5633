"""Monte Carlo maximum likelihood: draw graphs, and reweight them to match the observed one.

Graphs y_1 ... y_n drawn at θ0 estimate the log-likelihood nearby, by importance sampling:

    l(θ) − l(θ0) ≈ −log mean_i exp((θ − θ0)·(g(y_i) − g(observed)))

The search starts from the maximum pseudo-likelihood estimate. Short samples move the coefficients,
each by a partial step that stays within the convex hull of its draws. Once a sample is centred near
the observed statistics, it is extended until the Monte Carlo error is small.

`excess` is always chains x draws x statistics: each graph's statistics less the observed ones.

References
----------
- Geyer and Thompson (1992). Constrained Monte Carlo maximum likelihood for dependent data. Journal
  of the Royal Statistical Society B 54.
- Hummel, Hunter and Handcock (2012). Improving simulation-based algorithms for fitting ERGMs.
  Journal of Computational and Graphical Statistics 21.
- Strauss and Ikeda (1990). Pseudolikelihood estimation for social networks. JASA 85.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy import sparse

from topicdrift.graph.ergm.chains import (
    Chain,
    MixedChains,
    Observation,
    Runaway,
    draw_all,
    stays_dense,
)
from topicdrift.graph.ergm.diagnostics import (
    DenseGraphs,
    collinear_error,
    degenerate_error,
    effective_sizes,
    infinite_error,
    two_modes,
    unmixed_error,
)
from topicdrift.graph.ergm.exact import fit_exactly
from topicdrift.graph.ergm.newton import (
    Flat,
    Moments,
    NoMaximum,
    inverse,
    logistic_moments,
    maximise,
    whitening,
)
from topicdrift.graph.ergm.sampler import PARTNERS, changes
from topicdrift.runtime.seeds import derive, generator
from topicdrift.runtime.tasks import Workers

_STRATUM = 50_000  # Pairs of each kind that stand for the rest.
_MOST_PATHS = 5_000_000
_ROUNDS, _SWEEPS_IN_ROUND, _DRAWS_IN_ROUND = 40, 8, 64

_LONGEST_STEP = 1.5  # in standard deviations
_LEAST_EFFICIENCY = 0.1

_N_CHAINS = 4
_FIRST_SWEEPS, _PATIENT_SWEEPS = 64, 2048  # per chain
_MOST_DRAWS = 8192  # that are kept per chain
_CHEAP_STEPS = 1_000_000  # By default even the smallest graph gets these.
# Effective draws on the slowest axis: to move at all, to judge a sample, and to finish.
_ROUGH, _MIXED, _ENOUGH = 16, 40, 100
_MOST_NOISE = 0.06  # in a sample's mean, as a squared number of standard deviations
# Attempts begin this share of the way from the start to independence, within so many errors.
_RESTARTS = (0.0, 1.0), (0.3, 1.0), (1.0, 10.0)
_LONGEST_MOVE = 3.0
_LEAST_MARGIN = 0.5  # No estimate stands within so many standard errors of a degenerate point.
_MOST_MOVES, _MOST_OVERSHOOTS, _MOST_AT_EDGE = 60, 3, 6
_TINY = 30  # With so few dyads, chains cross between any two modes.
_ROUNDING = 1e-9


class _Start(NamedTuple):
    coef: np.ndarray
    spread: np.ndarray  # a rough covariance of the statistics, usually too small
    exists: bool  # whether the estimate is known to be finite


def _find_start(observed: Observation, independent: np.ndarray, seed: int) -> _Start:
    """Find first coefficients. `independent` is the estimate with the dependent terms at zero.

    The pseudo-likelihood estimate is often one at which chains fill the graph. So it is improved
    with a chain that a quadratic penalty holds near the observed statistics.
    """
    names = observed.design.names
    _check_bounds(observed)
    added, counts, total = _dyads(observed, generator(seed, "dyads"))
    moments = partial(logistic_moments, added, counts)
    try:
        # A graph at the edge of what is possible is so among its neighbours too. So if the
        # pseudo-likelihood has a maximum, the likelihood has one; the converse does not hold.
        coef, at = maximise(moments, total, independent)
        start = _Start(coef, at.covariance, True)
    except NoMaximum:
        chain = Chain(observed, observed.ends, derive(seed, "independent"))
        spread = moments(independent).covariance
        with suppress(Runaway):
            spread = spread + np.cov(chain.draw(independent, 256, observed.sweep // 2)[:, :-1].T)
        start = _Start(independent, spread, False)
    try:
        penalty = inverse(start.spread)
    except Flat as flat:
        raise collinear_error(names, flat.direction) from None
    with suppress(Runaway):
        return start._replace(coef=_penalised_updates(observed, start.coef, penalty, seed))
    return start


def _check_bounds(observed: Observation) -> None:
    """Refuse a statistic that is as small or large as it can be.

    No graph nearby need differ in it, so that to a chain it would look constant or collinear.
    """
    design, statistics = observed.design, observed.statistics
    names, axes = design.names, np.eye(len(design.names))
    for column in np.flatnonzero(~design.independent):
        if statistics[column] == 0:
            raise infinite_error(names, -axes[column])
        # With a decay of 0, a term counts the nodes with an edge, or the edges with a partner.
        if design.values[1, column] != 0:
            continue
        if design.kinds[column] != PARTNERS and statistics[column] == design.n_nodes:
            cause = (
                "It counts the nodes that have such an edge, and all do. List any isolates as "
                "nodes (--nodes), or choose a decay above 0."
            )
            raise infinite_error(names, axes[column], cause)
        every_edge = design.kinds[column] == PARTNERS and statistics[column] == len(observed.ends)
        if every_edge and "edges" in names:
            cause = "Every edge has a shared partner. Choose a decay above 0."
            raise infinite_error(names, axes[column] - axes[names.index("edges")], cause)


def _penalised_updates(
    observed: Observation, coef: np.ndarray, penalty: np.ndarray, seed: int
) -> np.ndarray:
    """The penalty's mean gradient is what the coefficients lack, so each round adds it."""
    chain, path = Chain(observed, observed.ends, derive(seed, "tethered")), []
    interval = observed.sweep * _SWEEPS_IN_ROUND // _DRAWS_IN_ROUND
    for _ in range(_ROUNDS):
        excess = chain.draw(coef, _DRAWS_IN_ROUND, interval, penalty)[:, :-1]
        coef = coef - penalty @ excess.mean(axis=0)
        path.append(coef)
    return np.mean(path[_ROUNDS // 2 :], axis=0)


def _dyads(observed: Observation, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Return what some dyads' edges add, how many each stands for, and the present edges' sum."""
    design = observed.design
    linked = _keys(observed, *observed.ends.T)
    near = np.setdiff1d(_near(observed), linked)
    if design.sides is not None:
        ends = _across(design.sides, rng)
    elif design.n_dyads <= _STRATUM:
        ends = np.indices((design.n_nodes,) * 2).reshape(2, -1)
    else:
        ends = rng.integers(design.n_nodes, size=(2, _STRATUM))
    far = np.setdiff1d(_keys(observed, *ends), np.concatenate([linked, near]))
    sizes = len(linked), len(near), design.n_dyads - len(linked) - len(near)
    strata = [rng.permutation(keys)[:_STRATUM] for keys in (linked, near, far)]
    weights = [size / max(len(keys), 1) for size, keys in zip(sizes, strata, strict=True)]
    counts = np.repeat(weights, list(map(len, strata)))
    pairs = np.column_stack(divmod(np.concatenate(strata), design.n_nodes))
    added = changes(observed.built(observed.ends)[0], design.kinds, design.values, pairs)
    return added.T.copy(), counts, weights[0] * added[: len(strata[0])].sum(axis=0)


def _across(sides: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The sources and targets of the dyads between two sides, or of a sample, in both orders."""
    first, second = np.flatnonzero(~sides), np.flatnonzero(sides)
    n_pairs = len(first) * len(second)
    rows, columns = divmod(rng.choice(n_pairs, min(n_pairs, _STRATUM), replace=False), len(second))
    ends = np.array([first[rows], second[columns]])
    return np.hstack([ends, ends[::-1]])


def _near(observed: Observation) -> np.ndarray:
    """The dyads within two steps, which a random sample of a large graph's would miss."""
    ends, n_nodes = observed.ends, observed.design.n_nodes
    both = np.vstack([ends, ends[:, ::-1]])
    links = sparse.csr_array((np.ones(len(both)), tuple(both.T)), shape=(n_nodes, n_nodes))
    if (np.diff(links.indptr).astype(float) ** 2).sum() <= _MOST_PATHS:
        links = links + links @ links
    return _keys(observed, *links.tocoo().coords)


def _keys(observed: Observation, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Number the dyads, leaving out those that cannot link."""
    if not observed.design.directed:
        sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    possible = (sources != targets) & observed.design.across(sources, targets)
    return (sources.astype(np.int64) * observed.design.n_nodes + targets)[possible]


class _Step(NamedTuple):
    change: np.ndarray
    weights: np.ndarray  # of the draws, with mean 1
    distance: float  # from the draws' mean to the observed statistics, in standard deviations
    whole: bool  # whether it goes all that way

    @property
    def efficiency(self) -> float:
        """The effective sample size of the weights, as a share of the draws."""
        return float(1 / np.mean(self.weights**2))


def _partial_step(excess: np.ndarray) -> _Step:
    """Go towards the observed statistics, as far as many draws still carry weight.

    That is well within their convex hull, beyond which the sample's likelihood has no maximum.
    """
    rows, still = excess.reshape(-1, excess.shape[2]), np.zeros(excess.shape[2])
    _, mean, covariance = _tilted(rows, still)
    distance = float(np.linalg.norm(mean @ whitening(covariance)))
    share = _LONGEST_STEP / max(distance, _LONGEST_STEP)
    for _ in range(20):
        with suppress(NoMaximum):
            change, at = maximise(partial(_tilted, rows), (1 - share) * mean, still)
            weights = len(rows) * np.exp(rows @ change - at.log_total)
            step = _Step(change, weights, distance, share == 1)
            if step.efficiency > _LEAST_EFFICIENCY:
                return step
        share *= 0.6
    return _Step(still, np.ones(len(rows)), distance, False)


def _uncertainty(excess: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The inverse information, and the Monte Carlo error from each draw's influence."""
    rows = excess.reshape(len(weights), -1)
    weighted = rows * weights[:, None]
    covariance = inverse(weighted.T @ rows / len(rows))
    influences = weighted @ covariance
    sizes = effective_sizes(influences.reshape(excess.shape))
    return covariance, np.sqrt(influences.var(axis=0) / sizes)


def _tilted(rows: np.ndarray, change: np.ndarray) -> Moments:
    logs = rows @ change
    weights = np.exp(logs - logs.max())
    total = weights.sum()
    mean = weights @ rows / total
    centred = rows - mean
    return Moments(logs.max() + np.log(total), mean, (centred.T * weights) @ centred / total)


class MonteCarloFit(NamedTuple):
    coef: np.ndarray
    covariance: np.ndarray  # with the Monte Carlo error
    errors: np.ndarray  # the Monte Carlo error alone
    mixed: MixedChains


class _Degeneracy(Exception):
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
        self._start = _find_start(observed, self._independent, seed)
        self._coef, self._scales = self._start.coef, np.sqrt(np.diag(self._start.spread))
        self._chains: list[Chain] = []

    def run(self) -> MonteCarloFit:
        failures: list[tuple[np.ndarray, str]] = []
        for attempt, (share, most) in enumerate(_RESTARTS):
            # The estimate may lie short of where degeneracy set in, so approach from the safe side.
            back = share * (self._independent - self._start.coef)
            self._coef = self._start.coef + self._at_most(back, most)
            # Half the chains begin with no edges, so agreement is not just a common origin.
            ends = self._observed.ends
            self._chains = [
                Chain(self._observed, ends[:0] if n % 2 else ends, derive(self._seed, attempt, n))
                for n in range(_N_CHAINS)
            ]
            try:
                fit = self._maximise()
            except _Degeneracy as degeneracy:
                failures.append((self._coef, str(degeneracy)))
                continue
            for coef, symptom in failures:
                gap = coef - fit.coef
                if gap @ inverse(fit.covariance) @ gap < _LEAST_MARGIN**2:
                    raise degenerate_error(self._names, symptom)
            return fit
        raise degenerate_error(self._names, failures[-1][1])

    def _maximise(self) -> MonteCarloFit:
        at_edge = overshoots = 0
        origin, origin_mean = self._coef, 0 * self._coef  # before the last move
        for draws, interval, precise in islice(self._short_samples(), _MOST_MOVES):
            step, mean = _partial_step(draws[..., :-1]), draws[..., :-1].mean(axis=(0, 1))
            if precise and step.whole and step.efficiency > 0.75:
                if fit := self._finish(draws, interval):
                    return fit
                origin = self._coef
            elif not step.whole and (self._coef - origin) @ (mean + origin_mean) > 0:
                # The last move overshot by more than it made up, so go half of it back.
                if (overshoots := overshoots + 1) > _MOST_OVERSHOOTS:
                    raise _Degeneracy(
                        "the least change makes simulated graphs far sparser or denser"
                    )
                self._coef = (self._coef + origin) / 2
            else:
                origin, origin_mean, overshoots = self._coef, mean, 0
                self._move(step.change)
            # Close to the mean and yet out of reach is on the boundary of the draws' hull.
            at_edge += step.distance < 1 and not step.whole
            if at_edge >= _MOST_AT_EDGE and not self._start.exists and step.change.any():
                raise self._infinite(step.change)
        raise degenerate_error(self._names, "simulated graphs never centre on it")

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
                self._check_budget(draws, interval, slowest, self._wanted_slowest / slowest)
                interval = ceil(interval * np.clip(1.3 * shortfall, 1.5, 4))
            elif shortfall < 0.25:
                interval = ceil(interval / 2)

    def _finish(self, draws: np.ndarray, interval: int) -> MonteCarloFit | None:
        """Extend a sample until it is enough. If it proves off centre, move the coefficients."""
        while True:
            slowest, step = self._effective_sizes(draws).min(), _partial_step(draws[..., :-1])
            if self._observed.design.n_dyads > _TINY:
                self._check_one_mode(draws, len(self._observed.ends))
            if not step.whole or step.efficiency < 0.5:
                self._move(step.change)
                return None
            covariance, errors = _uncertainty(draws[..., :-1], step.weights)
            shares = errors / np.sqrt(np.diag(covariance))
            steps = _N_CHAINS * draws.shape[1] * interval
            shortfall = max(self._wanted * shares.max() ** 2, self._wanted_slowest / slowest)
            if shortfall > 1:
                self._check_budget(draws, interval, slowest, shortfall - 1)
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
        mixed = MixedChains([chain.ends for chain in self._chains], ceil(steps / slowest))
        # Chains may miss a dense phase by luck, so ask for two standard deviations more of edges.
        joint = np.cov(draws.reshape(-1, draws.shape[2]).T)
        push = 2 * covariance @ joint[:-1, -1] / np.sqrt(joint[-1, -1])
        if stays_dense(self._observed, self._coef, push, mixed, self._seed, self._pool):
            raise degenerate_error(self._names, "a slight push makes graphs far denser for good")
        return MonteCarloFit(self._coef, covariance * (1 + np.outer(shares, shares)), errors, mixed)

    def _draw(self, n_draws: int, interval: int) -> np.ndarray:
        self._check_dense_graphs()
        self._steps_left -= _N_CHAINS * n_draws * interval
        try:
            draws = draw_all(self._chains, self._coef, n_draws, interval, self._pool)
        except Runaway as runaway:
            raise _Degeneracy(str(runaway)) from None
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
            raise _Degeneracy("simulated graphs freeze, and some terms stop varying") from None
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
            raise _Degeneracy("nearly all the probability is on far denser graphs")

    def _check_one_mode(self, draws: np.ndarray, centre: int | None = None) -> None:
        if modes := two_modes(draws[..., -1], centre):
            raise _Degeneracy(
                f"simulated graphs have either about {modes[0]:,} edges or about {modes[1]:,}, "
                f"where it has {len(self._observed.ends):,}"
            )

    def _check_budget(
        self, draws: np.ndarray, interval: int, effective_size: float, times: float
    ) -> None:
        """Give up if that many times the steps of these draws would pass the limit."""
        steps = _N_CHAINS * draws.shape[1] * interval
        if times * steps > self._steps_left:
            n_sweeps = steps // self._observed.sweep
            raise unmixed_error(self._names, n_sweeps, effective_size, self._max_sweeps)

    def _infinite(self, drift: np.ndarray) -> Exception:
        """Name only the terms whose drift is more than noise."""
        drift = drift * self._scales
        return infinite_error(self._names, drift * (abs(drift) > 0.3 * abs(drift).max()))
