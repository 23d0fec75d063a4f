"""Spreads work over every core.

Threads suffice, since OpenCV, numpy and onnxruntime release the interpreter while they work; and
they share one copy of the networks.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import ParamSpec, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")
_thread = threading.local()
_background = ThreadPoolExecutor(2, "frame-worker")  # liveness and the verifier


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def threads_for_verifier() -> int:
    """A frame waits longest for the verifier, but liveness and CMQE each need a core as well."""
    return 2 if cores() >= 4 else 1


def keep_to_one_core() -> None:
    """From now on this thread does its bulk work itself, and leaves the other cores alone."""
    _thread.alone = True


def _is_alone() -> bool:
    return getattr(_thread, "alone", False) or cores() == 1


def in_background(
    work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Future[Result]:
    """Starts one stage of a frame on another core, or does it now if there is none to spare."""
    if not _is_alone():
        return _background.submit(work, *args, **kwargs)
    done: Future[Result] = Future()
    done.set_result(work(*args, **kwargs))
    return done


def on_every_core(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Works as `map` does, in order, and only a little ahead of its reader.

    `items` are taken on the reader's thread, so they may come from the store.
    """
    if _is_alone():
        yield from map(work, items)
        return
    workers = cores()
    pool = ThreadPoolExecutor(workers, "bulk-worker", keep_to_one_core)
    ahead: deque[Future[Result]] = deque()
    try:
        for item in items:
            ahead.append(pool.submit(work, item))
            if len(ahead) > 2 * workers:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
