"""Read the signs of a signed graph, which say whether a tie is a link at all."""

import re

import numpy as np
import polars as pl

from topicdrift.corpus.values import as_text
from topicdrift.graph.readers.gaps import without_gaps
from topicdrift.runtime.forks import needs_polars
from topicdrift.runtime.progress import notice

OPINION = re.compile(
    r"\s*((edge|link|tie)[ _.]?)?(sign|rating|sentiment|polarity|valence|trust|vote)s?\s*",
    re.IGNORECASE,
)
_WORDS = dict.fromkeys(("+", "pos", "positive"), "1") | {"neutral": "0"}
_WORDS |= dict.fromkeys(("-", "neg", "negative"), "-1")


def opinions(column: pl.Series) -> pl.Series:
    """Return signs or ratings as numbers, and null for what is neither."""
    texts = without_gaps(as_text(column)).str.to_lowercase()
    texts = texts.str.replace("−", "-").str.replace(",", ".")
    return texts.replace(_WORDS).cast(pl.Float64, strict=False)


def holds_signs(column: pl.Series) -> bool:
    """Recognise signs by their values alone."""
    return set(opinions(without_gaps(as_text(column)).drop_nulls().unique())) == {-1, 1}


@needs_polars
def signed(weights: np.ndarray, column: pl.Series) -> np.ndarray:
    """Give the weights the column's signs. Ratings of which none is negative are all links."""
    values = opinions(column).to_numpy()
    if (values < 0).any() or ("sign" in column.name.lower() and (values == 0).any()):
        notice(f"The ties' signs are read from {column.name!r}: only a positive tie is a link.")
        return np.where(weights < 0, weights, weights * np.sign(values))
    if not np.isnan(values).all():
        notice(f"{column.name!r} holds signs or ratings, and is not used as weights.")
    return weights
