from collections import Counter
from dataclasses import fields

import numpy as np
import polars as pl

from topicdrift.corpus.build.ingest import ingest
from topicdrift.corpus.readers.inputs import Input
from topicdrift.corpus.readers.source import Source
from topicdrift.corpus.stored.catalog import Catalog
from topicdrift.corpus.stored.reading import Reading
from topicdrift.runtime.tasks import workers
from topicdrift.store.snapshot import Snapshot


class Result(Catalog):
    def column(self, name):
        return self.documents().collect()[name].to_list()

    def labels(self):
        return [None if key is None else self.calendar.label(key) for key in self.column("period")]

    def bags(self):
        """Each row's words and their counts, gathered from the shards."""
        bags = {}
        for shard in self.shards():
            data = shard.load(self.n_words)
            entries = data.counts.tocoo()
            for passage, word, count in zip(entries.row, entries.col, entries.data, strict=True):
                row = int(data.rows[data.document[passage]])
                bags.setdefault(row, Counter())[self.vocabulary[word]] += int(count)
        return bags

    def everything(self):
        shards = [
            (s.period, [np.asarray(a).tolist() for a in (d.counts.toarray(), *d[1:])])
            for s in self.shards()
            for d in [s.load(self.n_words)]
        ]
        tables = self.documents().collect().rows(), self.phrases().rows()
        return self.vocabulary, self.groups, shards, tables


def ingested(
    data, directory, *, update=None, assign=None, n_jobs=1, executor=None, causal=False, **options
):
    settings = {f.name: options.pop(f.name) for f in fields(Reading) if f.name in options}
    base = (update or assign).snapshot if update or assign else Snapshot()
    mode = "update" if update else "assign" if assign else "fit"
    with workers(n_jobs, executor) as pool:
        batch = ingest(
            Source(data, **options),
            Reading(**settings),
            base,
            mode=mode,
            directory=directory,
            workers=pool,
            causal=causal,
        )
    result = Result(batch.snapshot)
    result.batch = batch
    return result


def rows_of(data, **options):
    """The text, time, group and id that are read, before anything is made of them."""
    frames = Input(Source(data, **options), None, assigning=False).batches()
    return pl.concat(frames, how="diagonal").drop("origin")


def saved(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def word(number):
    return "w" + "".join("bcdfghjklm"[int(digit)] for digit in str(number))


def sample_table(n_rows=120, seed=0):
    rng = np.random.default_rng(seed)
    texts = [" ".join(map(word, rng.zipf(1.3, rng.integers(5, 60)) % 300)) for _ in range(n_rows)]
    return pl.DataFrame(
        {
            "id": [f"s{seed}-{row}" for row in range(n_rows)],
            "text": texts,
            "year": rng.integers(2000, 2004, n_rows),
            "party": rng.choice(["Left", "Right", "Centre"], n_rows),
        }
    )
