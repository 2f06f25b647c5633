"""Refine the candidates by Gibbs sweeps, learning the priors and the number of topics on the way.

Blocks are swept side by side against their neighbours' last counts, as in AD-LDA.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import numpy as np

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.discover.candidates import Candidates
from topicdrift.evolution.job import Job
from topicdrift.evolution.plan.sampling import mean_length
from topicdrift.evolution.plan.spans import Block
from topicdrift.evolution.refine.drift import learn_smoothing
from topicdrift.evolution.refine.selection import select_topics, topic_pairs
from topicdrift.evolution.refine.sweeps import Review, open_block, rename_block, sweep_block
from topicdrift.evolution.smooth.smoothing import Smoothing
from topicdrift.evolution.smooth.word_prior import Neighbours, Past, Tally
from topicdrift.runtime.progress import progress
from topicdrift.store.files import read_arrays, write_arrays

_ROUNDS = 11
_SWEEPS = 3
_REVIEWS = (2, 4, 8)  # the rounds after which smoothing is learned and topics are judged
_PROBES = 20_000


@dataclass(frozen=True)
class Refined:
    """The chain after `round` rounds."""

    round: int
    neighbours: Neighbours
    replicated: np.ndarray


@dataclass(frozen=True)
class Refinement:
    """Refines `blocks` until between `least` and `most` topics remain."""

    blocks: Sequence[Block]
    candidates: Candidates
    past: Past | None
    least: int
    most: int
    job: Job

    def run(self, smoothing: Smoothing) -> Refined:
        """Start from `smoothing`, or resume from the last finished round."""
        checkpoint = self.job.directory / "chain.npz"
        with progress("Refining topics", _ROUNDS) as advance:
            chain = self._resumed(checkpoint) or self._opened(smoothing)
            for number in range(1, _ROUNDS + 1):
                if number > chain.round:
                    chain = self._round(chain, number)
                    self._save(chain, checkpoint)
                advance()
        return chain

    def _opened(self, smoothing: Smoothing) -> Refined:
        job = self.job
        tasks = [
            (
                block,
                self.candidates.guess(block.time, job.n_words),
                self._concentration,
                job.seed("open", at),
                self._file("sample", at),
                self._file("round-0", at),
            )
            for at, block in enumerate(self.blocks)
        ]
        tallies = job.workers.balanced(open_block, tasks, self._sizes)
        neighbours = Neighbours(tallies, self.past, smoothing, job.n_words)
        return Refined(0, neighbours, self.candidates.replicated)

    def _round(self, chain: Refined, number: int) -> Refined:
        probe_rate = _PROBES / sum(self._sizes)
        tasks = [
            (
                self._file("sample", at),
                tally,
                chain.neighbours.prior(at, own=0),
                self._concentration,
                _SWEEPS,
                1 + int(probe_rate * self.blocks[at].n_tokens) if number in _REVIEWS else 0,
                self.job.seed("round", number, at),
                self._file(f"round-{number}", at),
            )
            for at, tally in enumerate(chain.neighbours.blocks)
        ]
        tallies, reviews = zip(
            *self.job.workers.balanced(sweep_block, tasks, self._sizes), strict=True
        )
        chain = replace(chain, round=number, neighbours=replace(chain.neighbours, blocks=tallies))
        return self._reviewed(chain, reviews) if number in _REVIEWS else chain

    def _reviewed(self, chain: Refined, reviews: Sequence[Review]) -> Refined:
        neighbours, n_topics = chain.neighbours, chain.neighbours.n_topics
        histogram = np.concatenate([review.histogram for review in reviews])
        lengths = np.concatenate([review.lengths for review in reviews])
        smoothing = learn_smoothing(neighbours, [review.probes for review in reviews])
        chain = replace(chain, neighbours=replace(neighbours, smoothing=smoothing))

        # Surplus topics go in two steps, so that the second sees how the rest took up the slack.
        most = (n_topics + self.most) // 2 if chain.round == _REVIEWS[0] else self.most
        names = select_topics(
            neighbours.pooled(),
            topic_pairs(histogram, np.average(lengths, weights=lengths), n_topics),
            chain.replicated,
            self._concentration,
            self.candidates.n_known,
            self.least,
            most,
        )
        if names.max() + 1 == n_topics:
            return chain
        return self.renamed(chain, names, "selected")

    def renamed(self, chain: Refined, names: np.ndarray, why: str) -> Refined:
        """Give topic k the id names[k], or drop it where that is -1."""
        tasks = [
            (
                self._file("sample", at),
                tally,
                names,
                self.job.n_words,
                self.job.seed("rename", chain.round, at),
                self._file(f"round-{chain.round}-{why}", at),
            )
            for at, tally in enumerate(chain.neighbours.blocks)
        ]
        tallies = list(self.job.workers.map(rename_block, tasks))
        kept = names >= 0
        return Refined(
            chain.round,
            replace(chain.neighbours, blocks=tallies),
            np.bincount(names[kept], chain.replicated[kept]) > 0,
        )

    def _save(self, chain: Refined, checkpoint: Path) -> None:
        tallies = chain.neighbours.blocks
        write_arrays(
            checkpoint,
            round=chain.round,
            replicated=chain.replicated,
            smoothing=astuple(chain.neighbours.smoothing),
            files=[tally.path.name for tally in tallies],
            masses=[tally.masses for tally in tallies],
        )
        for stale in set(self.job.directory.glob("round-*")) - {tally.path for tally in tallies}:
            stale.unlink(missing_ok=True)

    def _resumed(self, checkpoint: Path) -> Refined | None:
        if not checkpoint.exists():
            return None
        saved = read_arrays(checkpoint)
        rows = zip(saved["files"], saved["masses"], self.blocks, strict=True)
        tallies = [Tally(self.job.directory / name, own, block.time) for name, own, block in rows]
        samples = [self._file("sample", at) for at in range(len(tallies))]
        if not all(path.exists() for path in [*samples, *(tally.path for tally in tallies)]):
            return None
        smoothing = Smoothing(*saved["smoothing"].tolist())
        neighbours = Neighbours(tallies, self.past, smoothing, self.job.n_words)
        return Refined(int(saved["round"]), neighbours, saved["replicated"])

    @property
    def _sizes(self) -> list[float]:
        return [block.n_tokens for block in self.blocks]

    @property
    def _concentration(self) -> float:
        return sorting_concentration([shard for block in self.blocks for shard in block.shards])

    def _file(self, name: str, block: int) -> Path:
        return self.job.directory / f"{name}-{block}.npz"


def sorting_concentration(shards: Sequence[Shard]) -> float:
    """Return the total alpha under which words are sorted into topics.

    It is generous on purpose. Under the learned one, each topic takes its passages' filler too.
    """
    return float(np.clip(mean_length(shards) / 4, 0.5, 21))
