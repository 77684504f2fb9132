"""A graph's edges as one flat list, and the smaller graphs that keep some of its edges or nodes."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from consilience.arrays import Bools, Floats, Ints, as_keys
from consilience.graph.catalog import Catalog
from consilience.graph.graph import Graph
from consilience.graph.links import Links
from consilience.graph.nodes import Nodes
from consilience.graph.pairs import Pairs


@dataclass(frozen=True, eq=False)
class Edges:
    """By node number. A symmetric edge stands once, from its lower node."""

    sources: Ints
    metaedges: Ints
    targets: Ints
    confidences: Floats

    @classmethod
    def of(cls, graph: Graph) -> Edges:
        parts = []
        for number, edge in enumerate(graph.schema.metaedges):
            sources, targets = graph.ends(number)
            once = (sources < targets) | (not edge.symmetric)
            parts.append(
                (sources[once], np.full(once.sum(), number), targets[once], graph.confidences(2 * number)[once])
            )
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @classmethod
    def between(cls, catalog: Catalog, pairs: Pairs, metaedge: int) -> Edges:
        """Edges that may or may not exist, from each pair's drug to its disease."""
        ends = catalog.drugs.numbers[pairs.drugs], catalog.diseases.numbers[pairs.diseases]
        return cls(ends[0], np.full(len(pairs), metaedge), ends[1], np.zeros(len(pairs)))

    def __len__(self) -> int:
        return len(self.sources)

    def __getitem__(self, selection: Ints | Bools) -> Edges:
        return Edges(
            self.sources[selection], self.metaedges[selection], self.targets[selection], self.confidences[selection]
        )

    def joins(self, catalog: Catalog, pairs: Pairs) -> Bools:
        """Which edges run between the two nodes of one of the pairs, in either direction."""
        ends = Pairs(catalog.drugs.numbers[pairs.drugs], catalog.diseases.numbers[pairs.diseases])
        return ends.contains(Pairs(self.sources, self.targets)) | ends.contains(Pairs(self.targets, self.sources))

    def largest_component(self, nodes: int) -> Bools:
        """Which of so many nodes these edges join into the largest connected piece."""
        matrix = sparse.coo_array((np.ones(len(self), bool), (self.sources, self.targets)), shape=(nodes, nodes))
        _, component = connected_components(matrix, directed=False)
        return np.asarray(component == np.bincount(component).argmax())


def keep_edges(graph: Graph, kept: Edges) -> Graph:
    """The same nodes and indications, with only some of the graph's edges."""
    masks = {}
    for number, edge in enumerate(graph.schema.metaedges):
        ends, own = np.stack(graph.ends(number)), kept[kept.metaedges == number]
        sources, targets = np.sort(ends, axis=0) if edge.symmetric else ends
        masks[number] = np.isin(as_keys(sources, targets), as_keys(own.sources, own.targets))
    return graph.filtered(masks)


def keep_nodes(graph: Graph, kept: Bools) -> Graph:
    """The graph among some of its nodes, given by node number."""
    schema, catalog = graph.schema, graph.catalog
    by_kind = np.split(kept, catalog.nodes.offsets[1:-1])
    masks = {
        number: by_kind[edge.source][graph.links[2 * number].rows()]
        & by_kind[edge.target][graph.links[2 * number].indices]
        for number, edge in enumerate(schema.metaedges)
    }
    graph, indices = graph.filtered(masks), [np.cumsum(own) - 1 for own in by_kind]
    kinds = tuple(replace(kind, size=int(own.sum())) for kind, own in zip(schema.kinds, by_kind, strict=True))
    links = {
        step: Links.from_pairs(
            indices[schema.start(step)][own.rows()],
            indices[schema.end(step)][own.indices],
            kinds[schema.start(step)].size,
        )
        for step, own in graph.links.items()
    }
    nodes = Nodes(catalog.nodes.table.filter(kept), kinds)
    return Graph(
        Catalog(replace(schema, kinds=kinds), nodes, keep_pairs(catalog, catalog.indications, kept)),
        links,
        graph.annotations,
    )


def keep_pairs(catalog: Catalog, pairs: Pairs, kept: Bools) -> Pairs:
    """Those of the pairs whose nodes are kept, at their positions in the graph that `keep_nodes` gives."""
    drugs, diseases = kept[catalog.drugs.numbers], kept[catalog.diseases.numbers]
    pairs = pairs[drugs[pairs.drugs] & diseases[pairs.diseases]]
    return Pairs((np.cumsum(drugs) - 1)[pairs.drugs], (np.cumsum(diseases) - 1)[pairs.diseases])
