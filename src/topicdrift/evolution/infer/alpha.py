"""The Dirichlet prior on a passage's mixture: one total for a step, and a mean for each period."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from topicdrift.evolution.activity.evidence import Evidence
from topicdrift.evolution.infer.tuning import INFER
from topicdrift.evolution.plan.sampling import Slice, draw
from topicdrift.evolution.plan.spans import Span
from topicdrift.evolution.smooth.word_prior import SpanCounts, WordPrior
from topicdrift.evolution.tasks import Tasks
from topicdrift.static.kernels.chain import Chain
from topicdrift.static.kernels.dense import tokens
from topicdrift.static.kernels.priors import learn_alpha


def learn_concentration(spans: Sequence[Span], counts: SpanCounts, tasks: Tasks) -> float:
    """Return the total of alpha, from samples of the last span and one or two earlier ones."""
    picked = range(len(spans) - 1, -1, -max(1, len(spans) // 2))
    jobs = []
    for at in picked:
        part = min(1, INFER.alpha_tokens / len(picked) / spans[at].n_tokens)
        slices = [replace(piece, fraction=piece.fraction * part) for piece in spans[at].slices]
        jobs.append((slices, counts.leave_one_out(at), tasks.seed("concentration", at)))
    return float(f"{np.mean(list(tasks.workers.map(_concentration, jobs))):.2g}")


def period_alpha(evidence: Evidence, active: np.ndarray, concentration: float) -> np.ndarray:
    """Centre each period's prior on its own shares, or prevalence would shrink to the mean."""
    size = evidence.exposure[:, None]
    trust = (1 - INFER.even_share) * size / (size + active.shape[1])
    mean = active * (trust * evidence.shares + (1 - trust) / active.sum(axis=1, keepdims=True))
    return concentration * mean / mean.sum(axis=1, keepdims=True)


def _concentration(slices: Sequence[Slice], prior: WordPrior, seed: int) -> float:
    """Stochastic EM: alternate drawing the tokens' topics and Minka's fixed point."""
    words, starts = tokens(draw(slices, prior.n_words, seed).counts)
    probabilities = prior.probabilities()
    alpha = np.full(prior.n_topics, INFER.first_alpha / prior.n_topics)
    for step in range(INFER.alpha_steps):
        chain = Chain.over(words, starts, alpha[None], None, seed + step)
        chain.start(probabilities, INFER.alpha_sweeps)
        alpha = learn_alpha(chain.topics, starts, alpha, INFER.alpha_iterations)
    return float(np.clip(alpha.sum(), *INFER.alpha_range))
