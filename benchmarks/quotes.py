"""Whether quotations are on their subject, and what they cost.

python benchmarks/quotes.py DATA [--corpora ...] [--models FOLDER]

DATA holds ungd.parquet, acl.parquet and labelled/. A quotation from the first two counts if it
matches its subject's pattern; the patterns are model-written. One from a labelled corpus counts if
naive Bayes, trained on the documents that are not quoted, gives its text the topic's main label.
"""

import argparse
import logging
from pathlib import Path
from time import process_time
from unittest import mock

import numpy as np
import polars as pl
from machine import describe
from printing import table
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import ComplementNB
from sklearn.pipeline import make_pipeline

import topicdrift as td
from topicdrift.analysis.findings.quotes import distinct, passages
from topicdrift.analysis.findings.typical import typical_documents

# A word of the topic's label, and what a passage on that subject would say.
SUBJECTS = {
    "ungd": {
        "climate": "climat|emission|warming|carbon|greenhouse|renewable|energy|kyoto|fossil",
        "nuclear": "nuclear|disarm|weapon|arms|armament|proliferation|missile|test.ban",
        "apartheid": "apartheid|south(ern)?.africa|namibia|racis|rhodesia|pretoria|zimbabwe",
        "terrorism": "terror|extremis",
        "israel": "israel|palestin|middle.east|leban|gaza|jerusalem|arab",
        "drug": "drug|narco|traffick|crime|criminal|launder",
        "pandemic": "pandemic|covid|vaccin|virus|ebola|epidemic",
        "refugees": "refugee|displace|humanitarian|asylum",
        "korea": "korea",
        "cyprus": "cypr|turk|greek|greece",
        "sea": "sea|ocean|marit|marine|fish|coastal|waters",
        "democracy": "democra|elect|constitution|vote",
    },
    "acl": {
        "translation": "translat|n?mt|bleu",
        "sentiment": "sentiment|opinion|polarity|aspect|review",
        "dialogue": "dialog|conversation|chat|utterance|response",
        "parsing": "pars(e|ing)|dependenc|syntact|tree|grammar",
        "summarization": "summar",
        "bias": "bias|gender|fair|stereotyp",
        "ner": "entit|ner",
        "qa": "question|answer|qa|comprehension",
    },
}
LABELLED = ["newsgroups", "stackoverflow"]
SCOPES = [[], ["period"], ["group"], ["period", "group"]]
N = 5


def fit(data: Path, corpus: str, folder: Path | None) -> td.TopicEvolution:
    model = td.TopicEvolution(n_jobs=1)
    if corpus in LABELLED:
        texts = pl.read_parquet(data / "labelled" / f"{corpus}.parquet")["text"]
        return model.fit(texts, folder=folder, overwrite=True)
    columns = {name: name for name in ("text", "time", "group", "id")}
    return model.fit(data / f"{corpus}.parquet", folder=folder, overwrite=True, **columns)


def answers(found: pl.DataFrame, scope: list[str]) -> pl.DataFrame:
    """What `quotes` returns for every topic and every value of `scope`."""
    return distinct(found, "topic", *scope).group_by("topic", *scope, maintain_order=True).head(N)


def by_patterns(model: td.TopicEvolution, corpus: str):
    """Return the topics that can be judged, and a judge of rows of topic and text."""
    labels, patterns = model.topics()["label"].to_list(), {}
    for word, pattern in SUBJECTS[corpus].items():
        named = [k for k, label in enumerate(labels) if word in label.replace(",", "").split()]
        patterns |= dict.fromkeys(named[:1], rf"(?i)\b({pattern})")
    matches = pl.col("text").str.contains(pl.col("topic").replace_strict(patterns))
    return list(patterns), lambda rows: rows.select(matches).to_series().mean()


def by_labels(model: td.TopicEvolution, source: pl.DataFrame):
    """The same for the topics whose documents mostly have one label."""
    labelled = source.with_columns(topic=model.documents()["topic"]).with_row_index("row")
    counts = labelled.drop_nulls("topic").group_by("topic", "label").len()
    main = counts.filter(2 * pl.col("len") > pl.col("len").sum().over("topic"))
    labels = dict(main.select("topic", "label").rows())

    def judge(rows: pl.DataFrame) -> float:
        others = labelled.filter(~pl.col("row").is_in(rows["row"].implode()))
        bayes = make_pipeline(TfidfVectorizer(stop_words="english"), ComplementNB())
        guessed = bayes.fit(others["text"], others["label"]).predict(rows["text"])
        return float(np.mean(guessed == rows["topic"].replace_strict(labels).to_numpy()))

    return sorted(labels), judge


def row(data: Path, corpus: str, models: Path | None) -> list[str]:
    with mock.patch("topicdrift.evolution.timing.perf_counter", process_time):
        model = fit(data, corpus, models and models / corpus)
    fitted, dated = model._fitted, corpus not in LABELLED
    if dated:
        topics, judge = by_patterns(model, corpus)
    else:
        topics, judge = by_labels(model, pl.read_parquet(data / "labelled" / f"{corpus}.parquet"))
    found = passages(fitted, topics)
    scores = [f"{judge(answers(found, scope)):.1%}" for scope in (SCOPES if dated else [[]])]
    typical = typical_documents(fitted, N).filter(pl.col("topic").is_in(topics))
    openings = answers(typical.sort("score", descending=True).rename({"excerpt": "text"}), [])
    sizes = {name: part.path.stat().st_size for name, part in fitted.snapshot.parts.items()}
    own = sum(sizes[name] for name in fitted.snapshot.names("quotes/"))
    seconds = fitted.timings["quote"]
    return [
        corpus,
        f"{len(topics)} of {fitted.n_topics}",
        *scores,
        *[""] * (len(SCOPES) - len(scores)),
        f"{judge(openings):.1%}",
        f"{own / (sum(sizes.values()) - own):.1%}",
        f"{seconds / (sum(fitted.timings.values()) - seconds):.1%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--corpora", nargs="+", default=[*SUBJECTS, *LABELLED])
    parser.add_argument("--models", type=Path, help="where to save the models")
    arguments = parser.parse_args()
    logging.getLogger("topicdrift").setLevel(logging.ERROR)
    fit(arguments.data, "stackoverflow", None)  # loads the kernels
    print(describe("polars"))
    scopes = ["Overall", "By period", "By group", "By both"]
    table(
        "Quotations on their subject",
        ["Corpus", "Topics judged", *scopes, "Openings", "More size", "More CPU time"],
        (row(arguments.data, corpus, arguments.models) for corpus in arguments.corpora),
    )


if __name__ == "__main__":
    main()
