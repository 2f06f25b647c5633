"""Find topics by their words' sparsity, where documents mix too many topics to lie in cones.

Counts x are standardised to Y_dw = (x_dw − l_d g_dw) / √(l_d f_w), for lengths l, frequencies f,
and those of the document's stratum, g. Then Y = U Vᵀ + noise of variance 1, with a column of each
for every topic. An even mixture makes U about normal.

A topic uses word w at r times its frequency, so v_w ∝ √f_w (r − 1), and r is mostly near 0 and now
and then large. With that prior on r, approximate message passing (AMP) finds factors that are far
below the spectrum's noise edge, and that Gibbs sampling reaches only after hundreds of sweeps.

Factors are added in rounds, and those that held-out documents do not bear out are dropped. Their
number is learned by stopping when a round adds none.

References
----------
- Lesieur, Krzakala and Zdeborová (2017). Constrained low-rank matrix estimation: phase transitions,
  approximate message passing and applications. Journal of Statistical Mechanics 2017.
- Wang and Stephens (2021). Empirical Bayes matrix factorization. JMLR 22.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import chdtri, gammainc

from topicdrift.static.cones.tuning import TUNING
from topicdrift.static.kernels.products import times, transposed_times

_RATIOS = np.array([0, 1, 3, 6, 11, 20, 35, 60], np.float32)  # the values that r may take
_FIRST_SIZE = 0.05  # of a new factor, in deviations of its prior
_TRACE = 1e-12


@dataclass(frozen=True)
class Factors:
    """Rough topics, and how far they can be trusted."""

    topics: np.ndarray  # words x topics; each sums to its share of the text
    n_tested: int  # of them, that held-out documents bore out
    rest: float  # the share of the topics not found, for which the last one stands; or 0


def sparse_factors(
    counts: sparse.csr_matrix, stratum: np.ndarray, n_topics: int | None, rng: np.random.Generator
) -> Factors | None:
    """Find the topics of documents that are in random order, or return None if they show none.

    Only their differences within a `stratum` count. If fewer than `n_topics` are borne out,
    untested ones make up the number.
    """
    uses = np.asarray(counts.sum(axis=0), np.float32).ravel()
    words = np.argsort(-uses, kind="stable")[: TUNING.most_factor_words]
    words = words[uses[words] >= TUNING.least_factor_uses]
    y = _Standardised.of(counts[:, words], stratum)
    fewest, most = (int(share * len(y)) for share in TUNING.held_out_shares)
    if not (n_held := min(max(TUNING.held_out, fewest), most)):
        return None
    held = y.rows(slice(n_held))
    v = _stepwise(y.rows(slice(n_held, None)), held, n_topics or TUNING.most_directions, rng)
    if (n_tested := v.shape[1]) < 2:
        return None
    rest = _rest(held, v)
    n_factors = n_topics - bool(rest) if n_topics else n_tested
    v = _message_passing(y, v[:, :n_factors], max(n_factors - n_tested, 0), rng)
    shares = np.full(n_factors, (1 - rest) / n_factors)
    if rest:
        v, shares = np.column_stack([v, -_balanced(v).sum(axis=1)]), np.append(shares, rest)
    excess = np.maximum(v, _TRACE) * y.root_frequencies[:, None]
    topics = np.outer(uses / uses.sum(), np.full(len(shares), TUNING.factor_background))
    topics[words] += (1 - TUNING.factor_background) * excess / excess.sum(axis=0)
    return Factors(np.asarray(topics * shares, np.float32), n_tested, rest)


@dataclass(frozen=True)
class _Standardised:
    """Y, as `scaled` − `root_lengths` @ `means`."""

    scaled: sparse.csr_matrix
    root_lengths: np.ndarray  # documents x strata; 0 outside a document's own
    means: np.ndarray  # strata x words
    root_frequencies: np.ndarray

    @classmethod
    def of(cls, counts: sparse.csr_matrix, stratum: np.ndarray) -> "_Standardised":
        """Leave out the empty documents."""
        filled = np.diff(counts.indptr) > 0
        scaled, stratum = counts[filled].astype(np.float32), stratum[filled]
        lengths, uses = (np.asarray(scaled.sum(axis=axis)).ravel() for axis in (1, 0))
        rows, columns = np.sqrt(lengths), np.sqrt(uses / uses.sum())
        scaled.data /= rows.repeat(np.diff(scaled.indptr)) * columns[scaled.indices]
        roots = rows[:, None] * (stratum[:, None] == np.unique(stratum))
        means = transposed_times(scaled, roots / np.square(roots).sum(axis=0)).T
        return cls(scaled, roots, means, columns)

    def __len__(self) -> int:
        return len(self.root_lengths)

    def rows(self, some: slice) -> "_Standardised":
        return replace(self, scaled=self.scaled[some], root_lengths=self.root_lengths[some])

    def times(self, v: np.ndarray) -> np.ndarray:
        return np.asarray(times(self.scaled, v) - self.root_lengths @ (self.means @ v))

    def transposed_times(self, u: np.ndarray) -> np.ndarray:
        mean = self.means.T @ (self.root_lengths.T @ u)
        return np.asarray(transposed_times(self.scaled, u) - mean)

    @property
    def detection_threshold(self) -> float:
        """The length (n Σ f²) ** −¼ from which a normal factor is seen. A sparse one needs less."""
        return float((len(self) * (self.root_frequencies**4).sum()) ** -0.25)

    @cached_property
    def squares(self) -> np.ndarray:
        """The diagonal of YᵀY, as a column."""
        squares = np.asarray(self.scaled.power(2).sum(axis=0)).ravel()
        sums, means = transposed_times(self.scaled, self.root_lengths), self.means.T
        n_tokens = np.square(self.root_lengths).sum(axis=0)  # by stratum
        squares += (means * (means * n_tokens - 2 * sums)).sum(axis=1)
        return squares[:, None]


def _stepwise(
    y: _Standardised, held: _Standardised, most: int, rng: np.random.Generator
) -> np.ndarray:
    """Return the factors of `y` that `held` bears out, strongest first."""
    v = np.zeros((len(y.root_frequencies), 0), np.float32)
    while (n_before := v.shape[1]) < most:
        v = _message_passing(y, v, TUNING.new_factors, rng)
        # One that has died away would pass the test by what leaks into it from strong ones.
        v = _validated(
            held, v[:, np.linalg.norm(v, axis=0) > TUNING.dead_factor * y.detection_threshold]
        )
        if v.shape[1] <= n_before:
            break
    return v[:, np.argsort(-np.square(v).sum(axis=0))[:most]]


def _message_passing(
    y: _Standardised, v: np.ndarray, n_new: int, rng: np.random.Generator
) -> np.ndarray:
    """Return V's posterior mean, by AMP from `v` and some new factors."""
    roots = y.root_frequencies[:, None]
    values, log_weights = _prior()
    least = TUNING.factor_scale * y.detection_threshold
    v = np.hstack(
        [v, _FIRST_SIZE * least * roots * rng.standard_normal((len(v), n_new), np.float32)]
    )
    u, variances = np.zeros((len(y), v.shape[1]), np.float32), np.zeros(v.shape[1], np.float32)
    for _ in range(TUNING.message_passes):
        covariance = np.linalg.inv(np.eye(v.shape[1], dtype=np.float32) + v.T @ v)
        # The Onsager terms take out each side's echo of its own noise, which would be overfitted.
        u = (y.times(v) - u * variances) @ covariance
        fields = y.transposed_times(u) - y.squares * (v @ covariance)
        precisions = np.diag(gram := u.T @ u)
        fields -= v @ (gram - np.diag(precisions))
        # A strong factor would outgrow that prior, and others would take up what it leaves.
        scales = roots * np.maximum(least, np.linalg.norm(v, axis=0))
        means, squares = _posterior(scales * fields, scales**2 * precisions, values, log_weights)
        variances = (scales**2 * (squares - means**2)).sum(axis=0)
        v = scales * means
        v -= roots * (roots.T @ v)
    return v


