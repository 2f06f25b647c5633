"""Fail at the n-th step that changes the disk, as a kill, Ctrl-C or a full disk would."""

import errno
import math
import os
import shutil
import signal
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np

KINDS = ["kill", "interrupt", "full disk"]
_WRITES = [(np, "savez"), (shutil, "copyfile"), (Path, "write_text"), (Path, "write_bytes")]
_OTHERS = [(os, name) for name in ("mkdir", "link", "fsync", "replace", "rename")]
_REMOVALS = [(os, "unlink"), (os, "rmdir")]


class Fault:
    """Counts steps. A disk that has filled stays full, though files can still be removed."""

    def __init__(self, kind, step, watcher):
        self.kind, self.step, self.steps = kind, step, 0
        self._watcher, self._watching = watcher, False
        self._lock = threading.Lock()

    @property
    def happened(self):
        return self.steps > self.step

    def wrap(self, real, *, tears=False, frees=False):
        def faulty(*arguments, **keywords):
            if self._watching:
                return real(*arguments, **keywords)
            if self._watcher:
                self._watching = True
                self._watcher()
                self._watching = False
            with self._lock:
                number, self.steps = self.steps, self.steps + 1
            full = self.kind == "full disk"
            if not (number >= self.step and not frees if full else number == self.step):
                return real(*arguments, **keywords)
            if tears:
                real(*arguments, **keywords)
                _tear(arguments[1] if real.__name__ == "copyfile" else arguments[0])
            if self.kind == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) if full else KeyboardInterrupt

        return faulty


def _tear(file):
    if hasattr(file, "truncate"):
        file.truncate(file.tell() // 2)
    else:
        os.truncate(file, Path(file).stat().st_size // 2)


@contextmanager
def failing(kind=None, step=math.inf, watcher=None):
    """Yield a Fault that strikes at `step`, from 0. A write that it strikes is left half done.

    `watcher` is called before each step of a single thread; its own steps do not count.
    """
    fault = Fault(kind, step, watcher)
    with ExitStack() as stack:
        for target in _WRITES + _OTHERS + _REMOVALS:
            faulty = fault.wrap(
                getattr(*target), tears=target in _WRITES, frees=target in _REMOVALS
            )
            stack.enter_context(patch.object(*target, faulty))
        yield fault


def struck(kind, step, action):
    """Run `action` with a fault at `step`. Say whether it got that far."""
    if kind == "kill":
        return _struck_in_child(step, action)
    with failing(kind, step) as fault:
        try:
            action()
        except KeyboardInterrupt:
            assert kind == "interrupt"
        except ValueError as error:
            assert kind == "full disk" and "No space left" in str(error)
    return fault.happened


def _struck_in_child(step, action):
    child = os.fork()
    if child == 0:
        status = 1
        try:
            with failing("kill", step):
                action()
            status = 0
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return status != 0
