"""Run tasks on Dask distributed, after checking that the cluster can do them."""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import version
from operator import call
from pathlib import Path
from secrets import token_hex
from typing import Any, Protocol
from weakref import WeakKeyDictionary

from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.forks import ForkError, check_polars

_PATIENCE = 5  # Seconds to wait for a scheduler to answer, and then for its first worker.
_RESUME = "Repeating the same fit resumes from the work finished in its folder."
_SHUT_DOWN = "The executor has been shut down. Pass a running one as executor, or None."
_first_used_in: WeakKeyDictionary[Any, int] = WeakKeyDictionary()  # executor -> process


class ClusterError(TopicdriftError, ConnectionError):
    """The cluster cannot do the work. The input is not at fault, so finished work is kept."""


class _HasExecutor(Protocol):
    """What this module needs of `tasks.Workers`, which is built on it."""

    @property
    def executor(self) -> Executor: ...


@contextmanager
def connect(url: str, shared: Path | None = None) -> Iterator[Executor]:
    """Yield an executor on the scheduler at `url`, whose workers can all write beside `shared`."""
    import asyncio  # Most commands have no use for it, and start sooner without.

    try:
        from distributed import Client
    except ImportError as error:
        raise TopicdriftError(
            '--scheduler needs Dask. Install it with: pip install "dask[distributed]"'
        ) from error
    try:
        asyncio.run(_greet(url))
        client = Client(url, timeout=_PATIENCE, set_as_default=False)
    except Exception as error:  # A bad address, certificate or peer each raise their own kind.
        raise ClusterError(
            f"Cannot reach a Dask scheduler at {url}. Check the address, that `dask scheduler` "
            f"is running there, and any TLS settings. Cause: {str(error) or 'no answer'}"
        ) from error
    with client, adopted(client) as executor:
        _wait_for_a_worker(client)
        if shared is not None:
            path = Path(shared).expanduser().absolute()
            _check_workers(executor, next(p for p in (path, *path.parents) if p.is_dir()))
        yield executor


@contextmanager
def adopted(executor: Any) -> Iterator[Executor]:
    """Make a Dask client or executor safe for our tasks. Other executors pass as they are."""
    if not callable(getattr(executor, "submit", None)):
        raise TopicdriftError(
            f"executor must be a concurrent.futures.Executor or a Dask client, not {executor!r}."
        )
    _refuse_inherited(executor)
    try:
        with _adapted(executor) as adapted:
            yield adapted
    except CancelledError as error:
        raise ClusterError(_SHUT_DOWN) from error
    except BrokenExecutor as error:
        raise ClusterError(
            f"A worker of the executor died; it may need more memory. {_RESUME}"
        ) from error
    except RuntimeError as error:
        if "after shutdown" not in str(error):  # Executors have no error of their own for this.
            raise
        raise ClusterError(_SHUT_DOWN) from error


def _refuse_inherited(executor: Any) -> None:
    """An executor's threads stay behind in a fork, so its tasks would never run."""
    with suppress(TypeError):  # It cannot be hashed, or weakly referred to.
        if _first_used_in.setdefault(executor, os.getpid()) != os.getpid():
            raise ClusterError(
                "The executor belongs to the process that this one was forked from. Leave it out, "
                'or make one here, or start workers with "spawn" or "forkserver".'
            )


@contextmanager
def _adapted(executor: Any) -> Iterator[Executor]:
    if "distributed" not in sys.modules:
        yield executor
        return
    from distributed import Client, KilledWorker
    from distributed.cfexecutor import ClientExecutor
    from distributed.client import ClosedClientError
    from distributed.comm import CommClosedError

    if not isinstance(executor, Client | ClientExecutor):
        yield executor
        return
    # Dask has no public way from an executor to its client; without one, we check less.
    client = executor if isinstance(executor, Client) else getattr(executor, "_client", None)
    if client is not None and client.status in ("closing", "closed"):
        raise ClusterError("The Dask client is closed. Pass an open one as executor, or None.")
    if isinstance(executor, Client):
        executor = executor.get_executor()
    try:
        yield _DaskExecutor(executor, client)
    except KilledWorker as error:
        raise ClusterError(
            f"Several Dask workers died on the same task; they may need more memory. {_RESUME}"
        ) from error
    except (CancelledError, ClosedClientError, CommClosedError) as error:
        raise ClusterError(f"The connection to the Dask scheduler was lost. {_RESUME}") from error


