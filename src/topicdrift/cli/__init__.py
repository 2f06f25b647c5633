"""The command line: arguments and printing only.

In: the arguments. Out: results on standard output, notices on standard error, and an exit status.
Start with `main` below, then the command's module in `commands/`. `options.py` has shared flags.
"""

import atexit
import errno
import gc
import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING

from topicdrift.cli.printing.terminal import OutputClosed, drop_unwritable_output
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import printable, showing_bars

if TYPE_CHECKING:
    from cyclopts import App

# Each command's module in `commands/`, in the order of `--help`.
COMMANDS = {
    "demo": "demo",
    "fit": "fit",
    "update": "update",
    **dict.fromkeys(["show", "stories", "quotes"], "show"),
    **dict.fromkeys(["documents", "frequency"], "reading"),
    **dict.fromkeys(["effect", "trends", "compare"], "studies"),
    **dict.fromkeys(["label", "name", "merge", "split", "hide", "restore"], "curation"),
    **dict.fromkeys(["coding-sheet", "validate"], "validation"),
    **dict.fromkeys(["export", "assign"], "export"),
    "evaluate": "evaluate",
    "report": "report",
    **dict.fromkeys(["blocks", "latent", "exchangeable", "p1", "ergm"], "graphs"),
    "links": "links",
}
# The parser would print a list of inputs as "[ARGS...]".
_USAGE = {
    "fit": "INPUT... --out MODEL",
    "update": "MODEL INPUT...",
    "assign": "MODEL INPUT...",
    "show": "MODEL [TOPIC | WORDS...]",
    "stories": "MODEL [STORY | WORDS...]",
    "frequency": "MODEL WORD...",
    "label": "MODEL (TOPIC TEXT | --from FILE)",
    "validate": "MODEL SHEET...",
    "merge": "MODEL TOPIC TOPIC...",
    "hide": "MODEL TOPIC...",
    "restore": "MODEL TOPIC...",
    "evaluate": "MODEL [INPUT...]",
    "ergm": "EDGES [TERMS]",
}
_HELP = """Find the topics in dated documents and follow them through time and across groups.

Results go to standard output, and progress and notices to standard error. The exit status is 0 on \
success, 2 for a mistake or a file that cannot be read or written, and 130 after Ctrl-C. The first \
Ctrl-C lets running tasks finish, and a second stops at once. Either way a model stays whole."""
_RESUMABLE = {"demo", "fit", "update"}
_MISTAKE, _INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    if arguments is None:
        _start_quickly()
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    try:
        with _interruptible():
            _run(arguments)
    except OutputClosed:
        return 0
    except TopicdriftError as error:
        return _fail(str(error))
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        hint = " Make room, or set TMPDIR to a folder that has some." if full else ""
        return _fail(f"{where}{error.strerror or error}.{hint}")
    except MemoryError:
        return _fail("Out of memory. Try fewer --jobs, fewer --topics or a wider --period.")
    except KeyboardInterrupt:
        hint = " Repeat the command to resume." if {*arguments[:1]} & _RESUMABLE else ""
        print(f"\nInterrupted.{hint}", file=sys.stderr)
        return _INTERRUPTED
    finally:
        drop_unwritable_output()
    return 0


def _run(arguments: list[str]) -> None:
    from cyclopts import CycloptsError

    named = [name for name in arguments[:1] if name in COMMANDS]
    parser = application(named or COMMANDS)
    try:
        command, bound, _ = parser.parse_args(arguments, print_error=False, exit_on_error=False)
    except CycloptsError as error:
        manual = " ".join(["topicdrift", *named, "--help"])
        raise TopicdriftError(f"{error}\nSee `{manual}`.") from None
    _limit_table_threads(bound.arguments.get("jobs", -1))
    with showing_bars():
        command(*bound.args, **bound.kwargs)


def application(commands: Iterable[str]) -> "App":
    """The parser of these commands."""
    from cyclopts import App, Parameter

    app = App(
        name="topicdrift",
        help=_HELP,
        help_format="plaintext",
        version=lambda: import_module("topicdrift").__version__,
        default_parameter=Parameter(negative_iterable=(), negative_none=()),
    )
    for place, name in enumerate(commands):
        usage = f"Usage: topicdrift {name} {_USAGE[name]} [OPTIONS]" if name in _USAGE else None
        module = import_module(f"{__name__}.commands.{COMMANDS[name]}")
        app.command(getattr(module, name.replace("-", "_")), sort_key=place, usage=usage)
    return app


def _start_quickly() -> None:
    """Settings for the whole process, which the library may not make for its callers."""
    # OpenBLAS's idle threads would spin for a tenth of a second at each load and after each call.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    # A short command would spend a fifth of its time on looking for cycles among its imports.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _limit_table_threads(jobs: int) -> None:
    """Polars sizes its thread pool once, as it loads."""
    if jobs != -1:
        from topicdrift.runtime.tasks import thread_count

        threads = thread_count(jobs)
        if "polars" not in sys.modules:
            os.environ["POLARS_MAX_THREADS"] = str(threads)


@contextmanager
def _interruptible() -> Iterator[None]:
    """The first Ctrl-C lets running tasks finish and tidies up; a second stops at once."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    pressed = threading.Event()

    def interrupt(*_: object) -> None:
        pressed.set()
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except BaseException:
        # Compiled libraries turn an interruption into another exception.
        if pressed.is_set():
            raise KeyboardInterrupt from None
        raise
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _fail(message: str) -> int:
    print(f"topicdrift: {printable(message)}", file=sys.stderr)
    return _MISTAKE
