"""The methods paragraph, from a model's settings, and cautions for whoever quotes the report."""

from __future__ import annotations

from collections import Counter
from importlib.metadata import version
from math import exp
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from topicdrift.analysis.findings.summary import unassigned_part
from topicdrift.analysis.tables.presence import unmeasured
from topicdrift.analysis.tables.stories import described
from topicdrift.analysis.validation.scores import summary_text
from topicdrift.analysis.words.model_names import (
    named_by_user,
    names_of_themes,
    story_names,
    topic_names,
)
from topicdrift.analysis.words.themes import topic_themes
from topicdrift.evolution.activity.tuning import ACTIVITY
from topicdrift.evolution.plan.pools import TOO_FEW
from topicdrift.evolution.tuning import STORIES
from topicdrift.runtime.progress import counted, in_prose

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted
    from topicdrift.evolution.stored.metadata import Learned

_PAPER = (
    "Yurochkin, M., Fan, Z., Guha, A., Koutris, P. and Nguyen, X. (2019). Scalable inference of "
    "topic evolution via models for latent geometric structures. Advances in Neural Information "
    "Processing Systems 32."
)
_COSAC = (
    "Yurochkin, M., Guha, A. and Nguyen, X. (2017). Conic scan-and-cover algorithms for "
    "nonparametric topic modeling. Advances in Neural Information Processing Systems 30."
)
_CHANG = (
    "Chang, J., Boyd-Graber, J., Gerrish, S., Wang, C. and Blei, D. (2009). Reading tea leaves: "
    "how humans interpret topic models. Advances in Neural Information Processing Systems 22."
)
_CONES = "CoSAC (Yurochkin, Guha and Nguyen 2017)"
_MATCHERS = {
    "SDM": "Streaming Dynamic Matching",
    "DM": "Distributed Matching",
    "SDDM": "Streaming Dynamic Distributed Matching",
}
_LOCAL_MODELS = {
    "cosac": f"a whitened variant of {_CONES}",
    "lda": "LDA with Gibbs sampling",
    "variational": "variational LDA",
    "mixture": "a mixture of multinomials",
}


def methods(fitted: Fitted) -> dict[str, Any]:
    """The paragraph, the references that it cites, and cautions for whoever quotes the report."""
    sentences = [*_corpus(fitted), *_text(fitted), *_model(fitted), *_keywords(fitted)]
    sentences += [*_reporting(fitted), *_stories(fitted), *_splits(fitted), *_curation(fitted)]
    sentences += [*_names(fitted), *_validation(fitted)]
    paragraph = " ".join(sentences)
    references = [_PAPER, _COSAC] if _CONES in paragraph else [_PAPER]
    references += [_CHANG] * ("Chang et al." in paragraph)
    return {"paragraph": paragraph, "references": references, "cautions": _cautions(fitted)}


def _corpus(fitted: Fitted) -> list[str]:
    catalog, periods = fitted.catalog, fitted.periods
    used = int(fitted.cells().documents.sum())
    sentence = f"We analysed {counted(used, 'document')}"
    if catalog.groups:
        sentence += f" from {counted(len(catalog.groups), 'group')}"
    if catalog.has_time and len(periods) > 1:
        width = catalog.calendar.describe()
        width = f"each {width}" if width[0].isdigit() else f"one per {width}"
        sentence += f" in {len(periods):,} periods ({width}, from {periods[0]} to {periods[-1]})"
    elif catalog.has_time:
        sentence += f" in one period ({periods[0]})"
    n_copies = catalog.record.statuses.get("duplicate", 0)
    if n_unusable := catalog.n_rows - used - n_copies:
        sentence += f", leaving out {counted(n_unusable, 'row')} with no usable text or date"
    sentences = [f"{sentence}."]
    if n_copies:
        sentences.append(
            f"A repeated text was counted once, which left out {counted(n_copies, 'row')}."
        )
    if kinds := [counted(count, kind) for kind, count in catalog.record.set_aside.items()]:
        sentences.append(f"What is not prose was removed from the texts: {', '.join(kinds)}.")
    return sentences


