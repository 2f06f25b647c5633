"""Score what topicdrift says about groups, shuffled dates and updates. Nothing here is timed.

With the yardstick on PYTHONPATH: python benchmarks/tracking.py [groups shuffled updates]
"""

import argparse
import logging

import numpy as np
import polars as pl
from printing import table, target
from scipy.optimize import linear_sum_assignment
from yardstick.corpora import acl
from yardstick.planted import plant
from yardstick.scores import tracking

import topicdrift as td


def topics_of(model):
    return [model.topic_word(period) for period in model.periods_]


def planted_scores(name, truth, model, floors):
    scores = tracking(truth, np.array(topics_of(model)), model.active_)
    for score, floor in floors.items():
        yield target(f"{name}: {score}", scores[score], floor, most=False, form="{:.3f}")


def streamed(counts, time, **settings):
    model = td.TopicEvolution(period=1, **settings)
    for period in np.unique(time):
        model.partial_fit(counts[time == period], time=time[time == period])
    return model


def groups(seed):
    truth = plant(seed, groups=6, documents=6000, periods=11)
    model = td.TopicEvolution(period=1, random_state=seed)
    model.fit(truth.counts, time=truth.period, group=truth.group)
    floors = {"lineage": 0.95, "events": 0.9, "likeness": 0.87}
    yield from planted_scores("6 large groups", truth, model, floors)
    rows = model.prevalence(by_group=True).filter("active")
    uses = np.zeros((6, model.active_.shape[1]), bool)
    uses[rows["group"].cast(pl.Int64), rows["topic"]] = True
    overlap = np.sqrt(truth.topic_word.mean(axis=0)) @ np.sqrt(np.mean(topics_of(model), 0)).T
    true, found = linear_sum_assignment(overlap, maximize=True)
    f1 = 2 * (uses[:, found] & truth.offered[:, true]).sum() / (uses.sum() + truth.offered.sum())
    yield target("6 large groups: F1 of who uses what", f1, 0.9, most=False, form="{:.3f}")

    truth = plant(seed, groups=6, documents=6000, periods=1, events=False)
    model = td.TopicEvolution(random_state=seed).fit(truth.counts, group=truth.group)
    yield from planted_scores("6 groups, no time", truth, model, {"lineage": 0.95})


def shuffled(seed):
    split = acl()
    years = np.random.default_rng(seed).permutation(split.period)
    model = td.TopicEvolution(period=1, random_state=seed).fit(split.counts, time=years)
    rate = 100 * model.events().height / model.active_.shape[1]
    yield target("acl, years shuffled: events per 100 topics", rate, 3, most=True)


def updates(seed):
    truth = plant(seed)
    model = streamed(truth.counts, truth.period, random_state=seed)
    floors = {"lineage": 0.93, "events": 0.85}
    yield from planted_scores("Planted, period by period", truth, model, floors)
    split = acl()
    for n_topics in (100, None):
        settings = {"n_topics": n_topics, "random_state": seed}
        whole = td.TopicEvolution(period=1, **settings).fit(split.counts, time=split.period)
        models = streamed(split.counts, split.period, **settings), whole
        fed, fitted = (split.score(topics_of(own), own.active_)["perplexity"] for own in models)
        sizes = " against ".join(str(own.active_.shape[1]) for own in models)
        name = f"acl year by year, n_topics={n_topics}: perplexity over one fit's ({sizes} topics)"
        yield target(name, fed / fitted, 1.05, most=True, form="{:.3f}")


def main():
    parts = {part.__name__: part for part in (groups, shuffled, updates)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; default: all")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    logging.getLogger("topicdrift").setLevel(logging.ERROR)
    rows = (row for name in options.parts or parts for row in parts[name](options.seed))
    table(f"Tracking, seed {options.seed}", ["", "Measured", "Target", "Met"], rows)


if __name__ == "__main__":
    main()
