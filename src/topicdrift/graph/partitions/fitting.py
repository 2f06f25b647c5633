"""Fit the block model to a network: the first step of every estimator here."""

from collections.abc import Sequence

import numpy as np

from topicdrift.graph.network import Network
from topicdrift.graph.partitions.links import Links, estimate_dispersion, sum_by_group
from topicdrift.graph.partitions.partition import FORMS, Form, Partition
from topicdrift.graph.partitions.search import MOST_BLOCKS, Search
from topicdrift.graph.partitions.spectral import one_thread
from topicdrift.runtime.errors import TopicdriftError, check_choice, check_whole
from topicdrift.runtime.phrases import counted

NO_BLOCK = -1
CORRECTED_FORMS = [form for form in FORMS.values() if form.degree_corrected]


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
    hints: Sequence[np.ndarray] = (),
) -> Partition:
    """Partition the nodes that have edges."""
    adjacency = network.among_linked(network.evidence)
    # With one block, structure counts as noise, so this first estimate is on the high side.
    dispersion = estimate_dispersion(adjacency, np.zeros(adjacency.shape[0], np.int32))
    with one_thread():
        for _ in range(3):
            links = Links(adjacency, network.directed, dispersion)
            partition = Search(links, n_blocks, rng).run(forms, hints)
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


def block_densities(network: Network, labels: np.ndarray, n_blocks: int) -> np.ndarray:
    weights, pairs = block_edges(network, labels, n_blocks)
    return np.asarray(weights / np.maximum(pairs, 1))
