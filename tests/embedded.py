"""An encoder that knows the meaning of a few made-up words, and texts in them."""

from zlib import crc32

import numpy as np
import polars as pl

N_SUBJECTS = 4
FUNCTION_WORDS = {"en": "the and of with", "es": "los para una pero", "de": "der und nicht eine"}


def word(language, subject, number):
    """Such as `esbqca`. Its third letter tells the subject, and no other language has it."""
    return f"{language}{'abcdefgh'[subject]}q" + "".join("abcdefghij"[int(d)] for d in str(number))


def subject_of(text):
    return "abcdefgh".index(text[2])


class Encoder:
    """A text's vector is its subjects' directions, a direction that all share, and some noise."""

    def __init__(self, seed=0, stop_after=None):
        self.axes = np.random.default_rng(seed).normal(size=(9, 24))
        self.seen, self.stop_after = [], stop_after

    def encode(self, texts):
        if self.stop_after is not None and len(self.seen) > self.stop_after:
            raise KeyboardInterrupt
        self.seen += texts
        return np.array([self._vector(text) for text in texts])

    def _vector(self, text):
        subjects = [subject_of(token) for token in text.split() if token[3:4] == "q"]
        noise = np.random.default_rng(crc32(text.encode())).normal(size=24)
        return self.axes[subjects].sum(axis=0) / max(len(subjects), 1) + self.axes[8] + noise / 2


def answers(
    n=240, languages=("en",), subjects=range(N_SUBJECTS), year=2020, n_words=400, length=3, seed=0
):
    """By default the texts have so few words in common that only their meaning joins them."""
    rng, rows = np.random.default_rng([seed, year]), []
    for at in range(n):
        subject, language = subjects[at % len(subjects)], str(rng.choice(languages))
        words = [word(language, subject, number) for number in rng.integers(n_words, size=length)]
        text = " ".join([*FUNCTION_WORDS[language].split(), *words])
        rows.append((text, subject, language, year))
    return pl.DataFrame(rows, ["text", "subject", "language", "year"], orient="row")
