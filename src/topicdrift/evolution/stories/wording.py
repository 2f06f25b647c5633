"""Describe stories by the terms that mark their documents off from the corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.corpus.stored.catalog import Catalog
from topicdrift.corpus.stored.shard import Shard
from topicdrift.corpus.text.languages import same_stem
from topicdrift.evolution.matrices import with_values
from topicdrift.evolution.stories import rows
from topicdrift.evolution.stories.passages import read_counts
from topicdrift.evolution.stories.terms import Terms
from topicdrift.evolution.tuning import STORIES

_WORDS, _LABEL_TERMS = 10, 3
_LEAST_KEYNESS = 0.04  # of the first term's; with less, a term is there by chance
_PHRASE_SHARE = 0.3  # of the documents with its rarer word, which a phrase must be in
_TESTED_SHARE = 0.2  # of a story's documents must hold a term for its burst to be the story's
# A form that is filled in: this share of the documents hold terms that are this part of their text.
_FORM_SHARE, _FORM_PART = 0.8, 0.6


@dataclass(frozen=True)
class Lexicon:
    """What is known of the corpus's words."""

    terms: Terms
    words: list[str]
    # By two terms: their Dice coefficient, and the phrase's text.
    phrases: Mapping[tuple[int, int], tuple[float, str]]
    holding: np.ndarray  # by term: the documents that hold it, at most
    n_documents: int

    @classmethod
    def of(cls, catalog: Catalog, terms: Terms, holding: np.ndarray) -> "Lexicon":
        """`holding` counts the documents with each word, copies aside."""
        shards = catalog.record.shards
        n_documents = sum(shard.n_documents - shard.copies[0] for shard in shards)
        # A word that joined the vocabulary late may have had a few uses that were not counted.
        is_late = np.arange(len(terms)) >= min(shard.n_words for shard in shards)
        at_most = holding + is_late * (catalog.record.pruning.min_passages - 1)
        by_term = np.minimum(np.bincount(terms.term, at_most, len(terms)), n_documents)
        first, second, texts, counts = (column.to_numpy() for column in catalog.phrases())
        dice = 2 * counts / np.maximum(holding[first] + holding[second], 1)
        tight = counts >= _PHRASE_SHARE * np.minimum(holding[first], holding[second])
        phrases = {  # The commonest spelling comes last, and stays.
            (int(terms.term[first[at]]), int(terms.term[second[at]])): (float(dice[at]), texts[at])
            for at in np.flatnonzero(tight)[::-1]
        }
        return cls(terms, catalog.vocabulary, phrases, by_term, n_documents)


@dataclass(frozen=True)
class Wording:
    """Of some stories."""

    table: pl.DataFrame  # story, label, words, cohesion
    kept: np.ndarray  # by passage
    tested: pl.DataFrame  # story, each term by which it may be a burst, and its coverage


def describe(
    shards: Sequence[Shard],
    passages: np.ndarray,
    stories: np.ndarray,
    lexicon: Lexicon,
) -> tuple[Wording, sparse.csr_matrix, np.ndarray]:
    """Also return the stories' key terms as unit vectors, and how well each passage shows them.

    `passages` are all those of some consecutive `stories`, by story, time and row.
    """
    terms, first, own = lexicon.terms, stories[0], stories - stories[0]
    opens = (np.diff(own, prepend=-1) != 0) | (np.diff(passages["row"], prepend=-1) != 0)
    document, firsts = np.cumsum(opens) - 1, np.flatnonzero(opens)
    by_document = rows.by_label(np.where(passages["copy"], -1, document), len(firsts))
    by_story = rows.by_label(np.where(passages["copy"], -1, own)[firsts], own[-1] + 1)
    words = read_counts(shards, passages, len(terms))
    counts = rows.held(terms.counted(words))
    documents = rows.held(rows.added(by_document, counts))
    holders, sizes = rows.added(by_story, documents), np.diff(by_story.indptr)

    keys = rows.largest(with_values(holders, _keyness(holders, sizes, lexicon)), _WORDS)
    keys.data *= keys.data >= _LEAST_KEYNESS * keys.data[keys.indptr[:-1]].repeat(
        np.diff(keys.indptr)
    )
    keys.eliminate_zeros()
    weights, every = rows.unit_rows(keys), np.arange(len(sizes))
    fit = rows.row_sums(counts, rows.look_up(counts, weights, own))
    fit /= (passages["n_words"] + passages["n_words"].mean()) ** 0.25
    coverage = rows.look_up(keys, holders, every) / sizes[rows.entry_rows(keys)]
    uses = rows.added(rows.by_label(own, len(sizes)), rows.held(words))
    forms = _commonest_forms(uses, keys, lexicon)
    table = pl.DataFrame(
        [_named(keys.indices[span], forms[span], coverage[span], lexicon) for span in _spans(keys)],
        schema={"label": pl.String, "words": pl.String},
        orient="row",
    ).with_columns(
        story=pl.Series(every + first, dtype=pl.Int64),
        cohesion=pl.Series(rows.row_sums(keys, np.square(weights.data) * coverage)),
    )

    story = rows.entry_rows(keys)
    tested = pl.DataFrame({"story": story + first, "term": keys.indices, "coverage": coverage})
    tested = tested.filter((coverage >= _TESTED_SHARE) & ~_is_form(holders, sizes)[story])
    kept = ~_premature(counts, keys, own, passages, opens & ~passages["copy"])
    return Wording(table, kept, tested.cast({"story": pl.Int64})), weights, fit


