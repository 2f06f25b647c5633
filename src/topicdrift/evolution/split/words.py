"""Divide a topic's counts of each word among its parts, so that theirs add up to its own."""

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.evolution.infer.parts import Divider, Division
from topicdrift.evolution.infer.shares import expected_by_entry
from topicdrift.evolution.matrices import grown, sum_rows, with_values
from topicdrift.evolution.stored.profiles import Profiles
from topicdrift.evolution.tuning import SMOOTH
from topicdrift.static.kernels.draining import sparse_of

_TRACE = 1e-6


def word_ratios(parts: Profiles) -> np.ndarray:
    """Return words x parts, with rows that sum to 1. The background goes by the parts' sizes."""
    counts = parts.counts.toarray()
    sizes = counts[:, :-1].sum(axis=0) + _TRACE
    return _shares(counts[:, :-1] + np.outer(counts[:, -1] + SMOOTH.beta, sizes / sizes.sum()))


def part_profiles(whole: np.ndarray, parts: Profiles) -> np.ndarray:
    """Return words x parts, from the split topic's column of the model's profiles."""
    return np.asarray(whole[:, None] * word_ratios(parts.with_words(len(whole))), np.float32)


def part_uses(
    division: Division, divider: Divider, distinct: np.ndarray
) -> list[sparse.csr_matrix]:
    """For each split, words x parts: their uses in the `distinct` documents, in proportion.

    A token goes to the parts by its passage's fractions, times how much each favours its word.
    """
    counts, shares, uses = division.data.counts, division.passage_mixtures, []
    totals = shares[:, divider.ids].sum(axis=1)
    for split, (parts, _) in zip(divider.splits, divider.readers, strict=True):
        weight = shares[:, split.topics].sum(axis=1) / totals * distinct[division.data.document]
        read = np.flatnonzero(weight > _TRACE)
        passages, fractions = counts[read], _shares(shares[np.ix_(read, split.parts)])
        favour = (ratios := word_ratios(parts)) / ratios.mean(axis=0)
        each = expected_by_entry(passages, fractions, favour)
        scaled = with_values(passages, (passages.data / each).astype(np.float32))
        uses.append(sparse_of(favour * (scaled.T @ (fractions * weight[read, None]))))
    return uses


def divided_counts(
    counts: sparse.csr_matrix, divider: Divider, uses: list[sparse.csr_matrix]
) -> sparse.csr_matrix:
    """Return a period's counts as ids x words, from the fitted topics' and the parts' `uses`."""
    counts = grown(counts, (len(divider.ids), divider.n_words))
    counts = sum_rows(counts, np.array(divider.ids), divider.n_ids)
    for split, (parts, _), used in zip(divider.splits, divider.readers, uses, strict=True):
        whole = np.asarray(counts[split.topics].sum(axis=0)).ravel()
        weights = used.toarray()
        unseen = ~weights.any(axis=1)
        weights[unseen] = word_ratios(parts)[unseen]
        rows = sparse_of((whole[:, None] * _shares(weights)).T.copy())
        counts = counts + sum_rows(rows, np.array(split.parts), divider.n_ids)
    counts = sparse.csr_matrix(sparse.diags(divider.live.astype(np.float32)) @ counts)
    counts.sort_indices()
    return counts


def divided_group_counts(
    table: pl.DataFrame, division: Division, divider: Divider, uses: list[sparse.csr_matrix]
) -> pl.DataFrame:
    """Return a shard's counts by group, as whole numbers, with a split topic's under its parts."""
    schema = table.schema
    table = table.with_columns(topic=pl.Series(divider.ids).gather(table["topic"])).cast(schema)
    groups, cell = np.unique(division.data.groups, return_inverse=True)
    for split, used in zip(divider.splits, uses, strict=True):
        is_split = pl.col("topic").is_in(split.topics)
        rows, wording = table.filter(is_split), used.toarray() + _TRACE
        sizes = sum_rows(division.mixtures[:, split.parts], cell, len(groups)) + _TRACE
        weights = (wording / wording.sum(axis=0))[rows["word"].to_numpy()]
        weights *= sizes[np.searchsorted(groups, rows["group"].to_numpy())]
        # Systematic rounding, from a random start, keeps each row's sum and favours no part.
        starts = np.random.default_rng(0).uniform(0.001, 0.999, (rows.height, 1))
        ends = np.floor(
            rows["count"].to_numpy()[:, None] * _shares(weights).cumsum(axis=1) + starts
        )
        row, part = np.nonzero(counts := np.diff(ends, prepend=0))
        columns = (
            pl.Series("topic", split.parts).gather(part),
            pl.Series("count", counts[row, part]),
        )
        table = pl.concat([table.filter(~is_split), rows[row].with_columns(columns).cast(schema)])
    return table


def _shares(weights: np.ndarray) -> np.ndarray:
    return np.asarray(weights / weights.sum(axis=1, keepdims=True, dtype=np.float64))
