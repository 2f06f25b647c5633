"""One round of refinement on one span. A span's state between rounds is a file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from topicdrift.evolution.matrices import column_sums, write_matrix
from topicdrift.evolution.plan.sampling import draw
from topicdrift.evolution.plan.spans import Span
from topicdrift.evolution.refine.drift import probe
from topicdrift.evolution.refine.tuning import REFINE
from topicdrift.evolution.smooth.word_prior import CountFile, WordPrior
from topicdrift.runtime.seeds import generator
from topicdrift.static.kernels.chain import Chain, flat_table
from topicdrift.static.kernels.dense import tokens
from topicdrift.static.kernels.priors import document_histogram
from topicdrift.store.files import read_arrays, write_arrays


@dataclass(frozen=True)
class Review:
    """What a span reports when the priors are learned and the topics are judged."""

    probes: np.ndarray
    histogram: np.ndarray
    lengths: np.ndarray


def open_span(
    span: Span, guess: WordPrior, concentration: float, seed: int, sample: Path, out: Path
) -> CountFile:
    """Write the span's tokens to `sample`, and draw their first topics from `guess`."""
    drawn = draw(span.slices, guess.n_words, seed)
    words, starts = tokens(drawn.counts)
    narrow = words.astype(np.min_scalar_type(guess.n_words))
    write_arrays(sample, words=narrow, starts=starts, document=drawn.document)
    alpha = np.full((1, guess.n_topics), concentration / guess.n_topics)
    chain = Chain.over(words, starts, alpha, None, seed)
    table = guess.probabilities()
    chain.start(table, 1)
    return _save(chain, table, guess.n_topics, span.time, out)


def sweep_span(
    sample: Path,
    last: CountFile,
    prior: WordPrior,
    concentration: float,
    n_sweeps: int,
    n_probes: int,
    seed: int,
    out: Path,
) -> tuple[CountFile, Review | None]:
    """Sweep with the other spans' counts as the prior; review the result if `n_probes`."""
    chain, document = _load(sample, last, prior.n_topics, seed)
    table, totals = prior.table()
    borrowed = totals.copy()
    chain.join(table, totals)
    for _ in range(n_sweeps):
        # Alpha follows the span's own shares, so that a topic which is absent here empties.
        own = (totals - borrowed)[: prior.n_topics]
        mean = (1 - REFINE.even_alpha) * own / own.sum() + REFINE.even_alpha / prior.n_topics
        chain.alpha[0, : prior.n_topics] = concentration * mean
        chain.sweep(table, totals, 1)
    file = _save(chain, table, prior.n_topics, last.time, out)
    if not n_probes:
        return file, None
    return file, Review(
        probe(chain, document, n_probes, generator(seed, "probes")),
        document_histogram(chain.topics, chain.starts, prior.n_topics),
        np.diff(chain.starts).astype(np.int32),
    )


def renumber_span(
    sample: Path, last: CountFile, new_ids: np.ndarray, n_words: int, seed: int, out: Path
) -> CountFile:
    """Give topic k the id new_ids[k]. Where that is -1, its tokens copy others of their passage."""
    n_topics = int(new_ids.max()) + 1
    chain, _ = _load(sample, last, n_topics, seed)
    rng = generator(seed, "orphans")
    topics = new_ids[chain.topics]
    for _ in range(REFINE.orphan_draws):
        orphans = np.flatnonzero(topics < 0)
        end = np.searchsorted(chain.starts, orphans, side="right")
        topics[orphans] = topics[rng.integers(chain.starts[end - 1], chain.starts[end])]
    topics[topics < 0] = rng.integers(n_topics, size=(topics < 0).sum())
    chain.topics[:] = topics
    return _save(chain, flat_table(n_words, n_topics), n_topics, last.time, out)


def _load(sample: Path, last: CountFile, n_topics: int, seed: int) -> tuple[Chain, np.ndarray]:
    stored, even = read_arrays(sample), np.ones((1, n_topics))
    chain = Chain.over(stored["words"].astype(np.int32), stored["starts"], even, None, seed)
    chain.topics = read_arrays(last.path, "topics")["topics"]
    return chain, stored["document"]


def _save(chain: Chain, scratch: np.ndarray, n_topics: int, time: float, out: Path) -> CountFile:
    scratch.fill(0)
    counts: sparse.csr_matrix = chain.counts(scratch, n_topics)
    write_matrix(out, counts, topics=chain.topics)
    return CountFile(out, column_sums(counts), time)