def _text(fitted: Fitted) -> list[str]:
    corpus = fitted.catalog.record
    reading, pruning = corpus.reading, corpus.pruning
    n_tokens = sum(shard.n_tokens for shard in corpus.shards)
    size = f"{counted(corpus.n_words, 'distinct word')} and {counted(n_tokens, 'token')}"
    if corpus.input == "counts":
        return [f"The input was a matrix of word counts, with {size}."]
    splitter = f" by {reading.tokenizer}" if reading.tokenizer else ""
    steps = [f"Texts were read as lower-case words{splitter}"]
    if reading.language != "none":
        steps.append(f"stop words were removed (language: {reading.language})")
    if reading.stop_words:
        steps.append(f"our own list of {counted(len(reading.stop_words), 'word')} was removed")
    if reading.stem:
        steps.append("words were stemmed")
    if pruning.too_common:
        steps.append(f"words in over {pruning.max_share:.0%} of passages were dropped")
    if pruning.min_passages > 1:
        steps.append(
            f"the commonest words found in at least {pruning.min_passages} passages were kept, "
            "as were those frequent in a single period"
        )
    sentences = [f"{'; '.join(steps)}.", f"That left {size}."]
    if any(shard.n_passages > shard.n_documents for shard in corpus.shards):
        sentences.append(
            f"Long documents were cut into passages of at most {corpus.passage_tokens} tokens "
            "for fitting, and are reported whole."
        )
    return sentences


def _model(fitted: Fitted) -> list[str]:
    settings, catalog = fitted.settings, fitted.catalog
    paper, local = settings.preset == "paper", settings.local_model
    usual = _CONES if paper else _LOCAL_MODELS["cosac"]
    if catalog.record.vectors:
        usual = "communities of the passages' nearest-neighbour graph"
    finder = _LOCAL_MODELS.get(local, local) if local else usual
    opening = (
        f"We fitted topics with topicdrift {version('topicdrift')} "
        f"(preset “{settings.preset}”, seed {settings.seed}), which "
        f"{'implements' if paper else 'adapts'} the method of Yurochkin et al. (2019)."
    )
    if fitted.record.retired_method:
        sentences = [
            "The model was begun by an earlier release of topicdrift, whose method this one does "
            "not have. Fit it again for a full account of the method."
        ]
    else:
        sentences = [opening, *(_by_matching if paper else _by_consensus)(fitted, finder)]
    n_topics = fitted.as_fitted.n_topics
    if settings.n_topics is None:
        sentences.append(f"The number of topics, {n_topics}, was not set beforehand.")
    else:
        grown = n_topics > settings.n_topics
        later = f", and later documents raised it to {n_topics}" if grown else ""
        sentences.append(f"We set the number of topics to {settings.n_topics}{later}.")
    if not settings.lookahead and catalog.has_time:
        sentences.append("Each period was fitted without sight of later ones.")
    if fitted.record.n_batches > 1:
        updates = counted(fitted.record.n_batches - 1, "update")
        sentences.append(
            f"The model was extended by {updates}, which left earlier topics' ids as they were."
        )
    return sentences


def _keywords(fitted: Fitted) -> list[str]:
    if not (keywords := fitted.settings.keywords):
        return []
    lists = "; ".join(f"“{name}”: {', '.join(words)}" for name, words in keywords.items())
    sentences = [f"We asked for {counted(len(keywords), 'topic')} by keywords ({lists})."]
    if fitted.absent:
        sentences.append(f"The documents showed no topic for “{'”, “'.join(fitted.absent)}”.")
    return sentences


def _stories(fitted: Fitted) -> list[str]:
    if (table := described(fitted)).is_empty():
        return []
    timed, grouped = fitted.catalog.has_time, bool(fitted.catalog.groups)
    sentences = [
        f"Stories ({table.height:,}) are clusters of at least {STORIES.least_documents} documents, "
        "found under the constant Potts model in a graph of passages' nearest neighbours by TF-IDF"
        f"{' and time' * timed}."
    ]
    if timed:
        sentences.append(
            f"We call a story a burst ({table['burst'].sum():,}) if the documents with one of its "
            "key words are concentrated in its time by a binomial scan statistic, given the volume "
            f"of {'its sources' if grouped else 'the corpus'}, at a false discovery rate of "
            f"{STORIES.level:.0%}."
        )
    return sentences


def _splits(fitted: Fitted) -> list[str]:
    if not (splits := fitted.record.splits):
        return []
    n_parts = sum(len(split.parts) for split in splits)
    return [
        f"After the fit we split {counted(len(splits), 'topic')} into {n_parts} parts, which were "
        "found in the same way in the passages of all periods that each topic led. The parts' "
        "shares add up to the topic's."
    ]


