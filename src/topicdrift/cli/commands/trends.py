"""`topicdrift trends`."""

from pathlib import Path


def trends(
    model: Path, /, before: str, after: str, *, out: Path | None = None, figure: Path | None = None
) -> None:
    """Say which topics rose or fell between two windows of time, and which words came and went.

    Parameters
    ----------
    model
        The model's folder.
    before
        A period, a span such as 1990-1999 or 2020-01..2020-06, or several with commas between.
    after
        The window to compare with it.
    out
        Also write every topic's row to a .csv, .tsv, .parquet or .xlsx file.
    figure
        Also draw the changes in an .svg, .png or .pdf file.
    """
    from topicdrift.analysis.export import check_figure_file, check_table_file, write_table
    from topicdrift.evolution.stored.opening import open_model

    path = None if out is None else check_table_file(out)
    figure, fitted = check_figure_file(figure), open_model(model)
    from topicdrift.analysis.studies.changes import changes, windows
    from topicdrift.cli.printing.changes import print_changes

    chosen = windows(fitted, before, after)
    table = changes(fitted, *chosen)
    if path is not None:
        write_table(table, path)
    if figure is not None:
        from topicdrift.report.study_figures import changes_figure

        changes_figure(fitted, table, *chosen).save(figure)
    print_changes(table, *chosen)
