"""Themes: Ward's hierarchical clustering of topics, by their words and their documents.

Two topics are at the distance √(1 − s), where

    s = ⅓ cosine of their words + ⅔ correlation of their shares over documents

References
----------
Ward, J. H. (1963). Hierarchical grouping to optimize an objective function. Journal of the
American Statistical Association 58.
"""

from __future__ import annotations

from math import ceil, sqrt
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_matrix

from topicdrift.analysis.words.by_language import in_language
from topicdrift.analysis.words.describe import describe, specific_counts
from topicdrift.analysis.words.kinds import SUBJECT
from topicdrift.analysis.words.model_names import names_of_themes
from topicdrift.analysis.words.related import similarities
from topicdrift.analysis.words.samples import sampled_mixtures
from topicdrift.analysis.words.theme_names import theme_names
from topicdrift.runtime.errors import check_whole

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

# The part of two topics' similarity that is in their words. Words alone join topics that only share
# a register; documents alone cannot join topics of different times, or of short texts.
_WORDS = 1 / 3
# Themes by default, as a multiple of √topics: 65 topics give 13, and 300 give 26.
_READABLE = 1.5
_FEW = 8  # topics, which need no grouping, and so the fewest themes by default
_MOST_WORDS = 10_000  # compared, the commonest, which bounds the memory
_TERMS = 3
_DENSE_ROWS = 2_000


def topic_themes(fitted: Fitted, n: int | None = None) -> np.ndarray:
    """Every id's theme among `n`, or -1 if it is not listed.

    Themes are numbered by falling share. Hidden topics keep their place in the tree,
    so that hiding one does not regroup the others.
    """
    topics = np.array([topic for topic in range(fitted.n_topics) if fitted.members(topic)])
    listed = np.isin(topics, fitted.listed)
    if n is not None:
        n = check_whole("n (--n), the number of themes,", n, most=len(fitted.listed))
    counts = specific_counts(fitted)[topics]
    frequency = np.asarray(counts.sum(0)).ravel()
    counts = counts[:, np.argsort(-frequency, kind="stable")[:_MOST_WORDS]]
    together = share_correlations(sampled_mixtures(fitted)[:, topics])
    tree = ward_tree(_WORDS * similarities(counts, counts) + (1 - _WORDS) * together)
    sizes = fitted.cells().sums.sum(0)[topics]
    readable = min(len(topics), max(_FEW, ceil(_READABLE * sqrt(len(topics)))))
    # A group of hidden topics only is no theme, so the tree is cut lower until `n` are left.
    for n_groups in range(n or readable, len(topics) + 1):
        found, theme = np.unique(cut(tree, n_groups, sizes)[listed], return_inverse=True)
        if n in (None, len(found)):
            break
    themes = np.full(fitted.n_topics, -1, np.int64)
    themes[fitted.listed] = theme
    return themes


def share_correlations(mixtures: csr_matrix) -> np.ndarray:
    """Correlations of topics' shares over documents."""
    shares = mixtures.astype(np.float64)
    mean = np.asarray(shares.mean(0)).ravel()
    # Mixtures have many entries, so dense products are the quicker by far.
    dense = (
        shares[at : at + _DENSE_ROWS].toarray() for at in range(0, shares.shape[0], _DENSE_ROWS)
    )
    covariance = sum(block.T @ block for block in dense) / shares.shape[0] - np.outer(mean, mean)
    deviation = np.sqrt(np.maximum(covariance.diagonal(), 1e-12))
    return np.clip(covariance / np.outer(deviation, deviation), -1, 1)


def ward_tree(similarity: np.ndarray) -> np.ndarray:
    """The pairs that Ward's method joins, in order. The i-th join makes node topics + i.

    Every topic counts alike: weighted by size, small topics would all gather in one theme.
    """
    from scipy.cluster.hierarchy import ward

    if len(similarity) < 2:
        return np.zeros((0, 2), np.int64)
    distances = np.sqrt(np.maximum(1 - similarity[np.triu_indices(len(similarity), 1)], 0))
    return ward(distances)[:, :2].astype(np.int64)


def cut(tree: np.ndarray, n: int, sizes: np.ndarray) -> np.ndarray:
    """Make the tree's first joins, until `n` groups are left, and number them by falling size."""
    # SciPy's `fcluster` cuts at a height, so tied joins can give fewer than `n` groups.
    node = np.arange(len(sizes))
    for joined, pair in enumerate(tree[: len(sizes) - n], start=len(sizes)):
        node[np.isin(node, pair)] = joined
    group = np.unique(node, return_inverse=True)[1]
    return np.argsort(np.argsort(-np.bincount(group, sizes), kind="stable"))[group]


def theme_labels(
    fitted: Fitted, themes: np.ndarray, kinds: list[str], labels: list[str]
) -> list[str]:
    """Name each theme from its subjects, or from all its topics if it has none.

    A theme of one such topic has that topic's label. `kinds` and `labels` are per topic.
    """
    return theme_names(theme_terms(fitted, themes, kinds), labels)


def theme_terms(fitted: Fitted, themes: np.ndarray, kinds: list[str]) -> list[str | int]:
    """Each theme's name or leading terms, or the id of the one topic that names it."""
    subject, theme_of = (np.array(kinds) == SUBJECT)[fitted.listed], themes[fitted.listed]
    naming = fitted.listed[subject | (np.bincount(theme_of, subject) == 0)[theme_of]]
    shape = (themes.max() + 1, fitted.n_topics)
    members = csr_matrix((np.ones(len(naming)), (themes[naming], naming)), shape)
    vocabulary, phrases = fitted.catalog.vocabulary, fitted.catalog.phrases()
    # Only the full counts can be set against those of the phrases.
    descriptions = describe(
        in_language(members @ fitted.total_counts(), fitted.catalog), vocabulary, phrases
    )
    specific = describe(
        in_language(members @ specific_counts(fitted), fitted.catalog), vocabulary, phrases.clear()
    )
    names: list[str | int] = []
    for theme, description in enumerate(descriptions):
        ids = members[theme].indices
        terms = description.terms(specific[theme].distinctive)
        names.append(int(ids[0]) if len(ids) == 1 else ", ".join(terms[:_TERMS]))
    for theme, name in names_of_themes(fitted, themes).items():
        names[theme] = name.text
    return names
