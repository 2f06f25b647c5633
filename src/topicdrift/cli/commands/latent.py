"""`topicdrift latent`."""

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
from topicdrift.cli.options import Jobs, Switch

_NODES, _PAGE = _FILES = "nodes.csv", "latent.html"


def latent(
    edges: Edges,
    /,
    *,
    dimensions: Annotated[int, Parameter(metavar="N")] = 2,
    out: Annotated[Path | None, Parameter(metavar="FOLDER")] = None,
    overwrite: Switch = False,
    reading: GraphInput = DEFAULT_GRAPH_INPUT,
    seed: Annotated[int, Parameter(metavar="N")] = 0,
    jobs: Jobs = -1,
) -> None:
    """Place a graph's nodes in a space where near ones tend to link.

    Parameters
    ----------
    dimensions
        Those of the space. The page draws the two widest.
    out
        A folder for the nodes' table and the page.
    overwrite
        Replace files of the same names in that folder.
    seed
        The same seed gives the same result.
    """
    if out is not None:
        check_folder(out, _FILES, [edges], overwrite)

    from topicdrift.analysis.node_models import latent_nodes, latent_summary
    from topicdrift.cli.printing.node_models import print_latent, print_outcome
    from topicdrift.graph import LatentSpace

    model = LatentSpace(dimensions, random_state=seed, n_jobs=jobs).fit(edges, **reading.keywords())
    nodes = latent_nodes(model)
    if out is not None:
        from topicdrift.report.pages.latent_page import write_latent_page

        write_tables(out, [_NODES], [nodes])
        write_latent_page(model, nodes, out / _PAGE, edges.name)
    print_latent(latent_summary(model), nodes)
    print_outcome(out, _FILES, "every node's position, and a page that draws them")
