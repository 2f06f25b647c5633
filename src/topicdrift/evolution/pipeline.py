"""Extend a model with a batch of shards. A first fit extends a model that has no periods."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from topicdrift.corpus.build.held_texts import HeldTexts
from topicdrift.corpus.stored.catalog import Catalog
from topicdrift.corpus.stored.reading import Tokenizer
from topicdrift.corpus.stored.shard import Shard
from topicdrift.evolution.activity.tuning import ACTIVITY
from topicdrift.evolution.discover.keywords import look_up_keywords
from topicdrift.evolution.plan.steps import check_size, plan_steps
from topicdrift.evolution.presets.auto import AutoPreset
from topicdrift.evolution.presets.paper import PaperPreset
from topicdrift.evolution.presets.preset import Preset
from topicdrift.evolution.quote.quotations import add_quotations
from topicdrift.evolution.record.model_parts import add_late_documents, record
from topicdrift.evolution.smooth.word_prior import read_once
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.fitted import Fitted
from topicdrift.evolution.stored.history import inherit
from topicdrift.evolution.stored.metadata import ModelRecord
from topicdrift.evolution.stored.settings import Matching, Settings
from topicdrift.evolution.stories.tracking import add_stories
from topicdrift.evolution.tasks import Tasks, Timings, timed
from topicdrift.evolution.tuning import (
    DISCOVER,
    INFER,
    PLAN,
    PRESETS,
    QUOTE,
    REFINE,
    SHARES,
    SMOOTH,
    STORIES,
    VECTORS,
)
from topicdrift.runtime.progress import progress
from topicdrift.runtime.tasks import release_freed
from topicdrift.static.cones.tuning import TUNING
from topicdrift.store.snapshot import Snapshot

_BY_NAME: dict[str, type[Preset]] = {"auto": AutoPreset, "paper": PaperPreset}
_STAGES: dict[str, Any] = {
    "plan": PLAN,
    "cones": TUNING,
    "discover": DISCOVER,
    "vectors": VECTORS,
    "smooth": SMOOTH,
    "refine": REFINE,
    "activity": ACTIVITY,
    "infer": INFER,
    "shares": SHARES,
    "presets": PRESETS,
    "quote": QUOTE,
    "stories": STORIES,
}


def extend(
    snapshot: Snapshot,
    shards: Sequence[Shard],
    texts: HeldTexts | None,
    preset: Preset,
    lookahead: bool,
    tasks: Tasks,
    timings: Timings,
) -> Snapshot:
    """Return `snapshot`, whose corpus already lists `shards`, with their topics too.

    Passages are quoted from `texts`, if there are any, as soon as their shards have mixtures.
    """
    has_periods = ModelRecord.of(snapshot).has_periods
    latest = int(Fitted(snapshot).period_keys[-1]) if has_periods else None
    steps = plan_steps(shards, Catalog(snapshot), latest, lookahead, preset.revisited_tokens)
    if latest is None:
        check_size(steps, preset.n_topics)
    elif late := [shard for shard in shards if shard.period < latest]:
        with timed(timings, "assign"):
            snapshot = add_late_documents(snapshot, late, tasks)
        if texts:
            with timed(timings, "quote"):
                snapshot = add_quotations(snapshot, late, texts, tasks)
    preset.announce(steps[1:] if latest is None else steps)
    # A first fit keeps to n_topics through all its steps; an update may go beyond it.
    grow = latest is not None or preset.n_topics is None

    with progress("Following periods" if len(steps) > 2 else None, len(steps)) as advance:
        for step in steps:
            step_tasks = tasks.for_step(step.key)
            history = inherit(snapshot, step.key, step.n_words, step_tasks.directory)
            result = preset.fit(step, history, grow, step_tasks, timings)
            with timed(timings, "summarise"):
                snapshot = record(snapshot, result, history, step.n_words, lookahead, step_tasks)
            if texts:
                with timed(timings, "quote"):
                    snapshot = add_quotations(snapshot, step.fresh, texts, step_tasks)
            advance()
    read_once.cache_clear()
    # An earlier release's model has no dates to find stories with.
    wanted = (
        part_names.STORY_TABLE in snapshot if has_periods else Fitted(snapshot).settings.stories
    )
    if wanted and shards:
        release_freed()
        with timed(timings, "stories"):
            snapshot = add_stories(snapshot, shards, texts, lookahead, tasks)
    return snapshot


def choose_preset(
    settings: Settings, local_model: Any, catalog: Catalog, tokenizer: Tokenizer | None
) -> Preset:
    """Return the preset that `settings` names, with the matcher that suits the corpus."""
    name = ("SDDM" if catalog.groups else "SDM") if catalog.has_time else "DM"
    matching = Matching(name, settings.tau0, settings.tau1, settings.gamma0)
    chosen = _BY_NAME[settings.preset]
    asked = look_up_keywords(settings.keywords, catalog, tokenizer) if settings.keywords else []
    return chosen(
        settings.n_topics, local_model, matching, settings.runs, bool(catalog.groups), asked
    )


def tuned_numbers() -> dict[str, dict[str, Any]]:
    """Return every stage's tuned numbers by name."""
    return {stage: asdict(tuning) for stage, tuning in _STAGES.items()}
