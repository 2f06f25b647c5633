"""topicdrift beside BERTopic, at default settings on every core, from raw text to a saved model.

    pip install --group bertopic
    python -m benchmarks.bertopic --data FOLDER

Labelled texts get dealt dates, and are scored too. Rough minutes on two cores: acl 60, newsgroups
25, reuters 8, stackoverflow 6, and 4 to warm up. Imports, reading the table, loading the encoder
and compilation are off the clock for both.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.corpora.dealing import Dealt, deal, leading_topics
from benchmarks.corpora.tables import LABELLED, read_dated, read_labelled
from benchmarks.harness import Clock, Row, command_line, start, summary, table, wall_timed
from benchmarks.rivals.encoder import ENCODER
from topicdrift import TopicEvolution

Answer = tuple[np.ndarray, np.ndarray]  # Each text's topic or -1, and periods x topics

RULE = 0.1, 20  # The arguments of `Clusters.answer`, chosen before any score was seen.
OTHER_RULES = list(product((0.02, 0.05, 0.1, 0.2, 0.3), (5, 10, 20, 50)))
QUICK_TEXTS = 1000
TOY_TEXTS = 5000  # UMAP uses other kernels below 4,096.


@dataclass(frozen=True)
class Clusters:
    topic: np.ndarray  # for each text, where -1 is an outlier
    frequency: np.ndarray  # periods x topics, from `topics_over_time`
    texts: np.ndarray  # in each period, with the outliers

    def answer(self, fraction: float, least: int) -> Answer:
        """BERTopic reports no events, so call a topic absent below `fraction` of its highest share.

        A topic that never has `least` texts in a period is too small to tell, and stays.
        """
        share = self.frequency / self.texts[:, None]
        small = self.frequency.max(axis=0) < least
        return self.topic, (share >= fraction * share.max(axis=0)) | small


def embed(encoder: Any, texts: list[str], clock: Clock) -> np.ndarray:
    """What BERTopic's `fit` would do first. Done apart, it is timed apart and serves each seed."""
    with clock:
        return encoder.encode(texts, show_progress_bar=False)


def fit_bertopic(
    encoder: Any, vectors: np.ndarray, texts: list[str], period: np.ndarray, clock: Clock
) -> Clusters:
    from bertopic import BERTopic

    with TemporaryDirectory() as folder, clock:
        model = BERTopic(embedding_model=encoder).fit(texts, vectors)
        over_time = model.topics_over_time(texts, period.tolist())
        # The quickest way to save, which names the encoder instead of copying it.
        model.save(folder, "safetensors", save_embedding_model=ENCODER, save_ctfidf=True)
        over_time.to_csv(Path(folder, "topics_over_time.csv"))
    wide = over_time.pivot(index="Timestamp", columns="Topic", values="Frequency").fillna(0)
    frequency = wide.drop(columns=-1, errors="ignore").to_numpy()
    return Clusters(np.array(model.topics_), frequency, wide.sum(axis=1).to_numpy())


def fit_topicdrift(seed: int, texts: list[str], period: np.ndarray, clock: Clock) -> Answer:
    with TemporaryDirectory() as folder:
        with clock:
            model = TopicEvolution(period=1, random_state=seed)
            model.fit(texts, time=period, folder=folder)
        return leading_topics(model), model.active_


def warm_up(encoder: Any, texts: list[str]) -> None:
    """Compile both tools' kernels. Made-up vectors spare the encoder most of the work."""
    rng = np.random.default_rng(0)
    toy = [texts[at][:500] for at in rng.integers(len(texts), size=TOY_TEXTS)]
    period = rng.integers(4, size=len(toy))
    centres = embed(encoder, toy[:20], Clock())
    vectors = centres[rng.integers(len(centres), size=len(toy))]
    vectors += rng.normal(0, 0.02, vectors.shape)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    fit_bertopic(encoder, vectors, toy, period, Clock())
    fit_topicdrift(0, toy, period, Clock())


def compare(name: str, rows: pl.DataFrame, encoder: Any, seeds: list[int]) -> None:
    """Time both tools. A labelled corpus is dealt for each seed, and the first dealing is timed."""
    truths = [deal(rows, seed) for seed in seeds] if "label" in rows else []
    texts = rows["text"].to_list()
    first = texts, truths[0].period if truths else rows["time"].to_numpy()
    answer, ours = wall_timed("topicdrift", partial(fit_topicdrift, seeds[0], *first))
    vectors, embedding = wall_timed("embedding", partial(embed, encoder, texts))
    clusters, clustering = wall_timed("BERTopic", partial(fit_bertopic, encoder, vectors, *first))
    theirs = embedding + clustering
    seconds = {"topicdrift": ours, "BERTopic": theirs, "Of that, embedding": embedding}
    table(f"Seconds on {name}, {len(texts):,} texts", [seconds | {"Ratio": theirs / ours}])
    if truths:
        answers, clusterings = [answer], [clusters]
        for seed, truth in zip(seeds[1:], truths[1:], strict=True):
            answers.append(fit_topicdrift(seed, texts, truth.period, Clock()))
            clusterings.append(fit_bertopic(encoder, vectors, texts, truth.period, Clock()))
        table(f"Scores on {name}: the mean of seeds {seeds}", scores(truths, answers, clusterings))


def scores(truths: list[Dealt], ours: list[Answer], theirs: list[Clusters]) -> Iterator[Row]:
    def scored(truth: Dealt, answer: Answer) -> dict[str, float]:
        placed = answer[0] >= 0
        nmi = normalized_mutual_info_score(truth.label[placed], answer[0][placed])
        return truth.scores(*answer) | {"Texts placed": placed.mean(), "Their NMI": nmi}

    ruled = {
        rule: summary(map(scored, truths, (clusters.answer(*rule) for clusters in theirs)))
        for rule in OTHER_RULES
    }
    best = max(ruled, key=lambda rule: ruled[rule]["F1"])
    yield {"Tool": "topicdrift"} | summary(map(scored, truths, ours))
    yield {"Tool": f"BERTopic, rule {RULE}"} | ruled[RULE]
    yield {"Tool": f"BERTopic, best rule in hindsight {best}"} | ruled[best]


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--dated", nargs="*", default=["acl"], metavar="NAME")
    parser.add_argument("--labelled", nargs="*", default=LABELLED, metavar="NAME")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    options = parser.parse_args()
    corpora = [(name, read_dated(options.data, name)) for name in options.dated]
    corpora += [(name, read_labelled(options.data, name)) for name in options.labelled]
    if not corpora:
        parser.error("name a corpus after --dated or --labelled")
    start("bertopic", "sentence-transformers", "torch", "umap-learn", "hdbscan")
    from sentence_transformers import SentenceTransformer

    encoder = SentenceTransformer(ENCODER, device="cpu")
    warm_up(encoder, corpora[0][1]["text"].to_list())
    for name, rows in corpora:
        step = max(1, rows.height // QUICK_TEXTS) if options.quick else 1
        compare(name, rows.gather_every(step), encoder, options.seeds)


if __name__ == "__main__":
    main()
