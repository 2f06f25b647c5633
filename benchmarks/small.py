"""Small studies and embeddings, at default settings. All but the first part need the embed extra.

    python -m benchmarks.small --data FOLDER

Part        Asks
words       Do the topics of 300 or 1,000 texts agree with their labels?
embeddings  The same, with an English encoder
languages   Do the topics of six languages follow the subject, and not the language?
whole       What does the encoder make of the events and labels of whole corpora?
speed       How much sooner is a large corpus fitted than merely embedded?
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import polars as pl
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.corpora.dealing import deal, leading_topics
from benchmarks.corpora.tables import LABELLED, locate, read_dated, read_labelled
from benchmarks.harness import Row, command_line, start, summary, table
from benchmarks.rivals.encoder import ENCODER, embedding_seconds
from topicdrift import TopicEvolution

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SMALL = ["labelled/stackoverflow", "labelled/newsgroups", "dated/manifestos"]
SEEDS, QUICK_TEXTS = 2, 300


class Remembering:
    """An encoder that embeds each text once, however many fits ask for it."""

    def __init__(self, name: str) -> None:
        from sentence_transformers import SentenceTransformer

        self.model, self.known = SentenceTransformer(name), {}
        self.tokenizer, self.max_seq_length = self.model.tokenizer, self.model.max_seq_length

    def encode(self, texts: list[str]) -> np.ndarray:
        if new := [text for text in texts if text not in self.known]:
            self.known.update(zip(new, self.model.encode(new), strict=True))
        return np.array([self.known[text] for text in texts])


encoder = cache(Remembering)


def scores(rows: pl.DataFrame, seed: int = 0, **settings: Any) -> dict[str, float]:
    """Adjusted mutual information of the leading topics with the labels, and any languages."""
    began = perf_counter()
    model = TopicEvolution(random_state=seed, **settings).fit(rows["text"].to_list())
    seconds, topics = perf_counter() - began, model.documents()["topic"].fill_null(-1)
    columns = {"AMI": "label", "AMI with language": "language"}
    return {
        name: adjusted_mutual_info_score(rows[column], topics)
        for name, column in columns.items()
        if column in rows
    } | {
        "Topics": model.topics().height,
        "Stability": model.topics()["stability"].mean(),
        "Seconds": seconds,
    }


def words(folder: Path | None, quick: bool, **settings: Any) -> Iterator[Row]:
    for name in SMALL:
        rows = pl.read_parquet(locate(folder, f"{name}.parquet")).select("text", "label")
        for size in [QUICK_TEXTS] if quick else [300, 1_000]:
            samples = (rows.drop_nulls().sample(size, seed=seed) for seed in range(SEEDS))
            found = summary(scores(sample, **settings) for sample in samples)
            yield {"Corpus": name, "Texts": size} | found


def embeddings(folder: Path | None, quick: bool) -> Iterator[Row]:
    return words(folder, quick, embeddings=encoder(ENCODER))


def languages(folder: Path | None, quick: bool) -> Iterator[Row]:
    rows = pl.read_parquet(locate(folder, "labelled/sib200.parquet"))
    rows = rows.sort("id").head(QUICK_TEXTS) if quick else rows
    settings = {"embeddings": encoder(MULTILINGUAL), "language": "en,es,de,zh,ru,fr"}
    yield {"Each sentence in": "all"} | summary(scores(rows, s, **settings) for s in range(SEEDS))
    shuffled = (rows.sample(fraction=1, shuffle=True, seed=seed) for seed in range(SEEDS))
    singles = (some.unique("id", keep="first", maintain_order=True) for some in shuffled)
    yield {"Each sentence in": "one"} | summary(scores(some, **settings) for some in singles)


def whole(folder: Path | None, quick: bool) -> Iterator[Row]:
    def dealt(rows: pl.DataFrame, seed: int) -> dict[str, float]:
        truth = deal(rows, seed)
        model = TopicEvolution(period=1, random_state=seed, embeddings=encoder(ENCODER))
        model.fit(truth.texts, time=truth.period)
        return truth.scores(leading_topics(model), model.active_)

    for name in LABELLED:
        rows = read_labelled(folder, name)
        rows = rows.sample(5 * QUICK_TEXTS, seed=0) if quick else rows
        yield {"Corpus": name} | summary(dealt(rows, seed) for seed in range(3))


def speed(folder: Path | None, quick: bool) -> Iterator[Row]:
    """The time to embed every abstract is scaled up from a sample."""
    rows, model = read_dated(folder, "acl"), encoder(ENCODER).model
    rows = rows.sample(QUICK_TEXTS, seed=0) if quick else rows
    embedding, began = embedding_seconds(model, rows["text"]), perf_counter()
    fitted = TopicEvolution(embeddings=ENCODER).fit(rows, text="text", time="time")
    seconds = perf_counter() - began
    timed = {"Fit": seconds, "Embedding all": embedding, "Ratio": embedding / seconds}
    yield timed | {"Topics": fitted.topics().height}


PARTS = {part.__name__: part for part in (words, embeddings, languages, whole, speed)}


def main() -> None:
    options = command_line(__doc__, PARTS).parse_args()
    start()
    TopicEvolution().fit(["some words to compile with", "and some more words"] * 5)
    for part in options.parts:
        table(part.capitalize(), PARTS[part](options.data, options.quick))


if __name__ == "__main__":
    main()
