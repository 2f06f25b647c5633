"""Read filled coding sheets, in whatever format and order of rows they were saved."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from topicdrift.analysis.validation.item_codes import CODE, N_CHOICES, WORDS, Item, ItemCodes
from topicdrift.corpus.readers.columns import plain_name
from topicdrift.corpus.readers.headers import TableOptions
from topicdrift.corpus.readers.tables import read_whole, table_format
from topicdrift.corpus.readers.tabular.sheets import sheet_names, sheet_rows
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import counted, notice

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_YES = "yes y true 1 1.0 ja j oui si sí sì sim wahr vrai да 是 ✓"
_NO = "no n false 0 0.0 nein nee non não nej falsch faux нет 否"
_VERDICTS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_SKIPPED = ("", "?", "-", "n/a", "na", "skip", "unsure")
_SCHEMA = {"code": str, "topic": int, "kind": str, "own": bool, "choice": int, "agrees": bool}


class _Answer(NamedTuple):
    where: str
    code: str
    text: str
    words: list[str]  # to choose from, if it is an intrusion item


def read_answers(fitted: Fitted, sheets: Any) -> pl.DataFrame:
    """One row per answer: code, topic, kind, own (false for a decoy), choice and agrees.

    `choice` is the place of a word or 1 for yes, and `agrees` says whether the model has the same.
    """
    answers = []
    for path in _paths(sheets):
        if not (found := [one for grid in _grids(path).items() for one in _in_grid(*grid)]):
            raise TopicdriftError(
                f"{path} has no answers. It needs the coding sheet's columns item and answer, with "
                "the second filled in."
            )
        answers += found
    codes, items = {answer.code for answer in answers}, dict[str, Item]()
    for mark in sorted({code.partition("-")[0] for code in codes}):
        items |= ItemCodes(fitted, mark).items(codes)
    if not items:
        raise TopicdriftError(
            "No answered item is of this model's topics. The sheet was made from another model, or "
            "its topics have since been merged, split or hidden."
        )
    if n_unknown := len(codes) - len(items):
        notice(
            f"Leaving out {counted(n_unknown, 'item')} of topics that have since been merged, "
            "split or hidden, of another model, or with a changed code."
        )
    rows = []
    for answer in answers:
        if (item := items.get(answer.code)) and (choice := _choice(answer, item)) is not None:
            own = item.kind == WORDS or bool(item.answer)
            rows.append((answer.code, item.topic, item.kind, own, choice, choice == item.answer))
    if not rows:
        raise TopicdriftError("Every item was skipped. Fill in the column answer.")
    return pl.DataFrame(rows, _SCHEMA, orient="row")


def has_answers(path: Path) -> bool:
    """Whether a file is a coding sheet that someone has begun to fill in."""
    try:
        return any(next(_in_grid(*grid), None) for grid in _grids(path).items())
    except TopicdriftError:
        return False


def _paths(sheets: Any) -> list[Path]:
    several = isinstance(sheets, Iterable) and not isinstance(sheets, str)
    given = list(sheets) if several else [sheets]
    if not given or not all(isinstance(path, str | os.PathLike) for path in given):
        raise TopicdriftError(f"Name a filled coding sheet, or a list of them, not {sheets!r:.60}.")
    paths = [Path(path).expanduser() for path in given]
    for path in paths:
        if not path.is_file():
            raise TopicdriftError(f"There is no file {path}.")
    if len({path.resolve() for path in paths}) < len(paths):
        raise TopicdriftError("A sheet is named twice, and would agree with itself.")
    return paths


def _grids(path: Path) -> dict[str, list[list[str]]]:
    """The rows of each sheet, under its name in messages."""
    options = TableOptions(hints=("item", "answer"))
    if table_format(path) == "workbook":
        return {
            f"{path}, sheet {name}": [
                row for _, row in sheet_rows(path, options._replace(sheet=name))
            ]
            for name in sheet_names(path)
        }
    table = read_whole(path, options).cast(pl.String).fill_null("")
    return {str(path): [table.columns, *map(list, table.rows())]}


def _in_grid(where: str, rows: list[list[str]]) -> Iterator[_Answer]:
    """Each column whose name begins with "answer" is a coder's."""
    names: list[str] = []
    seen = set()
    for row in rows:
        if "item" in (plain := [plain_name(cell[:40]) for cell in row]) and "item" not in names:
            names = plain
        cells = list(zip(names, (cell.strip() for cell in row), strict=False))
        if not CODE.fullmatch(code := dict(cells).get("item", "").upper()):
            continue
        if code in seen:
            raise TopicdriftError(
                f"{where} has the item {code} twice. Give each coder a file, a sheet or a column."
            )
        seen.add(code)
        words = [dict(cells).get(f"word{place + 1}", "") for place in range(N_CHOICES)]
        for name, text in cells:
            if name.startswith("answer") and text:
                yield _Answer(where, code, text, words)


def _choice(answer: _Answer, item: Item) -> int | None:
    """Return None if the item was skipped."""
    choices: dict[str, int] = dict(_VERDICTS)
    if item.kind == WORDS:
        choices = {f"{place + 1}{end}": place for place in range(N_CHOICES) for end in ("", ".0")}
        choices |= {_folded(word): place for place, word in enumerate(answer.words) if word}
    if (text := _folded(answer.text)) in choices or text in _SKIPPED:
        return None if text not in choices else int(choices[text])
    expected = "one of the row's six words" if item.kind == WORDS else "yes or no"
    raise TopicdriftError(
        f"In {answer.where}, the item {answer.code} has the answer {answer.text!r:.40}. It must be "
        f"{expected}, or blank."
    )


def _folded(text: str) -> str:
    return text.casefold().strip(" .!\"'“”")
