"""What an estimator needs to hold an executor, to be changed from threads, and to be a step."""

import os
from collections.abc import Callable
from copy import copy
from functools import wraps
from threading import RLock
from typing import Any, Self, TypeVar, cast
from weakref import WeakKeyDictionary

_Class = TypeVar("_Class", bound=type)
_Method = TypeVar("_Method", bound=Callable[..., Any])
# Not kept on the models, which must stay fit to copy and to pickle.
_LOCKS: WeakKeyDictionary[object, RLock] = WeakKeyDictionary()
if hasattr(os, "register_at_fork"):  # A lock's holder does not live on in a forked child.
    os.register_at_fork(after_in_child=_LOCKS.clear)


class SharesExecutor:
    """An executor holds threads or connections, so clones share it and pickles leave it out.

    List it before scikit-learn's `BaseEstimator`.
    """

    def __sklearn_clone__(self) -> Self:
        bare: Any = super(SharesExecutor, copy(self))
        twin: Self = bare.__sklearn_clone__()
        if "executor" in vars(self):
            vars(twin)["executor"] = vars(self)["executor"]
        return twin

    def __getstate__(self) -> dict[str, Any]:
        state: Any = super().__getstate__()
        return dict(state) | ({"executor": None} if "executor" in state else {})


def takes_data_by_name(estimator: _Class) -> _Class:
    """scikit-learn's wrapper for `set_output` calls the first argument X, whatever its name."""

    def renaming(method: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(method)
        def call(self: object, data: Any, *arguments: Any, **keywords: Any) -> Any:
            return method(self, data, *arguments, **keywords)

        return call

    for name in ("transform", "fit_transform"):
        setattr(estimator, name, renaming(getattr(estimator, name)))
    return estimator


def in_turn(method: _Method) -> _Method:
    @wraps(method)
    def waiting(self: object, *arguments: Any, **keywords: Any) -> Any:
        with _LOCKS.setdefault(self, RLock()):
            return method(self, *arguments, **keywords)

    return cast(_Method, waiting)
