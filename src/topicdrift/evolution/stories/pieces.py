"""Cluster one block of passages into pieces: small, tight groups of which stories are made.

A passage is a TF-IDF vector in which names weigh more. Two passages are as alike as their cosine
times (gap + c)^−decay, where the gap is the number of passages between them in time. A power has no
scale, so it serves hours of posts as it does years of papers.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.communities import communities
from topicdrift.evolution.matrices import column_sums, with_values
from topicdrift.evolution.stories import rows
from topicdrift.evolution.stories.neighbours import Nearness, nearest
from topicdrift.evolution.stories.passages import ranks, read_counts, read_vectors
from topicdrift.evolution.stories.terms import Terms
from topicdrift.evolution.tuning import STORIES

LEAST_PASSAGES = 3  # of a piece


@dataclass(frozen=True)
class Pieces:
    labels: np.ndarray  # by passage: its piece, or -1
    holders: sparse.csr_matrix  # pieces x their main terms: the passages that hold each
    holding: sparse.csr_matrix  # stretches x terms: the same in all of the block


def find_pieces(
    shards: Sequence[Shard], passages: np.ndarray, stretches: np.ndarray, terms: Terms, seed: int
) -> Pieces:
    """Cluster `passages`, which are in order of time, and lie in these `stretches` of it.

    A copy follows its nearest neighbour.
    """
    counts, distinct = terms.counted(read_counts(shards, passages, len(terms))), ~passages["copy"]
    summing = rows.by_label(np.where(distinct, stretches, -1), STORIES.stretches)
    by_stretch = rows.added(summing, rows.held(counts))
    holding = column_sums(by_stretch)
    nearness = nearness_in_time(passages["point"])
    vectors = _vectors(counts, np.maximum(holding, 0.5) / (distinct.sum() + 1), terms)
    neighbours, similarity = nearest(vectors, nearness, passages["row"], distinct)
    if shards[0].vectors_path is not None:
        neighbours, similarity = _by_meaning(neighbours, similarity, read_vectors(shards, passages))
    labels = _clustered(neighbours, similarity * distinct[:, None], np.random.default_rng(seed))
    labels = np.where(distinct | (similarity[:, 0] == 0), labels, labels[neighbours[:, 0]])
    labels = _large(
        _without_strays(_large(labels, distinct), vectors, nearness, distinct), distinct
    )
    members = np.where(distinct, labels, -1)
    labels = rows.renumbered(labels, _beyond_chance(members, vectors, holding, passages["point"]))
    summing = rows.by_label(np.where(distinct, labels, -1), labels.max() + 1)
    holders = rows.added(summing, rows.held(vectors))
    return Pieces(labels, rows.largest(holders, STORIES.n_terms), by_stretch)


def nearness_in_time(points: np.ndarray) -> Nearness:
    """Two passages of one date lie a third of its passages apart, as they would on average."""
    before, through = ranks(points)
    blurs = (through - before) // 6 + STORIES.least_blur
    gaps = np.arange(1, len(points) + 2 * blurs.max() + 2, dtype=np.float32)
    return Nearness((before + through) // 2, blurs, gaps**-STORIES.decay)


def _vectors(counts: sparse.csr_matrix, shares: np.ndarray, terms: Terms) -> sparse.csr_matrix:
    """`shares` are those of the passages that hold each term."""
    weights = (
        (-np.log(shares)) ** STORIES.rarity * terms.boost(STORIES.names) * terms.telling(shares)
    )
    values = (1 + np.log(counts.data, dtype=np.float32)) * weights.astype(np.float32)[
        counts.indices
    ]
    return rows.unit_rows(rows.largest(with_values(counts, values), STORIES.n_terms))


def _by_meaning(
    neighbours: np.ndarray, similarity: np.ndarray, embedded: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Weigh each tie by the cosine of the two passages' embeddings, and rank the ties again."""
    cosines = np.column_stack([np.einsum("ij,ij->i", embedded, embedded[n]) for n in neighbours.T])
    similarity = similarity * np.maximum(cosines, 0) ** STORIES.meaning
    order = np.argsort(-similarity, axis=1, kind="stable")
    return np.take_along_axis(neighbours, order, 1), np.take_along_axis(similarity, order, 1)


