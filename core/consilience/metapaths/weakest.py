"""Evidence by weakest link: paths of three or four nodes, ranked by their least supported edge."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from consilience.answers import Path
from consilience.arrays import Floats, Ints, as_keys, frozen
from consilience.graph.graph import Graph
from consilience.graph.links import Links
from consilience.graph.schema import Step
from consilience.metapaths.filters import PathFilter
from consilience.metapaths.search import Chain
from consilience.metapaths.trails import Describer, Route, Trail
from consilience.metapaths.weights import DAMPING, Hop


class _Merged(NamedTuple):
    """All relations from one kind to another as one, each edge at its best-supported step."""

    links: Links
    supports: Floats
    steps: Ints


class WeakestLinks:
    """Among equally supported paths, those that avoid hubs come first. Safe to share between threads."""

    def __init__(self, graph: Graph) -> None:
        self._graph, schema = graph, graph.schema
        between: dict[tuple[int, int], list[Step]] = {}
        for step in schema.steps:
            if len(graph.links[step].indices):
                between.setdefault((schema.start(step), schema.end(step)), []).append(step)
        self._merged = {ends: _merge(graph, steps) for ends, steps in between.items()}
        self._describer, hops = Describer(graph.catalog), {}
        for (start, end), merged in self._merged.items():
            both = merged.links, self._merged[end, start].links
            leave, enter = (frozen(np.maximum(links.degrees(), 1.0) ** -DAMPING) for links in both)
            hops[start, end] = Hop(*both[0], *both[1], leave, enter)
        chains: list[tuple[int, ...]] = [(kind,) for kind in schema.drug_kinds]
        self.chains: list[tuple[int, ...]] = []
        """The kinds of a path's nodes, for every way from a drug to a disease."""
        for length in (1, 2, 3):
            chains = [(*chain, end) for chain in chains for start, end in between if start == chain[-1]]
            self.chains += [chain for chain in chains if length > 1 and chain[-1] in schema.disease_kinds]
        self._searches = {
            own: Chain(
                [hops[ends] for ends in pairwise(own)], own, [self._merged[ends].supports for ends in pairwise(own)]
            )
            for own in self.chains
        }

    def best(
        self, drug: int, disease: int, wanted: PathFilter, method: str, chains: Sequence[tuple[int, ...]] | None = None
    ) -> list[Path]:
        return [self._describer.path(trail, [method]) for trail in self.trails(drug, disease, wanted, chains)]

    def trails(
        self, drug: int, disease: int, wanted: PathFilter, chains: Sequence[tuple[int, ...]] | None = None
    ) -> list[Trail]:
        """The wanted paths between two positions, along any of `chains`, which are by default all."""
        catalog, schema, found = self._graph.catalog, self._graph.schema, []
        for chain in self.chains if chains is None else chains:
            source = int(catalog.drugs.indices(chain[0], np.array(drug)))
            target = int(catalog.diseases.indices(chain[-1], np.array(disease)))
            if source >= 0 and target >= 0 and wanted.admits(schema, chain):
                found += [(own, chain) for own in self._searches[chain].best(source, target, wanted)]
        found.sort(key=lambda item: (wanted.defers(schema, item[1]), -item[0].support, -item[0].weight))
        return [Trail.on(self._graph, self._route(chain, own.indices)) for own, chain in found[: wanted.limit]]

    def _route(self, chain: tuple[int, ...], indices: tuple[int, ...]) -> Route:
        hops = zip(map(self._merged.__getitem__, pairwise(chain)), pairwise(indices), strict=True)
        return tuple(int(merged.steps[merged.links.position(*ends)]) for merged, ends in hops), indices


def _merge(graph: Graph, steps: Sequence[Step]) -> _Merged:
    """A tie goes to a target relation, and then to the first by name."""
    schema = graph.schema
    steps = sorted(steps, key=lambda step: not {step, schema.reverse(step)} & set(schema.targets))
    links = [graph.links[step] for step in steps]
    keys = np.concatenate([as_keys(own.rows(), own.indices) for own in links])
    supports = np.concatenate([graph.confidences(step) for step in steps])
    order = np.lexsort((-supports, keys))
    best = order[np.r_[True, np.diff(keys[order]) != 0]]
    merged = Links.from_keys(keys[best], len(links[0].indptr) - 1)
    return _Merged(merged, frozen(supports[best]), np.repeat(steps, [len(own.indices) for own in links])[best])
