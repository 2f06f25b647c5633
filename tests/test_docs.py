"""Run the examples of the README and the docs, and check the site that is built from them.

Examples run page by page, in order, in a folder of samples. A page's ```python fences share one
namespace, and its ```sh fences must all succeed. Examples that cannot run here are fenced as
```console or ```text.
"""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import topicdrift as td
from tests.speeches import COLUMNS, speeches
from tests.test_public import NAMES, members
from topicdrift.cli import COMMANDS, main

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^( *)```(\w*)[^\n]*\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
# .ci/run covers setting up; run from here, `make test` would start this suite again.
SET_UP = re.compile(r"^\s*(make|git clone|(\S*python\S* -m )?(\S*pip install|venv))\b", re.M)


def fences(page):
    """Yield (first line number, language, code) for each fence."""
    text = page.read_text(encoding="utf-8")
    for match in FENCE.finditer(text):
        yield text.count("\n", 0, match.start(3)) + 1, match[2], textwrap.dedent(match[3])


def runnable(page):
    return [
        (line, language, code)
        for line, language, code in fences(page)
        if language == "python" or (language == "sh" and not SET_UP.search(code))
    ]


def edges(rng):
    """Three communities of twenty nodes, over four years."""
    community = np.arange(60) // 20
    density = np.where(community[:, None] == community, 0.4, 0.02)
    rows = [
        (f"n{source}", f"n{target}", year)
        for year in range(2020, 2024)
        for source, target in np.argwhere(np.triu(rng.random(density.shape) < density, 1))
    ]
    return pl.DataFrame(rows, ["source", "target", "year"], orient="row")


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("samples"), np.random.default_rng(0)
    speeches(range(2000, 2014), rng).write_csv(folder / "speeches.csv")
    speeches([2014], rng).write_csv(folder / "new.csv")
    answers = speeches([2020], np.random.default_rng(1))
    answers.select(respondent="id", region="party", answer="text").write_excel(
        folder / "survey.xlsx"
    )
    edges(rng).write_csv(folder / "edges.tsv", separator="\t")
    model = td.TopicEvolution(period="year")
    model.fit(folder / "speeches.csv", **COLUMNS)
    model.save(folder / "model")
    return folder


@pytest.mark.parametrize("page", [p for p in PAGES if runnable(p)], ids=lambda page: page.name)
def test_examples_run(page, samples, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(samples, tmp_path / "work"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    namespace = {"__name__": "example"}
    for line, language, code in runnable(page):
        if language == "python":
            exec(compile("\n" * (line - 1) + code, page, "exec"), namespace)
        else:
            done = subprocess.run(["bash", "-ec", code], capture_output=True, text=True)
            assert done.returncode == 0, f"{page.name}:{line}\n{code}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_example_escapes_under_another_name(page):
    assert not {language for _, language, _ in fences(page)} & {"py", "python3", "bash", "shell"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The build is strict, so it also checks every link and anchor."""
    folder = tmp_path_factory.mktemp("site")
    subprocess.run([sys.executable, ROOT / "docs" / "build_site.py", folder], check=True)
    return folder


def test_the_python_reference_has_every_public_name(site):
    page = (site / "docs" / "api.html").read_text(encoding="utf-8")
    public = {
        f"{module}.{name}.{key}".rstrip(".")
        for module, name in NAMES
        for key in ["", *members(module, name)]
    }
    assert set(re.findall(r'<h\d id="(topicdrift\.[\w.]+)"', page)) == public


@pytest.mark.parametrize("name", COMMANDS)
def test_the_command_reference_has_every_command_and_flag(site, name, capsys):
    page = (site / "docs" / "commands.html").read_text(encoding="utf-8")
    section = page.split(f'<h2 id="topicdrift-{name}">')[1].split("<h2")[0]
    assert main([name, "--help"]) == 0
    flag = re.compile(r"--[a-z][a-z0-9-]*")
    assert set(flag.findall(capsys.readouterr().out)) <= set(flag.findall(section))
    assert f"topicdrift {name} {name}" not in section


def test_the_navigation_has_every_page(site):
    home = (site / "index.html").read_text(encoding="utf-8")
    listed = re.findall(r'<a href="(?:\./)?([^"#]+)" class="md-nav__link', home)
    pages = {page.relative_to(site).as_posix() for page in site.rglob("*.html")}
    assert pages - set(listed) == {"404.html"}


def test_the_site_loads_nothing_from_the_network(site):
    remote = re.compile(r"""<(?:link|script|img|iframe)\b[^>]*(?:href|src)=["']?(?:https?:)?//""")
    pages = site.rglob("*.html")
    assert [page.name for page in pages if remote.search(page.read_text(encoding="utf-8"))] == []