def check_shared(workers: _HasExecutor, directory: Path) -> None:
    """Refuse to start unless the workers can read and write `directory` by the same path."""
    _check_workers(workers.executor, directory.absolute())


class _DaskExecutor(Executor):
    def __init__(self, inner: Any, client: Any) -> None:
        self._inner, self.client = inner, client

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future:
        # Tasks read and write files, so equal arguments do not make an earlier result reusable.
        # The partial keeps Dask from searching the arguments and rebuilding their containers.
        return self._inner.submit(call, partial(function, *arguments, **keywords), pure=False)


async def _greet(url: str) -> None:
    """A Client would wait for ever on a port that accepts the connection and says nothing."""
    import asyncio

    from distributed import Security, rpc

    credentials = Security().get_connection_args("client")
    async with asyncio.timeout(_PATIENCE), rpc(url, connection_args=credentials) as peer:
        kind = (await peer.identity())["type"]
    if kind == "Worker":
        raise ConnectionError("that is a worker's address")


def _wait_for_a_worker(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=_PATIENCE)
    except TimeoutError as error:
        address = client.scheduler.address
        raise ClusterError(
            f"The Dask scheduler at {address} has no workers. Start one with: dask worker {address}"
        ) from error


def _check_workers(executor: Executor, directory: Path) -> None:
    """Each worker must find a file that we write, and write one that we find."""
    client = executor.client if isinstance(executor, _DaskExecutor) else None
    if client is not None:
        _wait_for_a_worker(client)
    question = directory / f".probe-{token_hex(8)}"
    release = version("topicdrift")
    try:
        question.touch()
    except OSError as error:
        raise ClusterError(f"Cannot write to {directory}: {error.strerror}.") from error
    try:
        for worker, answer in _ask_workers(executor, client, question).items():
            _check_answer(worker, answer, directory, release)
    finally:
        for path in directory.glob(f"{question.name}*"):
            path.unlink(missing_ok=True)


def _ask_workers(executor: Executor, client: Any, question: Path) -> dict[str, Any]:
    if client is None:  # There is no way to address each worker.
        task = executor.submit(_answer, question)
        return {"A worker": task.exception() or task.result()}
    answers = client.run(_answer, question, on_error="return")
    # A worker that has just died is no reason to stop: the scheduler reassigns its tasks.
    return {f"The worker {at}": got for at, got in answers.items() if not isinstance(got, OSError)}


def _answer(question: Path) -> tuple[str, str | None]:
    """Run on a worker: return its release, and the name of the file it wrote, if it could."""
    check_polars()
    reply = question.with_name(f"{question.name}-{token_hex(8)}")
    try:
        question.read_bytes()
        reply.touch()
    except OSError:
        return version("topicdrift"), None
    return version("topicdrift"), reply.name


def _check_answer(worker: str, answer: Any, directory: Path, release: str) -> None:
    if isinstance(answer, ForkError):
        raise answer
    if isinstance(answer, BaseException):
        raise ClusterError(
            f"{worker} cannot run topicdrift ({answer!r}). Install the same release everywhere."
        ) from answer
    theirs, reply = answer
    if theirs != release:
        raise ClusterError(
            f"{worker} has topicdrift {theirs}, but this is {release}. "
            "Install the same release everywhere."
        )
    if reply is None or not (directory / reply).exists():
        raise ClusterError(
            f"{worker} cannot see, or cannot write, the files in {directory}. Every worker needs "
            "shared storage under the same path: put the model's folder there, and TMPDIR too "
            "for work that has no folder."
        )
