"""Drawing training batches: groups of edges of one step that share their negatives."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from consilience.graph.graph import Graph
from consilience.graph.schema import Step

DRAWN_TOGETHER = 32


class Batch(NamedTuple):
    steps: Tensor
    """Each group's step."""
    nodes: Tensor
    """The heads of all groups, then their tails, then their negatives."""
    edges: Tensor
    """Groups by their edges' places among the links of the sampler's steps."""


class Sampler:
    """Picks a step in proportion to a power of its edge count, so that small relations are learned too.

    Negatives are drawn evenly from the kind that the step enters.
    """

    def __init__(self, graph: Graph, steps: Sequence[Step], exponent: float, device: torch.device) -> None:
        schema, offsets = graph.schema, graph.catalog.nodes.offsets
        links = [graph.links[step] for step in steps]
        heads = [own.rows() + int(offsets[schema.start(step)]) for step, own in zip(steps, links, strict=True)]
        tails = [own.indices + int(offsets[schema.end(step)]) for step, own in zip(steps, links, strict=True)]
        counts = np.array([len(own.indices) for own in links])
        self._heads, self._tails = (torch.from_numpy(np.concatenate(ends)).to(device) for ends in (heads, tails))
        self._steps = torch.tensor(steps, device=device)
        self._chances = torch.tensor(np.where(counts > 0, counts ** float(exponent), 0), device=device)
        self._edges = torch.tensor(np.stack([np.cumsum(counts) - counts, counts]), device=device)
        kinds = np.array([schema.end(step) for step in steps])
        self._negatives = torch.tensor(np.stack([offsets[kinds], np.diff(offsets)[kinds]]), device=device)

    def batches(self, count: int, groups: int, size: int, negatives: int, random: torch.Generator) -> Iterator[Batch]:
        def within(ranges: Tensor, picks: Tensor, width: int) -> Tensor:
            start, length = ranges[:, picks, None]
            draws = torch.rand((*picks.shape, width), generator=random, device=picks.device, dtype=torch.float64)
            return torch.flatten(start + (draws * length).long(), 1)

        for start in range(0, count, DRAWN_TOGETHER):
            drawn = min(DRAWN_TOGETHER, count - start)
            picks = torch.multinomial(self._chances, drawn * groups, replacement=True, generator=random).view(drawn, -1)
            edges = within(self._edges, picks, size)
            ends = [self._heads.take(edges), self._tails.take(edges), within(self._negatives, picks, negatives)]
            yield from map(Batch, self._steps[picks], torch.cat(ends, dim=1), edges.view(drawn, groups, size))
