"""`LDA` beside other Gibbs samplers, and its sharded methods beside the serial one.

    python -m benchmarks.lda --data FOLDER

Seconds are CPU seconds on one thread, but for the part `threads`. `memory` needs Linux and glibc.
`throughput` takes about five minutes a corpus.
"""

import ctypes
from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.corpora.split import Split, count
from benchmarks.corpora.tables import DATED
from benchmarks.harness import (
    Clock,
    Row,
    command_line,
    cpu_timed,
    in_new_process,
    resident_bytes,
    start,
    table,
)
from benchmarks.rivals.samplers import SAMPLERS, tomotopy
from topicdrift import LDA

TIED = ("hierarchical", "dcm")


def thinned(counts: sparse.csr_matrix, tokens: int) -> sparse.csr_matrix:
    """Every nth document, so that about `tokens` remain."""
    return counts[:: max(1, round(counts.sum() / tokens))]


def perplexity(split: Split, topics: np.ndarray, tokens: int | None = None) -> float:
    """Score one set of topics on the held-out documents of all periods, or on some `tokens`."""
    held_out = sparse.vstack(split.held_out, format="csr")
    held_out = thinned(held_out, tokens) if tokens else held_out
    return replace(split, held_out=[held_out]).perplexity(lambda _: topics)


def fit(
    counts: sparse.csr_matrix, n_topics: int, sweeps: int, shards: Any = None, **settings: Any
) -> tuple[LDA, float]:
    model = LDA(n_topics, n_iter=sweeps, **{"n_jobs": 1} | settings)
    return cpu_timed(model.fit, counts, shards=shards)


def one_chain(counts: sparse.csr_matrix, n_topics: int, sweeps: int) -> tuple[np.ndarray, float]:
    """topicdrift as the rivals sample: one exact chain, from a random start."""
    model, seconds = fit(counts, n_topics, sweeps, init="random", n_shards=1)
    return model.components_, seconds


def throughput(split: Split, name: str, options: Namespace) -> Iterator[Row]:
    """Million tokens a second (and perplexity), in a fit of about 1M tokens from a random start"""
    counts, sweeps = thinned(split.counts, 1_000_000), options.sweeps // 2
    tools = {"topicdrift": one_chain} | {rival: SAMPLERS[rival] for rival in options.rivals}
    for n_topics in [options.topics] if options.quick else [20, 100, 400, 1000]:
        row: dict[str, object] = {"Topics": n_topics, "Sweeps": sweeps}
        for title, tool in tools.items():
            topics, seconds = tool(counts, n_topics, sweeps)
            rate = counts.sum() * sweeps / seconds / 1e6
            row[title] = f"{rate:.1f} ({perplexity(split, topics, 60_000):.0f})"
        yield row


def race(split: Split, name: str, options: Namespace) -> Iterator[Row]:
    """Seconds to tomotopy's perplexity, at `LDA`'s defaults; on 1M of ungd's tokens"""
    counts = thinned(split.counts, 1_000_000) if name == "ungd" else split.counts
    topics, seconds = tomotopy(counts, options.topics, options.sweeps)
    goal = perplexity(split, topics)
    yield {"Tool": "tomotopy", "Sweeps": options.sweeps, "Seconds": seconds, "Perplexity": goal}
    for sweeps in (5, 10, 20, 30, 40, 60, 80, 120, 200):
        model, seconds = fit(counts, options.topics, sweeps)
        if (reached := perplexity(split, model.components_)) <= goal:
            break
    yield {"Tool": "topicdrift", "Sweeps": sweeps, "Seconds": seconds, "Perplexity": reached}


def threads(split: Split, name: str, options: Namespace) -> Iterator[Row]:
    """Wall seconds of a whole fit"""
    sweeps = options.sweeps // (5 if name == "ungd" else 2)
    for n_jobs in (1, 2):
        with (clock := Clock()):
            fit(split.counts, options.topics, sweeps, n_jobs=n_jobs)
        clock.check(f"a fit on {n_jobs} thread(s)")
        yield {"Threads": n_jobs, "Sweeps": sweeps, "Seconds": clock.seconds}


def memory(split: Split, name: str, options: Namespace) -> Iterator[Row]:
    """Peak memory above that of an idle process which has fitted a toy"""
    for title, tool in [("topicdrift", fit), ("tomotopy", tomotopy)]:
        peak = in_new_process(added_peak, tool, split.counts, options.topics)
        yield {"Tool": title, "MiB": round(peak / 2**20)}


def added_peak(tool: Callable[..., Any], counts: sparse.csr_matrix, n_topics: int) -> int:
    tool(counts[:20], 2, 2)
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # Forget the peak so far.
    idle = resident_bytes("VmRSS")
    tool(counts, n_topics, 3)
    return resident_bytes() - idle


def shards(split: Split, name: str, options: Namespace) -> Iterator[Row]:
    """The methods over random shards"""
    for method, n_shards in [("dense", 1), *((m, 16) for m in ("dense", "asynchronous", *TIED))]:
        settings = {"method": method, "n_shards": n_shards}
        model, seconds = fit(split.counts, options.topics, options.sweeps, **settings)
        scores = {"Perplexity": perplexity(split, model.components_), "Seconds": seconds}
        priors = {"Sum of alpha": model.alpha_.sum(), "beta": model.beta_}
        yield {"Method": method, "Shards": n_shards} | scores | priors


def named(split: Split, name: str, options: Namespace) -> Iterator[Row]:
    """Perplexity with the groups as named shards; on ungd from 2012"""
    if name == "ungd" and not options.quick:
        split = count(options.data, name, since=2012).split()
    # The split keeps no groups for its held-out documents, so some of the others are held out.
    held = np.random.default_rng(0).random(len(split.group)) < 0.06
    counts, groups, scored = split.counts[~held], split.group[~held], np.unique(split.group[held])
    held_out = [split.counts[held & (split.group == group)] for group in scored]
    by_group = Split(counts, split.period[~held], groups, held_out)

    def score(model: LDA, known: Any = ()) -> float:
        return by_group.perplexity(
            lambda at: model.topic_word(scored[at]) if scored[at] in known else model.components_
        )

    model, seconds = fit(counts, options.topics, options.sweeps, method="dense", n_shards=1)
    yield {"Method": "serial", "Shared topics": score(model), "Its shard's": "", "Seconds": seconds}
    for method in TIED:
        model, seconds = fit(counts, options.topics, options.sweeps, groups, method=method)
        scores = {"Shared topics": score(model), "Its shard's": score(model, set(groups))}
        yield {"Method": method, "Seconds": seconds} | scores


PARTS = {part.__name__: part for part in (throughput, race, threads, memory, shards, named)}


def main() -> None:
    parser = command_line(__doc__, PARTS)
    parser.add_argument("corpora", nargs="*", default=DATED, metavar="NAME", help="dated tables")
    parser.add_argument("--rivals", nargs="*", choices=SAMPLERS, default=list(SAMPLERS))
    options = parser.parse_args()
    options.topics, options.sweeps = (10, 10) if options.quick else (100, 200)
    start(*(rival.removesuffix("-warp") for rival in options.rivals), threads=1)
    for name in options.corpora:
        split = count(options.data, name).split()
        split = split.sampled(500, 1000) if options.quick else split
        for method in ("dense", "sparse", "asynchronous", *TIED):  # Compile off the clock.
            fit(split.counts[:40], 2, 2, method=method, n_shards=2)
        for part in (PARTS[part] for part in options.parts):
            table(f"{part.__doc__}: {name}", part(split, name, options))


if __name__ == "__main__":
    main()
