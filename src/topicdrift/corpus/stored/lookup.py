"""Find words that a user typed in a model's vocabulary, reading them as its documents were read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from topicdrift.corpus.stored.catalog import VOCABULARY, Catalog
from topicdrift.corpus.text.packed_texts import Packed
from topicdrift.corpus.text.rules import Tokenizer
from topicdrift.corpus.text.tokens import tokenize, word_keys


@dataclass(frozen=True)
class Term:
    """A word or phrase. Stop words are in neither list."""

    words: list[int]
    unknown: list[str]  # those that the vocabulary lacks
    adjacent: bool = True  # whether nothing was dropped before, between or after them

    @property
    def is_known(self) -> bool:
        return bool(self.words) and not self.unknown


def look_up(catalog: Catalog, texts: Sequence[str], tokenizer: Tokenizer | None) -> list[Term]:
    """Return each text's words. Without the model's own `tokenizer`, spaces part them."""
    corpus = catalog.record
    if tokenizer is None and (corpus.reading.tokenizer or corpus.input != "text"):
        tokenizer = str.split
    rules = corpus.rules(tokenizer)
    vocabulary = catalog.snapshot.table(VOCABULARY).with_row_index()
    # "covid" finds "covid-19", the commonest such term, unless it is a word itself.
    names = vocabulary.select(pl.col("word").str.extract(r"^(\p{L}{2,})-\d"), "index").drop_nulls()
    index = dict(names.reverse().iter_rows()) | dict(vocabulary.select("key", "index").iter_rows())
    # Bytes that a terminal could not decode are no letters.
    texts = [text.encode(errors="replace").decode() for text in texts]
    series = pl.Series(texts, dtype=pl.String).str.strip_chars()
    wholes = word_keys(series, rules).to_list()
    # A vocabulary that was given may have phrases for words.
    terms = {at: Term([index[whole]], []) for at, whole in enumerate(wholes) if whole in index}
    if others := [at for at in range(len(wholes)) if at not in terms]:
        cut = tokenize(Packed.of(series.gather(others)), np.ones(len(others), bool), rules)
        for at, tokens in zip(others, np.split(cut.tokens, cut.starts[1:])[:-1], strict=True):
            read = dict(cut.words[tokens // 4].select("key", "word").iter_rows())
            known = [index[key] for key in read if key in index]
            complete = len(read) == len(tokens) >= len(wholes[at].split())
            unknown = [word for key, word in read.items() if key not in index]
            terms[at] = Term(known, unknown, complete and bool((tokens[1:] & 3).all()))
    return [terms[at] for at in range(len(wholes))]
