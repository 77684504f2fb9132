"""Scoring many queries: the methods work on blocks, and callers get one query at a time."""

from collections.abc import Iterator, Mapping

import numpy as np

from consilience.answers import Side
from consilience.arrays import Bools, Floats, Ints, batches
from consilience.graph.catalog import Catalog
from consilience.ranking import Ranker

BLOCK_CELLS = 1 << 21


def scored_queries(
    rankers: Mapping[str, Ranker], catalog: Catalog, side: Side, queries: Ints
) -> Iterator[tuple[int, dict[str, Floats], Bools]]:
    """Each query, the scores of the methods that did not abstain on it, and which candidates are known indications."""
    for block in batches(queries, max(1, BLOCK_CELLS // len(catalog.axis(side.other)))):
        tables = {name: ranker.score(side, block) for name, ranker in rankers.items()}
        ranked = {name: np.asarray(~np.isnan(table).all(axis=1)) for name, table in tables.items()}
        for row, (query, known) in enumerate(zip(block.tolist(), catalog.known(side, block), strict=True)):
            yield query, {name: table[row] for name, table in tables.items() if ranked[name][row]}, known
