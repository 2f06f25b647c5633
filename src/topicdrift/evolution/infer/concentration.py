"""Learn how many topics a passage mixes: the total of the Dirichlet prior on its shares."""

from collections.abc import Sequence

import numpy as np

from topicdrift.evolution.plan.sampling import Slice, draw
from topicdrift.evolution.smooth.word_prior import WordPrior
from topicdrift.static.kernels.chain import Chain
from topicdrift.static.kernels.dense import tokens
from topicdrift.static.kernels.priors import learn_alpha

_FIRST_GUESS = 3.0
_STEPS = 6
_RANGE = (0.2, 30.0)


def learn_concentration(slices: Sequence[Slice], prior: WordPrior, seed: int) -> float:
    """Alternate drawing the tokens' topics and Minka's fixed point, on a small sample."""
    words, starts = tokens(draw(slices, prior.n_words, seed).counts)
    probabilities = prior.probabilities()
    alpha = np.full(prior.n_topics, _FIRST_GUESS / prior.n_topics)
    for step in range(_STEPS):
        chain = Chain.over(words, starts, alpha[None], None, seed + step)
        chain.start(probabilities, 8)
        alpha = learn_alpha(chain.topics, starts, alpha, 10)
    return float(np.clip(alpha.sum(), *_RANGE))
