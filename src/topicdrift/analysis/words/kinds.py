"""Mark the topics that are no subject, by tests on their top words.

Only kinds that these tests get right 19 times in 20 are marked: `python -m benchmarks.kinds`
measures that. In doubt, a topic is a subject.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.analysis.words.by_language import languages_of
from topicdrift.analysis.words.describe import top_columns
from topicdrift.corpus.text.languages import NAMES, language_codes, stop_list

if TYPE_CHECKING:
    from collections.abc import Collection

    from topicdrift.corpus.stored.catalog import Catalog
    from topicdrift.evolution.stored.fitted import Fitted
    from topicdrift.store.snapshot import Snapshot

SUBJECT = "subject"
# What each other kind is made of.
KINDS = {
    "language": "words of another language than the corpus's",
    "fragments": "syllables, broken words or codes",
}

_TOP_WORDS = 30  # tested of each topic, its commonest; a reader sees no more
_MOST = 0.5  # of a corpus; a trait that is its norm marks nothing
_MUCH = 0.33  # of a topic's top words; chance matches, such as "car" and "war", reach a quarter
_CORPUS_LANGUAGE = 0.2  # of all tokens in a language's function words; prose has over a quarter
_SHORT = 0.5  # times the corpus's mean word length; subjects told in abbreviations have more

# Latin is left out: texts in any script write brands and terms in it.
_SCRIPTS = {
    r"\p{Cyrillic}": ("ru", "uk"),
    r"\p{Arabic}": ("ar",),
    r"\p{Devanagari}": ("hi",),
    r"\p{Thai}": ("th",),
    r"[\p{Han}\p{Hiragana}\p{Katakana}]": ("zh", "ja"),
    r"\p{Hangul}": ("ko",),
    r"\p{Greek}": (),
    r"\p{Hebrew}": (),
    r"\p{Bengali}": (),
    r"\p{Tamil}": (),
}


def topic_kinds(fitted: Fitted) -> list[str]:
    """Every topic's kind, in the order of their ids. A merge of several kinds is a subject."""
    kinds = _pinned(fitted.uncurated)
    parts = ({kinds[part] for part in fitted.members(topic)} for topic in range(fitted.n_topics))
    return [found.pop() if len(found) == 1 else SUBJECT for found in parts]


def pin_kinds(fitted: Fitted) -> Snapshot:
    """Store a kind for each topic that has none, so that neither updates nor releases change it."""
    return fitted.snapshot.changed(meta={"kinds": _pinned(fitted)})


def _pinned(fitted: Fitted) -> dict[int, str]:
    stored = fitted.record.kinds
    return stored if len(stored) == fitted.n_topics else dict(enumerate(_tested(fitted))) | stored


def _tested(fitted: Fitted) -> list[str]:
    """Give each topic the first kind whose test it meets."""
    catalog, kinds = fitted.catalog, np.full(fitted.n_topics, SUBJECT, object)
    words = pl.Series(catalog.vocabulary, dtype=pl.String).str.to_lowercase()
    # The columns of a count matrix without a vocabulary are only numbered.
    if not words.str.contains(r"\D").any():
        return kinds.tolist()
    counts = fitted.total_counts().astype(np.float64)
    frequency = np.asarray(counts.sum(0)).ravel()
    frequency /= frequency.sum()
    languages = _corpus_languages(catalog, words, frequency)
    # The corpus's function words, if the fit kept any, say nothing about a topic.
    content = ~_among(words, frozenset().union(*map(stop_list, languages)))
    tops = top_columns(counts.multiply(content).tocsr(), _TOP_WORDS)
    weights = _weights(tops, len(words))

    letters = words.str.count_matches(r"[\p{L}\p{M}]").to_numpy()
    usual = (frequency * content) @ letters / max(frequency @ content, 1e-300)
    short = weights @ letters < _SHORT * usual
    foreign = (weights @ _foreign_marks(words, frequency, languages).T).max(1, initial=0)
    met = {
        # Many syllables are some language's function words, so short words must show more.
        "language": foreign >= np.where(short, _MOST, _MUCH),
        "fragments": short & (weights.getnnz(axis=1) > 0),
    }
    led = fitted.cells().leading.sum(0)
    for kind in KINDS:
        if led[met[kind]].sum() <= _MOST * led.sum():
            kinds[met[kind] & (kinds == SUBJECT)] = kind
    kinds[list(fitted.record.asked.values())] = SUBJECT
    return kinds.tolist()


def _weights(tops: list[tuple[np.ndarray, np.ndarray]], n_words: int) -> sparse.csr_matrix:
    """Topics x words, each row summing to 1. Square roots keep one word from deciding."""
    starts = np.cumsum([0, *(len(columns) for columns, _ in tops)])
    weights = np.concatenate([np.sqrt(values) / np.sqrt(values).sum() for _, values in tops])
    columns = np.concatenate([columns for columns, _ in tops])
    return sparse.csr_matrix((weights, columns, starts), (len(tops), n_words))


def _among(words: pl.Series, listed: Collection[str]) -> np.ndarray:
    """Per word: whether it is listed."""
    return words.is_in(list(listed)).to_numpy()


def _corpus_languages(catalog: Catalog, words: pl.Series, frequency: np.ndarray) -> set[str]:
    """The languages that were chosen or that topics span, and one that much of the text is in."""
    shares = {code: frequency[_among(words, stop_list(code))].sum() for code in NAMES}
    commonest = max(shares, key=lambda code: shares[code])
    found = [commonest] if shares[commonest] >= _CORPUS_LANGUAGE else []
    return {*language_codes(catalog.record.reading.language), *found, *languages_of(catalog)}


def _foreign_marks(words: pl.Series, frequency: np.ndarray, known: set[str]) -> np.ndarray:
    """A row for each other language and script: whether each word belongs to it."""
    marks = [_among(words, stop_list(code)) for code in NAMES if code not in known]
    for script, languages in _SCRIPTS.items():
        written = words.str.contains(script).to_numpy()
        if known.isdisjoint(languages) and frequency[written].sum() < _CORPUS_LANGUAGE:
            marks.append(written)
    return np.array(marks, bool).reshape(-1, len(words))
