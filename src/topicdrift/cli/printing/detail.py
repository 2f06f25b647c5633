"""Single topics on the terminal: one in detail, its quotations, or those that a search finds."""

from __future__ import annotations

from itertools import groupby
from math import isnan
from typing import TYPE_CHECKING, Any

import polars as pl
from rich.cells import cell_len

from topicdrift.analysis.findings.groups import group_shares, group_words
from topicdrift.analysis.findings.overview import UNKNOWN
from topicdrift.analysis.findings.quotes import (
    distinct,
    in_turns,
    passages,
    typical_documents,
    with_names,
)
from topicdrift.analysis.findings.stories import behind_peaks, matching
from topicdrift.analysis.findings.summary import overview_of
from topicdrift.analysis.tables import frames, stories
from topicdrift.analysis.tables.events import labelled_events
from topicdrift.analysis.tables.presence import unmeasured
from topicdrift.analysis.words.by_language import languages_of
from topicdrift.analysis.words.describe import describe_topics
from topicdrift.analysis.words.kinds import KINDS
from topicdrift.analysis.words.related import related_topics
from topicdrift.analysis.words.theme_names import theme_names
from topicdrift.cli.printing import layout
from topicdrift.cli.printing.events import dated, evidence, is_tentative
from topicdrift.cli.printing.stories import print_some
from topicdrift.cli.printing.terminal import say, say_heading
from topicdrift.corpus.text.languages import NAMES
from topicdrift.runtime.progress import counted

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_GROUPS, _DOCUMENTS, _STORIES, _BAR = 10, 5, 5, 6
# Groups rank by share * n / (n + this): shrinkage, or groups of one document would lead.
_HALF_WEIGHT_GROUP = 10
_MIN_SIMILARITY = 0.1
_MIN_LIFT = 1.5
_WORDS_HEADING = "top words + those that mark the period"


def print_topic(fitted: Fitted, topic: int) -> None:
    """Print a topic's words, overall and period by period, its groups and quotations."""
    _print_heading(fitted, topic)
    _print_events(fitted, topic)
    table = stories.described(fitted)
    print_some("strongest stories", table.filter(topic=topic), _STORIES)
    if fitted.catalog.has_time:
        peaks = behind_peaks(fitted, table.filter(topic=topic), stories.members(fitted))
        _print_periods(fitted, topic, {fitted.periods[row[1]]: row[2:] for row in peaks.rows()})
    if fitted.catalog.groups:
        _print_groups(fitted, topic)
    _print_documents(fitted, topic)


def _print_heading(fitted: Fitted, topic: int) -> None:
    cells, overview = fitted.cells(), overview_of(fitted)
    labels, description = overview.labels, describe_topics(fitted)[topic]
    share = layout.percent(cells.sums[:, topic].sum() / cells.weights.sum())
    leading = counted(int(cells.leading[:, topic].sum()), "document")
    near = related_topics(fitted, 3).filter(
        pl.col("topic") == topic, pl.col("similarity") >= _MIN_SIMILARITY
    )
    kind, theme, stability = overview.kinds[topic], overview.themes[topic], fitted.stability[topic]
    say(f"Topic {topic}: {layout.one_line(labels[topic])}", bold=True)
    say()
    facts = {
        "Share": f"{share}; the largest topic of {leading}",
        "Kind": kind and f"{kind}: {KINDS[kind]}",
        "Theme": f"{theme} ({theme_names(overview.theme_wording, labels)[theme]})",
        "Stability": "" if isnan(stability) else f"{stability:.2f}",
        "Words": ", ".join(description.frequent[:15]),
        "Distinctive": ", ".join(description.distinctive[:8]),
        "Phrases": ", ".join(phrase.text for phrase in description.phrases[:6]),
        "Related": "; ".join(f"{other} ({labels[other]})" for other in near["other"]),
    }
    for code in languages_of(fitted.catalog)[1:]:
        facts[NAMES[code]] = ", ".join(describe_topics(fitted, code)[topic].frequent[:10])
    for name, text in facts.items():
        if text:
            layout.say_wrapped(text, f"{name:<13}")


