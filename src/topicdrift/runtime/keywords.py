"""Methods that list the keywords for reading their input, and pass them on to a reader."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any, TypeVar

_Method = TypeVar("_Method", bound=Callable[..., Any])


def hides_unknown(method: _Method) -> _Method:
    """Leave `**unknown` out of the signature that `help` and scikit-learn see.

    A method takes it only so that the reader can name a mistyped keyword and list the right ones.
    """
    signature = inspect.signature(method)
    listed = [own for own in signature.parameters.values() if own.kind is not own.VAR_KEYWORD]
    method.__signature__ = signature.replace(parameters=listed)  # type: ignore[attr-defined]
    return method


def passed_on(record: Any, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """From a method's `locals()`, pick the keyword-only fields of `record`, and `**unknown`."""
    return {name: arguments[name] for name in _keywords(record)} | arguments["unknown"]


def unrequested(record: Any, *, besides: str = "") -> dict[str, bool]:
    """Tell scikit-learn's metadata routing to withhold these keywords until they are requested.

    Its own default is an error whenever another step of a pipeline is given one of that name.
    """
    return {name: False for name in _keywords(record) if name != besides}


def _keywords(record: Any) -> list[str]:
    return [field.name for field in fields(record) if field.kw_only]
