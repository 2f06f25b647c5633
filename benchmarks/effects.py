"""Whether `effect` and `trends` keep their error rates, and `compare` agrees with the yardstick.

With the yardstick on PYTHONPATH: python benchmarks/effects.py [--parts ...] [--models FOLDER]
"""

import argparse
import logging
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from machine import describe
from printing import table
from scipy import special, stats
from scipy.optimize import linear_sum_assignment
from yardstick.planted import plant
from yardstick.spliced import LABELLED, recurrence

import topicdrift as td
from topicdrift.analysis.studies.alignment import align
from topicdrift.analysis.studies.likeness import shared_documents, shared_words

# The countries that are used (all, by default), those with the trait, and whether it meets time.
TRAITS = {
    "Half of 200 countries": (None, 100, False),
    "20 of 200": (None, 20, False),
    "5 of 200": (None, 5, False),
    "2 of 200": (None, 2, False),
    "10 of 20": (20, 10, False),
    "3 of 6": (6, 3, False),
    "A number for each of 200": (None, None, False),
    "Half of 200, times the year": (None, 100, True),
    "10 of 200, times the year": (None, 10, True),
}
CORPORA = {
    "120 words, 20 topics": {},
    "30 words": {"length": 30},
    "600 words": {"length": 600, "documents": 150},
    "40 topics": {"topics": 40},
    "60 documents a period": {"documents": 60, "topics": 10},
    "Topics that share no word": {"separate": True, "topics": 10},
}
# Real texts, how many of them are used, and over how many periods they are dealt at random.
SHUFFLED = {
    "Newsgroup posts": (LABELLED / "newsgroups.parquet", 8_000, 20),
    "Question titles": (LABELLED / "stackoverflow.parquet", 19_000, 20),
    "UN speeches": (LABELLED.parent / "ungd.parquet", 1_500, 20),
    "ACL abstracts": (LABELLED.parent / "acl.parquet", 48_000, 8),
}
PLANTED = {"words": 3_000, "topics": 20, "periods": 12, "documents": 500}
POPULATION = 10_000  # documents a period, whose effects stand for the true ones


def speeches(folder: Path, seed: int, jobs: int) -> td.TopicEvolution:
    """The UN speeches: all of them with seed 0, and a random four fifths with any other."""
    path = folder / f"un{seed}"
    if not path.exists():
        rows = pl.read_parquet(LABELLED.parent / "ungd.parquet")
        rows = rows.sample(fraction=0.8, seed=seed) if seed else rows
        model = td.TopicEvolution(period="year", random_state=seed, n_jobs=jobs)
        model.fit(rows, text="text", time="time", group="group", id="id").save(path)
    return td.load(path)


def mixtures(documents: pl.DataFrame) -> np.ndarray:
    return documents.select(r"^topic_\d+$").to_numpy().astype(np.float64)


def usual_p(design: np.ndarray, shares: np.ndarray, cluster: np.ndarray) -> np.ndarray:
    """The last column's p values from the usual clustered errors (CR1)."""
    weights, (n, k) = np.linalg.pinv(design), design.shape
    estimate, g = weights @ shares, cluster.max() + 1
    scores = np.zeros((g, shares.shape[1]))
    np.add.at(scores, cluster, weights[-1][:, None] * (shares - design @ estimate))
    error = np.sqrt(np.square(scores).sum(0) * g / (g - 1) * (n - 1) / (n - k))
    return 2 * stats.t.sf(np.abs(estimate[-1]) / np.maximum(error, 1e-12), g - 1)


