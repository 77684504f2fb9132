"""Measuring, on degree-preserving permutations of the graph, what each metapath's DWPC would be by chance."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from consilience.answers import PathKind, Side
from consilience.arrays import Array, Floats, Ints, batches
from consilience.graph.graph import Graph
from consilience.graph.schema import Schema, Step
from consilience.metapaths.count import BLOCK, PathCounter
from consilience.metapaths.listing import Metapath, list_metapaths, path_kind
from consilience.metapaths.permutation import permuted
from consilience.metapaths.weights import DAMPING, Damped
from consilience.methods import Part
from consilience.progress import Progress, tracked

MOST_MECHANISMS = 500
GROUP_RATIO = 1.25
GROUP_NODES = 8
"""A group has at least so many nodes, where there are that many, and so many diseases stand for it in a permutation."""


class _Groups(NamedTuple):
    """The drugs or the diseases, by their degree along one step."""

    group: Ints
    """From 1; 0 is for no edge."""
    scale: Floats
    """What the DWPC grows in proportion to. Dividing by it evens out the degrees within a group."""

    @classmethod
    def of(cls, graph: Graph, step: Step, side: Side) -> "_Groups":
        axis = graph.catalog.axis(side)
        degrees = np.zeros(len(axis))
        degrees[axis.spans[graph.schema.start(step)]] = graph.links[step].degrees()
        ordered, start = np.sort(degrees[degrees > 0]), 0
        floors: list[float] = []
        while start < len(ordered) and (not floors or start + GROUP_NODES <= len(ordered)):
            floors.append(ordered[start])
            top = max(ordered[start] * GROUP_RATIO, ordered[min(start + GROUP_NODES, len(ordered)) - 1])
            start = int(np.searchsorted(ordered, top, side="right"))
        return cls(
            np.searchsorted(floors, degrees, side="right").astype(np.int16), np.maximum(degrees, 1) ** (1 - DAMPING)
        )

    def sample(self, random: np.random.Generator) -> Ints:
        members = (np.flatnonzero(self.group == own) for own in range(1, self.group.max() + 1))
        return np.concatenate([np.zeros(0, np.int64), *(random.permutation(own)[:GROUP_NODES] for own in members)])


def shown_metapaths(schema: Schema, parts: Iterable[Part]) -> list[Metapath]:
    """Those that the fitted methods use and, unless there are very many, all that a lead mechanism path may take."""
    used = {tuple(own) for part in parts for key in ("metapaths", "programs") for own in part.facts.get(key, ())}
    mechanisms = [own for own in list_metapaths(schema) if used and path_kind(schema, own) is PathKind.MECHANISM]
    return sorted(used.union(mechanisms[:MOST_MECHANISMS]))


def fit_null(graph: Graph, metapaths: Sequence[Metapath], permutations: int, seed: int, progress: Progress) -> Part:
    """The part that `Surprise` reads."""
    schema, random = graph.schema, np.random.default_rng(seed)
    ends = [(metapath[0], schema.reverse(metapath[-1])) for metapath in metapaths]
    groups = {
        step: _Groups.of(graph, step, side)
        for side, steps in zip(Side, zip(*ends, strict=True), strict=True)
        for step in set(steps)
    }
    most = 1 + max(int(own.group.max()) for own in groups.values())
    members = {step: np.eye(most)[own.group] for step, own in groups.items()}
    moments = np.zeros((len(metapaths), most, most, 4))
    for _ in tracked(range(permutations), "permuting the graph", permutations, progress):
        graph = permuted(graph, random)
        counter = PathCounter(graph, Damped())
        for last in sorted({last for _, last in ends}):
            numbers = [number for number, own in enumerate(ends) if own[1] == last]
            for diseases in batches(groups[last].sample(random), BLOCK):
                for place, span, counts in counter.sweep(Side.DISEASE, diseases, [metapaths[own] for own in numbers]):
                    first = ends[numbers[place]][0]
                    scaled = counts / groups[first].scale[span, None] / groups[last].scale[diseases]
                    powers = np.stack([np.ones(scaled.shape), scaled > 0, scaled, scaled**2])
                    moments[numbers[place]] += (members[first][span].T @ powers @ members[last][diseases]).transpose(
                        1, 2, 0
                    )
    arrays: dict[str, Array] = {
        f"{step}.{name}": array for step, own in groups.items() for name, array in own._asdict().items()
    }
    listed = [(schema.abbreviate(*metapath), *own) for metapath, own in zip(metapaths, ends, strict=True)]
    return Part(arrays | {"moments": moments}, {"metapaths": listed, "permutations": permutations})
