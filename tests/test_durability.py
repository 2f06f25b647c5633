"""Kill, Ctrl-C and a full disk during a whole fit or update. tests/store has the commit alone."""

import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import topicdrift as td
from tests.speeches import COLUMNS, FLAGS, exports, speeches
from tests.store.faults import failing, struck
from topicdrift.store.folder import open_folder

# The command line, which freezes itself once it has written three files of work.
FREEZING = """
import itertools, os, signal, numpy, topicdrift.cli
signal.signal(signal.SIGINT, signal.default_int_handler)
real, calls = numpy.savez, itertools.count()
def savez(*arguments, **keywords):
    if next(calls) == 3:
        os.kill(os.getpid(), signal.SIGSTOP)
    real(*arguments, **keywords)
numpy.savez = savez
raise SystemExit(topicdrift.cli.main())
"""
FREEZING_EARLY = """
import os, signal, topicdrift.cli, topicdrift.corpus.build.ingest as ingest
ingest.plan_rows = lambda *arguments: os.kill(os.getpid(), signal.SIGSTOP)
raise SystemExit(topicdrift.cli.main())
"""


class Inline(Executor):
    """Runs each task at once, so that write steps come in one order."""

    def submit(self, function, *arguments):
        future = Future()
        future.set_result(function(*arguments))
        return future


@dataclass
class Scenario:
    """A fit into nothing, or an update of the model in `before`."""

    preset: str
    data: Path
    before: Path | None
    old: list | None = None
    new: list | None = None

    def prepared(self, folder):
        return shutil.copytree(self.before, folder) if self.before else folder

    def run(self, folder):
        if self.before:
            model = td.load(folder).set_params(executor=Inline())
            return model.partial_fit(self.data, folder=folder)
        model = td.TopicEvolution(period="year", preset=self.preset, executor=Inline())
        return model.fit(self.data, folder=folder, overwrite=True, **COLUMNS)

    def arguments(self, folder):
        if self.before:
            return ["update", folder, self.data]
        return [
            "fit",
            self.data,
            "--out",
            folder,
            "--period=year",
            f"--preset={self.preset}",
            *FLAGS,
        ]

    def state(self, folder):
        """Say which model the folder holds, after checking every part of it."""
        if not (folder / "manifest.json").exists():
            assert self.old is None
            return "old"
        snapshot = open_folder(folder)
        assert all(snapshot.path(name) for name in snapshot.names())
        held = exports(td.load(folder))
        assert held in (self.old, self.new)
        return "new" if held == self.new else "old"


@pytest.fixture(scope="module")
def scenarios(tmp_path_factory):
    root, rng = tmp_path_factory.mktemp("durability"), np.random.default_rng(0)
    speeches(range(2005, 2008), rng).write_csv(root / "first.csv")
    speeches(range(2007, 2009), rng).tail(90).drop("id").with_row_index("id").write_csv(
        root / "next.csv"
    )
    made = {}
    for preset in ("auto", "paper"):
        fit = made["fit", preset] = Scenario(preset, root / "first.csv", None)
        fit.new = exports(fit.run(root / preset))
        update = made["update", preset] = Scenario(
            preset, root / "next.csv", root / preset, fit.new
        )
        update.new = exports(update.run(update.prepared(root / f"{preset}-updated")))
        assert update.new != update.old
    return made


@pytest.fixture(params=["fit", "update"])
def verb(request):
    return request.param


def spread(steps, number):
    return np.unique(np.linspace(0, steps - 1, number).astype(int)).tolist()


@pytest.mark.parametrize("preset", ["auto", "paper"])
def test_a_kill_at_each_step_leaves_a_whole_model_and_resumes(scenarios, verb, preset, tmp_path):
    """A kill leaves the disk as it is at that moment, so one run's copies stand for every kill."""
    scenario, moments = scenarios[verb, preset], []
    folder = scenario.prepared(tmp_path / "model")

    def keep_moment():
        moments.append(tmp_path / str(len(moments)))
        if folder.exists():
            shutil.copytree(folder, moments[-1])

    with failing(watcher=keep_moment):
        scenario.run(folder)
    manifests = {}  # Folders with one manifest and whole parts hold one model.
    for moment in moments:
        if (moment / "manifest.json").exists():
            snapshot = open_folder(moment)
            assert all(snapshot.path(name) for name in snapshot.names())
            manifests.setdefault(snapshot.ancestors, moment)
    states = [scenario.state(moment) for moment in manifests.values()]
    assert states == (["old", "new"] if scenario.before else ["new"])
    for at in spread(len(moments), 9):
        scenario.run(moments[at])
        assert scenario.state(moments[at]) == "new", f"resumed from step {at}"


@pytest.mark.parametrize("kind", ["interrupt", "full disk"])
def test_a_failure_leaves_a_whole_model_and_the_next_try_works(scenarios, verb, kind, tmp_path):
    scenario = scenarios[verb, "auto"]
    counted = scenario.prepared(tmp_path / "counted")
    with failing() as whole_run:
        scenario.run(counted)
    for step in spread(whole_run.steps, 7):
        folder = scenario.prepared(tmp_path / str(step))
        assert struck(kind, step, lambda folder=folder: scenario.run(folder))
        if scenario.state(folder) == "old":
            scenario.run(folder)
        assert scenario.state(folder) == "new"


