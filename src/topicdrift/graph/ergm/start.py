"""First coefficients for a model with dependent terms.

The pseudo-likelihood estimate is often one at which free chains fill the graph. So it is improved
with a chain that is tethered to the observed statistics, and cannot leave them.
"""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from topicdrift.graph.ergm import failures
from topicdrift.graph.ergm.chains import Chain, Observation, Runaway
from topicdrift.graph.ergm.newton import Flat, NoMaximum, inverse, logistic_moments, maximise
from topicdrift.graph.ergm.toggles import changes
from topicdrift.runtime.seeds import derive, generator

_STRATUM = 50_000  # Pairs of each kind that stand for the rest.
_MOST_PATHS = 5_000_000
_ROUNDS, _SWEEPS_IN_ROUND, _DRAWS_IN_ROUND = 40, 8, 64


class Start(NamedTuple):
    coef: np.ndarray
    spread: np.ndarray  # a rough covariance of the statistics, usually too small
    exists: bool  # whether the estimate is known to be finite


def find_start(observed: Observation, independent: np.ndarray, seed: int) -> Start:
    """`independent` is the estimate with the dependent terms held at zero."""
    names = observed.design.names
    for column in np.flatnonzero(~observed.design.independent & (observed.statistics == 0)):
        raise failures.infinite(names, -np.eye(len(names))[column])
    added, counts, total = _dyads(observed, generator(seed, "dyads"))
    moments = partial(logistic_moments, added, counts)
    try:
        # A graph at the edge of what is possible is so among its neighbours too. So if the
        # pseudo-likelihood has a maximum, the likelihood has one; the converse does not hold.
        coef, at = maximise(moments, total, independent)
        start = Start(coef, at.covariance, True)
    except NoMaximum:
        chain = Chain(observed, observed.ends, derive(seed, "independent"))
        spread = moments(independent).covariance
        with suppress(Runaway):
            spread = spread + np.cov(chain.draw(independent, 256, observed.sweep // 2)[:, :-1].T)
        start = Start(independent, spread, False)
    try:
        tether = inverse(start.spread)
    except Flat as flat:
        raise failures.collinear(names, flat.direction) from None
    with suppress(Runaway):
        return start._replace(coef=_tethered(observed, start.coef, tether, seed))
    return start


def _tethered(observed: Observation, coef: np.ndarray, tether: np.ndarray, seed: int) -> np.ndarray:
    """The tether's mean pull is what the coefficients lack, so each round adds it to them."""
    chain, path = Chain(observed, observed.ends, derive(seed, "tethered")), []
    interval = observed.sweep * _SWEEPS_IN_ROUND // _DRAWS_IN_ROUND
    for _ in range(_ROUNDS):
        excess = chain.draw(coef, _DRAWS_IN_ROUND, interval, tether)[:, :-1]
        coef = coef - tether @ excess.mean(axis=0)
        path.append(coef)
    return np.mean(path[_ROUNDS // 2 :], axis=0)


def _dyads(observed: Observation, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Return what some dyads' edges add, how many each stands for, and the present edges' sum."""
    design = observed.design
    linked = _keys(observed, *observed.ends.T)
    near = np.setdiff1d(_near(observed), linked)
    if design.n_dyads <= _STRATUM:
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


def _near(observed: Observation) -> np.ndarray:
    """The dyads within two steps, which a random sample of a large graph's would miss."""
    ends, n_nodes = observed.ends, observed.design.n_nodes
    both = np.vstack([ends, ends[:, ::-1]])
    links = sparse.csr_array((np.ones(len(both)), tuple(both.T)), shape=(n_nodes, n_nodes))
    if (np.diff(links.indptr).astype(float) ** 2).sum() <= _MOST_PATHS:
        links = links + links @ links
    return _keys(observed, *links.tocoo().coords)


def _keys(observed: Observation, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Number the dyads, leaving out loops."""
    if not observed.design.directed:
        sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    return (sources.astype(np.int64) * observed.design.n_nodes + targets)[sources != targets]
