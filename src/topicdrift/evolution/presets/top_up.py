"""Add a few documents to a large latest period, at a cost in their size and not the period's."""

from topicdrift.evolution.infer.mixtures import AssignedShard, assign_documents
from topicdrift.evolution.plan.steps import Step
from topicdrift.evolution.presets.tuning import PRESETS
from topicdrift.evolution.record.outcome import Outcome
from topicdrift.evolution.refine.refinement import sorting_concentration
from topicdrift.evolution.smooth.smoothing import Smoothing
from topicdrift.evolution.smooth.word_prior import CountFile, SpanCounts
from topicdrift.evolution.stored.history import History
from topicdrift.evolution.tasks import Tasks


def is_top_up(step: Step, history: History) -> bool:
    """Say whether `step` adds too little to a large latest period for it to be fitted again."""
    held = history.earlier.snapshot.meta["latest"]
    added = held["added"] + sum(shard.n_tokens for shard in step.fresh)
    large = held["fitted"] > PRESETS.large_period_tokens
    return step.reopens and large and added < PRESETS.growth_to_refit * held["fitted"]


def top_up(step: Step, history: History, tasks: Tasks) -> Outcome:
    """Assign the fresh shards under the period's topics, whose activity stays as it is."""
    earlier = history.earlier
    line = earlier.timeline.rows(slice(-1, None))
    # Without lookahead, the catalog may already list words that only later periods bring.
    counts = earlier.counts(-1).T.tocsr()[: step.n_words]
    held = CountFile.write(tasks.directory / "latest.npz", counts, step.key)
    smoothing = Smoothing(**earlier.settings["smoothing"])
    prior = SpanCounts([held], history.past, smoothing, step.n_words).prior(0, own=1)
    assigned = [AssignedShard(shard, tasks.directory) for shard in step.fresh]
    alpha, sorting = {step.key: line.alpha[0]}, sorting_concentration(step.fresh)
    jobs = [
        ([done], prior, prior, alpha, sorting, tasks.seed("top up", done.stem)) for done in assigned
    ]
    list(tasks.workers.map(assign_documents, jobs, "Assigning documents"))
    decided = line.keys, line.active, line.alpha, line.odds
    return Outcome(*decided, assigned, smoothing.for_averages(), {}, adds_to_latest=True)
