"""`topicdrift fit`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Group, Parameter

from topicdrift.cli.options import (
    DEFAULT_INPUT,
    Count,
    Dedupe,
    File,
    Input,
    Jobs,
    Keep,
    Language,
    Period,
    Scheduler,
    Seed,
    Switch,
    Vectors,
    as_typed,
    executor_at,
    some_inputs,
)
from topicdrift.cli.printing.terminal import say

_Words = Parameter(group=Group("Words", sort_key=2))
_Method = Parameter(group=Group("Method", sort_key=3))
_MAX_EVENTS, _MAX_STORIES = 10, 5


def fit(
    *inputs: Path,
    out: Annotated[Path, Parameter(metavar="MODEL")],
    overwrite: Switch = False,
    period: Period = "auto",
    topics: Count = None,
    keywords: File = None,
    stories: bool = True,
    embeddings: Annotated[str | None, Parameter(metavar="NAME")] = None,
    seed: Seed = 0,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    source: Input = DEFAULT_INPUT,
    keep: Keep = None,
    dedupe: Dedupe = False,
    accept_far_dates: Switch = False,
    vectors: Vectors = None,
    language: Annotated[Language, _Words] = "en",
    stop_words: Annotated[File, _Words] = None,
    stem: Annotated[Switch, _Words] = False,
    keep_boilerplate: Annotated[Switch, _Words] = False,
    excerpts: Annotated[bool, _Words] = True,
    preset: Annotated[Literal["auto", "paper"], _Method] = "auto",
    runs: Annotated[Count, _Method] = None,
    local_model: Annotated[
        Literal["lda", "mixture", "cosac", "variational"] | None, _Method
    ] = None,
    lookahead: Annotated[bool, _Method] = True,
    tau0: Annotated[float | None, _Method] = None,
    tau1: Annotated[float | None, _Method] = None,
    gamma0: Annotated[float | None, _Method] = None,
) -> None:
    """Find the topics in your documents, and save them as a model.

    If no text or time column is named, the obvious one is taken, with a notice.
    If a fit is stopped, the same command resumes it.

    Parameters
    ----------
    inputs
        Tables, exports of references, news or chats, folders or zips of documents, bags of words.
    out
        The folder to save the model in.
    overwrite
        Replace a model that is already there. Other folders are never replaced.
    period
        auto, day, week, month, quarter, year, decade, or a number for bins of that width.
    topics
        The number of topics (n_topics in Python). By default, it is learned.
    keywords
        Topics to look for: lines such as "landmines: mines, demining", or a JSON object.
    stories
        Find the small, specific matters beneath the topics too, such as one outbreak.
    embeddings
        A sentence-transformers model or its folder, such as all-MiniLM-L6-v2.
        Topics then follow meaning as well as words. It needs the embed extra.
    keep
        A covariate to store with the documents for `effect`, such as an age. Repeat it for more.
    dedupe
        Count a repeated text once. Its other rows stay in the documents table.
    accept_far_dates
        Take dates far beyond the rest, though updates learn nothing from earlier ones.
    language
        The text's language, such as de; several joined by commas; or none.
    stop_words
        A file of further words to leave out.
    stem
        Count a word's forms as one word.
    keep_boilerplate
        Read placeholders, copyright lines and cut-off links as text.
    excerpts
        Store each text's start, and passages to quote. Use --no-excerpts for licensed text.
    preset
        paper is the published method, without this tool's refinements.
    runs
        How many runs must agree on the topics: 5 by default.
        One is fastest: it refines the words briefly, and gives no stability.
    local_model
        The static model that initialises the topics. By default, the preset's.
    lookahead
        With --no-lookahead, no period's results draw on later documents.
    tau0
        The von Mises-Fisher concentration of a topic around its previous period's.
        From 1e-30 to 1e30; a larger one means less drift. By default, the preset's.
    tau1
        The concentration of a local topic around its global one, in the same range.
        By default, the preset's.
    gamma0
        The mass of the beta process: a larger one means more new topics. By default, the preset's.
    """
    paths = some_inputs(inputs)
    from topicdrift.store.folder import check_writable

    check_writable(out, overwrite)
    from topicdrift.analysis.findings.summary import overview_of
    from topicdrift.cli.printing.events import print_firm_events
    from topicdrift.cli.printing.stories import print_leading_stories
    from topicdrift.model import TopicEvolution

    with executor_at(scheduler, out) as executor:
        model = TopicEvolution(
            n_topics=topics,
            period=period,
            preset=preset,
            random_state=seed,
            n_jobs=jobs,
            executor=executor,
            language=language,
            stop_words=stop_words,
            stem=stem,
            excerpts=excerpts,
            local_model=local_model,
            lookahead=lookahead,
            tau0=tau0,
            tau1=tau1,
            gamma0=gamma0,
            runs=runs,
            keywords=keywords,
            keep_boilerplate=keep_boilerplate,
            stories=stories,
            embeddings=embeddings,
        )
        model.fit(
            paths,
            folder=out,
            overwrite=overwrite,
            keep=keep,
            dedupe=dedupe,
            accept_far_dates=accept_far_dates,
            vectors=vectors,
            **source.keywords(),
        )
    overview = overview_of(model._fitted)
    say(f"Found {overview.size}.")
    print_leading_stories(overview, _MAX_STORIES)
    print_firm_events(overview, _MAX_EVENTS)
    say()
    say(f"See them with `topicdrift show {as_typed(out)}` or `topicdrift report {as_typed(out)}`.")
