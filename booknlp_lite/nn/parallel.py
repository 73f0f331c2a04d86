"""Sharing a book's work among threads, so that the results do not depend on their number."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Protocol, TypeVar

T = TypeVar("T")


class InParallel(Protocol):
    """Runs jobs on the pipeline's threads, a few ahead of need, and gives their results in order."""

    def __call__(self, jobs: Iterable[Callable[[], T]], /) -> Iterator[T]: ...


@contextmanager
def on_threads(n_threads: int) -> Iterator[InParallel]:
    with ThreadPoolExecutor(n_threads) as pool:
        yield partial(_in_parallel, pool, n_threads) if n_threads > 1 else one_by_one


def one_by_one(jobs: Iterable[Callable[[], T]]) -> Iterator[T]:
    return (job() for job in jobs)


def _in_parallel(pool: ThreadPoolExecutor, n_threads: int, jobs: Iterable[Callable[[], T]]) -> Iterator[T]:
    """`Executor.map` would start on the whole book at once, and hold every chunk's vectors."""
    started: deque[Future[T]] = deque()
    for job in jobs:
        started.append(pool.submit(job))
        if len(started) > n_threads:
            yield started.popleft().result()
    while started:
        yield started.popleft().result()
