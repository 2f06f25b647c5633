"""Decide what each passage counts for in prevalence, trends and effects.

A mixture is the best guess about one passage, but a mean of mixtures is flattened: each is drawn
towards the prior, and a passage that fits no topic is dealt out among them all. So shares are
measured apart, by one function of a passage's words that knows neither its date nor its group.

A passage's count n for each topic is inferred under a weak prior that all periods share. Any topic
gets a token or two by chance, and loses some to the background, whose count is n₀. So the mixture
θ is in proportion to (n + ρ n₀) · n² / (n² + 1.2²), where ρ is from `_returned`. c_k is the
passage's TF-IDF cosine with topic k's signature, from `signatures.py`. A topic's purity,
π = E θ² / E θ, is low if it is mostly a small part of passages on other subjects. It is scaled so
that the median topic has 1, and capped there.

1. Words come in bursts, and a burst mimics a minor topic. So the passage counts for topic k in
   proportion to y_k θ_k ** p · (c_k π_k²) ** (p − 1), where y is from `_yields`. If a rare word is
   repeated in a passage b times as often as independent draws would repeat it, p = 1 + 4 (b − 1)².
   Text that follows LDA has p = 1, and counts for its mixture.
2. Its typicality is θ³ (c − c′ / 2) for the topic that it counts for most, where c′ is its greatest
   other cosine. With r = 1 − 1 / p, it belongs to no topic if that is below

       (chance + strictness · r · (usual − chance)) / π ** 4r

   where `chance` is the median for passages of shuffled words, and `usual` is the geometric mean
   of the medians for the topic's passages and for all. The bar falls to a tenth of that where
   passages mix most topics.

References
----------
Forman (2008). Quantifying counts and costs via classification. Data Mining and Knowledge
Discovery 17.
"""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace
from math import sqrt
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.infer.bursts import burstiness
from topicdrift.evolution.infer.inferencer import Inferencer, damped
from topicdrift.evolution.infer.mixing import HeldOut
from topicdrift.evolution.infer.signatures import signatures
from topicdrift.evolution.plan.sampling import Sample, StoredSample, draw_sample
from topicdrift.evolution.stored.calibration import Calibration
from topicdrift.evolution.stored.centroids import Vectors, joint
from topicdrift.evolution.tasks import Tasks
from topicdrift.evolution.tuning import INFER, SHARES
from topicdrift.runtime.compile import kernel
from topicdrift.runtime.seeds import generator
from topicdrift.static.kernels.products import times

_TRACE = 1e-3  # added to a cosine, so that a topic with no word in common is not barred


class Counted(NamedTuple):
    """What some passages count for."""

    shares: np.ndarray  # passages x topics; rows sum to 1
    assigned: np.ndarray  # per passage: whether it belongs to any topic
    power: float  # p


def counted(
    passages: sparse.csr_matrix, vectors: Vectors, inferencer: Inferencer, calibration: Calibration
) -> Counted:
    """Measure damped `passages`."""
    read = read_counts(passages, vectors, inferencer, calibration.prior)
    found = _shrunken(read, calibration.returned)
    shares, leading, typicality = _weighed(passages, vectors, found, inferencer, calibration)
    return Counted(shares, typicality >= calibration.thresholds[leading], calibration.power)


def calibrate(shards: Sequence[Shard], profiles: Path, n_words: int, tasks: Tasks) -> Future[Path]:
    """Start to learn a `Calibration` from a sample of `shards`, and to write it."""
    tasks = replace(tasks, directory=tasks.directory / "calibration")
    stored, n_passages = draw_sample(shards, n_words, tasks), sum(s.n_passages for s in shards)
    job = stored, n_passages, profiles, n_words, tasks.seed("calibration")
    return tasks.workers.submit(_calibrate, job)


def _calibrate(
    stored: StoredSample, n_passages: int, profiles: Path, n_words: int, seed: int
) -> Path:
    sample = stored.read(SHARES.dated_passages * stored.shortness, rng := generator(seed))
    n_read = round(SHARES.sample_passages * stored.shortness)
    found = calibration_of(sample, n_read, n_passages, Inferencer.read(profiles, n_words), rng)
    return found.write(stored.path.with_name("calibration.npz"))


