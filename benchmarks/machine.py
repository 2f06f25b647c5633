"""Say what a benchmark ran on, since seconds mean nothing without it."""

import platform
from importlib.metadata import version
from pathlib import Path

from topicdrift.runtime.tasks import thread_count


def describe(*packages: str) -> str:
    """Name the processor, Python, and the versions of topicdrift and of `packages`."""
    names = ("topicdrift", "numba", "numpy", *packages)
    versions = ", ".join(f"{name} {version(name)}" for name in names)
    system = f"{platform.system()}, Python {platform.python_version()}"
    return f"{_processor()}, {thread_count(-1)} cores, {system}; {versions}"


def _processor() -> str:
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text().splitlines() if listing.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(models, platform.processor() or platform.machine())
