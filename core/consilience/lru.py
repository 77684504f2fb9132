"""A cache bounded in bytes."""

import threading
from collections.abc import Callable, Hashable
from contextlib import suppress

from cachetools import LRUCache


class Lru[K: Hashable, V]:
    """Forgets what was used least recently. Safe to share between threads."""

    def __init__(self, capacity: int, size: Callable[[V], int]) -> None:
        self._values = LRUCache[K, V](capacity, size)
        self._lock = threading.Lock()

    def get(self, key: K) -> V | None:
        with self._lock:
            return self._values.get(key)

    def put(self, key: K, value: V) -> None:
        """A value that is larger than the whole cache is not kept, and displaces nothing."""
        with self._lock, suppress(ValueError):
            self._values[key] = value
