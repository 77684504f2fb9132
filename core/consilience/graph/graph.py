"""The knowledge graph: a catalog and one sparse matrix per metaedge, kept in both directions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from consilience.answers import Edge, Side
from consilience.arrays import Bools, Ints
from consilience.graph.catalog import Catalog
from consilience.graph.links import Links
from consilience.graph.pairs import Pairs, PairSet
from consilience.graph.schema import Schema, Step


@dataclass(frozen=True, eq=False)
class Graph:
    """Holds no self loops and no repeated edges; path counting relies on both."""

    catalog: Catalog
    links: Mapping[Step, Links]
    annotations: Mapping[int, pa.Table]
    """By metaedge, where the source had them: each edge's `confidence` and `references`, in forward link order."""

    @property
    def schema(self) -> Schema:
        return self.catalog.schema

    @cached_property
    def degrees(self) -> Ints:
        """How many steps lead out of each node, over all metaedges, by node number."""
        offsets = self.catalog.nodes.offsets
        degrees = np.zeros(offsets[-1], np.int64)
        for step, links in self.links.items():
            kind = self.schema.start(step)
            degrees[offsets[kind] : offsets[kind + 1]] += links.degrees()
        return degrees

    @cached_property
    def linked(self) -> dict[Side, Bools]:
        """Which drugs and diseases have an edge. Of the others the graph says nothing."""
        return {side: self.degrees[self.catalog.axis(side).numbers] > 0 for side in Side}

    def edge_count(self, metaedge: int) -> int:
        """The number of edges, a symmetric one counted once."""
        return len(self.links[2 * metaedge].indices) // (2 if self.schema.metaedges[metaedge].symmetric else 1)

    def edge(self, step: Step, start: int, end: int) -> Edge:
        """The edge that a step walks between two node indices."""
        metaedge, backwards = self.schema.edge(step), bool(step & 1)
        edge = Edge(metaedge.relation, metaedge.verb, backwards)
        if (table := self.annotations.get(step >> 1)) is None:
            return edge
        row = self.links[step & ~1].position(*((end, start) if backwards else (start, end)))
        references = tuple(filter(None, (table["references"][row].as_py() or "").split("|")))
        return replace(edge, confidence=table["confidence"][row].as_py(), references=references)

    def direct_pairs(self, step: Step) -> Pairs:
        """The pairs that one of the schema's direct steps joins."""
        return self._as_pairs(step, self.links[step].rows(), self.links[step].indices)

    def without(self, hidden: PairSet) -> "Graph":
        """A view in which the hidden pairs are no indications and share no edge, of any relation or direction."""
        links, annotations = dict(self.links), dict(self.annotations)
        for step in self.schema.direct_steps:
            forward = step & ~1
            stored = self.links[forward]
            ends = (stored.indices, stored.rows()) if step & 1 else (stored.rows(), stored.indices)
            pairs = self._as_pairs(step, *ends)
            keep = ~hidden.contains(pairs.drugs, pairs.diseases)
            links[forward] = stored.filtered(keep)
            links[forward + 1] = links[forward].transposed(self.schema.kinds[self.schema.end(forward)].size)
            if step >> 1 in annotations:
                annotations[step >> 1] = annotations[step >> 1].filter(keep)
        known = self.catalog.indications
        catalog = replace(self.catalog, indications=known[~hidden.contains(known.drugs, known.diseases)])
        return Graph(catalog, links, annotations)

    def _as_pairs(self, step: Step, drugs: Ints, diseases: Ints) -> Pairs:
        return Pairs(
            drugs + self.catalog.drugs.spans[self.schema.start(step)].start,
            diseases + self.catalog.diseases.spans[self.schema.end(step)].start,
        )
