"""Which topics and events two models share.

1. Two topics' similarity is the correlation of their shares in the documents that both models
   hold or, if those are too few, the cosine of their words.
2. `align` links topics greedily, the most similar first. One topic may be linked to the sum of
   several, which are chosen by forward selection on the variance that they explain.
3. `paired_events` matches the events of linked topics whose dates overlap. The models' periods need
   not be of one width.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from scipy.sparse import csr_matrix

from topicdrift.analysis.studies.estimates import shares_of
from topicdrift.analysis.studies.variables import fitted_documents, period_starts
from topicdrift.analysis.tables.events import unlabelled_events
from topicdrift.analysis.tables.presence import measured
from topicdrift.analysis.words.labels import topic_labels
from topicdrift.corpus.text.terms import without_hyphens
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted

_SCHEMA = pl.Schema(
    {
        "item": pl.String,
        "topic": pl.Int64,
        "label": pl.String,
        "other": pl.Int64,
        "other_label": pl.String,
        "relation": pl.String,
        "correlation": pl.Float64,
        "wording": pl.Float64,
        "event": pl.String,
        "period": pl.String,
        "other_period": pl.String,
        "firm": pl.Boolean,
        "other_firm": pl.Boolean,
    }
)

_MOST_ENTRIES = 8_000_000  # documents x topics of the sample
_LEAST_DOCUMENTS = 50  # among fewer, some topics correlate by chance
_AMPLE_DOCUMENTS = 2_000  # these will do even if they are under half of the smaller model

SAME = 0.7  # half of their variance is common; a fit's runs are held to the same
SIMILAR = 0.5  # a quarter is
_RELATED = 0.35  # topics with a lower cosine of their words are never linked
_PART = 0.05  # of a topic's variance, which each further part of it must explain

Span = tuple[float, float]


@dataclass(frozen=True)
class Comparison:
    table: pl.DataFrame  # the rows for topics, then those for events
    documents: int  # that both models hold


def comparison(first: Fitted, second: Fitted) -> Comparison:
    """Align the topics by the documents that both models read, or else by their words."""
    correlation, n_shared = shared_documents(first, second)
    word_cosine = shared_words(first, second)
    similarity = correlation or word_cosine
    if similarity is None:
        raise TopicdriftError("The models share no words and too few documents to be compared.")
    if correlation is None:
        notice(
            f"The documents that both models hold ({n_shared:,}) cannot tell topics apart, so "
            "they are matched by their words."
        )
    rows = _topic_rows(
        first, second, similarity, {"correlation": correlation, "wording": word_cosine}
    )
    linked = {(row["topic"], row["other"]) for row in rows}
    events = [_event_row(match) for match in paired_events(first, second, linked)]
    table = pl.DataFrame(rows + events, _SCHEMA).with_columns(
        pl.lit(pl.Series(topic_labels(model), dtype=pl.String)).gather(pl.col(ids)).alias(name)
        for model, ids, name in ((first, "topic", "label"), (second, "other", "other_label"))
    )
    topics = table.head(len(rows)).sort("topic", "other", nulls_last=True)
    return Comparison(pl.concat([topics, table.slice(len(rows))]), n_shared)


def _topic_rows(
    first: Fitted, second: Fitted, similarity: Similarity, measures: dict[str, Similarity | None]
) -> list[dict[str, Any]]:
    rows = []
    for link in align(similarity, measures["wording"]):
        shared = {"item": "topic", "relation": link.relation} | {
            name: measure.of(link.ours, link.theirs)
            for name, measure in measures.items()
            if measure and link.ours and link.theirs
        }
        ours, theirs = first.listed[list(link.ours)], second.listed[list(link.theirs)]
        pairs = product(ours.tolist() or [None], theirs.tolist() or [None])
        rows += [shared | {"topic": one, "other": other} for one, other in pairs]
    return rows


def _event_row(match: EventMatch) -> dict[str, Any]:
    relation, ours, theirs = match
    row: dict[str, Any] = {"item": "event", "relation": relation}
    if theirs:
        row |= {"other": theirs.topic, "other_period": theirs.period, "other_firm": theirs.firm}
        row["event"] = theirs.kind
    if ours:
        row |= {"topic": ours.topic, "period": ours.period, "firm": ours.firm, "event": ours.kind}
    return row


class Similarity:
    """Holds a row for each listed topic of either model. Topics are joined by adding their rows."""

    def __init__(self, rows: tuple[np.ndarray, np.ndarray]) -> None:
        self.rows = rows
        self.pairs = self._between(*rows)

    def of(self, ours: Sequence[int], theirs: Sequence[int]) -> float:
        """The similarity of some rows of the first model, taken together, to some of the second."""
        if len(ours) == len(theirs) == 1:
            return float(self.pairs[ours[0], theirs[0]])
        left, right = self.rows[0][list(ours)], self.rows[1][list(theirs)]
        return float(self._between(left.sum(0)[None], right.sum(0)[None])[0, 0])

    def _between(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class Correlation(Similarity):
    """Pearson's r of shares in the same documents, leaving out those that are NaN in either."""

    def _between(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        (left, has_left), (right, has_right) = _filled(left), _filled(right)
        count = np.maximum(has_left @ has_right.T, 1)
        sum_left, sum_right = left @ has_right.T, has_left @ right.T
        scatter_left = np.square(left) @ has_right.T - sum_left**2 / count
        scatter_right = has_left @ np.square(right).T - sum_right**2 / count
        product = left @ right.T - sum_left * sum_right / count
        varied = np.minimum(scatter_left, scatter_right) > 1e-12 * count
        scale = np.sqrt(np.where(varied, scatter_left * scatter_right, np.inf))
        return np.asarray((product / scale).clip(-1, 1))


def _filled(shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the shares with 0 for NaN, and marks of the others; one row if nothing is missing."""
    if (known := np.isfinite(shares)).all():
        return shares, np.ones((1, shares.shape[1]))
    return np.where(known, shares, 0), known.astype(np.float64)


class WordCosine(Similarity):
    """Rows are counts of the same words, compared as by `similarities` in words/related.py."""

    def __init__(self, rows: tuple[np.ndarray, np.ndarray]) -> None:
        overall = sum(side.sum(0) / max(side.sum(), 1e-300) for side in rows)
        self._background = np.sqrt(overall / max(np.sum(overall), 1e-300))
        super().__init__(rows)

    def _between(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return np.asarray((self._direction(left) @ self._direction(right).T).clip(-1, 1))

    def _direction(self, counts: np.ndarray) -> np.ndarray:
        roots = np.sqrt(counts / np.maximum(counts.sum(1, keepdims=True), 1e-300))
        residual = roots - np.outer(roots @ self._background, self._background)
        length = np.linalg.norm(residual, axis=1, keepdims=True)
        # A model's only topic is the background, and is compared as it is.
        return np.where(length > 1e-6, residual / np.maximum(length, 1e-6), roots)


def shared_documents(first: Fitted, second: Fitted) -> tuple[Correlation | None, int]:
    """Return the topics' correlations if enough documents are in both models, and their number."""
    ours, theirs = _by_content(first), _by_content(second)
    both = ours.join(theirs, on="hash", suffix="_other").sort("hash")
    enough = max(_LEAST_DOCUMENTS, min(min(ours.height, theirs.height) / 2, _AMPLE_DOCUMENTS))
    if both.height < enough or min(len(first.listed), len(second.listed)) == 1:
        return None, both.height
    # The order of hashes is a random one, and the same on every run.
    sample = both.head(_MOST_ENTRIES // (len(first.listed) + len(second.listed)))
    rows = (
        _shares(first, sample["row"], sample["position"]),
        _shares(second, sample["row_other"], sample["position_other"]),
    )
    return Correlation(rows), both.height


def shared_words(first: Fitted, second: Fitted) -> WordCosine | None:
    """Compare the topics on the words that both vocabularies have, if there are any."""
    # Each model shows its own commonest spelling of covid-19 and covid19.
    vocabularies = (pl.Series(one.catalog.vocabulary, dtype=pl.String) for one in (first, second))
    spelled = [without_hyphens(words.str.to_lowercase()).to_list() for words in vocabularies]
    common = {word: place for place, word in enumerate(sorted({*spelled[0]} & {*spelled[1]}))}
    if not common:
        return None
    return WordCosine((_counts(first, spelled[0], common), _counts(second, spelled[1], common)))


def _by_content(fitted: Fitted) -> pl.DataFrame:
    """Documents are known by a hash of their text, as ids may be no more than numbers of rows."""
    hashes = pl.concat(
        [fitted.snapshot.table(name)["hash"] for name in fitted.catalog.parts("keys")]
    )
    documents = fitted_documents(fitted)
    hashed = documents.select("row", "position", hash=hashes.gather(documents["row"]))
    return hashed.unique("hash", keep="first", maintain_order=True)


def _shares(fitted: Fitted, rows: pl.Series, positions: pl.Series) -> np.ndarray:
    shares = np.zeros((len(fitted.listed), len(rows)))
    for places, values in shares_of(fitted, rows.to_numpy(), fitted.listed):
        entries = values.tocoo()
        shares[entries.col, places[entries.row]] = entries.data
    if not (is_measured := measured(fitted)[:, fitted.listed].T).all():
        shares[~is_measured[:, positions.to_numpy()]] = np.nan
    return shares


def _counts(fitted: Fitted, words: list[str], common: dict[str, int]) -> np.ndarray:
    word_ids, place = np.array(
        [(n, common[word]) for n, word in enumerate(words) if word in common]
    ).T
    moving = csr_matrix(
        (np.ones(len(word_ids)), (word_ids, place)), shape=(len(words), len(common))
    )
    return np.asarray((fitted.total_counts()[fitted.listed] @ moving).toarray())


@dataclass(frozen=True)
class Link:
    """Topics of the first model and of the second, by their rows in a `Similarity`."""

    relation: str  # same, split, joined, similar or unmatched
    ours: tuple[int, ...]
    theirs: tuple[int, ...]


def align(similarity: Similarity, word_cosine: Similarity | None = None) -> list[Link]:
    """Link the topics, the most alike first. Only a "similar" link may name a topic again."""
    # In few documents, or long ones, unrelated topics correlate by belonging to the same years.
    pairs = np.where(word_cosine is None or word_cosine.pairs >= _RELATED, similarity.pairs, -1)
    offers = [Link("same", (one,), (other,)) for one, other in np.argwhere(pairs >= SAME).tolist()]
    for side, relation in enumerate(("split", "joined")):
        for whole in range(pairs.shape[side]):
            parts = _parts(similarity, pairs, side, whole)
            for n_parts in range(2, len(parts) + 1):
                ends = (whole,), tuple(sorted(parts[:n_parts]))
                offers.append(Link(relation, ends[side], ends[1 - side]))
    scores = {link: similarity.of(link.ours, link.theirs) for link in offers}
    free = set(range(pairs.shape[0])), set(range(pairs.shape[1]))
    links = []
    for link in sorted(offers, key=lambda link: -scores[link]):
        if scores[link] >= SAME and free[0] >= {*link.ours} and free[1] >= {*link.theirs}:
            links.append(link)
            free[0].difference_update(link.ours)
            free[1].difference_update(link.theirs)
    for side, near in enumerate((pairs, pairs.T)):
        for topic in sorted(free[side]):
            nearest = (int(near[topic].argmax()),) if near[topic].max() >= SIMILAR else ()
            ends = (topic,), nearest
            links.append(Link("similar" if nearest else "unmatched", ends[side], ends[1 - side]))
    return list(dict.fromkeys(links))


def _parts(similarity: Similarity, pairs: np.ndarray, side: int, whole: int) -> list[int]:
    """Of the other model's topics that are nearest to `whole`, those that add up to it."""
    near = pairs.T if side else pairs
    candidates = np.flatnonzero((near.argmax(axis=0) == whole) & (near[whole] > 0)).tolist()
    parts: list[int] = []
    explained = 0.0
    while candidates:
        trials = [([whole], [*parts, candidate]) for candidate in candidates]
        scores = [max(similarity.of(ends[side], ends[1 - side]), 0) ** 2 for ends in trials]
        if max(scores) < explained + _PART:
            break
        explained = max(scores)
        parts.append(candidates.pop(scores.index(explained)))
    return parts


@dataclass(frozen=True)
class Event:
    """A change is known to fall within `span`: its period and the one before."""

    topic: int
    kind: str
    period: str
    firm: bool | None
    span: Span
    date_range: Span  # from its earliest period to its latest


EventMatch = tuple[str, Event | None, Event | None]  # the relation, our event and theirs


def paired_events(
    first: Fitted, second: Fitted, linked: Collection[tuple[int, int]]
) -> list[EventMatch]:
    """Match the events of both models, given the pairs of ids that are linked."""
    ours, theirs = _events(first), _events(second)
    matches = list(_matched(ours, theirs, linked, second))
    matched = {other for _, _, other in matches}
    rest = [event for event in theirs if event not in matched]
    mirrored = _matched(rest, ours, {(other, one) for one, other in linked}, first)
    return matches + [(relation, one, other) for relation, other, one in mirrored]


def _matched(
    events: list[Event], others: list[Event], linked: Collection[tuple[int, int]], model: Fitted
) -> Iterator[EventMatch]:
    """`others` are the events of `model`."""
    bounds = list(_bounds(model).values())
    for event in events:
        # A birth in one model is a return in another that saw the topic before.
        alike = [
            other
            for other in others
            if (event.topic, other.topic) in linked
            and (event.kind == "dormant") == (other.kind == "dormant")
        ]
        alike.sort(key=lambda other: abs(other.span[1] - event.span[1]))
        if same := [other for other in alike if _overlap(event.span, other.span)]:
            yield "same", event, same[0]
        elif similar := [other for other in alike if _overlap(event.date_range, other.date_range)]:
            yield "similar", event, similar[0]
        else:
            # A model shows a change only between its first period and its last.
            seen = len(bounds) > 1 and _overlap(event.span, (bounds[0][1], bounds[-1][0]))
            yield "unmatched" if seen else "not covered", event, None


def _events(fitted: Fitted) -> list[Event]:
    bounds, listed = _bounds(fitted), set(fitted.listed.tolist())
    previous = dict(zip(fitted.periods[1:], fitted.periods, strict=False))
    events = []
    for row in unlabelled_events(fitted).iter_rows(named=True):
        period = row["period"]
        span = bounds[previous[period]][0], bounds[period][1]
        date_range = bounds[row["earliest"] or period][0], bounds[row["latest"] or period][1]
        events.append(Event(row["topic"], row["event"], period, row["firm"], span, date_range))
    return [event for event in events if event.topic in listed]


def _bounds(fitted: Fitted) -> dict[str, Span]:
    calendar, keys = fitted.catalog.calendar, fitted.period_keys
    starts, stops = (period_starts(calendar, keys + step).round(9).tolist() for step in (0, 1))
    return dict(zip(fitted.periods, zip(starts, stops, strict=True), strict=True))


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]
