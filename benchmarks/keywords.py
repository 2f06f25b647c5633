"""Topics asked for by keywords, on question titles. Needs the yardstick on PYTHONPATH.

python benchmarks/keywords.py
"""

import argparse
import logging

import numpy as np
import polars as pl
from yardstick.spliced import LABELLED

from topicdrift import TopicEvolution


def own_tag(table: pl.DataFrame, seed: int, jobs: int, n_topics: int | None) -> float:
    """The share of all titles that their own tag leads, with its name as its only keyword."""
    keywords = {tag: [tag] for tag in sorted(set(table["label"]))}
    model = TopicEvolution(n_topics, keywords=keywords, random_state=seed, n_jobs=jobs)
    leading = model.fit(table["text"].to_list()).documents()["label"]
    return (leading == table["label"]).sum() / table.height


def left_out(table: pl.DataFrame, tag: str, jobs: int) -> float:
    """The share that a tag's topic gets when its titles are not there. Others may name it."""
    texts = table.filter(pl.col("label") != tag)["text"].to_list()
    model = TopicEvolution(keywords={tag: [tag]}, n_jobs=jobs).fit(texts)
    return model.topics().filter(label=tag)["share"].sum()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()
    logging.getLogger("topicdrift").setLevel(logging.ERROR)
    table = pl.read_parquet(LABELLED / "stackoverflow.parquet")
    tags = sorted(set(table["label"]))
    for n_topics in (None, len(tags)):
        scores = [own_tag(table, seed, arguments.jobs, n_topics) for seed in arguments.seeds]
        print(f"n_topics={n_topics}: {np.mean(scores):.3f} of titles get their own tag")
    shares = {tag: left_out(table, tag, arguments.jobs) for tag in tags}
    found = ", ".join(f"{tag} {share:.3f}" for tag, share in shares.items() if share)
    print(f"Without its titles, a tag is absent, except: {found or 'none'}")


if __name__ == "__main__":
    main()
