"""`topicdrift update`."""

from pathlib import Path

from topicdrift.cli.options import (
    DEFAULT_INPUT,
    Dedupe,
    Input,
    Jobs,
    Keep,
    MovedEncoder,
    Scheduler,
    Switch,
    Vectors,
    executor_at,
    some_inputs,
)


def update(
    model: Path,
    /,
    *inputs: Path,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    source: Input = DEFAULT_INPUT,
    keep: Keep = None,
    dedupe: Dedupe = False,
    accept_far_dates: Switch = False,
    vectors: Vectors = None,
    embeddings: MovedEncoder = None,
) -> None:
    """Add documents to a model, and say which stories are new and which topics changed.

    Topics and stories keep their ids. Columns and settings default to the model's.

    Parameters
    ----------
    model
        The model's folder, which is updated in place.
    inputs
        The new documents, in any form that fit reads.
    keep
        A column to store besides those that the model keeps; none if the input lacks those.
    dedupe
        Count a repeated text once, from now on. A model fitted with it always does.
    accept_far_dates
        Take dates far beyond the rest, though they close all earlier periods.
    """
    paths = some_inputs(inputs)
    from topicdrift.cli.printing.news import print_news
    from topicdrift.evolution.stored.curated import open_model
    from topicdrift.model import load

    open_model(model)  # It refuses the other kinds of model, which `load` would open.
    loaded = load(model, embeddings=embeddings)
    before = loaded._fitted
    with executor_at(scheduler, model) as executor:
        loaded.set_params(n_jobs=jobs, executor=executor)
        loaded.partial_fit(
            paths,
            folder=model,
            keep=keep,
            dedupe=dedupe,
            accept_far_dates=accept_far_dates,
            vectors=vectors,
            **source.keywords(),
        )
    print_news(before, loaded._fitted)
