"""Check the user's keywords, or read them from a file."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from topicdrift.runtime.errors import TopicdriftError

_EXAMPLE = '{"landmines": ["mines", "demining"]}'


def check_keywords(given: Any) -> dict[str, list[str]] | None:
    """Return each name's keywords, or None if there are no names."""
    if isinstance(given, str | os.PathLike):
        given = _read(Path(given).expanduser())
    if given is not None and not isinstance(given, Mapping):
        raise TopicdriftError(f"keywords must give each name its words, as in {_EXAMPLE}.")
    checked = {}
    for name, own in (given or {}).items():
        several = isinstance(own, Iterable) and not isinstance(own, str)
        words = list(own) if several else [own]
        if not words or not all(isinstance(text, str) and text.strip() for text in (name, *words)):
            raise TopicdriftError(
                f"keywords needs a name and at least one word, all of them text, as in {_EXAMPLE}; "
                f"{name!r} has {words!r}."
            )
        if any("\ud800" <= character <= "\udfff" for character in name):
            raise TopicdriftError(f"The name {name!r} in keywords is not valid Unicode.")
        checked[str(name)] = sorted({word.strip() for word in words})
    return checked or None


def _read(path: Path) -> dict[str, Any]:
    """Read a JSON object, or lines such as `landmines: mines, demining`."""
    from topicdrift.corpus.readers.decoding import read_text

    if not os.path.isfile(path):  # noqa: PTH113  Path raises on long texts.
        raise TopicdriftError(
            f"keywords (--keywords) must be a file, or in Python a dict such as {_EXAMPLE}; "
            f"there is no file {str(path)!r}."
        )
    text = read_text(path)
    if text.lstrip().startswith(("{", "[")):
        try:
            return json.loads(text, object_pairs_hook=lambda pairs: _once_each(pairs, path))
        except json.JSONDecodeError as error:
            raise TopicdriftError(f"{path} is not valid JSON: {error}.") from None
    pairs = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        name, colon, words = line.partition(":")
        if line and not line.startswith("#"):
            if not colon:
                raise TopicdriftError(
                    f"Line {number} of {path} has no colon. Write a name and its keywords, as in "
                    "`landmines: mines, demining`."
                )
            pairs.append((name.strip(), [word for word in words.split(",") if word.strip()]))
    if not pairs:
        raise TopicdriftError(f"{path} has no keywords.")
    return _once_each(pairs, path)


def _once_each(pairs: list[tuple[str, Any]], path: Path) -> dict[str, Any]:
    names = [name for name, _ in pairs]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise TopicdriftError(f"{path} names {repeated[0]!r} twice. Give its keywords in one list.")
    return dict(pairs)
