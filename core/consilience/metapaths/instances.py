"""The best paths of a metapath between one drug and one disease."""

from collections.abc import Sequence

import numpy as np

from consilience.answers import Path, Side
from consilience.arrays import Floats, Ints
from consilience.graph.graph import Graph
from consilience.metapaths.listing import Metapath, motif, node_kinds, path_kind
from consilience.metapaths.search import best_paths
from consilience.metapaths.weights import Damped, Hop


class PathFinder:
    """Finds node-distinct paths, those that avoid hubs first. Safe to share between threads."""

    def __init__(self, graph: Graph, weighting: Damped) -> None:
        self._graph = graph
        self._hops = {step: Hop.of(graph, step, weighting) for step in graph.schema.steps}

    def best(self, metapath: Metapath, source: int, target: int, limit: int) -> list[tuple[list[int], float]]:
        """Up to `limit` paths as node indices with their weights, heaviest first and in order of id among equals."""
        hops, kinds = [self._hops[step] for step in metapath], node_kinds(self._graph.schema, metapath)
        return [(own.indices, own.weight) for own in best_paths(hops, kinds, source, target, limit)]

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
        return [describe(self._graph, metapaths[turn], indices, method) for _, turn, indices in sorted(found)[:limit]]


def describe(graph: Graph, metapath: Metapath, indices: Sequence[int], method: str) -> Path:
    """A path as users get it, from its nodes' indices."""
    schema, kinds = graph.schema, node_kinds(graph.schema, metapath)
    edges = tuple(map(graph.edge, metapath, indices, indices[1:]))
    return Path(
        kind=path_kind(schema, metapath),
        metapath=schema.abbreviate(*metapath),
        nodes=tuple(map(graph.catalog.nodes.of_kind, kinds, indices)),
        edges=edges,
        methods=(method,),
        support=min((edge.confidence for edge in edges if edge.confidence is not None), default=None),
        motif=motif(schema, kinds),
    )
