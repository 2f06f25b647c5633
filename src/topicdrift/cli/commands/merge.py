"""`topicdrift merge`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from topicdrift.cli.changing import curate


def merge(
    model: Path,
    /,
    *topics: int,
    label: Annotated[str | None, Parameter(allow_leading_hyphen=True, metavar="TEXT")] = None,
) -> None:
    """Read several topics as one, under the lowest of their ids.

    Parameters
    ----------
    model
        The model's folder.
    topics
        Two or more ids.
    label
        Its name. By default, one is made from its words.
    """
    from topicdrift.analysis.words.curation import merged

    curate(model, lambda fitted: merged(fitted, topics, label))
