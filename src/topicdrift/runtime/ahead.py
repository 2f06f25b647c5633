"""Compile a first fit's later kernels in other processes, while the fit compiles its first ones.

Numba compiles on one thread. So helpers work through `first_fit.json` from its end and fill the
disk cache, and the fit meets them half way. A helper that fails costs nothing but that gain.
"""

import gc
import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from threading import Lock
from typing import Any

from numba import types

from topicdrift.runtime.compile import on_miss

# The arguments of each kernel of a default fit, in the order of use. Its test writes it.
LISTED = Path(__file__).with_name("first_fit.json")
# It is used half way, where the fit and a helper would both spend seconds on it.
_SLOWEST = "static.kernels.cvb0.fold"
_MOST_HELPERS = 3  # each takes a quarter of a gigabyte
_SELDOM = 100_000  # allocations between searches for cycles, which slow the compiler by a tenth


@contextmanager
def compiling_ahead(n_threads: int) -> Iterator[None]:
    """Start a helper for each further thread as soon as any kernel has to be compiled."""
    n_helpers, first = min(n_threads - 1, _MOST_HELPERS), Lock()

    def start() -> None:
        if not first.acquire(blocking=False):
            return
        helpers.callback(gc.set_threshold, *(usual := gc.get_threshold()))
        gc.set_threshold(usual[0] and max(usual[0], _SELDOM))
        for number in range(n_helpers):
            command = [sys.executable, "-P", "-m", __name__, str(number), str(n_helpers)]
            quiet: Any = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            with suppress(OSError):
                helpers.callback(helpers.enter_context(subprocess.Popen(command, **quiet)).kill)

    with ExitStack() as helpers:
        if sys.executable and not getattr(sys, "frozen", False):
            on_miss.append(start)
            helpers.callback(on_miss.remove, start)
        yield


def listed() -> Iterator[tuple[Any, tuple[Any, ...]]]:
    """Yield each kernel with the types of its arguments: the slowest, and then from the last."""
    kernels = json.loads(LISTED.read_text(encoding="utf-8"))
    for name in dict.fromkeys([_SLOWEST, *reversed(kernels)]):
        yield _found(name), tuple(map(_type, kernels[name]))


def _found(name: str) -> Any:
    module, _, member = name.rpartition(".")
    return getattr(import_module(f"topicdrift.{module}"), member)


def _type(written: Any) -> Any:
    """Read a number's type, as "int64"; an array's, as "int64 2 C readonly"; or a tuple's."""
    if isinstance(written, list):
        return types.BaseTuple.from_types(list(map(_type, written)))
    if isinstance(written, dict):
        [(name, members)] = written.items()
        return types.BaseTuple.from_types(list(map(_type, members)), _found(name))
    name, *array = written.split()
    number = getattr(types, name)
    return types.Array(number, int(array[0]), array[1], "readonly" in array) if array else number


if __name__ == "__main__":
    gc.set_threshold(_SELDOM)
    own, among = map(int, sys.argv[1:])
    for at, (kernel, signature) in enumerate(listed()):
        if at % among == own:
            kernel.compile(signature)
