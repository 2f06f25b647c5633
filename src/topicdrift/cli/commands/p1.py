"""`topicdrift p1`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from topicdrift.cli.graph_options import (
    DEFAULT_GRAPH_INPUT,
    Edges,
    GraphInput,
    check_folder,
    write_tables,
)
from topicdrift.cli.options import Switch

_FILES = "nodes.csv", "coefficients.csv"


def p1(
    edges: Edges,
    /,
    *,
    out: Annotated[Path | None, Parameter(metavar="FOLDER")] = None,
    overwrite: Switch = False,
    reading: GraphInput = DEFAULT_GRAPH_INPUT,
    seed: Annotated[int, Parameter(metavar="N")] = 0,
) -> None:
    """Estimate how much each node of a graph sends and receives, and how links are returned.

    Parameters
    ----------
    out
        A folder for the tables.
    overwrite
        Replace files of the same names in that folder.
    seed
        The same seed gives the same result. Only the errors' last digits depend on it.
    """
    if out is not None:
        check_folder(out, _FILES, [edges], overwrite)

    from topicdrift.analysis.node_models import p1_coefficients, p1_nodes, p1_summary
    from topicdrift.cli.printing.node_models import print_outcome, print_p1
    from topicdrift.graph import P1

    model = P1(random_state=seed).fit(edges, **reading.keywords())
    tables = p1_nodes(model), p1_coefficients(model)
    if out is not None:
        write_tables(out, _FILES, tables)
    print_p1(p1_summary(model), *tables)
    print_outcome(out, _FILES, "every node's effects and their errors")
