"""`score_links`: hide some links, fit each model to the rest, and see which finds them."""

import inspect
import logging
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from sklearn.base import clone

from topicdrift.corpus.time.calendar import Calendar
from topicdrift.graph.blocks.block_model import BlockModel
from topicdrift.graph.blocks.linked_model import LinkedDocuments
from topicdrift.graph.blocks.mixed_model import MixedMembership
from topicdrift.graph.blocks.sparse_model import SparseBlockModel
from topicdrift.graph.blocks.through_time import CommunityEvolution, period_networks
from topicdrift.graph.ergm.estimator import ERGM
from topicdrift.graph.estimator import PredictsLinks
from topicdrift.graph.exchangeable.estimator import ExchangeableGraph
from topicdrift.graph.latent.estimator import LatentSpace
from topicdrift.graph.links.holdout import Holdout, adamic_adar, auc, density, hold_out, log_loss
from topicdrift.graph.network import Network, edge_notices
from topicdrift.graph.p1.estimator import P1
from topicdrift.graph.partitions.spectral import one_thread
from topicdrift.graph.readers.inputs import read_dated_edges, read_edges
from topicdrift.graph.readers.node_table import read_with_nodes
from topicdrift.graph.readers.options import Options
from topicdrift.runtime.errors import TopicdriftError, check_positive
from topicdrift.runtime.forks import needs_polars
from topicdrift.runtime.progress import notice, printable, progress
from topicdrift.runtime.seeds import generator, root_seed
from topicdrift.runtime.tasks import thread_count

_SCORES = ["auc", "auc_error", "log_loss", "log_loss_error"]
_SCHEMA = {"model": pl.String, **dict.fromkeys(_SCORES, pl.Float64), "note": pl.String}
_FEW_HIDDEN = 30


@dataclass(frozen=True)
class Training:
    """All that a model may learn from."""

    network: Network
    documents: Mapping[str, Any]  # keywords of `LinkedDocuments.fit`, or none
    attributes: Mapping[str, Any]  # likewise of `ERGM.fit`
    calendar: Calendar | None
    periods: Mapping[int, Network]  # in order; the latest is `network`
    given: Any  # the user's graph, of which only the nodes may be read

    def fit(self, model: Any) -> PredictsLinks:
        """Fit a clone, and leave the model as it is."""
        model = clone(model)
        if isinstance(model, CommunityEvolution):
            if self.calendar is None:
                raise TopicdriftError("It needs the edges' time (--time).")
            return model._fit_periods(self.calendar, self.periods)
        if isinstance(model, LinkedDocuments):
            if not self.documents:
                raise TopicdriftError("It needs the nodes' documents, as words (--words).")
            return model.fit(self.network, **self.documents)
        if isinstance(model, ERGM):
            return model.fit(self._attributed(), directed=self.network.directed, **self.attributes)
        return model.fit(self.network)

    def _attributed(self) -> Any:
        """A networkx graph carries its nodes' attributes, so the training graph must be one too."""
        if not hasattr(self.given, "is_multigraph"):
            return self.network
        import networkx as nx

        graph = nx.DiGraph() if self.network.directed else nx.Graph()
        graph.add_nodes_from(self.given.nodes(data=True))
        nodes, ends = self.network.nodes, self.network.adjacency.nonzero()
        graph.add_edges_from((nodes[i], nodes[j]) for i, j in zip(*ends, strict=True))
        return graph


