"""Kernels' arithmetic, and their cache in fresh processes, on a copy of the runtime."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from topicdrift import runtime
from topicdrift.runtime.compile import kernel
from topicdrift.static.kernels.inner import inner

HEAD = "from topicdrift.runtime.compile import kernel\n"
CALLER = "from topicdrift.callee import value\n@kernel\ndef double():\n    return 2 * value()\n"


@pytest.fixture
def package(tmp_path):
    package = tmp_path / "topicdrift"
    shutil.copytree(Path(runtime.__file__).parent, package / "runtime")
    (package / "__init__.py").touch()
    (package / "caller.py").write_text(HEAD + CALLER)
    set_value(package, 1)
    return package


def set_value(package, value):
    (package / "callee.py").write_text(f"{HEAD}@kernel\ndef value():\n    return {value}\n")


def run(package, **variables):
    """Return the kernel's result, and how often compilation was announced."""
    command = [sys.executable, "-c", "from topicdrift.caller import double; print(double())"]
    environment = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA")} | variables
    done = subprocess.run(command, cwd=package.parent, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr
    return int(done.stdout), done.stderr.count(b"Compiling")


def test_kernels_are_cached_until_a_callee_in_another_file_changes(package):
    assert run(package) == (2, 1)
    assert run(package) == (2, 0)
    set_value(package, 21)
    assert run(package) == (42, 1)


def test_kernels_run_where_no_cache_can_be_written(package):
    blocked = package / "__pycache__"
    blocked.touch()  # A file in the directory's place stops root too.
    assert run(package, HOME=str(blocked), XDG_CACHE_HOME=str(blocked))[0] == 2


@kernel
def squares_and_their_sum(values, squares):
    total = np.float32(0)
    for at in range(len(values)):
        squares[at] = values[at] * values[at]
        total += squares[at]
    return total


@pytest.mark.parametrize("size", [16, 100])
def test_a_sum_is_the_same_wherever_its_arrays_lie(size):
    rng = np.random.default_rng(0)
    for values in rng.random((10, size), np.float32):
        memory, products = np.zeros(2 * size + 80, np.float32), set()
        for gap in range(80):
            left, right = memory[:size], memory[size + gap :][:size]
            left[:] = values
            assert squares_and_their_sum(left, right) == np.cumsum(values * values)[-1]
            products.add(inner(left, right))
        assert list(products) == [pytest.approx((values**3).sum(), rel=1e-5)]
