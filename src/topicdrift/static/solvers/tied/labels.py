"""Read the user's names for shards: one label for each document."""

from numbers import Real
from typing import Any

import numpy as np

from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.phrases import counted
from topicdrift.runtime.progress import notice

UNKNOWN = -1  # The place of a document whose shard the model does not have.
_SHOWN = 5


def named_shards(shards: Any, n_documents: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted names, and each document's place among them."""
    labels = _labels(shards, n_documents)
    if None in labels:
        raise TopicdriftError(
            f"shards has no label for row {labels.index(None)}. "
            'Give such documents a shard of their own, such as "unknown".'
        )
    distinct = set(labels)
    texts = {isinstance(label, str) for label in distinct}
    if len(texts) > 1:
        raise TopicdriftError("shards mixes text and numbers. Use one or the other.")
    names = sorted(distinct)
    return np.array(names, object if True in texts else None), _places(labels, names)


def known_shards(shards: Any, n_documents: int, names: np.ndarray) -> np.ndarray:
    """Return each document's place among `names`, or `UNKNOWN` for a missing or new label."""
    labels = _labels(shards, n_documents)
    places = _places(labels, names.tolist())
    new = [labels[row] for row in np.flatnonzero(places == UNKNOWN) if labels[row] is not None]
    if new:
        notice(
            f"The shared topics stand in for {counted(len(set(new)), 'shard')} that fit did not "
            f"see, such as {new[0]!r}, in {counted(len(new), 'document')}."
        )
    return places


def place_of(shard: Any, names: np.ndarray) -> int:
    """Return one shard's place among `names`."""
    listed, label = names.tolist(), _plain(shard)
    if label not in listed:
        shown = ", ".join(map(repr, listed[:_SHOWN])) + (", ..." if len(listed) > _SHOWN else "")
        raise TopicdriftError(f"There is no shard {label!r}. shards_ lists them: {shown}")
    return listed.index(label)


def _labels(shards: Any, n_documents: int) -> list[Any]:
    wanted = f"shards must hold one label for each of {counted(n_documents, 'document')}"
    try:
        # As objects, a number among texts stays a number. Only dates must keep their own type.
        dates = getattr(getattr(shards, "dtype", None), "kind", None) in ("M", "m")
        given = np.asarray(shards, None if dates else object)
    except ValueError as error:
        raise TopicdriftError(f"{wanted}: {error}") from error
    if given.shape not in ((n_documents,), (n_documents, 1)):
        found = (
            f"its shape is {given.shape}" if given.ndim else f"it is one {type(shards).__name__}"
        )
        raise TopicdriftError(f"{wanted}, but {found}.")
    return [_plain(label) for label in given.ravel()]


def _plain(label: Any) -> Any:
    """Return Python's own text or number, or None for any kind of missing value."""
    if isinstance(label, np.generic) and label.dtype.kind in "biufU":
        label = label.item()
    if isinstance(label, str):
        return label
    if isinstance(label, Real) and not isinstance(label, np.timedelta64):
        return label if label == label else None
    if label is None or type(label).__name__ == "NAType":  # pandas' NA
        return None
    raise TopicdriftError(f"A shard's label must be text or a number, not {label!r}.")


def _places(labels: list[Any], names: list[Any]) -> np.ndarray:
    place = {name: number for number, name in enumerate(names)}
    return np.array([place.get(label, UNKNOWN) for label in labels], np.int64)
