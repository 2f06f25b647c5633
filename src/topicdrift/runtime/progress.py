"""Notices and progress bars, all on standard error."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from topicdrift.runtime.errors import TopicdriftError

_log = logging.getLogger("topicdrift")
_bars_wanted = ContextVar("bars_wanted", default=False)
_shown_names = ContextVar[tuple[tuple[str, str], ...]]("shown_names", default=())
# Control characters, the marks that reorder a line, and what XML forbids. Newline and tab are safe.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """Make users' text safe for a terminal or an SVG file."""
    return _UNPRINTABLE.sub("\ufffd", text)


def notice(message: str) -> None:
    """Tell the user something they should know. Python shows this level without any set-up."""
    _log.warning(printable(renamed(message)))


def renamed(message: str) -> str:
    for name, shown in _shown_names.get():
        message = message.replace(name, shown)
    return message


@contextmanager
def renaming(name: str, shown: str) -> Iterator[None]:
    """Have the notices and errors inside show a temporary path by the name that the user knows."""
    before = _shown_names.get()
    _shown_names.set(((name, shown), *before))
    try:
        yield
    except TopicdriftError as error:
        error.args = (renamed(str(error)),)
        raise
    finally:
        _shown_names.set(before)


@contextmanager
def showing_bars(wanted: bool = True) -> Iterator[None]:
    """Draw the bars of the work done inside; a library call draws none by itself."""
    token = _bars_wanted.set(wanted)
    try:
        yield
    finally:
        _bars_wanted.reset(token)


@contextmanager
def progress(label: str | None, total: int | None) -> Iterator[Callable[[], None]]:
    """Yield a function to call after each of `total` steps. Only the outermost bar is drawn."""
    if label is None or not _bars_wanted.get():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = ("{task.description:<22}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    bar = Progress(*columns, console=Console(stderr=True), redirect_stdout=False)
    with showing_bars(False), bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)
        bar.update(task, total=1, completed=1)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def in_prose(items: Sequence[str]) -> str:
    """List one or more items as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
