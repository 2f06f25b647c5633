"""The seconds that each stage takes, measured by its caller."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

Timings = dict[str, float]


@contextmanager
def timed(timings: Timings, stage: str) -> Iterator[None]:
    """Add the seconds spent inside to `timings[stage]`."""
    began = perf_counter()
    yield
    timings[stage] = timings.get(stage, 0.0) + perf_counter() - began
