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
    def __init__(self, context: Context, metapaths: Sequence[Metapath], damping: float) -> None:
        self._catalog = context.catalog
        self._metapaths = list(metapaths)
        self._damping = damping
        self._workers = context.shared(open_workers)
        self._recent = Lru[tuple[Side, int], Floats](context.runtime.cache_bytes, lambda table: table.nbytes)

    def of(self, side: Side, query: int) -> Floats:
        """Metapaths by candidates. The workers share out the metapaths; the table is kept for the evidence."""
        if (table := self._recent.get((side, query))) is None:
            shares = batches(np.arange(len(self._metapaths)), -(-len(self._metapaths) // self._workers.count))
            tasks = [self._task(side, np.array([query]), [self._metapaths[m] for m in share]) for share in shares]
            table = np.concatenate([counts[0] for counts in self._workers.run(tasks, TASK_SECONDS)])
            self._recent.put((side, query), table)
        return table

    def blocks(self, side: Side, queries: Ints) -> Iterator[tuple[Ints, Floats]]:
        """Runs of the queries, each with its table by query, metapath and candidate. The workers share out the runs."""
        if len(queries) == 1:
            return iter([(queries, self.of(side, int(queries[0]))[None])])
        blocks = query_blocks(queries, len(self._metapaths) * len(self._catalog.axis(side.other)))
        tasks = (self._task(side, block, self._metapaths) for block in blocks)
        return zip(blocks, self._workers.run(tasks, TASK_SECONDS), strict=True)

    def _task(self, side: Side, queries: Ints, metapaths: list[Metapath]) -> partial[Floats]:
        return partial(_table, side, queries, metapaths, self._damping)


def _table(side: Side, queries: Ints, metapaths: list[Metapath], damping: float, counters: Counters) -> Floats:
    return counters.get(damping).table(side, queries, metapaths)
