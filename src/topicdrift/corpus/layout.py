"""Find the header and the rows among the lines of a sheet or a delimited file."""

from typing import NamedTuple


class TableOptions(NamedTuple):
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    hints: tuple[str, ...] = ()  # names that the header is expected to hold
    header: bool = True
    comment: str = ""
