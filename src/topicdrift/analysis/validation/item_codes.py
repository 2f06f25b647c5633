"""The codes of a sheet's items. Each is a keyed hash of what the item asks, and of its answer.

So a sheet holds no key that a coder could read, and the model need store none. It finds out what a
code stands for by trying all that it might.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from hashlib import sha256
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from topicdrift.analysis.words.labels import generated_labels

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

WORDS, SOURCES = "words", ("passage", "opening", "quotation")
N_CHOICES, N_INTRUSIONS = 6, 2  # words in an item, and such items for a topic
MOST_PASSAGES = 150  # items of a topic, with its decoys
# Consonants, which no spreadsheet takes for a number or a date, and which spell no word.
_LETTERS = "BCDFGHJKMNPQRSTVWXZ"
CODE = re.compile(rf"([{_LETTERS}]{{4}})-[{_LETTERS}]{{9}}")


class Item(NamedTuple):
    topic: int
    kind: str  # `WORDS`, or one of `SOURCES`
    number: int  # within its topic and kind
    answer: int  # the intruder's place; or 1 for the topic's own passage, and 0 for a decoy


class ItemCodes:
    """The codes of one sheet, which all begin with its `mark`."""

    def __init__(self, fitted: Fitted, mark: str) -> None:
        # None of this changes with an update or a new label, and a refit hardly keeps it all.
        labels, model = (
            generated_labels(fitted),
            (fitted.catalog.record.marks[:1], fitted.settings.seed),
        )
        self._mark = mark
        self._keys = {
            topic: ascii([mark, model, [(part, labels[part]) for part in fitted.members(topic)]])
            for topic in fitted.listed.tolist()
        }

    def code(self, item: Item) -> str:
        return f"{self._mark}-{letters(self._keys[item.topic] + ascii(tuple(item)), 9)}"

    def items(self, codes: set[str]) -> dict[str, Item]:
        """Return what those of `codes` stand for that are of the model's topics as they now are."""
        return {code: item for item in self._possible() if (code := self.code(item)) in codes}

    def _possible(self) -> Iterator[Item]:
        for topic in self._keys:
            yield from (
                Item(topic, WORDS, *at) for at in product(range(N_INTRUSIONS), range(N_CHOICES))
            )
            yield from (Item(topic, *at) for at in product(SOURCES, range(MOST_PASSAGES), (0, 1)))


def letters(text: str, length: int = 4) -> str:
    """Hash a text to some letters; by default, to as many as a sheet's mark has."""
    return "".join(
        _LETTERS[byte % len(_LETTERS)] for byte in sha256(text.encode()).digest()[:length]
    )
