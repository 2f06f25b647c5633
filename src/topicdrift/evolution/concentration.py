"""Learn how many topics a passage mixes: the total of the Dirichlet prior on its shares."""

from collections.abc import Sequence

import numpy as np

from topicdrift.evolution.neighbours import WordPrior
from topicdrift.evolution.sampling import Slice, draw
from topicdrift.runtime.seeds import generator
from topicdrift.static.chain import Chain
from topicdrift.static.dense import tokens

CANDIDATES = 2.0 ** np.arange(-2, 6)


def completion_scores(slices: Sequence[Slice], prior: WordPrior, seed: int) -> np.ndarray:
    """Return, for each of `CANDIDATES`, how well half of a passage's words predict the rest.

    The halves share no word. Otherwise a text's habit of repeating itself would pass for a habit
    of keeping to one topic.
    """
    seen = draw(slices, prior.n_words, seed).counts
    unseen = seen.copy()
    hidden = generator(seed, "halves").random(seen.nnz) < 0.5
    for half, dropped in ((seen, hidden), (unseen, ~hidden)):
        half.data[dropped] = 0
        half.eliminate_zeros()
    probabilities = prior.probabilities()
    words, starts = tokens(seen)
    passage = np.repeat(np.arange(unseen.shape[0]), np.diff(unseen.indptr))
    likelihoods = probabilities[unseen.indices]
    scores = []
    for total in CANDIDATES:
        alpha = np.full((1, prior.n_topics), total / prior.n_topics)
        chain = Chain.over(words, starts, alpha, None, seed)
        shares = chain.fold_in(probabilities, 4, 8) + chain.alpha
        shares /= shares.sum(axis=1, keepdims=True)
        scores.append(np.log(np.einsum("wk,wk->w", likelihoods, shares[passage])).sum(dtype=float))
    return np.array(scores)


def best_concentration(scores: np.ndarray) -> float:
    """Return the peak of a parabola through the best score and its neighbours."""
    best = int(np.clip(scores.argmax(), 1, len(scores) - 2))
    below, at, above = scores[best - 1 : best + 2]
    bend = below - 2 * at + above
    shift = (below - above) / (2 * bend) if bend < 0 else np.sign(above - below)
    return float(f"{CANDIDATES[best] * 2 ** np.clip(shift, -1, 1):.2g}")
