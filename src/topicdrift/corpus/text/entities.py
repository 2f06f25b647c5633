"""Read HTML's entities, such as &gt;, as their characters. Quick to import: it loads no kernel."""

import html
import re

import polars as pl

_ENTITY = r"&(?:amp;)*(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});"


def unescaped(texts: pl.Series) -> pl.Series:
    """Return the texts without entities, also where they were escaped several times over."""
    entities = texts.filter(texts.str.contains("&", literal=True)).str.extract_all(_ENTITY)
    if not (found := entities.explode().drop_nulls().unique().sort().to_list()):
        return texts
    characters = [html.unescape(re.sub("^&(?:amp;)+(?=.)", "&", entity)) for entity in found]
    return texts.str.replace_many(found, characters, leftmost=True)
