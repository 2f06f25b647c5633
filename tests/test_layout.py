"""A folder imports only from those above it, so each can be read without those below."""

import ast
from pathlib import Path

import pytest

import topicdrift

PACKAGE = Path(topicdrift.__file__).parent
LAYERS = [
    "runtime",
    "store",
    "corpus",
    "static",
    "matching",
    "evolution",
    "graph",
    "analysis",
    "report",
    "model",
    "cli",
]


def imported_modules(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{file} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_every_folder_has_a_place():
    tops = {
        file.relative_to(PACKAGE).parts[0].removesuffix(".py") for file in PACKAGE.rglob("*.py")
    }
    assert tops - {"__init__", "__main__"} <= set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_folder_imports_only_from_those_above_it(layer):
    allowed = {*LAYERS[: LAYERS.index(layer) + 1], "__version__"}
    upward = [
        f"{file.relative_to(PACKAGE)} imports {module}"
        for file in [*PACKAGE.glob(f"{layer}/**/*.py"), *PACKAGE.glob(f"{layer}.py")]
        for module in imported_modules(file)
        if module.startswith("topicdrift.") and module.split(".")[1] not in allowed
    ]
    assert not upward
