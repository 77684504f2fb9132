"""Everything about a graph except its edges. This is all that the ensemble loads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from consilience.answers import Match, Side
from consilience.arrays import Bools, Ints
from consilience.graph.links import Links
from consilience.graph.names import Names
from consilience.graph.nodes import Axis, Nodes
from consilience.graph.pairs import Pairs
from consilience.graph.schema import Schema
from consilience.requests import MAX_MATCHES, check_range

MOST_CASES = 2048


@dataclass(frozen=True, eq=False)
class Catalog:
    schema: Schema
    nodes: Nodes
    indications: Pairs
    """The known indications, each once. They need not be edges of the graph."""

    @cached_property
    def drugs(self) -> Axis:
        return Axis(self.nodes, self.schema.drug_kinds)

    @cached_property
    def diseases(self) -> Axis:
        return Axis(self.nodes, self.schema.disease_kinds)

    def axis(self, side: Side) -> Axis:
        return self.drugs if side is Side.DRUG else self.diseases

    @cached_property
    def names(self) -> dict[Side, Names]:
        return {side: Names(self.axis(side), side, self._kind_of) for side in Side}

    @cached_property
    def any_names(self) -> Names:
        """Of all nodes. Its positions are node numbers."""
        return Names(Axis(self.nodes, range(len(self.schema.kinds))), "node", lambda _: None)

    def warm_up(self) -> None:
        """Index the drugs' and diseases' spellings, which the first lookup would otherwise wait for."""
        for names in self.names.values():
            names.matches("")

    def search(self, text: str, side: Side | None = None, top: int = 10) -> tuple[Match, ...]:
        check_range("top", top, 1, MAX_MATCHES)
        return tuple((self.names[side] if side else self.any_names).search(text, top))

    def _kind_of(self, text: str) -> tuple[str, Side | None] | None:
        for side in (*Side, None):
            if found := (self.names[side] if side else self.any_names).matches(text):
                return (self.axis(side) if side else self.nodes)[found[0]].kind, side
        return None

    @cached_property
    def answers(self) -> dict[Side, Links]:
        """The known indications by drug and by disease."""
        known = self.indications
        return {side: Links.from_pairs(known.on(side), known.on(side.other), len(self.axis(side))) for side in Side}

    def cases(self, side: Side) -> Ints:
        """The nodes to learn from by analogy, ascending: those with indications, or of very many those with most."""
        degrees = self.answers[side].degrees()
        return np.sort(np.argsort(-degrees, kind="stable")[: min(np.count_nonzero(degrees), MOST_CASES)])

    def pairs(self, named: Sequence[tuple[str, str]]) -> Pairs:
        """Pairs given by name or id."""
        found = [(self.names[Side.DRUG].find(drug), self.names[Side.DISEASE].find(ill)) for drug, ill in named]
        return Pairs.of(found)

    def ids(self, pairs: Pairs) -> list[tuple[str, str]]:
        return [(self.drugs[a].id, self.diseases[b].id) for a, b in pairs]

    def known(self, side: Side, queries: Ints) -> Bools:
        """For each query, which candidates are its known indications."""
        known = np.zeros((len(queries), len(self.axis(side.other))), bool)
        for row, query in enumerate(queries.tolist()):
            known[row, self.answers[side].row(query)] = True
        return known
