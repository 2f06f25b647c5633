"""Layouts to start from. Local steps cannot unfold a layout, so one must be right in the large."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components

from topicdrift.graph.partitions.spectral import eigenvectors, regularised

N_STARTS, _N_LANDMARKS = 2, 32
_MOST_LAID_OUT, _FEWEST_NODES = 30, 20  # Other components start as heaps, and soon spread.
_Layout = Callable[[sparse.csr_array, int, np.random.Generator], np.ndarray]


def starts(
    contacts: sparse.csr_array, n_dimensions: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    for layout in (_spectral, _by_hops):
        yield _by_component(contacts, n_dimensions, layout, rng)


def _by_component(
    contacts: sparse.csr_array, n_dimensions: int, layout: _Layout, rng: np.random.Generator
) -> np.ndarray:
    n_components, component = connected_components(contacts, directed=False)
    sizes = np.bincount(component)
    largest = np.argsort(-sizes, kind="stable")[:_MOST_LAID_OUT]
    points = 0.1 * rng.standard_normal((len(component), n_dimensions))
    for own in largest[sizes[largest] >= max(_FEWEST_NODES, 2 * n_dimensions)]:
        nodes = np.flatnonzero(component == own)
        links = contacts if n_components == 1 else contacts[nodes][:, nodes]
        placed = layout(links, n_dimensions, rng)
        ends = links.tocoo()
        length = np.linalg.norm(placed[ends.row] - placed[ends.col], axis=1).mean()
        points[nodes] += (placed - placed.mean(axis=0)) * 1.5 / max(length, 1e-12)
    room = 2 * points.std() + n_components ** (1 / n_dimensions)
    centres = room * rng.standard_normal((n_components, n_dimensions))
    centres[largest[0]] = 0
    return np.asarray(points + centres[component])


def _spectral(links: sparse.csr_array, n_dimensions: int, rng: np.random.Generator) -> np.ndarray:
    vectors = eigenvectors(regularised(links), n_dimensions + 1, rng, signed=True)[1]
    vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
    return _main_axes(_smoothed(links, vectors, 2), n_dimensions)


def _by_hops(links: sparse.csr_array, n_dimensions: int, rng: np.random.Generator) -> np.ndarray:
    """Classical scaling of the hops to a few landmarks (Brandes and Pich 2007)."""
    n = links.shape[0]
    landmarks = rng.choice(n, min(n, max(_N_LANDMARKS, 2 * n_dimensions)), replace=False)
    precise = links.astype(float)
    hops = np.column_stack([_hops(precise, landmark) for landmark in landmarks])
    squares = _smoothed(links, np.square(hops, dtype=np.float32), 4).astype(float)
    return _main_axes(squares - squares.mean(axis=1, keepdims=True), n_dimensions, 0.5)


def _hops(links: sparse.csr_array, origin: int) -> np.ndarray:
    """To every node of a connected graph."""
    ancestors = breadth_first_order(links, origin)[1]
    ancestors[origin] = origin
    hops = (np.arange(len(ancestors)) != origin).astype(np.int32)
    while (further := hops[ancestors]).any():  # Each round doubles the reach of `ancestors`.
        hops, ancestors = hops + further, ancestors[ancestors]
    return hops


def _smoothed(links: sparse.csr_array, values: np.ndarray, n_rounds: int) -> np.ndarray:
    degrees = links.sum(axis=1)[:, None]
    for _ in range(n_rounds):
        values = (values + links @ values / degrees) / 2
    return values


def _main_axes(values: np.ndarray, n_axes: int, power: float = 1) -> np.ndarray:
    values = values - values.mean(axis=0)
    squares, turns = np.linalg.eigh(values.T @ values)
    widths = np.sqrt(np.maximum(squares[::-1][:n_axes], 1e-12))
    return np.asarray(values @ turns[:, ::-1][:, :n_axes] * widths ** (power - 1))
