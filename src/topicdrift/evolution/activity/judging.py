"""Infer where each topic is present, by period and then by group, and weigh the events."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.evolution.activity.caveats import caveat, source_caveat
from topicdrift.evolution.activity.decoding import Presence, Switch, decode, switches
from topicdrift.evolution.activity.hidden_chain import Chain, usual_level
from topicdrift.evolution.activity.tuning import ACTIVITY
from topicdrift.evolution.matrices import widened
from topicdrift.evolution.stored.cell_sums import cell_evidence
from topicdrift.evolution.stored.evidence import Evidence
from topicdrift.evolution.stored.ledger import Ledger
from topicdrift.evolution.stored.part_names import ALL_GROUPS

_REMEMBERED = 120  # periods that the chain is learned from, and closed ones that an update weighs
_EVENTS = pl.Schema(
    dict.fromkeys(("key", "topic"), pl.Int64())
    | {"confidence": pl.Float64()}
    | dict.fromkeys(("earliest", "latest", "documents"), pl.Int64())
    | {"caveat": pl.String(), "group": pl.Int64(), "firm": pl.Boolean()}
)


@dataclass(frozen=True)
class Judged:
    """`active` and `evidence` are of all periods so far, the closed ones first."""

    active: np.ndarray
    evidence: Evidence
    cells: dict[str, np.ndarray]  # as `joined_cells` gives them; those of the step at least
    events: pl.DataFrame | None  # the evidence for the step's events
    chain: Chain | None = None


@dataclass(frozen=True)
class Series:
    """Rows in order of time: one series of periods, or a series of cells for each group."""

    evidence: Evidence
    starts: np.ndarray  # series s has the rows starts[s]:starts[s + 1]
    keys: np.ndarray  # this and the next two are per row
    group: np.ndarray
    closed: np.ndarray


def judge(
    ledger: Ledger,
    closed: np.ndarray,
    since: np.ndarray,
    replicates: Sequence[sparse.csr_matrix],
    chain: Chain | None = None,
) -> Judged:
    """Decide the open periods, given the `closed` ones' states.

    `since` is the first key whose documents were read with each topic. `replicates` are the runs'
    versions of the topics, as `replicate_topics` gives them. Without a `chain`, one is learned.
    """
    whole, n_closed = ledger.evidence, ledger.n_closed
    recent = whole.rows(slice(-_REMEMBERED, None))
    chain = chain or Chain.learned(recent.adjusted / whole.units(), recent.weights)
    evened = replace(whole, weights=chain.sizes(whole.weights))
    weighed = slice(max(n_closed - _REMEMBERED, 0), None)
    keys = ledger.keys[weighed]
    is_closed = ~np.isin(keys, ledger.keys[n_closed:])
    starts, group = np.array([0, len(keys)]), np.full(len(keys), ALL_GROUPS)
    periods = Series(whole.rows(weighed), starts, keys, group, is_closed)
    present = presence(chain, evened.rows(weighed), starts, evened, replicates)
    active = _period_states(ledger, closed, periods, present)
    found = switches(active[weighed], present, starts, is_closed)
    cells, states = ledger.cells, active[ledger.period]
    doubts: list[str | None] = [None] * len(found)
    events = []
    if ledger.has_groups:
        where = cell_evidence(cells), ledger.period - weighed.start, cells["group"]
        doubts = [source_caveat(switch, *where) for switch in found]
        events = _judge_groups(ledger, chain, states, since, replicates)
    events += [_event(periods, *pair) for pair in zip(found, doubts, strict=True)]
    is_open = ledger.period >= n_closed
    states = np.where(is_open[:, None], states, cells["active"])
    done = {**cells, "active": states, "judged": cells["judged"] | is_open}
    return Judged(active, whole, done, pl.DataFrame(events, _EVENTS, orient="row"), chain)


def presence(
    chain: Chain,
    evidence: Evidence,
    starts: np.ndarray,
    whole: Evidence,
    replicates: Sequence[sparse.csr_matrix],
) -> Presence:
    """Run the chain on the topics' own shares, on those of their `replicates`, and on their words.

    A series' usual share is at least that of the `whole` corpus, so that a group which has only
    strays is without the topic.
    """
    firsts, lengths, units = starts[:-1], np.diff(starts), whole.units()

    def by(counts: np.ndarray, overall: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        own = np.add.reduceat(counts, firsts) / (np.add.reduceat(evidence.weights, firsts) + 1)
        usual = np.maximum(usual_level(overall, whole.weights), own) * wanted
        return chain.presence(counts, evidence.weights * usual.repeat(lengths, axis=0), starts)[0]

    has_any = np.logical_or.reduceat(evidence.hits > 0, firsts)
    present = by(evidence.adjusted / units, whole.adjusted / units, has_any)
    # Where the topic's own shares leave no doubt, nothing else can make an event.
    varies = np.maximum.reduceat(present, firsts) - np.minimum.reduceat(present, firsts) > 0.1

    def by_another(counts: np.ndarray, overall: np.ndarray) -> np.ndarray:
        scale = whole.adjusted.sum(axis=0) / units / np.maximum(overall.sum(axis=0), 1e-9)
        counts, overall = counts * (evidence.weights > 0), overall * (whole.weights > 0)
        found = by(counts * scale, overall * scale, varies)
        return np.where(varies.repeat(lengths, axis=0), found, present)

    each = [by_another(evidence.adjusted @ run, whole.adjusted @ run) for run in replicates]
    by_runs, by_words = np.mean(each, axis=0), by_another(evidence.echoes, whole.echoes)
    pooled = present + ACTIVITY.replicates * (by_runs - present)
    return Presence(present, pooled, (present + by_runs) / 4 + by_words / 2)


def _period_states(
    ledger: Ledger, closed: np.ndarray, periods: Series, present: Presence
) -> np.ndarray:
    """Decode the latest `periods`, and return the states of all."""
    n_closed, weighed = ledger.n_closed, slice(-len(periods.keys), None)
    active = np.pad(widened(closed, ledger.n_topics), ((0, len(ledger.keys) - n_closed), (0, 0)))
    seen = active.any(axis=0)
    active[weighed] = _states(periods, present, active[weighed], np.outer(periods.closed, seen))
    brief = ~active.any(axis=0) & (present.own.max(axis=0) > 0.5)
    active[weighed][present.own.argmax(axis=0)[brief], brief] = True
    # A topic that was found late gives the closed periods no event.
    active[:n_closed, ~seen] = active[n_closed - 1, ~seen]
    active[:, ~active.any(axis=0)] = True  # Every topic lives somewhere.
    empty = ~active.any(axis=1) & (np.arange(len(active)) >= n_closed)
    largest = ledger.evidence.adjusted[empty].argmax(axis=1)
    active[empty, largest] = True  # And every period has a topic.
    return active


def _states(
    series: Series, present: Presence, published: np.ndarray, fixed: np.ndarray
) -> np.ndarray:
    """A topic appears only with a document of its own, and with the word that names it."""
    may_appear = (series.evidence.hits > 0) & (series.evidence.mentions > 0)
    return decode(present.pooled, may_appear, np.where(fixed, published, -1), series.starts)


def _judge_groups(
    ledger: Ledger,
    chain: Chain,
    states: np.ndarray,
    since: np.ndarray,
    replicates: Sequence[sparse.csr_matrix],
) -> list[tuple[object, ...]]:
    """Narrow the cells' `states`, which are their periods', to each group's own. Returns events."""
    cells, is_open = ledger.cells, ledger.period >= ledger.n_closed
    wanted = is_open | (cells["judged"] & np.isin(cells["group"], cells["group"][is_open]))
    rows = np.flatnonzero(wanted)[np.argsort(cells["group"][wanted], kind="stable")]
    keys, group, closed = cells["key"][rows], cells["group"][rows], ~is_open[rows]
    starts, read = np.flatnonzero(np.diff(group, prepend=-1, append=-1)), keys[:, None] >= since
    evidence = Evidence(*(own * read for own in vars(cell_evidence(cells).rows(rows)).values()))
    series = Series(evidence, starts, keys, group, closed)
    found = presence(chain, evidence, starts, ledger.evidence, replicates)
    present = Presence(*(chance * states[rows] for chance in found))
    # Of a topic found late, nothing is known in a group until one of its cells is read with it.
    known = np.logical_or.reduceat(closed[:, None] & (read | ~states[rows]), starts[:-1])
    fixed = np.where(closed[:, None], known.repeat(np.diff(starts), axis=0), ~states[rows])
    active = _states(series, present, cells["active"][rows] & closed[:, None], fixed)
    states[rows] = active
    return [_event(series, switch) for switch in switches(active, present, starts, closed)]


def _event(series: Series, switch: Switch, doubt: str | None = None) -> tuple[object, ...]:
    """Return a row of the stored table."""
    topic, before, row, end, appears, earliest, latest, confidence = switch
    doubt = doubt or caveat(switch, series.evidence, series.keys, series.closed)
    documents = series.evidence.hits[slice(row, end) if appears else slice(before, row), topic]
    key, *ends = series.keys[[row, earliest, latest]].tolist()
    confidence = round(confidence, 3)
    firm = confidence >= ACTIVITY.firm and not doubt
    return key, topic, confidence, *ends, round(documents.sum()), doubt, series.group[row], firm
