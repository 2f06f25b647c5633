"""The page of a fitted graph model."""

from pathlib import Path
from typing import Any

import polars as pl

from topicdrift.analysis.blocks import summary
from topicdrift.report.charts.blocks_charts import density_chart, drawing, matrix_chart
from topicdrift.report.charts.chart import Chart
from topicdrift.report.charts.lifelines import lifelines
from topicdrift.report.charts.time_axis import Timeline
from topicdrift.report.pages.shell import write_chart_page

_MOST_ROWS = 100
_METHODS = {
    "BlockModel": (
        "A stochastic block model was fitted by minimising its description length. Whatever was "
        "not given, of its form and its number of blocks, was chosen the same way."
    ),
    "MixedMembership": (
        "The mixed-membership block model of Airoldi, Blei, Fienberg and Xing (2008), with "
        "Poisson links, was sampled from the best stochastic block model. Each node is shown in "
        "the block of its largest membership."
    ),
    "SparseBlockModel": (
        "The multinomial block model of Parkkinen, Sinkkonen, Gyenge and Kaski (2009) was "
        "sampled from the best degree-corrected block model. Each node is shown in the block "
        "of its largest membership."
    ),
    "LinkedDocuments": (
        "A mixture of multinomials for the words and a degree-corrected block model for the "
        "links were fitted together by mean-field EM. Each node is shown in its likeliest block."
    ),
    "CommunityEvolution": (
        "A stochastic block model was fitted to each period by minimising its description "
        "length. Its blocks, as distributions over nodes, were matched to the earlier ones by "
        "streaming dynamic matching (Yurochkin et al. 2019)."
    ),
}


def write_blocks_page(model: Any, tables: dict[str, pl.DataFrame], path: Path, name: str) -> Path:
    """Write the page of the graph called `name`, from the tables of analysis/blocks.py."""
    if "events" in tables:
        latest = model._networks[-1], model.labels_[-1], f" in period {model.periods_[-1]}"
        charts = [_lifelines(model, tables), matrix_chart(*latest), drawing(*latest)]
        remarks = []
    else:
        graph = model._network, model.labels_
        charts = [matrix_chart(*graph), drawing(*graph), density_chart(tables["densities"])]
        remarks = model._network.remarks()
    shown = {}
    for kind in ("blocks", "events"):
        if kind in tables and (table := tables[kind]).height:
            cut = f": the first {_MOST_ROWS} of {table.height:,}" * (table.height > _MOST_ROWS)
            rounded = table.with_columns(pl.selectors.float().round_sig_figs(3)).head(_MOST_ROWS)
            shown[kind.title() + cut] = rounded.rename(lambda name: name.replace("_", " "))
    settings = ", ".join(f"{k}={v!r}" for k, v in model.get_params().items() if k != "n_jobs")
    kind = type(model).__name__
    methods = " ".join([_METHODS[kind], *remarks, f"Fitted by topicdrift's {kind}({settings})."])
    return write_chart_page(
        path,
        title=f"Blocks of {name}",
        summary=summary(model),
        charts=charts,
        tables=shown,
        methods=methods,
    )


def _lifelines(model: Any, tables: dict[str, pl.DataFrame]) -> Chart:
    largest = tables["blocks"].sort("share", descending=True, maintain_order=True).head(_MOST_ROWS)
    labels = largest.select("block", label=pl.format("{}: {}", "block", "members"))
    rows = (
        tables["prevalence"]
        .join(labels, on="block", maintain_order="left")
        .join(tables["events"], on=["block", "period"], how="left", maintain_order="left")
        .rename({"block": "topic"})
    )
    timeline = Timeline(model.periods_, model._keys, model._calendar.unit, model._calendar.label)
    return lifelines(rows, timeline, noun="block")
