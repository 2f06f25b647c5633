"""Look up the labels that a language model wrote."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted
    from topicdrift.evolution.stored.metadata import Name


def named_by_user(fitted: Fitted) -> set[int]:
    """The topics whose label no model may replace."""
    merges = fitted.curation.merges if fitted is not fitted.uncurated else {}
    return fitted.labels.keys() - {topic for topic, merge in merges.items() if merge.generated}


def topic_names(fitted: Fitted) -> dict[int, Name]:
    """By id. A name is of the very topics that it was given to, so a merge has none at first."""
    kept = named_by_user(fitted)
    names = (name for name in fitted.record.names if name.of == "topic")
    return {
        name.ids[0]: name
        for name in names
        if name.ids[0] not in kept and fitted.members(name.ids[0]) == name.ids
    }


def theme_members(fitted: Fitted, themes: np.ndarray, theme: int) -> list[int]:
    """All stored ids in one theme, given each id's."""
    topics = np.flatnonzero(themes == theme).tolist()
    return sorted(member for topic in topics for member in fitted.members(topic))


def names_of_themes(fitted: Fitted, themes: np.ndarray) -> dict[int, Name]:
    """By theme. A name holds as long as its theme has the same topics."""
    names = {tuple(name.ids): name for name in fitted.record.names if name.of == "theme"}
    members = (tuple(theme_members(fitted, themes, theme)) for theme in range(themes.max() + 1))
    return {theme: names[ids] for theme, ids in enumerate(members) if ids in names}


def story_names(fitted: Fitted) -> dict[int, Name]:
    """By id."""
    return {name.ids[0]: name for name in fitted.record.names if name.of == "story"}


def with_namers(table: pl.DataFrame, column: str, names: dict[int, Name]) -> pl.DataFrame:
    """Add `named_by` last, if a model has named any of the ids in `column`."""
    namers = {key: name.by for key, name in names.items()}
    by = pl.col(column).replace_strict(namers, default=None, return_dtype=pl.String)
    return table.with_columns(named_by=by) if names else table