@needs_polars
def score_links(
    graph: Any,
    models: Any = None,
    *,
    share: float = 0.1,
    words: Any = None,
    text: str | list[str] | None = None,
    language: str = "en",
    nodes: Any = None,
    id: Any = None,
    time: Any = None,
    date_format: str | None = None,
    directed: bool | None = None,
    source: str | int | None = None,
    target: str | int | None = None,
    weight: str | int | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    random_state: Any = 0,
    n_jobs: int | None = -1,
) -> pl.DataFrame:
    """Score graph models on links that are held out of their fits.

    Parameters
    ----------
    graph : matrix, networkx graph, data frame, list of tuples, path or mapping
        As in `BlockModel.fit` or, with times, `CommunityEvolution.fit`.
    models : estimator, list of estimators, or dict of them by name, optional
        Clones of these are fitted. By default, all that apply but `ERGM`, whose terms are yours.
    share : float, default 0.1
        The share of the linked pairs of nodes to hold out, at most 0.5.
    words, text, language : optional
        The nodes' documents, as in `LinkedDocuments.fit`.
    nodes : data frame or path, optional
        The nodes' attributes, as in `ERGM.fit`. Nodes that only it names are isolates for all.
    id : str, optional
        The column that names the node, in `words` and in `nodes`.
    time, date_format : optional
        As in `CommunityEvolution.fit`. Links are then held out of the latest period, which is all
        that the other models see.
    directed, source, target, weight, header, encoding : optional
        How to read the graph, as in `BlockModel.fit`.
    random_state : int, default 0
        The seed of what is held out, and of the default models.
    n_jobs : int, default -1
        Threads for the default models. The result does not depend on it.

    Returns
    -------
    polars.DataFrame
        A row for each model and for the baselines Adamic-Adar and Chance, the highest AUC first:
        model, auc, auc_error, log_loss, log_loss_error and note. A model that refuses the graph
        has no scores, and its reason as the note.

    Notes
    -----
    The AUC is the probability that a held-out link is ranked above a non-link, and its error is
    DeLong's. The log loss is the mean of −log p(what is observed) over the held-out pairs.

    References
    ----------
    - DeLong, DeLong and Clarke-Pearson (1988). Comparing the areas under two or more correlated
      receiver operating characteristic curves: a nonparametric approach. Biometrics 44.
    - Adamic and Adar (2003). Friends and neighbors on the Web. Social Networks 25.

    Examples
    --------
    >>> import networkx as nx
    >>> from topicdrift.graph import BlockModel, score_links
    >>> graph = nx.planted_partition_graph(3, 40, 0.3, 0.02, seed=0)
    >>> score_links(graph, BlockModel())["model"].to_list()
    ['BlockModel', 'Adamic-Adar', 'Chance']
    """
    if (share := check_positive("share (--share)", share)) > 0.5:
        raise TopicdriftError(f"share (--share) must be at most 0.5, not {share:g}.")
    seed, n_jobs = root_seed(random_state), thread_count(n_jobs)
    named = {} if models is None else _named_models(models)
    documents = {"words": words, "text": text, "id": id, "language": language}
    attributes = {"nodes": nodes, "id": id}
    dated = time is not None or isinstance(graph, Mapping)
    options = Options(directed, source, target, weight, time, header, encoding)
    reader = read_dated_edges if dated else read_edges
    if nodes is None:
        edges = reader(graph, options)
    else:
        edges, _ = read_with_nodes(graph, options, nodes, id, reader=reader)

    calendar = None
    periods: dict[int, Network] = {}
    if dated:
        calendar, periods = period_networks(edges, _shared_period(named.values()), date_format)
        network = periods[max(periods)]
        notice(f"Links are held out of the latest period, {calendar.label(max(periods))}.")
    else:
        network = edges.network()
        for message in edge_notices([network]):
            notice(message)
    held = hold_out(network, share, generator(seed, "held-out links"))
    if held.n_hidden < _FEW_HIDDEN:
        notice(f"Only {held.n_hidden} linked pairs are held out, so even the errors are rough.")
    if periods:
        periods[max(periods)] = held.training
    extras = {} if words is None else documents, {} if nodes is None else attributes
    training = Training(held.training, *extras, calendar, periods, graph)

    rows = _model_rows(named or default_models(training, seed, n_jobs), training, held)
    ranking = adamic_adar(held.training, held.sources, held.targets)
    rows.append(_row("Adamic-Adar", held, ranking, probabilities=False))
    rows.append(_row("Chance", held, np.full(len(ranking), density(held.training))))
    table = pl.DataFrame(rows, _SCHEMA)
    return table.sort("auc", descending=True, nulls_last=True, maintain_order=True)


