"""`export` and `assign`: the commands that print or write a table."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from topicdrift.cli.options import (
    DEFAULT_INPUT,
    Count,
    File,
    Input,
    Jobs,
    Model,
    MovedEncoder,
    Switch,
    Vectors,
    some_inputs,
    table_file,
)
from topicdrift.cli.printing.terminal import print_data
from topicdrift.runtime.errors import TopicdriftError

if TYPE_CHECKING:
    import polars as pl


def export(
    model: Model,
    table: Literal[
        "topics", "themes", "words", "prevalence", "events", "stories", "documents", "pyldavis"
    ],
    /,
    *,
    out: File = None,
    by_group: Switch = False,
    mixtures: Switch = False,
    counted: Switch = False,
    n: Count = None,
    period: Annotated[str | None, Parameter(metavar="LABEL")] = None,
    language: Annotated[str | None, Parameter(metavar="CODE")] = None,
) -> None:
    """Print a table as CSV, or write it to a file.

    Parameters
    ----------
    table
        One of the tables, or pyldavis for the arguments of pyLDAvis.prepare as JSON.
    out
        A .csv, .tsv, .parquet, .xlsx, .dta or .sav file; for pyldavis, a .json file.
        By default, it is printed.
    by_group
        Give words, prevalence or events for each group.
    mixtures
        Add every topic's share to documents.
    counted
        For documents: add what each counts for in prevalence, and its unassigned part.
    n
        The number of themes. By default, a readable one.
    period
        The period for pyldavis, as it prints. By default, the latest.
    language
        For topics or words that span languages: the one whose words to give.
    """
    from topicdrift.analysis.export import named_table
    from topicdrift.evolution.stored.curated import open_model

    if table == "pyldavis":
        if by_group or mixtures or counted or n is not None or language:
            raise TopicdriftError(
                "--by-group, --mixtures, --counted, --n and --language are for tables, not for "
                "pyldavis."
            )
        _export_ldavis(model, period, out)
        return
    if period is not None:
        raise TopicdriftError(f"--period is for pyldavis, not for {table}.")
    path = table_file(out)
    _write(named_table(open_model(model), table, by_group, mixtures, counted, n, language), path)


def _export_ldavis(model: Model, period: str | None, out: Path | None) -> None:
    from topicdrift.analysis.export import check_table_file, replacing
    from topicdrift.analysis.ldavis import ldavis_json
    from topicdrift.evolution.stored.curated import open_model

    path = None if out is None else check_table_file(out, (".json",))
    text = ldavis_json(open_model(model), period)
    if path is None:
        print_data(text)
    else:
        with replacing(path) as file:
            file.write(text.encode())


def assign(
    model: Model,
    /,
    *inputs: Path,
    out: File = None,
    mixtures: Switch = False,
    jobs: Jobs = -1,
    source: Input = DEFAULT_INPUT,
    vectors: Vectors = None,
    embeddings: MovedEncoder = None,
) -> None:
    """Infer the topics of other documents, leaving the model as it is.

    The result has the columns of the documents table, but for story.

    Parameters
    ----------
    inputs
        The documents, in any form that fit reads. Columns default to the model's.
    out
        A .csv, .tsv, .parquet, .xlsx, .dta or .sav file. By default, CSV is printed.
    mixtures
        Add every topic's share to the largest.
    """
    paths = some_inputs(inputs)
    from topicdrift.evolution.stored.curated import open_model

    path = table_file(out, *paths, source.metadata, source.vocabulary, vectors)
    fitted = open_model(model)
    from topicdrift.analysis.tables.frames import document_table
    from topicdrift.corpus.readers.source import Source
    from topicdrift.evolution.infer import new_documents as assignment

    given = Source(paths, vectors=vectors, **source.keywords())
    assigned = assignment.assign(fitted, given, embeddings=embeddings, n_jobs=jobs)
    _write(document_table(fitted, assigned.catalog, assigned.mixtures(), mixtures), path)


def _write(table: pl.DataFrame, path: Path | None) -> None:
    """Write the table, or print it as CSV if there is no path."""
    from topicdrift.analysis.export import csv_chunks, write_table

    if path is None:
        for chunk in csv_chunks(table):
            print_data(chunk)
    else:
        write_table(table, path)
