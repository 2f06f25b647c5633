"""Each group's top words, against a plain sum of the stored counts."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from topicdrift.analysis.words.group_words import top_group_words


@pytest.mark.parametrize("rows_at_once", [700, 10**6])
def test_group_words_are_the_largest_sums_of_the_stored_counts(model, monkeypatch, rows_at_once):
    monkeypatch.setattr("topicdrift.analysis.words.group_words._ROWS_AT_ONCE", rows_at_once)
    keys, count = ["topic", "period", "group"], pl.col("count")
    expected = (
        model._fitted.group_counts()
        .group_by(*keys, "word")
        .agg(count.sum())
        .with_columns(probability=count / count.sum().over(keys))
        .sort(*keys, -count, "word")
        .filter(pl.int_range(pl.len()).over(keys) < 4)
        .collect()
    )
    found = top_group_words(model._fitted, 4, by_period=True)
    assert_frame_equal(found.select(expected.columns), expected, check_dtypes=False)
