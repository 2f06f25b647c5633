"""Choose the profiles and the calibration with which a step's documents are read.

All periods must be measured alike, or a change in the topics would look like one in the documents.
So an update either keeps both as they are, or gives new ones with which the past is read again.
"""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import sparse

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.discover.discovery import Discovered
from topicdrift.evolution.discover.profile_fit import fit_profiles
from topicdrift.evolution.infer.inferencer import damped
from topicdrift.evolution.infer.mixtures import Reading, assign_documents, period_priors
from topicdrift.evolution.infer.shard_files import AssignedShard
from topicdrift.evolution.infer.shares import calibrate
from topicdrift.evolution.plan.sampling import draw_sample
from topicdrift.evolution.plan.steps import Step
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.history import History
from topicdrift.evolution.stored.profiles import Profiles
from topicdrift.evolution.tasks import Tasks
from topicdrift.evolution.tuning import PRESETS
from topicdrift.runtime.seeds import generator


@dataclass(frozen=True)
class Measure:
    """A file of `Profiles`, and one of their `Calibration`."""

    profiles: Path
    calibrating: Future[Path] | Path | None
    n_tokens: int  # the corpus's, when the profiles were last fitted to all of it
    is_new: bool = True

    @property
    def calibration(self) -> Path | None:
        held = self.calibrating
        return held if isinstance(held, Path | None) else held.result()

    def read(self, shards: Sequence[Shard], tasks: Tasks) -> Reading:
        """Write the mixtures and cell sums of `shards`, each under a prior that suits its period.

        The priors need no calibration, so they are found while it is being learned.
        """
        alpha = period_priors(shards, self.profiles, max(shard.n_words for shard in shards), tasks)
        assigned = [AssignedShard(shard, tasks.directory) for shard in shards]
        assign_documents(assigned, self.profiles, alpha, self.calibration, tasks.workers)
        return Reading(assigned, alpha)

    @property
    def new_parts(self) -> dict[str, Path]:
        parts = {part_names.PROFILES: self.profiles, part_names.CALIBRATION: self.calibration}
        return {name: path for name, path in parts.items() if path and self.is_new}


def choose_measure(
    found: Discovered, searched: Sequence[Shard], step: Step, history: History | None, tasks: Tasks
) -> Measure:
    """Start from the topics that were `found` in the `searched` shards."""
    profiles, shards, n_tokens = found.profiles, searched, sum(s.n_tokens for s in step.shards)
    if history and history.earlier.settings.lookahead:
        earlier, record = history.earlier, history.earlier.record
        n_tokens = sum(shard.n_tokens for shard in earlier.catalog.record.shards)
        grown = n_tokens > (1 + PRESETS.growth_to_reprofile) * record.profiled_tokens
        if not grown and not len(found.stability):
            kept = earlier.snapshot.path(part_names.PROFILES), earlier.calibration()
            return Measure(*kept, record.profiled_tokens, is_new=False)
        shards = [shard.distinct() for shard in (*history.shards(), *step.shards)]
        if grown:
            profiles = _with_the_past(found, shards, step.n_words, tasks)
        else:
            n_tokens = record.profiled_tokens
    elif history and not history.earlier.record.calibrated:
        # Without lookahead the past is not read again, so all is measured as it was at first.
        return Measure(profiles, None, n_tokens)
    return Measure(profiles, calibrate(shards, profiles, step.n_words, tasks), n_tokens)


def _with_the_past(found: Discovered, shards: Sequence[Shard], n_words: int, tasks: Tasks) -> Path:
    """Fit an update's profiles again, to a sample of all `shards` alike.

    A topic suits the very passages that it was fitted to better than others on its subject. So one
    that was fitted to the latest documents alone would seem to rise, and the older ones to fall.
    """
    tasks = replace(tasks, directory=tasks.directory / "all-periods")
    sample, start = draw_sample(shards, n_words, tasks), Profiles.read(found.profiles)
    drawn = sample.read(sample.n_passages, generator(tasks.seed("all periods")))
    passages, held, words = damped(drawn.counts), start.table(), slice(n_words)
    # The start suits the older passages, and a chain on a small sample is slow to forget that.
    n_sweeps = int(np.clip(PRESETS.refit_tokens / passages.sum(), *PRESETS.refit_sweeps))
    fitted = fit_profiles(passages, drawn.vectors, held, None, found.asked, tasks, n_sweeps)
    # A topic that the sample all but misses keeps what was learned of it.
    counts, least = (
        fitted.table(),
        PRESETS.least_refitted * passages.sum() / passages.shape[0],
    )
    missed = counts[words].sum(axis=0) < np.minimum(least, held[words].sum(axis=0) / 2)
    counts = np.where(missed, held, counts)
    fitted = replace(
        fitted,
        counts=sparse.csr_matrix(counts[words]),
        vectors=counts[n_words:],
        names=start.names,
        wording=start.wording,
    )
    return fitted.write(tasks.directory / "profiles.npz")