def calibration_of(
    sample: Sample, n_read: int, n_passages: int, inferencer: Inferencer, rng: np.random.Generator
) -> Calibration:
    """Learn it for a corpus of `n_passages`. Mixtures are inferred for the first `n_read`."""
    wording = signatures(damped(sample.counts), sample.period, inferencer)
    passages = damped(counts := sample.counts[:n_read])
    vectors = sample.vectors[:n_read]
    read = read_counts(passages, vectors, inferencer, prior := weak_prior(inferencer))
    found = _shrunken(read.copy(), returned := np.zeros(inferencer.n_topics, np.float32))
    (bursts,) = burstiness(counts, found, inferencer, (0, SHARES.rare_count))
    power = min(1 + 4 * max(bursts - 1, 0) ** 2, SHARES.most_power)
    mixing = 0.0
    # Bursts would pass for mixing, and under a higher power shares are no longer mixtures.
    if (trust := INFER.least_power - power) > 0:
        held_out = HeldOut.of(counts, _mixtures(found), inferencer.counts[:, :-1], rng)
        returned, mixing = _returned(held_out, vectors, inferencer, prior), trust * held_out.mixing
        returned *= trust
        found = _shrunken(read, returned)
    mixtures = _mixtures(found)
    purity = np.square(mixtures).sum(axis=0, dtype=np.float64) / mixtures.sum(axis=0)
    purity = (purity / np.median(purity)).clip(_TRACE, 1).astype(np.float32)
    draft = Calibration(wording, power, prior, returned, _yields(counts, found), purity, 0 * purity)
    noise = _shuffled(passages, rng), rng.permuted(vectors, axis=0)
    _, leading, typicality = _weighed(passages, vectors, found, inferencer, draft)
    found = _shrunken(read_counts(*noise, inferencer, prior), returned)
    *_, by_chance = _weighed(*noise, found, inferencer, draft)

    overall, chance, bursty = np.median(typicality), np.median(by_chance), 1 - 1 / power
    led = [typicality[leading == topic] for topic in range(inferencer.n_topics)]
    usual = np.sqrt(overall * np.array([np.median(some) if len(some) else overall for some in led]))
    thresholds = chance + SHARES.strictness * bursty * (usual - chance)
    # Where words say no more than chance, as with one topic, a topic's passages still count.
    thresholds = np.minimum(thresholds, SHARES.strictness * usual) / purity ** (4 * bursty)
    # An even mixture is like shuffled words. To leave it out would overstate every change.
    thresholds *= max(1 - mixing, SHARES.least_bar)
    # A small topic would lose more by the noise of fewer passages than it gains by purer ones.
    for topic, some in enumerate(led):
        size = len(some) * n_passages / len(leading)
        part = min(size / (size + SHARES.half_kept), SHARES.most_unassigned)
        bar, spared = thresholds[topic], np.quantile(some, part) if size else 0
        thresholds[topic] = np.clip(spared, SHARES.least_bar * bar, bar)
    return replace(draft, thresholds=thresholds)


def _yields(counts: sparse.csr_matrix, found: np.ndarray) -> np.ndarray:
    """Return how many tokens of text each topic's counts stand for, relative to the mean.

    Damping and the background take more from some topics than from others. Passages' lengths are
    regressed on their counts, with a ridge towards equal yields.
    """
    lengths, by_topic = np.asarray(counts.sum(axis=1)).ravel(), found[:, :-1].astype(np.float64)
    by_topic *= lengths.sum() / by_topic.sum()
    weighted, ridge = by_topic.T / lengths, SHARES.yield_passages * lengths.mean()
    products = weighted @ by_topic + ridge * np.eye(by_topic.shape[1])
    yields = np.linalg.solve(products, weighted @ lengths + ridge)
    return np.asarray(yields.clip(1 / 2, 2), np.float32)


def weak_prior(inferencer: Inferencer) -> np.ndarray:
    """Return alpha, the background's last."""
    prior, counts = inferencer.prior(), inferencer.counts
    prior[:-1] *= SHARES.alpha * sqrt(inferencer.alpha / INFER.alpha_per_token) / inferencer.alpha
    # Where topics have few words in common, a background would only take those of minor topics.
    shared = 1 - counts[:, :-1].max(axis=1) / np.maximum(counts[:, :-1].sum(axis=1), _TRACE)
    common = counts[:, -1] @ shared / max(counts[:, -1].sum(), 1)
    prior[-1] = SHARES.background_alpha * inferencer.alpha * np.clip(3 * common, _TRACE, 1) ** 2
    return prior


