from types import SimpleNamespace

import pytest

from tests.analysis.corpora import fitted_model
from topicdrift.cli import main


@pytest.fixture
def run(capsys, caplog, monkeypatch, tmp_path):
    """Run a command in an empty folder, 80 columns wide."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def run(*arguments, status=0):
        capsys.readouterr()
        caplog.clear()
        returned = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert returned == status, err
        return SimpleNamespace(out=out, err=err, notices=caplog.text)

    return run


@pytest.fixture
def folder(tmp_path):
    """A saved model that a test may change."""
    fitted_model().save(tmp_path / "model")
    return tmp_path / "model"
