"""The methods paragraph, from a model's own settings."""

from __future__ import annotations

from collections import Counter
from importlib.metadata import version
from math import exp
from typing import TYPE_CHECKING, Any

import numpy as np

from topicdrift.evolution.activity.tuning import ACTIVITY
from topicdrift.evolution.plan.tuning import PLAN
from topicdrift.report.pages.cautions import cautions

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_PAPER = (
    "Yurochkin, M., Fan, Z., Guha, A., Koutris, P. and Nguyen, X. (2019). Scalable inference of "
    "topic evolution via models for latent geometric structures. Advances in Neural Information "
    "Processing Systems 32."
)
_COSAC = (
    "Yurochkin, M., Guha, A. and Nguyen, X. (2017). Conic scan-and-cover algorithms for "
    "nonparametric topic modeling. Advances in Neural Information Processing Systems 30."
)
_CONES = "CoSAC (Yurochkin, Guha and Nguyen 2017)"
_LOCAL_MODELS = {
    "cosac": f"a whitened variant of {_CONES}",
    "lda": "LDA with Gibbs sampling",
    "variational": "variational LDA",
    "mixture": "a mixture of multinomials",
}
_LARGE_TAU = 32  # The published values are at most 4.
_MATCHERS = {
    "SDM": "Streaming Dynamic Matching",
    "DM": "Distributed Matching",
    "SDDM": "Streaming Dynamic Distributed Matching",
}


def methods(fitted: Fitted) -> dict[str, Any]:
    """The paragraph, the references that it cites, and cautions for whoever quotes the report."""
    sentences = [*_corpus(fitted), *_text(fitted), *_model(fitted), *_keywords(fitted)]
    sentences += [*_reporting(fitted), *_curation(fitted)]
    paragraph = " ".join(sentences)
    references = [_PAPER, _COSAC] if _CONES in paragraph else [_PAPER]
    return {"paragraph": paragraph, "references": references, "cautions": cautions(fitted)}


def _corpus(fitted: Fitted) -> list[str]:
    catalog, periods = fitted.catalog, fitted.periods
    used = int(fitted.cells().documents.sum())
    sentence = f"We analysed {_count(used, 'document')}"
    if catalog.groups:
        sentence += f" from {_count(len(catalog.groups), 'group')}"
    if catalog.has_time and len(periods) > 1:
        width = catalog.calendar.describe()
        width = f"each {width}" if width[0].isdigit() else f"one per {width}"
        sentence += f" in {len(periods):,} periods ({width}, from {periods[0]} to {periods[-1]})"
    elif catalog.has_time:
        sentence += f" in one period ({periods[0]})"
    if catalog.n_rows > used:
        sentence += (
            f", leaving out {_count(catalog.n_rows - used, 'row')} with no usable text or date"
        )
    return [f"{sentence}."]


def _text(fitted: Fitted) -> list[str]:
    facts = fitted.catalog.describe()
    size = f"{_count(facts['n_words'], 'distinct word')} and {_count(facts['n_tokens'], 'token')}"
    if facts["input"] == "counts":
        return [f"The input was a matrix of word counts, with {size}."]
    splitter = f" by {facts['tokenizer']}" if facts["tokenizer"] else ""
    steps = [f"Texts were read as lower-case words{splitter}"]
    if facts["language"] != "none":
        steps.append(f"stop words were removed (language: {facts['language']})")
    if facts["stop_words"]:
        steps.append(f"our own list of {_count(len(facts['stop_words']), 'word')} was removed")
    if facts["stem"]:
        steps.append("words were stemmed")
    pruning = facts["pruning"]
    if pruning["too_common"]:
        steps.append(f"words in over {pruning['max_share']:.0%} of passages were dropped")
    if pruning["min_passages"] > 1:
        steps.append(
            f"the commonest words found in at least {pruning['min_passages']} passages were kept, "
            "as were those frequent in a single period"
        )
    sentences = [f"{'; '.join(steps)}.", f"That left {size}."]
    if facts["n_passages"] > facts["n_documents"]:
        sentences.append(
            f"Long documents were cut into passages of at most {facts['passage_tokens']} tokens "
            "for fitting, and are reported whole."
        )
    return sentences


