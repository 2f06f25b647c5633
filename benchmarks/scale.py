"""Fit millions of planted documents from text on disk, and print Markdown tables.

    python benchmarks/scale.py --cache FOLDER [PART ...] [--quick]

Needs Linux, and the yardstick on PYTHONPATH. The inputs are written to FOLDER once (3 GB), and each
model is built there and then removed.
"""

import argparse
import heapq
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from types import SimpleNamespace

import numpy as np
from machine import describe
from printing import remark, table, target
from scale_inputs import Shape, ensure, spellings
from yardstick.scores import tracking

from topicdrift.evolution.stored.opening import open_model
from topicdrift.store.files import read_arrays

GB = 1e9
NETWORK = 1e9  # Bytes a second through the shared storage and the scheduler: 10 Gbit/s.
DISPATCH = 0.001  # Seconds that a Dask scheduler spends on a task.

WARM_UP = Shape(3_000, groups=2, words=1_000, topics=10)
FULL = {
    "small": Shape(300_000),
    "large": Shape(3_000_000),
    "long": Shape(200_000, periods=500, groups=1, words=50_000, drifting=False),
}
QUICK = {
    "small": WARM_UP,
    "large": Shape(30_000, groups=2, words=1_000, topics=10),
    "long": Shape(4_000, periods=50, groups=1, words=2_000, topics=10, drifting=False),
}
# Each part's input and threads.
PARTS = {
    "small": ("small", 2),
    "one-thread": ("small", 1),
    "large": ("large", 2),
    "long": ("long", 2),
}


@dataclass(frozen=True)
class Run:
    shape: Shape
    threads: int
    seconds: float
    peak: int
    serial: float  # Seconds in which the coordinating thread worked rather than waited.
    batches: list
    stages: dict
    size: tuple  # assigned documents, words, topics
    stored: int
    scores: dict


def run(shape, threads, cache, preset):
    settings = {"n_jobs": threads, "preset": preset}
    if not shape.drifting:  # This input tests the memory of a stated number of topics.
        settings["n_topics"] = shape.topics
    with tempfile.TemporaryDirectory(dir=cache) as folder:
        script = Path(__file__).with_name("scale_fit.py")
        command = [sys.executable, script, shape.text(cache), folder, json.dumps(settings)]
        environment = os.environ | {"POLARS_MAX_THREADS": str(threads)}
        began = perf_counter()
        output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
        seconds = perf_counter() - began
        fitted = open_model(folder)
        return Run(
            shape,
            threads,
            seconds,
            **json.loads(output),
            stages=fitted.timings,
            size=(fitted.cells().documents.sum(), fitted.catalog.n_words, fitted.n_topics),
            stored=sum(part.stat().st_size for part in Path(folder, "parts").iterdir()),
            scores=score(fitted, shape, cache) if shape.drifting else {},
        )


def score(fitted, shape, cache):
    column = {word: number for number, word in enumerate(spellings(shape.words))}
    columns = [column[word] for word in fitted.catalog.vocabulary]
    found = np.zeros((shape.periods, fitted.n_topics, shape.words))
    for period, topics in enumerate(found):
        topics[:, columns] = fitted.topic_word(period)
    return tracking(SimpleNamespace(**read_arrays(shape.truth(cache))), found, fitted.active)


def print_fits(runs):
    columns = ["Documents assigned", "Words", "Topics", "Periods", "Threads", "Seconds", "Peak GB"]
    rows = [
        (
            *(f"{n:,}" for n in (*r.size, r.shape.periods, r.threads, round(r.seconds))),
            *(f"{size / GB:.2f}" for size in (r.peak, r.stored)),
            *(f"{r.scores[name]:.3f}" if r.scores else "" for name in ("lineage", "events")),
        )
        for r in runs.values()
    ]
    table("From CSV text to a saved model", [*columns, "Model GB", "Lineage", "Events"], rows)


def print_stages(runs):
    stages = list(dict.fromkeys(stage for r in runs.values() for stage in r.stages))
    rows = [
        (
            f"{r.shape.documents:,}",
            r.shape.periods,
            r.threads,
            *(f"{r.stages.get(stage, 0):.1f}" for stage in stages),
            f"{r.seconds - sum(r.stages.values()):.1f}",
        )
        for r in runs.values()
    ]
    table("Seconds by stage", ["Documents", "Periods", "Threads", *stages, "start and save"], rows)


