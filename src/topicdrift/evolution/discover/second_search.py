"""Seek topics again, as sparse factors, where cones are likely to have missed some.

Cones need each topic to lead some passages, and to stand out in the spectrum. The topics that they
miss leave their shares to the others, whose trends then come out too large. Two things show it:

- Words keep little company. Then there are either no topics, or many in every passage.
- Rare words repeat more often than the topics explain, as a missed topic's words only seem rare.
  Bursts differ from that: they raise a word's repeats the more, the rarer it is. The factors must
  then explain the repeats.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from topicdrift.evolution.discover.consensus import agreed
from topicdrift.evolution.discover.runs import ComparisonSample, Run, factor_run, fit_runs
from topicdrift.evolution.discover.starts import Start
from topicdrift.evolution.infer.bursts import burstiness
from topicdrift.evolution.infer.shares import read_counts, weak_prior
from topicdrift.evolution.infer.signatures import strata
from topicdrift.evolution.matrices import sum_rows
from topicdrift.evolution.plan.sampling import StoredSample
from topicdrift.evolution.tasks import Tasks
from topicdrift.evolution.tuning import DISCOVER


@dataclass(frozen=True)
class SecondSearch:
    """Runs from sparse factors. Their topics are near the limit of what the sample shows."""

    whole: Run  # on the whole sample; held-out passages have borne its topics out
    runs: list[Run]  # on parts of it, which only measure those topics' stability


def second_search(
    sample: StoredSample,
    compared: ComparisonSample,
    found: np.ndarray,
    runs: Sequence[Run],
    start: Start,
    tasks: Tasks,
) -> SecondSearch | None:
    """Return None unless sparse factors give more topics than `runs` gave the table `found`."""
    # Rows beyond the words hold vectors, which factors would not use.
    if start.local_model is not None or found.shape[0] > compared.n_words:
        return None
    n_found = found.shape[1] - 1 if start.hidden else agreed(compared.loadings(found), runs).sum()
    # A lone run agrees with itself, so its topics lose a tie.
    least = int(n_found) + (len(runs) > 1)
    if least > (start.n_topics or np.inf):
        return None
    if start.hidden and not _seem_missed(*_repeats(compared, found)):
        return None
    if not (whole := factor_run(sample, start.n_topics, least, tasks)):
        return None
    table = whole.counts.toarray()
    if start.hidden and _repeats(compared, table)[1] > DISCOVER.explained:
        return None
    # A topic whose words are soon replaced gives a factor for each era, but no more at one time.
    n_added = table.shape[1] - found.shape[1]
    if n_added > 0 and (
        _n_concurrent(compared, table) - _n_concurrent(compared, found) < n_added / 2
    ):
        return None
    if len(runs) == 1:
        return SecondSearch(whole, [whole])
    again = replace(start, n_factors=len(whole.loadings))
    return SecondSearch(whole, fit_runs(sample, len(runs), again, tasks))


def _seem_missed(rarest: float, rare: float, common: float) -> bool:
    independent = rarest < DISCOVER.bursty * rare and common > DISCOVER.avoided
    return independent and rare > DISCOVER.unexplained


def _n_concurrent(compared: ComparisonSample, table: np.ndarray) -> float:
    """Return the topics present at one time: one with an even share in half of it counts ½."""
    sizes = np.bincount(stratum := strata(compared.period))
    means = sum_rows(compared.shares(table), stratum, len(sizes)) / sizes[:, None]
    return float((np.square(sizes @ means) / (sizes @ np.square(means))).sum() / sizes.sum())


def _repeats(compared: ComparisonSample, table: np.ndarray) -> list[float]:
    """Return the `burstiness` of the rarest words, of rare ones and of common ones."""
    passages, inferencer = compared.passages[: DISCOVER.repeat_passages], compared.inferencer(table)
    counts = read_counts(passages, None, inferencer, weak_prior(inferencer))
    return burstiness(passages, counts, inferencer, *DISCOVER.repeat_bands)