def _model(fitted: Fitted) -> list[str]:
    settings, catalog = fitted.settings, fitted.catalog
    paper, local = settings["preset"] == "paper", settings["local_model"]
    usual = _CONES if paper else _LOCAL_MODELS["cosac"]
    finder = _LOCAL_MODELS.get(local, local) if local else usual
    opening = (
        f"We fitted topics with topicdrift {version('topicdrift')} "
        f"(preset “{settings['preset']}”, seed {settings['seed']}), which "
        f"{'implements' if paper else 'adapts'} the method of Yurochkin et al. (2019)."
    )
    if "n_runs" in settings:
        sentences = [opening, *_by_consensus(fitted, finder)]
    else:
        sentences = [opening, *_by_matching(fitted, finder)]
        sentences += _as_published(fitted) if paper else _departures(fitted)
    if settings["n_topics"] is None:
        sentences.append(f"The number of topics, {fitted.n_topics}, was not set beforehand.")
    else:
        grown = fitted.n_topics > settings["n_topics"]
        later = f", and later documents raised it to {fitted.n_topics}" if grown else ""
        sentences.append(f"We set the number of topics to {settings['n_topics']}{later}.")
    if not settings["lookahead"] and catalog.has_time:
        sentences.append("Each period was fitted without sight of later ones.")
    if fitted.n_batches > 1:
        updates = _count(fitted.n_batches - 1, "update")
        sentences.append(
            f"The model was extended by {updates}, which left earlier topics' ids as they were."
        )
    # Only format 1 wrote this key, and an update keeps it.
    if "n_runs" in settings and "found_late" in fitted.snapshot.meta:
        sentences.append(
            "This method applies only to the later updates: the model was begun with an earlier "
            "one, which matched local topics across periods and gave inactive topics no share."
        )
    return sentences


def _by_matching(fitted: Fitted, finder: str) -> list[str]:
    """Describe local fits and their matching, and say what the fits were made on."""
    settings, catalog, sizes = fitted.settings, fitted.catalog, fitted.cells().documents
    parts = [noun for noun, has in (("period", catalog.has_time), ("group", catalog.groups)) if has]
    if not parts:
        return [
            f"With neither times nor groups, the model is static. Topics were found by {finder}."
        ]
    cell, matcher = " and ".join(parts), f"{_MATCHERS[settings['matcher']]} ({_prior(settings)})"
    if settings["preset"] != "paper":
        # Format 1 stored the number of local fits of its last step.
        whose = "the last step's" if fitted.n_batches > 1 or not settings["lookahead"] else "the"
        return [
            f"We did not fit each {cell} apart: pooling any thin ones and sampling any large ones "
            f"made {_count(settings['cells'], 'cell')} of {whose} documents. Local topics were "
            f"found by {finder} in each cell, and were matched between cells by {matcher}."
        ]
    least = PLAN.thin_published_pool
    n_thin = int((_cell_passages(fitted) <= least).sum()) if len(sizes) > 1 else 0
    if not n_thin:
        return [f"Local topics were found by {finder} in each {cell}, and matched by {matcher}."]
    return [
        f"Of the {len(sizes):,} sets of documents by {cell}, {n_thin:,} had at most {least} "
        "passages, too few to be fitted alone. They were pooled with others, or else gave no local "
        f"topics. Local topics were found by {finder} in each pool and each larger set, and were "
        f"matched between those by {matcher}."
    ]


def _cell_passages(fitted: Fitted) -> np.ndarray:
    """The number of passages of each group in each period."""
    n_words, cells = len(fitted.catalog.vocabulary), Counter[tuple[int, int]]()
    for shard in fitted.catalog.shards():
        data = shard.load(n_words)
        cells.update((shard.period, group) for group in data.groups[data.document].tolist())
    return np.array(list(cells.values()))


def _keywords(fitted: Fitted) -> list[str]:
    if not (keywords := fitted.settings.get("keywords")):
        return []
    lists = "; ".join(f"“{name}”: {', '.join(words)}" for name, words in keywords.items())
    sentences = [f"We asked for {_count(len(keywords), 'topic')} by keywords ({lists})."]
    if fitted.absent:
        sentences.append(f"The documents showed no topic for “{'”, “'.join(fitted.absent)}”.")
    return sentences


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
        share = cells.sums[:, hidden].sum() / cells.documents.sum()
        sentences.append(
            f"We left out {_count(len(hidden), 'topic')}, {share:.1%} of the average document, "
            "without rescaling the others' shares."
        )
    return sentences