def _print_events(fitted: Fitted, topic: int) -> None:
    events = sorted(labelled_events(fitted, topic=topic).to_dicts(), key=is_tentative)
    if events:
        say()
    for event in events:
        name = {True: "Firm", False: "Tentative", None: "Event"}[event["firm"]]
        layout.say_wrapped(f"{dated(event)}: {layout.one_line(event['label'])}", f"{name:<13}")
        if support := evidence(event):
            layout.say_wrapped(support, " " * 13)


def _print_periods(fitted: Fitted, topic: int, peaks: dict[str, tuple[Any, ...]]) -> None:
    words = _period_words(fitted, topic)
    rows = frames.prevalence(fitted).filter(topic=topic).to_dicts()
    peak = max(max(row["share"] for row in rows), 1e-300)
    width = max(len("period"), *(len(period) + 2 for period in fitted.periods))
    say_heading(f"{'period':<{width}} {'share':>5} {'':<{_BAR}} {'95% CI':<9}  {_WORDS_HEADING}")
    states = list(map(_state, rows, unmeasured(fitted)[:, topic]))
    for state, group in groupby(zip(states, rows, strict=True), key=lambda pair: pair[0]):
        run = [row for _, row in group]
        if state:
            until = f" until {run[-1]['period']}" if len(run) > 1 else ""
            say(f"{run[0]['period']:<{width}} {state.format(until)}{_small_shares(run)}")
            continue
        for row in run:
            period = row["period"] + "*" * row["provisional"] + UNKNOWN * bool(row["unknown"])
            interval = f"{100 * row['low']:.1f}-{100 * row['high']:.1f}".replace("100.0", "100")
            lead = (
                f"{period:<{width}} {layout.percent(row['share']):>5} "
                f"{layout.bar(row['share'] / peak, _BAR)} {interval:<9}  "
            )
            terms = _wording(*words.get(row["period"], ([], [])), layout.line_width() - len(lead))
            say((lead + terms).rstrip())
            if peak_story := peaks.get(row["period"]):
                layout.say_wrapped("story {}: {}".format(*peak_story), f"{'':<{len(lead) - 2}}> ")
    if rows[-1]["active"]:
        say("* provisional: an update may still change it")
    if any(row["unknown"] and not state for state, row in zip(states, rows, strict=True)):
        say(f"{UNKNOWN} too little text to tell whether the topic is present")


def _state(row: dict[str, Any], missing: bool) -> str:
    """Why a period's share is not shown, with a place for "until"; empty if it is."""
    if missing:
        return "unknown{}: the topic was found later"
    if row["active"]:
        return ""
    return "unknown{}: too little text to tell" if row["unknown"] else "not active{}"


def _small_shares(run: list[dict[str, Any]]) -> str:
    """The range of the shares that an absent topic keeps, if it has any."""
    shares = sorted(row["share"] for row in run)
    if shares[-1] == 0 or run[0]["active"]:
        return ""
    return f" ({' to '.join(dict.fromkeys(map(layout.percent, (shares[0], shares[-1]))))})"


def _period_words(fitted: Fitted, topic: int) -> dict[str, tuple[list[str], list[str]]]:
    """Each period's top words, and those with a high lift over the topic's overall use."""
    top = fitted.top_words([topic])
    counts = fitted.total_counts()[topic].toarray().ravel()
    usual = pl.Series((counts[top["word"].to_numpy()] + 0.01) / max(counts.sum(), 1))
    lift, word = pl.col("lift"), pl.col("word")
    gain = pl.col("probability") * lift.log()
    named = top.with_columns(
        frames.named(fitted.periods, "period"),
        frames.named(fitted.catalog.vocabulary, "word"),
        lift=pl.col("probability") / usual,
    )
    marked = word.filter(lift > _MIN_LIFT).sort_by(
        -gain.filter(lift > _MIN_LIFT), maintain_order=True
    )
    rows = named.group_by("period").agg(word.sort_by("rank"), marked=marked)
    return {period: (words, marked) for period, words, marked in rows.iter_rows()}


