"""Infer where the parts are present, by the chain that the model learned for its topics."""

import numpy as np
import polars as pl
from scipy import sparse

from topicdrift.evolution.activity.hidden_chain import Chain
from topicdrift.evolution.activity.judging import judge
from topicdrift.evolution.infer.parts import Divider
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.evidence import COUNTS, Evidence
from topicdrift.evolution.stored.fitted import Fitted
from topicdrift.evolution.stored.ledger import Ledger
from topicdrift.evolution.stored.replicates import read_replicates
from topicdrift.evolution.stored.timeline import Timeline


def judge_parts(
    fitted: Fitted,
    divider: Divider,
    line: Timeline,
    cells: dict[str, np.ndarray],
    since: np.ndarray,
    parts: np.ndarray,
    n_closed: int,
) -> pl.DataFrame:
    """Set the states of `parts` after the first `n_closed` periods, in `line` and in `cells`.

    Returns their events there. Those arrays and `since` go by id, and `fitted` is as it was fitted.
    """
    # All parts of a split are read together, as a run's version of one is a blend of them. A last
    # column stands for the rest of the corpus, so that no part has to be present.
    columns = [part for split in divider.splits for part in split.parts]
    rows = cells["judged"] | (not fitted.catalog.groups)

    def narrowed(values: np.ndarray, rest: np.ndarray) -> np.ndarray:
        return np.column_stack([values[:, columns], rest])

    size = line.weights.max(axis=1)
    evidence = Evidence(*(narrowed(values, size) for values in vars(line.evidence).values()))
    of_parts = cells | {name: narrowed(cells[name], cells["weights"]) for name in COUNTS}
    of_parts["active"] = narrowed(cells["active"], cells["judged"])
    of_parts = {name: values[rows] for name, values in of_parts.items()}
    ledger = Ledger(line.keys, n_closed, evidence, of_parts, bool(fitted.catalog.groups))
    closed = narrowed(line.active, np.ones(len(size), bool))[:n_closed]
    learned, first_keys = fitted.record.learned.activity, np.append(since[columns], line.keys[0])
    if fitted.record.measured_alike:
        first_keys[:] = line.keys[0]
    chain = Chain(**learned) if learned else None
    judged = judge(ledger, closed, first_keys, _replicates(fitted, divider), chain)

    places = np.searchsorted(columns, parts)
    line.active[n_closed:, parts] = judged.active[n_closed:, places]
    cells["active"][np.ix_(rows, parts)] = judged.cells["active"][:, places]
    assert judged.events is not None
    events = judged.events.filter(pl.col("topic").is_in(places))
    return events.with_columns(topic=pl.Series(columns).gather(events["topic"]))


def _replicates(fitted: Fitted, divider: Divider) -> list[sparse.csr_matrix]:
    """Each run's version of all parts, and of the rest."""
    path = fitted.snapshot.path
    by_split = [
        read_replicates(path(part_names.split_replicates(split.parts[0])))
        for split in divider.splits
    ]
    return [sparse.block_diag([*run, [[1.0]]], format="csr") for run in zip(*by_split, strict=True)]
