"""`topicdrift ergm`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from topicdrift.cli.graph_options import (
    DEFAULT_GRAPH_INPUT,
    Column,
    Edges,
    GraphInput,
    check_folder,
    write_tables,
)
from topicdrift.cli.options import Jobs, Switch
from topicdrift.runtime.errors import TopicdriftError, check_whole

_NUMBER = Parameter(metavar="N")


def ergm(
    edges: Edges,
    terms: str = "edges",
    /,
    *,
    nodes: Annotated[Path | None, Parameter(metavar="FILE")] = None,
    id: Column = None,
    out: Annotated[Path | None, Parameter(metavar="FOLDER")] = None,
    overwrite: Switch = False,
    simulate: Annotated[int | None, _NUMBER] = None,
    samples: Annotated[int | None, _NUMBER] = None,
    max_sweeps: Annotated[int, _NUMBER] = 2_000_000,
    reading: GraphInput = DEFAULT_GRAPH_INPUT,
    seed: Annotated[int, _NUMBER] = 0,
    jobs: Jobs = -1,
) -> None:
    """Estimate what makes links likely, with an exponential random graph model.

    Parameters
    ----------
    terms
        Joined by +, as in "edges + nodematch(party) + gwesp(0.5)".
        Plain: edges, mutual, triangles.
        Of a column: nodematch, nodefactor, nodecov, absdiff.
        With a decay: gwesp, gwdegree, gwidegree, gwodegree.
    nodes
        A table of the nodes' attributes. Those of its nodes that have no edge count as isolates.
    id
        The column of --nodes that names each node.
    out
        A folder for the coefficients and the goodness of fit.
    overwrite
        Replace files of the same names in that folder.
    simulate
        Also write the edges of this many graphs drawn from the model.
    samples
        How many independent graphs the simulation must be worth. More give less Monte Carlo error.
    max_sweeps
        The simulation's limit, in proposals per edge.
    seed
        The same seed gives the same result.
    """
    names = ["coefficients.csv", "goodness.csv"]
    if simulate is not None:
        check_whole("--simulate", simulate)
        if out is None:
            raise TopicdriftError("--simulate needs --out, a folder for the graphs.")
        names.append("simulated.csv")
    if out is not None:
        check_folder(out, names, [edges, nodes], overwrite)

    from topicdrift.analysis.node_models import named_edges
    from topicdrift.cli.printing.ergm import print_coefficients, print_goodness
    from topicdrift.cli.printing.node_models import print_outcome
    from topicdrift.graph import ERGM

    model = ERGM(terms, n_samples=samples, max_sweeps=max_sweeps, random_state=seed, n_jobs=jobs)
    model.fit(edges, nodes=nodes, id=id, **reading.keywords())
    if out is not None:
        tables = [model.coefficients(), goodness := model.goodness_of_fit()]
        if simulate is not None:
            tables.append(named_edges(model._network, model.simulate(simulate)))
        write_tables(out, names, tables)
    print_coefficients(model)
    if out is not None:
        print_goodness(goodness)
    print_outcome(out, names, "this table and the goodness of fit")
