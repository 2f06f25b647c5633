"""Count the parts' uses of each word, as the topics' are counted: by expectation.

A token of word w goes to id k in proportion to θ_k φ_wk, where θ is its passage's mixture, and φ
has the topic's profile with its due part of the background.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.evolution.infer.bursts import expected_by_entry
from topicdrift.evolution.infer.parts import Divider, Division
from topicdrift.evolution.matrices import grown, sum_rows, with_values
from topicdrift.evolution.stored.profiles import Profiles
from topicdrift.evolution.tuning import INFER, SMOOTH

_LEAST_COUNT = 0.01  # keeps the counts sparse


def word_probabilities(profiles: Profiles) -> np.ndarray:
    """Return φ, words x ids, from the profiles by id."""
    counts = profiles.counts.toarray()
    sizes = counts[:, :-1].sum(axis=0) + 1
    table = counts[:, :-1] + np.outer(counts[:, -1] + SMOOTH.beta, sizes / sizes.sum())
    return np.asarray(table / table.sum(axis=0), np.float32)


def part_counts(
    division: Division, divider: Divider, probabilities: np.ndarray, distinct: np.ndarray
) -> Iterator[tuple[int, sparse.csr_matrix]]:
    """Yield each part, and its counts in the `distinct` documents, as cells x words."""
    data, shares = division.data, division.passage_mixtures * divider.live
    shares *= shares >= INFER.negligible_share * shares.max(axis=1, keepdims=True)
    _, groups, cell = data.cells()
    read = np.flatnonzero(shares[:, divider.parts].any(axis=1) & distinct[data.document])
    counts, shares, cell = data.counts[read], shares[read], cell[data.document[read]]
    scaled = with_values(counts, counts.data / expected_by_entry(counts, shares, probabilities))
    for part in divider.parts.tolist():
        some = np.flatnonzero(shares[:, part])
        by_cell = sparse.csr_matrix(
            (shares[some, part], (cell[some], some)), (len(groups), len(read))
        )
        found = by_cell @ scaled
        yield part, with_values(found, found.data * probabilities[found.indices, part])


def with_parts(
    counts: sparse.csr_matrix, divider: Divider, parts: sparse.csr_matrix
) -> sparse.csr_matrix:
    """Return a period's counts as ids x words, from the fitted topics' and those of the `parts`."""
    fitted = np.flatnonzero(divider.live[divider.ids])
    parts = with_values(parts, parts.data * (parts.data >= _LEAST_COUNT))
    rows = sparse.vstack([grown(counts, (len(divider.ids), divider.n_words))[fitted], parts], "csr")
    counts = sum_rows(rows, np.append(np.array(divider.ids)[fitted], divider.parts), divider.n_ids)
    counts.sort_indices()
    return counts


def group_counts(
    held: pl.DataFrame,
    divider: Divider,
    keys: np.ndarray,
    groups: np.ndarray,
    parts: dict[int, sparse.csr_matrix],
) -> pl.DataFrame:
    """Return a shard's counts by cell and id. Those of the `parts` are rounded at random."""
    renumbered = held.with_columns(topic=pl.Series(divider.ids).gather(held["topic"]))
    tables, rng = [renumbered.filter(divider.live[renumbered["topic"]])], np.random.default_rng(0)
    for part, counts in parts.items():
        entries = counts.tocoo()
        whole = np.floor(entries.data + rng.random(entries.nnz))
        columns = {"group": groups[entries.row], "word": entries.col, "count": whole}
        table = pl.DataFrame(columns | {"key": keys[entries.row]})
        tables.append(table.filter(whole > 0).with_columns(topic=part))
    return pl.concat(table.select(held.columns).cast(held.schema) for table in tables)
