"""Find a topic's parts: the search for topics, in the passages that it leads."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from topicdrift.corpus.stored.shard import Shard, ShardData, vectors_of, write_shard
from topicdrift.evolution.discover.consensus import run_prior
from topicdrift.evolution.discover.discovery import SearchSettings, discover_topics
from topicdrift.evolution.discover.profile_fit import fit_profiles, leading_words
from topicdrift.evolution.infer.inferencer import Inferencer, damped
from topicdrift.evolution.infer.parts import Divider
from topicdrift.evolution.plan.sampling import draw_sample
from topicdrift.evolution.split.shards import Stored, shard_jobs
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.fitted import Fitted
from topicdrift.evolution.stored.metadata import Split
from topicdrift.evolution.stored.profiles import Profiles
from topicdrift.evolution.stored.replicates import write_replicates
from topicdrift.evolution.stored.settings import MOST_TOPICS, Matching
from topicdrift.evolution.tasks import Tasks
from topicdrift.evolution.tuning import DISCOVER, PRESETS
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import counted
from topicdrift.runtime.seeds import generator
from topicdrift.static.kernels.draining import sparse_of
from topicdrift.store.files import read_arrays, write_arrays

_LEAST_LED = 0.25  # passages that a part leads, for each passage's worth of text that it has


def find_parts(
    fitted: Fitted, topics: list[int], n_parts: int | None, tasks: Tasks
) -> tuple[Split, dict[str, Path]]:
    """Return the split of `topics`, which are read as one, and the files that it is to keep."""
    divider, settings, first = Divider.reading(fitted), fitted.settings, fitted.n_topics
    jobs = [(some, divider, topics, tasks.directory) for some in shard_jobs(fitted.as_fitted)]
    shards = [shard for done in tasks.workers.map(_led_shards, jobs, "Reading") for shard in done]
    if (n_passages := sum(shard.n_passages for shard in shards)) < (n_parts or 2):
        led = counted(n_passages, "passage")
        raise TopicdriftError(f"Topic {topics[0]} leads {led}, too few to be split like that.")
    prior = run_prior(Matching("DM", settings.tau0, settings.tau1, settings.gamma0))
    search = SearchSettings(settings.runs or DISCOVER.n_runs, n_parts, MOST_TOPICS, None, prior)
    found = discover_topics(shards, divider.n_words, None, search, tasks)
    parts, kept = Profiles.read(found.profiles), np.arange(len(found.stability))
    while len(kept) > 1:
        profiles = _refitted(parts.only(kept), fitted, topics, tasks)
        if n_parts or (leads := _leading(profiles, len(kept), shards, tasks)).all():
            break
        kept = kept[leads]
    if len(kept) < 2:
        raise TopicdriftError(
            f"No finer topics stand out within topic {topics[0]}. To split it all the same, give "
            "their number, n (--n)."
        )
    stability = [None if np.isnan(value) else value for value in found.stability[kept].tolist()]
    split = Split(topics, list(range(first, first + len(kept))), stability)
    replicates = [run[kept][:, kept] for run in found.replicates]
    return split, {
        part_names.split_profiles(first): profiles.write(tasks.directory / "parts.npz"),
        part_names.split_replicates(first): write_replicates(replicates, tasks.directory),
    }


def _leading(profiles: Profiles, n_parts: int, shards: Sequence[Shard], tasks: Tasks) -> np.ndarray:
    """Mark the parts that lead passages. The rest echo another part, or another topic."""
    sample = draw_sample(shards, profiles.counts.shape[0], tasks)
    drawn = sample.read(DISCOVER.compared_passages, generator(tasks.seed("leading")))
    shares = Inferencer.of(profiles).shares(damped(drawn.counts), drawn.vectors)[:, :n_parts]
    led = np.bincount(shares.argmax(axis=1), minlength=n_parts)
    return np.asarray(led >= _LEAST_LED * shares.sum(axis=0))


def _refitted(parts: Profiles, fitted: Fitted, topics: list[int], tasks: Tasks) -> Profiles:
    """Fit the parts again beside the other topics, to a sample of all passages. They come first.

    Alone, they also learn the subjects of the strays among their passages.
    """
    tasks, n_words = replace(tasks, directory=tasks.directory / "all"), fitted.catalog.n_words
    held = Profiles.read(fitted.snapshot.path(part_names.PROFILES)).with_words(n_words)
    found, n_parts = parts.table()[:, :-1], parts.n_topics
    start = found * (held.counts[:, topics].sum() / found[:n_words].sum())
    others = held.only(np.setdiff1d(fitted.listed, topics)).table()
    sample = draw_sample([shard.distinct() for shard in fitted.catalog.shards()], n_words, tasks)
    drawn = sample.read(sample.n_passages, generator(tasks.seed("parts")))
    n_sweeps = int(np.clip(PRESETS.refit_tokens / drawn.counts.sum(), *PRESETS.refit_sweeps))
    given = damped(drawn.counts), drawn.vectors, np.hstack([start, others])
    joint = fit_profiles(*given, None, {}, tasks, n_sweeps)
    # A part that has fewer tokens in this sample than in its own makes them up from that.
    table, size = joint.table(), found[:n_words].sum(axis=0)
    table[:, :n_parts] += found * (1 - table[:n_words, :n_parts].sum(axis=0) / (size + 1)).clip(0)
    names, wording = leading_words(counts := table[:n_words])
    return replace(
        joint, counts=sparse_of(counts), names=names, wording=wording, vectors=table[n_words:]
    )


def _led_shards(
    shards: Sequence[Stored], divider: Divider, topics: list[int], directory: Path
) -> list[Shard]:
    """Write, of each shard that has any, the passages that `topics` lead. Copies are left out."""
    written = []
    for stored in shards:
        shard = stored.shard
        division = divider.divide(shard, read_arrays(stored.mixtures), stored.alpha)
        data, shares = division.data, division.passage_mixtures * divider.live
        leads = shares[:, topics].sum(axis=1) >= shares.max(axis=1)
        if not len(led := np.flatnonzero(leads & ~shard.copied()[data.document])):
            continue
        kept, document = np.unique(data.document[led], return_inverse=True)
        counts, path = data.counts[led], directory / f"{stored.stem}.npz"
        write_shard(
            path, ShardData(counts, document, data.rows[kept], data.groups[kept], data.keys[kept])
        )
        sizes = len(kept), len(led), int(counts.sum()), divider.n_words
        written.append(Shard(path.name, path, int(data.keys[kept[0]]), *sizes))
        if shard.vectors_path:
            write_arrays(vectors := directory / vectors_of(path.name), vectors=shard.vectors(led))
            written[-1] = replace(written[-1], vectors_path=vectors)
    return written
