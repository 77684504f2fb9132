"""Scoring many queries at once."""

from collections.abc import Iterator, Mapping

import numpy as np

from consilience.answers import Side
from consilience.arrays import Bools, Floats, Ints, batches
from consilience.graph.catalog import Catalog
from consilience.ranking import Ranker

BLOCK_CELLS = 1 << 22


def score_blocks(
    rankers: Mapping[str, Ranker], catalog: Catalog, side: Side, queries: Ints
) -> Iterator[tuple[Ints, dict[str, Floats]]]:
    """Runs of the queries, each with every method's table of queries by candidates."""
    candidates = np.arange(len(catalog.axis(side.other)))
    # Paths cost by the node that they start from, so where the whole table is small it is made from its short side.
    if len(candidates) < len(queries) and len(candidates) * len(catalog.axis(side)) <= BLOCK_CELLS:
        yield queries, {name: ranker.score(side.other, candidates).T[queries] for name, ranker in rankers.items()}
        return
    for block in batches(queries, max(1, BLOCK_CELLS // len(candidates))):
        yield block, {name: ranker.score(side, block) for name, ranker in rankers.items()}


def scored_queries(
    rankers: Mapping[str, Ranker], catalog: Catalog, side: Side, queries: Ints
) -> Iterator[tuple[int, dict[str, Floats], Bools]]:
    """Each query, every method's scores, and which candidates are known indications."""
    for block, tables in score_blocks(rankers, catalog, side, queries):
        for row, (query, known) in enumerate(zip(block.tolist(), catalog.known(side, block), strict=True)):
            yield query, {name: table[row] for name, table in tables.items()}, known
