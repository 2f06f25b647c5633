import re
from importlib.metadata import version
from pathlib import Path

import pytest

from topicdrift.cli import COMMANDS

MANUAL = Path(__file__).parents[2] / "docs" / "commands.md"


def test_help_lists_every_command_and_version_prints(run):
    assert set(COMMANDS) <= set(run("--help").out.split())
    assert run("--version").out.strip() == version("topicdrift")


@pytest.mark.parametrize("name", COMMANDS)
def test_the_manual_has_every_flag(run, name):
    manual = MANUAL.read_text(encoding="utf-8")
    assert f"## {name}\n" in manual
    for flag in re.findall(r"--[a-z][a-z0-9-]+", run(name, "--help").out):
        assert flag in manual or flag.replace("--", "--no-") in manual