def test_a_resumed_fit_does_not_repeat_finished_work(scenarios, tmp_path, monkeypatch):
    scenario, written, real = scenarios["fit", "auto"], [], np.savez
    monkeypatch.setattr(np, "savez", lambda *a, **k: written.append(1) or real(*a, **k))
    scenario.run(tmp_path / "whole")
    in_all = len(written)
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(
            "topicdrift.store.folder.sync", lambda _: signal.default_int_handler(0, None)
        )
        scenario.run(tmp_path / "resumed")
    written.clear()
    scenario.run(tmp_path / "resumed")
    assert len(written) < in_all / 2
    assert scenario.state(tmp_path / "resumed") == "new"


def test_work_on_other_input_is_not_resumed(scenarios, tmp_path):
    scenario = scenarios["fit", "auto"]
    data = shutil.copy(scenarios["update", "auto"].data, tmp_path / "input.csv")
    changing = Scenario("auto", data, None)
    assert struck("interrupt", 60, lambda: changing.run(tmp_path / "model"))
    shutil.copyfile(scenario.data, data)
    assert exports(changing.run(tmp_path / "model")) == scenario.new


@contextmanager
def frozen(arguments, script=FREEZING):
    command = [sys.executable, "-c", script, *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1]), process.stderr.read()
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT], ids=lambda stop: stop.name)
def test_a_real_writer_excludes_others_until_a_signal_stops_it(
    scenarios, verb, stop, tmp_path, caplog
):
    scenario = scenarios[verb, "auto"]
    folder = scenario.prepared(tmp_path / "model")
    with frozen(scenario.arguments(folder)) as writer:
        with pytest.raises(td.TopicdriftError, match="Another process is writing"):
            scenario.run(folder)
        assert scenario.state(folder) == "old"
        writer.send_signal(stop)
        writer.send_signal(signal.SIGCONT)
        assert "Traceback" not in writer.communicate(timeout=120)[1]
        assert writer.returncode != 0
    assert scenario.state(folder) == "old"
    scenario.run(folder)
    assert scenario.state(folder) == "new"


def test_a_kill_leaves_no_text_in_a_model_without_excerpts(scenarios, tmp_path, monkeypatch):
    def holding(root):
        files = (file for file in root.rglob("*") if file.is_file())
        return [file for file in files if b"the hour is late" in file.read_bytes()]

    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    folder, later = tmp_path / "model", tmp_path / "later.csv"
    td.TopicEvolution(excerpts=False).fit(scenarios["fit", "auto"].data, folder=folder, **COLUMNS)
    table = pl.read_csv(scenarios["update", "auto"].data)
    table.with_columns(pl.col(COLUMNS["text"]) + " the hour is late").write_csv(later)
    with frozen(["update", folder, later], FREEZING_EARLY):
        assert holding(temporary) and not holding(folder)
    td.load(folder).partial_fit(later, folder=folder)
    assert not holding(temporary) and not holding(folder)


def test_the_system_refusing_a_write_gives_one_plain_message(scenarios, verb, tmp_path):
    scenario = scenarios[verb, "auto"]
    folder = scenario.prepared(tmp_path / "model")
    limited = [
        "bash",
        "-c",
        'ulimit -f 2; exec "$@"',
        "-",
        sys.executable,
        "-B",
        "-m",
        "topicdrift",
    ]
    done = subprocess.run([*limited, *scenario.arguments(folder)], capture_output=True, text=True)
    assert done.returncode == 2 and "Traceback" not in done.stderr, done.stderr
    assert "File too large" in done.stderr
    assert scenario.state(folder) == "old"


def test_a_reader_keeps_its_model_through_an_update(scenarios, tmp_path):
    scenario = scenarios["update", "auto"]
    folder = scenario.prepared(tmp_path / "model")
    reader = td.load(folder)
    scenario.run(folder)
    assert exports(reader) == scenario.old
    with pytest.raises(td.TopicdriftError, match="changed since"):
        reader.save(folder)
    assert scenario.state(folder) == "new"


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the limit")
def test_a_figure_that_cannot_be_drawn_costs_no_result(scenarios, tmp_path):
    limited = [
        "bash",
        "-c",
        'ulimit -v 8000000; exec "$@"',
        "-",
        sys.executable,
        "-m",
        "topicdrift",
    ]
    outputs = ["--out", tmp_path / "a.csv", "--figure", tmp_path / "a.svg"]
    command = [*limited, "trends", scenarios["update", "auto"].before, "2005", "2007", *outputs]
    few_threads = os.environ | dict.fromkeys(["POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS"], "2")
    done = subprocess.run(command, capture_output=True, text=True, env=few_threads)
    assert done.returncode == 2 and "ulimit -v" in done.stderr, done.stderr
    assert done.stdout and (tmp_path / "a.csv").exists()
