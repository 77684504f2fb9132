"""The compiled loops behind exact path counts.

A frontier is a matrix with a row per node and a column per source. Pushing it through a hop counts walks. The
walks that end on a node which they visited before are then taken out, so every frontier counts node-distinct paths.
With nodes numbered s, 1, 2, 3, 4 and no self loops, a walk can return only to s, or as 3 = 1, 4 = 2 or 4 = 1.

A `memo` holds each node's closed walks once they have been worked out, and NaN before. `avoid` says whether the
node in question is of the source's kind, in which case the closed walks through the source were never counted.
"""

from collections.abc import Callable
from typing import TypeVar, cast

import numba
import numpy as np

from consilience.arrays import Bools, Floats, Ints
from consilience.metapaths.weights import Hop

F = TypeVar("F", bound=Callable[..., object])

ROUNDING = 1e-10
"""What remains of a subtraction below this share is rounding error, and must not pass for a path."""


def compiled(function: F) -> F:
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


@compiled
def _minus(total: float, part: float) -> float:
    return total - part if total - part > ROUNDING * total else 0.0


@compiled
def _weight(hop: Hop, start: int, end: int) -> float:
    row = hop.indices[hop.indptr[start] : hop.indptr[start + 1]]
    place = np.searchsorted(row, end)
    return float(hop.leave[start] * hop.enter[end]) if place < len(row) and row[place] == end else 0.0


@compiled
def _through(first: Hop, second: Hop, start: int, end: int) -> float:
    """The summed weight of the two-step walks from start to end."""
    i, j, total = first.indptr[start], second.back_indptr[end], 0.0
    while i < first.indptr[start + 1] and j < second.back_indptr[end + 1]:
        left, right = first.indices[i], second.back_indices[j]
        if left == right:
            total += first.enter[left] * second.leave[left]
        i += left <= right
        j += right <= left
    return float(total * first.leave[start] * second.enter[end])


@compiled
def _round_trips(out: Hop, back: Hop, memo: Floats, node: int, source: int, avoid: bool) -> float:
    if np.isnan(memo[node]):
        memo[node] = _through(out, back, node, node)
    return _minus(memo[node], _weight(out, node, source) * _weight(back, source, node) if avoid else 0.0)


@compiled
def push(hop: Hop, frontier: Floats, live: Bools) -> tuple[Floats, Bools]:
    """One step further, and which rows it may have filled. Only `live` rows are read."""
    width = frontier.shape[1]
    reached = np.zeros((len(hop.enter), width))
    reached_live = np.zeros(len(hop.enter), np.bool_)
    row = np.empty(width)
    column = reached.reshape(-1)
    for start in range(len(live)):
        if not live[start]:
            continue
        ends = hop.indices[hop.indptr[start] : hop.indptr[start + 1]]
        if width == 1:
            value = frontier[start, 0] * hop.leave[start]
            for i in range(len(ends)):
                column[np.uint32(ends[i])] += value
        elif len(ends):
            for j in range(width):
                row[j] = frontier[start, j] * hop.leave[start]
            for end in ends:
                reached_live[end] = True
                for j in range(width):
                    reached[end, j] += row[j]
    if width == 1:
        for end in range(len(column)):
            column[end] *= hop.enter[end]
            reached_live[end] = column[end] > 0
    else:
        for end in range(len(reached_live)):
            if reached_live[end]:
                for j in range(width):
                    reached[end, j] *= hop.enter[end]
    return reached, reached_live


@compiled
def drop_third_at_first(
    reached: Floats, sources: Ints, one: Hop, two: Hop, three: Hop, memo: Floats, avoid: bool
) -> None:
    """Take out the walks s, a, b, a."""
    for j, source in enumerate(sources):
        if source >= 0:
            for a in one.indices[one.indptr[source] : one.indptr[source + 1]]:
                trips = _round_trips(two, three, memo, a, source, avoid)
                reached[a, j] = _minus(reached[a, j], one.leave[source] * one.enter[a] * trips)


@compiled
def restore_doubled(reached: Floats, sources: Ints, one: Hop, two: Hop, three: Hop, four: Hop) -> None:
    """Add the walks s, a, b, a, b, which left at the third step and would be taken out again at the fourth."""
    for j, source in enumerate(sources):
        if source >= 0:
            for a in one.indices[one.indptr[source] : one.indptr[source + 1]]:
                if four.indptr[a] == four.indptr[a + 1] or three.back_indptr[a] == three.back_indptr[a + 1]:
                    continue
                start = one.leave[source] * one.enter[a] * two.leave[a] * three.enter[a] * four.leave[a]
                i, k, m = two.indptr[a], three.back_indptr[a], four.indptr[a]
                while i < two.indptr[a + 1] and k < three.back_indptr[a + 1] and m < four.indptr[a + 1]:
                    x, y, z = two.indices[i], three.back_indices[k], four.indices[m]
                    b = min(x, y, z)
                    if x == y == z:
                        reached[b, j] += start * two.enter[b] * three.leave[b] * four.enter[b]
                    i += x == b
                    k += y == b
                    m += z == b


@compiled
def drop_fourth_at_second(
    reached: Floats, sources: Ints, second: Floats, three: Hop, four: Hop, memo: Floats, avoid: bool
) -> None:
    """Take out the walks s, a, b, c, b."""
    for b in range(len(second)):
        for j, source in enumerate(sources):
            if second[b, j] > 0 and reached[b, j] > 0:
                trips = _round_trips(three, four, memo, b, source, avoid)
                reached[b, j] = _minus(reached[b, j], second[b, j] * trips)


@compiled
def drop_fourth_at_first(
    reached: Floats, sources: Ints, one: Hop, two: Hop, three: Hop, four: Hop, memo: Floats, avoid: tuple[bool, bool]
) -> None:
    """Take out the walks s, a, b, c, a. `avoid` speaks of b and of c."""
    for j, source in enumerate(sources):
        if source >= 0:
            for a in one.indices[one.indptr[source] : one.indptr[source + 1]]:
                if np.isnan(memo[a]):
                    total = 0.0
                    for b in two.indices[two.indptr[a] : two.indptr[a + 1]]:
                        total += two.enter[b] * _through(three, four, b, a)
                    memo[a] = total * two.leave[a]
                own = _weight(two, a, source) * _through(three, four, source, a) if avoid[0] else 0.0
                own += _through(two, three, a, source) * _weight(four, source, a) if avoid[1] else 0.0
                reached[a, j] = _minus(reached[a, j], one.leave[source] * one.enter[a] * _minus(memo[a], own))
