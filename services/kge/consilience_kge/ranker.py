"""Scoring drugs against diseases with trained embeddings."""

from collections.abc import Callable
from typing import Any

import numpy as np

from consilience.answers import Side
from consilience.arrays import Array, Floats, Ints
from consilience.methods import Context, Part
from consilience_kge.forms import Form, Vectors


class EmbeddingRanker:
    """A pair's score is its best over the target relations. It is computed in float64, so that devices agree."""

    def __init__(self, form: Form, context: Context, part: Part) -> None:
        self._form = form
        self._catalog = catalog = context.catalog
        self._linked = context.graph.linked
        self._place, self._fetch = _transfers(context.runtime.device)
        self._relations = self._place(part.arrays["relations"].astype(np.float64))
        nodes = part.arrays["nodes"]
        self._vectors = {side: self._place(nodes[catalog.axis(side).numbers].astype(np.float64)) for side in Side}
        self._squares = {side: (vectors * vectors).sum(1) for side, vectors in self._vectors.items()}

    def abstention(self, side: Side) -> str:
        return f"this {side} has no edge in the graph"

    def score(self, side: Side, queries: Ints) -> Floats:
        schema, own, other = self._catalog.schema, self._catalog.axis(side), self._catalog.axis(side.other)
        scores = np.full((len(queries), len(other)), np.nan, np.float32)
        heads = self._vectors[side][self._place(queries.astype(np.int64))]
        for target in schema.targets:
            step = target if side is Side.DRUG else schema.reverse(target)
            span = other.spans[schema.end(step)]
            moved = self._form.compose(heads, self._relations[step >> 1], backwards=bool(step & 1))
            found = self._form.compare(moved, self._vectors[side.other][span], self._squares[side.other][span])
            fits = (own.indices(schema.start(step), queries) >= 0) & self._linked[side][queries]
            np.fmax(scores[:, span], self._fetch(found), out=scores[:, span], where=fits[:, None])
        scores[:, ~self._linked[side.other]] = np.nan
        return scores


def _transfers(device: str | None) -> tuple[Callable[[Array], Vectors], Callable[[Any], Array]]:
    """How arrays get to where scores are computed, and back."""
    if device is None:
        return np.asarray, np.asarray
    import torch

    from consilience_kge.devices import choose_device

    chosen = choose_device(device)
    return lambda array: torch.from_numpy(array).to(chosen), lambda tensor: tensor.cpu().numpy()
