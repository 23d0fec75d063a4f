"""Shares work between all the cores, in spawned processes."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import cv2
from joblib import Parallel, delayed

from edge.terminal import progress

Item = TypeVar("Item")
Result = TypeVar("Result")


def spread(job: Callable[[Item], Result], items: Iterable[Item], noun: str) -> list[Result]:
    """Keeps the order. joblib keeps its workers between calls, and gives each one BLAS thread."""
    workers = Parallel(-1, return_as="generator", initializer=cv2.setNumThreads, initargs=(1,))
    results = workers(map(delayed(job), items))
    return list(progress(results, noun))
