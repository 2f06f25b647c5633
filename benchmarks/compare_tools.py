"""Every tool of the comparison behind one signature.

A tool takes a Split, a Clock and its settings. It runs its fitting inside `with clock:`, which
leaves out the conversion of its input, and yields a Stage whenever there is a model to score.
"""

import signal
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from time import perf_counter

import numpy as np

SWEEPS = 500
TOTAL_ALPHA = 10  # tomotopy's default at 100 topics, and the better setting for topica
_SCORED_SWEEPS = {25, 50, 100, 200, SWEEPS, 2 * SWEEPS}


@dataclass(frozen=True)
class Stage:
    effort: str
    n_topics: int
    topics_at: Callable  # a period's position -> topics x words
    steps: int = 0
    overall: np.ndarray | None = None  # topics x words over all periods, to compare seeds by


class Clock:
    """Adds up wall seconds against a cap."""

    def __init__(self, threads, cap):
        self.threads, self.cap, self.seconds = threads, cap, 0.0

    def __enter__(self):
        self._began = perf_counter()

    def __exit__(self, *error):
        self.seconds += perf_counter() - self._began

    @property
    def spent(self):
        return self.cap is not None and self.seconds >= self.cap


def topicdrift(split, clock, *, time=True, group=False, **settings):
    from topicdrift import TopicEvolution

    model = TopicEvolution(period=1 if time else "auto", n_jobs=clock.threads, **settings)
    given = {"time": split.period if time else None, "group": split.group if group else None}
    with clock:
        model.fit(split.counts, **given)
    periods, active = model.periods_, model.active_

    def topics_at(position):
        at = position if time else 0
        topics = model.topic_word(periods[at])
        # A dormant topic may return in the period that is forecast.
        return topics if split.forecast else topics[active[at]]

    overall = model._fitted.total_counts().toarray()
    yield Stage("", active.shape[1], topics_at, overall=overall)


def tomotopy_lda(split, clock, *, n_topics):
    from tomotopy import LDAModel

    model = LDAModel(k=n_topics, alpha=TOTAL_ALPHA / n_topics, seed=0)
    for document in _documents(split.counts):
        model.add_doc(document)
    for sweeps in _sweeping(model, clock, SWEEPS, 5):
        rows = [model.get_topic_word_dist(k) for k in range(n_topics)]
        yield _static(sweeps, "sweeps", _in_columns(rows, model.used_vocabs, split))


def tomotopy_dtm(split, clock, *, n_topics):
    """Its default step size learns slowly, so it gets the largest that does not diverge."""
    from tomotopy import DTModel

    def topics_at(at):
        rows = [model.get_topic_word_dist(k, at) for k in range(n_topics)]
        return _in_columns(rows, model.used_vocabs, split)

    for step_size in (0.3, 0.1, 0.03, 0.01):
        model = DTModel(k=n_topics, t=len(split.held_out), lr_a=step_size, phi_var=1, seed=0)
        for document, at in zip(_documents(split.counts), split.position.tolist(), strict=True):
            model.add_doc(document, at)
        clock.seconds = 0.0  # A step size that failed is not charged.
        for sweeps in _sweeping(model, clock, 2 * SWEEPS, 1, sound=_has_not_diverged):
            yield Stage(f"{sweeps} sweeps, lr_a = {step_size}", n_topics, topics_at, sweeps)
        if _has_not_diverged(model) or model.global_step >= min(_SCORED_SWEEPS):
            return


def _has_not_diverged(model):
    return np.isfinite(model.ll_per_word)


