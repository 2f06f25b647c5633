"""Decide each row's period, group and id, and which rows take part, before any text is cut."""

import numpy as np
import polars as pl
from msgspec.structs import replace

from topicdrift.corpus.build.duplicates import (
    content_marks,
    new_rows,
    repeated_origins,
    warn_of_repeats,
    with_originals,
)
from topicdrift.corpus.build.groups import code_groups
from topicdrift.corpus.metadata import CorpusRecord, Extent
from topicdrift.corpus.readers.inputs import Input
from topicdrift.corpus.stored.catalog import Catalog
from topicdrift.corpus.text.packed_texts import hash_texts
from topicdrift.corpus.time.periods import bin_column, check_span, refuse_far_dates
from topicdrift.corpus.values import NO_VALUE, without_point_zero
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

_CHUNK_ROWS = 100_000


def plan_rows(
    staged: pl.DataFrame, source: Input, corpus: CorpusRecord, model: Catalog | None
) -> tuple[pl.DataFrame, CorpusRecord]:
    """Return the rows that are not left out, and the record of the `corpus` with them added.

    Columns: position (in the input), row (in the model), id (or null), period, group, hash,
    id_hash, usable (it has text and a period), original (the row that counts in its place, or
    null) and counted (it is usable and has no original). With time, also point and date.
    """
    labels = [without_point_zero(column) for column in staged if column.name in ("id", "group")]
    rows = staged.with_row_index("position").with_columns(labels)
    rows, corpus = _with_periods(rows, source, corpus, model)
    rows, groups = _with_groups(rows, source, corpus.groups)
    if "id" in rows.columns:
        rows = rows.with_columns(pl.col("id").replace(list(NO_VALUE), None))
    ids = rows["id"] if "id" in rows.columns else None
    rows = rows.with_columns(
        id=pl.lit(None, pl.String) if ids is None else pl.col("id"),
        id_hash=pl.lit(0, pl.UInt64) if ids is None else pl.Series(hash_ids(ids)),
        usable=(pl.col("hash") != 0) & pl.col("period").is_not_null(),
    )
    dedupe = not source.assigning and (source.source.dedupe or corpus.dedupe)
    if not source.assigning:
        marks = content_marks(rows, groups)
        repeated = repeated_origins(marks, corpus.marks, source.names)
        corpus = replace(corpus, marks=list(dict.fromkeys([*corpus.marks, *marks.values()])))
        rows = rows.filter(~pl.col("origin").is_in(repeated)) if repeated else rows
        if model is not None and rows.height:
            rows = new_rows(rows, model, strict_ids=source.strict_ids, dedupe=dedupe)
        warn_of_repeats(rows, dedupe=dedupe)
    first = 0 if source.assigning else corpus.n_rows
    numbers = pl.int_range(first, first + rows.height, dtype=pl.Int64, eager=True)
    rows = rows.drop("origin", "moment").with_columns(row=numbers, original=pl.lit(None, pl.Int64))
    if dedupe:
        rows = with_originals(rows, model)
    rows = rows.with_columns(counted=pl.col("usable") & pl.col("original").is_null())
    return rows, replace(corpus, groups=groups, n_rows=first + rows.height, dedupe=dedupe)


def hash_ids(ids: pl.Series) -> np.ndarray:
    """Return what a model stores of each id, or 0 for a blank one."""
    # The hash ignores white space, but "1 23" and "12 3" are different ids.
    chunks = (ids.slice(start, _CHUNK_ROWS) for start in range(0, len(ids), _CHUNK_ROWS))
    spelled = (chunk.str.strip_chars().str.replace_all(r"\s", "\u2423") for chunk in chunks)
    return np.concatenate(list(map(hash_texts, spelled)))


def _with_periods(
    rows: pl.DataFrame, source: Input, corpus: CorpusRecord, model: Catalog | None
) -> tuple[pl.DataFrame, CorpusRecord]:
    timed, period = "time" in rows.columns, corpus.reading.period
    held = model.period_keys() if model else []
    if model and model.has_time and not timed and not source.assigning:
        raise TopicdriftError("The model follows time, so new documents need a time (--time).")
    if model and timed and not model.has_time:
        if not source.assigning:
            raise TopicdriftError(
                "The model was fitted without time, so it takes no time (--time)."
            )
        timed = False
    if not timed:
        if not model and isinstance(period, str) and period != "auto":
            raise TopicdriftError(f"period={period!r} needs the documents' time (--time).")
        if model and model.has_time:
            notice(f"With no time, rows are read as of {model.calendar.label(held[-1])}.")
        latest = pl.lit(held[-1] if held else 0, pl.Int64)
        return rows.drop("time", strict=False).with_columns(period=latest, moment=0.0), corpus
    date_format, style = source.source.date_format, corpus.date_style
    binned = bin_column(rows["time"], model.calendar if model else period, date_format, style)
    keys, extent = binned.keys, Extent(*binned.extent) if binned.extent else corpus.extent
    if not (source.assigning or source.source.accept_far_dates):
        refuse_far_dates(binned.calendar, held, keys, rows["time"])
    if model and source.assigning:
        blank = rows["time"].str.strip_chars().fill_null("") == ""
        if blank.any():
            latest_label = model.calendar.label(held[-1])
            notice(f"Rows with no time ({blank.sum():,}) are read as of {latest_label}.")
            keys = keys.scatter(blank.arg_true(), held[-1])
    elif model:
        check_span(model.calendar, pl.concat([keys, pl.Series(held, dtype=pl.Int64)]))
        if extent and (old := corpus.extent):
            last, stop = max(old.last, extent.last), max(old.stop, extent.stop)
            extent = Extent(min(old.first, extent.first), last, stop)
    style = date_format or binned.style or style
    corpus = replace(corpus, calendar=binned.calendar, date_style=style, extent=extent)
    rows = rows.drop("time").hstack(binned.dates)
    return rows.with_columns(period=keys, moment=pl.Series(binned.moments)), corpus


def _with_groups(
    rows: pl.DataFrame, source: Input, known: list[str]
) -> tuple[pl.DataFrame, list[str]]:
    grouped = "group" in rows.columns
    if source.earlier and not source.assigning and grouped != bool(known):
        raise TopicdriftError(
            "The model has groups, so new documents need a group (--group)."
            if known
            else "The model was fitted without groups, so it takes no group (--group)."
        )
    if not grouped:
        return rows.with_columns(group=pl.lit(None, pl.Int32)), known
    codes, names = code_groups(rows["group"], known)
    return rows.with_columns(codes), names
