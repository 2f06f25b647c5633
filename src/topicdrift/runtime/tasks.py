"""One way to run work: pure functions through an executor, results in the order asked."""

import ctypes
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from numbers import Integral
from queue import SimpleQueue
from typing import Any, TypeVar

from topicdrift.runtime.cluster import adopted
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.progress import progress

_Result = TypeVar("_Result")
# An executor does not say how many workers it has; this keeps a few hundred of them busy.
_CLUSTER_WINDOW = 512


@dataclass(frozen=True)
class Workers:
    """An executor, and how many tasks may be under way or waiting to be collected."""

    executor: Executor
    window: int
    _unfinished: set[Future[Any]] = field(default_factory=set, init=False, compare=False)

    def map(
        self,
        function: Callable[..., _Result],
        jobs: Iterable[tuple[Any, ...]],
        label: str | None = None,
    ) -> Iterator[_Result]:
        """Yield `function(*job)` for each job, in order. Later jobs run while the caller works."""
        pending: deque[Future[_Result]] = deque()
        with progress(label, len(jobs) if isinstance(jobs, Sized) else None) as advance:
            try:
                for job in jobs:
                    pending.append(self.submit(function, job))
                    if len(pending) >= self.window:
                        yield pending.popleft().result()
                        advance()
                while pending:
                    yield pending.popleft().result()
                    advance()
            finally:
                for future in pending:
                    future.cancel()

    def balanced(
        self,
        function: Callable[..., _Result],
        jobs: Sequence[tuple[Any, ...]],
        costs: Sequence[float],
        label: str | None = None,
    ) -> list[_Result]:
        """Return what `map` yields, scheduling the longest jobs first to balance the load."""
        order = sorted(range(len(jobs)), key=lambda at: -costs[at])
        results = dict(
            zip(order, self.map(function, [jobs[at] for at in order], label), strict=True)
        )
        return [results[at] for at in range(len(jobs))]

    def as_finished(
        self, function: Callable[..., _Result], ready: deque[tuple[Any, ...]]
    ) -> Iterator[_Result]:
        """Yield `function(*job)` for each job as it ends. The caller may add to `ready` meanwhile.

        The order depends on the workers, so whatever the caller makes of the results must not.
        """
        running: set[Future[_Result]] = set()
        # Unlike `wait`, a callback also hears of a task that its executor's shutdown cancelled.
        finished: SimpleQueue[Future[_Result]] = SimpleQueue()
        try:
            while ready or running:
                while ready and len(running) < self.window:
                    running.add(future := self.submit(function, ready.popleft()))
                    future.add_done_callback(finished.put)
                running.remove(future := finished.get())
                yield future.result()
        finally:
            for future in running:
                future.cancel()

    def stop(self) -> None:
        """Drop the tasks that wait, and see out those that run: they would go on writing files."""
        wait([future for future in self._unfinished.copy() if not future.cancel()])

    def submit(self, function: Callable[..., _Result], job: tuple[Any, ...]) -> Future[_Result]:
        """Start one task, beside those that follow."""
        future = self.executor.submit(_run, function, *job)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future


@contextmanager
def workers(n_jobs: int | None = -1, executor: Executor | None = None) -> Iterator[Workers]:
    """Provide `executor`, or else `n_jobs` threads, with linear algebra on one thread each.

    A threaded BLAS sums in an order that depends on the core count, and so would the results.
    """
    threads = thread_count(n_jobs)
    on_threads = executor is None
    provider = ThreadPoolExecutor(threads, "topicdrift") if on_threads else adopted(executor)
    with _blas().limit(limits=1), provider as provided:
        available = Workers(provided, 2 * threads + 1 if on_threads else _CLUSTER_WINDOW)
        try:
            yield available
        finally:
            available.stop()


def thread_count(n_jobs: int | None) -> int:
    """Read `n_jobs` as scikit-learn does: -1 is every core, -2 all but one, None is one."""
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise TopicdriftError(
            f"n_jobs (--jobs) must be a number of threads, or -1 for every core, not {n_jobs!r}."
        )
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(n_jobs) if n_jobs > 0 else max(1, (cores or 1) + 1 + int(n_jobs))


def _run(function: Callable[..., _Result], *arguments: Any) -> _Result:
    # A worker in another process has its own BLAS. The limit stays, as its other tasks need it.
    _blas().limit(limits=1)
    return function(*arguments)


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401  SciPy brings a second BLAS, which must be loaded to be seen.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def release_freed() -> None:
    """Call between stages that run on different threads.

    glibc keeps what a thread frees for that thread alone, so their peaks would add up.
    """
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(ctypes.c_size_t(0))
