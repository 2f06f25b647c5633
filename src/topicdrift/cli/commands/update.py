"""`topicdrift update`."""

from pathlib import Path

from topicdrift.cli.options import (
    DEFAULT_INPUT,
    Input,
    Jobs,
    Keep,
    Scheduler,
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
) -> None:
    """Add documents to a model, and say what was born, returned, went dormant or surged.

    Topics keep their ids and labels. Columns and settings default to the model's.

    Parameters
    ----------
    model
        The model's folder, which is updated in place.
    inputs
        The new documents, in any form that fit reads.
    keep
        A column to store besides those that the model keeps; none if the input lacks those.
    """
    paths = some_inputs(inputs)
    from topicdrift.cli.printing.news import print_news
    from topicdrift.model import load

    loaded = load(model)
    before = loaded._fitted
    with executor_at(scheduler, model) as executor:
        loaded.set_params(n_jobs=jobs, executor=executor)
        loaded.partial_fit(paths, folder=model, keep=keep, **source.keywords())
    print_news(before, loaded._fitted)
