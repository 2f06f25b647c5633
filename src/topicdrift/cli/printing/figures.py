"""Estimates, intervals and q values as people read them."""

from collections.abc import Iterable
from math import floor, log10

LEVEL = 0.05  # of q, under which a result is pointed out
_NONE = "-"


def decimals_for(values: Iterable[float | None]) -> int:
    """Enough decimals to show three digits of the largest share, in points."""
    largest = max((abs(100 * value) for value in values if value), default=1)
    return min(max(2 - floor(log10(largest)), 0), 9)


def points(share: float | None, decimals: int) -> str:
    """A difference of shares in percentage points, with its sign."""
    return _NONE if share is None else f"{100 * share:+.{decimals}f}"


def interval(low: float | None, high: float | None, decimals: int) -> str:
    return _NONE if low is None else f"{points(low, decimals)} to {points(high, decimals)}"


def chance(value: float | None) -> str:
    """A p or q value."""
    return _NONE if value is None else "<.001" if value < 0.001 else f"{value:.3f}".lstrip("0")


def right_aligned(rows: list[list[str]]) -> list[str]:
    """Lines of equal length, with each column as wide as its widest entry."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.rjust, row, widths)) for row in rows]
