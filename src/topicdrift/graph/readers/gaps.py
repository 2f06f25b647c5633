"""Tell a missing value from a name that is spelled like one, as Namibia's NA is.

R quotes every name and leaves a missing value bare. Where a file has no such quotes, the other
names decide.
"""

import re

import numpy as np
import polars as pl

from topicdrift.corpus.stored.kept_types import MISSING
from topicdrift.runtime.progress import notice

GAP = "<NA>"  # takes the place of a value that is surely missing
# Among names only these count, as a graph of words may have the nodes "na", "null" and ".".
SPELLINGS = frozenset({GAP, "NA", "N/A", "#N/A", "NaN", "nan", "NULL", "\\N"})
_WORD = "|".join(map(re.escape, sorted(SPELLINGS)))
_QUOTED = re.compile(rf'"({_WORD})"')
_SHIELD = "\ue000"  # of Unicode's private use area
_DELIMITERS = ",;\t|"


def without_gaps(texts: pl.Series) -> pl.Series:
    """Make null what is missing in a column of numbers or times."""
    texts = texts.str.strip_chars()
    spellings = ["", *MISSING, *(word.lower() for word in SPELLINGS)]
    return texts.set(texts.str.to_lowercase().is_in(spellings).fill_null(False), None)


def quotes_names(text: str, delimiters: str = _DELIMITERS) -> bool:
    """Say whether a file puts even plain words in quotes. Some quote only their header."""
    if '"' not in text:
        return False
    plain = re.compile(_field(r'"\w+"', delimiters), re.MULTILINE)
    return bool(_QUOTED.search(text) or plain.search(text, text.find("\n") + 1))


def shielded(text: str) -> tuple[str, frozenset[str]]:
    """Mark the quoted spellings, as splitting a row loses its quotes. Also return those words."""
    return _QUOTED.sub(rf'"\1{_SHIELD}"', text), frozenset(_QUOTED.findall(text)) - {GAP}


def unshielded(table: pl.DataFrame) -> pl.DataFrame:
    """In the rows of a shielded text, put `GAP` for each spelling that was bare."""
    cells = pl.all().replace(list(SPELLINGS), GAP)
    return table.select(cells.str.replace_all(_SHIELD, "", literal=True))


def without_bare_na(table: pl.DataFrame, text: str) -> pl.DataFrame | None:
    """Make null the cells of a table that its `text` spells NA without quotes.

    Return None if the text's quotes do not tell.
    """
    if not quotes_names(text) or not all(kind == pl.String for kind in table.dtypes):
        return None
    bare = [not quote for quote in re.findall(_field(r'("?)NA\1', _DELIMITERS), text, re.MULTILINE)]
    cells = table.select(pl.all().str.strip_chars().eq_missing("NA")).to_numpy(writable=True)
    if cells.sum() != len(bare):
        return None
    cells[cells.copy()] = bare  # Both are in reading order.
    return pl.DataFrame(
        [column.set(pl.Series(gaps), None) for column, gaps in zip(table, cells.T, strict=True)]
    )


def known_ends(ends: list[pl.Series], names: frozenset[str]) -> list[pl.Series]:
    """Make null the sources and targets that are missing. `names` are surely nodes."""
    gaps = SPELLINGS - names
    with_na = (ends[0].eq_missing("NA") | ends[1].eq_missing("NA")) & ("NA" in gaps)
    if with_na.any() and _is_a_code(ends, with_na):
        gaps -= {"NA"}
        notice(
            f"NA, first in edge {int(np.argmax(with_na.to_numpy())) + 1:,}, is read as a node, as "
            "the others have such codes too. If it is a missing value, leave those fields empty."
        )
    return [end.set(end.is_in(list(gaps)).fill_null(False), None) for end in ends]


def _is_a_code(ends: list[pl.Series], with_na: pl.Series) -> bool:
    """Among codes NA is one more, unless it only stands beside what would else be isolates."""
    partners, others = (
        pl.concat([end.filter(rows) for end in ends]).drop_nulls().unique()
        for rows in (with_na, ~with_na)
    )
    codes = pl.concat([partners, others]).unique().str.contains(r"^[A-Z]{2,5}$")
    linked = others.is_empty() or partners.is_in(others.implode()).any()
    return 2 * codes.sum() > len(codes) and linked


def _field(pattern: str, delimiters: str) -> str:
    marks = re.escape(delimiters)
    return rf"(?:^|[{marks}]) *{pattern} *(?=[{marks}\r]|$)"
