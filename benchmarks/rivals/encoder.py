"""BERTopic's default encoder, and the time that it needs for a corpus."""

from time import perf_counter
from typing import Any

import polars as pl

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_TIMED_TEXTS = 2_000


def embedding_seconds(model: Any, texts: pl.Series) -> float:
    """Return the wall seconds to embed all `texts`, scaled up from a random sample of them."""
    sample = texts.sample(min(_TIMED_TEXTS, len(texts)), seed=0).to_list()
    began = perf_counter()
    model.encode(sample)
    return (perf_counter() - began) * len(texts) / len(sample)
