"""Edge weights. Each is a product of one factor for the node left and one for the node entered."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from consilience.arrays import Floats, Ints, frozen
from consilience.graph.graph import Graph
from consilience.graph.schema import Step

DAMPING = 0.4
"""Rephetio's exponent."""

type Weighting = Callable[[Graph, Step], tuple[Floats, Floats]]

_powers: WeakKeyDictionary[Graph, dict[tuple[Step, float], Floats]] = WeakKeyDictionary()
"""All counters and searches on a graph share them: together they are as large as its edges."""


@dataclass(frozen=True)
class Damped:
    """The DWPC's weights: each node's degree within the metaedge, to the power -damping. Zero counts paths."""

    damping: float = DAMPING

    def __call__(self, graph: Graph, step: Step) -> tuple[Floats, Floats]:
        known, steps = _powers.setdefault(graph, {}), (step, graph.schema.reverse(step))
        for own in steps:
            if (own, self.damping) not in known:
                known[own, self.damping] = np.maximum(graph.links[own].degrees(), 1.0) ** -self.damping
        return known[steps[0], self.damping], known[steps[1], self.damping]


def walk_probability(graph: Graph, step: Step) -> tuple[Floats, Floats]:
    """The chance that a walker, choosing evenly among all of a node's edges, takes this one."""
    kind, offsets = graph.schema.start(step), graph.catalog.nodes.offsets
    leave = 1 / np.maximum(graph.degrees[offsets[kind] : offsets[kind + 1]], 1.0)
    return leave, np.ones(graph.schema.kinds[graph.schema.end(step)].size)


class Hop(NamedTuple):
    """One weighted step as the kernels take it: its links, the same links by their ends, and its two factors."""

    indptr: Ints
    indices: Ints
    back_indptr: Ints
    back_indices: Ints
    leave: Floats
    enter: Floats

    @classmethod
    def of(cls, graph: Graph, step: Step, weighting: Weighting) -> Hop:
        leave, enter = weighting(graph, step)
        return cls(*graph.links[step], *graph.links[graph.schema.reverse(step)], frozen(leave), frozen(enter))