def _clustered(neighbours: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The resolution is relative to the usual tie of a passage to the last of a least story."""
    usual = weights[:, STORIES.least_documents - 1]
    scale = np.median(usual[usual > 0]) if usual.any() else weights.max()
    graph = rows.from_ranking(neighbours, weights, len(weights))
    return communities((graph + graph.T) / 2, float(STORIES.resolution * scale), rng)


def _large(labels: np.ndarray, distinct: np.ndarray) -> np.ndarray:
    sizes = np.bincount(labels[distinct] + 1, minlength=labels.max() + 2)[1:]
    return rows.renumbered(labels, sizes >= LEAST_PASSAGES)


def _shared(
    members: np.ndarray, vectors: sparse.csr_matrix
) -> tuple[np.ndarray, sparse.csr_matrix, sparse.csr_matrix]:
    """Return the pieces' sizes, their vectors' sums, and each term's part of their mean cosine."""
    summing = rows.by_label(members, members.max() + 1)
    sizes, sums = np.diff(summing.indptr), rows.added(summing, vectors)
    squares = rows.added(summing, with_values(vectors, np.square(vectors.data)))
    pairs = np.repeat(sizes * (sizes - 1), np.diff(sums.indptr))
    products = np.square(sums.data) - rows.look_up(sums, squares, np.arange(len(sizes)))
    return sizes, sums, with_values(sums, np.maximum(products / pairs, 0).astype(np.float32))


def _without_strays(
    labels: np.ndarray, vectors: sparse.csr_matrix, nearness: Nearness, distinct: np.ndarray
) -> np.ndarray:
    """Drop the passages that are unlike the rest of their piece, or far from it in time."""
    if labels.max() < 0:
        return labels
    sizes, sums, shared = _shared(np.where(distinct, labels, -1), vectors)
    products = rows.row_sums(vectors, vectors.data * rows.look_up(vectors, sums, labels))
    # The root of the mean cosine is the length that the piece's mean would have without noise.
    lengths = np.sqrt(rows.row_sums(shared, shared.data)) + 1e-9
    fit = (products - distinct) / ((sizes[labels] - distinct) * lengths[labels])
    columns = {"position": nearness.positions, "blur": nearness.blurs, "fit": fit}
    position, gap = pl.col("position"), pl.col("gap")
    table = pl.DataFrame(columns | {"piece": labels}).with_columns(
        gap=(position - position.median().over("piece")).abs() + 2 * pl.col("blur")
    )
    far = (gap / gap.quantile(0.75).over("piece")).clip(1)
    least = (pl.col("fit").median().over("piece") - STORIES.most_misfit).clip(STORIES.least_fit)
    fits = pl.col("fit") * far**-STORIES.decay >= least
    return table.select(pl.when(fits).then("piece").otherwise(-1)).to_numpy()[:, 0]


def _beyond_chance(
    members: np.ndarray, vectors: sparse.csr_matrix, holding: np.ndarray, points: np.ndarray
) -> np.ndarray:
    """Mark the pieces that have more in common than one rare term, which any text gives by chance.

    What they have besides may be other terms, or their dates.
    """
    if members.max() < 0:
        return np.zeros(0, bool)
    sizes, _, shared = _shared(members, vectors)
    main = rows.largest(shared, 1)
    further = rows.row_sums(shared, shared.data) - rows.row_sums(main, main.data)
    summing = rows.by_label(members, len(sizes))
    before, through = ranks(points)
    span = (
        through[summing.indices[summing.indptr[1:] - 1]]
        - before[summing.indices[summing.indptr[:-1]]]
    )
    holders = rows.look_up(main, rows.added(summing, rows.held(vectors)), np.arange(len(sizes)))
    expected = holding[main.indices] * span[rows.entry_rows(main)] / len(points)
    evidence = rows.row_sums(main, (holders - 1) * np.log(holders / expected))
    return np.asarray(
        (sizes * further >= STORIES.least_ties) | (evidence >= STORIES.least_evidence)
    )
