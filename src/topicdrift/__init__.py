"""Find the topics in dated documents and follow them through time and across groups."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from topicdrift import graph, matching
    from topicdrift.model import TopicEvolution, load
    from topicdrift.runtime.errors import TopicdriftError
    from topicdrift.static.cosac import CoSAC
    from topicdrift.static.lda import LDA
    from topicdrift.static.mixture import MultinomialMixture

__all__ = [
    "LDA",
    "CoSAC",
    "MultinomialMixture",
    "TopicEvolution",
    "TopicdriftError",
    "graph",
    "load",
    "matching",
]

# Names load on first use, so that `topicdrift --help` does not wait for numba or scikit-learn.
_HOMES = {
    "LDA": "static.lda",
    "CoSAC": "static.cosac",
    "MultinomialMixture": "static.mixture",
    "TopicEvolution": "model",
    "TopicdriftError": "runtime.errors",
    "load": "model",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    if name in __all__:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
