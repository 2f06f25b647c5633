"""Approximate nearest neighbours among sparse unit vectors, by an inverted index.

Vectors are in order of time. For each of its terms, a vector meets only the few that hold it just
before and after, so the work is linear. A rare term reaches across all dates, and a common one only
to the nearest. The best candidates are then compared exactly.

References
----------
Turtle and Flood (1995). Query evaluation: strategies and optimizations. Information Processing and
Management 31(6).
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from topicdrift.evolution.matrices import Csr, kernel_arrays
from topicdrift.evolution.stories.rows import empty_ranking, insert
from topicdrift.evolution.tuning import STORIES
from topicdrift.runtime.compile import kernel


class Nearness(NamedTuple):
    """A pair's cosine is weighed by `weights[|position difference| + both blurs]`, which fall."""

    positions: np.ndarray
    blurs: np.ndarray
    weights: np.ndarray

    @classmethod
    def timeless(cls, n: int) -> "Nearness":
        return cls(np.zeros(n, np.int64), np.zeros(n, np.int64), np.ones(1, np.float32))


def nearest(
    vectors: sparse.csr_matrix, nearness: Nearness, owners: np.ndarray, indexed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return vectors x ranks: the neighbours, and their weighted cosines, which are 0 for none.

    Only `indexed` vectors are anyone's neighbours, and never of a vector with the same owner.
    """
    n, n_terms = vectors.shape
    postings = (sparse.diags(indexed.astype(np.float32)) @ vectors).tocsc()
    postings.eliminate_zeros()
    found = empty_ranking(n, STORIES.neighbours)
    candidates = tuple(row[0] for row in empty_ranking(1, STORIES.neighbours * 5 // 4))
    scratch = np.zeros(n, np.float32), np.zeros(n + 1, np.int32), np.zeros(n_terms, np.float32)
    cursors, owners = postings.indptr.astype(np.int64), owners.astype(np.int64)
    index = kernel_arrays(postings), cursors, indexed.astype(np.int64)
    _search(
        kernel_arrays(vectors), index, nearness, owners, STORIES.reach, scratch, candidates, found
    )
    return found


@kernel
def _search(
    vectors: Csr,
    index: tuple[Csr, np.ndarray, np.ndarray],
    nearness: Nearness,
    owners: np.ndarray,
    reach: int,
    scratch: tuple[np.ndarray, np.ndarray, np.ndarray],
    candidates: tuple[np.ndarray, ...],
    found: tuple[np.ndarray, np.ndarray],
) -> None:
    starts, terms, values = vectors
    # A term's cursor is the current vector's place in its postings.
    (posting_starts, holders, posted), cursors, indexed = index
    positions, blurs, weights = nearness
    sums, met, dense = scratch  # by vector; the vectors with a sum; by term
    best, scores, least_blur = candidates[0], candidates[1], len(weights)
    for one in range(len(blurs)):
        least_blur = min(least_blur, blurs[one])
    for one in range(len(owners)):
        n_met, position, blur = 0, positions[one], blurs[one]
        for entry in range(starts[one], starts[one + 1]):
            term, value = terms[entry], values[entry]
            dense[term], stop = value, posting_starts[term + 1]
            first = max(posting_starts[term], min(cursors[term] - reach, stop - 2 * reach - 1))
            cursors[term] += indexed[one]
            for posting in range(first, min(stop, first + 2 * reach + 1)):
                other = np.uint64(holders[np.uint64(posting)])
                met[np.uint64(n_met)] = other
                n_met += sums[other] == 0
                sums[other] += value * posted[np.uint64(posting)]
        for at in range(len(scores)):
            scores[at] = 0
        ceiling = weights[blur + least_blur]
        for at in range(n_met):
            other = np.uint64(met[at])
            score, sums[other] = sums[other], 0
            if score * ceiling > scores[-1]:
                score *= weights[np.uint64(abs(position - positions[other]) + blur + blurs[other])]
                if score > scores[-1] and owners[other] != owners[one]:
                    insert(best, scores, met[at], score)
        neighbours, cosines = found[0][one], found[1][one]
        for at in range(len(scores)):
            if scores[at] > 0:
                near, score = best[at], np.float32(0)
                for entry in range(starts[near], starts[near + 1]):
                    score += dense[np.uint64(terms[np.uint64(entry)])] * values[np.uint64(entry)]
                score *= weights[abs(position - positions[near]) + blur + blurs[near]]
                if score > cosines[-1]:
                    insert(neighbours, cosines, near, score)
        for entry in range(starts[one], starts[one + 1]):
            dense[terms[entry]] = 0
