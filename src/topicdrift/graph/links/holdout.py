"""Hide some of a graph's links, choose the non-links to set against them, and score predictions.

The unit is the dyad: two nodes, with all that passes between them. So neither a repeat of a
hidden link nor its reverse is left to give it away. With s a pair's score and p its probability,

    AUC = P(s_link > s_non-link) + P(s_link = s_non-link) / 2
    log loss = −mean(y log p + (1 − y) log(1 − p))

They are computed here because scikit-learn's metrics give no standard errors.

References
----------
- DeLong, DeLong and Clarke-Pearson (1988). Comparing the areas under two or more correlated
  receiver operating characteristic curves: a nonparametric approach. Biometrics 44.
- Adamic and Adar (2003). Friends and neighbors on the Web. Social Networks 25.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from topicdrift.graph.network import Network
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import counted

_FEWEST_LINKED = 10
# Beyond these numbers, in all and for each hidden dyad, more empty ones add next to no precision.
_ENOUGH_EMPTY, _EMPTY_PER_HIDDEN = 100_000, 5

# One certain and wrong prediction would make the loss infinite. The floor scales with density.
_FLOOR, _CEILING = 1e-3, 0.99

_NEIGHBOURS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Holdout:
    """The graph that the models see, and the pairs that they are asked about."""

    training: Network
    share: float  # of the linked dyads, that were hidden
    sources: np.ndarray
    targets: np.ndarray
    linked: np.ndarray  # pair -> whether the whole graph has that link
    weights: np.ndarray  # pair -> how many it stands for, were `share` of all dyads held out
    dyads: np.ndarray  # pair -> its dyad, numbered with the hidden ones first
    n_hidden: int


def hold_out(network: Network, share: float, rng: np.random.Generator) -> Holdout:
    """Hide `share` of the linked dyads.

    Hiding an empty dyad changes nothing that a model sees. So all of them are asked about, or a
    large sample, and are weighted to count as the same share.
    """
    edges, numbered = network.adjacency.tocoo(), _Dyads(network)
    keys = numbered.keys(edges.row, edges.col)
    present = np.unique(keys)
    n_empty = numbered.count - len(present)
    if len(present) < _FEWEST_LINKED:
        raise TopicdriftError(
            f"The graph links {counted(len(present), 'pair')} of nodes, which is too few to hold "
            f"some out. It takes at least {_FEWEST_LINKED}."
        )
    hidden = rng.choice(present, max(round(share * len(present)), 2), replace=False)
    n_asked = min(n_empty, max(_ENOUGH_EMPTY, _EMPTY_PER_HIDDEN * len(hidden)))
    ranks = np.sort(rng.choice(n_empty, n_asked, replace=False))
    # The r-th empty dyad comes after r empty ones and all the linked ones among them.
    empty = ranks + np.searchsorted(present - np.arange(len(present)), ranks, side="right")
    share = len(hidden) / len(present)

    sources, targets = numbered.nodes(np.concatenate([hidden, empty]))
    dyads = np.arange(len(sources))
    if network.directed and network.senders is None:
        sources, targets = np.append(sources, targets), np.append(targets, sources)
        dyads = np.tile(dyads, 2)
    linked = network.adjacency[sources, targets] > 0
    if (~linked).sum() < 2:
        raise TopicdriftError(
            "Next to every pair of nodes is linked, so there are no non-links to tell the links "
            "from. If the weights are similarities, keep only the strong ones."
        )
    weights = np.where(dyads < len(hidden), 1.0, share * n_empty / max(n_asked, 1))
    kept = ~np.isin(keys, hidden)
    left = sparse.csr_array((edges.data[kept], (edges.row[kept], edges.col[kept])), edges.shape)
    training = Network(network.nodes, left, network.directed, sides=network.sides)
    return Holdout(training, share, sources, targets, linked, weights, dyads, len(hidden))


def density(network: Network) -> float:
    """The share of the possible edges that are there."""
    both_ways = network.directed and network.senders is None
    return network.n_edges / (_Dyads(network).count * (1 + both_ways))


class _Dyads:
    """Number from zero the dyads that could be linked: if two-mode, those between the sides."""

    def __init__(self, network: Network) -> None:
        self._n_nodes = n_nodes = len(network.nodes)
        self.count = n_nodes * (n_nodes - 1) // 2
        self._first = network.sides if network.senders is None else network.senders
        if self._first is not None:
            self._rows, self._columns = np.flatnonzero(self._first), np.flatnonzero(~self._first)
            self.count = len(self._rows) * len(self._columns)

    def keys(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        if self._first is None:
            return _keys(sources, targets)
        rows, columns = np.where(self._first[sources], [sources, targets], [targets, sources])
        return self._rows.searchsorted(rows) * len(self._columns) + self._columns.searchsorted(
            columns
        )

    def nodes(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self._first is None:
            return _nodes(keys, self._n_nodes)
        rows, columns = divmod(keys, len(self._columns))
        return self._rows[rows], self._columns[columns]


def _keys(sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Number the dyads 01, 02, 12, 03 and so on from zero."""
    later = np.maximum(sources, targets).astype(np.int64)
    return later * (later - 1) // 2 + np.minimum(sources, targets)


