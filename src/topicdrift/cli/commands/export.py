"""`topicdrift export`."""

from pathlib import Path
from typing import Literal

from topicdrift.cli.options import Switch
from topicdrift.cli.printing.terminal import print_csv, print_data
from topicdrift.runtime.errors import TopicdriftError


def export(
    model: Path,
    table: Literal["topics", "themes", "words", "prevalence", "events", "documents", "pyldavis"],
    /,
    *,
    out: Path | None = None,
    by_group: Switch = False,
    mixtures: Switch = False,
    n: int | None = None,
    period: str | None = None,
) -> None:
    """Print a table as CSV, or write it to a file.

    Parameters
    ----------
    model
        The model's folder.
    table
        One of the tables, or pyldavis for the arguments of pyLDAvis.prepare as JSON.
    out
        A .csv, .tsv, .parquet or .xlsx file; for pyldavis, a .json file.
    by_group
        Give words, prevalence or events for each group.
    mixtures
        Add every topic's share to documents.
    n
        The number of themes. By default, a readable one.
    period
        The period for pyldavis, as it prints. By default, the latest.
    """
    from topicdrift.analysis.export import check_table_file, named_table, write_table
    from topicdrift.evolution.stored.opening import open_model

    if table == "pyldavis":
        if by_group or mixtures or n is not None:
            raise TopicdriftError(
                "--by-group, --mixtures and --n are for tables, not for pyldavis."
            )
        _export_ldavis(model, period, out)
        return
    if period is not None:
        raise TopicdriftError(f"--period is for pyldavis, not for {table}.")
    path = None if out is None else check_table_file(out)
    frame = named_table(open_model(model), table, by_group, mixtures, n)
    if path is None:
        print_csv(frame)
    else:
        write_table(frame, path)


def _export_ldavis(model: Path, period: str | None, out: Path | None) -> None:
    from topicdrift.analysis.export import check_table_file, replacing
    from topicdrift.analysis.ldavis import ldavis_json
    from topicdrift.evolution.stored.opening import open_model

    path = None if out is None else check_table_file(out, (".json",))
    text = ldavis_json(open_model(model), period)
    if path is None:
        print_data(text)
    else:
        with replacing(path) as file:
            file.write(text.encode())
