"""What the report holds of a model's stories. assets/stories.js reads it."""

from typing import Any

import polars as pl

from topicdrift.analysis.findings.stories import rising
from topicdrift.analysis.tables import stories
from topicdrift.report.findings import Findings
from topicdrift.report.pages.shell import columns, packed

# These keep the page small. The strongest stories come first.
_MOST_STORIES, _MOST_QUOTED = 5_000, 1_000
_MOST_RISING = 10


def story_content(findings: Findings, groups: pl.DataFrame, *, excerpts: bool) -> dict[str, Any]:
    """`groups` are those that the page shows."""
    fitted, table, members = findings.model, findings.stories, findings.story_members
    now = rising(fitted, table, stories.members(fitted)).head(_MOST_RISING)
    now = now.select("story", "now", "before", "since")
    named = pl.concat([now["story"], findings.peak_stories["story"]]).implode()
    shown = table.filter((pl.int_range(pl.len()) < _MOST_STORIES) | pl.col("story").is_in(named))
    ids = shown["story"].implode()
    quoted = stories.quotations(fitted).filter(
        pl.col("story").is_in(shown["story"].head(_MOST_QUOTED).implode()) & excerpts
    )
    sources = (
        members.filter(pl.col("story").is_in(ids))
        .group_by("story", code=pl.col("group").cast(groups["code"].dtype))
        .len("documents")
        .join(groups.select("code", "group"), on="code")
        .sort("story", "documents", "group", descending=[False, True, False])
        .drop("code")
    )
    curves = findings.story_curves(shown["story"]) if findings.has_timeline else pl.DataFrame()
    return {
        "total": table.height,
        "bursts": table["burst"].sum(),
        "whyNone": stories.why_none(fitted),
        "shown": packed(columns(shown.with_columns(pl.when(excerpts).then("headline")))),
        "rising": columns(now),
        # Positions need all their digits.
        "curves": packed(curves.drop("label", "burst", strict=False).to_dict(as_series=False)),
        "groups": packed(columns(sources)),
        "quotations": packed(columns(quoted)),
    }
