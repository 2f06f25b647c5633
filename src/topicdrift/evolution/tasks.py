"""Where a stage's tasks run and write, and how they are seeded."""

from dataclasses import dataclass
from pathlib import Path

from topicdrift.runtime.seeds import derive
from topicdrift.runtime.tasks import Workers


@dataclass(frozen=True)
class Tasks:
    """A task whose file is already in `directory` is skipped, which is how a fit resumes."""

    workers: Workers
    directory: Path
    root_seed: int
    seed_path: tuple[int, ...] = ()

    def for_step(self, key: int) -> "Tasks":
        """Give the step that begins in period `key` a directory and seeds of its own."""
        directory = self.directory / f"step{key}"
        return Tasks(self.workers, directory, self.root_seed, (*self.seed_path, key))

    def seed(self, *path: int | str) -> int:
        """Return one task's seed. Words in `path` are hashed, so renaming one changes results."""
        return derive(self.root_seed, *self.seed_path, *path)
