"""Measuring, on degree-preserving permutations of the graph, what each metapath's DWPC would be by chance."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from consilience.answers import Side
from consilience.arrays import Array, Floats, Ints, batches
from consilience.compiled import compiled
from consilience.graph.graph import Graph
from consilience.graph.schema import Schema, Step
from consilience.metapaths.count import BLOCK, PathCounter
from consilience.metapaths.listing import Metapath, mechanism_metapaths
from consilience.metapaths.permutation import permuted
from consilience.metapaths.weights import DAMPING, Damped
from consilience.methods import Part, Training
from consilience.progress import tracked
from consilience_rephetio.workers import Worker, open_workers

MOST_MECHANISMS = 500
GROUP_RATIO = 1.25
GROUP_NODES = 8
"""A group has at least so many nodes, where there are that many."""
GROUP_DRUGS = 512
GROUP_PAIRS = 1 << 14
"""A disease gives a pair with every drug. So many pairs, of 3 to 8 diseases, stand for its group in a permutation."""


class _Groups(NamedTuple):
    """The drugs or the diseases, by their degree along one step."""

    group: Ints
    """From 1; 0 is for no edge."""
    scale: Floats
    """What the DWPC grows in proportion to. Dividing by it evens out the degrees within a group."""

    @classmethod
    def of(cls, graph: Graph, step: Step, side: Side) -> _Groups:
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

    def sample(self, count: int, random: np.random.Generator) -> Ints:
        """Up to so many of each group."""
        members = (np.flatnonzero(self.group == own) for own in range(1, self.group.max() + 1))
        return np.concatenate([np.zeros(0, np.int64), *(random.permutation(own)[:count] for own in members)])


def shown_metapaths(schema: Schema, parts: Iterable[Part]) -> list[Metapath]:
    """Those that the fitted methods use and, unless there are very many, all that a lead mechanism path may take."""
    used = {tuple(own) for part in parts for key in ("metapaths", "programs") for own in part.facts.get(key, ())}
    mechanisms = mechanism_metapaths(schema) if used else []
    return sorted(used.union(mechanisms[:MOST_MECHANISMS]))


def fit_null(training: Training, metapaths: Sequence[Metapath], permutations: int) -> Part:
    """The part that `Surprise` reads."""
    schema = training.graph.schema
    ends = [(metapath[0], schema.reverse(metapath[-1])) for metapath in metapaths]
    groups = {
        step: _Groups.of(training.graph, step, side)
        for side, steps in zip(Side, zip(*ends, strict=True), strict=True)
        for step in set(steps)
    }
    tasks = [partial(_moments, metapaths, ends, groups, [training.seed, number]) for number in range(permutations)]
    results = tracked(training.shared(open_workers).run(tasks), "permuting the graph", permutations, training.progress)
    arrays: dict[str, Array] = {
        f"{step}.{name}": array for step, own in groups.items() for name, array in own._asdict().items()
    }
    listed = [(schema.abbreviate(*metapath), *own) for metapath, own in zip(metapaths, ends, strict=True)]
    return Part(arrays | {"moments": reduce(np.add, results)}, {"metapaths": listed, "permutations": permutations})


def _moments(
    metapaths: Sequence[Metapath],
    ends: Sequence[tuple[Step, Step]],
    groups: Mapping[Step, _Groups],
    seed: list[int],
    worker: Worker,
) -> Floats:
    """On one permutation."""
    random = np.random.default_rng(seed)
    counter = PathCounter(permuted(worker.graph, random), Damped())
    most = 1 + max(int(own.group.max()) for own in groups.values())
    moments = np.zeros((len(metapaths), most, most, 4))
    drugs = {first: groups[first].sample(GROUP_DRUGS, random) for first in sorted({first for first, _ in ends})}
    count = int(np.clip(GROUP_PAIRS // len(worker.graph.catalog.drugs), 3, GROUP_NODES))
    for last in sorted({last for _, last in ends}):
        numbers = [number for number, own in enumerate(ends) if own[1] == last]
        for diseases in batches(groups[last].sample(count, random), BLOCK):
            for place, span, counts in counter.sweep(Side.DISEASE, diseases, [metapaths[own] for own in numbers]):
                first = ends[numbers[place]][0]
                own = counts.take(drugs[first] - span.start, axis=1)
                _add(moments[numbers[place]], own, drugs[first], *groups[first], diseases, *groups[last])
    return moments


@compiled
def _add(
    moments: Floats,
    counts: Floats,
    drugs: Ints,
    drug_group: Ints,
    drug_scale: Floats,
    diseases: Ints,
    disease_group: Ints,
    disease_scale: Floats,
) -> None:
    for row, disease in enumerate(diseases):
        for column, drug in enumerate(drugs):
            scaled = counts[row, column] / (drug_scale[drug] * disease_scale[disease])
            for power, value in enumerate((1.0, 1.0 * (scaled > 0), scaled, scaled * scaled)):
                moments[drug_group[drug], disease_group[disease], power] += value
