"""Exact weighted counts of node-distinct paths, for many metapaths and sources at once."""

from collections.abc import Iterator, Sequence

import numpy as np

from consilience.answers import Side
from consilience.arrays import Bools, Floats, Ints, batches
from consilience.graph.graph import Graph
from consilience.graph.pairs import Pairs
from consilience.metapaths import kernels
from consilience.metapaths.listing import Metapath, node_kinds
from consilience.metapaths.weights import Hop, Weighting

BLOCK = 32
"""Sources counted together: enough to fill the vector units, few enough to keep frontiers in the cache."""

TABLE_CELLS = 1 << 24


def query_blocks(queries: Ints, cells: int) -> list[Ints]:
    """The queries in runs whose tables stay small, at `cells` for each query."""
    return batches(queries, min(BLOCK, max(1, TABLE_CELLS // max(1, cells))))


class PathCounter:
    """Counts on one graph under one weighting. Safe to share between threads."""

    def __init__(self, graph: Graph, weighting: Weighting) -> None:
        self.graph = graph
        self._schema = schema = graph.schema
        hops = {step: Hop.of(graph, step, weighting) for step in schema.steps}
        # From a disease a metapath is walked backwards, and each edge keeps the weight that it has forwards.
        self._hops = {Side.DRUG: hops, Side.DISEASE: {schema.reverse(s): hop.turned() for s, hop in hops.items()}}
        self._memos: dict[tuple[Side, Metapath], Floats] = {}

    def walk(
        self, sources: Ints, metapaths: Sequence[Metapath], side: Side = Side.DRUG
    ) -> Iterator[tuple[int, Floats]]:
        """Yield each metapath's number and its counts, end nodes by sources, in an order that shares prefixes.

        The metapaths start at one kind, and `sources` are indices within it; -1 gives a column of zeros.
        """
        sources = np.array(sources, np.int64)
        columns = np.flatnonzero(sources >= 0)
        start = np.zeros((self._schema.kinds[self._schema.start(metapaths[0][0])].size, len(sources)))
        start[sources[columns], columns] = 1
        stack: list[tuple[Floats, Bools]] = [(start, np.asarray(start.any(axis=1)))]
        walked: Metapath = ()
        for number in sorted(range(len(metapaths)), key=metapaths.__getitem__):
            metapath = metapaths[number]
            while metapath[: len(stack) - 1] != walked[: len(stack) - 1]:
                stack.pop()
            while len(stack) <= len(metapath):
                stack.append(self._extend(side, metapath[: len(stack)], stack, sources, columns))
            walked = metapath
            yield number, stack[-1][0]

    def sweep(self, side: Side, queries: Ints, metapaths: Sequence[Metapath]) -> Iterator[tuple[int, slice, Floats]]:
        """Yield each drug-to-disease metapath's number, the candidates that it can reach, and their counts by query."""
        schema, catalog = self._schema, self.graph.catalog
        if side is Side.DISEASE:
            metapaths = [tuple(map(schema.reverse, reversed(metapath))) for metapath in metapaths]
        for kind in catalog.axis(side).spans:
            sources = catalog.axis(side).indices(kind, queries)
            numbers = [number for number, metapath in enumerate(metapaths) if schema.start(metapath[0]) == kind]
            if numbers and (sources >= 0).any():
                for place, counts in self.walk(sources, [metapaths[number] for number in numbers], side):
                    number = numbers[place]
                    yield number, catalog.axis(side.other).spans[schema.end(metapaths[number][-1])], counts

    def table(self, side: Side, queries: Ints, metapaths: Sequence[Metapath]) -> Floats:
        """Counts by query, metapath and candidate. Pass one of `query_blocks` at a time."""
        table = np.zeros((len(queries), len(metapaths), len(self.graph.catalog.axis(side.other))), np.float32)
        for number, span, counts in self.sweep(side, queries, metapaths):
            table[:, number, span] = counts.T
        return table

    def pairs(self, pairs: Pairs, metapaths: Sequence[Metapath]) -> Floats:
        """Counts by pair and metapath."""
        counted = np.zeros((len(metapaths), len(pairs)))
        side = pairs.cheaper_side()
        for queries in batches(np.unique(pairs.on(side)), BLOCK):
            rows = np.flatnonzero(np.isin(pairs.on(side), queries))
            columns, candidates = np.searchsorted(queries, pairs.on(side)[rows]), pairs.on(side.other)[rows]
            within = {}
            for number, span, counts in self.sweep(side, queries, metapaths):
                if span.start not in within:
                    inside = (span.start <= candidates) & (candidates < span.stop)
                    within[span.start] = rows[inside], ((candidates - span.start) * len(queries) + columns)[inside]
                places, cells = within[span.start]
                counted[number, places] = counts.take(cells)
        return counted.T

    def _extend(
        self, side: Side, steps: Metapath, stack: list[tuple[Floats, Bools]], sources: Ints, columns: Ints
    ) -> tuple[Floats, Bools]:
        """The frontier after `steps`, from the frontiers before it."""
        hops = [self._hops[side][step] for step in steps]
        kinds = node_kinds(self._schema, steps)
        reached, live = kernels.push(hops[-1], *stack[-1])
        if len(steps) == 3 and kinds[3] == kinds[1]:
            memo = self._memo(side, steps[1:])
            kernels.drop_third_at_first(reached, sources, hops[0], hops[1], hops[2], memo, kinds[2] == kinds[0])
        if len(steps) == 4:
            one, two, three, four = hops
            if kinds[4] == kinds[2]:
                if kinds[3] == kinds[1]:
                    kernels.restore_doubled(reached, sources, one, two, three, four)
                memo = self._memo(side, steps[2:])
                kernels.drop_fourth_at_second(reached, sources, stack[2][0], three, four, memo, kinds[3] == kinds[0])
            if kinds[4] == kinds[1]:
                memo, avoid = self._memo(side, steps[1:]), (kinds[2] == kinds[0], kinds[3] == kinds[0])
                kernels.drop_fourth_at_first(reached, sources, one, two, three, four, memo, avoid)
        if kinds[-1] == kinds[0]:
            reached[sources[columns], columns] = 0
        return reached, live

    def _memo(self, side: Side, cycle: Metapath) -> Floats:
        if (side, cycle) not in self._memos:
            self._memos[side, cycle] = np.full(self._schema.kinds[self._schema.start(cycle[0])].size, np.nan)
        return self._memos[side, cycle]
