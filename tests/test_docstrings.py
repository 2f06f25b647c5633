"""Every public name has a numpydoc docstring, whose example runs."""

import doctest
import inspect
from contextlib import chdir
from copy import copy
from functools import cache
from importlib import import_module
from tempfile import TemporaryDirectory

import pytest
from numpydoc.validate import validate

import topicdrift as td
from tests.test_public import NAMES, members
from topicdrift.report.charts.chart import Chart

SUMMARY = {"GL08", "SS01", "SS02", "SS03", "SS06"}
CHECKS = {
    *SUMMARY,
    *("GL06", "GL07"),  # Sections are known, and in order.
    *("PR01", "PR02", "PR03", "PR04", "PR07", "PR10"),  # Each parameter: in order, type, meaning.
    *("RT01", "RT03"),  # What is returned.
    "EX01",
}
PUBLIC = [
    pytest.param(module, name, key, id=f"{name}.{key}".rstrip("."))
    for module, name in NAMES
    for key in members(module, name)
]


def run_example(public, names):
    """Run the example of `public` in an empty folder, and return the names that it leaves."""
    example = doctest.DocTestParser().get_doctest(
        inspect.getdoc(public), names, public.__qualname__, None, 0
    )
    assert example.examples
    report = []
    with TemporaryDirectory() as folder, chdir(folder):
        outcome = doctest.DocTestRunner(verbose=False).run(
            example, out=report.append, clear_globs=False
        )
    assert not outcome.failed, "".join(report)
    return example.globs


@cache
def names_from(public):
    return run_example(public, {})


@pytest.mark.parametrize(("module", "name", "key"), PUBLIC)
def test_the_docstring_is_complete(module, name, key):
    checks = CHECKS if callable(members(module, name)[key]) else SUMMARY
    errors = validate(f"{module}.{name}.{key}".rstrip("."))["errors"]
    assert [message for code, message in errors if code in checks] == []


@pytest.mark.parametrize(("module", "name", "key"), PUBLIC)
def test_the_example_runs(module, name, key):
    """A method's example goes on from its class's, with its own copy of the model."""
    names = names_from(getattr(import_module(module), name))
    member = members(module, name)[key]
    if key and callable(member):
        run_example(member, names | {"model": copy(names["model"])})


def test_a_charts_save_is_documented_too():
    errors = validate("topicdrift.report.charts.chart.Chart.save")["errors"]
    assert [message for code, message in errors if code in CHECKS] == []
    run_example(Chart.save, dict(names_from(td.TopicEvolution)))
