"""`documents` and `frequency`: the commands that go from a number back to the texts."""

from __future__ import annotations

from typing import Annotated

from cyclopts import Parameter

from topicdrift.cli.options import (
    DEFAULT_INPUT,
    File,
    Input,
    Model,
    Switch,
    Texts,
    table_file,
    texts_source,
)
from topicdrift.runtime.errors import check_whole

_Id = Annotated[int | None, Parameter(metavar="ID")]
_LISTED = 10


def documents(
    model: Model,
    /,
    *,
    topic: _Id = None,
    story: _Id = None,
    period: Annotated[str | None, Parameter(metavar="LABEL")] = None,
    group: Annotated[str | None, Parameter(metavar="NAME")] = None,
    texts: Texts = None,
    n: Annotated[int | None, Parameter(metavar="N")] = None,
    out: File = None,
    source: Input = DEFAULT_INPUT,
) -> None:
    """List the documents of a topic, a story, a period or a group, best first.

    Parameters
    ----------
    topic
        Only those that this topic leads.
    story
        Only those of this story.
    period
        Only from this period, such as 2015 or 2015-03.
    group
        Only from this group.
    n
        How many to give. By default, 10 are printed, and all are written.
    out
        Write them to a .csv, .tsv, .parquet, .xlsx, .dta or .sav file instead.
    """
    from topicdrift.analysis.export import write_table
    from topicdrift.analysis.findings.documents import chosen_rows, with_texts
    from topicdrift.cli.printing.reading import print_documents
    from topicdrift.evolution.stored.curated import open_model

    path, fitted = table_file(out, *texts or (), source.metadata), open_model(model)
    table, rows = chosen_rows(fitted, topic=topic, story=story, period=period, group=group)
    most = check_whole("--n", n) if n is not None else _LISTED if path is None else len(rows)
    shown = with_texts(fitted, table.head(most), rows[:most], texts_source(texts, source))
    if path is None:
        print_documents(fitted, shown, rows, whole=bool(texts))
    else:
        write_table(shown, path)


def frequency(
    model: Model, /, *words: str, by_group: Switch = False, out: File = None, figure: File = None
) -> None:
    """Count the documents that hold a word or a phrase, whatever their topics.

    Parameters
    ----------
    words
        Words, or phrases in quotes. Each is counted apart.
    by_group
        Count for each group: over all periods when printed or drawn, and by period in --out.
    out
        Also write the table to a .csv, .tsv, .parquet, .xlsx, .dta or .sav file.
    figure
        Also draw it in an .svg, .png or .pdf file.
    """
    from topicdrift.analysis.export import check_figure_file, write_table
    from topicdrift.evolution.stored.curated import open_model

    path, figure, fitted = table_file(out), check_figure_file(figure), open_model(model)
    from topicdrift.analysis.findings import frequency as counting
    from topicdrift.cli.printing.reading import print_frequency

    table = counting.frequency(fitted, list(words), by_group)
    if path is not None:
        write_table(table, path)
    print_frequency(counting.over_all_periods(fitted, table) if by_group else table)
    if figure is not None:
        from topicdrift.report.gallery import frequency_figure

        frequency_figure(fitted, table).save(figure)
