"""TopicEvolution: the front that users call."""

from concurrent.futures import Executor
from dataclasses import fields
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from topicdrift.analysis.results import Results
from topicdrift.analysis.words.labels import pin_labels
from topicdrift.corpus.readers.source import Source
from topicdrift.corpus.stored.reading import Reading, Tokenizer
from topicdrift.evolution.batch import Fitting
from topicdrift.evolution.infer.new_documents import assign
from topicdrift.evolution.stored import part_names
from topicdrift.evolution.stored.fitted import Fitted
from topicdrift.evolution.stored.settings import LOCAL_MODELS, Settings, local_model_name
from topicdrift.report.display import Display
from topicdrift.runtime.errors import NotFittedError, TopicdriftError
from topicdrift.runtime.seeds import root_seed
from topicdrift.static.saving import load_estimator
from topicdrift.store.folder import check_writable, commit, open_folder
from topicdrift.store.snapshot import Snapshot


class TopicEvolution(Results, Display, BaseEstimator):
    """Find the topics in dated documents, and follow them through time and across groups.

    Parameters
    ----------
    n_topics
        The number of topics that `fit` returns. None learns it. An update may add more.
    period
        "auto", "day", "week", "month", "quarter", "year", "decade", or a width for numeric times.
    preset
        "auto", or "paper" for the method exactly as Yurochkin et al. (2019) published it.
    random_state
        The seed. One seed gives one result, whatever `n_jobs` or `executor`.
    n_jobs, executor
        The number of threads (-1: every core), or an executor such as a Dask client's.
    language, stop_words, tokenizer, stem
        How text becomes words. These are stored, so later text is read the same way.
    excerpts
        Whether to store the opening of each document.
    local_model
        What finds the topics of one cell in place of CoSAC: "lda", "variational", "mixture", or
        an estimator whose `fit(counts)` sets `components_`.
    lookahead
        With False, nothing that is said of a period depends on later documents.
    tau0, tau1, gamma0
        The matcher's concentrations and its rate of new topics. None takes the preset's.
    """

    def __init__(
        self,
        n_topics: int | None = None,
        *,
        period: str | float = "auto",
        preset: str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = -1,
        executor: Executor | None = None,
        language: str | None = "en",
        stop_words: Any = None,
        tokenizer: Tokenizer | None = None,
        stem: bool = False,
        excerpts: bool = True,
        local_model: Any = None,
        lookahead: bool = True,
        tau0: float | None = None,
        tau1: float | None = None,
        gamma0: float | None = None,
    ) -> None:
        self.n_topics = n_topics
        self.period = period
        self.preset = preset
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.executor = executor
        self.language = language
        self.stop_words = stop_words
        self.tokenizer = tokenizer
        self.stem = stem
        self.excerpts = excerpts
        self.local_model = local_model
        self.lookahead = lookahead
        self.tau0 = tau0
        self.tau1 = tau1
        self.gamma0 = gamma0

    def fit(
        self,
        data: Any,
        y: None = None,
        *,
        folder: str | Path | None = None,
        overwrite: bool = False,
        **source: Any,
    ) -> Self:
        """Fit files, a data frame, texts, token lists or a count matrix.

        `text`, `time`, `group` and `id` name columns; the last three may instead hold one value per
        document. `vocabulary` names a count matrix's columns. Files also take `metadata`,
        `encoding`, `date_format`, `delimiter` and `sheet`.

        With `folder`, the model is built and saved there, and a fit that was stopped resumes.
        """
        if y is not None:
            raise TopicdriftError("Pass times and groups by name, as in fit(data, time=years).")
        named = {
            "seed": root_seed(self.random_state),
            "local_model": local_model_name(self.local_model),
        }
        settings = Settings(**self._arguments(Settings, named))
        fitting = self._fitting(
            Source.of(data, source), Reading(**self._arguments(Reading, {})), settings
        )
        if folder is None:
            return self._replace(fitting.in_memory(Snapshot()))
        check_writable(folder, overwrite)
        return self._replace(fitting.in_folder(Snapshot(), folder, overwrite))

    def partial_fit(
        self, data: Any, y: None = None, *, folder: str | Path | None = None, **source: Any
    ) -> Self:
        """Add documents. Topics keep their ids, and closed periods their words and events.

        The input is given as to `fit`; columns and settings default to the model's. With `folder`,
        the model saved there is updated in place.
        """
        if y is not None or not self.__sklearn_is_fitted__():
            return self.fit(data, y, folder=folder, **source)
        base = self._fitted.snapshot
        settings = Settings(**base.meta["settings"])
        name = settings.local_model
        if name not in (None, *LOCAL_MODELS) and self.local_model is None:
            raise TopicdriftError(
                f"This model was fitted with its own local model, {name}, which is not stored. "
                "Pass it again, as in topicdrift.load(folder, local_model=...)."
            )
        given = local_model_name(self.local_model)
        # A user's own class may have moved to another module, so its name is not compared.
        if given != name and {given, name} & {None, *LOCAL_MODELS}:
            raise TopicdriftError(
                f"This model was fitted with local_model={name!r}; an update cannot use {given!r}."
            )
        reading = self._fitted.catalog.reading(self.tokenizer)
        fitting = self._fitting(Source.of(data, source), reading, settings)
        if folder is None:
            return self._replace(fitting.in_memory(base))
        return self._replace(fitting.in_folder(base, folder, overwrite=False))

    def transform(self, data: Any, **source: Any) -> np.ndarray:
        """Return rows x topics: each document's mixture of the topics of its period.

        A document without a time gets the latest period. A row that cannot be used is all NaN.
        """
        fitted = self._fitted
        assigned = assign(
            fitted,
            Source.of(data, source),
            tokenizer=self.tokenizer,
            n_jobs=self.n_jobs,
            executor=self.executor,
        )
        mixtures = np.full((assigned.catalog.n_rows, fitted.n_topics), np.nan)
        for part in assigned.mixtures():
            shares = part.shares.toarray().astype(np.float64)
            mixtures[part.rows] = shares / shares.sum(axis=1, keepdims=True)
        return mixtures

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write the model to `folder`. Another model there is replaced only with `overwrite`."""
        self._replace(commit(self._fitted.snapshot, folder, overwrite=overwrite))

    def topic_word(self, period: str | int | None = None) -> np.ndarray:
        """Return topics x words in one of `periods_`, by default the latest. Rows sum to 1."""
        periods = self._fitted.periods
        if period is not None and str(period) not in periods:
            listed = periods if len(periods) <= 6 else [*periods[:3], "...", *periods[-2:]]
            raise TopicdriftError(f"There is no period {period!r}; there are {', '.join(listed)}.")
        return self._fitted.topic_word(
            periods.index(periods[-1] if period is None else str(period))
        )

    @property
    def periods_(self) -> list[str]:
        """The labels of the periods that have documents, in order."""
        return list(self._fitted.periods)

    @property
    def vocabulary_(self) -> list[str]:
        """The words, in the order of `topic_word`'s columns."""
        return list(self._fitted.catalog.vocabulary)

    @property
    def active_(self) -> np.ndarray:
        """Periods x topics: whether the topic is present."""
        return self._fitted.active.copy()

    def __sklearn_is_fitted__(self) -> bool:
        return "_state" in vars(self)

    @property
    def _fitted(self) -> Fitted:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("This model is not fitted yet. Call fit, or load a saved model.")
        return self._state

    def _replace(self, snapshot: Snapshot) -> Self:
        self._state = Fitted(snapshot)
        return self

    def _arguments(self, record: Any, named: dict[str, Any]) -> dict[str, Any]:
        names = [field.name for field in fields(record) if field.name not in named]
        return {name: getattr(self, name) for name in names} | named

    def _fitting(self, source: Source, reading: Reading, settings: Settings) -> Fitting:
        running = self.local_model, self.n_jobs, self.executor
        return Fitting(source, reading, settings, *running, lambda done: pin_labels(Fitted(done)))


def load(folder: str | Path, *, tokenizer: Tokenizer | None = None, local_model: Any = None) -> Any:
    """Open a saved model. A user's own tokenizer or local model is passed again."""
    snapshot = open_folder(folder)
    if snapshot.meta.get("kind") != part_names.KIND:
        return load_estimator(snapshot)
    settings = dict(snapshot.meta["settings"])
    name = settings.pop("local_model")
    if local_model is None and name in LOCAL_MODELS:
        local_model = name
    reading = vars(Fitted(snapshot).catalog.reading(tokenizer))
    seed = settings.pop("seed")
    model = TopicEvolution(**settings, **reading, random_state=seed, local_model=local_model)
    return model._replace(snapshot)
