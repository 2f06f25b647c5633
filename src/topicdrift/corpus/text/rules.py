"""The settings by which text is cut into words. Quick to import: it loads no kernel."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

Tokenizer = Callable[[str], Iterable[str]]


@dataclass(frozen=True)
class Rules:
    """All that a worker needs to read text as the model does."""

    languages: tuple[str, ...]
    stop_words: tuple[str, ...]
    stem: bool
    tokenizer: Tokenizer | None
