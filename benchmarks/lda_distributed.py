"""Compare asynchronous, hierarchical and DCM LDA with the serial sampler, in Markdown tables.

    python benchmarks/lda_distributed.py [PART ...] [--seed N] [--quick]

The yardstick must be on PYTHONPATH. --quick only checks that the script works.

Rough minutes on one thread: shards 4, venues 3, countries 2, stalls 1.
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl
from lda_tools import Stopwatch
from machine import describe
from printing import table
from scipy import sparse
from threadpoolctl import threadpool_limits
from yardstick import corpora
from yardstick.scores import completion_perplexity

from topicdrift import LDA

N_SHARDS = 16
TIED = ("hierarchical", "dcm")
TASK_SECONDS, STALL_SECONDS = 0.05, 0.5

acl = cache(corpora.acl)


@dataclass(frozen=True)
class Effort:
    seed: int
    n_topics: int = 100
    n_iter: int = 200

    def fit(self, counts, shards=None, **settings):
        """Return the model, and the processor seconds that it took on one thread."""
        model = LDA(self.n_topics, n_iter=self.n_iter, random_state=self.seed, n_jobs=1, **settings)
        with Stopwatch() as watch:
            model.fit(counts, shards=shards)
        return model, watch.seconds


def unigram(counts):
    frequencies = np.asarray(counts.sum(axis=0)).ravel() + 0.1
    return frequencies / frequencies.sum()


def shards(effort):
    counts, held_out = acl().counts, sparse.vstack(acl().held_out).tocsr()

    def rows():
        serial = None
        for method, n_shards in [
            ("dense", 1),
            *((method, N_SHARDS) for method in ("dense", "asynchronous", *TIED)),
        ]:
            model, seconds = effort.fit(counts, method=method, n_shards=n_shards)
            score = completion_perplexity([held_out], [model.components_], unigram(counts))
            serial = serial or score
            scores = f"{score:.1f}", f"{score / serial - 1:+.1%}"
            priors = f"{model.alpha_.sum():.2f}", f"{model.beta_:.4f}"
            yield method, n_shards, *scores, *priors, f"{seconds:.0f}"

    columns = ["Method", "Shards", "Perplexity", "Over serial", "Total alpha", "beta", "Seconds"]
    table(f"Unnamed shards: acl, {counts.sum() / 1e6:.1f}M tokens", columns, rows())


def venues(effort):
    named("acl by venue", acl(), effort)


def countries(effort):
    speeches = pl.read_parquet(corpora.DATA / "ungd.parquet").filter(pl.col("time") >= 2012)
    named("ungd from 2012 by country", corpora.split(speeches, max_df=0.9), effort)


def named(title, split, effort):
    """The yardstick's held-out documents have no groups, so some of the others are held out."""
    test = np.random.default_rng(0).random(len(split.group)) < 0.06
    counts, groups = split.counts[~test], split.group[~test]
    names = np.unique(split.group[test])
    held_out = [split.counts[test & (split.group == name)] for name in names]

    def perplexity(model, known=()):
        topics = (model.topic_word(name) if name in known else model.components_ for name in names)
        return f"{completion_perplexity(held_out, topics, unigram(counts)):.0f}"

    def rows():
        model, seconds = effort.fit(counts, method="dense", n_shards=1)
        yield "serial", perplexity(model), "", "", f"{seconds:.0f}"
        for method in TIED:
            model, seconds = effort.fit(counts, groups, method=method)
            scores = perplexity(model), perplexity(model, set(groups))
            yield method, *scores, f"{np.median(model.strengths_):.0f}", f"{seconds:.0f}"

    columns = ["Method", "Shared topics", "Own shard's topics", "Median strength", "Seconds"]
    size = f"{len(set(groups))} shards, {counts.sum() / 1e6:.1f}M tokens"
    table(f"Perplexity with named shards: {title}, {size}", columns, rows())


class Stalling(ThreadPoolExecutor):
    """Stands in for a cluster with a worker for each shard: tasks sleep, and some for long."""

    def __init__(self, share, seed):
        super().__init__(N_SHARDS)
        self._share, self._rng = share, np.random.default_rng(seed)

    def submit(self, function, *arguments):
        seconds = TASK_SECONDS + STALL_SECONDS * (self._rng.random() < self._share)
        return super().submit(lambda: time.sleep(seconds) or function(*arguments))


def stalls(effort):
    counts, n_iter = acl().counts[::100, :500], effort.n_iter // 2

    def seconds(method, share):
        with Stalling(share, effort.seed) as executor:
            settings = {"n_iter": n_iter, "n_shards": N_SHARDS, "init": "random"}
            began = time.perf_counter()
            LDA(10, method=method, executor=executor, **settings).fit(counts)
            return f"{time.perf_counter() - began:.1f}"

    rows = (
        (f"{share:.0%}", seconds("dense", share), seconds("asynchronous", share))
        for share in (0, 0.05)
    )
    note = (
        f"A simulation on {N_SHARDS} threads: every task sleeps {TASK_SECONDS} s beside a tiny "
        f"sweep, and one that stalls sleeps {STALL_SECONDS} s more."
    )
    columns = ["Tasks that stall", "dense", "asynchronous"]
    table(f"Wall seconds for {n_iter} sweeps of {N_SHARDS} shards", columns, rows, note)


PARTS = {part.__name__: part for part in (shards, venues, countries, stalls)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; default: all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"unknown parts: {', '.join(sorted(unknown))}")
    print(describe())
    toy = np.random.default_rng(0).poisson(1, (40, 20)).astype(np.int32)
    for method in ("dense", "asynchronous", *TIED):  # Compile before any clock starts.
        Effort(0, 2, 2).fit(toy, method=method, n_shards=2)
    effort = Effort(options.seed, 5, 2) if options.quick else Effort(options.seed)
    with threadpool_limits(1):
        for part in options.parts or PARTS:
            PARTS[part](effort)


if __name__ == "__main__":
    main()