def false_alarms(model: td.TopicEvolution, draws: int) -> Iterator[list[str]]:
    documents = model.documents(mixtures=True).filter(status="ok")
    countries = documents["group"].unique().sort().to_numpy()
    for name, (used, marked, timed) in TRAITS.items():
        rng, found, usual = np.random.default_rng(0), [], []
        for _ in range(draws):
            chosen = rng.permutation(countries)[:used]
            values = (
                rng.normal(size=len(chosen)) if marked is None else np.arange(len(chosen)) < marked
            )
            traits = pl.DataFrame({"group": chosen, "trait": values.astype(float)})
            formula, term = ("trait * time", "trait:time") if timed else ("trait", "trait")
            effects = model.effect(formula, metadata=traits, on="group", cluster="group")
            found.append(effects.filter(term=term))
            own = documents.join(traits.with_row_index("cluster"), on="group")
            trait, year = own["trait"].to_numpy(), own["period"].cast(float).to_numpy() - 2000
            design = np.c_[
                np.ones(own.height), *([trait, year, trait * year] if timed else [trait])
            ]
            usual.append(usual_p(design, mixtures(own), own["cluster"].to_numpy()))
        p = pl.concat(found)["p"]
        any_q = np.mean([(one["q"] < 0.05).any() for one in found])
        rates = (p < 0.05).mean(), (p < 0.01).mean(), any_q, np.mean(np.array(usual) < 0.05)
        yield [name, *(f"{rate:.1%}" for rate in rates)]


def false_trends(seed: int, jobs: int) -> Iterator[list[str]]:
    for name, (path, size, n_periods) in SHUFFLED.items():
        texts = pl.read_parquet(path)["text"].sample(size, shuffle=True, seed=seed).to_list()
        model = td.TopicEvolution(period=1, runs=1, random_state=seed, n_jobs=jobs)
        documents = model.fit(texts, time=np.arange(size) % n_periods).documents(mixtures=True)
        shares = [mixtures(documents.filter(period=one, status="ok")) for one in model.periods_]
        pairs = [
            (first, (first + step) % n_periods) for first in range(n_periods) for step in (1, 3)
        ]
        found = pl.concat([model.trends(*pair) for pair in pairs])["p"]
        usual = [stats.ttest_ind(shares[one], shares[other]).pvalue for one, other in pairs]
        rates = (found < 0.05).mean(), np.mean(np.array(usual) < 0.05)
        yield [name, f"{size // n_periods:,}", *(f"{rate:.1%}" for rate in rates)]


def planted_effects(seed: int, case: dict, jobs: int) -> pl.DataFrame:
    """One row per topic that was found and per planted effect, with the truth and its interval."""
    case, rng = PLANTED | case, np.random.default_rng(seed)
    separate = case.pop("separate", False)
    truth = plant(seed, **case)
    counts = truth.counts
    if separate:
        odds = truth.doc_topic.astype(np.float64).repeat(60, axis=1)
        counts = rng.multinomial(120, odds / odds.sum(axis=1, keepdims=True))
    # One seed draws the same topics' popularity and lifelines, whatever the number of documents.
    population = plant(seed, **case | {"documents": POPULATION, "length": 1})
    model = td.TopicEvolution(period=1, random_state=seed, n_jobs=jobs)
    documents = model.fit(counts, time=truth.period).documents(mixtures=True)
    n_topics = case["topics"]
    likeness = np.corrcoef(truth.doc_topic.T, mixtures(documents).T)[:n_topics, n_topics:]
    true_ids, ids = linear_sum_assignment(likeness, maximize=True)

    def judged(kind: str, found: pl.DataFrame, true: np.ndarray) -> pl.DataFrame:
        own = found[ids].select("estimate", "low", "high", true=pl.Series(true[true_ids]))
        return own.with_columns(kind=pl.lit(kind), topics=len(ids) / n_topics)

    rows = []
    # A trait whose odds depend on a document's true mixture has a known effect on every share.
    for strength in [1, 2, 4, 8] * 3:
        pull = rng.normal(0, strength, n_topics)
        trait = rng.random(documents.height) < special.expit(truth.doc_topic @ (pull - pull.mean()))
        odds = special.expit(population.doc_topic @ (pull - pull.mean()))
        true = (odds / odds.sum() - (1 - odds) / (1 - odds).sum()) @ population.doc_topic
        found = model.effect("trait", metadata=documents.select("id", trait=pl.Series(trait)))
        rows.append(judged("effect", found.filter(term="trait"), true))
    for windows in (((0, 3), (8, 11)), ((2, 3), (6, 7)), ((4, 5), (9, 10)), ((1, 1), (11, 11))):
        before, after = (
            population.doc_topic[np.isin(population.period, range(first, last + 1))].mean(0)
            for first, last in windows
        )
        found = model.trends(*windows).rename({"change": "estimate"})
        rows.append(judged("trend", found, (after - before).astype(np.float64)))
    return pl.concat(rows)


