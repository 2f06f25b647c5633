"""Events and shares on real texts, at default settings but for stories, which change neither.

    python -m benchmarks.events --data FOLDER

Part        Asks
events      Are the events and the shares of a dealt history found?
updates     The same events, with one update for each period
null        How many events are found where there is none?
labels      Do topics agree with the labels, given their number?
recurrence  What comes back in a second fit, on real dates?
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from benchmarks.corpora.dealing import PERIODS, Dealt, deal, leading_topics, mixtures
from benchmarks.corpora.histories import Event, event_scores, events_of
from benchmarks.corpora.tables import DATED, LABELLED, read_dated, read_labelled
from benchmarks.harness import command_line, start, summary, table
from topicdrift import TopicEvolution

Scores = dict[str, float]

SAME_TOPIC, SIMILAR_TOPIC = 0.7, 0.5  # Correlations of two topics' shares in the documents.
STABLE = 0.8
QUICK_TEXTS = 1500


def fit(texts: list[str], time: Any, seed: int, **settings: Any) -> TopicEvolution:
    return TopicEvolution(period=1, random_state=seed, stories=False, **settings).fit(
        texts, time=time
    )


def listed(table: pl.DataFrame) -> list[Event]:
    """The rows of `model.events()`, whose periods are whole numbers."""
    columns = pl.col("period").cast(int), "topic", pl.col("event") != "dormant"
    return [Event(*row) for row in table.select(columns).rows()]


def share(marks: Sequence[Any] | np.ndarray) -> float:
    return float(np.mean(marks)) if len(marks) else np.nan


def events(rows: pl.DataFrame, seed: int) -> Scores:
    truth = deal(rows, seed)
    model = fit(truth.texts, truth.period, seed)
    leading, found = leading_topics(model), model.events()
    subject = truth.subjects(leading, model.active_.shape[1])
    firm = event_scores(events_of(truth.active), listed(found.filter("firm")), subject)
    prevalence = model.prevalence().sort(pl.col("period").cast(int), "topic")
    return (
        truth.scores(leading, model.active_)
        | {"Firm: precision": firm["Precision"], "Firm: recall": firm["Recall"]}
        | date_ranges(truth, found, subject)
        | truth.fidelity(leading, prevalence["share"].to_numpy().reshape(PERIODS, -1))
    )


def date_ranges(truth: Dealt, found: pl.DataFrame, subject: np.ndarray) -> Scores:
    """Score `earliest` to `latest`, for the events whose label does change in that direction."""
    dates = {(event.topic, event.begins): event.period for event in events_of(truth.active)}
    ranges = found.select(pl.col("earliest", "latest").cast(int)).rows()
    covered = [
        first <= dates[change] <= last
        for event, (first, last) in zip(listed(found), ranges, strict=True)
        if (change := (subject[event.topic], event.begins)) in dates
    ]
    widths = [last - first + 1 for first, last in ranges]
    return {"True date in range": share(covered), "Periods in range": share(widths)}


def updates(rows: pl.DataFrame, seed: int) -> Scores:
    truth = deal(rows, seed)
    model = TopicEvolution(period=1, random_state=seed, stories=False)
    for period in range(PERIODS):
        now = truth.period == period
        model.partial_fit(rows["text"].filter(now).to_list(), time=truth.period[now])
    arrival = np.argsort(truth.period, kind="stable")
    return truth.scores(leading_topics(model)[np.argsort(arrival)], model.active_)


def null(rows: pl.DataFrame, seed: int) -> Scores:
    truths = {growth: deal(rows, seed, events=False, growth=growth) for growth in (1, 20)}
    return {
        f"Events at growth {growth}": fit(truth.texts, truth.period, seed).events().height
        for growth, truth in truths.items()
    }


def labels(rows: pl.DataFrame, seed: int) -> Scores:
    truth = deal(rows, seed, events=False)
    model = fit(truth.texts, truth.period, seed, n_topics=truth.active.shape[1])
    return {"NMI": truth.scores(leading_topics(model), model.active_)["NMI"]}


def recurrence(rows: pl.DataFrame, seed: int) -> Scores:
    """Fit twice, each time with another seed and another tenth of the documents left out."""
    samples = np.random.default_rng([seed, 1]).random((2, rows.height)) >= 0.1
    models, shares = [], []
    for number, kept in enumerate(samples):
        sample = rows.filter(kept)
        models.append(model := fit(sample["text"].to_list(), sample["time"], 2 * seed + number))
        both_saw = samples.all(axis=0)[kept]
        shares.append(np.nan_to_num(mixtures(model.documents(mixtures=True))[both_saw]))
    n_first = shares[0].shape[1]
    correlation = np.corrcoef(*shares, rowvar=False)[:n_first, n_first:]
    recurs = np.append(correlation.max(axis=1), correlation.max(axis=0)) >= SAME_TOPIC
    stable = np.concatenate([model.topics()["stability"] for model in models]) >= STABLE

    # A thin period may be missing from one sample.
    periods = sorted({*models[0].periods_, *models[1].periods_}, key=int)
    ends = pl.col("earliest", "latest").replace_strict(periods, range(len(periods)))
    found = [
        model.events().with_columns(ends, ends=pl.col("event") == "dormant") for model in models
    ]
    again = np.append(recurring(*found, correlation), recurring(*found[::-1], correlation.T))
    firm = pl.concat(found)["firm"].to_numpy()
    widths = pl.concat(found).select(pl.col("latest") - pl.col("earliest") + 1).to_numpy()
    return {
        "Topics": len(recurs) / 2,
        "Topics that recur": share(recurs),
        "Stable topics": share(stable),
        "Stable topics that recur": share(recurs[stable]),
        "Events": len(again) / 2,
        "Events that recur": share(again),
        "Firm events": firm.sum() / 2,
        "Firm events that recur": share(again[firm]),
        "Periods in their range": share(widths[firm]),
    }


def recurring(found: pl.DataFrame, others: pl.DataFrame, correlation: np.ndarray) -> np.ndarray:
    """Whether a similar topic of the other fit has each event, in a range that at least adjoins."""
    topic, ends, first, last = (
        (found[name].to_numpy()[:, None], others[name].to_numpy())
        for name in ("topic", "ends", "earliest", "latest")
    )
    meet = (first[0] <= last[1] + 1) & (first[1] <= last[0] + 1)
    return np.asarray(((correlation[topic] >= SIMILAR_TOPIC) & (ends[0] == ends[1]) & meet).any(1))


PARTS = {part.__name__: part for part in (events, updates, null, labels, recurrence)}


def main() -> None:
    parser = command_line(__doc__, PARTS)
    parser.add_argument("--labelled", nargs="+", default=LABELLED, metavar="NAME")
    parser.add_argument("--dated", nargs="+", default=DATED, metavar="NAME", help="for recurrence")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    options = parser.parse_args()
    start()

    def measured(part: str, name: str) -> dict[str, object]:
        rows = (read_dated if part == "recurrence" else read_labelled)(options.data, name)
        if options.quick:
            rows = rows.gather_every(max(1, rows.height // QUICK_TEXTS))
        return {"Corpus": name} | summary(PARTS[part](rows, seed) for seed in options.seeds)

    for part in options.parts:
        names = options.dated if part == "recurrence" else options.labelled
        table(f"{part}: the mean of seeds {options.seeds}", (measured(part, n) for n in names))


if __name__ == "__main__":
    main()
