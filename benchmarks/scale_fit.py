"""One fit of benchmarks/scale.py, from text to a saved model, with every task metered.

It runs in a process of its own, so that the peak memory is the fit's. Needs Linux.
"""

import json
import pickle
import re
import sys
from concurrent.futures import Future
from pathlib import Path
from time import perf_counter
from unittest.mock import patch

from topicdrift import TopicEvolution
from topicdrift.runtime.tasks import Workers


class Meter:
    """Records the tasks of each call of `Workers.map`, and how long the caller waited for them."""

    def __init__(self):
        self.batches = []  # For each task: seconds, bytes of messages, bytes of files.
        self.waited = 0.0

    def patches(self):
        real_map, real_result = Workers.map, Future.result

        def metered_map(workers, function, jobs, label=None):
            batch = []
            self.batches.append(batch)
            return real_map(workers, lambda *job: _metered(function, job, batch), jobs, label)

        def metered_result(future, timeout=None):
            began = perf_counter()
            result = real_result(future, timeout)
            self.waited += perf_counter() - began
            return result

        return patch.object(Workers, "map", metered_map), patch.object(
            Future, "result", metered_result
        )


def _metered(function, job, batch):
    began, files = perf_counter(), _file_bytes()
    result = function(*job)
    seconds, files = perf_counter() - began, _file_bytes() - files
    batch.append((seconds, _message_bytes((job, result)), files))
    return result


def _message_bytes(value):
    buffers = []
    head = pickle.dumps(value, 5, buffer_callback=buffers.append)
    return len(head) + sum(memoryview(buffer).nbytes for buffer in buffers)


def _file_bytes():
    return sum(map(int, re.findall(r"[rw]char: (\d+)", Path("/proc/thread-self/io").read_text())))


def main(text, folder, settings):
    meter = Meter()
    mapping, waiting = meter.patches()
    with mapping, waiting:
        began = perf_counter()
        model = TopicEvolution(period="month", **json.loads(settings))
        model.fit(text, text="text", time="date", group="group", id="id", folder=folder)
        serial = perf_counter() - began - meter.waited
    peak = int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) * 1024
    print(json.dumps({"peak": peak, "serial": serial, "batches": meter.batches}))


if __name__ == "__main__":
    main(*sys.argv[1:])
