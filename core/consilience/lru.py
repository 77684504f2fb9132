"""A cache bounded in bytes."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Lru(Generic[K, V]):
    """Forgets what was used least recently. Safe to share between threads."""

    def __init__(self, capacity: int, size: Callable[[V], int]) -> None:
        self._free = capacity
        self._size = size
        self._values: OrderedDict[K, V] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: K) -> V | None:
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
            return self._values.get(key)

    def put(self, key: K, value: V) -> None:
        with self._lock:
            if key in self._values:
                self._free += self._size(self._values.pop(key))
            self._values[key] = value
            self._free -= self._size(value)
            while self._free < 0:
                self._free += self._size(self._values.popitem(last=False)[1])
