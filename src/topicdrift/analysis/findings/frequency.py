"""How many documents hold a word or a phrase, whatever the topics."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.analysis.tables.frames import group_names, named, require_groups
from topicdrift.analysis.tables.intervals import count_intervals
from topicdrift.corpus.stored.phrase_holders import batch_of, phrase_holders
from topicdrift.evolution.matrices import sum_rows
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

if TYPE_CHECKING:
    from topicdrift.corpus.stored.lookup import Term
    from topicdrift.corpus.stored.reading import Tokenizer
    from topicdrift.evolution.stored.fitted import Fitted


def frequency(
    fitted: Fitted, words: Any, by_group: bool = False, tokenizer: Tokenizer | None = None
) -> pl.DataFrame:
    """One row per word and period: word, period, [group], documents, share, low, high."""
    if by_group:
        require_groups(fitted)
    terms, cells = _known_terms(fitted, words, tokenizer), fitted.cells()
    holding, as_phrase = _holding(fitted, list(terms.values()))
    names = [
        _name(fitted, text, term, bool(exact))
        for (text, term), exact in zip(terms.items(), as_phrase, strict=True)
    ]
    keys, sizes = {"period": cells.period, "group": cells.group}, cells.documents
    if not by_group:
        keys = {"period": np.arange(len(fitted.periods))}
        holding, sizes = (
            sum_rows(of, cells.period, len(fitted.periods)) for of in (holding, sizes)
        )
    low, high = count_intervals(sizes, holding)
    measures = {"documents": holding, "share": holding / sizes[:, None], "low": low, "high": high}
    table = pl.DataFrame(
        {"word": pl.Series(names).gather(np.arange(len(names)).repeat(len(sizes)))}
        | {name: np.tile(key, len(names)) for name, key in keys.items()}
        | {name: values.T.ravel() for name, values in measures.items()}
    )
    table = table.unique(["word", *keys], keep="first", maintain_order=True)
    return table.with_columns(
        named(fitted.periods, "period"), *[group_names(fitted.catalog)] * by_group
    )


def over_all_periods(fitted: Fitted, by_group: pl.DataFrame) -> pl.DataFrame:
    """Pool a table by group: word, group, documents, share, low, high; the largest share first."""
    cells = fitted.cells()
    sizes = np.bincount(cells.group, cells.documents, len(fitted.catalog.groups))
    table = by_group.group_by("word", "group", maintain_order=True).agg(pl.sum("documents"))
    size = table["group"].replace_strict(fitted.catalog.groups, sizes).to_numpy()
    low, high = count_intervals(size, table.select("documents").to_numpy())
    table = table.with_columns(share=table["documents"] / size, low=low[:, 0], high=high[:, 0])
    words = (
        rows.sort("share", descending=True, maintain_order=True)
        for rows in table.partition_by("word")
    )
    return pl.concat(words)


def documents_by_period(fitted: Fitted, pairs: np.ndarray) -> sparse.csr_matrix:
    """Return periods x all words, and then `pairs` of them: how many documents hold each.

    A pair that was not looked for in every batch has an empty column.
    """
    catalog, positions, rows = fitted.catalog, [], []
    period = np.zeros(catalog.n_rows, np.int64)
    for shard in catalog.shards():
        data = shard.load(catalog.n_words)
        held = sum_rows(data.counts, data.document, len(data.rows))
        held.data[:] = 1
        period[data.rows] = fitted.timeline.positions(data.keys)
        distinct, into = np.unique(period[data.rows], return_inverse=True)
        rows.append(sum_rows(held, into, len(distinct)))
        positions += distinct.tolist()
    words = sum_rows(sparse.vstack(rows, format="csr"), np.array(positions), len(fitted.periods))
    holders, sought = phrase_holders(catalog, pairs)
    everywhere = sought[[batch_of(shard.name) for shard in catalog.record.shards]].all(axis=0)
    phrases = sum_rows(holders.astype(np.int32), period, len(fitted.periods)).multiply(everywhere)
    return sparse.hstack([words, phrases], format="csr")


def _known_terms(fitted: Fitted, words: Any, tokenizer: Tokenizer | None) -> dict[str, Term]:
    from topicdrift.corpus.stored.lookup import look_up  # It loads the tokenizer's kernels.

    texts = list(words) if isinstance(words, Iterable) and not isinstance(words, str) else [words]
    if not texts or not all(isinstance(text, str) and text.strip() for text in texts):
        raise TopicdriftError(f"Give a word or a phrase, or a list of them, not {words!r:.60}.")
    texts = list(dict.fromkeys(" ".join(text.split()) for text in texts))
    terms = dict(zip(texts, look_up(fitted.catalog, texts, tokenizer), strict=True))
    if unknown := [text for text, term in terms.items() if not term.is_known]:
        fault = f"The model has no count of {', '.join(map(repr, unknown))}: it drops stop words, "
        fault += "numbers, and words that are very rare or in most passages."
        if len(unknown) == len(terms):
            raise TopicdriftError(fault)
        notice(fault)
    terms = {text: term for text, term in terms.items() if term.is_known}
    listed = min(shard.n_words for shard in fitted.catalog.record.shards)
    if late := [text for text, term in terms.items() if max(term.words) >= listed]:
        notice(f"Too rare to be counted at first, so early uses may be missing: {', '.join(late)}.")
    return terms


def _holding(fitted: Fitted, terms: Sequence[Term]) -> tuple[np.ndarray, np.ndarray]:
    """Return cells x terms, and for each term whether that counts it as a phrase.

    If not, it counts the documents that have all its words in one passage.
    """
    catalog, cells = fitted.catalog, fitted.cells()
    pairs = sorted({pair for term in terms for pair in pairwise(term.words)})
    holders, sought = phrase_holders(catalog, np.array(pairs, np.int64).reshape(-1, 2))
    needed = [list(map(pairs.index, pairwise(term.words))) for term in terms]
    words = np.unique(np.concatenate([term.words for term in terms]))
    together, in_order = np.zeros((2, len(cells.period), len(terms)), np.int64)
    as_phrase = np.array([term.adjacent for term in terms])
    for shard in catalog.shards():
        data = shard.load(catalog.n_words)
        cell = cells.rows_of(fitted.timeline.positions(data.keys), data.groups)
        held, phrases = data.counts[:, words].toarray() > 0, holders[data.rows].toarray()
        for at, term in enumerate(terms):
            has_all = np.unique(data.document[held[:, np.searchsorted(words, term.words)].all(1)])
            np.add.at(together[:, at], cell[has_all], 1)
            np.add.at(
                in_order[:, at], cell[phrases[:, needed[at]].all(1) if needed[at] else has_all], 1
            )
            as_phrase[at] &= sought[batch_of(shard.name), needed[at]].all() or not len(has_all)
    return np.where(as_phrase, in_order, together), as_phrase


def _name(fitted: Fitted, text: str, term: Term, as_phrase: bool) -> str:
    """What was counted: the text as it was typed, or else its words with + between them."""
    if as_phrase:
        return text
    name = " + ".join(fitted.catalog.vocabulary[word] for word in term.words)
    where = ", in one passage and in any order" * (len(term.words) > 1)
    notice(
        f"The model keeps only common phrases without stop words, so {text!r} is counted as "
        f"{name}{where}."
    )
    return name
