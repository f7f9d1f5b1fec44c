"""Threads that last for one call. A pool that outlived it would hang after a fork."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from numbers import Integral
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


class _AbandonedError(Exception):
    """Ends a thread's task because another thread failed or was interrupted."""


# The stop flags of the calls of `run_tasks` that this thread is working for, nested ones too.
_stops: ContextVar[tuple[threading.Event, ...]] = ContextVar("stops", default=())


def check_task() -> None:
    """Raises if the task that this thread is working on has been abandoned. Call it often."""
    if any(stop.is_set() for stop in _stops.get()):
        raise _AbandonedError


def count_threads(n_jobs: int | None) -> int:
    """None is every usable processor, capped by OMP_NUM_THREADS; -1 is all; -2 all but one."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    usable = usable or 1
    if n_jobs is None:
        cap = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
        return min(usable, int(cap)) if cap.isdecimal() and int(cap) > 0 else usable
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None, -1 or a number of threads, not {n_jobs!r}")
    return int(n_jobs) if n_jobs > 0 else max(1, usable + 1 + int(n_jobs))


def run_tasks(do: Callable[[Task], Result], tasks: Sequence[Task], n_threads: int) -> list[Result]:
    """Does the tasks in order on `n_threads` threads. This thread is one, and takes the first.

    The first failure, Ctrl-C included, stops the other threads and is raised here.
    """
    results: dict[int, Result] = {}
    waiting = iter(enumerate(tasks))
    first = next(waiting, None)
    lock, stop = threading.Lock(), threading.Event()
    stops = (*_stops.get(), stop)

    def take() -> tuple[int, Task] | None:
        with lock:
            return None if stop.is_set() else next(waiting, None)

    def work(entry: tuple[int, Task] | None = None) -> None:
        token = _stops.set(stops)
        try:
            while entry := entry or take():
                results[entry[0]] = do(entry[1])
                entry = None
        except _AbandonedError:
            pass
        except BaseException:
            stop.set()
            raise
        finally:
            _stops.reset(token)

    n_others = min(n_threads, len(tasks)) - 1
    with ThreadPoolExecutor(max(n_others, 1)) as pool:
        try:
            others = [pool.submit(work) for _ in range(n_others)]
            work(first)
            for other in others:
                other.result()
        finally:
            stop.set()
    check_task()
    return [results[number] for number in range(len(tasks))]
