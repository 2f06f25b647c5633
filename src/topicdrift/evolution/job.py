"""What every stage of one step of fitting works with."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

from topicdrift.evolution.stored.settings import Settings
from topicdrift.runtime.seeds import derive
from topicdrift.runtime.tasks import Workers


@dataclass(frozen=True)
class Job:
    """A task whose file is already in `directory` is not run again, which is how a fit resumes."""

    settings: Settings
    local_model: Any  # None, a name or an estimator
    matcher: str
    workers: Workers
    directory: Path
    n_words: int
    first_key: int
    timings: dict[str, float]

    def seed(self, *path: int | str) -> int:
        """Return the seed of one piece of this step's work."""
        return derive(self.settings.seed, self.first_key, *path)


@contextmanager
def stage(timings: dict[str, float], name: str) -> Iterator[None]:
    """Add the seconds spent inside to `timings[name]`."""
    began = perf_counter()
    yield
    timings[name] = timings.get(name, 0.0) + perf_counter() - began