def _prior() -> tuple[np.ndarray, np.ndarray]:
    """Return r's values, standardised, and their log weights under a gamma of mean 1."""
    edges = np.concatenate([[0], (_RATIOS[1:] + _RATIOS[:-1]) / 2, [np.inf]])
    weights = np.diff(gammainc(TUNING.ratio_shape, TUNING.ratio_shape * edges)).astype(np.float32)
    centred = _RATIOS - weights @ _RATIOS
    return centred / np.sqrt(weights @ centred**2), np.log(weights)


def _posterior(
    fields: np.ndarray, precisions: np.ndarray, values: np.ndarray, log_weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return E z and E z², under the prior times exp(field · z − precision · z² / 2)."""
    terms = np.stack([fields.ravel(), precisions.ravel(), np.ones(fields.size, np.float32)])
    odds = np.column_stack([values, -0.5 * values**2, log_weights]) @ terms
    odds -= odds.max(axis=0)
    total, first, second = np.stack([values**0, values, values**2]) @ np.exp(odds, out=odds)
    return (first / total).reshape(fields.shape), (second / total).reshape(fields.shape)


def _validated(held: _Standardised, v: np.ndarray) -> np.ndarray:
    """Keep the factors that vary among the `held` documents, and add up those that are one."""
    # Each is read beside the others, or a blend of them would pass.
    gram = v.T @ v
    weights = v @ np.linalg.pinv(gram + TUNING.factor_ridge * np.diag(np.diag(gram)))
    shared, noise = _covariances(held, weights)
    by_chance = chdtri(len(held), TUNING.factor_level) / len(held) - 1
    kept = np.diag(shared) > np.maximum(by_chance * noise, _TRACE)
    deviations = np.sqrt(np.diag(shared)[kept])
    same = shared[kept][:, kept] > TUNING.same_factor * np.outer(deviations, deviations)
    n_factors, ids = connected_components(same, directed=False)
    return np.asarray(v[:, kept] @ np.eye(n_factors, dtype=np.float32)[ids])


def _rest(held: _Standardised, v: np.ndarray) -> float:
    """Return the share of the text whose topics are not in `v`, or 0 unless it is plainly large.

    In a Dirichlet, a sum of K equal shares that leaves out m has m K / (K − 1 + m) times the sum
    of their variances. Factors that rise together are parts of one thing, and give the cap.
    """
    weights = _balanced(v)
    shared, noise = _covariances(held, np.column_stack([weights, weights.sum(axis=1)]))
    apart, together = np.diag(shared)[:-1].sum(), shared[-1, -1]
    error = (together + noise[-1]) * np.sqrt(2 / len(held))
    ratio = float(np.clip(together / max(apart, _TRACE), 0, 1))
    rest = ratio * (v.shape[1] - 1) / (v.shape[1] - ratio)
    if rest >= TUNING.most_rest:
        return TUNING.most_rest
    return rest if rest > TUNING.least_rest and together > TUNING.rest_errors * error else 0


def _balanced(v: np.ndarray) -> np.ndarray:
    """Scale the factors so that they cancel as far as they can, as all topics' do."""
    units = v / np.maximum(np.linalg.norm(v, axis=0), _TRACE)
    return np.asarray(units * np.linalg.pinv(units.T @ units).sum(axis=1).clip(min=0))


def _covariances(held: _Standardised, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the scores' covariances from pairs of different words, and their noise's variances."""
    scores, noise = held.times(weights), weights.T @ (held.squares * weights)
    return (scores.T @ scores - noise) / len(held), np.diag(noise) / len(held)
