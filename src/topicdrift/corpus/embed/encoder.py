"""A sentence encoder: a sentence-transformers model by name or folder, or the user's own object."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from topicdrift.corpus.embed.given import checked_vectors
from topicdrift.corpus.stored.reading import Reading, encoder_name
from topicdrift.corpus.stored.shard import unit
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.extras import importing

# An encoder is known again by its vector for this text, which must therefore never change.
_PROBE = "The harvest was late, and the council met to discuss the price of bread."
_SPECIAL_TOKENS = 4  # of a window, left for those that mark its start and end


class Encoder:
    """A named model is loaded when it is first needed."""

    def __init__(self, given: Any) -> None:
        self._given = given

    @classmethod
    def of(cls, reading: Reading) -> "Encoder | None":
        given = encoder_name(reading.embeddings) or reading.embeddings
        return None if given is None else cls(given)

    @cached_property
    def _model(self) -> Any:
        return _load(self._given) if isinstance(self._given, str) else self._given

    @cached_property
    def probe(self) -> np.ndarray:
        """The vector of a fixed text."""
        return np.asarray(self.encode([_PROBE])[0])

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Return unit vectors. A text that the model would cut off gets the mean of its parts'."""
        owners, windows = self._windows(list(texts))
        found = checked_vectors(self._model.encode(windows), len(windows), "The encoder's result")
        sums = np.zeros((len(texts), found.shape[1]), np.float32)
        np.add.at(sums, owners, unit(found))
        return unit(sums)

    def _windows(self, texts: list[str]) -> tuple[list[int], list[str]]:
        """Cut texts until each part fits the model, if that tells its limit."""
        limit = getattr(self._model, "max_seq_length", None)
        tokenizer = getattr(self._model, "tokenizer", None)
        if not (isinstance(limit, int) and callable(tokenizer)):
            return list(range(len(texts))), texts
        room = max(limit - _SPECIAL_TOKENS, 1)
        waiting, fitting = list(enumerate(texts)), []
        while waiting:
            read = tokenizer([text for _, text in waiting], add_special_tokens=False, verbose=False)
            sized, waiting = zip(waiting, map(len, read["input_ids"]), strict=True), []
            for (owner, text), size in sized:
                if size <= room or len(text) < 2:
                    fitting.append((owner, text))
                else:
                    waiting += [(owner, part) for part in cut_evenly(text, -(-size // room))]
        return [owner for owner, _ in fitting], [text for _, text in fitting]


def cut_evenly(text: str, n_parts: int) -> list[str]:
    """Cut into parts of about equal length, at spaces where any are near."""
    cuts, reach = [0], min(30, len(text) // n_parts // 2)
    for part in range(1, n_parts):
        even = part * len(text) // n_parts
        space = text.find(" ", even, even + reach)
        cuts.append(even if space < 0 else space)
    return [text[first:stop] for first, stop in zip(cuts, [*cuts[1:], len(text)], strict=True)]


def _load(name: str) -> Any:
    """The library takes a GPU if there is one."""
    with importing("sentence-transformers", "embed", "Embedding"):
        from sentence_transformers import SentenceTransformer
    try:
        _refuse_own_code(Path(name) / "modules.json")
        return SentenceTransformer(name, trust_remote_code=False)
    except TopicdriftError:
        raise
    except Exception as error:  # The hub, the loaders and the formats each have their own kinds.
        cause = str(error).strip().partition("\n")[0]
        raise TopicdriftError(
            f"embeddings (--embeddings) must name a sentence-transformers model or its folder, "
            f"and {name!r} could not be loaded: {cause}"
        ) from None


def _refuse_own_code(listing: Path) -> None:
    """Some versions of the library trust whatever is in a local folder."""
    for module in json.loads(listing.read_bytes()) if listing.is_file() else []:
        if not module["type"].startswith("sentence_transformers."):
            raise TopicdriftError(
                f"The model in {listing.parent} brings its own code, {module['type']}, which is "
                "never run. If you trust it, load it in Python and pass the object as embeddings."
            )