def _names(fitted: Fitted) -> list[str]:
    if not fitted.record.names:
        return []
    by_kind = {
        ("topic", "topics"): topic_names(fitted),
        ("theme", "themes"): names_of_themes(fitted, topic_themes(fitted)),
        ("story", "stories"): story_names(fitted),
    }
    if not (namers := {name.by for names in by_kind.values() for name in names.values()}):
        return []
    named = [counted(len(names), *nouns) for nouns, names in by_kind.items() if names]
    return [
        f"The names of {in_prose(named)} are model-made: "
        f"a language model ({', '.join(sorted(namers))}) "
        "wrote them from their words and quotations."
    ]


def _validation(fitted: Fitted) -> list[str]:
    return [summary_text(found)] if (found := fitted.record.validation) else []


def _curation(fitted: Fitted) -> list[str]:
    sentences, merges, hidden = [], fitted.curation.merges, sorted(fitted.curation.hidden)
    if merges:
        n_parts = sum(len(merge.topics) for merge in merges.values())
        sentences.append(
            f"After the fit we merged {n_parts} topics into {len(merges)}: a merged topic has the "
            "sum of its parts' shares, and is present wherever one of them is."
        )
    if hidden:
        cells = fitted.cells()
        share = cells.sums[:, hidden].sum() / cells.weights.sum()
        sentences.append(
            f"We left out {counted(len(hidden), 'topic')}, {share:.1%} of the average document, "
            "without rescaling the others' shares."
        )
    return sentences


def _by_consensus(fitted: Fitted, finder: str) -> list[str]:
    settings, learned, timed = fitted.settings, fitted.record.learned, len(fitted.periods) > 1
    found = (
        f"Topics were found by {finder} and collapsed Gibbs sampling, on damped word counts with a "
        "background topic, and without regard to dates or groups."
    )
    sentences = [found, *_embeddings(fitted)]
    if n_copies := sum(shard.copies[0] for shard in fitted.catalog.record.shards):
        sentences.append(
            f"In finding topics and their words we left out {counted(n_copies, 'document')} that "
            "repeated a text, wholly or nearly, for the second time or more."
        )
    if learned.n_runs != 1:
        sentences.append(
            f"We made {learned.n_runs} such runs, each with its own seed and sample, matched "
            f"their topics by Distributed Matching ({_prior(learned)}), and kept those on which "
            "the runs agreed best. A topic's stability measures that agreement."
        )
    sentences.append(
        "Documents' mixtures were estimated by collapsed variational inference "
        f"(total α = {learned.alpha:.3g}), with every topic open to every document."
    )
    if timed:
        neighbours = "neighbouring" if settings.lookahead else "earlier"
        sentences += [
            "Each period's words were estimated by Gibbs sampling, borrowing counts from "
            f"{neighbours} periods.",
            "Births, dormancies and returns were decided by a hidden Markov model of each topic's "
            "share, with dispersion and transitions learned from the corpus, in which a topic is "
            f"absent below {ACTIVITY.absent:.0%} of its usual share.",
            "We call an event firm if its probability, averaged over the runs' versions of its "
            f"topic, is at least {ACTIVITY.firm} and it has no caveat, such as a change of "
            "sources.",
        ]
    return sentences


def _embeddings(fitted: Fitted) -> list[str]:
    corpus = fitted.catalog.record
    if corpus.vectors is None:
        return []
    # A folder's place on the author's disk is no business of the reader's.
    name = corpus.reading.embeddings
    name = Path(name).name if name and Path(name).is_absolute() else name
    maker = name or "an encoder of our own choice"
    if corpus.vectors.distilled:
        maker = f"a static model, distilled on a sample of the corpus from {maker}"
    return [
        f"Each passage also had a vector of {corpus.vectors.dimensions:,} dimensions, from "
        f"{maker}. Its cosines with the topics' centroids set the passage's prior on topics."
    ]


def _by_matching(fitted: Fitted, finder: str) -> list[str]:
    sentences = _local_fits(fitted, finder)
    if len(fitted.periods) > 1:
        sentences.append("A topic is active in a period if a local topic there was matched to it.")
    mixtures = "Documents' mixtures were then estimated by Gibbs sampling with the topics fixed."
    return [*sentences, mixtures]


