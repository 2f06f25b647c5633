"""The methods of a fitted `TopicEvolution`: tables, scores and studies."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

from topicdrift.analysis.findings.documents import chosen_rows, with_texts
from topicdrift.analysis.findings.quotes import quotes
from topicdrift.analysis.tables import frames, stories
from topicdrift.analysis.tables.events import labelled_events
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.estimators import SharesExecutor
from topicdrift.runtime.forks import needs_polars

if TYPE_CHECKING:
    from pathlib import Path

    import numpy as np
    import polars as pl

    from topicdrift.analysis.studies.changes import Window
    from topicdrift.evolution.stored.fitted import Fitted


class Results(SharesExecutor):
    """The methods of `TopicEvolution` that read a fitted model."""

    if TYPE_CHECKING:
        tokenizer: Any
        n_jobs: int | None

        @property
        def _fitted(self) -> Fitted: ...

        def _draw_frequency(self, path: Path, table: pl.DataFrame) -> None: ...

        def _draw_effects(
            self, path: Path, table: pl.DataFrame, formula: str, cluster: str | None, whole: bool
        ) -> None: ...

        def _draw_changes(self, path: Path, table: pl.DataFrame, *windows: Window) -> None: ...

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
        """Periods x topic ids: whether the topic is present.

        `events` lists its changes. A hidden topic is never present.
        """
        return self._fitted.active.copy()

    @needs_polars
    def topics(self, *, language: str | None = None) -> pl.DataFrame:
        """List the topics.

        Parameters
        ----------
        language : str, optional
            Where topics span languages, the one whose words to give. By default, the first.

        Returns
        -------
        polars.DataFrame
            One row per topic, with its label, its mean share of a document, its words, its
            stability, its kind ("subject", or what else it is) and its theme.

        Examples
        --------
        >>> largest = model.topics().sort("share", descending=True).select("topic", "label")
        """
        return frames.topics(self._fitted, language)

    @needs_polars
    def themes(self, n: int | None = None) -> pl.DataFrame:
        """Group the topics into labelled themes.

        Every `n` cuts the same tree, so finer themes lie within coarser ones.

        Parameters
        ----------
        n : int, optional
            How many themes, from 1 to the number of topics. By default, a readable number: the
            themes of the topics table.

        Returns
        -------
        polars.DataFrame
            One row per topic, with its theme, numbered from 0, and that theme's label.

        Examples
        --------
        >>> model.themes(2)["theme"].n_unique()
        2
        >>> members = model.themes().group_by("theme", "label").agg("topic")
        """
        return frames.themes(self._fitted, n)

    @needs_polars
    def search(self, words: str) -> pl.DataFrame:
        """List the topics that use some words.

        Parameters
        ----------
        words : str
            They are read as the model's documents were.

        Returns
        -------
        polars.DataFrame
            One row per topic, best first, with its share of the words' uses and the words it has.

        Examples
        --------
        >>> model.search("The wheat, and the farm")["matched"][0]
        'wheat, farm'
        """
        from topicdrift.analysis.findings.search import search

        return search(self._fitted, words, self.tokenizer)

    @needs_polars
    def words(self, *, by_group: bool = False, language: str | None = None) -> pl.DataFrame:
        """List each topic's top words in each period where it is active.

        Parameters
        ----------
        by_group : bool, default False
            Whether to give each group its own rows.
        language : str, optional
            Where topics span languages, the one whose words to give. By default, all.

        Returns
        -------
        polars.DataFrame
            One row per topic, period and word, with its `rank` and `probability`.

        Examples
        --------
        >>> latest = model.words().filter(topic=0, period="2021")["word"]
        """
        return frames.words(self._fitted, by_group, language)

    @needs_polars
    def prevalence(self, *, by_group: bool = False) -> pl.DataFrame:
        """Give each topic's mean share of each period's documents.

        Parameters
        ----------
        by_group : bool, default False
            Whether to give each group its own rows.

        Returns
        -------
        polars.DataFrame
            One row per topic and period, with the `share`, its 95% interval from `low` to `high`,
            and whether the topic is `active`.

        Examples
        --------
        >>> shares = model.prevalence().pivot("topic", index="period", values="share")
        >>> shares["period"].to_list()
        ['2020', '2021']
        """
        return frames.prevalence(self._fitted, by_group)

    @needs_polars
    def events(self, *, by_group: bool = False) -> pl.DataFrame:
        """List when topics were born, went dormant and returned.

        Parameters
        ----------
        by_group : bool, default False
            Whether to give each group its own rows.

        Returns
        -------
        polars.DataFrame
            One row per event, with its `period`, its `topic`, and the `event`: "born", "dormant" or
            "returned". Its evidence is in `confidence`, `firm`, `earliest`, `latest`, `documents`
            and `caveat`, and `label` has the topic's words at the time.

        Examples
        --------
        >>> births = model.events().filter(event="born")
        """
        return labelled_events(self._fitted, by_group)

    @needs_polars
    def stories(self) -> pl.DataFrame:
        """List the stories: small, specific matters such as one outbreak or one trial.

        Returns
        -------
        polars.DataFrame
            One row per `story`, the strongest first, with its `label`, the `topic` that it belongs
            to if any, its number of `documents`, and its `first`, `peak` and `last` date. `burst`
            says whether it is concentrated in time beyond chance, `strength` ranks it, and
            `headline` is its most central sentence.

        Examples
        --------
        >>> strongest = model.stories().filter("burst").head(50).sort("first")
        """
        return stories.stories(self._fitted)

    @needs_polars
    def documents(
        self,
        *,
        topic: int | None = None,
        story: int | None = None,
        period: str | int | None = None,
        group: str | int | None = None,
        texts: Any = None,
        mixtures: bool = False,
        counted: bool = False,
    ) -> pl.DataFrame:
        """List the documents, each with its largest topic: all, or those behind some number.

        Parameters
        ----------
        topic : int, optional
            Only those that this topic leads, as `leading` counts them.
        story : int, optional
            Only those of this story.
        period, group : str or int, optional
            Only those of one of `periods_`, or of a group.
        texts : path, list of paths, data frame or list of texts, optional
            The input again, from which each document's whole `text` is added. Documents are matched
            by id, and a text that is not the one that the model read is refused.
        mixtures : bool, default False
            Whether to add a column for every topic's share.
        counted : bool, default False
            Whether to fill those columns with what the document counts for in `prevalence`,
            `trends` and `effect`: null if it belongs to no topic. `unassigned` then follows, the
            part of its text that belongs to none.

        Returns
        -------
        polars.DataFrame
            One row per row of the input, in order, with its `id`, `period`, `group` and `status`,
            its largest `topic` and that topic's `share`, its `length`, and any kept columns.
            Its `story` comes last, and is null for none. A long document's passages may be in
            several, and it has the one with most of them. A selection has the best first: by the
            story's key words, or else by `share`.

        Examples
        --------
        >>> model.documents().height
        120
        >>> model.documents(topic=0, period=2021, texts=texts)["text"].is_in(texts).sum()
        20
        """
        chosen = {"topic": topic, "story": story, "period": period, "group": group}
        table, rows = chosen_rows(self._fitted, **chosen, mixtures=mixtures, counted=counted)
        return with_texts(self._fitted, table, rows, texts)

    @needs_polars
    def frequency(
        self,
        words: str | Iterable[str],
        *,
        by_group: bool = False,
        figure: str | PathLike[str] | None = None,
    ) -> pl.DataFrame:
        """Count the documents that hold a word or a phrase, whatever their topics.

        Parameters
        ----------
        words : str or list of str
            A word or a phrase, or several. They are read as the model's documents were.
        by_group : bool, default False
            Whether to give each group its own rows.
        figure : path, optional
            An .svg, .png or .pdf file that gets a chart.

        Returns
        -------
        polars.DataFrame
            One row per `word` and `period`: the `documents` that hold it, and their `share` of
            all, with a 95% interval. A phrase that the model did not keep is counted by its words
            in one passage, and named with + between them.

        Examples
        --------
        >>> model.frequency(["tax", "wheat farm"])["documents"].to_list()
        [20, 20, 20, 20]
        """
        from topicdrift.analysis.export import check_figure_file
        from topicdrift.analysis.findings.frequency import frequency

        path = check_figure_file(figure)
        table = frequency(self._fitted, words, by_group, self.tokenizer)
        if path is not None:
            self._draw_frequency(path, table)
        return table

    def topic_word(self, period: str | int | None = None) -> np.ndarray:
        """Give each topic's distribution over `vocabulary_` in one period.

        Parameters
        ----------
        period : str or int, optional
            One of `periods_`. By default, the latest.

        Returns
        -------
        ndarray of shape (topics, words)
            Rows sum to 1.

        Examples
        --------
        >>> likeliest = [model.vocabulary_[word] for word in model.topic_word(2020).argmax(axis=1)]
        """
        return self._fitted.topic_word(frames.period_position(self._fitted, period))

    @needs_polars
    def evaluate(
        self,
        data: Any = None,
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
    ) -> dict[str, Any]:
        """Score the topics, and how well they predict new documents.

        Parameters
        ----------
        data : path, list of paths, data frame, list of texts or token lists, or count matrix
            Documents that the model has not seen. Without them, only the topics are scored.
        text, time, group, id : str or array-like, optional
            As in `fit`. Columns default to the model's.
        vocabulary, metadata : path, list or data frame, optional
            As in `fit`.
        encoding, date_format, delimiter, sheet : str, optional
            As in `fit`.

        Returns
        -------
        dict
            "npmi", "diversity" and a table of "diagnostics". With `data`, also its "perplexity",
            the "baseline_perplexity" of word frequencies alone, and the "documents" scored.

        Examples
        --------
        >>> coherence = model.evaluate()["npmi"]
        >>> model.evaluate(["tax debt budget deficit", "soil crop wheat farm"])["documents"]
        2
        """
        from topicdrift.analysis.quality.evaluate import evaluate
        from topicdrift.corpus.readers.source import Source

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
        )
        return evaluate(
            self._fitted,
            None if data is None else source,
            tokenizer=self.tokenizer,
            n_jobs=self.n_jobs,
        )

    @needs_polars
    def export(
        self,
        table: str,
        out: str | PathLike[str],
        *,
        by_group: bool = False,
        mixtures: bool = False,
        counted: bool = False,
        n: int | None = None,
        language: str | None = None,
    ) -> None:
        """Write a table to a file.

        Unlike a frame's own writers, it leaves no text that a spreadsheet would run as a formula.

        Parameters
        ----------
        table : str
            "topics", "themes", "words", "prevalence", "events", "stories" or "documents".
            The table that the method of this name returns.
        out : path
            A .csv, .tsv, .parquet, .xlsx, .dta or .sav file.
        by_group, mixtures, counted : bool, default False
            As for the table's method.
        n : int, optional
            The number of themes.
        language : str, optional
            As for `topics` and `words`.

        Examples
        --------
        >>> model.export("prevalence", "prevalence.csv", by_group=True)
        """
        from topicdrift.analysis.export import check_table_file, named_table, write_table

        path = check_table_file(out)
        write_table(
            named_table(self._fitted, table, by_group, mixtures, counted, n, language), path
        )

    @needs_polars
    def pyldavis(self, period: str | int | None = None) -> dict[str, Any]:
        """Give what pyLDAvis needs to draw one period.

        Parameters
        ----------
        period : str or int, optional
            One of `periods_`. By default, the latest.

        Returns
        -------
        dict
            The arguments of `pyLDAvis.prepare`. It keeps 0 for no topic, so shows topic k as k + 1.

        Examples
        --------
        >>> arguments = model.pyldavis(2020)  # for pyLDAvis.prepare(**arguments)
        """
        from topicdrift.analysis.ldavis import ldavis_inputs

        return ldavis_inputs(self._fitted, period)

    @needs_polars
    def quotes(
        self,
        topic: int,
        *,
        period: str | int | None = None,
        group: str | int | None = None,
        n: int = 5,
    ) -> pl.DataFrame:
        """Quote the passages that are most about a topic, each from another document.

        Parameters
        ----------
        topic : int
            The topic's id.
        period : str or int, optional
            One of `periods_`. By default, all.
        group : str or int, optional
            A group's name. By default, all.
        n : int, default 5
            How many. If fewer passages plainly show the topic, a notice says so.

        Returns
        -------
        polars.DataFrame
            id, period, group, share and text, best first. `share` says how much of the passage
            points to the topic, from 0 to 1.

        Examples
        --------
        >>> quoted = model.quotes(0, period=2021, group="Left", n=1)
        >>> quoted["text"][0] in texts
        True
        """
        return quotes(self._fitted, topic, period, group, n)

    @needs_polars
    def effect(
        self,
        formula: str,
        *,
        metadata: Any = None,
        on: str = "id",
        cluster: str | None = None,
        topics: int | Iterable[int] | None = None,
        figure: str | PathLike[str] | None = None,
    ) -> pl.DataFrame:
        """Regress each topic's share of a document on what is known of the documents.

        Estimates are by least squares on the shares of `documents(counted=True)`, so documents that
        belong to no topic are left out. Errors are robust (HC2, or CR2 with `cluster`). Documents
        that have no row in `metadata`, or that lack a value, are left out with a notice.

        Parameters
        ----------
        formula : str
            A right-hand side, such as "party * bs(time, df=4)". It may name `time` (such as the
            year), `period` (a factor), `group`, kept columns and columns of `metadata`. It runs as
            Python code, so never pass one from a source that you do not trust.
        metadata : path or data frame, optional
            A table with a row for each document or for each group.
        on : {"id", "group"}, default "id"
            The column of `metadata` by which it is joined.
        cluster : str, optional
            A column, such as "group", within whose values documents are not independent.
        topics : int or list of int, optional
            The topics to list. By default, all. It changes no number, not even `q`.
        figure : path, optional
            An .svg, .png or .pdf file that gets a figure of the clearest estimates, or of `topics`.

        Returns
        -------
        polars.DataFrame
            One row per topic and term: the `estimate`, its `error`, the 95% interval from `low` to
            `high`, `p`, and `q`, which corrects that term's `p` for testing every topic
            (Benjamini-Hochberg).

        Examples
        --------
        >>> model.effect("group + time", topics=0)["term"].to_list()
        ['Intercept', 'group[T.Right]', 'time']
        >>> seats = {"group": ["Left", "Right"], "seats": [210, 190]}
        >>> found = model.effect("seats", metadata=seats, on="group").filter(term="seats")
        """
        from topicdrift.analysis.export import check_figure_file
        from topicdrift.analysis.studies.effects import effects

        path = check_figure_file(figure, [metadata])
        table = effects(self._fitted, formula, metadata, on, cluster, topics)
        if path is not None:
            self._draw_effects(path, table, formula, cluster, topics is not None)
        return table

    @needs_polars
    def trends(
        self, before: Any, after: Any, *, figure: str | PathLike[str] | None = None
    ) -> pl.DataFrame:
        """Compare each topic's share and words between two windows of time.

        Parameters
        ----------
        before, after : str, int, tuple, list or range
            Each is one period, a span such as "1990-1999", a (first, last) tuple, or a list or
            range of periods. A year stands for all of its months, weeks or days.
        figure : path, optional
            An .svg, .png or .pdf file that gets a figure of the clearest changes.

        Returns
        -------
        polars.DataFrame
            One row per topic: its share `before` and `after`, the `change` with its 95% interval,
            `p`, `q` (corrected for testing every topic), and the words that `came` and `went`.
            Then `within`, the change with the mix of groups held fixed, its interval, and a
            `caveat` if the mix or one group accounts for a change. `p` and `q` test `within`,
            which equals `change` without groups. The test and both intervals allow for the
            documents of one group being alike.

        Examples
        --------
        >>> changes = model.trends(2020, 2021)
        >>> changes.filter(changes["q"] < 0.05).height
        0
        """
        from topicdrift.analysis.export import check_figure_file
        from topicdrift.analysis.studies.changes import changes, windows

        path, chosen = check_figure_file(figure), windows(self._fitted, before, after)
        table = changes(self._fitted, *chosen)
        if path is not None:
            self._draw_changes(path, table, *chosen)
        return table

    @needs_polars
    def compare(self, other: Results | str | PathLike[str]) -> pl.DataFrame:
        """Say which topics and events another model has too.

        Parameters
        ----------
        other : TopicEvolution or path
            A fitted model or its folder. Its seed, settings, documents and periods may all differ.

        Returns
        -------
        polars.DataFrame
            Rows whose `item` is "topic" link a `topic` to one of the `other` model, and rows whose
            `item` is "event" do so for events. Their `relation` is "same", "split" (the other model
            divides it), "joined", "similar", "unmatched" or, of an event, "not covered".

        Examples
        --------
        >>> again = td.TopicEvolution(period="year", random_state=1).fit(texts, time=years)
        >>> model.compare(again).filter(item="topic")["relation"].to_list()
        ['same', 'same', 'same']
        """
        from topicdrift.analysis.studies.comparison import comparison
        from topicdrift.evolution.stored.curated import open_model

        if isinstance(other, Results):
            return comparison(self._fitted, other._fitted).table
        if isinstance(other, str | PathLike):
            return comparison(self._fitted, open_model(fspath(other))).table
        raise TopicdriftError(
            f"other must be a TopicEvolution or its folder, not {type(other).__name__}."
        )
