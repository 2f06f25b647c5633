"""The exact posterior of a corpus small enough to enumerate, and chains to compare with it."""

from itertools import product

import numpy as np
from scipy.special import gammaln, softmax

from topicdrift.static.kernels import dense


class Tiny:
    """Documents as lists of words. Only topics with a positive alpha can be drawn."""

    def __init__(self, documents, alpha, beta, prior=0.0, dtype=np.int32, alpha_row=None):
        self.words = np.array([word for document in documents for word in document], np.int32)
        self.starts = np.cumsum([0, *map(len, documents)])
        self.owner = np.repeat(np.arange(len(documents)), np.diff(self.starts))
        alpha = np.atleast_2d(alpha)
        self.n_topics, self.beta = alpha.shape[1], beta
        self.alpha = np.zeros((len(alpha), dense.padded(self.n_topics)), np.float32)
        self.alpha[:, : self.n_topics] = alpha
        self.alpha_row = np.array(alpha_row or [0] * len(documents), np.int32)
        self.allowed = [np.flatnonzero(self.alpha[row]) for row in self.alpha_row[self.owner]]
        self.prior = np.zeros((self.words.max() + 1, self.alpha.shape[1]), dtype)
        self.prior[:, : self.n_topics] = prior
        self.states = list(product(*self.allowed))
        self.topics = np.array(self.states[0], np.uint16)
        self.word_topic = (self.prior + self.by_word(self.topics)).astype(dtype)
        self.totals = (self.word_topic + beta).sum(axis=0, dtype=np.float64)
        self.state = dense.random_state(0)

    @property
    def chain(self):
        return self.words, self.starts, self.topics, self.word_topic, self.totals, self.beta

    def by_word(self, topics):
        return self._table(self.words, topics, len(self.prior))

    def by_document(self, topics):
        return self._table(self.owner, topics, len(self.alpha_row))

    def _table(self, rows, topics, n_rows):
        table = np.zeros((n_rows, self.alpha.shape[1]))
        np.add.at(table, (rows, np.asarray(topics)), 1)
        return table

    def log_documents(self, topics):
        alpha = self.alpha[self.alpha_row].astype(np.float64)
        return gammaln(self.by_document(topics) + alpha)[alpha > 0].sum()

    def posterior(self):
        logs = []
        for topics in self.states:
            entries = (self.by_word(topics) + self.prior + self.beta)[:, : self.n_topics]
            words = gammaln(entries).sum() - gammaln(entries.sum(axis=0)).sum()
            logs.append(self.log_documents(topics) + words)
        return softmax(logs)

    def distance(self, sweep, n_sweeps):
        """The total variation between the states that `sweep()` visits and the posterior."""
        place = {np.array(topics, np.uint16).tobytes(): i for i, topics in enumerate(self.states)}
        visits = np.zeros(len(place))
        for _ in range(n_sweeps):
            sweep()
            visits[place[self.topics.tobytes()]] += 1
        return np.abs(visits / n_sweeps - self.posterior()).sum() / 2
