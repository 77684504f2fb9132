"""The knowledge graph: a catalog and one sparse matrix per metaedge, kept in both directions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from consilience.answers import Edge, Side
from consilience.arrays import Bools, Floats, Ints
from consilience.graph.catalog import Catalog
from consilience.graph.links import Links
from consilience.graph.pairs import Pairs, PairSet
from consilience.graph.schema import Schema, Step

type Note = tuple[float | None, tuple[str, ...]]
"""An edge's confidence and its references."""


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

    @property
    def edge_total(self) -> int:
        return sum(map(self.edge_count, range(len(self.schema.metaedges))))

    def ends(self, metaedge: int) -> tuple[Ints, Ints]:
        """The node numbers of each forward link's source and target."""
        edge, links, offsets = self.schema.metaedges[metaedge], self.links[2 * metaedge], self.catalog.nodes.offsets
        return links.rows() + offsets[edge.source], links.indices + offsets[edge.target]

    @property
    def scored(self) -> bool:
        """Whether any edge has a confidence."""
        return any(table["confidence"].null_count < len(table) for table in self.annotations.values())

    def confidences(self, step: Step) -> Floats:
        """The confidence of each of a step's links. An edge that has none is taken as certain."""
        forward = self.links[step & ~1]
        if (table := self.annotations.get(step >> 1)) is None:
            return np.ones(len(forward.indices))
        values: Floats = table["confidence"].fill_null(1.0).to_numpy()
        return values[np.argsort(forward.indices, kind="stable")] if step & 1 else values

    def edge(self, step: Step, start: int, end: int) -> Edge:
        """The edge that a step walks between two node indices."""
        confidence, references = self.note(step, start, end)
        return replace(self.schema.describe(step), confidence=confidence, references=references)

    def note(self, step: Step, start: int, end: int) -> Note:
        if (table := self.annotations.get(step >> 1)) is None:
            return None, ()
        row = self.links[step & ~1].position(*((end, start) if step & 1 else (start, end)))
        references = tuple(dict.fromkeys(filter(None, (table["references"][row].as_py() or "").split("|"))))
        return table["confidence"][row].as_py(), references

    def direct_pairs(self, step: Step) -> Pairs:
        """The pairs that one of the schema's direct steps joins."""
        return self._as_pairs(step, self.links[step].rows(), self.links[step].indices)

    def without(self, hidden: PairSet) -> Graph:
        """A view in which the hidden pairs are no indications and share no edge, of any relation or direction."""
        masks = {}
        for step in self.schema.direct_steps:
            stored = self.links[step & ~1]
            ends = (stored.indices, stored.rows()) if step & 1 else (stored.rows(), stored.indices)
            masks[step >> 1] = ~hidden.contains(self._as_pairs(step, *ends))
        return self.filtered(masks).with_indications(self.catalog.indications.without(hidden))

    def with_indications(self, pairs: Pairs) -> Graph:
        """The same edges, with these as the known indications."""
        return replace(self, catalog=replace(self.catalog, indications=pairs.distinct()))

    def filtered(self, masks: Mapping[int, Bools]) -> Graph:
        """A view in which the given metaedges keep only the marked ones of their forward links."""
        links, annotations = dict(self.links), dict(self.annotations)
        for number, keep in masks.items():
            edge = self.schema.metaedges[number]
            links[2 * number] = links[2 * number].filtered(keep)
            if not edge.symmetric:
                links[2 * number + 1] = links[2 * number].transposed(self.schema.kinds[edge.target].size)
            if number in annotations:
                annotations[number] = annotations[number].filter(keep)
        return Graph(self.catalog, links, annotations)

    def _as_pairs(self, step: Step, drugs: Ints, diseases: Ints) -> Pairs:
        return Pairs(
            drugs + self.catalog.drugs.spans[self.schema.start(step)].start,
            diseases + self.catalog.diseases.spans[self.schema.end(step)].start,
        )
