"""`topicdrift hide`."""

from pathlib import Path

from topicdrift.cli.changing import curate


def hide(model: Path, /, *topics: int) -> None:
    """Leave topics out of every table and report. The others' shares do not change.

    Parameters
    ----------
    model
        The model's folder.
    topics
        Their ids.
    """
    from topicdrift.analysis.words.curation import hidden

    curate(model, lambda fitted: hidden(fitted, topics))
