"""The default method: discover, assign, decide activity, refine the words."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np
from scipy import sparse

from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.activity.judging import Judged, judge
from topicdrift.evolution.discover.consensus import run_prior
from topicdrift.evolution.discover.discovery import SearchSettings, discover_topics
from topicdrift.evolution.discover.profile_fit import KnownTopics
from topicdrift.evolution.infer.mixtures import Reading, assign_documents
from topicdrift.evolution.infer.shard_files import AssignedShard, step_cells
from topicdrift.evolution.plan.sampling import shortness
from topicdrift.evolution.plan.steps import Step
from topicdrift.evolution.presets.measure import Measure, choose_measure
from topicdrift.evolution.presets.preset import Preset
from topicdrift.evolution.record.model_parts import StepResult
from topicdrift.evolution.refine.refinement import Leanings, Refinement, plan_spans, token_priors
from topicdrift.evolution.refine.word_counts import count_spans, count_words
from topicdrift.evolution.smooth.smoothing import Smoothing
from topicdrift.evolution.smooth.word_prior import CountFile, SpanCounts
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.cell_sums import joined_cells
from topicdrift.evolution.stored.history import History
from topicdrift.evolution.stored.keyword_topics import KeywordTopic, found_before
from topicdrift.evolution.stored.ledger import Ledger
from topicdrift.evolution.stored.metadata import Learned
from topicdrift.evolution.stored.profiles import Profiles
from topicdrift.evolution.stored.replicates import with_known_replicates, write_replicates
from topicdrift.evolution.stored.settings import MOST_TOPICS
from topicdrift.evolution.tasks import Tasks, Timings, timed
from topicdrift.evolution.tuning import DISCOVER, PRESETS


class AutoPreset(Preset):
    """`preset="auto"`. docs/method.md describes each stage."""

    revisited_tokens = PRESETS.large_period_tokens

    def fit(
        self, step: Step, history: History | None, grow: bool, tasks: Tasks, timings: Timings
    ) -> StepResult:
        asked = [topic.within(step.n_words) for topic in self.asked]
        if history and is_top_up(step, history):
            with timed(timings, "assign"):
                return top_up(step, history, asked, self.has_groups, tasks)
        before = history.earlier if history else None
        search = self._search(history is not None, grow, asked)

        with timed(timings, "discover"):
            context = context_of(step, history) if history else []
            known = known_topics(step, history, context, asked) if history else None
            searched = _distinct([*context, *step.shards], self.n_topics)
            found = discover_topics(searched, step.n_words, known, search, tasks)
            stability = np.append(before.stability if before else [], found.stability)
            since = np.append(before.since if before else [], [step.key] * len(found.stability))

        with timed(timings, "assign"):
            measure = choose_measure(found, searched, step, history, tasks)
            reading = measure.read(step.shards, tasks)
            assigned, alpha = reading.assigned, reading.alpha
            ledger = Ledger.of(step_cells(assigned, len(since)), history, self.has_groups)
            ledger, past_reading = with_past_read(ledger, history, context, measure, tasks)

        with timed(timings, "activity"):
            closed = history.closed.active if history else np.zeros((0, 0), bool)
            replicates, parts = (
                with_known_replicates(found.replicates, len(since), before),
                measure.new_parts,
            )
            if len(found.stability):
                parts[part_names.REPLICATES] = write_replicates(replicates, tasks.directory)
            judged = judge(ledger, closed, since, replicates)

        with timed(timings, "refine"):
            spans, past = (
                plan_spans(_distinct(step.shards, self.n_topics)),
                history.past if history else None,
            )
            smoothing = Smoothing(**(before.record.learned.smoothing if before else {}))
            token_alpha = token_priors(alpha, judged.active)
            leanings = Leanings.of(found.asked, measure.profiles)
            refinement = Refinement(
                spans, measure.profiles, token_alpha, leanings, past, step.n_words, tasks
            )
            counts = refinement.refine(smoothing, quick=self.n_runs == 1)
            count_spans(spans, counts, token_alpha, leanings, self.has_groups, tasks)

        learned = Learned(
            matcher="DM",
            n_runs=self.n_runs or DISCOVER.n_runs,
            alpha=float(f"{alpha[step.key].sum():.2g}"),
            smoothing=asdict(counts.smoothing),
            activity=asdict(judged.chain) if judged.chain else {},
            **vars(search.prior),
        )
        meta = {
            "learned": learned,
            "has_profiles": True,
            "calibrated": measure.calibration is not None,
            "profiled_tokens": measure.n_tokens,
            "stability": [None if np.isnan(value) else value for value in stability],
            "since": since.astype(np.int64).tolist(),
            "asked": {keywords.name: topic for topic, keywords in found.asked.items()},
            "confined": [topic for topic, keywords in found.asked.items() if keywords.confined],
        }
        smoothing = counts.smoothing.for_averages()
        return StepResult(alpha, judged, assigned, smoothing, meta, (), parts, past_reading)

    def _search(self, is_update: bool, grow: bool, asked: list[KeywordTopic]) -> SearchSettings:
        n_runs = (self.n_runs or DISCOVER.n_runs) if grow or not is_update else 0
        return SearchSettings(
            n_runs, self.n_topics, MOST_TOPICS, self.local_model, run_prior(self.matching), asked
        )


def _distinct(shards: Sequence[Shard], n_topics: int | None = None) -> list[Shard]:
    """Leave out copies, which count only in shares, unless each topic could not have a passage."""
    distinct = [shard.distinct() for shard in shards]
    return distinct if sum(s.n_passages for s in distinct) >= (n_topics or 0) else list(shards)


def context_of(step: Step, history: History) -> list[Shard]:
    """Return the closed shards that are searched with the step, and against which it is judged.

    A model without profiles gets them from a sample of all its periods.
    """
    if not history.earlier.record.has_profiles:
        return history.context(np.inf)
    return history.context(PRESETS.context_passages * shortness(step.shards))


def known_topics(
    step: Step, history: History, context: Sequence[Shard], asked: Sequence[KeywordTopic]
) -> KnownTopics:
    """Return the model's profiles, or else a start made of its topics' counts."""
    earlier = history.earlier
    if not earlier.record.has_profiles:
        counts = earlier.total_counts().T.tocsr()[: step.n_words]
        return KnownTopics(sparse.hstack([counts, counts.sum(axis=1)]).toarray(), None)
    profiles = Profiles.read(earlier.snapshot.path(part_names.PROFILES)).with_words(step.n_words)
    fresh, read = (
        sum(shard.n_tokens for shard in _distinct(shards))
        for shards in (step.fresh, [*context, *step.shards])
    )
    kept = found_before(asked, earlier.record)
    return KnownTopics(profiles.table(), profiles, earlier.active[-1], fresh / read, kept)


def with_past_read(
    ledger: Ledger,
    history: History | None,
    context: Sequence[Shard],
    measure: Measure,
    tasks: Tasks,
) -> tuple[Ledger, Reading | None]:
    """Read all closed periods again if the `measure` is new, or its change would look like a trend.

    Without lookahead they stay as they are, and only the `context` is read for new topics.
    """
    if not (history and ledger.n_closed and measure.is_new):
        return ledger, None
    tasks, n_topics = replace(tasks, directory=tasks.directory / "past"), ledger.n_topics
    if history.earlier.settings.lookahead:
        past = measure.read(history.shards(), tasks)
        return ledger.remeasured(step_cells(past.assigned, n_topics)), past
    if ledger.evidence.exposure[ledger.n_closed - 1].all():
        return ledger, None
    sample = measure.read(context, tasks)
    return ledger.filled(step_cells(sample.assigned, n_topics)), None


def is_top_up(step: Step, history: History) -> bool:
    """Say whether `step` adds too little to a large latest period for it to be fitted again."""
    record = history.earlier.record
    if not (step.reopens and record.has_profiles and (latest := record.latest)):
        return False
    added = latest.added + sum(shard.n_tokens for shard in step.fresh)
    large = latest.fitted > PRESETS.large_period_tokens
    return large and added < PRESETS.growth_to_refit * latest.fitted


def top_up(
    step: Step, history: History, asked: Sequence[KeywordTopic], has_groups: bool, tasks: Tasks
) -> StepResult:
    """Assign the fresh shards under the period's topics, whose activity stays as it is."""
    earlier = history.earlier
    alpha = {step.key: earlier.timeline.alpha[-1]}
    assigned = [AssignedShard(shard, tasks.directory) for shard in step.fresh]
    profiles = earlier.snapshot.path(part_names.PROFILES)
    assign_documents(assigned, profiles, alpha, earlier.calibration(), tasks.workers)

    # Without lookahead, the catalog may already list words that only later periods bring.
    counts = earlier.counts(-1).T.tocsr()[: step.n_words]
    held = CountFile.write(tasks.directory / "latest.npz", counts, step.key)
    smoothing = Smoothing(**earlier.record.learned.smoothing)
    prior = SpanCounts([held], history.past, smoothing, step.n_words).prior(0, own_weight=1)
    token_alpha = token_priors(alpha, earlier.active)
    leanings = Leanings.of(found_before(asked, earlier.record), profiles)
    jobs = [
        ([done], prior, token_alpha, leanings, has_groups, tasks.seed("top up", done.stem))
        for done in (AssignedShard(shard, tasks.directory) for shard in _distinct(step.fresh))
    ]
    list(tasks.workers.map(count_words, jobs, "Counting words"))

    stored = earlier.snapshot.arrays(f"{part_names.CELLS}{step.key}.npz")
    cells = joined_cells([stored, step_cells(assigned, earlier.n_topics)], earlier.n_topics)
    judged = Judged(earlier.active, Ledger.of(cells, history, False).evidence, cells, None)
    return StepResult(alpha, judged, assigned, smoothing.for_averages(), {}, adds_to_latest=True)
