"""Find the user's keywords in the vocabulary, and their passages in the corpus."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from topicdrift.corpus.stored.catalog import Catalog
from topicdrift.corpus.stored.lookup import look_up
from topicdrift.corpus.stored.reading import Tokenizer
from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.discover.tuning import DISCOVER
from topicdrift.evolution.infer.reader import damped
from topicdrift.evolution.infer.tuning import INFER
from topicdrift.evolution.plan.bundles import bundles
from topicdrift.evolution.stored.asked import Asked
from topicdrift.evolution.tasks import Tasks


def asked_topics(
    keywords: Mapping[str, Sequence[str]], catalog: Catalog, tokenizer: Tokenizer | None
) -> list[Asked]:
    """Look the keywords up. One with a word that the vocabulary lacks is left out."""
    texts = [text for own in keywords.values() for text in own]
    terms = dict(zip(texts, look_up(catalog, texts, tokenizer), strict=True))
    return [
        Asked(name, tuple(tuple(terms[text].words) for text in own if terms[text].is_known))
        for name, own in keywords.items()
    ]


def with_scarce_matches(
    passages: sparse.csr_matrix, asked: Sequence[Asked], shards: Sequence[Shard], tasks: Tasks
) -> sparse.csr_matrix:
    """Where a sample has few of a topic's matches, take them from all `shards` instead."""
    scarce = [own for own in asked if own.matches(passages).sum() < DISCOVER.keyword_passages]
    scarce = [own for own in scarce if own.terms]
    if not scarce or passages.shape[0] == sum(shard.n_passages for shard in shards):
        return passages
    sizes = {shard: shard.n_tokens for shard in shards}
    jobs = [(own, scarce, passages.shape[1]) for own in bundles(sizes, INFER.task_tokens)]
    found = sparse.vstack(list(tasks.workers.map(_matching, jobs)), format="csr")
    taken = np.zeros(found.shape[0], bool)
    for own in scarce:
        rows = np.flatnonzero(own.matches(found))
        taken[rows[:: 1 + len(rows) // (2 * DISCOVER.keyword_passages)]] = True
    return sparse.vstack([passages[~_any(scarce, passages)], damped(found[taken])], format="csr")


def _matching(shards: Sequence[Shard], asked: Sequence[Asked], n_words: int) -> sparse.csr_matrix:
    loaded = (shard.load(n_words).counts for shard in shards)
    return sparse.vstack([counts[_any(asked, counts)] for counts in loaded], format="csr")


def _any(asked: Sequence[Asked], passages: sparse.csr_matrix) -> np.ndarray:
    return np.asarray(np.any([own.matches(passages) for own in asked], axis=0))
