"""Sets of nodes that might deserve a bit. The search keeps those that pay."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from topicdrift.graph.exchangeable.strings import Links, Strings
from topicdrift.graph.partitions.modularity import modularity_levels

Proposal = Callable[[Links, Strings, np.random.Generator], list[np.ndarray]]
_FEWEST_NODES, _MOST_PARTS = 3, 4
_N_CONTRASTS, _POWER_STEPS = 3, 20


def unexplained(links: Links, strings: Strings, rng: np.random.Generator) -> list[np.ndarray]:
    """The communities among the links that only the background explains, and their hubs."""
    totals = strings.total_rates(links.sources, links.targets)
    chosen = rng.random(len(totals)) * totals <= strings.rates[-1]
    ends = np.stack([links.sources[chosen], links.targets[chosen]])
    degrees = np.bincount(ends.ravel(), minlength=links.n_nodes)
    hubs = np.flatnonzero(degrees > degrees.mean() + degrees.std())
    return [hubs, *_communities(ends, rng)]


def parts(links: Links, strings: Strings, rng: np.random.Generator) -> list[np.ndarray]:
    """The communities among the links that each bit explains. Common bits tend to come first."""
    drawn = rng.random(len(links.sources)) * strings.total_rates(links.sources, links.targets)
    shared, found = strings.shared(links.sources, links.targets), []
    for bit in np.argsort(-strings.sizes[:-1] * rng.uniform(1, 2, strings.n_bits)).tolist():
        chosen = (shared & np.uint64(1 << bit) > 0) & (drawn <= strings.rates[bit])
        ends = np.stack([links.sources[chosen], links.targets[chosen]])
        found += _communities(ends, rng)[:_MOST_PARTS]
    return found


def unions(links: Links, strings: Strings, rng: np.random.Generator) -> list[np.ndarray]:
    """Each bit joined with the one to whose holders its own are most densely linked."""
    if strings.n_bits < 2:
        return []
    holders, sizes = sparse.csc_array(strings.bits, dtype=float), strings.sizes[:-1] + 1
    densities = (holders.T @ links.contacts @ holders).toarray() / np.outer(sizes, sizes)
    np.fill_diagonal(densities, -1)
    nearest = densities.argmax(axis=1)
    order = np.argsort(-densities.max(axis=1) / strings.rates[:-1], kind="stable")
    couples = dict.fromkeys(tuple(sorted((bit, nearest[bit]))) for bit in order)
    return [np.flatnonzero(strings.bits[:, a] | strings.bits[:, b]) for a, b in couples]


def contrasts(links: Links, strings: Strings, rng: np.random.Generator) -> list[np.ndarray]:
    """Both ends of the leading eigenvectors of the contacts less their expectation.

    These find bits that so many nodes hold, and that overlap so much, that they form no community.
    """
    totals = strings.total_rates(links.sources, links.targets)
    layout = totals / -np.expm1(-totals), (links.sources, links.targets)
    contacts = sparse.csr_array(layout, shape=links.contacts.shape)
    contacts = (contacts + contacts.T) / links.ways
    holders = sparse.csr_array(np.column_stack([strings.bits, np.ones(links.n_nodes, bool)]))
    with_self = holders @ strings.rates[:, None]
    # The noise has negative eigenvalues as large as its positive ones. This shift damps them.
    shift = np.sqrt(np.square(contacts.data).sum() / links.n_nodes)
    vectors = rng.standard_normal((links.n_nodes, _N_CONTRASTS))
    for _ in range(_POWER_STEPS):
        expected = holders @ (strings.rates[:, None] * (holders.T @ vectors)) - with_self * vectors
        vectors = np.linalg.qr(contacts @ vectors - expected + shift * vectors).Q
    return [np.flatnonzero(end > 0.5 * end.std()) for own in vectors.T for end in (own, -own)]


def _communities(ends: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Those of the Louvain method, from the largest."""
    if not ends.size:
        return []
    nodes, places = np.unique(ends.ravel(), return_inverse=True)
    layout = np.ones(ends.shape[1]), tuple(places.reshape(2, -1))
    matrix = sparse.csr_array(layout, shape=(len(nodes), len(nodes)))
    labels = modularity_levels(matrix + matrix.T, rng)[-1]
    groups = np.split(nodes[np.argsort(labels, kind="stable")], np.cumsum(np.bincount(labels))[:-1])
    return sorted((own for own in groups if len(own) >= _FEWEST_NODES), key=len, reverse=True)


PROPOSALS: list[Proposal] = [unexplained, parts, contrasts, unions]