def _nodes(keys: np.ndarray, n_nodes: int) -> tuple[np.ndarray, np.ndarray]:
    firsts = np.arange(n_nodes, dtype=np.int64) * np.arange(-1, n_nodes - 1) // 2
    later = np.searchsorted(firsts, keys, side="right") - 1
    return keys - firsts[later], later


def auc(held: Holdout, scores: np.ndarray) -> tuple[float, float]:
    """The chance that a link outranks a non-link, with ties as half, and DeLong's error."""
    _, ranks = np.unique(scores, return_inverse=True)
    links, others = held.weights * held.linked, held.weights * ~held.linked
    links, others = links / links.sum(), others / others.sum()

    def below(shares: np.ndarray) -> np.ndarray:
        tied = np.bincount(ranks, shares)
        return (np.cumsum(tied) - tied / 2)[ranks]

    wins = np.where(held.linked, below(others), 1 - below(links))
    area = round(float(links @ wins), 10)  # Or a half and a one would not be exact.
    return area, _standard_error(held, (links + others) * (wins - area))


def log_loss(held: Holdout, probabilities: np.ndarray) -> tuple[float, float]:
    """The mean of -log p(what is so) over the held-out pairs, and its error.

    A model saw only 1 - share of the links, so its probabilities are scaled up to the whole graph.
    """
    shares = held.weights / held.weights.sum()
    observed = shares @ held.linked
    chances = np.clip(probabilities / (1 - held.share), _FLOOR * observed, _CEILING)
    losses = -np.where(held.linked, np.log(chances), np.log1p(-chances))
    loss = float(shares @ losses)
    return loss, _standard_error(held, shares * (losses - loss))


def _standard_error(held: Holdout, influences: np.ndarray) -> float:
    """Hidden and empty dyads are two samples, and a dyad's two directions are one draw."""
    samples = np.split(np.bincount(held.dyads, influences), [held.n_hidden])
    variance = sum(len(sample) * sample.var(ddof=1) for sample in samples if len(sample) > 1)
    return round(float(np.sqrt(variance)), 14)  # A constant prediction has none, but for rounding.


def adamic_adar(network: Network, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The baseline: Σ 1 / log degree over a pair's shared neighbours, without direction or weight.

    networkx's `adamic_adar_index` would need a copy of the graph, and loops over pairs in Python.
    """
    near = (network.adjacency + network.adjacency.T) > 0
    near.sum_duplicates()  # Sorts the rows, so that entries are found by bisection.
    degrees = np.diff(near.indptr)
    rarity = 1 / np.log(np.maximum(degrees, 2))
    # Going through the shorter list of neighbours keeps hubs cheap.
    turned = degrees[sources] > degrees[targets]
    fewer, more = np.where(turned, targets, sources), np.where(turned, sources, targets)
    batches = np.cumsum(degrees[fewer]) // _NEIGHBOURS_AT_ONCE
    scores = np.zeros(len(sources))
    for batch in np.split(np.arange(len(sources)), np.flatnonzero(np.diff(batches)) + 1):
        pairs, neighbours = near[fewer[batch]].tocoo().coords
        if len(pairs):
            shared = near[more[batch][pairs], neighbours]
            scores[batch] = np.bincount(pairs, shared * rarity[neighbours], len(batch))
    # Equal sums must tie, in whichever order they were added.
    return scores.round(10)
