"""Which paths a request wants, in the graph's own numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from consilience.answers import PathKind, Similarity
from consilience.arrays import Ints
from consilience.graph.catalog import Catalog
from consilience.graph.schema import Schema
from consilience.requests import MAX_LENGTH, PathSettings


@dataclass(frozen=True)
class PathFilter:
    limit: int
    similarity: Similarity = Similarity.KEEP
    max_length: int = MAX_LENGTH
    through: tuple[tuple[int, int], ...] = ()
    """Nodes as (kind, index). A path must pass through one of them, if there are any."""
    avoid: tuple[tuple[int, int], ...] = ()

    @classmethod
    def of(cls, catalog: Catalog, settings: PathSettings) -> Self:
        through, avoid = (
            tuple(map(catalog.nodes.locate, catalog.any_names.find_all(names, option))) if names else ()
            for option, names in (("through", settings.through), ("avoid", settings.avoid))
        )
        return cls(settings.paths, settings.similarity, settings.max_length, through, avoid)

    @cached_property
    def required(self) -> dict[int, Ints]:
        """Indices by kind."""
        return _by_kind(self.through)

    @cached_property
    def avoided(self) -> dict[int, Ints]:
        return _by_kind(self.avoid)

    def admits(self, schema: Schema, kinds: Sequence[int]) -> bool:
        """Whether a path of nodes of these kinds can be wanted."""
        if len(kinds) - 1 > self.max_length or (self.through and not set(kinds[1:-1]) & set(self.required)):
            return False
        return self.similarity is not Similarity.DROP or chain_kind(schema, kinds) is PathKind.MECHANISM

    def defers(self, schema: Schema, kinds: Sequence[int]) -> bool:
        """Whether such a path comes after all mechanism paths."""
        return self.similarity is Similarity.PENALISE and chain_kind(schema, kinds) is PathKind.SIMILARITY


def chain_kind(schema: Schema, kinds: Sequence[int]) -> PathKind:
    return PathKind.MECHANISM if schema.end_kinds.isdisjoint(kinds[1:-1]) else PathKind.SIMILARITY


def _by_kind(nodes: Sequence[tuple[int, int]]) -> dict[int, Ints]:
    return {kind: np.array([index for own, index in nodes if own == kind]) for kind in {kind for kind, _ in nodes}}
