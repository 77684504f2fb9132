"""The embedding models. Each composes a head with a relation, then compares the result with a tail.

These are PyKEEN's forms, with TransE at p = 2. The functions take NumPy arrays and torch tensors alike. A complex
vector is stored as real numbers, each real part beside its imaginary part.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

type Vectors = Any


@dataclass(frozen=True)
class Form:
    translates: bool = False
    """Whether the relation is added to the head; otherwise they are multiplied coordinate by coordinate."""
    complex: bool = False
    distance: bool = False
    """Whether the score is the negative Euclidean distance; otherwise it is the dot product."""
    rotates: bool = False
    """Whether every coordinate of a relation has modulus 1."""

    def compose(self, heads: Vectors, relations: Vectors, backwards: bool = False) -> Vectors:
        """Apply the relations, or undo them: the head then compares with the result as the tail would have."""
        if self.translates:
            return heads - relations if backwards else heads + relations
        if not self.complex:
            return heads * relations
        factors = _as_complex(relations)
        return (_as_complex(heads) * (factors.conj() if backwards else factors)).view(heads.dtype)

    def compare(self, queries: Vectors, tails: Vectors, tail_squares: Vectors) -> Vectors:
        """Queries by tails. `tail_squares` are the tails' squared norms."""
        products = queries @ tails.T
        if not self.distance:
            return products
        return -(((queries * queries).sum(1)[:, None] + tail_squares - 2 * products).clip(0) ** 0.5)


def _as_complex(vectors: Vectors) -> Vectors:
    if isinstance(vectors, np.ndarray):
        return vectors.view(np.result_type(vectors, np.complex64))
    return vectors.view(vectors.dtype.to_complex())


FORMS = {
    "transe": Form(translates=True, distance=True),
    "distmult": Form(),
    "complex": Form(complex=True),
    "rotate": Form(complex=True, distance=True, rotates=True),
}
