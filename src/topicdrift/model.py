"""The public estimator, `TopicEvolution`, and `load`."""

from collections.abc import Iterable
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from topicdrift.analysis.curating import Curating
from topicdrift.analysis.findings.advice import advice
from topicdrift.analysis.findings.news import announce_keywords, announce_withdrawals
from topicdrift.analysis.findings.summary import with_overview
from topicdrift.corpus.readers.source import Source
from topicdrift.corpus.stored.reading import Reading, Tokenizer
from topicdrift.evolution.infer.new_documents import assign
from topicdrift.evolution.stored.arguments import announce_unused, check_local_model, check_target
from topicdrift.evolution.stored.curated import as_curated
from topicdrift.evolution.stored.fitted import Fitted, Mixtures
from topicdrift.evolution.stored.formats import open_snapshot
from topicdrift.evolution.stored.metadata import KIND
from topicdrift.evolution.stored.settings import LOCAL_MODELS, Settings, local_model_name
from topicdrift.fitting import Fitting
from topicdrift.report.display import Display
from topicdrift.runtime.errors import NotFittedError
from topicdrift.runtime.estimators import in_turn, takes_data_by_name
from topicdrift.runtime.forks import ForkError
from topicdrift.runtime.progress import notice
from topicdrift.runtime.seeds import root_seed
from topicdrift.static.saving import load_estimator
from topicdrift.store.folder import check_writable, commit
from topicdrift.store.snapshot import Snapshot


