"""The best paths of a metapath between one drug and one disease."""

from collections.abc import Sequence

import numpy as np

from consilience.answers import Path, Side
from consilience.arrays import Floats, Ints
from consilience.graph.graph import Graph
from consilience.metapaths.kernels import compiled
from consilience.metapaths.listing import MAX_LENGTH, Metapath, path_kind
from consilience.metapaths.weights import Damped, Hop


@compiled
def _best_from(hop: Hop, best: Floats) -> Floats:
    """Given the weight of the best walk onward from each node after a hop, the same for each node before it."""
    before = np.zeros(len(hop.leave))
    for end in range(len(best)):
        if best[end] > 0:
            onward = best[end] * hop.enter[end]
            for start in hop.back_indices[hop.back_indptr[end] : hop.back_indptr[end + 1]]:
                before[start] = max(before[start], onward * hop.leave[start])
    return before


@compiled
def _search(hops: tuple[Hop, ...], kinds: Ints, source: int, target: int, limit: int) -> tuple[Ints, Floats]:
    """Branch and bound: walk forwards, and give up where the best walk over the last two hops cannot make the list."""
    length = len(kinds) - 1
    goal = np.zeros(len(hops[length - 1].enter))
    goal[target] = 1.0
    bounds: list[Floats] = [goal]
    for back in range(1, min(2, length - 1) + 1):
        bounds.append(_best_from(hops[length - back], bounds[-1]))

    paths, weights = np.zeros((limit, length + 1), np.int64), np.zeros(limit)
    path, weight, cursor = np.zeros(length + 1, np.int64), np.ones(length + 1), np.zeros(length + 1, np.int64)
    path[0], path[length], cursor[0], depth = source, target, hops[0].indptr[source], 0
    while depth >= 0:
        hop, node, left = hops[depth], path[depth], length - depth - 1
        bound, bounded = bounds[min(left, len(bounds) - 1)], left < len(bounds)
        descended = False
        while cursor[depth] < hop.indptr[node + 1] and not descended:
            end = hop.indices[cursor[depth]]
            cursor[depth] += 1
            if bounded and bound[end] == 0:
                continue
            so_far = weight[depth] * hop.leave[node] * hop.enter[end]
            best = so_far * bound[end] if bounded else np.inf
            repeated = left > 0 and end == target and kinds[depth + 1] == kinds[length]
            for earlier in range(depth + 1):
                repeated |= path[earlier] == end and kinds[earlier] == kinds[depth + 1]
            if repeated or best <= weights[-1]:
                continue
            path[depth + 1] = end
            if left > 1:
                depth, descended = depth + 1, True
                weight[depth], cursor[depth] = so_far, hops[depth].indptr[end]
                continue
            # At most the step into the target is left, and the bound is exactly its weight.
            place = limit - 1
            while place > 0 and weights[place - 1] < best:
                for column in range(length + 1):
                    paths[place, column] = paths[place - 1, column]
                weights[place] = weights[place - 1]
                place -= 1
            for column in range(length + 1):
                paths[place, column] = path[column]
            weights[place] = best
        if not descended:
            depth -= 1
    return paths, weights


class PathFinder:
    """Finds node-distinct paths, those that avoid hubs first. Safe to share between threads."""

    def __init__(self, graph: Graph, weighting: Damped) -> None:
        self._graph = graph
        self._hops = {step: Hop.of(graph, step, weighting) for step in graph.schema.steps}

    def best(self, metapath: Metapath, source: int, target: int, limit: int) -> list[tuple[list[int], float]]:
        """Up to `limit` paths as node indices with their weights, heaviest first and in order of id among equals."""
        schema = self._graph.schema
        # Padded to one length, so that one compiled search serves every metapath.
        hops = tuple(self._hops[step] for step in (metapath * MAX_LENGTH)[:MAX_LENGTH])
        kinds = np.array([schema.start(metapath[0]), *map(schema.end, metapath)])
        paths, weights = _search(hops, kinds, source, target, limit)
        return [(path, weight) for path, weight in zip(paths.tolist(), weights.tolist(), strict=True) if weight > 0]

    def explain(
        self,
        metapaths: Sequence[Metapath],
        merits: Floats,
        side: Side,
        query: int,
        candidates: Ints,
        limit: int,
        method: str,
    ) -> list[list[Path]]:
        """For each candidate up to `limit` paths: the best of each metapath by merit, then the second best of each.

        `merits` is candidates by metapaths, and above zero only where the metapath reaches the candidate.
        """
        found = []
        for candidate, merit in zip(candidates.tolist(), merits, strict=True):
            order = np.argsort(-merit, kind="stable")[: min(limit, int((merit > 0).sum()))]
            found.append(self._in_turn([metapaths[m] for m in order], *side.pair(query, candidate), limit, method))
        return found

    def _in_turn(self, metapaths: list[Metapath], drug: int, disease: int, limit: int, method: str) -> list[Path]:
        schema, catalog = self._graph.schema, self._graph.catalog
        found = []
        for turn, metapath in enumerate(metapaths):
            source = drug - catalog.drugs.spans[schema.start(metapath[0])].start
            target = disease - catalog.diseases.spans[schema.end(metapath[-1])].start
            best = self.best(metapath, source, target, limit - len(metapaths) + 1)
            found += [(lap, turn, indices) for lap, (indices, _) in enumerate(best)]
        return [self._describe(metapaths[turn], indices, method) for _, turn, indices in sorted(found)[:limit]]

    def _describe(self, metapath: Metapath, indices: list[int], method: str) -> Path:
        graph, schema = self._graph, self._graph.schema
        kinds = [schema.start(metapath[0]), *map(schema.end, metapath)]
        return Path(
            kind=path_kind(schema, metapath),
            metapath=schema.abbreviate(*metapath),
            nodes=tuple(map(graph.catalog.nodes.of_kind, kinds, indices)),
            edges=tuple(map(graph.edge, metapath, indices, indices[1:])),
            methods=(method,),
        )
