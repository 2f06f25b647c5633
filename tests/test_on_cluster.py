"""Whole fits on a real scheduler and worker processes say exactly what threads say."""

import os
import signal
import subprocess
import sys
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from threading import Lock

import numpy as np
import pytest
from distributed import Client

import topicdrift as td
from tests.embedded import Encoder, answers
from tests.runtime.clusters import Cluster
from tests.speeches import COLUMNS, FLAGS, exports, speeches
from tests.static.corpora import planted
from topicdrift.runtime.cluster import connect


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster"), n_workers=2) as running:
        yield running


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("input"), np.random.default_rng(0)
    speeches(range(2004, 2010), rng).write_csv(folder / "first.csv")
    speeches([2010], rng).write_csv(folder / "next.csv")
    return folder / "first.csv", folder / "next.csv"


def results(files, **settings):
    model = td.TopicEvolution(period="year", **settings).fit(files[0], **COLUMNS)
    fitted = exports(model)
    return fitted, model.transform(files[1]).tolist(), exports(model.partial_fit(files[1]))


@pytest.mark.parametrize("preset", ["auto", "paper"])
def test_a_users_executor_gives_the_results_of_threads(cluster, files, preset):
    expected = results(files, preset=preset)
    with Client(cluster.url, set_as_default=False) as client:
        assert results(files, preset=preset, executor=client.get_executor()) == expected
        executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert all(executed.values())


def test_a_cluster_reads_vectors_that_an_encoder_here_has_made(cluster):
    def mixtures(**settings):
        encoder = Encoder()
        encoder.lock = Lock()  # which cannot be sent to a worker
        model = td.TopicEvolution(embeddings=encoder, **settings).fit(answers()["text"].to_list())
        return model.documents(mixtures=True)

    with Client(cluster.url, set_as_default=False) as client:
        assert mixtures(executor=client.get_executor()).equals(mixtures())


@pytest.mark.parametrize("method", ["asynchronous", "hierarchical", "dcm"])
def test_distributed_lda_gives_the_results_of_threads(cluster, method):
    counts = planted(60, (0.2,) * 3, n_words=40, length=30)[0]
    shards = None if method == "asynchronous" else np.arange(60) % 4

    def fit(executor):
        model = td.LDA(3, method=method, n_iter=3, n_shards=3, init="random", executor=executor)
        return model.fit_transform(counts, shards=shards), model.components_, model.log_likelihood_

    expected = fit(None)
    with Client(cluster.url, set_as_default=False) as client, Twice(2) as repeating:
        np.testing.assert_equal(fit(client.get_executor()), expected)
        np.testing.assert_equal(fit(repeating), expected)


def test_the_scheduler_flag_gives_the_results_of_threads(cluster, files, tmp_path):
    def topicdrift(*arguments):
        command = [sys.executable, "-m", "topicdrift", *arguments, "--scheduler", cluster.url]
        subprocess.run(command, cwd=tmp_path, check=True, timeout=300)

    topicdrift("fit", files[0], "--out", "model", "--period=year", *FLAGS)
    topicdrift("update", "model", files[1])
    assert exports(td.load(tmp_path / "model")) == results(files)[2]


def test_workers_that_cannot_see_the_work_stop_a_fit_at_once(cluster, files, tmp_path, monkeypatch):
    if not Path("/proc/self/cwd").exists():
        pytest.skip("needs /proc")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", "/proc/self/cwd")  # Another directory in each process.
    with Client(cluster.url, set_as_default=False) as client:
        model = td.TopicEvolution(executor=client.get_executor())
        with pytest.raises(td.TopicdriftError, match="cannot see"):
            model.fit(files[0], **COLUMNS)


class Twice(ThreadPoolExecutor):
    def submit(self, function, *arguments):
        return super().submit(lambda: [function(*arguments) for _ in range(2)][-1])


@pytest.mark.parametrize("preset", ["auto", "paper"])
def test_any_task_may_run_again_as_it_does_when_its_worker_dies(files, preset):
    with Twice(2) as executor:
        assert results(files, preset=preset, executor=executor) == results(files, preset=preset)


class Fatal(Executor):
    """The worker that first finishes the `victim`-th task is killed before it can report."""

    def __init__(self, executor, victim, marker):
        self.executor, self.victim, self.marker, self.submitted = executor, victim, marker, 0

    def submit(self, function, *arguments):
        self.submitted += 1
        marker = self.marker if self.submitted == self.victim else None

        def task():
            result = function(*arguments)
            if marker and not marker.exists():
                marker.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return result

        return self.executor.submit(task)


def test_a_worker_killed_in_mid_run_changes_nothing(cluster, files, tmp_path):
    def fit(executor):
        return exports(td.TopicEvolution(period="year", executor=executor).fit(files[0], **COLUMNS))

    with connect(cluster.url, tmp_path) as executor:
        counting = Fatal(executor, None, None)
        fit(counting)
        try:
            assert fit(Fatal(executor, counting.submitted // 2, tmp_path / "killed")) == fit(None)
            assert [worker.poll() for worker in cluster.workers].count(-signal.SIGKILL) == 1
        finally:
            cluster.workers.append(cluster.add_worker())
