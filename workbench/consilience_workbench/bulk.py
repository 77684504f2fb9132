"""Scoring many queries at once."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from consilience.answers import Side
from consilience.arrays import Floats, Ints, batches
from consilience.graph.catalog import Catalog
from consilience.graph.pairs import Pairs
from consilience.ranking import Ranker
from consilience.ranks import best_first

WHOLE_CELLS = 1 << 23
BLOCK_CELLS = 1 << 18


def side_runs(catalog: Catalog, side: Side, queries: Ints | None = None) -> list[Ints]:
    """`runs` against all candidates, by default of all queries in order of id."""
    return runs(np.argsort(catalog.axis(side).id_order) if queries is None else queries, len(catalog.axis(side.other)))


def runs(queries: Ints, candidates: int) -> list[Ints]:
    """The queries in runs whose tables stay small."""
    return batches(queries, max(32, BLOCK_CELLS // candidates))


def score_table(catalog: Catalog, ranker: Ranker, diseases: Ints) -> Floats:
    """All drugs by these diseases. Paths cost by the node that they start from, so it is made from its short side."""
    if len(catalog.drugs) <= len(diseases):
        return ranker.score(Side.DRUG, np.arange(len(catalog.drugs)))[:, diseases]
    return ranker.score(Side.DISEASE, diseases).T


def best_pairs(side: Side, blocks: Iterable[tuple[Ints, Floats]], top: int) -> tuple[Pairs, Floats]:
    """The highest scores of all, from queries and their tables. Of equals the earlier wins, and NaN never does."""
    best, scores = Pairs.joined(), np.zeros(0)
    for queries, table in blocks:
        best, scores = Pairs.joined(best, Pairs.grid(side, queries, table.shape[1])), np.r_[scores, table.ravel()]
        order = best_first(scores, np.arange(len(scores)), top)
        best, scores = best[order], scores[order]
    return best, scores


@dataclass(frozen=True)
class Bulk:
    catalog: Catalog
    rankers: Mapping[str, Ranker]
    whole: Mapping[str, Floats] | None
    """Each method's drugs by diseases, where that is small."""

    @classmethod
    def of(cls, catalog: Catalog, rankers: Mapping[str, Ranker]) -> Bulk:
        if len(catalog.drugs) * len(catalog.diseases) > WHOLE_CELLS:
            return cls(catalog, rankers, None)
        diseases = np.arange(len(catalog.diseases))
        return cls(catalog, rankers, {name: score_table(catalog, own, diseases) for name, own in rankers.items()})

    def table(self, method: str, side: Side, queries: Ints) -> Floats:
        """Queries by candidates."""
        if self.whole is None:
            return self.rankers[method].score(side, queries)
        return (self.whole[method] if side is Side.DRUG else self.whole[method].T)[queries]

    def tables(self, side: Side, queries: Ints) -> dict[str, Floats]:
        return {method: self.table(method, side, queries) for method in self.rankers}

    def runs(self, side: Side, queries: Ints | None = None) -> list[Ints]:
        return side_runs(self.catalog, side, queries)

    def blocks(self, side: Side, queries: Ints | None = None) -> Iterator[tuple[Ints, dict[str, Floats]]]:
        return ((run, self.tables(side, run)) for run in self.runs(side, queries))
