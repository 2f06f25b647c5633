"""The default method: discover, match, refine, decide activity, assign."""

from dataclasses import asdict

import numpy as np
from scipy import sparse

from topicdrift.evolution.activity.admission import admit
from topicdrift.evolution.activity.evidence import Evidence, gather_evidence
from topicdrift.evolution.activity.present_or_absent import decide_periods
from topicdrift.evolution.discover.candidates import Candidates, known_candidates, match_candidates
from topicdrift.evolution.discover.local_topics import discover
from topicdrift.evolution.infer.alpha import learn_concentration, period_alpha
from topicdrift.evolution.infer.by_span import assign_spans
from topicdrift.evolution.plan.pools import plan_pools, thin_pool
from topicdrift.evolution.plan.sampling import mean_length
from topicdrift.evolution.plan.spans import Span, plan_spans
from topicdrift.evolution.plan.steps import Step
from topicdrift.evolution.presets.preset import Preset
from topicdrift.evolution.presets.top_up import is_top_up, top_up
from topicdrift.evolution.presets.tuning import PRESETS
from topicdrift.evolution.record.outcome import Outcome
from topicdrift.evolution.refine.refinement import Refined, Refinement, sorting_concentration
from topicdrift.evolution.smooth.smoothing import Smoothing
from topicdrift.evolution.stored.history import History
from topicdrift.evolution.stored.settings import MOST_TOPICS
from topicdrift.evolution.tasks import Tasks
from topicdrift.evolution.timing import Timings, timed


class AutoPreset(Preset):
    """`preset="auto"`. docs/method.md describes each stage."""

    def fit(
        self, step: Step, history: History | None, grow: bool, tasks: Tasks, timings: Timings
    ) -> Outcome:
        if history and is_top_up(step, history):
            with timed(timings, "assign"):
                return top_up(step, history, tasks)
        keys, spans = np.unique([shard.period for shard in step.shards]), plan_spans(step.shards)
        learned = history.earlier.snapshot.meta["learned"] if history else {}

        candidates = self._candidates(step, history, grow, tasks, timings)
        with timed(timings, "refine"):
            refinement = self._refinement(spans, candidates, history, grow, tasks)
            refined = refinement.refine(Smoothing(**learned.get("smoothing", {})))
        with timed(timings, "activity"):
            concentration = learn_concentration(spans, refined.counts, tasks)
            evidence = gather_evidence(spans, refined.counts, tasks)
            older: list[int] = []
            if history:
                refined, evidence, older = self._admit(step, history, refinement, refined, evidence)
            active, odds = decide_periods(evidence, history.closed if history else None, older)
        with timed(timings, "assign"):
            alpha = period_alpha(evidence, active, concentration)
            by_key, sorting = (
                dict(zip(keys, alpha, strict=True)),
                sorting_concentration(step.shards),
            )
            assigned = assign_spans(spans, refined.counts, by_key, sorting, tasks)

        smoothing = refined.counts.smoothing
        own = {
            "matcher": self.matching.name,
            "alpha": concentration,
            "smoothing": asdict(smoothing),
        }
        found_late = history.earlier.found_late if history else []
        meta = {
            "learned": learned | candidates.learned | own,
            "found_late": found_late + [topic for topic in older if active[0, topic]],
        }
        return Outcome(keys, active, alpha, odds, assigned, smoothing.for_averages(), meta)

    def _candidates(
        self, step: Step, history: History | None, grow: bool, tasks: Tasks, timings: Timings
    ) -> Candidates:
        """Discover and match. An update too thin to search alone borrows the latest passages."""
        shards, n_topics = step.shards, self.n_topics
        known = sparse.csr_matrix((0, step.n_words), dtype=np.float32)
        if history:
            known = history.recent
            if not grow:
                return known_candidates(known, step.key, tasks.directory)
            missing = thin_pool(mean_length(shards)) - sum(shard.n_passages for shard in shards)
            shards = [*history.context(missing), *shards]
            if n_topics:
                n_topics += max(PRESETS.least_finer, int(PRESETS.finer_share * n_topics))
        with timed(timings, "discover"):
            stretches = plan_pools(shards, step.n_words, tasks.workers)
            model = self.local_model or "whitened"
            found = list(discover(stretches, model, n_topics, step.n_words, tasks))
        with timed(timings, "match"):
            return match_candidates(
                stretches, found, known, step.key, n_topics, self.matching, tasks.directory
            )

    def _refinement(
        self,
        spans: list[Span],
        candidates: Candidates,
        history: History | None,
        grow: bool,
        tasks: Tasks,
    ) -> Refinement:
        if history is None:
            least, most = self.n_topics or 1, self.n_topics or MOST_TOPICS
            return Refinement(spans, candidates, None, least, most, tasks)
        most = MOST_TOPICS if grow else candidates.n_known
        return Refinement(spans, candidates, history.past, 1, most, tasks)

    def _admit(
        self,
        step: Step,
        history: History,
        refinement: Refinement,
        refined: Refined,
        evidence: Evidence,
    ) -> tuple[Refined, Evidence, list[int]]:
        """Keep the new topics that the documents bear out, and list those that are not newborn."""
        candidates = refinement.candidates
        size = self.n_topics or int(PRESETS.growth * candidates.per_pool)
        room = size - int(history.earlier.active[-1].sum())
        context = history.context(PRESETS.context_pools * thin_pool(mean_length(step.shards)))
        kept, older = admit(refined.counts, evidence, context, candidates.n_known, room)
        if not kept.all():
            new_ids = np.where(kept, np.cumsum(kept) - 1, -1)
            refined = refinement.renumbered(refined, new_ids, "admitted")
            evidence = evidence.of_topics(kept)
        return refined, evidence, np.flatnonzero(older[kept]).tolist()
