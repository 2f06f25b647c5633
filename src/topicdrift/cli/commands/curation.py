"""`label`, `name`, `merge`, `split`, `hide` and `restore`: the commands that curate topics."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from topicdrift.cli.options import Count, Jobs, Model, Switch
from topicdrift.cli.printing.terminal import say
from topicdrift.runtime.errors import TopicdriftError

if TYPE_CHECKING:
    from topicdrift.evolution.stored.fitted import Fitted
    from topicdrift.store.snapshot import Snapshot


def label(
    model: Model,
    topic: int | None = None,
    text: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    /,
    *,
    table: Annotated[Path | None, Parameter(name="--from", metavar="FILE")] = None,
) -> None:
    """Rename a topic, or many. The name is stored in the model, and lasts through updates.

    Parameters
    ----------
    topic
        The topic's id.
    text
        Its new name, in quotes if it has spaces.
    table
        A table with the columns topic and label, such as an edited export of the topics.
    """
    from topicdrift.analysis.words.labels import relabelled, topic_labels
    from topicdrift.cli.printing.layout import one_line
    from topicdrift.evolution.stored.curated import as_curated, open_model
    from topicdrift.store.folder import commit

    fitted = changed = open_model(model)
    if table is not None and topic is None:
        from topicdrift.analysis.naming.label_files import new_labels

        labels = new_labels(fitted, table)
    elif table is None and topic is not None and text is not None:
        labels = {topic: text}
    else:
        raise TopicdriftError("Give a topic's id and its new name, or else --from FILE.")
    for topic, text in labels.items():
        changed = as_curated(relabelled(changed, topic, text))
    commit(changed.snapshot, model)
    held = topic_labels(fitted)
    for topic, text in labels.items():
        say(one_line(f'Topic {topic} is now "{text}". It was "{held[topic]}".'))
    if not labels:
        say("The table has no new label.")


def name(
    model: Model,
    /,
    *,
    llm: Annotated[str | None, Parameter(metavar="URL")] = None,
    llm_model: Annotated[str | None, Parameter(metavar="NAME")] = None,
    undo: Switch = False,
) -> None:
    """Have a language model name the topics, the themes and the strongest stories.

    Their words and up to four quotations each go to the server that you name, and nowhere else.
    A key is taken from the variable OPENAI_API_KEY, and is not stored. Your own labels stay.
    Each name is saved as it comes, and repeating the command asks only for those that are missing.

    Parameters
    ----------
    llm
        The address of an OpenAI-compatible server, such as http://localhost:11434/v1.
    llm_model
        The model's name on that server.
    undo
        Remove all model-made names.
    """
    from topicdrift.analysis.findings.summary import with_overview
    from topicdrift.analysis.naming.chat import Chat
    from topicdrift.analysis.naming.names import named
    from topicdrift.cli.printing.overview import print_names
    from topicdrift.evolution.stored.curated import as_curated, open_model
    from topicdrift.store.folder import commit, writing

    if (bool(llm), bool(llm_model)) != (not undo, not undo):
        raise TopicdriftError(
            "Name a server and its model with --llm and --llm-model, or else give --undo."
        )
    fitted = open_model(model)
    snapshot = fitted.snapshot
    with writing(model):
        for names in named(fitted, Chat(llm, llm_model), llm_model) if llm and llm_model else [[]]:
            snapshot = commit(snapshot.changed(meta={"names": names}), model)
        after = as_curated(commit(with_overview(as_curated(snapshot)), model))
    if undo:
        say("No name is model-made now.")
    else:
        print_names(after.record.names)


def merge(
    model: Model,
    /,
    *topics: int,
    label: Annotated[str | None, Parameter(allow_leading_hyphen=True, metavar="TEXT")] = None,
) -> None:
    """Read several topics as one, under the lowest of their ids.

    Parameters
    ----------
    topics
        Two or more ids.
    label
        Its name. By default, one is made from its words.
    """
    from topicdrift.analysis.words.curation import merged

    curate(model, lambda fitted: merged(fitted, topics, label))


def split(model: Model, topic: int, /, n: Count = None, *, jobs: Jobs = -1) -> None:
    """Find finer topics within one, and read those in its place.

    The parts get new ids, and shares that add up to the topic's. `restore` undoes it.

    Parameters
    ----------
    topic
        The topic's id.
    n
        The number of parts. By default it is learned.
    """
    from topicdrift.analysis.findings.summary import with_overview
    from topicdrift.analysis.words.splits import split_topic
    from topicdrift.evolution.stored.curated import as_curated

    curate(
        model, lambda fitted: with_overview(as_curated(split_topic(fitted, topic, n, None, jobs)))
    )


def hide(model: Model, /, *topics: int) -> None:
    """Leave topics out of every table and report. The others' shares do not change.

    `show` ends with the merged and hidden topics, and `restore` brings them back.

    Parameters
    ----------
    topics
        Their ids.
    """
    from topicdrift.analysis.words.curation import hidden

    curate(model, lambda fitted: hidden(fitted, topics))


def restore(model: Model, /, *topics: int) -> None:
    """Undo hide, merge or split.

    Parameters
    ----------
    topics
        Hidden topics, or any ids of the merges or splits to undo.
    """
    from topicdrift.analysis.words.curation import restored

    curate(model, lambda fitted: restored(fitted, topics))


def curate(model: Path, change: Callable[[Fitted], Snapshot]) -> None:
    """Change the model in its folder, and say what is now merged, split or hidden."""
    from topicdrift.analysis.words.labels import topic_labels
    from topicdrift.cli.printing.overview import print_curation
    from topicdrift.evolution.stored.curated import as_curated, open_model
    from topicdrift.runtime.progress import counted
    from topicdrift.store.folder import commit, writing

    snapshot = change(open_model(model))
    with writing(model):
        fitted = as_curated(commit(snapshot, model))
    say(f"The model now lists {counted(len(fitted.listed), 'topic')}.")
    print_curation(fitted.record, topic_labels(fitted))
