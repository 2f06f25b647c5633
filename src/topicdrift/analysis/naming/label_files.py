"""Set many labels at once, from a table."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from topicdrift.analysis.words.labels import check_label, check_topic, topic_labels
from topicdrift.corpus.readers.columns import has_column, plain_name
from topicdrift.corpus.readers.headers import TableOptions
from topicdrift.corpus.readers.tables import read_whole
from topicdrift.corpus.values import as_text, without_point_zero
from topicdrift.runtime.errors import TopicdriftError

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_COLUMNS = ("topic", "label")
_GUARD = re.compile(r"^'(?=\s*[=+\-@])")  # which an exported CSV puts before a formula


def new_labels(fitted: Fitted, path: Path) -> dict[int, str]:
    """Return the table's labels that are neither blank nor the ones that the topics have."""
    table = read_whole(path, TableOptions(hints=_COLUMNS))
    if not all(has_column(name, table.columns) for name in _COLUMNS):
        raise TopicdriftError(
            f"{path} needs the columns topic and label, as `export MODEL topics` writes them."
        )
    by_name = {plain_name(name): name for name in reversed(table.columns)}
    ids, texts = (as_text(table[by_name[name]]).str.strip_chars() for name in _COLUMNS)
    labels: dict[int, str] = {}
    for typed, text in pl.DataFrame([without_point_zero(ids), texts]).iter_rows():
        if not text:
            continue
        if not (typed or "").isdecimal():
            raise TopicdriftError(
                f"In {path}, the label {text!r} has {typed!r} for its topic's id."
            )
        topic, text = check_topic(fitted, int(typed)), check_label(_GUARD.sub("", text))
        if labels.setdefault(topic, text) != text:
            raise TopicdriftError(f"{path} gives topic {topic} two labels.")
    held = topic_labels(fitted)
    return {topic: text for topic, text in labels.items() if text != held[topic]}
