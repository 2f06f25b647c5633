"""Arguments and flags that several commands share."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

from topicdrift.runtime.errors import TopicdriftError

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from topicdrift.corpus.readers.source import Source

Switch = Annotated[bool, Parameter(negative=(), show_default=False)]
Count = Annotated[int | None, Parameter(metavar="N")]
File = Annotated[Path | None, Parameter(metavar="FILE")]
Folder = Annotated[Path | None, Parameter(metavar="FOLDER")]
Column = Annotated[str | None, Parameter(metavar="COLUMN")]
Columns = Annotated[list[str] | None, Parameter(metavar="COLUMN")]
Period = Annotated[str, Parameter(metavar="WIDTH")]
DateFormat = Annotated[str | None, Parameter(metavar="FORMAT")]
Language = Annotated[str, Parameter(metavar="CODE")]
_Name = Annotated[str | None, Parameter(metavar="NAME")]

Model = Annotated[Path, Parameter(help="The model's folder.")]
Edges = Annotated[
    Path,
    Parameter(help="An edge list, a matrix, or a GraphML, GEXF, GML, Pajek or Matrix Market file."),
]
Seed = Annotated[int, Parameter(help="The same seed and input give the same result.", metavar="N")]
Jobs = Annotated[
    int,
    Parameter(
        help="Threads: -1 is every core, and -2 all but one. Results do not depend on it.",
        metavar="N",
    ),
]
Scheduler = Annotated[
    str | None,
    Parameter(help="A Dask scheduler whose workers see the same files.", metavar="URL"),
]
Texts = Annotated[
    list[Path] | None,
    Parameter(
        help="The input again, for the documents' whole texts.",
        metavar="INPUT",
        consume_multiple=True,
    ),
]
TopicIds = Annotated[list[str] | None, Parameter(consume_multiple=True, metavar="ID")]
_READING = Group("Reading the input", sort_key=1)
Keep = Annotated[Columns, Parameter(group=_READING, negative=())]
Vectors = Annotated[
    File,
    Parameter(group=_READING, help="Your own embeddings: a .npy file, with a row for each row."),
]
MovedEncoder = Annotated[
    _Name, Parameter(help="The model's encoder, if its name or folder has changed.")
]
Dedupe = Annotated[Switch, Parameter(group=_READING)]


@Parameter(name="*", group=_READING)
@dataclass(frozen=True, kw_only=True)
class Input:
    """Where to find text, time, group and id. Each is the `fit` argument of the same name.

    Parameters
    ----------
    text
        The column of text. Repeat it to join several, such as a title and an abstract.
    time
        The column of dates or numbers; none to fit without time.
    group
        The column of outlets, parties or the like.
    id
        The column that names each document.
    date_format
        day-first, month-first, year-first, buddhist, excel, unix, number, or a pattern: %d/%m/%Y.
    encoding
        The files' encoding, if it is not UTF-8, UTF-16 or Windows-1252.
    delimiter
        What separates a CSV file's cells, if not a comma, semicolon, tab or bar.
    sheet
        The sheet of a workbook.
    metadata
        A table with the time and group of a folder's files, or of a bag of words' rows.
    vocabulary
        The words of a bag of words, one a line.
    """

    text: Columns = None
    time: Column = None
    group: Column = None
    id: Column = None
    date_format: DateFormat = None
    encoding: _Name = None
    delimiter: Annotated[str | None, Parameter(metavar="CHARACTER")] = None
    sheet: _Name = None
    metadata: File = None
    vocabulary: File = None

    def keywords(self) -> dict[str, Any]:
        """The flags that were given."""
        given = {name: value for name, value in asdict(self).items() if value is not None}
        if self.text is not None and len(self.text) == 1:
            given["text"] = self.text[0]
        return given


DEFAULT_INPUT = Input()


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class GraphInput:
    """How to read the graph. Each is the `fit` argument of the same name.

    Parameters
    ----------
    directed
        Whether edges have a direction. By default they have none, unless the file says so.
    source
        The column of sources, by name or by position from 1.
    target
        The column of targets.
    weight
        The column of edge weights, which are counts.
    header
        Whether the first row names the columns, if that is unclear.
    encoding
        The graph file's encoding, if it is not UTF-8, UTF-16 or Windows-1252.
    """

    directed: Annotated[bool | None, Parameter(negative="--undirected")] = None
    source: Column = None
    target: Column = None
    weight: Column = None
    header: bool | None = None
    encoding: _Name = None

    def keywords(self) -> dict[str, Any]:
        """The flags that were given."""
        return {name: value for name, value in asdict(self).items() if value is not None}


DEFAULT_GRAPH_INPUT = GraphInput()


def some_inputs(inputs: tuple[Path, ...]) -> list[Path]:
    if not inputs:
        raise TopicdriftError("Name at least one input: a table, or a folder of documents.")
    return list(inputs)


def texts_source(paths: list[Path] | None, flags: Input) -> Source | None:
    """The input of --texts, if it was given."""
    from topicdrift.corpus.readers.source import Source

    return Source(paths, **flags.keywords()) if paths else None


def topic_ids(typed: list[str] | None) -> list[int] | None:
    """The ids of --topics, if it was given."""
    if typed is None:
        return None
    try:
        return [int(one) for one in " ".join(typed).replace(",", " ").split()]
    except ValueError:
        raise TopicdriftError(f"--topics takes ids such as 3 5, not {' '.join(typed)!r}.") from None


def table_file(out: Path | None, *inputs: Path | None) -> Path | None:
    """Check, before any work, a table that is to be written. It may not replace an input."""
    from topicdrift.analysis.export import check_table_file

    return None if out is None else check_table_file(out, inputs=inputs)


@contextmanager
def executor_at(scheduler: str | None, model: Path) -> Iterator[Executor | None]:
    """The cluster's executor, or None for this machine's threads."""
    if scheduler is None:
        yield None
        return
    from topicdrift.runtime.cluster import connect

    with connect(scheduler, model) as executor:
        yield executor


def as_typed(path: Path) -> str:
    """A path as it would be typed in a shell."""
    return shlex.quote(str(path))
