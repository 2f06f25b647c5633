"""`topicdrift exchangeable`."""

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

_FILES = "nodes.csv", "bits.csv", "simulated.csv"


def exchangeable(
    edges: Edges,
    /,
    *,
    bits: Annotated[int | None, Parameter(metavar="N")] = None,
    out: Annotated[Path | None, Parameter(metavar="FOLDER")] = None,
    overwrite: Switch = False,
    reading: GraphInput = DEFAULT_GRAPH_INPUT,
    seed: Annotated[int, Parameter(metavar="N")] = 0,
) -> None:
    """Give each node of a graph a string of bits, whose shared bits explain the links.

    Parameters
    ----------
    bits
        The length of the strings, up to 64. By default it is chosen by description length.
    out
        A folder for the tables, and for the edges of a graph simulated from the model.
    overwrite
        Replace files of the same names in that folder.
    seed
        The same seed gives the same result.
    """
    if out is not None:
        check_folder(out, _FILES, [edges], overwrite)

    from topicdrift.analysis.node_models import bit_tables, bits_summary, simulated_edges
    from topicdrift.cli.printing.node_models import print_bits, print_outcome
    from topicdrift.graph import ExchangeableGraph

    model = ExchangeableGraph(bits, random_state=seed).fit(edges, **reading.keywords())
    nodes, each_bit = bit_tables(model)
    if out is not None:
        write_tables(out, _FILES, (nodes, each_bit, simulated_edges(model)))
    print_bits(bits_summary(model), each_bit)
    print_outcome(out, _FILES, "every node's bits and a simulated graph")
