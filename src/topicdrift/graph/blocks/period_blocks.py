"""The communities of one period, and how a neighbouring period corrects them."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from topicdrift.corpus.time.calendar import Calendar
from topicdrift.corpus.time.periods import bin_times
from topicdrift.graph.network import EdgeList, Network, edge_remarks
from topicdrift.graph.partitions.fitting import NO_BLOCK, best_partition
from topicdrift.graph.partitions.links import sum_by_group
from topicdrift.graph.partitions.partition import Form
from topicdrift.runtime.progress import notice

# A community lasts unless the edges favour its end by this many nats.
_PERSISTENCE = 3.0


def period_networks(
    edges: EdgeList, period: str | float, date_format: str | None
) -> tuple[Calendar, dict[int, Network]]:
    """Return the calendar and each period's graph, without those far too thin to judge."""
    calendar, keys = bin_times(edges.times, period, date_format)
    order = np.argsort(keys, kind="stable")
    present, starts = np.unique(keys[order], return_index=True)
    networks = dict(
        zip(present.tolist(), map(edges.network, np.split(order, starts[1:])), strict=True)
    )
    for remark in edge_remarks([*networks.values()]):
        notice(remark)
    usual = float(np.median([network.n_edges for network in networks.values()]))
    thin = [key for key, network in networks.items() if network.n_edges <= min(usual / 20, 200)]
    if thin:
        named = ", ".join(f"{calendar.label(key)} ({networks[key].n_edges:,})" for key in thin[:12])
        more = f" and {len(thin) - 12:,} more" if len(thin) > 12 else ""
        notice(f"Left out the periods with too few edges to judge: {named}{more}.")
    return calendar, {key: network for key, network in networks.items() if key not in thin}


def period_labels(
    network: Network, n_blocks: int | None, forms: Sequence[Form], seed: int
) -> tuple[np.ndarray, float]:
    """Fit one period. Return a label for every node, and the weight of one observation."""
    n_blocks = n_blocks and min(n_blocks, len(network.linked))
    partition = best_partition(network, n_blocks, forms, np.random.default_rng(seed))
    labels = np.full(len(network.nodes), NO_BLOCK)
    labels[network.linked] = partition.labels
    return labels, partition.links.dispersion


def observations(network: Network, dispersion: float) -> sparse.csr_array:
    """The edges without direction, in units that vary as Poisson counts do."""
    matrix = network.evidence
    return (matrix + matrix.T if network.directed else matrix) / dispersion


def without_background(edges: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """Unlabel the blocks that link at random, as the nodes of a dispersed community do.

    Such nodes make a block, since they have fewer edges than others, but not a community.
    """
    counts = _block_counts(edges, labels)
    degrees, sizes = counts.sum(axis=1), np.bincount(labels[labels != NO_BLOCK])
    aimless = np.zeros(len(counts), bool)
    for masses in (degrees, sizes):
        expected = np.outer(degrees, masses / masses.sum())
        gap = abs(counts - expected)
        stands_out = (gap > 4 * np.sqrt(expected) + 2) & (gap > np.maximum(counts, expected) / 3)
        # Too few edges to show a preference are no proof that there is none.
        weak_inside = np.diag(counts) <= 2 * np.diag(expected) + 2 * np.sqrt(np.diag(expected))
        aimless |= ~stands_out.any(axis=1) & weak_inside
    if aimless.all():
        return labels
    return np.where(np.append(aimless, True)[labels], NO_BLOCK, labels)


def uncovered(
    edges: sparse.csr_array, labels: np.ndarray, beside_edges: sparse.csr_array, beside: np.ndarray
) -> np.ndarray:
    """Split the blocks that merge several communities of the period `beside` this one.

    With few edges, the shortest description merges small communities (the resolution limit).
    That must not read as their end. The other period's labels were not fitted to these edges, so
    far less evidence suffices to confirm them.
    """
    known = (labels != NO_BLOCK) & (beside != NO_BLOCK)
    n_beside, n_blocks = beside.max() + 1, labels.max() + 1
    overlap = np.zeros((n_beside, n_blocks))
    np.add.at(overlap, (beside[known], labels[known]), 1)
    present, sizes = overlap.sum(axis=1), np.bincount(beside[beside != NO_BLOCK])
    # A community counts as present only if enough of its members are, not just a few who moved.
    alive = present > sizes * present.sum() / sizes.sum() / 3
    swallowed = (overlap > present[:, None] / 2) & alive[:, None]
    affinities, result = _affinities(_block_counts(beside_edges, beside)), labels.copy()
    for block in np.flatnonzero(swallowed.sum(axis=0) > 1):
        members = np.flatnonzero(labels == block)
        inside, heirs = edges[members][:, members], np.flatnonzero(swallowed[:, block])
        heirs = heirs[np.argsort(-overlap[heirs, block], kind="stable")]
        lasting = [h for h in heirs[1:] if _lasts(inside, beside[members] == h, affinities[h])]
        if lasting:
            parts = (beside[members][:, None] == [heirs[0], *lasting]).astype(float)
            # Other nodes join the part to which they have most edges.
            votes = np.where(parts.any(axis=1, keepdims=True), parts, inside @ parts)
            ids = np.append(block, result.max() + 1 + np.arange(len(lasting)))
            result[members] = ids[votes.argmax(axis=1)]
    return result


def _lasts(inside: sparse.csr_array, own: np.ndarray, affinity: float) -> bool:
    """Test by likelihood ratio whether the `own` nodes still prefer one another to the rest."""
    ends, within = inside.sum(axis=1)[own].sum(), (inside @ own.astype(float))[own].sum()
    by_chance = ends / max(inside.sum(), 1e-300)
    # Half the old preference, on the log scale, is the least that counts as lasting.
    boost = np.sqrt(affinity)
    evidence = within * np.log(boost) - ends * np.log1p(by_chance * (boost - 1))
    return bool(affinity > 2 and evidence > -_PERSISTENCE)


def _affinities(counts: np.ndarray) -> np.ndarray:
    """How many times the odds of an edge staying in each block exceed those by chance."""
    degrees, within = counts.sum(axis=1), np.diag(counts)
    return (within + 1) / (degrees - within + 1) * (degrees.sum() - degrees + 1) / (degrees + 1)


def _block_counts(edges: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    counts = sum_by_group(edges, labels + 1).toarray()
    return np.asarray(counts[1:, 1:])
