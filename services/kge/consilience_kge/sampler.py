"""Drawing training batches: groups of edges of one metaedge that share their negatives."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from consilience.graph.graph import Graph
from consilience_kge.recipe import Recipe

DRAWN_TOGETHER = 64


class Batch(NamedTuple):
    metaedges: Tensor
    """One for each group."""
    nodes: Tensor
    """The sources of all groups, their targets, the negatives for the targets, and those for the sources."""
    edges: Tensor
    """Groups by their edges' places among the forward links of the sampler's metaedges."""


class Sampler:
    """Picks a metaedge in proportion to a power of its edge count, so that small relations are learned too.

    Negatives are drawn evenly from the kind that they stand in for.
    """

    def __init__(self, graph: Graph, metaedges: Sequence[int], recipe: Recipe, device: torch.device) -> None:
        offsets, edges = graph.catalog.nodes.offsets, [graph.schema.metaedges[number] for number in metaedges]
        sources, targets = zip(*map(graph.ends, metaedges), strict=True)
        counts = np.array(list(map(len, sources)))
        # A symmetric edge is stored both ways, so each draw of one already stands for both directions.
        chances = np.where(counts > 0, counts ** float(recipe.step_exponent), 0) / [1 + e.symmetric for e in edges]
        kinds = np.array([[edge.target, edge.source] for edge in edges]).T
        self._recipe = recipe
        self._ends = [torch.from_numpy(np.concatenate(ends, dtype=np.int32)).to(device) for ends in (sources, targets)]
        self._metaedges, self._chances, self._edges, *self._kinds = (
            torch.tensor(np.array(own), device=device)
            for own in (
                metaedges,
                chances,
                [np.cumsum(counts) - counts, counts],
                *([offsets[own], np.diff(offsets)[own]] for own in kinds),
            )
        )

    def batches(self, count: int, random: torch.Generator) -> Iterator[Batch]:
        def within(ranges: Tensor, picks: Tensor, width: int) -> Tensor:
            start, length = ranges[:, picks, None]
            draws = torch.rand((*picks.shape, width), generator=random, device=picks.device, dtype=torch.float64)
            return torch.flatten(start + (draws * length).long(), 1)

        groups, size = self._recipe.groups, self._recipe.group_size
        for start in range(0, count, DRAWN_TOGETHER):
            drawn = min(DRAWN_TOGETHER, count - start)
            picks = torch.multinomial(self._chances, drawn * groups, replacement=True, generator=random).view(drawn, -1)
            edges = within(self._edges, picks, size)
            nodes = [own.take(edges) for own in self._ends]
            nodes += [within(own, picks, self._recipe.negatives) for own in self._kinds]
            yield from map(
                Batch, self._metaedges[picks], torch.cat(nodes, dim=1), edges.view(drawn, groups, size), strict=True
            )
