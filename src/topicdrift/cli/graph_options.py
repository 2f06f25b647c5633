"""The flags, and the folder of results, that the commands on graphs share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from topicdrift.runtime.errors import TopicdriftError

if TYPE_CHECKING:
    import polars as pl

Column = Annotated[str | None, Parameter(metavar="COLUMN")]
Edges = Annotated[
    Path,
    Parameter(help="An edge list, a matrix, or a GraphML, GEXF, GML, Pajek or Matrix Market file."),
]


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
        The column of counts.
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
    encoding: str | None = None

    def keywords(self) -> dict[str, Any]:
        """The flags that were given."""
        return {name: value for name, value in asdict(self).items() if value is not None}


DEFAULT_GRAPH_INPUT = GraphInput()


def check_folder(
    out: Path, names: Sequence[str], inputs: Sequence[Path | None], overwrite: bool
) -> None:
    """Refuse, before any fit, to write files of these names over an input or unasked."""
    if out.exists() and not out.is_dir():
        raise TopicdriftError(f"--out must be a folder, but {out} is a file.")
    for path in filter(Path.exists, (out / name for name in names)):
        if any(other and other.exists() and other.samefile(path) for other in inputs):
            raise TopicdriftError(f"{path} is an input, and would be lost. Choose another --out.")
        if not overwrite:
            raise TopicdriftError(f"{path} exists. Choose another --out, or add --overwrite.")


def write_tables(out: Path, names: Sequence[str], tables: Iterable[pl.DataFrame]) -> None:
    from topicdrift.analysis.export import write_table

    out.mkdir(parents=True, exist_ok=True)
    for name, table in zip(names, tables, strict=True):
        write_table(table, out / name)
