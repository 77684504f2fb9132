"""The one trainer of all embedding models.

A group of edges of one step shares its negatives, so scoring it is one matrix product. The loss is the softmax
cross-entropy of each tail against those negatives, unless a subclass gives other slopes, plus weight decay on the
nodes. Gradients are written out by hand and applied, by row-wise Adagrad, to the touched rows only.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from consilience.graph.graph import Graph
from consilience.graph.schema import Step
from consilience.progress import Progress, silent, tracked
from consilience_kge.forms import Form
from consilience_kge.recipe import Recipe
from consilience_kge.sampler import Batch, Sampler

INITIAL_SCALE = 0.03


class Weights(NamedTuple):
    nodes: Tensor
    relations: Tensor
    """One per metaedge. A step that walks an edge backwards undoes the same vector."""


class Adagrad:
    """Row-wise Adagrad on one table of vectors."""

    def __init__(self, vectors: Tensor, rate: float) -> None:
        self._vectors = vectors
        self._rate = rate
        self._squares = torch.full((len(vectors),), 1e-10, device=vectors.device)

    def descend(self, rows: Tensor, gradients: Tensor) -> None:
        self._squares.index_add_(0, rows, _squares(gradients) / gradients.shape[1])
        gradients *= self._squares.index_select(0, rows).rsqrt_().mul_(-self._rate)[:, None]
        self._vectors.index_add_(0, rows, gradients)


class Trainer:
    def __init__(self, form: Form, recipe: Recipe, device: torch.device, seed: int) -> None:
        self._form, self._recipe, self._device = form, recipe, device
        self._random = torch.Generator(device).manual_seed(seed)
        # The signs that turn a metaedge's vector into that of its forward and of its backward step.
        self._turns = torch.ones((2, recipe.dimensions), device=device)
        if form.translates:
            self._turns[1] = -1
        elif form.complex:
            self._turns[1, 1::2] = -1

    def start(self, graph: Graph) -> Weights:
        """Small random nodes, and relations that change little."""
        nodes, relations = (
            torch.randn((rows, self._recipe.dimensions), generator=self._random, device=self._device) * INITIAL_SCALE
            for rows in (len(graph.catalog.nodes), len(graph.schema.metaedges))
        )
        if not self._form.translates:
            relations[:, :: 2 if self._form.complex else 1] += 1
        self._constrain(relations)
        return Weights(nodes, relations)

    def train(
        self, weights: Weights, graph: Graph, steps: Sequence[Step], triples: int, progress: Progress = silent
    ) -> Weights:
        """New weights, after about `triples` edges of the given steps. Step sizes start afresh with each call."""
        return next(self.rounds(weights, graph, steps, triples, progress))

    @torch.inference_mode()
    def rounds(
        self, weights: Weights, graph: Graph, steps: Sequence[Step], triples: int, progress: Progress
    ) -> Iterator[Weights]:
        """The weights after each further `triples` edges, without end. The next round changes them in place."""
        recipe, weights = self._recipe, Weights(*map(torch.clone, weights))
        nodes = Adagrad(weights.nodes, recipe.learning_rate)
        relations = Adagrad(weights.relations, recipe.relation_learning_rate)
        count = -(-triples // (recipe.groups * recipe.group_size))
        sampler = Sampler(graph, steps, recipe.step_exponent, self._device)
        while True:
            batches = sampler.batches(count, recipe.groups, recipe.group_size, recipe.negatives, self._random)
            for batch in tracked(batches, "training", count, progress):
                to_nodes, to_relations = self.gradients(weights, batch)
                nodes.descend(batch.nodes, to_nodes)
                relations.descend(batch.steps >> 1, to_relations)
                self._constrain(weights.relations)
            yield weights

    def gradients(self, weights: Weights, batch: Batch) -> tuple[Tensor, Tensor]:
        """The summed loss's gradients for the batch's nodes and for each group's relation."""
        form, recipe = self._form, self._recipe
        vectors = weights.nodes.index_select(0, batch.nodes)
        gradients = torch.empty_like(vectors)
        heads, tails, negatives = self._split(vectors)
        to_heads, to_tails, to_negatives = self._split(gradients)
        turns = self._turns.index_select(0, batch.steps & 1)
        relations = (weights.relations.index_select(0, batch.steps >> 1) * turns)[:, None]
        queries = form.compose(heads, relations)

        # Scores are laid out as groups, then the tail and the negatives, then the group's edges.
        others = torch.bmm(negatives, queries.mT)
        if form.distance:
            gaps = queries - tails
            others.mul_(-2).add_(_squares(negatives)[:, :, None]).add_(_squares(queries)[:, None])
            distances = torch.cat([_squares(gaps)[:, None], others], dim=1).clamp_(min=1e-12).sqrt_()
            scores = distances * -recipe.sharpness
        else:
            scores = torch.cat([torch.linalg.vecdot(queries, tails)[:, None], others], dim=1).mul_(recipe.sharpness)
        _, tail_ids, negative_ids = self._split(batch.nodes[:, None])
        slopes = self._slopes(scores, negative_ids == tail_ids.mT, batch).mul_(recipe.sharpness)
        if form.distance:
            slopes /= distances
        own, shared = slopes[:, 0, :, None], slopes[:, 1:]

        to_queries = torch.bmm(shared.mT, negatives)
        torch.bmm(shared, queries, out=to_negatives)
        torch.mul(gaps if form.distance else queries, own, out=to_tails)
        if form.distance:
            to_queries.sub_(to_tails).addcmul_(queries, shared.sum(1)[:, :, None], value=-1)
            to_negatives.addcmul_(negatives, shared.sum(2, keepdim=True), value=-1)
        else:
            to_queries.addcmul_(tails, own)
        if form.translates:
            to_heads.copy_(to_queries)
            to_relations = to_queries.sum(1)
        else:
            to_heads.copy_(form.compose(to_queries, relations, backwards=True))
            to_relations = form.compose(to_queries, heads, backwards=True).sum(1)
        return gradients.add_(vectors, alpha=recipe.decay), to_relations * turns

    def _slopes(self, scores: Tensor, clashes: Tensor, batch: Batch) -> Tensor:
        """How the loss changes with each score. `clashes` marks a negative that is the edge's own tail."""
        scores[:, 1:].masked_fill_(clashes, -torch.inf)
        slopes = scores.softmax(dim=1)
        slopes[:, 0] -= 1
        return slopes

    def _split(self, rows: Tensor) -> list[Tensor]:
        """A batch's rows as heads, tails and negatives, each by group."""
        recipe = self._recipe
        sizes = [recipe.groups * size for size in (recipe.group_size, recipe.group_size, recipe.negatives)]
        return [part.view(recipe.groups, -1, rows.shape[1]) for part in rows.split_with_sizes(sizes)]

    def _constrain(self, relations: Tensor) -> None:
        if self._form.rotates:
            coordinates = relations.view(-1, 2)
            coordinates /= torch.linalg.vector_norm(coordinates, dim=1, keepdim=True)


def _squares(vectors: Tensor) -> Tensor:
    squares: Tensor = torch.linalg.vector_norm(vectors, dim=-1).square_()
    return squares
