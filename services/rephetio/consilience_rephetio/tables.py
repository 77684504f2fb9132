"""DWPC of fixed metapaths from a query to every candidate, spread over the workers."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from itertools import product

import numpy as np

from consilience.answers import Side
from consilience.arrays import Floats, Ints
from consilience.lru import Lru
from consilience.metapaths.count import query_blocks
from consilience.metapaths.listing import Metapath, reverse
from consilience.methods import Context
from consilience_rephetio.rows import Rows, rows_of
from consilience_rephetio.workers import Worker, open_workers

TASK_EDGES = 10_000_000
"""A share of one query crosses at least so many edges, or sending it would cost more than it saves."""

type Counted = tuple[list[Floats], Ints]
"""Tables with a column for each candidate, and the table and the row of each damping's metapaths in turn."""


class _Together:
    """One query is counted once for all the rankers of a context, as their metapaths have much in common."""

    def __init__(self, context: Context) -> None:
        self.workers, self._graph = context.shared(open_workers), context.graph
        self._metapaths: set[Metapath] = set()
        self._dampings: list[float] = []
        self._recent = Lru[tuple[Side, int, int], list[Floats]](
            context.runtime.cache_bytes, lambda tables: sum(own.nbytes for own in tables)
        )

    def include(self, metapaths: Sequence[Metapath], dampings: Sequence[float]) -> None:
        self._metapaths.update(metapaths)
        self._dampings = sorted({*self._dampings, *dampings})
        vars(self).pop("_shares", None)

    @property
    def version(self) -> int:
        return len(self._metapaths) * len(self._dampings)

    def of(self, side: Side, query: int) -> list[Floats]:
        if (tables := self._recent.get(key := (side, query, self.version))) is None:
            tasks = [partial(_table, side, np.array([query]), share, self._dampings) for share in self._shares[side]]
            self._recent.put(key, tables := [table for [table] in self.workers.run(tasks)])
        return tables

    def places(self, side: Side) -> dict[tuple[float, Metapath], tuple[int, int]]:
        return {
            key: (number, row)
            for number, share in enumerate(self._shares[side])
            for row, key in enumerate(product(self._dampings, share))
        }

    @cached_property
    def _shares(self) -> dict[Side, list[list[Metapath]]]:
        """Runs of metapaths that start alike, each about as much work."""
        schema, shares = self._graph.schema, {}
        for side in Side:
            walked = {own if side is Side.DRUG else reverse(schema, own): own for own in self._metapaths}
            ordered, seen = sorted(walked), set[Metapath]()
            costs = np.zeros(len(ordered))
            for place, metapath in enumerate(ordered):
                seen |= (new := {metapath[:length] for length in range(2, len(metapath) + 1)} - seen)
                links = [self._graph.links[own[-1]] for own in new]
                costs[place] = sum(len(own.indices) + 4 * len(own.indptr) for own in links)
            count = int(np.clip(costs.sum() // TASK_EDGES, 1, self.workers.count))
            share = (np.cumsum(costs) - costs) * count // (costs.sum() + 1)
            shares[side] = [[walked[ordered[at]] for at in np.flatnonzero(share == own)] for own in np.unique(share)]
        return shares


class DwpcTables:
    def __init__(self, context: Context, metapaths: Sequence[Metapath], dampings: Sequence[float]) -> None:
        self._catalog, self._metapaths, self._dampings = context.catalog, list(metapaths), tuple(dampings)
        self._together = context.shared(_Together)
        self._together.include(metapaths, dampings)
        self._places = lru_cache(self._find)

    def at(self, side: Side, query: int, candidates: Ints) -> Floats:
        return Rows.of(*self._of(side, query)).take(candidates)

    def each(self, side: Side, queries: Ints) -> Iterator[Counted]:
        """For each query. The workers share out the metapaths of one query, or else runs of the queries."""
        if len(queries) == 1:
            return iter([self._of(side, int(queries[0]))])
        places = rows_of(0, len(self._dampings) * len(self._metapaths))
        blocks = query_blocks(queries, len(places) * len(self._catalog.axis(side.other)))
        tasks = (partial(_table, side, block, self._metapaths, self._dampings) for block in blocks)
        return (([table], places) for tables in self._together.workers.run(tasks) for table in tables)

    def _of(self, side: Side, query: int) -> Counted:
        return self._together.of(side, query), self._places(side, self._together.version)

    def _find(self, side: Side, version: int) -> Ints:
        return np.array(list(map(self._together.places(side).__getitem__, product(self._dampings, self._metapaths))))


def _table(side: Side, queries: Ints, metapaths: list[Metapath], dampings: Sequence[float], worker: Worker) -> Floats:
    return worker.counter(*dampings).table(side, queries, metapaths)
