"""`effect`, `trends` and `compare`: the commands that study a fitted model."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from topicdrift.cli.options import (
    Column,
    File,
    Model,
    TopicIds,
    table_file,
    topic_ids,
)


def effect(
    model: Model,
    formula: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    metadata: File = None,
    on: Literal["id", "group"] = "id",
    cluster: Column = None,
    topics: TopicIds = None,
    out: File = None,
    figure: File = None,
) -> None:
    """Regress each topic's share on time, groups or other covariates.

    Parameters
    ----------
    formula
        A formula's right-hand side, such as "party * bs(time, df=4)".
        It may use time, period, group, kept columns and the metadata's. It runs as Python code.
    metadata
        A table with a row for each document or for each group.
    on
        The column by which the metadata is joined.
    cluster
        A column, such as group, within whose values documents are not independent.
        It gives cluster-robust standard errors.
    topics
        The topics to list, as in 3 5 or 3,5.
        By default, those with the clearest effects are printed, and all are written.
    out
        Also write the whole table to a .csv, .tsv, .parquet, .xlsx, .dta or .sav file.
    figure
        Also draw the estimates in an .svg, .png or .pdf file.
    """
    from topicdrift.analysis.export import check_figure_file, write_table
    from topicdrift.evolution.stored.curated import open_model

    path = table_file(out, metadata)
    figure = check_figure_file(figure, [metadata])
    chosen, fitted = topic_ids(topics), open_model(model)
    from topicdrift.analysis.studies.effects import effects
    from topicdrift.cli.printing.studies import print_effects

    table = effects(fitted, formula, metadata, on, cluster, chosen)
    if path is not None:
        write_table(table, path)
    print_effects(fitted, table, whole=chosen is not None)
    if figure is not None:
        from topicdrift.report.gallery import effects_figure

        effects_figure(fitted, table, formula, cluster, whole=chosen is not None).save(figure)


def trends(
    model: Model, /, before: str, after: str, *, out: File = None, figure: File = None
) -> None:
    """Say which topics rose or fell between two windows of time, and which words came and went.

    With groups, a change is tested with their mix held fixed, so a new source is not a trend.

    Parameters
    ----------
    before
        A period, a span such as 1990-1999 or 2020-01..2020-06, or several with commas between.
    after
        The window to compare with it.
    out
        Also write every topic's row to a .csv, .tsv, .parquet, .xlsx, .dta or .sav file.
    figure
        Also draw the changes in an .svg, .png or .pdf file.
    """
    from topicdrift.analysis.export import check_figure_file, write_table
    from topicdrift.evolution.stored.curated import open_model

    path = table_file(out)
    figure, fitted = check_figure_file(figure), open_model(model)
    from topicdrift.analysis.studies.changes import changes, windows
    from topicdrift.cli.printing.studies import print_changes

    chosen = windows(fitted, before, after)
    table = changes(fitted, *chosen)
    if path is not None:
        write_table(table, path)
    print_changes(table, *chosen)
    if figure is not None:
        from topicdrift.report.gallery import changes_figure

        changes_figure(fitted, table, *chosen).save(figure)


def compare(model: Model, other: Path, /, *, out: File = None) -> None:
    """Say which topics and events two models share, and which topics one splits or joins.

    Parameters
    ----------
    other
        The folder of a model from another seed, other settings or another sample.
    out
        Also write every link and event to a .csv, .tsv, .parquet, .xlsx, .dta or .sav file.
    """
    from topicdrift.analysis.export import write_table
    from topicdrift.evolution.stored.curated import open_model

    path = table_file(out)
    first, second = open_model(model), open_model(other)
    from topicdrift.analysis.studies.comparison import comparison
    from topicdrift.cli.printing.studies import print_comparison

    compared = comparison(first, second)
    if path is not None:
        write_table(compared.table, path)
    print_comparison(compared)
