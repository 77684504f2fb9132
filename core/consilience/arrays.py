"""Array types, and the few array idioms that several modules share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Ints = NDArray[np.integer[Any]]
type Floats = NDArray[np.floating[Any]]
type Bools = NDArray[np.bool_]
type Array = NDArray[Any]


def frozen[T: Array](array: T) -> T:
    """Mark an array read-only, as mapped ones are, so that Numba compiles each kernel for one type only."""
    array.flags.writeable = False
    return array


def as_shares(terms: Floats) -> Floats:
    """Each row over its sum. A row of zeros stays so."""
    return np.asarray(terms / np.maximum(terms.sum(axis=1, keepdims=True, dtype=np.float64), 1e-300))


def batches[T: Array](items: T, size: int) -> list[T]:
    """Consecutive slices of at most `size` items."""
    return [items[start : start + size] for start in range(0, len(items), size)]  # type: ignore[misc]


def as_keys(high: Ints, low: Ints) -> Ints:
    """One number for each pair of 32-bit ones. Keys sort as their pairs do."""
    keys: Ints = np.left_shift(high, 32, dtype=np.int64)
    keys |= low
    return keys


def from_keys(keys: Ints) -> tuple[Ints, Ints]:
    return keys >> 32, keys & 0xFFFFFFFF
