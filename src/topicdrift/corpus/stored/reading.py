"""How text and time are read. These settings are stored with the model."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from topicdrift.corpus.metadata import ReadingRecord
from topicdrift.corpus.text.rules import Tokenizer
from topicdrift.runtime.errors import TopicdriftError

__all__ = ["Reading", "Tokenizer", "encoder_name", "tokenizer_name"]

_COMMENT = re.compile(r"(?<!\b[A-Za-z])#")  # but for that of C#


@dataclass(frozen=True)
class Reading:
    """Each field is the `TopicEvolution` argument of the same name."""

    period: str | float = "auto"
    language: str | None = "en"  # a code, several joined by commas, or "none"
    stop_words: Any = None  # words, or a file of them, to drop besides the language's own
    tokenizer: Tokenizer | None = None
    stem: bool = False
    excerpts: bool = True
    keep_boilerplate: bool = False
    embeddings: Any = None  # a model's name or folder, or an object with `encode`

    def record(self) -> ReadingRecord:
        """Check the settings, and return them as they are stored."""
        from topicdrift.corpus.text.languages import language_codes
        from topicdrift.corpus.time.periods import check_period

        if self.tokenizer is not None and not callable(self.tokenizer):
            raise TopicdriftError(
                f"tokenizer must be a function from a text to its words, not {self.tokenizer!r}."
            )
        return ReadingRecord(
            period=check_period(self.period),
            language=",".join(language_codes(self.language)) or "none",
            stop_words=_user_stop_words(self.stop_words),
            tokenizer=None if self.tokenizer is None else tokenizer_name(self.tokenizer),
            stem=bool(self.stem),
            excerpts=bool(self.excerpts),
            keep_boilerplate=bool(self.keep_boilerplate),
            embeddings=encoder_name(self.embeddings),
        )


def tokenizer_name(function: Any) -> str:
    named = function if hasattr(function, "__qualname__") else type(function)
    return ".".join(filter(None, [getattr(named, "__module__", None), named.__qualname__]))


def encoder_name(given: Any) -> str | None:
    """Check `embeddings`, and return the name under which it is stored. An object has none."""
    if isinstance(given, str | os.PathLike) and str(given).strip():
        folder = Path(given).expanduser()
        # An update may be run from another directory.
        return str(folder.resolve() if os.path.isdir(folder) else given)  # noqa: PTH112
    if given is None or (hasattr(given, "encode") and not isinstance(given, str | type)):
        return None
    raise TopicdriftError(
        "embeddings (--embeddings) must be a model's name or folder, or an object with encode, "
        f"not {given!r:.60}. Vectors that you already have go to fit, as vectors=."
    )


def _user_stop_words(given: Any) -> list[str] | None:
    from topicdrift.corpus.readers.decoding import read_text

    if given is None:
        return None
    if isinstance(given, str | os.PathLike):
        if not os.path.isfile(given):  # noqa: PTH113  Path raises on long texts.
            raise TopicdriftError(
                f"stop_words (--stop-words) must be a list of words or a file of them; "
                f"there is no file {str(given)!r}."
            )
        lines = read_text(Path(given)).splitlines()
        given = [
            word for line in lines for word in _COMMENT.split(line)[0].replace(",", " ").split()
        ]
    words = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(word, str) for word in words):
        raise TopicdriftError("stop_words must be a list of words or a file of them.")
    return sorted({word.strip().lower() for word in words})
