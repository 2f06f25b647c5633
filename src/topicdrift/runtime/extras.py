"""The packages that come only with an extra."""

from collections.abc import Iterator
from contextlib import contextmanager

from topicdrift.runtime.errors import TopicdriftError


@contextmanager
def importing(package: str, extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import into advice. `purpose` is the subject of "needs"."""
    try:
        yield
    except ImportError:
        raise TopicdriftError(
            f"{purpose} needs the {package} package, which is not installed. Run: pip install "
            f'{package} (or, in topicdrift\'s folder, pip install ".[{extra}]").'
        ) from None
