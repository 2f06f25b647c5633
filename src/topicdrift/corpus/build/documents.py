"""The tables with a row for each input row: its status, and its kept columns."""

from pathlib import Path
from textwrap import shorten

import numpy as np
import polars as pl

from topicdrift.corpus.build.chunks import Chunk
from topicdrift.corpus.readers.documents.unreadable import UNREADABLE
from topicdrift.corpus.readers.kept_columns import KEPT
from topicdrift.corpus.stored.catalog import Catalog
from topicdrift.corpus.stored.kept_types import MISSING, first_non_number, typed
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import counted, notice
from topicdrift.runtime.tasks import Workers
from topicdrift.store.files import write_table

_REASONS = {
    "unreadable": "a file or record that cannot be read",
    "no text": "no text",
    "no date": "no usable date",
    "no words": "only stop words, numbers or rare words",
    "duplicate": "a text that is counted in another row",
}


def write_documents(
    rows: pl.DataFrame, lengths: np.ndarray, chunks: list[Chunk], folder: Path, workers: Workers
) -> tuple[list[str], dict[str, int]]:
    """Write the table in parts. Return their names, and how many rows have each status."""
    status = (
        pl.when(pl.col(UNREADABLE) if UNREADABLE in rows.columns else False)
        .then(pl.lit("unreadable"))
        .when(pl.col("hash") == 0)
        .then(pl.lit("no text"))
        .when(pl.col("period").is_null())
        .then(pl.lit("no date"))
        .when(pl.col("original").is_not_null())
        .then(pl.lit("duplicate"))
        .when(pl.col("length") == 0)
        .then(pl.lit("no words"))
        .otherwise(pl.lit("ok"))
    )
    positions = rows["position"].to_numpy().astype(np.int64)  # or each search would convert them
    table = rows.with_columns(length=pl.Series(lengths[positions])).select(
        "position", "row", "id", "period", "group", status.alias("status"), "length"
    )
    sources = [(chunk.rows, chunk.file("excerpts")) for chunk in chunks]
    jobs: list[tuple[Path, pl.DataFrame, int, Path]] = []
    for span, excerpts in sources or [(slice(0, len(lengths)), folder / "none")]:
        start, stop = np.searchsorted(positions, [span.start, span.stop]).tolist()
        if stop > start:
            path = folder / f"documents-{len(jobs):05}.parquet"
            jobs.append((path, table[start:stop], span.start, excerpts))
    names = list(workers.map(_write_part, jobs))
    return names, dict(sorted(table["status"].value_counts().iter_rows()))


def report_statuses(statuses: dict[str, int], *, refuse_empty: bool) -> None:
    total, usable = sum(statuses.values()), statuses.get("ok", 0)
    reasons = ", ".join(
        f"{statuses[status]:,} with {reason}"
        for status, reason in _REASONS.items()
        if status in statuses
    )
    if usable == 0 and refuse_empty:
        problem = "The vocabulary is empty" if "no words" in statuses else "No row can be used"
        raise TopicdriftError(
            f"{problem} (rows: {reasons}). Check the columns (--text, --time) and the language "
            "(--language)."
        )
    if usable < total:
        notice(
            f"Skipping {total - usable:,} of {total:,} rows: {reasons}. They stay in the "
            "documents table, with a status."
        )


def report_boilerplate(chunks: list[Chunk]) -> dict[str, int]:
    """Say what was set aside, with the commonest text of each kind. Return the kinds' counts."""
    tables = [chunk.frame("boilerplate") for chunk in chunks if chunk.file("boilerplate").exists()]
    if not tables:
        return {}
    texts = pl.concat(tables).group_by("kind", "text").agg(pl.col("count").sum())
    texts = texts.sort("count", "text", descending=[True, False])
    kinds = texts.group_by("kind", maintain_order=True).agg(pl.first("text"), pl.sum("count"))
    listed = "; ".join(
        f"{counted(count, kind)}, such as {shorten(text, 80, placeholder='…')!r}"
        for kind, text, count in kinds.iter_rows()
    )
    notice(f"Setting aside what is not prose: {listed}. A fit with --keep-boilerplate keeps it.")
    return dict(kinds.select("kind", "count").iter_rows())


def _write_part(path: Path, table: pl.DataFrame, first_position: int, excerpts: Path) -> str:
    if not path.exists():
        excerpt: pl.Series | pl.Expr = pl.lit(None, pl.String)
        if excerpts.exists():
            stored = pl.read_ipc(excerpts.read_bytes()).to_series()
            excerpt = stored.gather(table["position"] - first_position)
        ids = pl.col("id").fill_null(pl.col("row").cast(pl.String))
        write_table(path, table.drop("position").with_columns(ids, excerpt=excerpt))
    return path.name


def kept_part(rows: pl.DataFrame, declared_text: set[str], model: Catalog | None) -> pl.DataFrame:
    """Return `row` and the kept columns as text."""
    columns = [
        column.alias(column.name.removeprefix(KEPT))
        for column in rows
        if column.name.startswith(KEPT)
    ]
    held = model.kept_texts() if model else pl.DataFrame()
    was_text = set(model.record.kept_as_text if model else [])
    for new in columns:
        old = held.get_column(new.name, default=new.clear())
        if model and new.name not in held.columns:
            notice(f"The kept column {new.name!r} is new, so it is empty in the earlier rows.")
        if not new.count():
            notice(f"The kept column {new.name!r} is empty in all {len(new):,} new rows.")
        elif new.name not in was_text:
            _report_text(old, new, new.name in declared_text)
    return pl.DataFrame([rows["row"], *columns])


def _report_text(old: pl.Series, new: pl.Series, declared: bool) -> None:
    """Say why a column that looks like numbers, or was until now, is text."""
    whole = typed(pl.concat([old, new]), as_text=declared)
    if whole.dtype != pl.String:
        return
    other = first_non_number(pl.concat([new, old]))
    cause = "its type in the input is text" if declared else f"it holds {other!r:.40}"
    if typed(old).dtype != pl.String:
        notice(f"The kept column {new.name!r} is text from now on, in all rows, as {cause}.")
    elif declared:
        return
    elif other and new.str.contains(r"^[\s\d.,%+-]+$").sum() * 2 > new.count():
        notice(f"The kept column {new.name!r} is text, not numbers, as {cause}.")
    elif len(gaps := new.filter(new.str.to_lowercase().is_in(MISSING))):
        notice(
            f"The kept column {new.name!r} is text, so {gaps[0]!r} ({len(gaps):,} rows) counts as "
            "a value. Leave a cell empty if its value is missing."
        )
