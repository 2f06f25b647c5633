"""Markov chains over graphs: where they start, how they move, and when they have run away."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from topicdrift.graph.ergm.diagnostics import degenerate_error
from topicdrift.graph.ergm.sampler import COUNT, FIRST, MUTUAL, N_EDGES, Graph, Moves, build, walk
from topicdrift.graph.ergm.terms import Design
from topicdrift.runtime.progress import progress
from topicdrift.runtime.seeds import derive
from topicdrift.runtime.tasks import Workers
from topicdrift.static.kernels.random import random_state

_CLOSING, _RETURNING = 0.4, 0.15
_LEAST_SWEEP = 100
_STEPS_AT_ONCE = 4_000_000  # Between these, Ctrl-C is heard.
_NO_PENALTY = np.zeros((0, 0))


class Runaway(Exception):
    """A chain has reached far more edges than the observed graph has; it says how many."""


class MixedChains(NamedTuple):
    graphs: list[np.ndarray]  # where each stopped
    autocorrelation_time: int  # in steps, which are worth one independent draw


@dataclass(frozen=True)
class Observation:
    """A graph, as distinct (source, target) rows, under a model."""

    design: Design
    ends: np.ndarray

    def built(self, ends: np.ndarray, most_edges: int = 0) -> tuple[Graph, np.ndarray]:
        """Another graph on the same nodes, and its statistics."""
        design = self.design
        shape = {"directed": design.directed, "triadic": design.triadic}
        return build(ends, design.kinds, design.values, **shape, most_edges=most_edges)

    @cached_property
    def statistics(self) -> np.ndarray:
        return self.built(self.ends)[1]

    @property
    def sweep(self) -> int:
        """The steps in a sweep: one for each edge."""
        return max(len(self.ends), _LEAST_SWEEP)

    @property
    def most_edges(self) -> int:
        """Where a chain counts as run away. A small graph's may fill up, and come back."""
        return min(3 * len(self.ends) + 200, self.design.n_dyads + 1)

    @cached_property
    def moves(self) -> Moves:
        returning = _RETURNING * bool(MUTUAL in self.design.kinds)
        if (sides := self.design.sides) is not None:
            across = _grouped(sides.astype(np.int64), (~sides).astype(np.int64))
            return Moves(0.0, returning, np.ones(1), np.array([across]), True)
        groups = np.array([_grouped(codes, codes) for codes in self.design.groupings])
        sources, targets = self.ends.T
        within = groups[:, sources, FIRST] == groups[:, targets, FIRST]
        chances = within / groups[:, sources, COUNT]
        # EM for the mixture of groupings that would have proposed the observed edges most often.
        shares = np.full(len(groups), 1 / len(groups))
        for _ in range(20):
            shares = shares * (chances / (shares @ chances)).mean(axis=1)
        shares = 0.8 * shares + 0.2 * (np.arange(len(groups)) == 0)
        return Moves(_CLOSING * self.design.triadic, returning, shares, groups, False)


class Chain:
    """One chain, with a graph and a random state. It may have `room` times the most edges."""

    def __init__(self, observed: Observation, start: np.ndarray, seed: int, room: int = 1) -> None:
        self._design, self._moves = observed.design, observed.moves
        self._graph, statistics = observed.built(start, room * observed.most_edges)
        self._excess = statistics - observed.statistics
        self._state, self._n_observed = random_state(seed), len(observed.ends)

    @property
    def ends(self) -> np.ndarray:
        return self._graph.edges[: self._graph.counts[N_EDGES], :2].copy()

    def draw(
        self, coef: np.ndarray, n_draws: int, interval: int, penalty: np.ndarray = _NO_PENALTY
    ) -> np.ndarray:
        """Return a row for each draw: the statistics less the observed ones, then the edges."""
        draws, done = np.empty((n_draws, len(coef) + 1)), 0
        model = self._design.kinds, self._design.values, self._moves, coef, penalty
        while True:
            graph = self._graph
            done = walk(graph, *model, self._excess, self._state, draws, interval, done)
            if done == n_draws * interval:
                return draws
            if graph.counts[N_EDGES] == len(graph.edges):
                raise Runaway(
                    f"simulated graphs grow from its {self._n_observed:,} edges to "
                    f"{len(graph.edges):,} and beyond"
                )
            self._graph = graph._replace(slots=np.vstack([graph.slots, graph.slots]))


def draw_all(
    chains: Sequence[Chain], coef: np.ndarray, n_draws: int, interval: int, pool: Workers
) -> np.ndarray:
    """Return chains x draws x what `Chain.draw` gives."""
    pieces, most = [], max(_STEPS_AT_ONCE // interval, 1)
    for first in range(0, n_draws, most):
        jobs = [(chain, coef, min(most, n_draws - first), interval) for chain in chains]
        pieces.append(np.stack(list(pool.map(Chain.draw, jobs))))
    return np.concatenate(pieces, axis=1)


def stays_dense(
    observed: Observation,
    coef: np.ndarray,
    push: np.ndarray,
    mixed: MixedChains,
    seed: int,
    pool: Workers,
) -> bool:
    """Say whether a chain runs away under a push, and does not come back without it."""
    n_sweeps, sweep = mixed.autocorrelation_time // observed.sweep + 1, observed.sweep
    ends = mixed.graphs[0]
    for room, stage_coef in ((2, coef + push), (3, coef)):
        chain = Chain(observed, ends, derive(seed, "pushed", room), room)
        with suppress(Runaway):
            draw_all([chain], stage_coef, 12 * n_sweeps, sweep, pool)
        if len(ends := chain.ends) < observed.most_edges:
            return False
    return True


def simulate(
    observed: Observation, coef: np.ndarray, mixed: MixedChains, n: int, seed: int, pool: Workers
) -> Iterator[np.ndarray]:
    """Yield `n` graphs, so far apart that they are all but independent."""
    chains = [Chain(observed, ends, derive(seed, at)) for at, ends in enumerate(mixed.graphs[:n])]
    n_sweeps = 3 * mixed.autocorrelation_time // observed.sweep + 10
    with progress("Simulating graphs", n) as advance:
        for first in range(0, n, len(chains)):
            try:
                draw_all(chains[: n - first], coef, n_sweeps, observed.sweep, pool)
            except Runaway as runaway:
                raise degenerate_error(observed.design.names, str(runaway)) from None
            for chain in chains[: n - first]:
                yield chain.ends
                advance()


def _grouped(codes: np.ndarray, sought: np.ndarray) -> np.ndarray:
    """List the nodes by their `codes`, and where the group lies in which each seeks partners."""
    sizes = np.bincount(codes)
    first = np.cumsum(sizes) - sizes
    return np.column_stack([np.argsort(codes, kind="stable"), first[sought], sizes[sought]])