def _returned(
    held_out: HeldOut, vectors: Vectors, inferencer: Inferencer, prior: np.ndarray
) -> np.ndarray:
    """Return ρ: each topic's part of the background, judging by its most exclusive words.

    It is scaled until the shares no longer overstate the differences between passages. Where they
    understate them, the topics hold common words too, and ρ is negative to take those away.
    """
    topics, background = inferencer.counts[:, :-1], inferencer.counts[:, -1]
    own = np.square(np.square(topics / np.maximum(topics.sum(axis=1, keepdims=True), _TRACE)))
    parts = background @ own / np.maximum((own * topics).sum(axis=0), _TRACE)
    parts *= (sizes := topics.sum(axis=0) / max(background.sum(), _TRACE))
    read = read_counts(damped(held_out.kept), vectors, inferencer, prior)

    def slope(returned: np.ndarray) -> float:
        return max(held_out.slope(_mixtures(_shrunken(read.copy(), returned))), _TRACE)

    def gain_for(wanted: float, unit: np.ndarray, gains: Sequence[float]) -> float:
        """Interpolate the slope's reciprocal, which grows about linearly with ρ."""
        slopes = np.maximum.accumulate([slope(gain * unit) for gain in gains])
        return float(np.interp(-1 / wanted, -1 / slopes, gains))

    if slope(0 * parts) < 1:
        return np.asarray(gain_for(1, -sizes, SHARES.withheld) * -sizes, np.float32)
    # Passages that lack most topics are unlike the background, and their slope is poorly measured.
    gain = held_out.mixing * gain_for(SHARES.slope, parts, SHARES.return_gains)
    return np.asarray(gain * parts, np.float32)


def read_counts(
    passages: sparse.csr_matrix, vectors: Vectors, inferencer: Inferencer, prior: np.ndarray
) -> np.ndarray:
    """Return the counts by topic, with the background's last."""
    # Under a weak prior, a topic that a narrow shortlist leaves out loses its tokens to the others.
    return inferencer.expected_counts(passages, vectors, prior, wide=True)


def _shrunken(found: np.ndarray, returned: np.ndarray) -> np.ndarray:
    """Give topics their part of the background, and shrink the small counts, in place."""
    squares = np.square(found[:, :-1])
    if returned.any():
        found[:, :-1] += np.maximum(found[:, -1:] * returned, (_TRACE - 1) * found[:, :-1])
    found[:, :-1] *= np.maximum(squares / (squares + SHARES.noise_tokens**2), _TRACE)
    return found


def _mixtures(found: np.ndarray) -> np.ndarray:
    return np.asarray(found[:, :-1] / found[:, :-1].sum(axis=1, keepdims=True))


def _weighed(
    passages: sparse.csr_matrix,
    vectors: Vectors,
    found: np.ndarray,
    inferencer: Inferencer,
    calibration: Calibration,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the passages' shares, the topics that they count for most, and their typicality."""
    mixtures, power = found[:, :-1], calibration.power
    tfidf, wording = inferencer.tfidf(passages), calibration.signatures
    # `times` first copies the table, which a few passages do not repay.
    cosines = times(tfidf, wording) if tfidf.nnz > len(wording) else tfidf @ wording
    if (nearness := inferencer.centroids.read(vectors)) is not None:
        cosines = joint(cosines, nearness)
    shares, leading = np.zeros(cosines.shape, np.float32), np.zeros(len(found), np.int64)
    by_topic = np.array([calibration.purity**2, calibration.yields ** (1 / power)], np.float32)
    found, cosines = (np.ascontiguousarray(values, np.float32) for values in (found, cosines))
    _share(found, cosines, by_topic, float(power), INFER.negligible_share, shares, leading)
    lead = np.arange(len(shares)), leading
    nearest, cosines[lead] = cosines[lead], 0
    margin = np.maximum(nearest - cosines.max(axis=1) / 2, 0)
    return shares, leading, (mixtures[lead] / mixtures.sum(axis=1)) ** 3 * margin


def _shuffled(passages: sparse.csr_matrix, rng: np.random.Generator) -> sparse.csr_matrix:
    """Deal the tokens at random to passages of the same lengths."""
    entries = passages.tocoo()
    rows, words = (np.repeat(index, entries.data) for index in (entries.row, entries.col))
    tokens = np.ones(len(rows), np.int32), (rows, rng.permutation(words))
    return sparse.csr_matrix(tokens, passages.shape)


@kernel
def _share(
    found: np.ndarray,
    cosines: np.ndarray,
    by_topic: np.ndarray,  # π², and y ** (1 / p)
    power: float,
    negligible: float,
    shares: np.ndarray,  # (out) all zero
    leading: np.ndarray,  # (out)
) -> None:
    """Take p-th roots of the weights, which cannot underflow. Few topics need a power at all."""
    least = negligible ** (1 / power)
    for passage in range(len(shares)):
        row, best = shares[passage], 0.0
        for topic in range(len(row)):
            ceiling = found[passage, topic] * by_topic[1, topic]
            if ceiling * (1 + _TRACE) > least * best:
                likeness = (cosines[passage, topic] + _TRACE) * by_topic[0, topic]
                row[topic] = ceiling * likeness ** (1 - 1 / power)
                if row[topic] > best:
                    best, leading[passage] = row[topic], topic
        total = 0.0
        for topic in range(len(row)):
            if row[topic]:
                row[topic] = (row[topic] / best) ** power if row[topic] > least * best else 0.0
                total += row[topic]
        for topic in range(len(row)):
            row[topic] *= np.float32(1 / total)
