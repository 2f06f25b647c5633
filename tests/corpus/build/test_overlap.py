"""A row that an update is given again counts once, even without an id."""

import polars as pl
import pytest

from tests.corpus.helpers import sample_table

TABLE = sample_table(200).drop("id")
COLUMNS = {"time": "year", "group": "party"}


@pytest.mark.parametrize(
    "later",
    [TABLE, TABLE.reverse(), TABLE.sample(fraction=1, shuffle=True, seed=0), TABLE[60:], TABLE[1:]],
    ids=["appended", "newest first", "sorted anew", "a window", "one deleted"],
)
def test_only_what_a_file_has_gained_is_added(read, later):
    model = read(later, update=read(TABLE[:120], **COLUMNS))
    whole = read(TABLE, **COLUMNS)
    assert model.n_rows == 200
    assert sorted(zip(model.column("excerpt"), model.labels(), strict=True)) == sorted(
        zip(whole.column("excerpt"), whole.labels(), strict=True)
    )


def test_a_small_file_may_grow_twice_and_by_a_repeat(read):
    model = read(TABLE[:5], update=read(TABLE[:3], **COLUMNS))
    assert read(pl.concat([TABLE[:5], TABLE[:1]]), update=model).n_rows == 6


def test_texts_that_recur_by_chance_or_on_another_date_count_again(read):
    model = read(TABLE[:120], **COLUMNS)
    assert read(pl.concat([TABLE[120:], TABLE[:120:3]]), update=model).n_rows == 240
    assert read(TABLE[:120].with_columns(year=2004), update=model).n_rows == 240