def targets(runs):
    small, alone, large, long = (runs.get(part) for part in PARTS)
    if large:
        yield target("Minutes on two threads", large.seconds / 60, 10, most=True)
        yield target("Peak GB", large.peak / GB, 3, most=True)
        yield target("Lineage", large.scores["lineage"], 0.95, most=False, form="{:.3f}")
    if large and small:
        yield target(
            "Time, for ten times the documents", large.seconds / small.seconds, 11, most=True
        )
        yield target("Memory, likewise", large.peak / small.peak, 2, most=True)
    if long:
        yield target(f"Peak GB with {long.shape.periods} periods", long.peak / GB, 4, most=True)
    if alone and small:
        yield target("Speed-up on two threads", alone.seconds / small.seconds, 1.7, most=False)


def makespan(durations, cores):
    """Give each task in turn to the core that is free first."""
    free = [0.0] * cores
    for seconds in durations:
        heapq.heapreplace(free, free[0] + seconds)
    return max(free)


def print_cluster_estimate(r):
    tasks = np.array([task for batch in r.batches for task in batch])
    work, messages, files = tasks.sum(axis=0)
    figures = [
        ("Serial seconds", f"{r.serial:.1f}"),
        ("Seconds in tasks", f"{work:.1f}"),
        ("Serial share", f"{r.serial / (r.serial + work):.1%}"),
        ("Tasks, and sets of them", f"{len(tasks):,} in {sum(map(bool, r.batches))}"),
        ("GB of arguments and results", f"{messages / GB:.2f}"),
        ("GB of files that tasks read and write", f"{files / GB:.2f}"),
    ]
    table(f"What a cluster would share: {r.shape.documents:,} documents", ["", "Measured"], figures)

    def rows():
        for cores in (2, 20, 200):
            rounds = [
                (makespan([task[0] for task in batch], cores), sum(sum(task[1:]) for task in batch))
                for batch in r.batches
            ]
            fixed = r.serial + DISPATCH * len(tasks)
            free = fixed + sum(seconds for seconds, _ in rounds)
            limited = fixed + sum(max(seconds, moved / NETWORK) for seconds, moved in rounds)
            yield cores, f"{r.serial + work / cores:.0f}", f"{free:.0f}", f"{limited:.0f}"

    columns = ["Cores", "Amdahl's law", "Tasks replayed", "Replayed, at 10 Gbit/s"]
    note = (
        "Replaying deals each set's measured tasks over the cores, and adds the serial seconds "
        "and 1 ms a task. In the last column a set also waits for its bytes to pass one link."
    )
    table("Estimated seconds on a cluster, not measured", columns, rows(), note)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; default: all")
    parser.add_argument("--cache", type=Path, required=True, help="the folder for the inputs")
    parser.add_argument("--preset", choices=["auto", "paper"], default="auto")
    parser.add_argument("--quick", action="store_true", help="tiny inputs, to check the script")
    parser.add_argument("--generate-only", action="store_true", help="write the inputs and stop")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"unknown parts: {', '.join(sorted(unknown))}")
    shapes = QUICK if options.quick else FULL
    plan = {part: (shapes[PARTS[part][0]], PARTS[part][1]) for part in options.parts or PARTS}
    for shape in [WARM_UP, *(shape for shape, _ in plan.values())]:
        ensure(shape, options.cache)
    if options.generate_only:
        return
    print(describe("polars"))
    run(WARM_UP, 1, options.cache, options.preset)  # Compile before any clock starts.
    runs = {}
    for part, (shape, threads) in plan.items():
        runs[part] = done = run(shape, threads, options.cache, options.preset)
        remark(f"{part}: {done.seconds:.0f} s, {done.peak / GB:.2f} GB, {done.scores}")
    print_fits(runs)
    print_stages(runs)
    table("Targets", ["", "Measured", "Target", "Met"], targets(runs))
    print_cluster_estimate(max(runs.values(), key=lambda r: (r.shape.documents, -r.threads)))


if __name__ == "__main__":
    main()