def _wording(words: list[str], marked: list[str], width: int) -> str:
    """The top words, leaving room for some that mark the period."""
    shown = layout.listed(words, width // 2 + 2)
    further = [word for word in marked if word not in shown.split(", ")]
    if not further:
        return layout.listed(words, width)
    tail = layout.listed(further, width - cell_len(shown) - 3)
    rest = (word for word in words if word not in tail.split(", "))
    return f"{layout.listed(rest, width - cell_len(tail) - 3)} + {tail}"


def _print_groups(fitted: Fitted, topic: int) -> None:
    weight = pl.col("documents") / (pl.col("documents") + _HALF_WEIGHT_GROUP)
    using = group_shares(fitted).filter(pl.col("topic") == topic, pl.col("share") > 0)
    shown = using.sort(pl.col("share") * weight, descending=True, maintain_order=True).head(_GROUPS)
    words = dict(group_words(fitted, topic=topic).group_by("group").agg("word").iter_rows())
    width = min(24, max(len("group"), 0, *(cell_len(name) for name in shown["group"])))
    say_heading(f"{'group':<{width}} {'share':>6} {'documents':>9}  words")
    for row in shown.sort("share", descending=True, maintain_order=True).to_dicts():
        name, share = layout.padded(row["group"], width), layout.percent(row["share"])
        lead = f"{name} {share:>6} {row['documents']:>9,}  "
        terms = layout.listed(words.get(row["group"], []), layout.line_width() - cell_len(lead))
        say((lead + terms).rstrip())
    if using.height > shown.height:
        say(f"and {counted(using.height - shown.height, 'more group')}")


def _print_documents(fitted: Fitted, topic: int) -> None:
    # The best of each period come first, so that the list spans the topic's life.
    found = in_turns(distinct(passages(fitted, [topic])))
    found = found.sort(pl.int_range(pl.len()).over("period"), maintain_order=True)
    say()
    if found.height:
        say("quotations", bold=True)
        print_quotes(fitted, with_names(found.head(_DOCUMENTS), fitted))
        return
    ranked = typical_documents(fitted, _DOCUMENTS, topic).sort(
        "rank", "score", descending=[False, True], maintain_order=True
    )
    fresh = pl.col("excerpt").is_null() | pl.col("excerpt").is_first_distinct()
    shown = ranked.filter(fresh).head(_DOCUMENTS).rename({"excerpt": "text"})
    say("typical documents" + ", by their openings" * bool(shown["text"].count()), bold=True)
    print_quotes(fitted, shown)


def print_quotes(fitted: Fitted, table: pl.DataFrame, *, spaced: bool = False) -> None:
    """Print the rows of id, period, group, share and text. A text may be null."""
    for number, row in enumerate(table.to_dicts()):
        if spaced and number:
            say()
        period = row["period"] if fitted.catalog.has_time else None
        heading = layout.document(row["id"], period, row["group"])
        layout.say_wrapped(heading, f"{row['share']:>4.0%}  ")
        if row["text"]:
            layout.say_wrapped(row["text"], " " * 6)


def print_search(fitted: Fitted, text: str, found: pl.DataFrame) -> None:
    """Print each topic that was `found` to use the words of `text`, and the stories that do."""
    _print_found(fitted, text, found)
    print_some("stories", matching(stories.described(fitted), text), _STORIES)


def _print_found(fitted: Fitted, text: str, found: pl.DataFrame) -> None:
    if found.is_empty():
        layout.say_wrapped(f'No topic uses "{text}".')
        return
    descriptions, id_width = describe_topics(fitted), max(2, len(str(fitted.n_topics - 1)))
    width = layout.line_width() - id_width - 2
    say(f"{'id':>{id_width}}  {'topic':<{width - 7}}{'uses':>7}")
    for topic, label, score, matched in found.iter_rows():
        description, indent = descriptions[topic], " " * (id_width + 2)
        figure = layout.percent(score)
        say(f"{topic:>{id_width}}  {layout.padded(label, width - 7)}{figure:>7}", bold=True)
        say(indent + layout.listed(description.frequent_terms(), width))
        if matched and found["matched"].n_unique() > 1:
            layout.say_wrapped(matched, f"{indent}> has: ")
        say()
    say("uses: the topic's share of all uses of these words.")
