"""`topicdrift blocks`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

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
from topicdrift.cli.printing.terminal import say
from topicdrift.runtime.errors import TopicdriftError

if TYPE_CHECKING:
    import polars as pl

_Form = Literal["auto", "plain", "planted", "degree-corrected", "planted-degree-corrected"]
_PAGE = "blocks.html"
_MOST_LINES = 40


def blocks(
    edges: Edges,
    /,
    *,
    blocks: Annotated[int | None, Parameter(metavar="N")] = None,
    model: Literal["block", "mixed", "sparse"] = "block",
    form: _Form = "auto",
    out: Annotated[Path | None, Parameter(metavar="FOLDER")] = None,
    overwrite: Switch = False,
    time: Column = None,
    period: str = "auto",
    date_format: str | None = None,
    reading: GraphInput = DEFAULT_GRAPH_INPUT,
    words: Path | None = None,
    text: Annotated[list[str] | None, Parameter(metavar="COLUMN")] = None,
    id: Column = None,
    language: str = "en",
    seed: Annotated[int, Parameter(metavar="N")] = 0,
    jobs: Jobs = -1,
) -> None:
    """Find the blocks of a graph, or follow its communities through time.

    Parameters
    ----------
    blocks
        The number of blocks. By default it is chosen by description length.
    model
        block puts each node in one block; mixed (Airoldi) and sparse (Parkkinen) give it shares.
    form
        The form of the block model. By default it is chosen by description length.
    out
        A folder for the tables and the page.
    overwrite
        Replace files of the same names in that folder.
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
    seed
        The same seed gives the same result.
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
    if out is not None:
        check_folder(out, [*(f"{name}.csv" for name in names), _PAGE], [edges, words], overwrite)

    from topicdrift import graph
    from topicdrift.analysis.blocks import block_tables, evolution_tables, summary

    fitted: Any
    keywords = reading.keywords()
    if timed:
        fitted = graph.CommunityEvolution(blocks, form=form, period=period, n_jobs=jobs)
        keywords |= {"time": time, "date_format": date_format}
    elif linked:
        fitted = graph.LinkedDocuments(blocks)
        keywords |= {"words": words, "text": text, "id": id, "language": language}
    elif model == "block":
        fitted = graph.BlockModel(blocks, form=form)
    else:
        fitted = (graph.MixedMembership if model == "mixed" else graph.SparseBlockModel)(blocks)
    fitted.set_params(random_state=seed).fit(edges, **keywords)
    tables = evolution_tables(fitted) if timed else block_tables(fitted)
    if out is not None:
        _write(fitted, tables, out, edges.name)
    _print(summary(fitted), tables)
    say()
    if out is None:
        say("Add --out FOLDER for every node's block, the densities and a page.")
    else:
        say(f"Wrote {', '.join(f'{name}.csv' for name in names)} and {_PAGE} in {out}")


def _write(fitted: Any, tables: dict[str, pl.DataFrame], out: Path, name: str) -> None:
    from topicdrift.report.pages.blocks_page import write_blocks_page

    write_tables(out, [f"{kind}.csv" for kind in tables], tables.values())
    write_blocks_page(fitted, tables, out / _PAGE, name)


def _print(summary: str, tables: dict[str, pl.DataFrame]) -> None:
    from topicdrift.cli.printing.layout import line_width, listed, percent, say_wrapped

    table, timed = tables["blocks"], "events" in tables
    naming = "words" if "words" in table.columns else "members"
    say_wrapped(summary)
    say()
    middle = "periods" if timed else "density   inside"
    say(
        f"block    nodes  {middle}  {'best-connected nodes' if naming == 'members' else naming}",
        bold=True,
    )
    for row in table.head(_MOST_LINES).iter_rows(named=True):
        middle = (
            f"{row['periods']:>7}"
            if timed
            else f"{row['density']:>7.2g}  {percent(row['inside']):>7}"
        )
        lead = f"{row['block']:>5} {row['nodes']:>8,}  {middle}  "
        say(lead + listed((row[naming] or "").split(", "), line_width() - len(lead)))
    if table.height > _MOST_LINES:
        say(f"and {table.height - _MOST_LINES:,} more blocks")
    if timed:
        say()
        changes = tables["events"].group_by("period", "event", maintain_order=True).agg("block")
        for period, event, ids in changes.tail(_MOST_LINES).iter_rows():
            say_wrapped(", ".join(map(str, ids)), f"{period}  {event:<8}  ")
        if changes.height > _MOST_LINES:
            say(f"These are the latest {_MOST_LINES} of {changes.height:,} lines of events.")
        if changes.is_empty():
            say("No block was born, fell dormant or returned.")
