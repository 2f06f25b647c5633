"""Join consecutive items until they are large enough to be worked on together."""

from collections.abc import Mapping
from typing import TypeVar

_Item = TypeVar("_Item")


def bundles(sizes: Mapping[_Item, float], least: float) -> list[list[_Item]]:
    """Join items in order until each bundle has `least`; a thin remainder joins the last one."""
    full: list[list[_Item]] = []
    filling: list[_Item] = []
    held = 0.0
    for item, size in sizes.items():
        filling.append(item)
        held += size
        if held >= least:
            full.append(filling)
            filling, held = [], 0.0
    return [*full[:-1], full[-1] + filling] if full else [filling]
