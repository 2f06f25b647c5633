"""Refine the candidates by Gibbs sweeps, learning the priors and the number of topics on the way.

In each round, the spans are swept side by side against each other's counts from the round before,
as in approximate distributed LDA (AD-LDA).
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import numpy as np

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.discover.candidates import Candidates
from topicdrift.evolution.plan.sampling import mean_length
from topicdrift.evolution.plan.spans import Span
from topicdrift.evolution.refine.drift import learn_smoothing
from topicdrift.evolution.refine.selection import select_topics, topic_pairs
from topicdrift.evolution.refine.sweeps import Review, open_span, renumber_span, sweep_span
from topicdrift.evolution.refine.tuning import REFINE
from topicdrift.evolution.smooth.smoothing import Smoothing
from topicdrift.evolution.smooth.word_prior import CountFile, Past, SpanCounts
from topicdrift.evolution.tasks import Tasks
from topicdrift.runtime.progress import progress
from topicdrift.store.files import read_arrays, write_arrays


@dataclass(frozen=True)
class Refined:
    """The chain after `round` rounds."""

    round: int
    counts: SpanCounts
    replicated: np.ndarray  # per topic: found in several pools


@dataclass(frozen=True)
class Refinement:
    """Refines `spans` until between `least` and `most` topics remain."""

    spans: Sequence[Span]
    candidates: Candidates
    past: Past | None
    least: int
    most: int
    tasks: Tasks

    def refine(self, smoothing: Smoothing) -> Refined:
        """Start from `smoothing`, or resume from the last finished round."""
        checkpoint = self.tasks.directory / "chain.npz"
        with progress("Refining topics", REFINE.n_rounds) as advance:
            chain = self._resumed(checkpoint) or self._opened(smoothing)
            for number in range(1, REFINE.n_rounds + 1):
                if number > chain.round:
                    chain = self._round(chain, number)
                    self._save(chain, checkpoint)
                advance()
        return chain

    def _opened(self, smoothing: Smoothing) -> Refined:
        jobs = [
            (
                span,
                self.candidates.guess(span.time),
                self._concentration,
                self.tasks.seed("open", at),
                self._file("sample", at),
                self._file("round-0", at),
            )
            for at, span in enumerate(self.spans)
        ]
        files = self.tasks.workers.balanced(open_span, jobs, self._sizes)
        counts = SpanCounts(files, self.past, smoothing, self.candidates.n_words)
        return Refined(0, counts, self.candidates.replicated)

    def _round(self, chain: Refined, number: int) -> Refined:
        reviewing = number in REFINE.review_rounds
        probe_rate = REFINE.n_probes / sum(self._sizes)
        jobs = [
            (
                self._file("sample", at),
                file,
                chain.counts.prior(at, own=0),
                self._concentration,
                REFINE.sweeps_per_round,
                1 + int(probe_rate * self.spans[at].n_tokens) if reviewing else 0,
                self.tasks.seed("round", number, at),
                self._file(f"round-{number}", at),
            )
            for at, file in enumerate(chain.counts.spans)
        ]
        files, reviews = zip(
            *self.tasks.workers.balanced(sweep_span, jobs, self._sizes), strict=True
        )
        chain = replace(chain, round=number, counts=replace(chain.counts, spans=files))
        return self._reviewed(chain, reviews) if reviewing else chain

    def _reviewed(self, chain: Refined, reviews: Sequence[Review]) -> Refined:
        counts, n_topics = chain.counts, chain.counts.n_topics
        histogram = np.concatenate([review.histogram for review in reviews])
        lengths = np.concatenate([review.lengths for review in reviews])
        smoothing = learn_smoothing(counts, [review.probes for review in reviews])
        chain = replace(chain, counts=replace(counts, smoothing=smoothing))

        # Surplus topics go in two reviews, so that the second sees where the first's tokens went.
        first = chain.round == REFINE.review_rounds[0]
        most = (n_topics + self.most) // 2 if first else self.most
        new_ids = select_topics(
            counts.total(),
            topic_pairs(histogram, np.average(lengths, weights=lengths), n_topics),
            chain.replicated,
            self._concentration,
            self.candidates.n_known,
            self.least,
            most,
        )
        if new_ids.max() + 1 == n_topics:
            return chain
        return self.renumbered(chain, new_ids, "selected")

    def renumbered(self, chain: Refined, new_ids: np.ndarray, why: str) -> Refined:
        """Give topic k the id new_ids[k], or drop it where that is -1."""
        jobs = [
            (
                self._file("sample", at),
                file,
                new_ids,
                self.candidates.n_words,
                self.tasks.seed("rename", chain.round, at),
                self._file(f"round-{chain.round}-{why}", at),
            )
            for at, file in enumerate(chain.counts.spans)
        ]
        files = list(self.tasks.workers.map(renumber_span, jobs))
        kept = new_ids >= 0
        return Refined(
            chain.round,
            replace(chain.counts, spans=files),
            np.bincount(new_ids[kept], chain.replicated[kept]) > 0,
        )

    def _save(self, chain: Refined, checkpoint: Path) -> None:
        files = chain.counts.spans
        write_arrays(
            checkpoint,
            round=chain.round,
            replicated=chain.replicated,
            smoothing=astuple(chain.counts.smoothing),
            files=[file.path.name for file in files],
            masses=[file.masses for file in files],
        )
        for stale in set(self.tasks.directory.glob("round-*")) - {file.path for file in files}:
            stale.unlink(missing_ok=True)

    def _resumed(self, checkpoint: Path) -> Refined | None:
        if not checkpoint.exists():
            return None
        saved = read_arrays(checkpoint)
        rows = zip(saved["files"], saved["masses"], self.spans, strict=True)
        files = [CountFile(self.tasks.directory / name, own, span.time) for name, own, span in rows]
        samples = [self._file("sample", at) for at in range(len(files))]
        if not all(path.exists() for path in [*samples, *(file.path for file in files)]):
            return None
        smoothing = Smoothing(*saved["smoothing"].tolist())
        counts = SpanCounts(files, self.past, smoothing, self.candidates.n_words)
        return Refined(int(saved["round"]), counts, saved["replicated"])

    @property
    def _sizes(self) -> list[float]:
        return [span.n_tokens for span in self.spans]

    @property
    def _concentration(self) -> float:
        return sorting_concentration([shard for span in self.spans for shard in span.shards])

    def _file(self, name: str, span: int) -> Path:
        return self.tasks.directory / f"{name}-{span}.npz"


def sorting_concentration(shards: Sequence[Shard]) -> float:
    """Return the total alpha under which words are sorted into topics.

    It is well above the learned one, under which a topic also takes its passages' general words.
    """
    return float(np.clip(REFINE.alpha_per_token * mean_length(shards), *REFINE.alpha_range))