def _local_fits(fitted: Fitted, finder: str) -> list[str]:
    learned, catalog = fitted.record.learned, fitted.catalog
    parts = [noun for noun, has in (("period", catalog.has_time), ("group", catalog.groups)) if has]
    if not parts:
        return [
            f"With neither times nor groups, the model is static. Topics were found by {finder}."
        ]
    cell, matcher = " and ".join(parts), f"{_MATCHERS[learned.matcher]} ({_prior(learned)})"
    sizes = Counter[tuple[int, int]]()
    for shard in catalog.shards():
        data = shard.load(catalog.n_words)
        sizes.update((shard.period, group) for group in data.groups[data.document].tolist())
    n_thin = sum(size <= TOO_FEW for size in sizes.values()) if len(sizes) > 1 else 0
    if not n_thin:
        return [f"Local topics were found by {finder} in each {cell}, and matched by {matcher}."]
    thin = (
        f"Of the {len(sizes):,} sets of documents by {cell}, {n_thin:,} had at most {TOO_FEW} "
        "passages, too few to be fitted alone."
    )
    if n_thin == len(sizes):
        return [f"{thin} Topics were found by {finder} in the first ones together, and then kept."]
    return [
        f"{thin} They gave no local topics. Local topics were found by {finder} in each larger "
        f"set, and matched by {matcher}."
    ]


def _prior(learned: Learned) -> str:
    log_gamma0 = learned.log_gamma0
    values = [] if learned.matcher == "DM" else [f"τ₀ = {learned.tau0:.4g}"]
    values.append(f"τ₁ = {learned.tau1:.4g}")
    plain = abs(log_gamma0) < 7
    values.append(f"γ₀ = {exp(log_gamma0):.4g}" if plain else f"log γ₀ = {log_gamma0:.4g}")
    return ", ".join(values).replace("-", "−")


def _reporting(fitted: Fitted) -> list[str]:
    n_named = len(named_by_user(fitted).difference(fitted.retired))
    named = f", except for {n_named} that we named" if n_named else ""
    less, error = "", ""
    if fitted.record.has_profiles:
        less, error = ", less the background", ", and allows for error in the mixtures"
    share = f"A topic's share is the mean of the documents' mixtures{less}; its"
    if fitted.record.calibrated:
        share = (
            "For shares, passages were read under a prior common to all periods. Those typical of "
            f"no topic ({unassigned_part(fitted):.0%} of the average document) were left out, and "
            "the rest counted mainly for their leading topics, the more so as words came in "
            "bursts. A share is the mean over documents; its"
        )
    if _allows_for_groups(fitted):
        error += " and for documents of one group and period being alike"
    return [
        f"{share} 95% interval treats the document as the unit and the topics as known{error}.",
        f"Labels are generated from frequent and exclusive words and phrases{named}.",
    ]


def _allows_for_groups(fitted: Fitted) -> bool:
    return bool(fitted.catalog.groups) and fitted.record.measured_alike


def _cautions(fitted: Fitted) -> list[str]:
    """What to know before quoting a figure from this model's report."""
    timed, weighed = len(fitted.periods) > 1, fitted.record.has_profiles
    advice = "fit several before you rest a claim on a small one"
    if not np.isnan(fitted.stability).all():
        advice = "rest a claim on one whose stability is 0.8 or more, or fit several"
    applies = {
        "Intervals leave out doubt about the topics themselves. Another seed can split or merge "
        f"topics, so {advice}.": True,
        "Intervals take documents to be independent. If many are by one author or source, fit with "
        "those as groups.": not _allows_for_groups(fitted),
        "Of a hundred intervals, about five miss.": True,
        "A label is a summary. Read some typical documents before you name a topic in print.": True,
        "A story holds the documents that are most alike, not all that mention its matter, and a "
        "long one may come in several parts.": not described(fitted).is_empty(),
        "A birth is the first period in which the model finds the topic in these documents. "
        "Where earlier periods are thin, the subject may be older.": timed,
        "Cite a firm event with the range of its date. Check a tentative one against the texts "
        "first.": timed and weighed,
        "A topic is absent when its share is a small part of its usual one. That share is measured "
        "all the same, and need not be 0.": timed and weighed,
        "A topic that an update found late has no share in earlier periods, and its overall share "
        "is too low. A new fit of all the documents traces it back.": unmeasured(fitted).any(),
        "A period's shares sum to 100%, so a topic can fade just because others grow.": timed,
    }
    return [caution for caution, wanted in applies.items() if wanted]
