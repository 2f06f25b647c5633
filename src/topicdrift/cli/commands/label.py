"""`topicdrift label`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from topicdrift.cli.printing.terminal import say


def label(
    model: Path, topic: int, text: Annotated[str, Parameter(allow_leading_hyphen=True)], /
) -> None:
    """Rename a topic for good.

    Parameters
    ----------
    model
        The model's folder.
    topic
        The topic's id.
    text
        Its new name, in quotes if it has spaces.
    """
    from topicdrift.analysis.words.labels import relabelled, topic_labels
    from topicdrift.cli.printing.layout import one_line
    from topicdrift.evolution.stored.opening import open_model
    from topicdrift.store.folder import commit, writing

    fitted = open_model(model)
    snapshot = relabelled(fitted, topic, text)
    with writing(model):
        commit(snapshot, model)
    say(one_line(f'Topic {topic} is now "{text}". It was "{topic_labels(fitted)[topic]}".'))
