"""The settings by which text is cut into words. Quick to import: it loads no kernel."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

Tokenizer = Callable[[str], Iterable[str]]

# A model reads all its text by the edition that it was fitted with, or a change of rule would look
# like a change of topic. Edition 2 adds the terms of `terms.py`, words of one Chinese character,
# and the line breaks of `markup.py`. Edition 3 cuts Chinese with jieba, and keeps sites' names.
EDITION = 3


@dataclass(frozen=True)
class Rules:
    """All that a worker needs to read text as the model does."""

    languages: tuple[str, ...]
    stop_words: tuple[str, ...]
    stem: bool
    tokenizer: Tokenizer | None
    edition: int = EDITION
