"""`topicdrift restore`."""

from pathlib import Path

from topicdrift.cli.changing import curate


def restore(model: Path, /, *topics: int) -> None:
    """Undo hide or merge.

    Parameters
    ----------
    model
        The model's folder.
    topics
        Hidden topics, or any ids of the merges to part again.
    """
    from topicdrift.analysis.words.curation import restored

    curate(model, lambda fitted: restored(fitted, topics))