def _model_rows(models: dict[str, Any], training: Training, held: Holdout) -> list[dict[str, Any]]:
    nodes, rows = held.training.nodes, []
    pairs = [(nodes[i], nodes[j]) for i, j in zip(held.sources, held.targets, strict=True)]
    # Hiding links isolates nodes and parts components, which says nothing of the user's graph.
    suppressed = held.training.notices()
    with progress("Fitting models", len(models)) as advance:
        for name, model in models.items():
            try:
                with _prefixed_notices(name, suppressed):
                    probabilities = training.fit(model).predict_links(pairs)
                if not np.isfinite(probabilities).all():
                    raise TopicdriftError("Its fit gave probabilities that are not numbers.")
                rows.append(_row(name, held, probabilities))
            except TopicdriftError as refusal:
                rows.append({"model": name, "note": str(refusal)})
            advance()
    return rows


def _row(
    name: str, held: Holdout, scores: np.ndarray, *, probabilities: bool = True
) -> dict[str, Any]:
    with one_thread():
        values = *auc(held, scores), *(log_loss(held, scores) if probabilities else (None, None))
    return {"model": name, **dict(zip(_SCORES, values, strict=True))}


def default_models(training: Training, seed: int, n_jobs: int | None) -> dict[str, Any]:
    """The models that apply to this graph and need no choice of the user's."""
    kinds: list[Any] = [BlockModel, MixedMembership, SparseBlockModel]
    kinds += [LinkedDocuments] * bool(training.documents)
    kinds += [CommunityEvolution] * (training.calendar is not None)
    if training.network.sides is None:
        kinds += [LatentSpace, ExchangeableGraph] + [P1] * training.network.directed
    settings = {"random_state": seed, "n_jobs": n_jobs}
    return {kind.__name__: configured(kind, settings) for kind in kinds}


def configured(kind: Any, settings: Mapping[str, Any]) -> Any:
    """An estimator with those of the settings that it has."""
    taken = inspect.signature(kind).parameters
    return kind(**{name: value for name, value in settings.items() if name in taken})


def _named_models(models: Any) -> dict[str, Any]:
    """Check the user's models. Unless a mapping names them, each is named as it was written."""
    if isinstance(models, str) or not isinstance(models, Iterable):
        models = [models]
    listed = list(models.values() if isinstance(models, Mapping) else models)
    if not listed:
        raise TopicdriftError("models is empty. Leave it out to score all that apply.")
    for model in listed:
        if not isinstance(model, PredictsLinks):
            raise TopicdriftError(
                f"models must be estimators of topicdrift.graph, such as BlockModel(), "
                f"not {model!r:.80}."
            )
    written = (" ".join(repr(model).split()).removesuffix("()") for model in listed)
    names = map(str, models) if isinstance(models, Mapping) else written
    named: dict[str, Any] = {}
    for place, (name, model) in enumerate(zip(names, listed, strict=True), 1):
        named[f"{name} #{place}" if name in named else name] = model
    return named


def _shared_period(models: Iterable[Any]) -> str | float:
    """All must be scored on one latest period."""
    periods = [model.period for model in models if isinstance(model, CommunityEvolution)]
    if any(period != periods[0] for period in periods[1:]):
        raise TopicdriftError(
            "Models with different periods would be scored on different links. Give them one."
        )
    return periods[0] if periods else "auto"


@contextmanager
def _prefixed_notices(name: str, suppressed: Collection[str]) -> Iterator[None]:
    """Put the model's name before this thread's notices, and drop those that are `suppressed`."""
    thread, log = threading.get_ident(), logging.getLogger("topicdrift")

    def relabel(record: logging.LogRecord) -> bool:
        if record.thread != thread:
            return True
        message = record.getMessage()
        record.msg, record.args = printable(f"{name}: {message}"), ()
        return message not in suppressed

    log.addFilter(relabel)
    try:
        yield
    finally:
        log.removeFilter(relabel)
