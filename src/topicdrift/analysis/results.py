"""The methods by which a fitted `TopicEvolution` gives its results."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING, Any

from topicdrift.analysis.tables import frames as tables
from topicdrift.analysis.words import labels

if TYPE_CHECKING:
    import polars as pl

    from topicdrift.evolution.stored.fitted import Fitted
    from topicdrift.store.snapshot import Snapshot


class Results:
    """Tables, labels, scores and exports. Tables are polars frames; see docs/tables.md."""

    if TYPE_CHECKING:

        @property
        def _fitted(self) -> Fitted: ...

        def _replace(self, snapshot: Snapshot) -> object: ...

    def topics(self) -> pl.DataFrame:
        """One row per topic, with its label, its mean share of a document and its words."""
        return tables.topics(self._fitted)

    def words(self, *, by_group: bool = False) -> pl.DataFrame:
        """Each topic's top words in each period where it is active."""
        return tables.words(self._fitted, by_group)

    def prevalence(self, *, by_group: bool = False) -> pl.DataFrame:
        """Each topic's mean share of each period's documents, with a 95% interval."""
        return tables.prevalence(self._fitted, by_group)

    def events(self, *, by_group: bool = False) -> pl.DataFrame:
        """When topics were born, went dormant and returned."""
        return tables.events(self._fitted, by_group)

    def documents(self, *, mixtures: bool = False) -> pl.DataFrame:
        """One row per input row with its largest topic; `mixtures` adds every topic's share."""
        return tables.documents(self._fitted, mixtures)

    def label(self, topic: int, text: str) -> None:
        """Rename a topic. The name lasts through updates; `save` writes it to disk."""
        self._replace(labels.relabelled(self._fitted, topic, text))

    def evaluate(self, data: Any = None, **source_keywords: Any) -> dict[str, Any]:
        """Score the topics: "npmi", "diversity" and a table of "diagnostics".

        Given new documents, read as by `transform`, it adds their "perplexity", the
        "baseline_perplexity" of word frequencies alone, and the number of "documents" scored.
        """
        from topicdrift.analysis.quality.evaluate import evaluate
        from topicdrift.corpus.readers.source import Source

        return evaluate(
            self._fitted,
            None if data is None else Source.of(data, source_keywords),
            tokenizer=getattr(self, "tokenizer", None),
            n_jobs=getattr(self, "n_jobs", -1),
        )

    def export(
        self,
        table: str,
        out: str | PathLike[str],
        *,
        by_group: bool = False,
        mixtures: bool = False,
    ) -> None:
        """Write one of the five tables to a .csv, .tsv, .parquet or .xlsx file.

        Unlike a frame's own writers, it leaves no text that a spreadsheet would run as a formula.
        """
        from topicdrift.analysis.export import check_table_file, named_table, write_table

        path = check_table_file(out)
        write_table(named_table(self._fitted, table, by_group, mixtures), path)

    def pyldavis(self, period: str | int | None = None) -> dict[str, Any]:
        """The arguments of `pyLDAvis.prepare` for one period, by default the latest."""
        from topicdrift.analysis.ldavis import ldavis_inputs

        return ldavis_inputs(self._fitted, period)
