"""Search for the partition, and the form of block model, with the shortest description.

Moving one node at a time cannot repair a poor start. So the search tries spectral and Louvain
starts, and improves the best by splitting and merging blocks and by moving whole clusters of nodes.
`partition` has the objective.

References
----------
- Peixoto (2014). Efficient Monte Carlo and greedy heuristic for the inference of stochastic block
  models. Physical Review E 89.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property

import numpy as np
from scipy import sparse

from topicdrift.graph.network import Network
from topicdrift.graph.partitions.links import Links, estimate_dispersion, sum_by_group
from topicdrift.graph.partitions.modularity import modularity_levels
from topicdrift.graph.partitions.partition import FORMS, Form, Partition, renumbered
from topicdrift.graph.partitions.spectral import (
    cluster_rows,
    eigenvectors,
    halves,
    noise_edge,
    one_thread,
    regularised,
)
from topicdrift.runtime.errors import TopicdriftError, check_choice, check_whole
from topicdrift.runtime.progress import counted
from topicdrift.runtime.tasks import thread_count, workers

NO_BLOCK = -1
CORRECTED_FORMS = [form for form in FORMS.values() if form.degree_corrected]

MOST_BLOCKS = 1000
# Graphs with more edges and nodes than this get the least search, and smaller ones more.
_LARGE = 400_000
_THREADED = 1000  # With fewer nodes, threads would mostly wait for the interpreter.


def forms_named(name: object) -> list[Form]:
    name = check_choice("form (--form)", name, ["auto", *FORMS])
    return list(FORMS.values()) if name == "auto" else [FORMS[name]]


def check_blocks(n_blocks: object, n_nodes: int, n_usable: int) -> int | None:
    """Return the number of blocks asked for, or say why the graph cannot have so many."""
    if n_blocks is None:
        return None
    n = check_whole("n_blocks (--blocks)", n_blocks)
    if n > n_usable:
        usable = f", {n_usable:,} of them with edges" if n_usable < n_nodes else ""
        raise TopicdriftError(
            f"There cannot be more blocks than nodes: n_blocks (--blocks) is {n:,}, "
            f"but the graph has {counted(n_nodes, 'node')}{usable}."
        )
    return check_whole("n_blocks (--blocks)", n, most=MOST_BLOCKS)


def best_partition(
    network: Network,
    n_blocks: int | None,
    forms: Sequence[Form],
    rng: np.random.Generator,
    n_jobs: int | None = 1,
) -> Partition:
    """Partition the nodes that have edges. The result does not depend on `n_jobs`."""
    adjacency = network.among_linked(network.evidence)
    # With one block, structure counts as noise, so this first estimate is on the high side.
    dispersion = estimate_dispersion(adjacency, np.zeros(adjacency.shape[0], np.int32))
    hints: list[np.ndarray] = []
    n_jobs = thread_count(n_jobs)
    with one_thread():
        for _ in range(3):
            links = Links(adjacency, network.directed, dispersion)
            partition = _Search(links, n_blocks, rng).run(forms, hints, n_jobs)
            dispersion, hints = estimate_dispersion(adjacency, partition.labels), [partition.labels]
            if dispersion > 0.8 * links.dispersion:
                break
    return partition


def size_order(labels: np.ndarray, n_blocks: int) -> np.ndarray:
    """List the blocks from largest to smallest; among equals, by their first node."""
    first = np.full(n_blocks, len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    return np.lexsort([first, -np.bincount(labels, minlength=n_blocks)])


def block_edges(network: Network, labels: np.ndarray, n_blocks: int) -> tuple[np.ndarray, ...]:
    """Return the weight of the edges between each two blocks, and their pairs of nodes."""
    placed = np.where(labels == NO_BLOCK, n_blocks, labels)
    summed = sum_by_group(network.adjacency, placed)
    summed.resize((n_blocks, n_blocks))
    sizes = np.bincount(placed, minlength=n_blocks)[:n_blocks]
    # An undirected matrix holds each edge within a block, and each such pair, twice.
    twice = np.eye(n_blocks) * (not network.directed) + 1
    return summed.toarray() / twice, (np.outer(sizes, sizes) - np.diag(sizes)) / twice


class _Search:
    """One search of one graph. `n_blocks` None leaves the number to the description length."""

    def __init__(self, links: Links, n_blocks: int | None, rng: np.random.Generator) -> None:
        self.links, self.n_blocks, self.rng = links, n_blocks, rng
        self.effort = min(_LARGE // (links.symmetric.nnz // 2 + links.n_nodes), 6)

    def run(self, forms: Sequence[Form], hints: Sequence[np.ndarray], n_jobs: int) -> Partition:
        """Return the best partition found. `hints` are further starts."""
        whole = np.zeros(self.links.n_nodes, np.int32)
        undivided = [Partition(self.links, form, whole) for form in forms]
        if self.n_blocks == 1:
            return min(undivided, key=Partition.length)
        spectral, rank = self._spectral_starts()
        starts = [*spectral, *hints]
        if self.effort or rank is None:
            clusters = modularity_levels(self.links.symmetric, self.rng)[-1]
            starts.append(_capped(clusters, self.n_blocks))
        found = self._from_starts(forms, starts)
        best = found[0]
        # A large graph is done once it has a worthwhile block for each eigenvalue above the noise.
        if self.effort or rank is None or best.merged(0, int(best.n_blocks > 1)).n_blocks < rank:
            best = min(
                self._improve_each(found[: 1 + self.effort // 2], n_jobs), key=Partition.length
            )
        best = min(self._in_each(forms, best), key=Partition.length).sweep_greedily(self.rng, 2)
        simplest = min(undivided, key=Partition.length)
        if best.length() < simplest.length():
            return best
        return self._marginal_mode(best, spectral[0]) if self.n_blocks else simplest

    def _from_starts(self, forms: Sequence[Form], starts: list[np.ndarray]) -> list[Partition]:
        """Descend from each start, and list the results from the best."""
        # Corrected forms go first: the others may group the nodes by degree alone.
        leading = [form for form in forms if form.degree_corrected] or forms
        found: list[Partition] = []
        for start in starts:
            begun = sorted((Partition(self.links, f, start) for f in leading), key=Partition.length)
            found += map(self._descend, begun if self.effort else begun[:1])
        found += self._in_each(forms, min(found, key=Partition.length))[1:]
        if plain := [form for form in forms if not form.degree_corrected]:
            degrees = self.links.lists.degrees
            classes = (degrees > degrees.mean()).T @ np.array([1, 2])
            # Degrees that are spread no wider than by chance hide no classes.
            if self.effort or degrees.var() * self.links.lists.unit > 1.2 * degrees.mean():
                found.append(self._descend(Partition(self.links, plain[-1], classes)))
        return sorted(found, key=Partition.length)

    def _in_each(self, forms: Sequence[Form], best: Partition) -> list[Partition]:
        """List a partition, then what it becomes under the other forms."""
        others = [Partition(self.links, form, best.labels) for form in forms if form != best.form]
        return [best, *(map(self._descend, others) if self.effort else others)]

    def _marginal_mode(self, best: Partition, start: np.ndarray) -> Partition:
        """Give each node the block that it visits most in Gibbs sweeps.

        When blocks are too faint to shorten the description, the shortest one with that many
        blocks is one huge block and some tiny ones. The marginal posterior mode still finds
        what signal there is.
        """
        chain = best.relabelled(start)
        while chain.n_blocks < best.n_blocks:
            chain = self._split(chain)
        if spare := chain.n_blocks - best.n_blocks:
            chain = chain.merged(spare, spare)
        begun, nodes = chain.relabelled(chain.labels), np.arange(self.links.n_nodes)
        visits = np.zeros((len(nodes), chain.n_blocks), np.uint8)
        for _ in range(50):
            chain.sweep(self.rng, 1.0)
            visits[nodes, chain.labels] += 1
        mode = chain.relabelled(visits.argmax(axis=1))
        return mode if mode.n_blocks == best.n_blocks else begun

    @cached_property
    def _matrix(self) -> sparse.csr_array:
        return regularised(self.links.symmetric)

    def _spectral_starts(self) -> tuple[list[np.ndarray], int | None]:
        """Return the starts, and the number of eigenvalues above the noise if all were found."""
        values, vectors, rank = self._leading(self._matrix, signed=False)
        starts = [*self._clusterings(vectors)]
        if values.min() < 0 and self.effort:  # From dangling trees, or bipartite structure.
            starts += self._clusterings(self._leading(self._matrix, signed=True)[1])
        if self.links.directed:  # Some blocks differ only in the direction of their edges.
            arcs = regularised(self.links.adjacency)
            doubled = sparse.block_array([[None, arcs], [arcs.T.tocsr(), None]], format="csr")
            senders, receivers = np.split(self._leading(doubled, signed=True)[1], 2)
            starts += self._clusterings(np.hstack([senders, receivers]), senders.shape[1])
        return starts, rank

    def _leading(
        self, matrix: sparse.csr_array, *, signed: bool
    ) -> tuple[np.ndarray, np.ndarray, int | None]:
        """One eigenpair per block; with no number of blocks, those that stand out of the noise."""
        widths = (22, 54) if self.effort < 6 else (40,)
        for n in [self.n_blocks + 1] if self.n_blocks else widths:
            values, vectors = eigenvectors(matrix, n, self.rng, signed=signed)
            n_clear = int((abs(values) > noise_edge(matrix)).sum())
            if n_clear < n:
                break
        kept = self.n_blocks or max(n_clear, 2)
        return values[:kept], vectors[:, :kept], n_clear if n_clear < n else None

    def _clusterings(self, vectors: np.ndarray, n: int | None = None) -> Iterator[np.ndarray]:
        n = min(n or vectors.shape[1], len(vectors))
        if self.effort and self.n_blocks:
            yield cluster_rows(vectors, n, self.rng)
        # Spare clusters are easily merged, while two blocks in one cluster are hard to part.
        yield cluster_rows(vectors, min(n + 1 + n // 4, len(vectors)), self.rng)

    def _descend(self, partition: Partition) -> Partition:
        """Move nodes, and split or merge to the number of blocks asked for, or to the best one."""
        rng, n_sweeps = self.rng, 4 if self.effort else 2
        while self.n_blocks and partition.n_blocks < self.n_blocks:
            partition = self._split(partition)
        best = partition.sweep_greedily(rng, 2 * n_sweeps)
        while partition.n_blocks > (self.n_blocks or 1):
            step = max(1, partition.n_blocks // (4 if self.effort else 2))
            if self.n_blocks:
                step = min(step, partition.n_blocks - self.n_blocks)
            partition = partition.merged(step if self.n_blocks else 1, step)
            partition.sweep_greedily(rng, n_sweeps)
            if self.n_blocks or partition.length() < best.length():
                best = partition
            elif partition.n_blocks <= best.n_blocks - (2 if self.effort else 1):
                break
        return best

    def _split(self, partition: Partition) -> Partition:
        signed = partition.form.planted or bool(self.rng.integers(2))
        return partition.relabelled(halves(self._matrix, partition.labels, self.rng, signed=signed))

    def _improve_each(self, partitions: list[Partition], n_jobs: int) -> list[Partition]:
        """Give each its own random stream, and a thread."""
        if len(partitions) == 1:  # This may take minutes, and only this thread can be interrupted.
            return [self._improve(partitions[0])]
        searches = [copy(self) for _ in partitions]
        for search, rng in zip(searches, self.rng.spawn(len(searches)), strict=True):
            search.rng = rng
        with workers(n_jobs if self.links.n_nodes > _THREADED else 1) as pool:
            return list(pool.map(_Search._improve, zip(searches, partitions, strict=True)))

    def _improve(self, best: Partition) -> Partition:
        """Try larger changes until some passes in a row have brought next to nothing."""
        failures = 0
        for _ in range(4 + 2 * self.effort):
            before = best.length()
            if self.n_blocks or 2 * best.n_blocks <= MOST_BLOCKS:
                best = min(best, self._descend(self._split(best)), key=Partition.length)
            if self.effort and best.n_blocks > 1:
                best = min(best, self._regroup(best), key=Partition.length)
            failures = failures + 1 if best.length() > before - 1 - 1e-4 * abs(before) else 0
            if failures > min(self.effort, 1):
                break
        return best

    def _regroup(self, partition: Partition) -> Partition:
        """Find clusters inside the blocks, and move them whole, the largest first."""
        inside, labels = self.links.symmetric.copy(), partition.labels
        inside.data *= np.repeat(labels, np.diff(inside.indptr)) == labels[inside.indices]
        inside.eliminate_zeros()
        for groups in modularity_levels(inside, self.rng)[:0:-1] if inside.nnz else []:
            of_group = np.zeros(groups.max() + 1, np.int32)
            of_group[groups] = labels
            coarse = Partition(self.links, partition.form, of_group, self.links.grouped(groups))
            labels = self._perturb(coarse).labels[groups]
        partition = partition.relabelled(labels)
        for temperature in np.linspace(1.0, 0.3, 6):
            partition.sweep(self.rng, temperature)
        return self._descend(partition)

    def _perturb(self, best: Partition) -> Partition:
        """Iterated local search: shuffle the members of a few blocks, descend, keep the best."""
        n, n_blocks, rng = len(best.labels), best.n_blocks, self.rng
        length = best.sweep_greedily(rng, 8).length()
        for _ in range(min(n - n_blocks, 40, 20_000 // (n * n_blocks))):
            blocks, labels = rng.permutation(n_blocks)[: rng.integers(2, 4)], best.labels.copy()
            members = np.flatnonzero((labels[:, None] == blocks).any(axis=1))
            labels[members] = blocks[rng.permutation(len(members)) % len(blocks)]
            trial = best.relabelled(labels).sweep_greedily(rng, 8)
            if trial.length() < length:
                best, length = trial, trial.length()
        return best


def _capped(labels: np.ndarray, n_blocks: int | None) -> np.ndarray:
    """Pool the smallest clusters, such as tiny components, as the block counts are square."""
    most = max(n_blocks, 200) if n_blocks else MOST_BLOCKS
    ranks = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))
    return renumbered(np.minimum(ranks, most - 1)[labels])
