"""Decide which columns of a table hold the text, time, group and id."""

import ast
import json
import re
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from typing import Any

import polars as pl

from topicdrift.corpus.time.times import are_times
from topicdrift.corpus.values import as_text, text_series, value_text
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

_TEXT_NAMES = {"text", "body", "content", "fulltext", "abstract", "tokens", "transcript"}
_TIME_NAME = re.compile(
    r"(publication|published|pub|created|creation|posted|post)?"
    r"(date|time|year|datetime|timestamp(?:ms)?|month|quarter|period|datum|jahr|fecha|año|année|anno)"
    r"|(published|created|posted)(at|on|utc)?"
)
_SAMPLE_ROWS = 200


@lru_cache(1024)  # Nested records ask for the same few names in every row.
def plain_name(name: str) -> str:
    """Reduce a column's name to what matters: not its case, spaces or underscores."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", name).casefold()


def is_usual_name(plain: str) -> bool:
    return is_text_name(plain) or plain in ("id", "title") or is_time_name(plain)


def is_text_name(plain: str) -> bool:
    return plain in _TEXT_NAMES


def is_time_name(plain: str) -> bool:
    return bool(_TIME_NAME.fullmatch(plain))


def matching_columns(name: str, columns: Collection[str]) -> list[str]:
    """Return the column of this name, or else those that differ only in case or spacing."""
    return [name] if name in columns else [c for c in columns if plain_name(c) == plain_name(name)]


def find_column(name: str, columns: list[str], role: str, where: str) -> str:
    found = matching_columns(name, columns)
    if len(found) == 1:
        return found[0]
    problem = "several columns like" if found else "no column"
    raise TopicdriftError(
        f"{where} has {problem} {name!r} for {role} (--{role}). Its columns are {_list(columns)}."
    )


def has_column(name: str, columns: list[str]) -> bool:
    return len(matching_columns(name, columns)) == 1


def obvious_text(frame: pl.DataFrame, taken: list[str], where: str) -> str:
    """Return the one column that plainly holds the documents, or list the candidates."""
    lengths = {}
    for column in frame.head(_SAMPLE_ROWS).drop(taken):
        if column.dtype in (pl.String, pl.List(pl.String), pl.Categorical) or _has_pieces(column):
            texts = _without_keys(as_text(column))
            words = texts.str.count_matches(r"\p{Han}|\p{Thai}{4}|\p{L}\S*")
            lengths[column.name] = words.sum() / max(1, words.count())
    ranked = sorted((name for name in lengths if lengths[name]), key=lambda name: -lengths[name])
    wordy = [name for name in ranked if lengths[name] >= max(2, lengths[ranked[0]] / 3)]
    named = [name for name in wordy or lengths if plain_name(name) in _TEXT_NAMES]
    candidates = named or wordy or ranked
    if len(candidates) != 1:
        hint = f"The candidates are {_list(candidates)}" if candidates else "None holds words"
        raise TopicdriftError(
            f"Say which column of {where} holds the text, with --text. {hint}; all its columns "
            f"are {_list(frame.columns)}."
        )
    notice(f"Text: column {candidates[0]!r}. Choose another with --text.")
    return candidates[0]


def obvious_time(frame: pl.DataFrame, taken: list[str], where: str) -> str | None:
    """Return the one column that plainly holds the time, None if none does, or list them."""
    sample = frame.head(_SAMPLE_ROWS).drop(taken)
    candidates = [
        name
        for name in sample.columns
        if is_time_name(plain_name(name)) and _may_be_time(sample[name])
    ] or [column.name for column in sample if _is_time(column)]
    if len(candidates) > 1:
        raise TopicdriftError(
            f"Say which column of {where} holds the time, with --time. The candidates are "
            f"{_list(candidates)}. For a model without time, use --time none."
        )
    if candidates:
        notice(f"Time: column {candidates[0]!r}. Choose another with --time, or --time none.")
        return candidates[0]
    notice("No column plainly holds dates, so the model has one period. Name one with --time.")
    return None


def _may_be_time(column: pl.Series) -> bool:
    texts = as_text(column).drop_nulls()
    return _are_numbers(texts) or are_times(texts.str.head(120))


def _is_time(column: pl.Series) -> bool:
    texts = as_text(column).drop_nulls().str.head(120)
    return bool(not _are_numbers(texts) or re.search("(?i)year|date", column.name)) and are_times(
        texts
    )


def _are_numbers(texts: pl.Series) -> bool:
    return texts.cast(pl.Float64, strict=False).count() * 2 > len(texts)


def text_of(frame: pl.DataFrame, names: list[str]) -> pl.Series:
    """Return one column as texts or token lists, or several as paragraphs of one text."""
    columns = [frame[name] for name in names]
    kind = columns[0].dtype
    if len(columns) == 1 and isinstance(kind, pl.List | pl.Array) and not kind.inner.is_nested():
        lists = columns[0].cast(pl.List(pl.String))
        # A scraper's list of paragraphs is a text; a list of words and short terms is not.
        return lists.list.join("\n\n") if _are_paragraphs(lists) else lists
    texts = pl.DataFrame({str(i): _without_keys(as_text(c)) for i, c in enumerate(columns)})
    if texts.width == 1:
        return texts.to_series()
    return texts.select(pl.concat_str(pl.all(), separator="\n\n", ignore_nulls=True)).to_series()


def _are_paragraphs(lists: pl.Series) -> bool:
    sample = lists.head(_SAMPLE_ROWS)
    spaces = sample.explode().str.count_matches(" ", literal=True)
    # Crossref gives a title as a list of one.
    single = spaces.count() < 1.2 * int((sample.list.len() > 0).sum())
    return spaces.sum() > (0.5 if single else 4) * spaces.count()


def _has_pieces(column: pl.Series) -> bool:
    """Say whether a column lists objects with texts, such as paragraphs."""
    if column.dtype != pl.Object and not isinstance(column.dtype, pl.List):
        return False
    items = (item for value in column.to_list() if hasattr(value, "__iter__") for item in value)
    return any(isinstance(item, dict) and "text" in item for item in items)


def _without_keys(texts: pl.Series) -> pl.Series:
    """Read texts that are JSON, or Python's spelling of it, as the values that they stand for."""
    rows = (texts.str.starts_with("{") | texts.str.starts_with("[")).arg_true()
    rows = rows.filter(texts.gather(rows).str.contains(r"""\{\s*["']"""))
    if not len(rows):
        return texts
    return texts.clone().scatter(rows, text_series("", list(map(_parsed, texts.gather(rows)))))


def _parsed(text: str) -> Any:
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return value_text(parse(text))
    return text


def _list(names: list[Any]) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:60])
    return shown + (f" and {len(names) - 60} more" if len(names) > 60 else "")
