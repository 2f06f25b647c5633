"""topicdrift beside the fastest set-ups of other tools, from raw text, on every core.

    pip install --group bertopic
    python -m benchmarks.fastest --data FOLDER

Only topicdrift's seconds include reading the table and saving the model. NMF and S³ are given as
many topics as topicdrift finds. S³ and BERTopic get static embeddings, which model2vec distils
from MiniLM off the clock. By default BERTopic uses MiniLM itself, whose time is scaled up from a
sample. Labelled texts get dealt dates. About ten minutes on two cores.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from sklearn.decomposition import MiniBatchNMF
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.bertopic import QUICK_TEXTS, TOY_TEXTS
from benchmarks.corpora.dealing import deal, leading_topics
from benchmarks.corpora.tables import DATED, LABELLED, read_dated, read_labelled
from benchmarks.harness import Clock, Row, command_line, start, table, wall_timed
from benchmarks.rivals.encoder import ENCODER, embedding_seconds
from topicdrift import TopicEvolution
from topicdrift.analysis.quality.scores import coherence, cooccurrences, top_words

LISTED_WORDS, SCORED_WORDS = 30, 10


class Found(NamedTuple):
    leading: np.ndarray  # each text's topic, or -1
    words: list[list[str]]  # each topic's, best first


def fit_topicdrift(rows: pl.DataFrame, clock: Clock, **settings: Any) -> Found:
    with TemporaryDirectory() as folder:
        rows.write_parquet(source := Path(folder, "texts.parquet"))
        with clock:
            model = TopicEvolution(period=1, **settings)
            model.fit(source, text="text", time="time", folder=Path(folder, "model"))
        return Found(leading_topics(model), model.topics()["words"].str.split(", ").to_list())


def fit_nmf(n_topics: int, rows: pl.DataFrame, clock: Clock) -> Found:
    texts, words = rows["text"].to_list(), TfidfVectorizer(stop_words="english", min_df=10)
    with clock:
        model = MiniBatchNMF(n_topics, random_state=0)
        weights = model.fit_transform(words.fit_transform(texts))
    return _found(weights, model.components_, words.get_feature_names_out())


def fit_s3(encoder: Any, n_topics: int, rows: pl.DataFrame, clock: Clock) -> Found:
    from turftopic import SemanticSignalSeparation

    texts = rows["text"].to_list()
    with redirect_stdout(sys.stderr), clock:  # It logs its steps among the tables.
        model = SemanticSignalSeparation(n_topics, encoder=encoder, random_state=0)
        weights = model.fit_transform(texts)
    return _found(weights, model.components_, model.get_vocab())


def fit_bertopic(encoder: Any, rows: pl.DataFrame, clock: Clock) -> Found:
    from bertopic import BERTopic

    texts, times = rows["text"].to_list(), rows["time"].to_list()
    with clock:
        model = BERTopic(embedding_model=encoder, top_n_words=LISTED_WORDS).fit(texts)
        model.topics_over_time(texts, times)
    topics = [words for topic, words in model.get_topics().items() if topic >= 0]
    return Found(np.array(model.topics_), [[word for word, _ in words] for words in topics])


def _found(weights: np.ndarray, topic_word: np.ndarray, vocabulary: np.ndarray) -> Found:
    return Found(weights.argmax(axis=1), vocabulary[top_words(topic_word, LISTED_WORDS)].tolist())


def judge(texts: list[str]) -> Callable[[Found], float]:
    """Return the mean coherence of topics' first ten words that one common tokenizer knows."""
    common = CountVectorizer(stop_words="english", binary=True)
    held, index = common.fit_transform(texts).tocsc(), common.vocabulary_

    def mean_coherence(found: Found) -> float:
        known = ([index[word] for word in words if word in index] for words in found.words)
        tops = [np.array([words[:SCORED_WORDS]]) for words in known if len(words) > 1]
        return np.mean([coherence(cooccurrences(held, top), len(texts)) for top in tops])

    return mean_coherence


def tools(encoder: Any, n_topics: int) -> dict[str, Callable[[pl.DataFrame, Clock], Found]]:
    return {
        "topicdrift, `runs=1`, no stories": partial(fit_topicdrift, runs=1, stories=False),
        "MiniBatchNMF": partial(fit_nmf, n_topics),
        "S³": partial(fit_s3, encoder, n_topics),
        "BERTopic": partial(fit_bertopic, encoder),
    }


def compare(rows: pl.DataFrame, encoder: Any, transformer: Any) -> Iterator[Row]:
    if "label" in rows:
        rows = rows.with_columns(time=deal(rows, 0).period)
    mean_coherence = judge(rows["text"].to_list())
    ours, our_seconds = wall_timed("topicdrift", partial(fit_topicdrift, rows))

    def scored(name: str, found: Found, seconds: float) -> Row:
        row = {"Tool": name, "Seconds": seconds, "Ratio": seconds / our_seconds}
        row |= {"Topics": len(found.words), "Coherence": mean_coherence(found)}
        if "label" in rows:
            row["AMI"] = adjusted_mutual_info_score(rows["label"], found.leading)
        return row

    yield scored("topicdrift", ours, our_seconds)
    for name, fit in tools(encoder, len(ours.words)).items():
        yield scored(name, *wall_timed(name, partial(fit, rows)))
    seconds = embedding_seconds(transformer, rows["text"])
    yield {"Tool": "Embedding by MiniLM, alone", "Seconds": seconds, "Ratio": seconds / our_seconds}


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--dated", nargs="*", default=DATED, metavar="NAME")
    parser.add_argument("--labelled", nargs="*", default=LABELLED, metavar="NAME")
    options = parser.parse_args()
    corpora = {name: read_dated(options.data, name) for name in options.dated}
    corpora |= {name: read_labelled(options.data, name) for name in options.labelled}
    if not corpora:
        parser.error("name a corpus after --dated or --labelled")
    start("scikit-learn", "turftopic", "bertopic", "model2vec")
    from model2vec.distill import distill
    from sentence_transformers import SentenceTransformer

    encoder = distill(ENCODER, device="cpu")
    transformer = SentenceTransformer(ENCODER, device="cpu")
    toy = next(iter(corpora.values())).sample(TOY_TEXTS, with_replacement=True, seed=0)
    toy = toy.select(pl.col("text").str.head(500), time=pl.int_range(pl.len()) % 4)
    for fit in (fit_topicdrift, *tools(encoder, 10).values()):  # This compiles their kernels.
        fit(toy, Clock())
    for name, rows in corpora.items():
        step = max(1, rows.height // QUICK_TEXTS) if options.quick else 1
        rows = rows.gather_every(step)
        table(f"{name}, {rows.height:,} texts", compare(rows, encoder, transformer))


if __name__ == "__main__":
    main()
