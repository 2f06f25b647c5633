"""`topicdrift compare`."""

from pathlib import Path


def compare(model: Path, other: Path, /, *, out: Path | None = None) -> None:
    """Say which topics and events two models share, and which topics one splits or joins.

    Parameters
    ----------
    model
        The model's folder.
    other
        The folder of a model from another seed, other settings or another sample.
    out
        Also write every link and event to a .csv, .tsv, .parquet or .xlsx file.
    """
    from topicdrift.analysis.export import check_table_file, write_table
    from topicdrift.evolution.stored.opening import open_model

    path = None if out is None else check_table_file(out)
    first, second = open_model(model), open_model(other)
    from topicdrift.analysis.studies.comparison import comparison
    from topicdrift.cli.printing.comparison import print_comparison

    compared = comparison(first, second)
    if path is not None:
        write_table(compared.table, path)
    print_comparison(compared)
