"""The list of a first fit's kernels, and the helpers that compile them.

After a change to a kernel's arguments, renew the list with `python -m tests.runtime.test_ahead`.
"""

import gc
import json
import subprocess
import sys
from importlib.resources import files
from io import BytesIO

import polars as pl
import pytest
from numba import types
from numba.core.dispatcher import Dispatcher

import topicdrift as td
from topicdrift.runtime import ahead
from topicdrift.runtime.compile import on_miss


def fit():
    rows = pl.read_parquet(BytesIO((files("topicdrift") / "data/addresses.parquet").read_bytes()))
    texts = pl.col("text").str.extract_all(r"(?:\S+\s*){1,150}").list.head(5)
    rows = rows.select(texts, "year").explode("text")
    td.TopicEvolution(period=20, n_jobs=1).fit(rows, text="text", time="year")


def test_a_default_fit_uses_every_listed_kernel_with_the_listed_arguments():
    fit()
    listed = list(ahead.listed())
    assert len(listed) > 30
    assert [kernel for kernel, signature in listed if signature not in kernel.signatures] == []


@pytest.mark.parametrize(("n_threads", "n_helpers"), [(1, 0), (2, 1), (64, 3)])
def test_helpers_start_at_the_first_miss_and_end_with_the_fit(monkeypatch, n_threads, n_helpers):
    started, real = [], subprocess.Popen

    def waiting(command, **streams):
        started.append(real([sys.executable, "-c", "import time; time.sleep(99)"], **streams))
        return started[-1]

    monkeypatch.setattr(subprocess, "Popen", waiting)
    usual = gc.get_threshold()
    with ahead.compiling_ahead(n_threads):
        assert not started
        on_miss[-1]()
        on_miss[-1]()
        assert [helper.poll() for helper in started] == [None] * n_helpers
    assert None not in [helper.poll() for helper in started]
    assert not on_miss
    assert gc.get_threshold() == usual


def test_a_helper_compiles_its_part_of_the_list():
    subprocess.run([sys.executable, "-m", ahead.__name__, "0", "1000"], check=True)


def written(kind):
    if isinstance(kind, types.BaseNamedTuple):
        return {name_of(kind.instance_class): list(map(written, kind))}
    if isinstance(kind, types.BaseTuple):
        return list(map(written, kind))
    if isinstance(kind, types.Array):
        return f"{written(kind.dtype)} {kind.ndim} {kind.layout}" + " readonly" * (not kind.mutable)
    return "boolean" if kind == types.boolean else kind.name


def name_of(member):
    return f"{member.__module__.removeprefix('topicdrift.')}.{member.__name__}"


if __name__ == "__main__":
    used, compile_for = {}, Dispatcher._compile_for_args

    def noted(kernel, *arguments):
        used.setdefault(name_of(kernel), [written(kernel.typeof_pyval(one)) for one in arguments])
        return compile_for(kernel, *arguments)

    Dispatcher._compile_for_args = noted
    fit()
    lines = (f"{json.dumps(name)}: {json.dumps(arguments)}" for name, arguments in used.items())
    ahead.LISTED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
