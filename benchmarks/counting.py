"""Text to counts, beside scikit-learn's CountVectorizer, on one thread.

    python benchmarks/counting.py CORPUS.parquet... [--quick]

Each corpus needs the columns `text` and `time`. Both tools start from the same list of strings,
drop English stop words and prune rare words. topicdrift also removes markup, finds phrases, cuts
passages and writes its shards to disk, all within the time shown.
"""

import argparse
import logging
import os
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

os.environ["POLARS_MAX_THREADS"] = "1"

import polars as pl
from machine import describe
from sklearn.feature_extraction.text import CountVectorizer

from topicdrift.corpus.build.ingest import ingest
from topicdrift.corpus.readers.source import Source
from topicdrift.corpus.stored.reading import Reading
from topicdrift.runtime.tasks import workers
from topicdrift.store.snapshot import Snapshot


def with_topicdrift(texts, times, *, excerpts):
    source, reading = Source(texts, time=times), Reading(excerpts=excerpts)
    with TemporaryDirectory() as folder, workers(1) as pool:
        batch = ingest(
            source, reading, Snapshot(), mode="fit", directory=Path(folder), workers=pool
        )
    return batch.snapshot.meta["corpus"]["n_words"], sum(s.n_tokens for s in batch.shards)


def with_scikit_learn(texts, times):
    counts = CountVectorizer(stop_words="english", min_df=5).fit_transform(texts)
    return counts.shape[1], counts.sum()


TOOLS = {
    "CountVectorizer": with_scikit_learn,
    "topicdrift": partial(with_topicdrift, excerpts=False),
    "topicdrift, also storing excerpts": partial(with_topicdrift, excerpts=True),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--repeats", type=int, default=3, help="the fastest run is shown")
    parser.add_argument("--quick", action="store_true", help="a tenth of the documents, once")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    print(describe("polars", "scikit-learn"), end="\n\n")
    print("| Corpus | Tool | Words | Tokens | CPU seconds | Times as fast |")
    print("|---" * 6 + "|")
    for path in options.corpora:
        table = pl.read_parquet(path).gather_every(10 if options.quick else 1)
        texts, times = table["text"].to_list(), table["time"].to_numpy()
        seconds, sizes = dict.fromkeys(TOOLS, float("inf")), {}
        for tool in TOOLS.values():  # Load or compile the kernels outside the timing.
            tool(texts[:50], times[:50])
        for _ in range(1 if options.quick else options.repeats):
            for name, tool in TOOLS.items():
                start = time.process_time()
                sizes[name] = tool(texts, times)
                seconds[name] = min(seconds[name], time.process_time() - start)
        for name, (n_words, n_tokens) in sizes.items():
            ratio = seconds["CountVectorizer"] / seconds[name]
            figures = f"{n_words:,} | {n_tokens:,} | {seconds[name]:.2f} | {ratio:.1f}"
            print(f"| {path.stem} | {name} | {figures} |")


if __name__ == "__main__":
    main()
