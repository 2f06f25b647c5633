"""Follow each topic's words through time by approximate distributed LDA (AD-LDA).

The shards are split into spans of neighbouring periods. In each round, every span s is swept by
collapsed Gibbs sampling against the other spans' counts from the round before:

    p(k) ∝ (n_dk + α_k) · (n_wk + m_wk + β) / (n_k + m_k + Vβ)

n counts the span's tokens, and m is the other spans' counts, weighted as in `smoothing.py`. Between
rounds, a span's state is a file.

References
----------
Newman, Asuncion, Smyth and Welling (2009). Distributed algorithms for topic models. JMLR 10.
"""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path

import numpy as np
from scipy import sparse

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.infer.inferencer import Inferencer
from topicdrift.evolution.matrices import column_sums, write_matrix
from topicdrift.evolution.plan.sampling import Slice, by_period, draw, thinned
from topicdrift.evolution.refine.drift import held_out_tokens, learn_smoothing
from topicdrift.evolution.smooth.smoothing import Smoothing
from topicdrift.evolution.smooth.word_prior import CountFile, Past, SpanCounts, WordPrior
from topicdrift.evolution.stored.centroids import Centroids
from topicdrift.evolution.stored.keyword_topics import KeywordPriors, KeywordTopic
from topicdrift.evolution.stored.profiles import Profiles
from topicdrift.evolution.tasks import Tasks, bundles
from topicdrift.evolution.tuning import PLAN, REFINE
from topicdrift.runtime.progress import progress
from topicdrift.runtime.seeds import generator
from topicdrift.static.kernels.chain import Chain, flat_table
from topicdrift.static.kernels.dense import tokens
from topicdrift.store.files import read_arrays, write_arrays


@dataclass(frozen=True)
class Span:
    """Consecutive shards, and the slices of them that refinement samples."""

    shards: list[Shard]
    slices: list[Slice]

    @property
    def n_tokens(self) -> float:
        return sum(piece.n_tokens for piece in self.slices)

    @property
    def time(self) -> float:
        """The mean key of the tokens' periods."""
        first = self.slices[0].shard.period
        return first + sum((key - first) * size for key, size in self.sizes) / self.n_tokens

    @property
    def sizes(self) -> list[tuple[int, float]]:
        """The key and the tokens of each period in each slice."""
        return [
            (key, piece.fraction * size)
            for piece in self.slices
            for key, size in zip(piece.shard.keys, piece.shard.tokens.tolist(), strict=True)
        ]


def plan_spans(shards: Sequence[Shard]) -> list[Span]:
    """Join thin periods, split large ones, and sample the largest most thinly."""
    periods = by_period(shards)
    sizes = {key: sum(shard.n_tokens for shard in period) for key, period in periods.items()}
    ceiling = _ceiling(sizes, PLAN.most_refined_tokens)
    atoms = []
    for key, period in periods.items():
        slices = thinned(period, ceiling / sizes[key])
        atoms += [Span(period[at :: len(slices)], [piece]) for at, piece in enumerate(slices)]
    total = sum(atom.n_tokens for atom in atoms)
    least = max(PLAN.least_span_tokens, PLAN.span_fill * total / PLAN.n_spans)
    return [
        Span(
            [shard for at in bundle for shard in atoms[at].shards],
            [piece for at in bundle for piece in atoms[at].slices],
        )
        for bundle in bundles({at: atom.n_tokens for at, atom in enumerate(atoms)}, least)
    ]


def _ceiling(sizes: Mapping[int, int], budget: float) -> float:
    """Return the largest cap on each size that keeps their sum within `budget`."""
    ordered = np.sort(list(sizes.values()))
    spent = np.cumsum(ordered) - ordered
    caps = (budget - spent) / np.arange(len(ordered), 0, -1)
    return float(caps[caps < ordered][0] if (caps < ordered).any() else ordered[-1])


