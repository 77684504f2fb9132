"""What this process may use of the machine."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from consilience.errors import InvalidInputError

MOST_THREADS = 8


def cores() -> int:
    """A container sees all of its node's, so CONSILIENCE_CORES can say fewer."""
    if stated := os.environ.get("CONSILIENCE_CORES"):
        if not stated.isdecimal() or not int(stated):
            raise InvalidInputError(f"CONSILIENCE_CORES must be a whole number from 1, not {stated!r}")
        return int(stated)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads[T, R](function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map`, for work that releases the GIL. It takes only a few items ahead, so that memory stays bounded."""
    count = min(cores(), MOST_THREADS)
    with ThreadPoolExecutor(count) as pool:
        running: deque[Future[R]] = deque()
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > count + 1:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
