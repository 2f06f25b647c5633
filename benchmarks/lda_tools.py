"""Each LDA implementation behind one signature, for benchmarks/lda.py.

A tool takes counts, the number of topics and a number of sweeps. It returns the seconds spent
fitting, without the conversion of its input, and topics x words. Rivals run on one thread.
"""

import time
from itertools import islice, product
from string import ascii_lowercase

import numpy as np

TOTAL_ALPHA = 10.0  # tomotopy's default at 100 topics


class Stopwatch:
    """Measures processor seconds, so that a busy machine distorts one thread's time less."""

    def __enter__(self):
        self.began = time.process_time()
        return self

    def __exit__(self, *error):
        self.seconds = time.process_time() - self.began


def topicdrift(counts, n_topics, sweeps, n_jobs=1, **settings):
    from topicdrift import LDA

    with Stopwatch() as watch:
        model = LDA(n_topics, n_iter=sweeps, n_jobs=n_jobs, **settings).fit(counts)
    return watch.seconds, model.components_


def tomotopy(counts, n_topics, sweeps):
    from tomotopy import LDAModel

    model = LDAModel(k=n_topics, alpha=TOTAL_ALPHA / n_topics, seed=0)
    for document in _documents(counts):
        model.add_doc(document)
    with Stopwatch() as watch:
        model.train(sweeps, workers=1)
    topics = [model.get_topic_word_dist(k) for k in range(n_topics)]
    return watch.seconds, _in_columns(topics, model.used_vocabs, counts)


def topica(counts, n_topics, sweeps):
    from topica import LDA, Corpus

    corpus = Corpus.from_documents(list(_documents(counts)))
    model = LDA(n_topics, alpha_sum=TOTAL_ALPHA, seed=0, num_threads=1)
    with Stopwatch() as watch:
        model.fit(corpus, **_with_samples("iters", sweeps), keep_theta_draws=False, progress=False)
    return watch.seconds, _in_columns(model.topic_word, model.vocabulary, counts)


def pyrmallet(counts, n_topics, sweeps):
    from pyrmallet import LatentDirichletAllocation

    watch = Stopwatch()

    class Timed(LatentDirichletAllocation):
        def _fit_native(self, *arguments):  # `fit` also tokenises.
            with watch:
                super()._fit_native(*arguments)

    model = Timed(n_topics, TOTAL_ALPHA, random_state=0, **_with_samples("max_iter", sweeps))
    model.fit([" ".join(document) for document in _documents(counts)])
    return watch.seconds, _in_columns(model.components_, model.feature_names_in_, counts)


def gensim(counts, n_topics, passes):
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel

    corpus = list(Sparse2Corpus(counts, documents_columns=False))
    words = dict(enumerate(_names(counts)))
    alpha = TOTAL_ALPHA / n_topics
    with Stopwatch() as watch:
        model = LdaModel(
            corpus, n_topics, words, passes=passes, alpha=alpha, eval_every=None, random_state=0
        )
    return watch.seconds, model.get_topics()


def scikit_learn(counts, n_topics, passes):
    from sklearn.decomposition import LatentDirichletAllocation

    model = LatentDirichletAllocation(
        n_topics,
        doc_topic_prior=min(1, TOTAL_ALPHA / n_topics),
        learning_method="online",
        total_samples=counts.shape[0],
        random_state=0,
    )
    with Stopwatch() as watch:
        for _ in range(passes):  # `fit` would add a pass to compute its bound.
            model.partial_fit(counts)
    return watch.seconds, model.components_ / model.components_.sum(axis=1, keepdims=True)


SAMPLERS = {"tomotopy": tomotopy, "topica": topica, "pyrmallet": pyrmallet}
RIVALS = SAMPLERS | {"gensim": gensim, "scikit-learn": scikit_learn}


def _with_samples(name, sweeps):
    """These tools sweep on to collect samples; count those sweeps, and let them average five."""
    interval = sweeps // 15
    if interval == 0:
        return {name: max(sweeps - 1, 1), "num_samples": 1, "sample_interval": 1}
    return {name: sweeps - 5 * interval, "num_samples": 5, "sample_interval": interval}


def _names(counts):
    """Words of letters alone, which every tokeniser leaves whole."""
    spellings = islice(product(ascii_lowercase, repeat=4), counts.shape[1])
    return ["q" + "".join(letters) for letters in spellings]


def _documents(counts):
    names = np.array(_names(counts), dtype=object)
    for row in range(counts.shape[0]):
        cells = slice(counts.indptr[row], counts.indptr[row + 1])
        yield names[np.repeat(counts.indices[cells], counts.data[cells])].tolist()


def _in_columns(topics, vocabulary, counts):
    column = {name: number for number, name in enumerate(_names(counts))}
    table = np.zeros((len(topics), counts.shape[1]))
    table[:, [column[word] for word in vocabulary]] = topics
    return table / table.sum(axis=1, keepdims=True)