def _prior(settings: dict[str, Any]) -> str:
    log_gamma0 = settings["log_gamma0"]
    values = [] if settings["matcher"] == "DM" else [f"τ₀ = {settings['tau0']:.4g}"]
    values.append(f"τ₁ = {settings['tau1']:.4g}")
    plain = abs(log_gamma0) < 7
    values.append(f"γ₀ = {exp(log_gamma0):.4g}" if plain else f"log γ₀ = {log_gamma0:.4g}")
    return ", ".join(values).replace("-", "−")


def _as_published(fitted: Fitted) -> list[str]:
    active = ["A topic is active in a period if a local topic there was matched to it."]
    mixtures = "Documents' mixtures were then estimated by Gibbs sampling with the topics fixed."
    return [*(active if len(fitted.periods) > 1 else []), mixtures]


def _by_consensus(fitted: Fitted, finder: str) -> list[str]:
    settings, timed = fitted.settings, len(fitted.periods) > 1
    found = (
        f"Topics were found by {finder} and collapsed Gibbs sampling, on damped word counts with a "
        "background topic, and without regard to dates or groups."
    )
    sentences = [found]
    if settings["n_runs"] > 1:
        sentences.append(
            f"We made {settings['n_runs']} such runs, each with its own seed and sample, matched "
            f"their topics by Distributed Matching ({_prior(settings)}), and kept those on which "
            "the runs agreed best. A topic's stability measures that agreement."
        )
    sentences.append(
        "Documents' mixtures were estimated by collapsed variational inference "
        f"(total α = {settings['alpha']:.3g}), with every topic open to every document."
    )
    if timed:
        neighbours = "neighbouring" if settings["lookahead"] else "earlier"
        sentences += [
            "Each period's words were estimated by Gibbs sampling, borrowing counts from "
            f"{neighbours} periods.",
            "Births, dormancies and returns were decided by a hidden Markov model of the number of "
            "documents typical of each topic, and do not constrain its share.",
            "We call an event firm if it is dated to within two periods, the probability of its "
            f"date times its topic's stability is at least {ACTIVITY.firm}, and it has no caveat, "
            "such as few documents or a change of sources.",
        ]
    return sentences


def _departures(fitted: Fitted) -> list[str]:
    """Describe a format-1 model of the default preset."""
    settings, timed = fitted.settings, len(fitted.periods) > 1
    changes = []
    if timed or fitted.catalog.groups:
        changes.append(
            "topics are compared by the square roots of their word probabilities, less the "
            "corpus background"
        )
        if settings["tau1"] >= _LARGE_TAU:
            changes.append("τ is large, so that a topic's popularity only breaks near-ties")
        if settings.get("gamma0") is None:
            changes.append(
                "γ₀ is calibrated on the data, so that a new topic ties with a match at cosine "
                f"{settings['tie_cosine']:.2f}"
            )
    neighbours = "neighbouring" if settings["lookahead"] else "earlier"
    changes.append(
        "topics are refined by collapsed Gibbs sampling with learned priors "
        f"(total α = {settings['alpha']:.3g})"
        + (f", each period borrowing word counts from {neighbours} ones" if timed else "")
    )
    changes.append("near-duplicate and unsupported topics are dropped")
    if timed:
        changes.append(
            "a topic's births and dormancies are decided from the documents that use it, by a "
            "two-state chain, and not by the matching"
        )
    return [f"Unlike in the published method, {'; '.join(changes[:-1])}; and {changes[-1]}."]


def _reporting(fitted: Fitted) -> list[str]:
    own = f", except for {len(fitted.labels)} that we named" if fitted.labels else ""
    less, error = "", ""
    if "n_runs" in fitted.settings:
        less, error = ", less the background", ", and allows for error in the mixtures"
    return [
        f"A topic's share is the mean of the documents' mixtures{less}; its 95% interval treats "
        f"the document as the unit and the topics as known{error}.",
        f"Labels are generated from frequent and exclusive words and phrases{own}.",
    ]


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
