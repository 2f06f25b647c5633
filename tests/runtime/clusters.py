"""A real Dask scheduler and workers, as processes that listen on loopback only."""

import json
import os
import subprocess
import sys
import time

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


class Cluster:
    """Started by `dask scheduler` and `dask worker`, as the docs say. Ends its own processes."""

    def __init__(self, directory, n_workers=0, protocol="tcp"):
        self.directory, self.protocol, self.n_workers = directory, protocol, n_workers
        self.processes = []

    def __enter__(self):
        self.directory.mkdir(exist_ok=True)
        announcement = self.directory / "scheduler.json"
        try:
            self.scheduler = self._start("scheduler", "--port=0", "--scheduler-file", announcement)
            wait_until(lambda: announcement.exists() and announcement.read_text().endswith("}"))
            self.url = json.loads(announcement.read_text())["address"]
            self.workers = [self.add_worker() for _ in range(self.n_workers)]
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()

    def add_worker(self):
        options = ["--nthreads=1", "--no-nanny", "--local-directory", self.directory]
        worker = self._start("worker", self.url, *options)
        log = self.directory / f"{len(self.processes) - 1}.log"
        wait_until(lambda: "Registered to" in log.read_text())
        return worker

    def _start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK, "--protocol", self.protocol]
        # Workers import the tests' task functions as this process does.
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        with (self.directory / f"{len(self.processes)}.log").open("w") as log:
            process = subprocess.Popen(command, cwd=self.directory, env=environment, stderr=log)
        self.processes.append(process)
        return process