@takes_data_by_name
class TopicEvolution(Curating, Display, TransformerMixin, BaseEstimator):
    """Find the topics in dated documents, and follow them through time and across groups.

    Parameters
    ----------
    n_topics : int, optional
        The number of topics that `fit` returns, at most 2,000. By default it is learned. An update
        may add more.
    period : str or float, default "auto"
        "day", "week", "month", "quarter", "year", "decade", or a width for numeric times.
    preset : {"auto", "paper"}, default "auto"
        "paper" is the method exactly as Yurochkin et al. (2019) published it. It is one run, and
        takes no keywords.
    random_state : int, default 0
        The seed. One seed gives one result, whatever `n_jobs` or `executor`.
    n_jobs : int, default -1
        The number of threads; -1 is every core.
    executor : concurrent.futures.Executor, optional
        Runs the work in place of threads, as a Dask client's does. Clones share it, and a pickle
        leaves it out.
    language : str, default "en"
        A language's code, several joined by commas, or "none". Like the next three, it is stored,
        so later text is read the same way.
    stop_words : list of str or path, optional
        Words to drop besides the language's own.
    tokenizer : callable, optional
        A function from a text to its words. Only its name is stored.
    stem : bool, default False
        Whether to count the forms of a word as one.
    excerpts : bool, default True
        Whether to store any text: the opening of each document, and passages for `quotes`.
    local_model : str or estimator, optional
        What starts each run's topics in place of CoSAC: "lda", "variational", "mixture",
        or an estimator whose `fit(counts)` sets `components_`.
    lookahead : bool, default True
        With False, nothing that is said of a period depends on later documents.
    tau0, tau1, gamma0 : float, optional
        The matcher's concentrations and its rate of new topics. By default, the preset's. A τ
        lies between 1e-30 and 1e30.
    runs : int, optional
        How many runs, each with its own seed and sample, must agree on the topics. The default is
        5, and the most 100. One run is fastest, but its topics are less sure to recur and have no
        `stability`.
    keywords : dict or path, optional
        Topics to look for, as in `{"landmines": ["mines", "demining"]}`. Each takes its name as its
        label, and `n_topics` counts them. A subject that is not there gets a notice, and no topic.
    keep_boilerplate : bool, default False
        Whether to read placeholders such as "[deleted]", copyright lines and cut-off links as text.
    stories : bool, default True
        Whether to find the small, specific matters beneath the topics too. See `stories`.
    embeddings : str, path or object, optional
        A sentence-transformers model by name or folder, or any object whose `encode` takes a list
        of texts and returns their vectors. Topics and stories then follow meaning as well as
        words. A name needs the `embed` extra, and is downloaded on first use.

    Examples
    --------
    The methods' examples go on from this one.

    >>> import topicdrift as td
    >>> texts = ["tax budget deficit debt", "wheat farm soil crop", "school pupil exam book"] * 40
    >>> years = [2020] * 60 + [2021] * 60
    >>> parties = ["Left", "Right"] * 60
    >>> model = td.TopicEvolution(period="year").fit(texts, time=years, group=parties)
    >>> model.periods_
    ['2020', '2021']
    """

    # scikit-learn's metadata routing is to withhold these keywords until they are requested. Its
    # default is an error whenever another step of a pipeline is given one of the same name.
    __metadata_request__transform = {field.name: False for field in fields(Source) if field.kw_only}  # noqa: RUF012
    __metadata_request__fit = {field.name: False for field in fields(Source)[1:]}  # noqa: RUF012
    __metadata_request__partial_fit = __metadata_request__fit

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
        runs: int | None = None,
        keywords: Any = None,
        keep_boilerplate: bool = False,
        stories: bool = True,
        embeddings: Any = None,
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
        self.runs = runs
        self.keywords = keywords
        self.keep_boilerplate = keep_boilerplate
        self._stories = stories
        self.embeddings = embeddings

    # `stories` is a parameter and also a method, so the parameter is kept under another name.
    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__("_stories" if name == "stories" else name, value)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Give the parameters, as scikit-learn's estimators do.

        Parameters
        ----------
        deep : bool, default True
            Whether to add those of your own local model.

        Returns
        -------
        dict
            Each one's value, by name.

        Examples
        --------
        >>> model.get_params()["stories"]
        True
        """
        return dict(super().get_params(deep), stories=self._stories)

    @in_turn
    def fit(
        self,
        data: Any,
        y: Any = None,
        *,
        folder: str | Path | None = None,
        overwrite: bool = False,
        accept_far_dates: bool = False,
        text: str | list[str] | None = None,
        time: Any = None,
        group: Any = None,
        id: Any = None,
        keep: str | list[str] | None = None,
        dedupe: bool = False,
        vocabulary: Any = None,
        metadata: Any = None,
        encoding: str | None = None,
        date_format: str | None = None,
        delimiter: str | None = None,
        sheet: str | None = None,
        vectors: Any = None,
    ) -> Self:
        """Find the topics of `data`, and when each is active.

        Parameters
        ----------
        data : path, list of paths, data frame, list of texts or token lists, or count matrix
            The documents.
        y : array-like, optional
            Not used. It is there for scikit-learn's pipelines, and refuses dates.
        folder : path, optional
            Where to build and save the model. A fit that was stopped there resumes, unless it has
            your own tokenizer or local model.
        overwrite : bool, default False
            Whether to replace a model in `folder`.
        accept_far_dates : bool, default False
            Whether to take dates far beyond the rest, such as 2202, before which updates are late.
        text : str or list of str, optional
            The column of text, or several to join. By default, the one that holds prose.
        time : str or array-like, optional
            A column, or one value for each document. By default, the column that holds dates.
        group, id : str or array-like, optional
            A column, or one value for each document.
        keep : str or list of str, optional
            Further columns of the table, or of `metadata`, to store with the documents.
        dedupe : bool, default False
            Whether to count a repeated text once. Its other rows stay, as "duplicate".
        vocabulary : list of str or path, optional
            The words of a count matrix's columns, or a file with one a line.
        metadata : data frame or path, optional
            A table that describes a folder's files or a matrix's rows.
        encoding : str, optional
            That of the files. UTF-8, UTF-16 and Windows-1252 are recognised without it.
        date_format : str, optional
            "day-first", "month-first", "year-first", "buddhist", "excel", "unix", "number", or a
            `strptime` pattern.
        delimiter : str, optional
            What separates a text table's columns, if not a comma, semicolon, tab or bar.
        sheet : str, optional
            The sheet of a workbook to read.
        vectors : array-like or path, optional
            Your own embeddings, or a .npy file of them: a row for each row of `data`. They are
            compared by their cosines.

        Returns
        -------
        TopicEvolution
            This model, fitted.

        Examples
        --------
        >>> import polars as pl
        >>> pl.DataFrame({"speech": texts, "year": years}).write_csv("speeches.csv")
        >>> td.TopicEvolution().fit("speeches.csv", text="speech", time="year").periods_
        ['2020', '2021']
        """
        source = Source(
            data,
            keep,
            bool(dedupe),
            bool(accept_far_dates),
            text=text,
            time=time,
            group=group,
            id=id,
            vocabulary=vocabulary,
            metadata=metadata,
            encoding=encoding,
            date_format=date_format,
            delimiter=delimiter,
            sheet=sheet,
            vectors=vectors,
        )
        check_target(y, time)
        return self._fit(source, folder, overwrite)

    def _fit(self, source: Source, folder: str | Path | None, overwrite: bool) -> Self:
        named = {
            "seed": root_seed(self.random_state),
            "local_model": local_model_name(self.local_model),
        }
        settings = Settings(**self._arguments(Settings, named))
        fitting = self._fitting(source, Reading(**self._arguments(Reading, {})), settings)
        if folder is None:
            self._replace(fitting.in_memory(Snapshot()))
        else:
            check_writable(folder, overwrite)
            self._replace(fitting.in_folder(Snapshot(), folder, overwrite))
        self._fitted_with = self.get_params(deep=False)
        announce_keywords(self._fitted, None, self.tokenizer)
        if doubt := advice(self._fitted):
            notice(doubt)
        return self

    @in_turn
    def partial_fit(
        self,
        data: Any,
        y: Any = None,
        *,
        folder: str | Path | None = None,
        accept_far_dates: bool = False,
        text: str | list[str] | None = None,
        time: Any = None,
        group: Any = None,
        id: Any = None,
        keep: str | list[str] | None = None,
        dedupe: bool = False,
        vocabulary: Any = None,
        metadata: Any = None,
        encoding: str | None = None,
        date_format: str | None = None,
        delimiter: str | None = None,
        sheet: str | None = None,
        vectors: Any = None,
    ) -> Self:
        """Add documents. Topics keep their ids, and closed periods their words and events.

        A notice names any provisional event that is withdrawn. The stored settings apply. A model
        that is not yet fitted is fitted.

        Parameters
        ----------
        data : path, list of paths, data frame, list of texts or token lists, or count matrix
            The new documents.
        y : array-like, optional
            Not used.
        folder : path, optional
            Where this model is saved, to update it in place.
        accept_far_dates : bool, default False
            Whether to take dates far beyond the rest, which close all earlier periods.
        text, time, group, id : str or array-like, optional
            As in `fit`. Columns default to the model's.
        keep : str or list of str, optional
            Columns to store besides those that the model keeps. If it is given, even as [], the
            model's may be missing from `data`, and are then null in the new rows.
        dedupe : bool, default False
            As in `fit`. A model that has counted repeated texts once goes on doing so.
        vocabulary, metadata : path, list or data frame, optional
            As in `fit`.
        encoding, date_format, delimiter, sheet : str, optional
            As in `fit`.
        vectors : array-like or path, optional
            As in `fit`. A model that was fitted with them and no encoder needs them here too.

        Returns
        -------
        TopicEvolution
            This model, updated.

        Examples
        --------
        >>> later = ["tax debt budget", "solar wind carbon climate"] * 30
        >>> model.partial_fit(later, time=[2022] * 60, group=["Left"] * 60).periods_
        ['2020', '2021', '2022']
        """
        source = Source(
            data,
            keep,
            bool(dedupe),
            bool(accept_far_dates),
            text=text,
            time=time,
            group=group,
            id=id,
            vocabulary=vocabulary,
            metadata=metadata,
            encoding=encoding,
            date_format=date_format,
            delimiter=delimiter,
            sheet=sheet,
            vectors=vectors,
        )
        check_target(y, time)
        if not self.__sklearn_is_fitted__():
            return self._fit(source, folder, overwrite=False)
        before, base = self._fitted, self._fitted.snapshot
        check_local_model(before.settings.local_model, self.local_model)
        announce_unused(self._fitted_with, self.get_params(deep=False))
        reading = before.catalog.reading(self.tokenizer, self.embeddings)
        fitting = self._fitting(source, reading, before.settings)
        if folder is None:
            self._replace(fitting.in_memory(base))
        else:
            self._replace(fitting.in_folder(base, folder, overwrite=False))
        announce_withdrawals(before, self._fitted)
        announce_keywords(self._fitted, before, self.tokenizer)
        return self

    def transform(
        self,
        data: Any,
        *,
        text: str | list[str] | None = None,
        time: Any = None,
        group: Any = None,
        id: Any = None,
        vocabulary: Any = None,
        metadata: Any = None,
        encoding: str | None = None,
        date_format: str | None = None,
        delimiter: str | None = None,
        sheet: str | None = None,
        vectors: Any = None,
    ) -> np.ndarray:
        """Give each document its mixture of the topics, leaving the model as it is.

        Parameters
        ----------
        data : path, list of paths, data frame, list of texts or token lists, or count matrix
            The documents. One without a time gets the latest period.
        text, time, group, id : str or array-like, optional
            As in `fit`. Columns default to the model's.
        vocabulary, metadata : path, list or data frame, optional
            As in `fit`.
        encoding, date_format, delimiter, sheet : str, optional
            As in `fit`.
        vectors : array-like or path, optional
            As in `fit`. A model that was fitted with them and no encoder needs them here too.

        Returns
        -------
        ndarray of shape (rows, topics)
            Rows sum to 1. A row that cannot be used is all NaN. Columns are ids, hidden or not.

        Examples
        --------
        >>> mixtures = model.transform(["a tax on wheat", "unknown words"])
        >>> mixtures.sum(axis=1).round(2).tolist()
        [1.0, nan]
        """
        source = Source(
            data,
            text=text,
            time=time,
            group=group,
            id=id,
            vocabulary=vocabulary,
            metadata=metadata,
            encoding=encoding,
            date_format=date_format,
            delimiter=delimiter,
            sheet=sheet,
            vectors=vectors,
        )
        fitted = self._fitted
        assigned = assign(
            fitted,
            source,
            tokenizer=self.tokenizer,
            embeddings=self.embeddings,
            n_jobs=self.n_jobs,
            executor=self.executor,
        )
        return _dense(assigned.mixtures(), assigned.catalog.n_rows, fitted.n_topics)

    def fit_transform(self, data: Any, y: Any = None, **options: Any) -> np.ndarray:
        """Find the topics of `data`, and give each of its documents its mixture of them.

        Parameters
        ----------
        data : path, list of paths, data frame, list of texts or token lists, or count matrix
            The documents. They are read once.
        y : array-like, optional
            Not used.
        **options
            As for `fit`.

        Returns
        -------
        ndarray of shape (rows, topics)
            As from `transform`, with a row for each row of `documents`.

        Examples
        --------
        >>> td.TopicEvolution().fit_transform(texts, time=years).shape
        (120, 3)
        """
        fitted = self.fit(data, y, **options)._fitted
        mixtures = _dense(fitted.mixtures(), fitted.catalog.n_rows, fitted.n_topics)
        copies, originals = fitted.catalog.copies().to_numpy().T
        mixtures[copies] = mixtures[originals]
        return mixtures

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the columns of `transform`, which lets `set_output` give a data frame.

        Parameters
        ----------
        input_features : array-like, optional
            Not used.

        Returns
        -------
        ndarray of str
            One name for every id, as in `documents(mixtures=True)`.

        Examples
        --------
        >>> model.get_feature_names_out().tolist()
        ['topic_0', 'topic_1', 'topic_2']
        """
        return np.array([f"topic_{topic}" for topic in range(self._fitted.n_topics)], object)

    @in_turn
    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write the model to a folder, which `topicdrift.load` opens.

        Parameters
        ----------
        folder : path
            Where to write it.
        overwrite : bool, default False
            Whether to replace a model other than the one this was loaded from or saved as.

        Examples
        --------
        >>> model.save("model")
        """
        snapshot = self._fitted.snapshot
        with suppress(ForkError):  # Saving itself needs no polars.
            snapshot = with_overview(self._fitted)
        self._replace(commit(snapshot, folder, overwrite=overwrite))

    def __sklearn_is_fitted__(self) -> bool:
        return "_state" in vars(self)

    @property
    def _fitted(self) -> Fitted:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("This model is not fitted yet. Call fit, or load a saved model.")
        return self._state

    def _replace(self, snapshot: Snapshot) -> Self:
        self._state = as_curated(snapshot)
        return self

    def _arguments(self, record: Any, named: dict[str, Any]) -> dict[str, Any]:
        names = [field.name for field in fields(record) if field.name not in named]
        given = self.get_params(deep=False)
        return {name: given[name] for name in names} | named

    def _fitting(self, source: Source, reading: Reading, settings: Settings) -> Fitting:
        return Fitting(source, reading, settings, self.local_model, self.n_jobs, self.executor)


def _dense(parts: Iterable[Mixtures], n_rows: int, n_topics: int) -> np.ndarray:
    mixtures = np.full((n_rows, n_topics), np.nan)
    for part in parts:
        shares = part.shares.toarray().astype(np.float64)
        mixtures[part.rows] = shares / shares.sum(axis=1, keepdims=True)
    return mixtures


def load(
    folder: str | Path,
    *,
    tokenizer: Tokenizer | None = None,
    local_model: Any = None,
    embeddings: Any = None,
) -> Any:
    """Open a saved model.

    Parameters
    ----------
    folder : path
        Where it was saved. A `TopicEvolution` reads its parts on demand, so keep the folder.
    tokenizer : callable, optional
        Your own tokenizer again, to read more text: a model stores no code.
    local_model : estimator, optional
        Your own local model again, to update.
    embeddings : str, path or object, optional
        Your own encoder again, or the new place of one that has moved, to read more text.

    Returns
    -------
    TopicEvolution, LDA, MultinomialMixture or CoSAC
        The fitted model.

    Examples
    --------
    >>> import topicdrift as td
    >>> texts = ["tax budget deficit debt", "wheat farm soil crop"] * 30
    >>> td.TopicEvolution().fit(texts, time=[2020] * 60).save("model")
    >>> td.load("model").periods_
    ['2020']
    """
    snapshot = open_snapshot(folder)
    if snapshot.meta.get("kind") != KIND:
        return load_estimator(snapshot)
    fitted = Fitted(snapshot)
    settings = asdict(fitted.settings)
    name = settings.pop("local_model")
    if local_model is None and name in LOCAL_MODELS:
        local_model = name
    reading = vars(fitted.catalog.reading(tokenizer, embeddings))
    seed = settings.pop("seed")
    model = TopicEvolution(**settings, **reading, random_state=seed, local_model=local_model)
    model._fitted_with = model.get_params(deep=False)
    return model._replace(snapshot)
