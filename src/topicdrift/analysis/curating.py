"""The methods of a fitted `TopicEvolution` that refine, name and validate its topics."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from os import PathLike
from typing import TYPE_CHECKING, Any

from topicdrift.analysis.results import Results
from topicdrift.analysis.tables import frames
from topicdrift.analysis.words import curation, labels
from topicdrift.runtime.estimators import in_turn
from topicdrift.runtime.forks import needs_polars

if TYPE_CHECKING:
    from pathlib import Path

    import polars as pl

    from topicdrift.store.snapshot import Snapshot


class Curating(Results):
    """A mixin for a class whose fitted state can be replaced."""

    if TYPE_CHECKING:

        def _replace(self, snapshot: Snapshot) -> object: ...

    @in_turn
    def label(self, topic: int, text: str) -> None:
        """Rename a topic. The name lasts through updates; `save` writes it to disk.

        Parameters
        ----------
        topic : int
            The topic's id.
        text : str
            Its new label.

        Examples
        --------
        >>> model.label(0, "Economy")
        >>> model.topics().filter(topic=0)["label"].item()
        'Economy'
        """
        self._replace(labels.relabelled(self._fitted, topic, text))

    @in_turn
    @needs_polars
    def merge(self, topics: Iterable[int], label: str | None = None) -> pl.DataFrame:
        """Read several topics as one, under the lowest of their ids. Other ids stay.

        Their shares add up, and the merge is present wherever one of them is.
        The change lasts through updates; `save` writes it to disk.

        Parameters
        ----------
        topics : list of int
            Two or more ids.
        label : str, optional
            Its name. By default, your names for the topics, or else one made from its words.

        Returns
        -------
        polars.DataFrame
            The topics table, as it now is.

        Examples
        --------
        >>> model.merge([0, 1], "Both").filter(label="Both")["topic"].item()
        0
        """
        return self._curate(curation.merged(self._fitted, topics, label))

    @in_turn
    @needs_polars
    def split(self, topic: int, n: int | None = None) -> pl.DataFrame:
        """Find finer topics within one, from the stored counts, and read those in its place.

        The parts get new ids, and shares that add up to the topic's. Other topics keep theirs.
        The change lasts through updates; `save` writes it to disk.

        Parameters
        ----------
        topic : int
            The topic's id.
        n : int, optional
            The number of parts. By default it is learned.

        Returns
        -------
        polars.DataFrame
            The topics table, as it now is.

        Examples
        --------
        >>> one = td.TopicEvolution(n_topics=1).fit(texts)
        >>> one.split(0, 3)["topic"].to_list()
        [1, 2, 3]
        """
        from topicdrift.analysis.words.splits import split_topic

        return self._curate(split_topic(self._fitted, topic, n, self.tokenizer, self.n_jobs))

    @in_turn
    @needs_polars
    def hide(self, topics: int | Iterable[int]) -> pl.DataFrame:
        """Leave topics out of every table, chart and report. The others' shares do not change.

        The change lasts through updates; `save` writes it to disk.

        Parameters
        ----------
        topics : int or list of int
            Their ids.

        Returns
        -------
        polars.DataFrame
            The topics table, as it now is.

        Examples
        --------
        >>> 1 in model.hide([1])["topic"]
        False
        """
        return self._curate(curation.hidden(self._fitted, topics))

    @in_turn
    @needs_polars
    def restore(self, topics: int | Iterable[int]) -> pl.DataFrame:
        """Undo `hide`, `merge` or `split`.

        The change lasts through updates; `save` writes it to disk.

        Parameters
        ----------
        topics : int or list of int
            Hidden topics, any ids of the merges to part again, or split topics or their parts.

        Returns
        -------
        polars.DataFrame
            The topics table, as it now is.

        Examples
        --------
        >>> before = model.topics()
        >>> fewer = model.merge([0, 1])
        >>> model.restore([0]).equals(before)
        True
        """
        return self._curate(curation.restored(self._fitted, topics, self.tokenizer, self.n_jobs))

    @in_turn
    @needs_polars
    def name(self, namer: Callable[[str], str] | None) -> pl.DataFrame:
        """Have a language model name the topics, the themes and the 20 strongest stories.

        Your own labels stay. The names are marked as model-made, in the column `named_by` and in
        the methods paragraph. If `namer` fails, those that it has given are kept.
        They last through updates; `save` writes them to disk.

        Parameters
        ----------
        namer : callable or None
            A function from a prompt to a name. The prompt has a topic's words and up to four
            quotations, and goes nowhere else. None removes all model-made names.

        Returns
        -------
        polars.DataFrame
            The topics table, as it now is.

        Examples
        --------
        >>> def first_word(prompt):
        ...     return prompt.split("Words: ")[1].split(",")[0].title()
        >>> model.name(first_word)["named_by"][0]
        'first_word'
        >>> "named_by" in model.name(None).columns
        False
        """
        from topicdrift.analysis.naming.names import named

        fitted = self._fitted
        for names in [[]] if namer is None else named(fitted, namer):
            self._replace(fitted.snapshot.changed(meta={"names": names}))
        return frames.topics(self._fitted)

    @needs_polars
    def coding_sheet(
        self,
        out: str | PathLike[str],
        *,
        texts: Any = None,
        topics: int | Iterable[int] | None = None,
        n: int = 20,
    ) -> Path:
        """Write a blind workbook in which people check the topics.

        On its first sheet they find the intruder among a topic's words. On the second they say
        whether passages are about a topic, among which are decoys from other topics.

        Parameters
        ----------
        out : path
            The .xlsx file. Give each coder a copy.
        texts : path, list of paths, data frame or list of texts, optional
            The input again, as for `documents`. Without it, coders see only stored excerpts.
        topics : int or list of int, optional
            The topics to check. By default, all.
        n : int, default 20
            The passages of each topic. A third as many decoys are added.

        Returns
        -------
        pathlib.Path
            The workbook's path.

        Examples
        --------
        >>> model.coding_sheet("coding.xlsx", texts=texts, n=5).name
        'coding.xlsx'
        """
        from topicdrift.analysis.validation.workbook import write_coding_sheet

        return write_coding_sheet(self._fitted, out, texts, topics, n)

    @in_turn
    @needs_polars
    def validate(self, sheet: str | PathLike[str] | Iterable[str | PathLike[str]]) -> pl.DataFrame:
        """Score filled coding sheets, and add the result to the report's methods paragraph.

        Parameters
        ----------
        sheet : path or list of paths
            The coders' files: workbooks, or their sheets saved as CSV.

        Returns
        -------
        polars.DataFrame
            One row per topic: its coded `passages`, their `precision` with a 95% interval, and the
            share of `decoys` accepted; its `intrusions`, the share of `intruders` found, that by
            `chance` and `p`; the coders' `agreement`, and Krippendorff's `alpha` over all topics.

        Examples
        --------
        >>> import polars as pl
        >>> blank = model.coding_sheet("coding.xlsx", texts=texts, n=5)
        >>> items = pl.read_excel(blank, sheet_name="Passages", read_options={"header_row": 1})
        >>> items.with_columns(answer=pl.lit("yes")).write_csv("coder.csv")
        >>> model.validate("coder.csv").select("precision", "decoys").row(0)
        (1.0, 1.0)
        """
        from topicdrift.analysis.validation.answers import read_answers
        from topicdrift.analysis.validation.scores import scores

        table, overall = scores(self._fitted, read_answers(self._fitted, sheet))
        self._replace(self._fitted.snapshot.changed(meta={"validation": overall}))
        return table

    def _curate(self, snapshot: Snapshot) -> pl.DataFrame:
        self._replace(snapshot)
        return frames.topics(self._fitted)
