"""`coding-sheet` and `validate`: the commands by which people check the topics."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from topicdrift.cli.options import (
    DEFAULT_INPUT,
    File,
    Input,
    Model,
    Texts,
    TopicIds,
    as_typed,
    table_file,
    texts_source,
    topic_ids,
)
from topicdrift.cli.printing.terminal import say


def coding_sheet(
    model: Model,
    /,
    *,
    out: Annotated[Path, Parameter(metavar="FILE")] = Path("coding.xlsx"),
    texts: Texts = None,
    topics: TopicIds = None,
    n: Annotated[int, Parameter(metavar="N")] = 20,
    source: Input = DEFAULT_INPUT,
) -> None:
    """Write a blind workbook in which people check the topics.

    Coders find an intruder among each topic's words, and say whether passages are about it.

    Parameters
    ----------
    out
        The .xlsx file. Give each coder a copy.
    topics
        The topics to check, as in 3 5 or 3,5. By default, all.
    n
        The passages of each topic. A third as many decoys are added.
    """
    from topicdrift.analysis.validation.workbook import write_coding_sheet
    from topicdrift.evolution.stored.curated import open_model

    path = write_coding_sheet(
        open_model(model), out, texts_source(texts, source), topic_ids(topics), n
    )
    say(f"Wrote {path}. Give each coder a copy, and then run:")
    say(f"topicdrift validate {as_typed(model)} FILE...")


def validate(model: Model, /, *sheets: Path, out: File = None) -> None:
    """Score filled coding sheets, and add the result to the report's methods paragraph.

    Parameters
    ----------
    sheets
        The coders' files: workbooks, or their sheets saved as CSV.
    out
        Also write the table to a .csv, .tsv, .parquet, .xlsx, .dta or .sav file.
    """
    from topicdrift.analysis.export import write_table
    from topicdrift.analysis.validation.answers import read_answers
    from topicdrift.analysis.validation.scores import scores, summary_text
    from topicdrift.cli.printing.reading import print_validation
    from topicdrift.evolution.stored.curated import open_model
    from topicdrift.store.folder import commit

    path, fitted = table_file(out, *sheets), open_model(model)
    table, overall = scores(fitted, read_answers(fitted, list(sheets)))
    if path is not None:
        write_table(table, path)
    print_validation(table, summary_text(overall))
    commit(fitted.snapshot.changed(meta={"validation": overall}), model)
