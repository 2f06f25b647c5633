"""Exact maximum likelihood, and exact simulation, where dyads are independent.

The model is then a logistic regression on the change statistics, logit P(i → j) = θ·δ_ij, or with
`mutual` a multinomial one of the dyad's states. Nodes with equal attributes form a class, and pairs
of classes are visited a block at a time. So memory is linear in the nodes, and time quadratic only
in the classes.

References
----------
- Strauss and Ikeda (1990). Pseudolikelihood estimation for social networks. JASA 85.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from topicdrift.graph.ergm.diagnostics import collinear_error, infinite_error
from topicdrift.graph.ergm.newton import Flat, Moments, NoMaximum, logistic_moments, maximise
from topicdrift.graph.ergm.sampler import MUTUAL
from topicdrift.graph.ergm.terms import Design
from topicdrift.runtime.tasks import Workers

_BLOCK = 2**16  # Values that stay in the processor's cache.
_BLOCKS_IN_TASK = 32
_MANY_CLASSES, _SAMPLED_PAIRS = 2000, 200_000
_CERTAIN = 40.0  # At this rate, the chance of no event is lost in rounding.


class ExactFit(NamedTuple):
    coef: np.ndarray
    statistics: np.ndarray
    information: np.ndarray
    log_likelihood: float


class _Classes:
    """Class c has the nodes `members[first[c]:][:sizes[c]]`."""

    def __init__(self, design: Design) -> None:
        self.design = design
        keys = np.nan_to_num(design.values, nan=-1.0)
        if design.sides is not None:
            keys = np.column_stack([keys, design.sides])
        codes = np.unique(keys, axis=0, return_inverse=True)[1].ravel()
        self.members, self.sizes = np.argsort(codes, kind="stable"), np.bincount(codes)
        self.first = np.cumsum(self.sizes) - self.sizes

    def spans(self) -> Iterator[range]:
        """Yield runs of classes, each to be paired with itself and all later classes."""
        start, n_classes = 0, len(self.sizes)
        while start < n_classes:
            width = (n_classes - start) * max(len(self.design.kinds), 1)
            stop = min(start + max(_BLOCK // width, 1), n_classes)
            yield range(start, stop)
            start = stop

    def block(self, span: range) -> tuple[np.ndarray, np.ndarray]:
        """What an edge adds, and the number of pairs of nodes, for each such pair of classes."""
        nodes, sizes = self.members[self.first[span.start :]], self.sizes[span.start :]
        first_sizes = sizes[: len(span)]
        counts = np.outer(first_sizes, sizes.astype(float))
        counts[:, : len(span)] = np.triu(counts[:, : len(span)], 1) + np.diag(
            first_sizes * (first_sizes - 1) / 2
        )
        counts *= self.design.across(nodes[: len(span), None], nodes)
        added = self.design.edge_values(nodes[: len(span), None], nodes)
        return added.reshape(len(added), counts.size), counts.ravel()

    def moments(self, spans: list[range], coef: np.ndarray) -> Moments:
        return _sum([_moments(self.design, *self.block(span), coef) for span in spans])

    def pick(self, classes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self.members[self.first[classes] + rng.integers(self.sizes[classes])]


def fit_exactly(design: Design, ends: np.ndarray, pool: Workers) -> ExactFit:
    """Fit a model all of whose statistics are `independent`."""
    observed = _statistics(design, ends)
    if not len(observed):
        return ExactFit(observed, observed, np.zeros((0, 0)), -design.n_dyads * np.log(2))
    classes = _Classes(design)
    spans = list(classes.spans())
    tasks = [spans[at : at + _BLOCKS_IN_TASK] for at in range(0, len(spans), _BLOCKS_IN_TASK)]
    many = len(classes.sizes) > _MANY_CLASSES

    def moments(coef: np.ndarray) -> Moments:
        jobs = [(task, coef) for task in tasks]
        return _sum(list(pool.map(classes.moments, jobs, "Summing over pairs" if many else None)))

    odds = np.log((len(ends) + 0.5) / (design.n_dyads - len(ends) + 0.5))
    start = np.where(np.array(design.names) == "edges", odds, 0.0)
    try:
        coef, at = maximise(moments, observed, _rough(design, observed, start) if many else start)
    except Flat as flat:
        raise collinear_error(design.names, flat.direction) from None
    except NoMaximum as rising:
        raise infinite_error(design.names, rising.direction) from None
    return ExactFit(coef, observed, at.covariance, coef @ observed - at.log_total)


def simulate_exactly(
    design: Design, coef: np.ndarray, n_graphs: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Draw graphs as (source, target) rows, without a random number for every pair.

    A pair is linked if a Poisson process hits it, at the rate of minus its log chance of no link.
    """
    classes, found = _Classes(design), []
    for span in classes.spans():
        added, counts = classes.block(span)
        width = len(classes.sizes) - span.start
        if design.sides is None:
            # Within a class both ends are drawn freely, so that some hits are loops.
            counts[:: width + 1] = classes.sizes[span.start : span.stop] ** 2 / 2
        rates = np.minimum(_states(design, coef @ added, coef)[0], _CERTAIN)
        totals = np.cumsum(rates * counts)
        graphs = np.repeat(np.arange(n_graphs, dtype=np.int32), rng.poisson(totals[-1], n_graphs))
        hits = np.searchsorted(totals, totals[-1] * rng.random(len(graphs)))
        ends = [
            classes.pick(span.start + offsets, rng).astype(np.int32)
            for offsets in divmod(hits, width)
        ]
        found.append(np.column_stack([graphs, np.minimum(*ends), np.maximum(*ends)]))
    rows = np.vstack(found)
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    by_graph = np.split(rows[:, 1:], np.searchsorted(rows[:, 0], np.arange(1, n_graphs)))
    return [_linked(design, coef, pairs, rng) for pairs in by_graph]