def token_priors(alpha: Mapping[int, np.ndarray], active: np.ndarray) -> dict[int, np.ndarray]:
    """Return each period's prior, from its `alpha`. The last rows of `active` are these periods."""
    rows = zip(sorted(alpha), active[-len(alpha) :], strict=True)
    return {
        key: min(REFINE.alpha_share * alpha[key].sum(), REFINE.most_alpha)
        * evened(alpha[key], present, REFINE.even_alpha)
        for key, present in rows
    }


def evened(alpha: np.ndarray, active: np.ndarray, even: float) -> np.ndarray:
    """Return `alpha` as shares, of which the part `even` is spread over the `active` topics.

    An absent topic gets none of it, or it would collect other subjects' words.
    """
    return np.asarray((1 - even) * alpha / alpha.sum() + even * (active / active.sum()))


@dataclass(frozen=True)
class Leanings:
    """What draws one passage to a topic, apart from its words' counts: keywords, and its vector."""

    asked: Mapping[int, KeywordTopic] = field(default_factory=dict)
    centroids: Centroids = field(default_factory=lambda: Centroids(np.zeros((0, 0))))

    @classmethod
    def of(cls, asked: Mapping[int, KeywordTopic], profiles: Path) -> "Leanings":
        return cls(asked, Centroids(Profiles.read(profiles).vectors[:, :-1]))

    def priors(
        self,
        passages: sparse.csr_matrix,
        vectors: np.ndarray,
        alpha: np.ndarray,
        row: np.ndarray | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return variants of alpha[row], and each passage's row of them."""
        matched = KeywordPriors.of(passages, self.asked, row)
        nearness = self.centroids.read(vectors)
        return self.centroids.tilted(matched.for_fitting(alpha), matched.row, nearness)


@dataclass(frozen=True)
class Refinement:
    """Starts from a file of `Profiles`. `alpha` has each period's `token_priors`, by key."""

    spans: Sequence[Span]
    profiles: Path
    alpha: Mapping[int, np.ndarray]
    leanings: Leanings
    past: Past | None
    n_words: int
    tasks: Tasks

    def refine(self, smoothing: Smoothing, quick: bool) -> SpanCounts:
        """Start from `smoothing`, or resume from the last finished round."""
        checkpoint = self.tasks.directory / "chain.npz"
        affordable = min(REFINE.n_rounds, round(REFINE.swept_tokens / sum(self._sizes)))
        n_rounds = REFINE.few_rounds if quick else max(REFINE.least_rounds, affordable)
        with progress("Refining words", n_rounds) as advance:
            done, counts = self._resumed(checkpoint) or (0, self._opened(smoothing))
            for number in range(1, n_rounds + 1):
                if number > done:
                    counts = self._round(counts, number)
                    self._save(counts, number, checkpoint)
                advance()
        return counts

    def _opened(self, smoothing: Smoothing) -> SpanCounts:
        jobs = [
            (
                span,
                self.profiles,
                self.n_words,
                self._alpha(span),
                self.leanings,
                self.tasks.seed("open", at),
                self._file("sample", at),
                self._file("round-0", at),
            )
            for at, span in enumerate(self.spans)
        ]
        files = self.tasks.workers.balanced(open_span, jobs, self._sizes)
        return SpanCounts(files, self.past, smoothing, self.n_words)

    def _round(self, counts: SpanCounts, number: int) -> SpanCounts:
        learning = number in REFINE.learning_rounds
        held_out_rate = REFINE.n_held_out / sum(self._sizes)
        jobs = [
            (
                self._file("sample", at),
                file,
                counts.prior(at, own_weight=0),
                1 + int(held_out_rate * span.n_tokens) if learning else 0,
                self.tasks.seed("round", number, at),
                self._file(f"round-{number}", at),
            )
            for at, (span, file) in enumerate(zip(self.spans, counts.spans, strict=True))
        ]
        swept = self.tasks.workers.balanced(sweep_span, jobs, self._sizes)
        files, held_out = zip(*swept, strict=True)
        counts = replace(counts, spans=files)
        return replace(counts, smoothing=learn_smoothing(counts, held_out)) if learning else counts

    def _save(self, counts: SpanCounts, done: int, checkpoint: Path) -> None:
        files = counts.spans
        write_arrays(
            checkpoint,
            round=done,
            smoothing=astuple(counts.smoothing),
            files=[file.path.name for file in files],
            masses=[file.masses for file in files],
        )
        for stale in set(self.tasks.directory.glob("round-*")) - {file.path for file in files}:
            stale.unlink(missing_ok=True)

    def _resumed(self, checkpoint: Path) -> tuple[int, SpanCounts] | None:
        if not checkpoint.exists():
            return None
        saved = read_arrays(checkpoint)
        rows = zip(saved["files"], saved["masses"], self.spans, strict=True)
        files = [
            CountFile(self.tasks.directory / name, masses, span.time) for name, masses, span in rows
        ]
        samples = [self._file("sample", at) for at in range(len(files))]
        if not all(path.exists() for path in [*samples, *(file.path for file in files)]):
            return None
        smoothing = Smoothing(*saved["smoothing"].tolist())
        return int(saved["round"]), SpanCounts(files, self.past, smoothing, self.n_words)

    @property
    def _sizes(self) -> list[float]:
        return [span.n_tokens for span in self.spans]

    def _alpha(self, span: Span) -> np.ndarray:
        keys, sizes = zip(*span.sizes, strict=True)
        return np.asarray(np.average([self.alpha[key] for key in keys], axis=0, weights=sizes))

    def _file(self, name: str, span: int) -> Path:
        return self.tasks.directory / f"{name}-{span}.npz"


def open_span(
    span: Span,
    profiles: Path,
    n_words: int,
    alpha: np.ndarray,
    leanings: Leanings,
    seed: int,
    sample: Path,
    out: Path,
) -> CountFile:
    """Write the span's tokens and priors to `sample`, and draw first topics from the profiles."""
    drawn = draw(span.slices, n_words, seed)
    words, starts = tokens(drawn.counts)
    narrow = words.astype(np.min_scalar_type(n_words))
    priors, row = leanings.priors(drawn.counts, drawn.vectors, alpha)
    write_arrays(
        sample, words=narrow, starts=starts, document=drawn.document, alpha=priors, row=row
    )
    # From here on there is no background: every topic has the general words of its own passages.
    inferencer, table = Inferencer.read(profiles, n_words), flat_table(n_words, len(alpha))
    given, topics = inferencer.probabilities, slice(len(alpha))
    np.add(given[:, topics], given[:, [len(alpha)]], out=table[:, topics])
    chain = Chain.over(words, starts, priors, row, seed)
    chain.start(table, 1)
    return _save_chain(chain, table, len(alpha), span.time, out)


def sweep_span(
    sample: Path,
    last: CountFile,
    prior: WordPrior,
    n_held_out: int,
    seed: int,
    out: Path,
) -> tuple[CountFile, np.ndarray | None]:
    """Sweep with the other spans' counts as the prior, and pick `n_held_out` tokens to predict."""
    stored = read_arrays(sample)
    words = stored["words"].astype(np.int32)
    chain = Chain.over(words, stored["starts"], stored["alpha"], stored["row"], seed)
    chain.topics = read_arrays(last.path, "topics")["topics"]
    table, totals = prior.table()
    chain.join(table, totals)
    chain.sweep(table, totals, REFINE.sweeps_per_round)
    file = _save_chain(chain, table, prior.n_topics, last.time, out)
    if not n_held_out:
        return file, None
    return file, held_out_tokens(chain, stored["document"], n_held_out, generator(seed, "probes"))


def _save_chain(
    chain: Chain, scratch: np.ndarray, n_topics: int, time: float, out: Path
) -> CountFile:
    scratch.fill(0)
    counts: sparse.csr_matrix = chain.counts(scratch, n_topics)
    write_matrix(out, counts, topics=chain.topics)
    return CountFile(out, column_sums(counts), time)
