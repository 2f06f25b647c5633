"""The page of a fitted latent space."""

from pathlib import Path
from typing import Any

import polars as pl

from topicdrift.analysis.node_models import latent_summary
from topicdrift.report.charts.latent_chart import position_chart
from topicdrift.report.pages.shell import packed, with_rows, write_page

_MOST_NUMBERS = 1_000_000  # in the lookup
_METHOD = (
    "The distance model of Hoff, Raftery and Handcock (2002) was fitted by variational inference, "
    "with pairs of far nodes sampled. The log odds of a link are an intercept plus the effects of "
    "its two ends, less the distance between them. Positions are posterior means."
)


def write_latent_page(model: Any, nodes: pl.DataFrame, path: Path, name: str) -> Path:
    """Write the page of the graph called `name`, from the table of `latent_nodes`."""
    settings = ", ".join(f"{k}={v!r}" for k, v in model.get_params().items() if k != "n_jobs")
    fitted = f"Fitted by topicdrift's LatentSpace({settings})."
    data = {
        "title": (title := f"Latent space of {name}"),
        "summary": latent_summary(model),
        "picture": packed(with_rows(position_chart(model._network, nodes))),
        "nodes": packed(_lookup(nodes)),
        "methods": " ".join([_METHOD, *model._remarks, fitted]),
    }
    return write_page(path, title=title, data=data, scripts=["nodes", "latent-page"])


def _lookup(nodes: pl.DataFrame) -> dict[str, Any]:
    """`names`, best connected first, and `rows` in the same order."""
    known = nodes.sort("degree", descending=True, maintain_order=True)
    known = known.head(_MOST_NUMBERS // (nodes.width - 2))
    rows = known.drop("node", "status").with_columns(pl.selectors.float().round(3))
    names = known["node"].to_list()
    return {"total": nodes.height, "names": names, "rows": rows.to_dict(as_series=False)}
