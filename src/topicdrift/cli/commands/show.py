"""`show`, `stories` and `quotes`: the commands that print topics and stories."""

import re
from typing import Annotated

from cyclopts import Parameter

from topicdrift.cli.options import (
    File,
    Model,
    table_file,
)
from topicdrift.runtime.errors import check_whole

_ID = re.compile(r"\s*[+-]?\d+\s*")


def show(model: Model, /, *words: str) -> None:
    """Print a model's stories, events and topics, one topic in detail, or those with some words.

    Topics are listed by theme, and those that are not subjects come last.
    "stable" is how well independent runs agree on a topic.
    The sparkline is its share through time, scaled to its peak in periods with enough documents.
    A dot means not active, ? too little text to tell, and a blank no documents.
    For one topic, words after a + mark the period: it uses them over 1.5 times as often as usual.

    Parameters
    ----------
    words
        A topic's id, to see its events, its words period by period, its groups and quotations.
        Or words, to list the topics that use them.
    """
    if not words:
        from topicdrift.cli.printing.overview import print_overview
        from topicdrift.evolution.stored.formats import open_snapshot

        print_overview(open_snapshot(model))
        return
    from topicdrift.analysis.words.labels import check_topic
    from topicdrift.cli.printing.detail import print_search, print_topic
    from topicdrift.evolution.stored.curated import open_model

    fitted, text = open_model(model), " ".join(words)
    if _ID.fullmatch(text):
        print_topic(fitted, check_topic(fitted, int(text)))
    else:
        from topicdrift.analysis.findings.search import search  # It loads the tokenizer's kernels.

        print_search(fitted, text, search(fitted, text))


def stories(
    model: Model,
    /,
    *words: str,
    topic: Annotated[int | None, Parameter(metavar="ID")] = None,
    group: Annotated[str | None, Parameter(metavar="NAME")] = None,
    n: Annotated[int, Parameter(metavar="N")] = 50,
) -> None:
    """Print the strongest stories, or one in detail.

    A story is a small, specific matter beneath the topics, such as one outbreak or one trial.
    Unless it says "no burst", it is concentrated in time beyond chance.

    Parameters
    ----------
    words
        A story's id, to see its words, its documents by date, its groups and quotations.
        Or words, to list the stories that have them.
    topic
        Only those of this topic.
    group
        Only those with a document of this group.
    n
        How many to list. `export MODEL stories` has all.
    """
    from topicdrift.analysis.findings.stories import chosen
    from topicdrift.analysis.tables.stories import check_story, described, why_none
    from topicdrift.cli.printing.layout import say_wrapped
    from topicdrift.cli.printing.stories import print_stories, print_story
    from topicdrift.evolution.stored.curated import open_model

    fitted, text, n = open_model(model), " ".join(words), check_whole("--n", n)
    table = described(fitted)
    if reason := why_none(fitted):
        say_wrapped(reason)
    elif _ID.fullmatch(text):
        print_story(fitted, table.filter(story=check_story(table, int(text))).row(0, named=True))
    elif (found := chosen(fitted, table, text, topic, group)).height:
        print_stories(found.head(n).to_dicts())
        say_wrapped(f"Showing {min(n, found.height):,} of {found.height:,}, the strongest first.")
    else:
        say_wrapped("No story matches." if table.height else "No story was found.")


def quotes(
    model: Model,
    topic: int,
    /,
    *,
    period: Annotated[str | None, Parameter(metavar="LABEL")] = None,
    group: Annotated[str | None, Parameter(metavar="NAME")] = None,
    n: Annotated[int, Parameter(metavar="N")] = 5,
    out: File = None,
) -> None:
    """Quote the passages that are most about a topic.

    Parameters
    ----------
    topic
        The topic's id.
    period
        Only from this period, such as 2015 or 2015-03.
    group
        Only from this group.
    n
        How many to give, each from another document.
    out
        Write them to a .csv, .tsv, .parquet, .xlsx, .dta or .sav file instead.
    """
    from topicdrift.analysis.export import write_table
    from topicdrift.analysis.findings import quotes as stored
    from topicdrift.cli.printing.detail import print_quotes
    from topicdrift.evolution.stored.curated import open_model

    path = table_file(out)
    fitted = open_model(model)
    table = stored.quotes(fitted, topic, period, group, n)
    if path is None:
        print_quotes(fitted, table, spaced=True)
    else:
        write_table(table, path)
