"""Check the arguments of `fit` and `partial_fit` that would otherwise be passed over in silence."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from topicdrift.corpus.time.times import are_times
from topicdrift.corpus.values import as_series, as_text
from topicdrift.evolution.stored.settings import LOCAL_MODELS, local_model_name
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import notice

_NOT_STORED = ("n_jobs", "executor", "tokenizer", "local_model", "embeddings")
_SAMPLE_ROWS = 200


def check_target(y: Any, time: Any) -> None:
    """Ignore the labels that a pipeline passes to every step, but not times given by position."""
    if y is None or time is not None:
        return
    sample = np.asarray(y.toarray() if hasattr(y, "toarray") else y)
    if sample.ndim == 0 or are_times(as_text(as_series(sample.flat[:_SAMPLE_ROWS], "y"))):
        raise TopicdriftError(
            "Pass times and groups by name, as in fit(data, time=years). If y is a pipeline's "
            'target, pass time="none" as well.'
        )
    notice("y is not used. Times and groups go by name, as in fit(data, time=years).")


def check_local_model(stored: str | None, local_model: Any) -> None:
    if stored not in (None, *LOCAL_MODELS) and local_model is None:
        raise TopicdriftError(
            f"This model was fitted with its own local model, {stored}, which is not stored. "
            "Pass it again, as in topicdrift.load(folder, local_model=...)."
        )
    given = local_model_name(local_model)
    # A user's own class may have moved to another module, so its name is not compared.
    if given != stored and {given, stored} & {None, *LOCAL_MODELS}:
        raise TopicdriftError(
            f"This model was fitted with local_model={stored!r}; an update cannot use {given!r}."
        )


def announce_unused(fitted_with: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    """Name the parameters that were changed after the fit, and that an update cannot follow."""
    changed = [
        f"{name}={now[name]!r:.40} (it has {old!r:.40})"
        for name, old in fitted_with.items()
        if name not in _NOT_STORED and old is not now[name] and repr(old) != repr(now[name])
    ]
    if changed:
        notice(
            f"An update keeps the model's settings, and so ignores {', '.join(changed)}. To "
            "change them, call fit with all the documents."
        )