def topica_lda(split, clock, *, n_topics):
    """It cannot be stopped and scored, so short trial fits tell how many sweeps the cap allows."""
    from topica import LDA, Corpus

    corpus = Corpus.from_documents(list(_documents(split.counts)))

    def fit(sweeps, timer):
        model = LDA(n_topics, alpha_sum=TOTAL_ALPHA, seed=0, num_threads=clock.threads)
        samples, interval = (5, sweeps // 15) if sweeps >= 15 else (1, 1)
        plan = {"num_samples": samples, "sample_interval": interval, "keep_theta_draws": False}
        with timer:
            model.fit(corpus, iters=sweeps - samples * interval, progress=False, **plan)
        return model

    short, longer = Clock(clock.threads, None), Clock(clock.threads, None)
    fit(2, short), fit(4, longer)
    each = max((longer.seconds - short.seconds) / 2, longer.seconds / 8)
    sweeps = int(np.clip(clock.cap / each, 2, SWEEPS))
    model = fit(sweeps, clock)
    yield _static(sweeps, "sweeps", _in_columns(model.topic_word, model.vocabulary, split))


def scikit_learn_online(split, clock, *, n_topics):
    from sklearn.decomposition import LatentDirichletAllocation

    n_documents, size = split.counts.shape[0], 512
    model = LatentDirichletAllocation(
        n_topics,
        doc_topic_prior=min(1, TOTAL_ALPHA / n_topics),
        batch_size=size,
        total_samples=n_documents,
        n_jobs=clock.threads,
        random_state=0,
    )
    rng, seen = np.random.default_rng(0), 0
    for passes in count(1):
        shuffled = split.counts[rng.permutation(n_documents)]  # It assumes no order in time.
        for start in range(0, n_documents, size):
            with clock:
                model.partial_fit(shuffled[start : start + size])
            seen += min(size, n_documents - start)
            if clock.spent:
                break
        if clock.spent or passes in (1, 2, 5, 10, 20):
            topics = model.components_ / model.components_.sum(axis=1, keepdims=True)
            yield _static(round(seen / n_documents, 1), "passes", topics)
        if clock.spent or passes == 20:
            return


def gensim_dtm(split, clock, *, n_topics):
    """It has no model until it ends, so it gets the fewest iterations, and an alarm at the cap."""
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaSeqModel

    def stop(*_):
        raise TimeoutError

    in_order = split.counts[np.argsort(split.position, kind="stable")]
    corpus = list(Sparse2Corpus(in_order, documents_columns=False))
    words = {column: str(column) for column in range(in_order.shape[1])}
    sizes = np.bincount(split.position).tolist()
    least = {"passes": 1, "em_min_iter": 1, "em_max_iter": 1, "random_state": 0}
    earlier = signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, clock.cap)
    try:
        with clock, np.errstate(divide="ignore"):
            model = LdaSeqModel(corpus, sizes, words, num_topics=n_topics, **least)
    except TimeoutError:
        return
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)

    def topics_at(at):
        topics = np.exp([chain.e_log_prob[:, at] for chain in model.topic_chains])
        return topics / topics.sum(axis=1, keepdims=True)

    yield Stage("fewest iterations", n_topics, topics_at)


@dataclass(frozen=True)
class Rival:
    title: str
    package: str
    module: str
    tool: Callable
    dynamic: bool = False


RIVALS = {
    "tomotopy": Rival("Gibbs LDA, tomotopy", "tomotopy", "tomotopy", tomotopy_lda),
    "topica": Rival("Gibbs LDA, topica", "topica", "topica", topica_lda),
    "scikit-learn": Rival(
        "Online VB, scikit-learn", "scikit-learn", "sklearn", scikit_learn_online
    ),
    "tomotopy-dtm": Rival("DTM, tomotopy", "tomotopy", "tomotopy", tomotopy_dtm, dynamic=True),
    "gensim-dtm": Rival("DTM, gensim", "gensim", "gensim", gensim_dtm, dynamic=True),
}


def _sweeping(model, clock, most, step, sound=None):
    """Train a tomotopy model, pausing where it is to be scored and at the cap."""
    for sweeps in range(step, most + 1, step):
        with clock:
            model.train(step, workers=clock.threads)
        if sound and not sound(model):
            return
        if clock.spent or sweeps in _SCORED_SWEEPS:
            yield sweeps
        if clock.spent:
            return


def _static(steps, unit, topics):
    return Stage(f"{steps:g} {unit}", len(topics), lambda _: topics, steps)


def _documents(counts):
    """Each row as a list of words, a word being its column's number."""
    names = np.arange(counts.shape[1]).astype(str).astype(object)
    lengths = np.asarray(counts.sum(axis=1)).ravel()
    for columns in np.split(np.repeat(counts.indices, counts.data), np.cumsum(lengths)[:-1]):
        yield names[columns].tolist()


def _in_columns(rows, vocabulary, split):
    topics = np.zeros((len(rows), split.counts.shape[1]))
    topics[:, [int(word) for word in vocabulary]] = rows
    return topics / topics.sum(axis=1, keepdims=True)
