"""Paths in the graph's own numbers. Most of those that methods find are never shown, so they get their names last."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from consilience.answers import Edge, Motif, Path, PathKind
from consilience.graph.catalog import Catalog
from consilience.graph.graph import Graph, Note
from consilience.metapaths.listing import Metapath, motif, node_kinds, path_kind

LEADING = 3
"""So many mechanism paths are shown before a pair's others."""

type Route = tuple[Metapath, tuple[int, ...]]
"""A path's steps, and each node's index within its kind."""


class Trail(NamedTuple):
    """One method's path."""

    route: Route
    share: float | None = None
    dwpc: float | None = None
    notes: tuple[Note, ...] = ()
    """One for each edge, where the graph has any."""

    @classmethod
    def on(cls, graph: Graph, route: Route, share: float | None = None, dwpc: float | None = None) -> Trail:
        metapath, indices = route
        return cls(
            route,
            share,
            dwpc,
            tuple(map(graph.note, metapath, indices[:-1], indices[1:], strict=True)) if graph.annotations else (),
        )


class Shape(NamedTuple):
    """What all paths of one metapath have in common."""

    kinds: list[int]
    code: str
    kind: PathKind
    motif: Motif | None
    edges: tuple[Edge, ...]
    leans_on: int
    """The place of the first other drug or disease, or else of the drug's target."""


class Describer:
    def __init__(self, catalog: Catalog) -> None:
        self._schema, self._nodes = catalog.schema, catalog.nodes
        self.shape = lru_cache(maxsize=1 << 14)(self._shape)

    def path(
        self,
        trail: Trail,
        methods: Iterable[str],
        shares: Mapping[str, float] | None = None,
        p_value: float | None = None,
        folded: int = 0,
    ) -> Path:
        """A path as users get it. Without `shares`, the trail's own is that of its one method."""
        shape, methods = self.shape(trail.route[0]), tuple(methods)
        edges = shape.edges
        if trail.notes:
            noted = zip(edges, trail.notes, strict=True)
            edges = tuple(Edge(own.relation, own.verb, own.reversed, *note, own.role) for own, note in noted)
        if shares is None:
            shares = {} if trail.share is None else dict.fromkeys(methods, trail.share)
        return Path(
            kind=shape.kind,
            metapath=shape.code,
            nodes=tuple(map(self._nodes.of_kind, shape.kinds, trail.route[1], strict=True)),
            edges=edges,
            methods=methods,
            support=min((confidence for confidence, _ in trail.notes if confidence is not None), default=None),
            motif=shape.motif,
            shares=dict(shares),
            dwpc=trail.dwpc,
            p_value=p_value,
            folded=folded,
        )

    def _shape(self, metapath: Metapath) -> Shape:
        schema = self._schema
        kinds, ends = node_kinds(schema, metapath), schema.end_kinds
        return Shape(
            kinds,
            schema.abbreviate(*metapath),
            path_kind(schema, metapath),
            motif(schema, kinds),
            tuple(map(schema.describe, metapath)),
            leans_on=next((place for place in range(1, len(metapath)) if kinds[place] in ends), 1),
        )
