"""Tell each text's language by its script and its function words."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.corpus.text.languages import NAMES, SCRIPTS, stop_list
from topicdrift.corpus.text.packed_texts import Packed
from topicdrift.corpus.text.rules import Rules
from topicdrift.corpus.text.tokens import tokenize

_ALPHABETS = SCRIPTS | {
    "ar": r"\p{Arabic}",
    "hi": r"\p{Devanagari}",
    "ru": r"\p{Cyrillic}",
    "uk": r"\p{Cyrillic}",
}
_OWN_SCRIPT = 3  # function words that a word in a script other than Latin is worth
_KANA = 10  # times that, since Japanese has Chinese characters too
_UNNAMED = 0.4  # of the evidence for a language that was not named; short words coincide often


def identify(texts: Packed, rules: Rules) -> np.ndarray:
    """Return each text's place in `NAMES`, or -1 if nothing shows it."""
    n_texts = len(texts.starts) - 1
    plain = replace(rules, stop_words=(), stem=False, tokenizer=None)
    words, tokens, starts = tokenize(texts, np.ones(n_texts, bool), plain)
    entries = np.ones(len(tokens), np.float32), tokens >> 2, starts
    counts = sparse.csr_matrix(entries, (n_texts, words.height))
    weights = np.column_stack([_evidence(words["word"], code) for code in NAMES])
    # Of two that tie, the one named first wins.
    named = {code: 1 - at / 1000 for at, code in enumerate(rules.languages)}
    scores = counts @ (weights * [named.get(code, _UNNAMED) for code in NAMES])
    return np.where(scores.max(axis=1) > _UNNAMED, scores.argmax(axis=1), -1)


def _evidence(words: pl.Series, code: str) -> np.ndarray:
    evidence = words.is_in(list(stop_list(code))).to_numpy().astype(np.float32)
    if script := _ALPHABETS.get(code):
        weight = _OWN_SCRIPT * (_KANA if code == "ja" else 1)
        evidence += weight * words.str.contains(script).to_numpy()
    return evidence
