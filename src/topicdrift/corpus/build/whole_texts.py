"""Find the whole texts of a model's rows in its input, which is read again."""

from typing import Any

import numpy as np
import polars as pl

from topicdrift.corpus.build.chunks import joined_tokens
from topicdrift.corpus.build.rows import hash_ids
from topicdrift.corpus.readers.inputs import Input
from topicdrift.corpus.readers.source import Source
from topicdrift.corpus.stored.catalog import Catalog
from topicdrift.corpus.text.packed_texts import hash_texts
from topicdrift.corpus.values import without_point_zero
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice


def whole_texts(catalog: Catalog, texts: Any, rows: np.ndarray) -> pl.Series:
    """Return the text of each of `rows`, or null. `texts` is a `Source`, or the data of one.

    A text is taken only if its hash is the model's. Without ids, that alone finds it.
    """
    given = Input(
        texts if isinstance(texts, Source) else Source(texts), catalog.record, assigning=True
    )
    wanted = catalog.scan("keys").select("id_hash", "hash").collect()[rows].with_columns(row=rows)
    ids, hashes = (column.filter(column != 0).implode() for column in wanted.drop("row"))
    pieces, n_read = [], 0
    for frame in given.batches():
        if "text" not in frame.columns or catalog.record.input == "counts":
            raise TopicdriftError(
                "texts (--texts) needs texts, and a model that was fitted to them."
            )
        read = joined_tokens(frame["text"])
        named = hash_ids(without_point_zero(frame["id"])) if "id" in frame.columns else 0
        piece = read.to_frame("text").with_columns(
            hash=hash_texts(read), id_hash=pl.lit(named).cast(pl.UInt64)
        )
        pieces.append(piece.filter(pl.col("hash").is_in(hashes) | pl.col("id_hash").is_in(ids)))
        n_read += frame.height
    found, keys = pl.concat(pieces), ["id_hash", "hash"]
    by_id, by_text = (
        wanted.join(found.unique(on, keep="first"), on, how="left", maintain_order="left")["text"]
        for on in (keys, ["hash"])
    )
    has_text, has_id = wanted["hash"] != 0, wanted["id_hash"].is_in(found["id_hash"].implode())
    has_id &= wanted["id_hash"] != 0
    if len(changed := wanted["row"].filter(has_text & has_id & by_id.is_null())):
        name = catalog.documents().filter(row=changed[0]).select("id").collect().item()
        more = f" (and {len(changed) - 1:,} more)" * (len(changed) > 1)
        raise TopicdriftError(
            f"The text with the id {name!r}{more} is not the one that the model read. Give the "
            "input as it was then."
        )
    matched = by_id.zip_with(has_id, by_text)
    n_missing = int((matched.is_null() & has_text).sum())
    if n_missing and not matched.count():
        raise TopicdriftError(
            f"None of the {n_read:,} texts that were given is among the documents asked for. Give "
            "the input that the model read."
        )
    if n_missing:
        notice(
            f"{n_missing:,} of {len(rows):,} documents are not among the texts, or have changed."
        )
    return matched
