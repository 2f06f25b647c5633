"""Fit local topics in every cell, independently and in parallel."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from topicdrift.evolution.job import Job
from topicdrift.evolution.matrices import read_matrix, write_matrix
from topicdrift.evolution.plan.pools import Cell, Stretch
from topicdrift.evolution.plan.sampling import draw
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.static.cones.published import cosac_topics
from topicdrift.static.cones.whitened import whitened_counts


def discover(
    stretches: Sequence[Stretch], n_topics: int | None, job: Job
) -> Iterator[list[sparse.csr_matrix]]:
    """Yield each stretch's local topics, per cell topics x words, in units of tokens.

    Later stretches are being fitted while the caller matches this one.
    """
    model = job.local_model or ("cones" if job.settings.preset == "paper" else "whitened")
    cells = [cell for stretch in stretches for cell in stretch.cells]
    tasks = [
        (cell, model, n_topics, job.n_words, job.seed("cell", at), job.directory / f"cell-{at}.npz")
        for at, cell in enumerate(cells)
    ]
    paths = job.workers.map(_fit_cell, tasks, "Discovering topics" if tasks else None)
    for stretch in stretches:
        yield [read_matrix(path) for path in islice(paths, len(stretch.cells))]
    next(paths, None)  # Lets the progress bar close.


def _fit_cell(
    cell: Cell, model: Any, n_topics: int | None, n_words: int, seed: int, out: Path
) -> Path:
    if not out.exists():
        counts = draw(cell.slices, n_words, seed, cell.groups).counts
        write_matrix(out, _local_counts(counts, model, n_topics, seed))
    return out


def _local_counts(
    counts: sparse.csr_matrix, model: Any, n_topics: int | None, seed: int
) -> sparse.csr_matrix:
    if model in ("whitened", "cosac"):
        return whitened_counts(counts, seed, n_topics)
    if model == "cones":
        topics = cosac_topics(counts, n_topics=n_topics)
    else:
        topics = _components(_estimator(model, counts, n_topics, seed).fit(counts), counts.shape[1])
    # An estimator need not say how large its topics are, so each gets an equal share.
    return sparse.csr_matrix(topics * (counts.sum() / len(topics)), dtype=np.float32)


def _estimator(model: Any, counts: sparse.csr_matrix, n_topics: int | None, seed: int) -> Any:
    from sklearn.base import clone

    from topicdrift.static.lda import LDA
    from topicdrift.static.mixture import MultinomialMixture

    if isinstance(model, str):
        size = n_topics or whitened_counts(counts, seed).shape[0]
        if model == "mixture":
            model = MultinomialMixture(size)
        else:
            model = LDA(size, method="variational" if model == "variational" else "auto", n_iter=50)
        model.set_params(random_state=None)
    estimator = clone(model, safe=False)
    offered = estimator.get_params(deep=False) if hasattr(estimator, "get_params") else {}
    if "random_state" in offered and offered["random_state"] is None:
        estimator.set_params(random_state=seed % 2**31)
    if "n_jobs" in offered:
        estimator.set_params(n_jobs=1)  # The cells already run side by side.
    return estimator


def _components(estimator: Any, n_words: int) -> np.ndarray:
    found: Any = getattr(estimator, "components_", None)
    topics = np.asarray(found.toarray() if sparse.issparse(found) else found, np.float64)
    shaped = topics.ndim == 2 and topics.shape[1] == n_words
    if not (shaped and np.isfinite(topics).all() and (topics >= 0).all() and topics.any()):
        raise TopicdriftError(
            "After fit(counts), which must return the estimator, local_model needs components_: "
            f"topics x {n_words} words, finite, not negative and not all zero."
        )
    topics = topics[topics.any(axis=1)]
    return topics / topics.sum(axis=1, keepdims=True)
