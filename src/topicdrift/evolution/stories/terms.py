"""The terms by which passages are compared: a word together with its longer forms."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from topicdrift.corpus.text.languages import NAMES, stop_list
from topicdrift.evolution.stories.rows import added

_LEAST_ROOT, _MOST_ENDING = 4, 3  # letters
_LEAST_STEM = 6  # letters before a last vowel that a longer form may lack; Georgia is not George
_NAME = 0.6  # the share of a word's uses that have a capital
_FOREIGN = 0.003  # of the passages hold a quarter of a language's function words, if it is there


@dataclass(frozen=True)
class Terms:
    """Arrays are by word. A term has the index of its shortest word."""

    term: np.ndarray
    capitalised: np.ndarray
    function_words: list[np.ndarray]  # of each language

    @classmethod
    def of(cls, vocabulary: Sequence[str], capitalised: np.ndarray) -> "Terms":
        """Join forms such as "syria" and "syrian", which name one matter, by spelling alone."""
        index = {word: at for at, word in enumerate(vocabulary)}
        stems = (word for word in index if len(word) > _LEAST_STEM and word[-1] in "aeiouy")
        roots = {word[:-1]: index[word] for word in stems} | index
        term, is_name = np.arange(len(vocabulary)), (capitalised > _NAME).tolist()
        for word, at in index.items():
            for length in range(max(_LEAST_ROOT, len(word) - _MOST_ENDING), len(word)):
                root = roots.get(word[:length], at)
                if len(vocabulary[root]) < len(word) and is_name[root] == is_name[at]:
                    term[at] = root if word.isalpha() else at
                    break
        while not np.array_equal(term, term[term]):
            term = term[term]
        lists = [[index.get(word, -1) for word in sorted(stop_list(code))] for code in NAMES]
        return cls(term, capitalised.astype(np.float32), list(map(np.array, lists)))

    def __len__(self) -> int:
        return len(self.term)

    @cached_property
    def is_name(self) -> np.ndarray:
        return self.capitalised > _NAME

    def counted(
        self, counts: sparse.csr_matrix, summing: sparse.csr_matrix | None = None
    ) -> sparse.csr_matrix:
        """Turn rows x words into rows x terms, and add the rows up by any `summing`."""
        summing = sparse.identity(counts.shape[0], format="csr") if summing is None else summing
        return added(summing, counts, self.term)

    def boost(self, names: float) -> np.ndarray:
        """Return 1 + `names` for a name, falling to 1 for a word that never has a capital."""
        return 1 + names * np.square(self.capitalised)

    def telling(self, shares: np.ndarray) -> np.ndarray:
        """Mark all terms but the function words of the languages that some of the text is in.

        `shares` are those of the passages that hold each term. Without this, the French papers
        in an English corpus would be one story.
        """
        marks, shares = np.ones(len(self) + 1, bool), np.append(shares, 0)
        for words in self.function_words:
            marks[words] &= np.quantile(shares[words], 0.75) < _FOREIGN
        return marks[:-1]
