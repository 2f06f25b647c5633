"""Repeated rows and texts: leave out those that a model holds, and warn of others or fold them."""

from hashlib import sha256

import numpy as np
import polars as pl

from topicdrift.corpus.build.overlap import read_before
from topicdrift.corpus.stored.catalog import Catalog
from topicdrift.corpus.text.packed_texts import hash_texts
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

_MANY = 0.05  # the share of duplicate rows that earns a notice


def content_marks(rows: pl.DataFrame, groups: list[str]) -> dict[int, str]:
    """Hash each origin (file or table) by its rows, whatever their order, format or name."""
    names = np.append(hash_texts(pl.Series(groups, dtype=pl.String)), np.uint64(0))
    marks = {}
    start = 0
    for n_rows, origin in rows["origin"].rle().struct.unnest().iter_rows():
        of_origin, start = (
            rows.slice(start, n_rows),
            start + n_rows,
        )  # Grouping would copy every column.
        mixed = of_origin["hash"].to_numpy()
        for other in (
            of_origin["id_hash"].to_numpy(),
            of_origin["moment"].fill_nan(0.5).to_numpy().view(np.uint64),
            names[of_origin["group"].fill_null(len(groups)).to_numpy()],
        ):
            mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15) + other
        marks[origin] = sha256(np.sort(mixed).astype("<u8").tobytes()).hexdigest()[:20]
    return marks


def repeated_origins(marks: dict[int, str], earlier: list[str], names: list[str]) -> list[int]:
    """Return the origins that the model holds, or that were given twice."""
    seen = dict.fromkeys(earlier, "rows that the model already holds")
    repeated = []
    for origin, mark in marks.items():
        if mark in seen:
            notice(f"Leaving out {names[origin]}: it is the same as {seen[mark]}.")
            repeated.append(origin)
        seen.setdefault(mark, names[origin])
    return repeated


def new_rows(
    rows: pl.DataFrame, catalog: Catalog, *, strict_ids: bool, dedupe: bool
) -> pl.DataFrame:
    """Drop the rows that the model holds. `strict_ids` refuses a held id's new text."""
    keys = catalog.scan("keys")
    ids, hashes = (rows[name].filter(rows[name] != 0).implode() for name in ("id_hash", "hash"))
    held = keys.filter(pl.col("id_hash").is_in(ids) | pl.col("hash").is_in(hashes)).collect()
    pair, has_id = pl.struct("id_hash", "hash"), pl.col("id_hash") != 0
    counted = held.filter("usable")

    def among(frame: pl.DataFrame) -> pl.Expr:
        return has_id & pair.is_in(frame.select(pair).to_series().implode())

    known_id = has_id & pl.col("id_hash").is_in(counted["id_hash"].implode())
    clashes = rows.filter(known_id & ~among(held))["id"]
    if strict_ids and len(clashes):
        more = f" (and {len(clashes) - 1:,} more)" if len(clashes) > 1 else ""
        raise TopicdriftError(
            f"The model already holds the id {clashes[0]!r}{more} with other text. Give new "
            "documents new ids; to correct an old document, fit again. Nothing was changed."
        )
    # A row that had no date before may come again with one.
    again = among(counted) | (among(held) & ~pl.col("usable"))
    again |= has_id & ~pl.struct("id_hash", "hash", "usable").is_first_distinct()
    new = rows.filter(~again)
    if new.select((~has_id & pl.col("hash").is_in(held["hash"].implode())).any()).item():
        new = new.filter(~read_before(new, catalog))
    if new.height < rows.height:
        notice(
            f"Leaving out {rows.height - new.height:,} of {rows.height:,} rows, which the model "
            "already holds."
        )
    alike = int(new["hash"].filter(new["usable"]).is_in(counted["hash"].implode()).sum())
    if alike > _MANY * new.height and not dedupe:
        notice(
            f"{alike:,} of {new.height:,} new rows have a text that the model already holds. They "
            "count as new documents. If they are not, give ids (--id) or use --dedupe."
        )
    return new


def warn_of_repeats(rows: pl.DataFrame, *, dedupe: bool) -> None:
    hashes = rows["hash"].filter(rows["usable"])
    repeats = _n_repeats(hashes)
    if repeats > max(1, _MANY * len(hashes)) and not dedupe:
        notice(
            f"{repeats:,} of {len(hashes):,} texts are duplicates of another. All count in "
            "shares; --dedupe counts each text once."
        )
    named = rows["id_hash"] != 0
    if _n_repeats(rows["id_hash"].filter(named)):
        repeated = rows["id"].filter(named & ~rows["id_hash"].is_first_distinct())
        notice(f"Ids repeat, such as {repeated[0]!r} ({len(repeated):,} rows). All rows are kept.")


def _n_repeats(hashes: pl.Series) -> int:
    ordered = np.sort(hashes.to_numpy())  # in less time and memory than a hash table takes
    return int(np.count_nonzero(ordered[1:] == ordered[:-1]))


def with_originals(rows: pl.DataFrame, model: Catalog | None) -> pl.DataFrame:
    """Fill in `original`: the model's row with the same text, or else the earliest new one."""
    usable = rows.filter("usable")
    # The earliest, so that a reprint cannot make a subject seem younger than it is.
    firsts = usable.sort("period", "row").select("hash", "row")
    if model is not None:
        firsts = pl.concat([_held(model, usable["hash"]), firsts])
    firsts = firsts.unique("hash", keep="first")
    first = pl.col("hash").replace_strict(firsts["hash"], firsts["row"], default=None)
    original = pl.when(pl.col("usable") & (first != pl.col("row"))).then(first)
    return rows.with_columns(original=original.cast(pl.Int64))


def with_wordy_originals(rows: pl.DataFrame, lengths: np.ndarray) -> pl.DataFrame:
    """Forget the originals that proved to have no words: their copies have none either."""
    if not rows["original"].count():
        return rows
    wordless = rows["row"].filter(lengths[rows["position"].to_numpy()] == 0)
    original = pl.col("original")
    return rows.with_columns(pl.when(~original.is_in(wordless.implode())).then(original))


def _held(model: Catalog, hashes: pl.Series) -> pl.DataFrame:
    keys = model.scan("keys").with_row_index("row")
    same = keys.filter(pl.col("hash").is_in(hashes.implode())).cast({"row": pl.Int64})
    counted = model.documents().filter(status="ok").select("row")
    return same.join(counted, on="row", how="semi").sort("row").select("hash", "row").collect()
