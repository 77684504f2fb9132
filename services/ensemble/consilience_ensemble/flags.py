"""What else is known about a pair. That a pair has no flag says nothing about its safety."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from consilience.answers import Flag, FlagSource, Side
from consilience.arrays import Ints
from consilience.bundle.reader import Bundle
from consilience.graph.catalog import Catalog
from consilience.graph.names import Names
from consilience.graph.schema import KindRole, RelationRole, Step


class GraphFlags:
    """Maps only the edges that join a drug to a disease, or to a phenotype that it causes."""

    def __init__(self, bundle: Bundle) -> None:
        self._catalog, self._schema = bundle.catalog, bundle.catalog.schema
        schema = self._schema
        self._harms = [
            step
            for step in schema.steps
            if schema.start(step) in schema.drug_kinds
            and step not in schema.direct_steps
            and schema.edge(step).role is RelationRole.HARMS
            and schema.kinds[schema.end(step)].role is KindRole.PHENOTYPE
        ]
        self._graph = bundle.graph_of({step >> 1 for step in (*schema.direct_steps, *self._harms)})

    def of(self, drug: int, disease: int, known: bool) -> Iterator[Flag]:
        """A known indication's own edge is no flag."""
        catalog, schema = self._catalog, self._schema
        (drug_kind, start), (disease_kind, end) = (
            catalog.nodes.locate(int(catalog.axis(side).numbers[at]))
            for side, at in zip(Side, (drug, disease), strict=True)
        )
        ends = [(step, end) for step in schema.direct_steps if schema.end(step) == disease_kind]
        ends += [(step, int(self._namesakes[step][disease])) for step in self._harms]
        for step, index in ends:
            if (
                schema.start(step) == drug_kind
                and not (known and step in schema.targets)
                and index in self._graph.links[step].row(start)
            ):
                edge, harms = self._graph.edge(step, start, index), schema.edge(step).role is RelationRole.HARMS
                label = f"the disease {edge.verb} it" if edge.reversed else edge.verb
                if step in self._harms:
                    label += f" a {schema.kinds[schema.end(step)].name.lower()} of this name"
                if edge.confidence is not None:
                    label += f" (confidence {edge.confidence:.2f})"
                yield Flag(label, FlagSource.GRAPH, harms)

    @cached_property
    def _namesakes(self) -> dict[Step, Ints]:
        """For each disease, the phenotype of the same name, or -1. Hetionet lists hypertension as both."""
        nodes, names = self._catalog.nodes, pc.utf8_lower(self._catalog.diseases.table["name"])

        def among(kind: int) -> Ints:
            own = pc.utf8_lower(nodes.table["name"][nodes.offsets[kind] : nodes.offsets[kind + 1]])
            return np.asarray(pc.index_in(names, own.combine_chunks()).fill_null(-1))

        return {step: among(self._schema.end(step)) for step in self._harms}


def _meant(names: Names, text: str) -> list[int]:
    """The text may hold several spellings between bars. The first that the graph knows counts."""
    return next(filter(None, map(names.matches, (text, *text.split("|")))), [])


class ListFlags:
    """The caller's own lists. They may well name what the graph lacks, so such rows are counted and not refused."""

    def __init__(self, catalog: Catalog, rows: Sequence[tuple[str, str, str]]) -> None:
        self._labels: dict[tuple[int, int], dict[str, None]] = defaultdict(dict)
        self.unmatched = 0
        for label, *names in rows:
            drugs, diseases = (_meant(catalog.names[side], name) for side, name in zip(Side, names, strict=True))
            self.unmatched += not (drugs and diseases)
            # A name that fits several nodes flags them all: a missed warning costs more than a spare one.
            for pair in ((drug, disease) for drug in drugs for disease in diseases):
                self._labels[pair][label] = None

    def of(self, drug: int, disease: int) -> Iterator[Flag]:
        return (Flag(label, FlagSource.LIST) for label in self._labels.get((drug, disease), ()))
