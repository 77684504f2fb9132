"""DWPC of fixed metapaths from a query to every candidate, spread over the workers."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from consilience.answers import Side
from consilience.arrays import Floats, Ints, batches
from consilience.lru import Lru
from consilience.metapaths.count import query_blocks
from consilience.metapaths.listing import Metapath
from consilience.methods import Context
from consilience_rephetio.workers import Counters, open_workers

TASK_SECONDS = 600.0


class DwpcTables:
    def __init__(self, context: Context, metapaths: Sequence[Metapath], dampings: Sequence[float]) -> None:
        self._catalog = context.catalog
        self._metapaths = list(metapaths)
        self._dampings = tuple(dampings)
        self._workers = context.shared(open_workers)
        self._recent = Lru[tuple[Side, int], Floats](context.runtime.cache_bytes, lambda table: table.nbytes)

    def of(self, side: Side, query: int) -> Floats:
        """Each damping's metapaths in turn, by candidates. The workers share them out, and the table is kept."""
        if (table := self._recent.get((side, query))) is None:
            shares = batches(np.arange(len(self._metapaths)), -(-len(self._metapaths) // self._workers.count))
            tasks = [self._task(side, np.array([query]), [self._metapaths[m] for m in share]) for share in shares]
            table = _flat(np.concatenate(list(self._workers.run(tasks, TASK_SECONDS)), axis=2))[0]
            self._recent.put((side, query), table)
        return table

    def blocks(self, side: Side, queries: Ints) -> Iterator[tuple[Ints, Floats]]:
        """Runs of the queries, each with its table by query, metapath and candidate. The workers share out the runs."""
        if len(queries) == 1:
            return iter([(queries, self.of(side, int(queries[0]))[None])])
        blocks = query_blocks(queries, len(self._dampings) * len(self._metapaths) * len(self._catalog.axis(side.other)))
        tasks = (self._task(side, block, self._metapaths) for block in blocks)
        return zip(blocks, map(_flat, self._workers.run(tasks, TASK_SECONDS)), strict=True)

    def _task(self, side: Side, queries: Ints, metapaths: list[Metapath]) -> partial[Floats]:
        return partial(_table, side, queries, metapaths, self._dampings)


def _table(
    side: Side, queries: Ints, metapaths: list[Metapath], dampings: Sequence[float], counters: Counters
) -> Floats:
    return np.stack([counters.get(damping).table(side, queries, metapaths) for damping in dampings], axis=1)


def _flat(table: Floats) -> Floats:
    return table.reshape(len(table), -1, table.shape[-1])
