"""Running independent tasks side by side. Where they run never changes a result."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from termwise.runtime.progress import track

Runner = Callable[[Callable[[Any, Any], Any], Any, Sequence[Any]], Iterator[Any]]

_runner: ContextVar[Runner | None] = ContextVar("runner", default=None)
_worker = threading.local()


def iter_tasks[Shared, Item, Result](
    task: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item], label: str = ""
) -> Iterable[Result]:
    """`task(shared, item)` for each item, in order. Tasks started by a task run in its thread."""
    if len(items) < 2 or getattr(_worker, "is_pooled", False):
        return (task(shared, item) for item in items)
    label = "" if hasattr(_worker, "cancelled") else label  # a terminal shows one bar at a time
    return track((_runner.get() or _run_in_threads)(task, shared, items), len(items), label)


def run_tasks[Shared, Item, Result](
    task: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item], label: str = ""
) -> list[Result]:
    return list(iter_tasks(task, shared, items, label))


@contextmanager
def meanwhile[Result](
    work: Callable[[], Result], *, wait: bool = False
) -> Iterator[Callable[[], Result]]:
    """Do `work` on this machine during the block, which is given a function that awaits it.

    Python runs one thread at a time, so this pays if either side spends its time in kernels.
    With `wait`, the function is `work` itself, which saves holding the memory of both at once.
    """
    if wait:
        yield work
        return
    cancelled = threading.Event()
    with ThreadPoolExecutor(1, initializer=as_worker, initargs=(cancelled, False)) as pool:
        try:
            yield pool.submit(work).result
        finally:
            cancelled.set()


@contextmanager
def running_on(runner: Runner | None) -> Iterator[None]:
    """Send this block's tasks to `runner`, or with None to local threads."""
    token = _runner.set(runner)
    try:
        yield
    finally:
        _runner.reset(token)


def as_worker(cancelled: threading.Event | None = None, is_pooled: bool = True) -> None:
    """Mark this thread as one that runs tasks."""
    _worker.cancelled, _worker.is_pooled = cancelled or threading.Event(), is_pooled


def stop_if_cancelled() -> None:
    """Long loops call this, so that Ctrl-C or a failed sibling ends their task promptly."""
    if hasattr(_worker, "cancelled") and _worker.cancelled.is_set():
        raise CancelledError


def thread_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _run_in_threads(
    task: Callable[[Any, Any], Any], shared: Any, items: Sequence[Any]
) -> Iterator[Any]:
    cancelled = threading.Event()
    pool = ThreadPoolExecutor(thread_count(), initializer=as_worker, initargs=(cancelled,))
    try:
        for result in pool.map(lambda item: task(shared, item), items):
            stop_if_cancelled()
            yield result
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)
