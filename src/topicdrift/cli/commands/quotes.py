"""`topicdrift quotes`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter


def quotes(
    model: Path,
    topic: int,
    /,
    *,
    period: str | None = None,
    group: str | None = None,
    n: Annotated[int, Parameter(metavar="N")] = 5,
    out: Path | None = None,
) -> None:
    """Quote the passages that are most about a topic.

    Parameters
    ----------
    model
        The model's folder.
    topic
        The topic's id.
    period
        Only from this period, such as 2015 or 2015-03.
    group
        Only from this group.
    n
        How many to give, each from another document.
    out
        Write them to a .csv, .tsv, .parquet or .xlsx file instead.
    """
    from topicdrift.analysis.export import check_table_file, write_table
    from topicdrift.analysis.findings import quotes as stored
    from topicdrift.cli.printing.quotes import print_quotes
    from topicdrift.evolution.stored.opening import open_model

    path = None if out is None else check_table_file(out)
    fitted = open_model(model)
    table = stored.quotes(fitted, topic, period, group, n)
    if path is None:
        print_quotes(fitted, table, spaced=True)
    else:
        write_table(table, path)
