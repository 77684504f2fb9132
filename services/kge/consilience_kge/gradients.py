"""The loss of a batch, and its gradients, written out by hand.

A group of edges shares its negatives, so scoring it is one matrix product. Each edge is two triples: its target is
scored against negatives, and so is its source. Both use the same rows, which halves the traffic to and from the table.
"""

import torch
from torch import Tensor

from consilience_kge.forms import Form
from consilience_kge.recipe import Recipe
from consilience_kge.sampler import Batch

type Tables = dict[str, Tensor]
"""By name: whole tables of vectors, or the rows of each that a batch touches."""

LOGIT_RANGE = 30.0
"""A negative's logit is kept this near to the edge's own. Further off it would overflow, or be a slow denormal."""


class SoftmaxLoss:
    """The cross-entropy of each end of an edge against the negatives, plus weight decay on every node of a triple."""

    def __init__(self, form: Form, recipe: Recipe, device: torch.device) -> None:
        self.form, self.recipe = form, recipe
        # The signs that turn a metaedge's vector into the one that undoes it, and into itself.
        self._turns = torch.ones((2, 1, 1, recipe.dimensions), device=device)
        if form.translates:
            self._turns[0] = -1
        elif form.complex:
            self._turns[0, ..., 1::2] = -1

    def to_gradients(self, rows: Tables, batch: Batch) -> None:
        """Replace the rows by their gradients. Arrays are laid out by direction, then by group."""
        form, decay = self.form, self.recipe.decay
        ends, negatives = self._split(rows["nodes"])
        (sources, targets), undone = ends, rows["relations"][:, None] * self._turns
        # Undoing the relation on the few negatives gives the same values as applying it to the many ends.
        moved, queries = form.compose(negatives, undone), form.compose(sources, undone[1])
        flat_ends, flat_moved = ends.flatten(0, 1), moved.flatten(0, 1)

        # A value is a product or a distance. An edge's own is the same in both directions.
        if form.distance:
            gaps = queries.sub_(targets)
            own = torch.linalg.vector_norm(gaps, dim=-1).clamp_(min=1e-6)[:, None]
            others = squares(flat_moved)[:, :, None] + squares(flat_ends)[:, None]
            others.baddbmm_(flat_moved, flat_ends.mT, alpha=-2).clamp_(min=1e-12).sqrt_()
        else:
            own = torch.linalg.vecdot(queries, targets)[:, None]
            others = torch.bmm(flat_moved, flat_ends.mT)
        to_own, to_others = self._slopes(own, others.view(2, -1, *others.shape[1:]), self._apart(batch), rows, batch)
        to_others = to_others.flatten(0, 1)

        to_queries = gaps.mul_((to_own / own).mT) if form.distance else targets * to_own.mT
        to_relations = self._to_relations(to_queries, sources)
        if form.distance:
            to_others /= others
            to_moved = (flat_moved * to_others.sum(2, keepdim=True)).baddbmm_(to_others, flat_ends, alpha=-1)
            flat_ends.mul_(to_others.sum(1).add_(2 * decay)[:, :, None]).baddbmm_(to_others.mT, flat_moved, alpha=-1)
            targets -= to_queries
        else:
            to_moved = torch.bmm(to_others, flat_ends)
            flat_ends.baddbmm_(to_others.mT, flat_moved, beta=2 * decay)
            targets.addcmul_(queries, to_own.mT)
        if form.translates:
            sources += to_queries
        else:
            self._numbers(sources).addcmul_(self._numbers(to_queries), self._numbers(undone[0]))

        to_moved = to_moved.view_as(moved)
        rows["relations"] = (to_relations + (self._to_relations(to_moved, negatives) * self._turns).sum(0))[:, 0]
        if not form.translates:
            self._numbers(to_moved).mul_(self._numbers(undone.flip(0)))
        torch.add(to_moved, negatives, alpha=decay, out=negatives)

    def _numbers(self, vectors: Tensor) -> Tensor:
        """The same memory as the model's own kind of number, to be multiplied in place."""
        return vectors.view(torch.complex64) if self.form.complex else vectors

    def _to_relations(self, to_composed: Tensor, vectors: Tensor) -> Tensor:
        """Each group's gradient for the relation that was composed with the vectors."""
        if not self.form.translates:
            to_composed = self.form.compose(to_composed, vectors * self._turns[0] if self.form.complex else vectors)
        return to_composed.sum(-2, keepdim=True)

    def _slopes(self, own: Tensor, others: Tensor, apart: Tensor, rows: Tables, batch: Batch) -> tuple[Tensor, Tensor]:
        """How the loss changes with each edge's own value, over both directions, and with each negative's."""
        scale = -self.recipe.sharpness if self.form.distance else self.recipe.sharpness
        # The distances are needed again, and the products are not.
        odds = (
            torch.add(own * -scale, others, alpha=scale, out=None if self.form.distance else others)
            .clamp_(-LOGIT_RANGE, LOGIT_RANGE)
            .exp_()
            .mul_(apart)
        )
        shares = odds.sum(2, keepdim=True).add_(1).reciprocal_().mul_(scale)
        return shares.sum(0).sub_(2 * scale), odds.mul_(shares)

    def _apart(self, batch: Batch) -> Tensor:
        """Negatives by edges: 0 where the negative is the very node that it stands in for, and 1 elsewhere."""
        # Comparing floats into floats is vectorised. The numbers' own bits, above those of 1.0, stay distinct.
        ends, negatives = self._split((batch.nodes.int() + 0x3F800000).view(torch.float32)[:, None])
        return torch.ne(negatives, ends.flip(0).mT, out=ends.new_empty((*negatives.shape[:3], ends.shape[2])))

    def _split(self, rows: Tensor) -> list[Tensor]:
        """A batch's rows as its edges' ends and its negatives."""
        recipe = self.recipe
        sizes = [2 * recipe.groups * size for size in (recipe.group_size, recipe.negatives)]
        return [part.view(2, recipe.groups, -1, rows.shape[1]) for part in rows.split_with_sizes(sizes)]


def squares(vectors: Tensor) -> Tensor:
    summed: Tensor = torch.linalg.vector_norm(vectors, dim=-1).square_()
    return summed
