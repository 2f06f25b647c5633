"""`blocks`, `latent`, `exchangeable`, `p1` and `ergm`: the commands that fit a model to a graph."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from topicdrift.cli.options import (
    DEFAULT_GRAPH_INPUT,
    Column,
    Columns,
    Count,
    DateFormat,
    Edges,
    File,
    Folder,
    GraphInput,
    Jobs,
    Language,
    Period,
    Seed,
    Switch,
)
from topicdrift.runtime.errors import TopicdriftError, check_whole

if TYPE_CHECKING:
    import polars as pl

_Form = Literal["auto", "plain", "planted", "degree-corrected", "planted-degree-corrected"]
_Overwrite = Annotated[Switch, Parameter(help="Replace files of the same names in that folder.")]


def blocks(
    edges: Edges,
    /,
    *,
    blocks: Count = None,
    model: Literal["block", "mixed", "sparse"] = "block",
    form: _Form = "auto",
    out: Folder = None,
    overwrite: _Overwrite = False,
    time: Column = None,
    period: Period = "auto",
    date_format: DateFormat = None,
    reading: GraphInput = DEFAULT_GRAPH_INPUT,
    words: File = None,
    text: Columns = None,
    id: Column = None,
    language: Language = "en",
    seed: Seed = 0,
    jobs: Jobs = -1,
) -> None:
    """Find the blocks of a graph, or follow its communities through time.

    Parameters
    ----------
    blocks
        The number of blocks. By default it is chosen by description length.
    model
        block is a stochastic block model, with each node in one block.
        mixed (Airoldi) and sparse (Parkkinen) give it mixed membership.
    form
        The form of the block model. By default it is chosen by description length.
    out
        A folder for the tables and the page.
    time
        The column of the edges' dates or numbers. Each period is fitted, and blocks keep their ids.
    period
        With --time: auto, day, week, month, quarter, year, decade, or a width.
    date_format
        How dates are written, such as %d/%m/%Y.
    words
        A table of the nodes' documents. Blocks then explain words and links together.
    text
        The column of text in --words. Repeat it to join several.
    id
        The column of --words that names each document's node.
    language
        The language of --words.
    """
    timed, linked = time is not None, words is not None
    for clash, reason in (
        (timed and linked, "--time and --words cannot be combined."),
        (model != "block" and (timed or linked), "--time and --words take no other --model."),
        (form != "auto" and (model != "block" or linked), "--form is for the block model alone."),
        (
            not timed and (period != "auto" or date_format),
            "--period and --date-format need --time.",
        ),
        (
            not linked and (text or id or language != "en"),
            "--text, --id and --language need --words.",
        ),
        (linked and id is None, "--words needs --id, the column that names each document's node."),
    ):
        if clash:
            raise TopicdriftError(reason)
    names = ["nodes", "blocks", "densities", *(["prevalence", "events"] if timed else [])]
    files = [*(f"{name}.csv" for name in names), "blocks.html"]
    _check_folder(out, files, [edges, words], overwrite)

    from topicdrift import graph
    from topicdrift.analysis.blocks import block_tables, evolution_tables, summary
    from topicdrift.cli.printing.graphs import print_blocks, print_outcome

    fitted: Any
    keywords = reading.keywords()
    if timed:
        fitted = graph.CommunityEvolution(blocks, form=form, period=period)
        keywords |= {"time": time, "date_format": date_format}
    elif linked:
        fitted = graph.LinkedDocuments(blocks)
        keywords |= {"words": words, "text": text, "id": id, "language": language}
    elif model == "block":
        fitted = graph.BlockModel(blocks, form=form)
    else:
        fitted = (graph.MixedMembership if model == "mixed" else graph.SparseBlockModel)(blocks)
    fitted.set_params(random_state=seed, n_jobs=jobs).fit(edges, **keywords)
    tables = evolution_tables(fitted) if timed else block_tables(fitted)
    if out is not None:
        from topicdrift.report.pages.graph_pages import write_blocks_page

        _write_tables(out, [f"{name}.csv" for name in tables], tables.values())
        write_blocks_page(fitted, tables, out / files[-1], edges.name)
    print_blocks(summary(fitted), tables)
    print_outcome(out, files, "every node's block, the densities and a page")


def latent(
    edges: Edges,
    /,
    *,
    dimensions: Annotated[int, Parameter(metavar="N")] = 2,
    out: Folder = None,
    overwrite: _Overwrite = False,
    reading: GraphInput = DEFAULT_GRAPH_INPUT,
    seed: Seed = 0,
    jobs: Jobs = -1,
) -> None:
    """Fit a latent space model: place a graph's nodes so that near ones tend to link.

    Parameters
    ----------
    dimensions
        The space's dimensions. The page draws the two widest.
    out
        A folder for the nodes' table and the page.
    """
    files = "nodes.csv", "latent.html"
    _check_folder(out, files, [edges], overwrite)

    from topicdrift.analysis.node_models import latent_nodes, latent_summary
    from topicdrift.cli.printing.graphs import print_latent, print_outcome
    from topicdrift.graph import LatentSpace

    model = LatentSpace(dimensions, random_state=seed, n_jobs=jobs).fit(edges, **reading.keywords())
    nodes = latent_nodes(model)
    if out is not None:
        from topicdrift.report.pages.graph_pages import write_latent_page

        _write_tables(out, files[:1], [nodes])
        write_latent_page(model, nodes, out / files[1], edges.name)
    print_latent(latent_summary(model), nodes)
    print_outcome(out, files, "every node's position, and a page that draws them")


def exchangeable(
    edges: Edges,
    /,
    *,
    bits: Count = None,
    out: Folder = None,
    overwrite: _Overwrite = False,
    reading: GraphInput = DEFAULT_GRAPH_INPUT,
    seed: Seed = 0,
) -> None:
    """Fit an exchangeable graph model: each node has a bit string, and shared bits make links.

    Parameters
    ----------
    bits
        The length of the strings, up to 64. By default it is chosen by description length.
    out
        A folder for the tables, and for the edges of a graph simulated from the model.
    """
    files = "nodes.csv", "bits.csv", "simulated.csv"
    _check_folder(out, files, [edges], overwrite)

    from topicdrift.analysis.node_models import bit_tables, bits_summary, simulated_edges
    from topicdrift.cli.printing.graphs import print_bits, print_outcome
    from topicdrift.graph import ExchangeableGraph

    model = ExchangeableGraph(bits, random_state=seed).fit(edges, **reading.keywords())
    nodes, each_bit = bit_tables(model)
    if out is not None:
        _write_tables(out, files, (nodes, each_bit, simulated_edges(model)))
    print_bits(bits_summary(model), each_bit)
    print_outcome(out, files, "every node's bits and a simulated graph")


def p1(
    edges: Edges,
    /,
    *,
    out: Folder = None,
    overwrite: _Overwrite = False,
    reading: GraphInput = DEFAULT_GRAPH_INPUT,
    seed: Seed = 0,
) -> None:
    """Fit the p1 model: sender, receiver and reciprocity effects, with standard errors.

    For an undirected graph, this is the beta model.
    Only the last digits of the standard errors depend on --seed.

    Parameters
    ----------
    out
        A folder for the tables.
    """
    files = "nodes.csv", "coefficients.csv"
    _check_folder(out, files, [edges], overwrite)

    from topicdrift.analysis.node_models import p1_coefficients, p1_nodes, p1_summary
    from topicdrift.cli.printing.graphs import print_outcome, print_p1
    from topicdrift.graph import P1

    model = P1(random_state=seed).fit(edges, **reading.keywords())
    tables = p1_nodes(model), p1_coefficients(model)
    if out is not None:
        _write_tables(out, files, tables)
    print_p1(p1_summary(model), *tables)
    print_outcome(out, files, "every node's effects and their standard errors")


def ergm(
    edges: Edges,
    terms: str = "edges",
    /,
    *,
    nodes: File = None,
    id: Column = None,
    out: Folder = None,
    overwrite: _Overwrite = False,
    simulate: Count = None,
    samples: Count = None,
    max_sweeps: Annotated[int, Parameter(metavar="N")] = 2_000_000,
    reading: GraphInput = DEFAULT_GRAPH_INPUT,
    seed: Seed = 0,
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
    simulate
        Also write the edges of this many graphs drawn from the model.
    samples
        The effective sample size that the simulation must reach (n_samples in Python).
        More gives less Monte Carlo error.
    max_sweeps
        The simulation's limit, in proposals per edge.
    """
    files = ["coefficients.csv", "goodness.csv"]
    if simulate is not None:
        check_whole("--simulate", simulate)
        if out is None:
            raise TopicdriftError("--simulate needs --out, a folder for the graphs.")
        files.append("simulated.csv")
    _check_folder(out, files, [edges, nodes], overwrite)

    from topicdrift.analysis.node_models import named_edges
    from topicdrift.cli.printing.graphs import print_coefficients, print_goodness, print_outcome
    from topicdrift.graph import ERGM

    model = ERGM(terms, n_samples=samples, max_sweeps=max_sweeps, random_state=seed, n_jobs=jobs)
    model.fit(edges, nodes=nodes, id=id, **reading.keywords())
    if out is not None:
        tables = [model.coefficients(), goodness := model.goodness_of_fit()]
        if simulate is not None:
            tables.append(named_edges(model._network, model.simulate(simulate)))
        _write_tables(out, files, tables)
    print_coefficients(model)
    if out is not None:
        print_goodness(goodness)
    print_outcome(out, files, "this table and the goodness of fit")


def _check_folder(
    out: Path | None, names: Sequence[str], inputs: Sequence[Path | None], overwrite: bool
) -> None:
    """Refuse, before any fit, to write files of these names over an input or unasked."""
    if out is None:
        return
    if out.exists() and not out.is_dir():
        raise TopicdriftError(f"--out must be a folder, but {out} is a file.")
    for path in filter(Path.exists, (out / name for name in names)):
        if any(other and other.exists() and other.samefile(path) for other in inputs):
            raise TopicdriftError(f"{path} is an input, and would be lost. Choose another --out.")
        if not overwrite:
            raise TopicdriftError(f"{path} exists. Choose another --out, or add --overwrite.")


def _write_tables(out: Path, names: Sequence[str], tables: Iterable[pl.DataFrame]) -> None:
    from topicdrift.analysis.export import write_table

    out.mkdir(parents=True, exist_ok=True)
    for name, table in zip(names, tables, strict=True):
        write_table(table, out / name)
