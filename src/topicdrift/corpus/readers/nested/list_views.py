"""Make a Parquet file readable whose Arrow schema has list views, at which polars panics.

In the file such a column is an ordinary list. Only one byte of the stored schema says otherwise.
The schema is a FlatBuffer, laid out as Arrow's Message.fbs and Schema.fbs define it.
"""

from base64 import b64decode, b64encode
from collections.abc import Iterator
from pathlib import Path
from struct import unpack_from

import polars as pl

_PLAIN_TYPES = {25: 12, 26: 21}  # ListView to List, and LargeListView to LargeList
_HEADER, _FIELDS, _TYPE, _CHILDREN = 2, 1, 2, 5  # slots of a message, a schema and a field


def with_plain_lists(source: Path | bytes) -> Path | bytes:
    stored = pl.read_parquet_metadata(source).get("ARROW:schema", "").encode()
    schema = bytearray(b64decode(stored))
    if not schema.startswith(b"\xff" * 4):
        return source
    root = _follow(schema, _slot(schema, _follow(schema, 8), _HEADER))
    views = [
        at for at in _types(schema, _slot(schema, root, _FIELDS)) if schema[at] in _PLAIN_TYPES
    ]
    if not views:
        return source
    for at in views:
        schema[at] = _PLAIN_TYPES[schema[at]]
    content = source if isinstance(source, bytes) else source.read_bytes()
    return content.replace(stored, b64encode(schema))


def _types(schema: bytearray, fields: int) -> Iterator[int]:
    """Yield where each of a vector's fields, and each field within them, has its type."""
    if fields:
        vector = _follow(schema, fields)
        for index in range(unpack_from("<I", schema, vector)[0]):
            field = _follow(schema, vector + 4 + 4 * index)
            yield _slot(schema, field, _TYPE)
            yield from _types(schema, _slot(schema, field, _CHILDREN))


def _follow(schema: bytearray, at: int) -> int:
    return int(at + unpack_from("<I", schema, at)[0])


def _slot(schema: bytearray, table: int, slot: int) -> int:
    """Return where a table holds a value, or 0 if it has none."""
    layout = table - unpack_from("<i", schema, table)[0]
    if 4 + 2 * slot >= unpack_from("<H", schema, layout)[0]:
        return 0
    offset = unpack_from("<H", schema, layout + 4 + 2 * slot)[0]
    return int(offset and table + offset)