def _premature(
    counts: sparse.csr_matrix,
    keys: sparse.csr_matrix,
    stories: np.ndarray,
    passages: np.ndarray,
    opens: np.ndarray,
) -> np.ndarray:
    """Mark the passages that would date a story before any leading term, if it can spare them.

    `opens` marks one passage of each of its distinct documents.
    """
    leading = rows.largest(keys, _LABEL_TERMS)
    holds = rows.row_sums(counts, rows.look_up(counts, leading, stories)) > 0
    begins = np.full(keys.shape[0], np.inf)
    np.minimum.at(begins, stories[holds], passages["point"][holds])
    early = passages["loose"] & (passages["point"] < begins[stories])
    return early & (np.bincount(stories, opens & ~early) >= STORIES.least_documents)[stories]


def _spans(matrix: sparse.csr_matrix) -> list[slice]:
    return list(map(slice, matrix.indptr[:-1].tolist(), matrix.indptr[1:].tolist()))


def _keyness(holders: sparse.csr_matrix, sizes: np.ndarray, lexicon: Lexicon) -> np.ndarray:
    """A term's further holders times the log of its lift over the corpus; more for a name."""
    terms, usual = lexicon.terms, np.minimum(lexicon.holding / lexicon.n_documents, 1)
    weights = terms.boost(STORIES.join_names) * np.where(terms.telling(usual), 1, 1e-3)
    lift = holders.data / sizes[rows.entry_rows(holders)] / usual[holders.indices]
    return np.asarray(
        (holders.data - 0.99) * np.log(np.maximum(lift, 1.001)) * weights[holders.indices]
    )


def _is_form(holders: sparse.csr_matrix, sizes: np.ndarray) -> np.ndarray:
    """Mark the stories that are copies of one text with a few words changed."""
    fixed = holders.data >= _FORM_SHARE * sizes[rows.entry_rows(holders)]
    whole = rows.row_sums(holders, holders.data)
    return np.asarray(rows.row_sums(holders, holders.data * fixed) >= _FORM_PART * whole)


def _commonest_forms(
    uses: sparse.csr_matrix, keys: sparse.csr_matrix, lexicon: Lexicon
) -> np.ndarray:
    """From stories x words, choose each key term's word: a common one, and rather a short one."""
    as_terms = sparse.csr_matrix(
        (uses.data, lexicon.terms.term[uses.indices], uses.indptr), uses.shape
    )
    places = with_values(keys, np.arange(1, keys.nnz + 1, dtype=np.float32))
    place = rows.look_up(as_terms, places, np.arange(keys.shape[0])).astype(np.int64) - 1
    words, counts, place = (values[place >= 0] for values in (uses.indices, uses.data, place))
    lengths = np.array([len(lexicon.words[word]) for word in words.tolist()])
    scores = sparse.csr_matrix(
        (counts / (1 + lengths) ** 4, (place, words)), (keys.nnz, keys.shape[1])
    )
    return np.asarray(rows.largest(scores, 1).indices)


def _named(
    keys: np.ndarray, forms: np.ndarray, coverage: np.ndarray, lexicon: Lexicon
) -> tuple[str, str]:
    """Return a label of the first terms, with names first and phrases whole; and all the words."""
    words = [lexicon.words[word] for word in forms.tolist()]
    terms, shares, phrases = keys.tolist(), coverage.tolist(), lexicon.phrases
    chosen: list[tuple[bool, str]] = []
    said: list[int] = []
    for term, word, share in zip(terms, words, shares, strict=True):
        if len(chosen) == _LABEL_TERMS:
            break
        if term in said or any(same_stem(word, words[terms.index(other)]) for other in said):
            continue
        partners = [other for other, its in zip(terms, shares, strict=True) if 2 * its >= share]
        pairs = [pair for other in partners for pair in ((term, other), (other, term))]
        known = sorted(
            (pair for pair in pairs if pair in phrases), key=lambda pair: -phrases[pair][0]
        )
        pair = next((pair for pair in known if not set(pair) & set(said)), None)
        said += pair or [term]
        if pair or not known:  # Otherwise it is the rest of a phrase, as in "kim jong, un".
            chosen.append((not lexicon.terms.is_name[term], phrases[pair][1] if pair else word))
    return ", ".join(text for _, text in sorted(chosen, key=lambda one: one[0])), ", ".join(words)
