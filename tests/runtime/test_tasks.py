import threading
from collections import deque
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info

from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.tasks import Workers, thread_count, workers


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_results_come_in_the_order_asked_although_tasks_overlap():
    second_done = threading.Event()

    def task(number):
        assert second_done.wait(30) if number == 0 else True
        second_done.set()
        return number

    with workers(2) as pool:
        assert list(pool.map(task, [(n,) for n in range(20)])) == list(range(20))


def test_jobs_are_drawn_only_a_window_ahead():
    drawn = []
    jobs = ((drawn.append(n) or n,) for n in range(100))
    with ThreadPoolExecutor(1) as executor:
        results = Workers(executor, 3).map(abs, jobs)
        assert next(results) == 0
        assert drawn == [0, 1, 2]


def test_a_failure_arrives_as_it_is_and_stops_later_jobs():
    started = []
    with pytest.raises(ZeroDivisionError), workers(1) as pool:
        list(pool.map(lambda n: started.append(n) or 1 / n, [(n,) for n in range(100)]))
    assert len(started) < 10


def test_linear_algebra_runs_on_one_thread_and_is_then_restored():
    with workers(1):  # Loads every BLAS.
        pass
    before = blas_threads()
    with workers(2) as pool:
        assert next(pool.map(blas_threads, [()])) <= {1}
    assert blas_threads() == before


def test_a_users_executor_is_used_and_left_running():
    with ThreadPoolExecutor(1, thread_name_prefix="mine") as executor:
        with workers(executor=executor) as pool:
            assert next(pool.map(threading.current_thread, [()])).name.startswith("mine")
        assert executor.submit(abs, -1).result() == 1


def test_n_jobs_is_read_as_in_scikit_learn():
    assert [thread_count(n) for n in (None, 3, -10_000)] == [1, 3, 1]
    assert thread_count(-2) == max(1, thread_count(-1) - 1)
    for bad in (0, 1.5, "2"):
        with pytest.raises(TopicdriftError, match="n_jobs"):
            thread_count(bad)


def test_balanced_starts_with_the_costliest_and_keeps_the_order():
    started = []

    def note(job):
        started.append(job)
        return job.upper()

    with workers(1) as pool:
        assert pool.balanced(note, [("a",), ("b",), ("c",)], [1, 3, 2]) == ["A", "B", "C"]
    assert started == ["b", "c", "a"]


def test_as_finished_yields_past_a_waiting_task_and_takes_new_jobs():
    released = threading.Event()

    def task(number):
        assert released.wait(30) if number == 0 else True
        return number

    ready, seen = deque([(0,), (1,)]), []
    with workers(2) as pool:
        for number in pool.as_finished(task, ready):
            seen.append(number)
            if number in (1, 2):
                ready.append((number + 1,))
            elif number == 3:
                released.set()
    assert seen == [1, 2, 3, 0]


def test_as_finished_keeps_to_its_window_and_stops_at_a_failure():
    ready = deque((0,) for _ in range(100))
    with pytest.raises(ZeroDivisionError), ThreadPoolExecutor(1) as executor:
        list(Workers(executor, 3).as_finished(lambda n: 1 / n, ready))
    assert len(ready) == 97


def test_as_finished_ends_when_its_executor_cancels_a_task():
    executor, queued = ThreadPoolExecutor(1), threading.Event()

    class Jobs(deque):
        def __bool__(self):
            if len(self) == 0:
                queued.set()
            return len(self) > 0

    def shut_down():
        assert queued.wait(30)
        executor.shutdown(wait=False, cancel_futures=True)

    with pytest.raises(TopicdriftError, match="shut down"), workers(executor=executor) as pool:
        list(pool.as_finished(shut_down, Jobs([(), ()])))
