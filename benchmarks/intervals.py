"""How often prevalence intervals hold the truth, and whether `evaluate` agrees with the yardstick.

With the yardstick on PYTHONPATH: python benchmarks/intervals.py [--quick] [--parts ...]
"""

import argparse
from dataclasses import replace

import numpy as np
import polars as pl
from machine import describe
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from yardstick import corpora
from yardstick.planted import Planted, plant

import topicdrift as td

CASES = {
    "1,000 documents a period": {},
    "150 documents a period": {"documents": 150},
    "by group, 30 groups": {"groups": 30},
    "short texts, 30 words": {"length": 30},
    "periods of 25 documents, between full ones": {"thin": 25},
}
# Enough documents a period that their mean mixture stands for the population's.
POPULATION = 20_000


def coverage(seed: int, case: dict, preset: str, jobs: int) -> pl.DataFrame:
    """One row per interval of a truly present topic. A topic that was not found misses."""
    case = dict(case)
    thin = case.pop("thin", None)
    truth = thinned(plant(seed, **case), thin) if thin else plant(seed, **case)
    by_group = "groups" in case
    model = td.TopicEvolution(period=1, preset=preset, random_state=seed, n_jobs=jobs)
    model.fit(truth.counts, time=truth.period, group=truth.group if by_group else None)
    found = model.documents(mixtures=True).select("^topic_.*$").to_numpy()
    true_ids, found_ids = linear_sum_assignment(truth.doc_topic.T @ found, maximize=True)
    intervals = model.prevalence(by_group=by_group).select(
        "low",
        "high",
        topic=pl.col("topic").replace_strict(found_ids, true_ids, default=None).cast(int),
        period=pl.col("period").cast(int),
        group=pl.col("group").cast(int) if by_group else pl.lit(0, int),
    )
    # One seed draws the same topics' popularity and lifelines, whatever the number of documents.
    population = plant(seed, **{**case, "documents": POPULATION, "length": 1})
    keys = ["period", "group", "topic"]
    return (
        mean_mixtures(truth, "sample")
        .join(mean_mixtures(population, "population"), on=keys)
        .filter(pl.col("population") > 0, pl.col("period") % 2 == 1 if thin else True)
        .join(intervals, on=keys, how="left")
        .select(
            pl.col("population", "sample").is_between("low", "high").fill_null(False),
            found=pl.col("low").is_not_null(),
            width=(pl.col("high") - pl.col("low")) / pl.col("population"),
        )
    )


def thinned(planted: Planted, size: int) -> Planted:
    """Keep only `size` documents of every other period."""
    place = np.arange(len(planted.period)) - np.searchsorted(planted.period, planted.period)
    kept = (planted.period % 2 == 0) | (place < size)
    fields = ("counts", "period", "group", "doc_topic")
    return replace(planted, **{name: getattr(planted, name)[kept] for name in fields})


def mean_mixtures(planted, name: str) -> pl.DataFrame:
    mixtures = pl.DataFrame(planted.doc_topic, [str(k) for k in range(planted.active.shape[1])])
    return (
        mixtures.with_columns(period=planted.period, group=planted.group)
        .group_by("period", "group")
        .mean()
        .unpivot(index=["period", "group"], variable_name="topic", value_name=name)
        .cast({"topic": int})
    )


def print_coverage(quick: bool, seeds: int, preset: str, jobs: int) -> None:
    print(
        "| Planted corpus | Intervals | Population covered | Worst seed | Of topics found "
        "| Sample | Width/share |"
    )
    print("|---|---|---|---|---|---|---|")
    cases = {"quick": {"topics": 10, "periods": 11, "documents": 150}} if quick else CASES
    for name, case in cases.items():
        runs = [coverage(seed, case, preset, jobs) for seed in range(1 if quick else seeds)]
        rows, worst = pl.concat(runs), min(run["population"].mean() for run in runs)
        print(
            f"| {name} | {rows.height:,} | {rows['population'].mean():.1%} | {worst:.1%} "
            f"| {rows.filter('found')['population'].mean():.1%} "
            f"| {rows['sample'].mean():.1%} | {rows['width'].median():.2f} |",
            flush=True,
        )


def print_agreement(quick: bool) -> None:
    table = pl.read_parquet(corpora.DATA / "acl.parquet").filter(
        pl.col("time").is_between(2016, 2024)
    )
    split = corpora.split(table.sample(3000, seed=0)) if quick else corpora.acl()
    model = td.TopicEvolution(n_topics=20 if quick else 100, period=1)
    model.fit(split.counts, time=split.period)
    theirs = split.score([model.topic_word(p) for p in model.periods_], model.active_)
    periods = np.repeat(np.unique(split.period), [held.shape[0] for held in split.held_out])
    ours = model.evaluate(sparse.vstack(split.held_out, format="csr"), time=periods)
    print("| Score on ACL abstracts | `evaluate` | Yardstick |\n|---|---|---|")
    for score in ("perplexity", "npmi", "diversity"):
        print(f"| {score} | {ours[score]:.4f} | {theirs[score]:.4f} |")


def main() -> None:
    parts = ["coverage", "agreement"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="small corpora, to check the script")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--preset", choices=["auto", "paper"], default="auto")
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()
    print(describe("polars"))
    if "coverage" in arguments.parts:
        print()
        print_coverage(arguments.quick, arguments.seeds, arguments.preset, arguments.jobs)
    if "agreement" in arguments.parts:
        print()
        print_agreement(arguments.quick)


if __name__ == "__main__":
    main()
