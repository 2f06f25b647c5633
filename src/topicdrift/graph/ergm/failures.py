"""Why a model has no estimate, and what to try instead."""

from collections.abc import Sequence

import numpy as np

from topicdrift.runtime.errors import TopicdriftError

_MOST_NAMED = 6


def collinear(names: Sequence[str], direction: np.ndarray) -> TopicdriftError:
    involved = [names[column] for column in _involved(direction)]
    if len(involved) == 1:
        return TopicdriftError(
            f"The term {involved[0]} is constant: it is the same for every graph on these nodes, "
            "so it has no estimate. Leave it out."
        )
    return TopicdriftError(
        f"The terms {_listed(involved)} are collinear: one follows from the rest, so their effects "
        "cannot be told apart. Leave one out. If an attribute hardly varies around a large mean, "
        "subtract that."
    )


def infinite(names: Sequence[str], direction: np.ndarray) -> TopicdriftError:
    moving = [
        f"{names[column]} {'rises' if direction[column] > 0 else 'falls'}"
        for column in _involved(direction)
    ]
    return TopicdriftError(
        f"The estimate is infinite: the likelihood grows without end as {_listed(moving)}. The "
        "graph has as few or as many of something as it could, as when a category has no edges or "
        "there is no triangle. Leave that term out, or merge rare categories."
    )


def degenerate(names: Sequence[str], symptom: str) -> TopicdriftError:
    return TopicdriftError(
        f"The model is degenerate: near the coefficients that match this graph, {symptom}. "
        f"{_remedy(names)}"
    )


def unmixed(names: Sequence[str], n_sweeps: int, worth: float, max_sweeps: int) -> TopicdriftError:
    return TopicdriftError(
        f"The chains have not mixed: their last {n_sweeps:,} sweeps are worth about {worth:,.0f} "
        f"independent graphs, too few to finish within {max_sweeps:,}. Raise max_sweeps "
        f"(--max-sweeps), unless the model is close to degenerate. {_remedy(names)}"
    )


def _remedy(names: Sequence[str]) -> str:
    if "triangles" in names:
        return "Try gwesp(0.25) in place of triangles."
    return "Try a smaller decay, or attributes that explain who links to whom."


def _involved(direction: np.ndarray) -> np.ndarray:
    return np.flatnonzero(abs(direction) > 1e-3 * abs(direction).max())


def _listed(items: list[str]) -> str:
    if len(items) > _MOST_NAMED:
        items = [*items[: _MOST_NAMED - 1], f"{len(items) - _MOST_NAMED + 1} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
