"""How every Numba kernel is compiled. On Python 3.14, Numba can fail to type a `:=`, so kernels do without it."""

from collections.abc import Callable, Sequence
from typing import Any, cast

import numba
from numba.typed import List

type Listed = Any
"""A list in Numba's own form, which a call takes without unpacking its items."""


def compiled[F: Callable[..., object]](function: F) -> F:
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def compiled_sum[F: Callable[..., object]](function: F) -> F:
    """For a kernel whose sums may be taken in any order, so that they can be vectorised."""
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "nsz"})(function))


def listed(items: Sequence[Any]) -> Listed:
    """At least one item, all of one type. Numba's own constructor would be compiled anew in every process."""
    own = _start(items[0])
    for item in items[1:]:
        _append(own, item)
    return own


@compiled
def _start(first: Any) -> Listed:
    items = List()
    items.append(first)
    return items


@compiled
def _append(items: Listed, item: Any) -> None:
    items.append(item)