def _linked(
    design: Design, coef: np.ndarray, hits: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Turn the pairs that were hit into edges, one way or both."""
    keys = np.unique(hits[hits[:, 0] != hits[:, 1]] @ np.array([design.n_nodes, 1]))
    pairs = np.column_stack(divmod(keys, design.n_nodes)).astype(np.int32)
    if not design.directed:
        return pairs
    _, _, single, both = _states(design, coef @ design.edge_values(*pairs.T), coef)
    chance = rng.random(len(pairs)) * (single + both)
    return np.vstack([pairs[chance >= single / 2], pairs[chance < single / 2 + both][:, ::-1]])


def _statistics(design: Design, ends: np.ndarray) -> np.ndarray:
    pieces = np.array_split(ends, len(ends) // _BLOCK + 1)
    statistics = np.sum([design.edge_values(*piece.T).sum(axis=1) for piece in pieces], axis=0)
    if MUTUAL in design.kinds:
        pairs = np.unique(np.sort(ends, axis=1) @ np.array([design.n_nodes, 1]))
        statistics[design.kinds == MUTUAL] = len(ends) - len(pairs)
    return statistics


def _rough(design: Design, observed: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Fit a sample of the pairs, which saves most passes over all of them."""
    n_nodes, rng = design.n_nodes, np.random.default_rng(0)
    sources = np.arange(max(_SAMPLED_PAIRS // n_nodes, 1) * n_nodes) % n_nodes
    targets = (sources + rng.integers(1, n_nodes, len(sources))) % n_nodes
    counts = np.full(len(sources), n_nodes * (n_nodes - 1) / 2 / len(sources))
    counts *= design.across(sources, targets)
    sampled = partial(_moments, design, design.edge_values(sources, targets), counts)
    with suppress(NoMaximum):
        return maximise(sampled, observed, start)[0]
    return start


def _states(design: Design, odds: np.ndarray, coef: np.ndarray) -> tuple[np.ndarray, ...]:
    """A pair's log normalising constant, and its chances of no edge, one and two."""
    single = odds + np.log(2) * design.directed
    both = 2 * odds + (coef[design.kinds == MUTUAL].sum() if design.directed else -np.inf)
    top = np.maximum(np.maximum(single, both), 0)
    weights = np.exp([-top, single - top, both - top])
    others = weights[1] + weights[2]
    return top + np.log1p(weights[0] - 1 + others), *(weights / (weights[0] + others))


def _moments(design: Design, added: np.ndarray, counts: np.ndarray, coef: np.ndarray) -> Moments:
    if MUTUAL not in design.kinds:
        return logistic_moments(added, counts * (1 + design.directed), coef)
    log_total, none, single, both = _states(design, coef @ added, coef)
    mutual = (design.kinds == MUTUAL).astype(float)
    mean = added @ (counts * (single + 2 * both)) + mutual * (counts @ both)
    covariance = (added * (counts * (single * (none + both) + 4 * none * both))) @ added.T
    cross = np.outer(added @ (counts * both * (single + 2 * none)), mutual)
    mutual_variance = np.diag(mutual) * (counts @ (both * (none + single)))
    return Moments(counts @ log_total, mean, covariance + cross + cross.T + mutual_variance)


def _sum(parts: list[Moments]) -> Moments:
    return Moments(*(np.sum(field, axis=0) for field in zip(*parts, strict=True)))