def coverage(seeds: range, jobs: int) -> Iterator[list[str]]:
    held = pl.col("true").is_between("low", "high")
    # The largest effects are the hardest: what is lost of them is most beside their errors.
    large = pl.col("true").abs() >= pl.col("true").abs().quantile(0.8)
    kept = (pl.col("estimate") / pl.col("true")).filter(large).median()
    for name, case in CORPORA.items():
        rows = pl.concat([planted_effects(seed, case, jobs) for seed in seeds])
        cells = [name, f"{rows['topics'].mean():.0%}"]
        for kind in ("effect", "trend"):
            own = rows.filter(kind=kind).select(a=held.mean(), b=held.filter(large).mean(), c=kept)
            cells += [f"{own['a'][0]:.1%}", f"{own['b'][0]:.1%}", f"{own['c'][0]:.2f}"]
        yield cells


def agreement(first: td.TopicEvolution, second: td.TopicEvolution) -> Iterator[list[str]]:
    both = [model.documents(mixtures=True) for model in (first, second)]
    both = [own.join(other, on="id", how="semi").sort("id") for own, other in (both, both[::-1])]
    theirs = recurrence(tuple(map(mixtures, both)), (first.active_, second.active_))
    compared = first.compare(second)

    def share(item: str, relations: list[str]) -> str:
        rows, marks = compared.filter(item=item), []
        for ids, period in (("topic", "period"), ("other", "other_period")):
            recurs = pl.col("relation").is_in(relations).any()
            marks += rows.drop_nulls(ids).group_by(ids, period).agg(recurs)["relation"].to_list()
        return f"{np.mean(marks):.1%}"

    yield ["Topics that recur by the yardstick", f"{theirs['topics']:.1%}"]
    yield ["Topics that are the same", share("topic", ["same"])]
    yield ["Topics that are the same, split or joined", share("topic", ["same", "split", "joined"])]
    yield ["Events that recur by the yardstick", f"{theirs['events']:.1%}"]
    yield ["Events that are the same", share("event", ["same"])]
    fitted = first._fitted, second._fitted
    by_documents, by_words = (
        {
            (one, other)
            for link in align(likeness, shared_words(*fitted))
            if link.relation != "similar"
            for one in link.ours
            for other in link.theirs
        }
        for likeness in (shared_documents(*fitted)[0], shared_words(*fitted))
    )
    common = len(by_documents & by_words)
    yield ["Links by documents that words alone find", f"{common / len(by_documents):.1%}"]
    yield ["Links by words that documents confirm", f"{common / len(by_words):.1%}"]


def main() -> None:
    parts = ["alarms", "shuffled", "coverage", "compare"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--models", type=Path, help="keep the fits of the UN speeches here")
    parser.add_argument("--draws", type=int, default=100)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    logging.getLogger("topicdrift").setLevel(logging.ERROR)
    print(describe("formulaic"))
    with TemporaryDirectory() as scratch:
        folder = options.models or Path(scratch)
        if "alarms" in options.parts:
            columns = ["Random trait", "p < .05", "p < .01", "Draws with a q < .05", "CR1: p < .05"]
            rows = false_alarms(speeches(folder, 0, options.jobs), options.draws)
            table("False alarms on the UN speeches, clustered by country", columns, rows)
        if "shuffled" in options.parts:
            columns = ["Texts", "In a period", "p < .05", "t test: p < .05"]
            table(
                "Trends between random periods",
                columns,
                false_trends(options.seeds[0], options.jobs),
            )
        if "coverage" in options.parts:
            each = ["covered", "largest fifth", "estimate / truth"]
            columns = [
                "Corpus",
                "Topics found",
                *(f"{a}: {b}" for a in ("Effects", "Trends") for b in each),
            ]
            table("Planted effects", columns, coverage(options.seeds, options.jobs))
        if "compare" in options.parts:
            models = (speeches(folder, seed, options.jobs) for seed in (0, 1))
            table("Two fits of the UN speeches", ["Of both models", "Share"], agreement(*models))


if __name__ == "__main__":
    main()
