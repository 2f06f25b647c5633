"""`topicdrift show`."""

from pathlib import Path


def show(model: Path, topic: int | None = None, /) -> None:
    """Print a model's firm events and its topics by theme, or one topic in detail.

    Parameters
    ----------
    model
        The model's folder.
    topic
        A topic's id, to see its events, its words period by period, its groups and documents.
    """
    from topicdrift.analysis.words.labels import check_topic
    from topicdrift.evolution.stored.fitted import open_model

    fitted = open_model(model)
    if topic is None:
        from topicdrift.cli.printing.overview import print_overview

        print_overview(fitted)
    else:
        from topicdrift.cli.printing.detail import print_topic

        print_topic(fitted, check_topic(fitted, topic))
