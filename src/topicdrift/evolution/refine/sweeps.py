"""One round of refinement on one span. A span's state between rounds is a file."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from scipy import sparse

from topicdrift.evolution.infer.reader import Reader
from topicdrift.evolution.matrices import column_sums, write_matrix
from topicdrift.evolution.plan.sampling import draw
from topicdrift.evolution.plan.spans import Span
from topicdrift.evolution.refine.drift import probe
from topicdrift.evolution.refine.tuning import REFINE
from topicdrift.evolution.smooth.word_prior import CountFile, WordPrior
from topicdrift.evolution.stored.asked import Asked, confining
from topicdrift.evolution.stored.profiles import Profiles
from topicdrift.runtime.seeds import generator
from topicdrift.static.kernels.chain import Chain, flat_table
from topicdrift.static.kernels.dense import tokens
from topicdrift.store.files import read_arrays, write_arrays


def open_span(
    span: Span,
    profiles: Path,
    n_words: int,
    alpha: np.ndarray,
    asked: Mapping[int, Asked],
    seed: int,
    sample: Path,
    out: Path,
) -> CountFile:
    """Write the span's tokens and priors to `sample`, and draw first topics from the profiles."""
    drawn = draw(span.slices, n_words, seed)
    words, starts = tokens(drawn.counts)
    narrow = words.astype(np.min_scalar_type(n_words))
    priors, row = confining(alpha[None], None, drawn.counts, asked)
    write_arrays(
        sample, words=narrow, starts=starts, document=drawn.document, alpha=priors, row=row
    )
    # From here on there is no background: every topic has the general words of its own passages.
    held = Profiles.read(profiles).with_words(n_words)
    given = Reader(held.counts.toarray(), held.n_passages, held.alpha).probabilities
    table = flat_table(n_words, len(alpha))
    table[:, : len(alpha)] = given[:, : len(alpha)] + given[:, [len(alpha)]]
    chain = Chain.over(words, starts, priors, row, seed)
    chain.start(table, 1)
    return _save(chain, table, len(alpha), span.time, out)


def sweep_span(
    sample: Path,
    last: CountFile,
    prior: WordPrior,
    n_probes: int,
    seed: int,
    out: Path,
) -> tuple[CountFile, np.ndarray | None]:
    """Sweep with the other spans' counts as the prior, and take `n_probes` probes."""
    stored = read_arrays(sample)
    words = stored["words"].astype(np.int32)
    chain = Chain.over(words, stored["starts"], stored["alpha"], stored["row"], seed)
    chain.topics = read_arrays(last.path, "topics")["topics"]
    table, totals = prior.table()
    chain.join(table, totals)
    chain.sweep(table, totals, REFINE.sweeps_per_round)
    file = _save(chain, table, prior.n_topics, last.time, out)
    if not n_probes:
        return file, None
    return file, probe(chain, stored["document"], n_probes, generator(seed, "probes"))


def _save(chain: Chain, scratch: np.ndarray, n_topics: int, time: float, out: Path) -> CountFile:
    scratch.fill(0)
    counts: sparse.csr_matrix = chain.counts(scratch, n_topics)
    write_matrix(out, counts, topics=chain.topics)
    return CountFile(out, column_sums(counts), time)
