"""What `compare` prints: how much recurs, then what does not."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import polars as pl

from topicdrift.cli.printing import figures, layout
from topicdrift.cli.printing.terminal import say
from topicdrift.runtime.phrases import counted

if TYPE_CHECKING:
    from topicdrift.analysis.studies.comparison import Comparison

_TOPIC_RELATIONS = {
    "same": "the same in both",
    "split": "split by the second",
    "joined": "joined by the second",
    "similar": "only similar",
    "unmatched": "unmatched",
}
_EVENT_RELATIONS = {
    "same": "in both, within a period",
    "similar": "in both, ranges overlap",
    "unmatched": "unmatched",
    "not covered": "outside the other's periods",
}
_FIRST = {"id": "topic", "label": "label", "period": "period", "firm": "firm"}
_SECOND = {"id": "other", "label": "other_label", "period": "other_period", "firm": "other_firm"}


def print_comparison(compared: Comparison) -> None:
    topics, events = (compared.table.filter(item=item) for item in ("topic", "event"))
    by_documents = topics["correlation"].count() > 0
    if by_documents:
        shared = counted(compared.documents, "document")
        basis = f"the correlation of their shares in the {shared} that both models hold"
    else:
        basis = "the likeness of their words"
    layout.say_wrapped(f"Topics are matched by {basis}.")
    _print_counts("Topics", topics, _TOPIC_RELATIONS)
    if events.height:
        _print_counts("Events", events, _EVENT_RELATIONS)
    topics = topics.with_columns(score="correlation" if by_documents else "wording")
    _print_groups("Split by the second model", topics.filter(relation="split"), _FIRST, _SECOND)
    _print_groups("Joined by the second model", topics.filter(relation="joined"), _SECOND, _FIRST)
    _print_groups("Only similar", topics.filter(relation="similar"), _FIRST, _SECOND)
    for name, side in (("first", _FIRST), ("second", _SECOND)):
        if rows := topics.filter(relation="unmatched").drop_nulls(side["id"]).to_dicts():
            _print_title(f"Only in the {name} model")
            for row in rows:
                say(f"  {_named(row, side, layout.line_width() - 2).rstrip()}")
    _print_firm_events(events)
    say()
    say("--out writes every link and event.")


def _print_counts(title: str, rows: pl.DataFrame, relations: dict[str, str]) -> None:
    """Count each topic or event once, under its closest relation."""
    closest = pl.col("relation").cast(pl.Enum(list(relations))).min().cast(pl.String)
    columns = {}
    for name, side in (("first", _FIRST), ("second", _SECOND)):
        own = rows.drop_nulls(side["id"]).group_by(side["id"], side["period"])
        judged = own.agg(closest, firm=pl.col(side["firm"]).any())
        columns[name] = judged["relation"].to_list()
        if rows["firm"].any() or rows["other_firm"].any():
            columns[f"{name}, firm"] = judged.filter("firm")["relation"].to_list()
    found = [one for one in relations if one == "same" or one in rows["relation"]]
    counts = [[str(own.count(one)) for own in columns.values()] for one in found]
    totals = [str(len(own)) for own in columns.values()]
    head, *lines = figures.right_aligned([list(columns), *counts, totals])
    say()
    say(f"{title:<30}{head}", bold=True)
    for name, line in zip([*(relations[one] for one in found), "all"], lines, strict=True):
        say(f"  {name:<28}{line}")


def _print_groups(
    title: str, rows: pl.DataFrame, whole: dict[str, str], part: dict[str, str]
) -> None:
    if rows.is_empty():
        return
    names = ("first", "second") if whole is _FIRST else ("second", "first")
    _print_title(title)
    width = layout.line_width() - 16
    for own in rows.sort("score", descending=True, maintain_order=True).partition_by(whole["id"]):
        head = own.row(0, named=True)
        say(f"  {names[0]:<7}{_named(head, whole, width)}  {head['score']:.2f}")
        for row in own.to_dicts():
            say(f"    {names[1]:<7}{_named(row, part, width - 2)}".rstrip())


def _print_firm_events(events: pl.DataFrame) -> None:
    rows = events.filter(pl.col("firm") | pl.col("other_firm")).to_dicts()
    if not rows:
        return
    dates = [
        [
            row["event"],
            *(
                (row[side["period"]] or "-") + ("?" if row[side["firm"]] is False else " ")
                for side in (_FIRST, _SECOND)
            ),
        ]
        for row in rows
    ]
    head, *lines = figures.right_aligned([["event", "first ", "second "], *dates])
    width = max(layout.line_width() - len(head) - 11, 16)
    _print_title("Events that are firm in either model (? marks a tentative one)")
    say(f"  {'':<{width + 7}}  {head}".rstrip())
    for row, line in zip(rows, lines, strict=True):
        name, side = ("second", _SECOND) if row["topic"] is None else ("first", _FIRST)
        say(f"  {name:<7}{_named(row, side, width)}  {line}".rstrip())


def _print_title(title: str) -> None:
    say()
    say(title, bold=True)


def _named(row: dict[str, Any], side: dict[str, str], width: int) -> str:
    return f"{row[side['id']]:>3} {layout.padded(row[side['label']], width - 4)}"
