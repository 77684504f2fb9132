"""Whether a drug's targets lie nearer to a disease's genes in a protein network than random genes do."""

from typing import NamedTuple

import numpy as np

from consilience.arrays import Floats, Ints, batches

SAMPLES = 10_000
BIN_PROTEINS = 100
BATCH_CELLS = 1 << 23


class Nearness(NamedTuple):
    cosine: float
    """The median, over all pairings of a target with a disease gene."""
    p: float
    p_degree_matched: float
    """Well-studied genes are hubs, and hubs resemble each other, so `p` alone is optimistic."""


class Proximity:
    def __init__(self, vectors: Floats, degrees: Ints, seed: int) -> None:
        """`vectors` have unit length."""
        self._vectors, self._random = vectors, np.random.default_rng(seed)
        self._by_degree = np.argsort(degrees, kind="stable")
        ordered = degrees[self._by_degree]
        # A bin holds about BIN_PROTEINS, or more where that many share one degree.
        floors = np.unique(ordered[: max(len(ordered) - BIN_PROTEINS + 1, 1) : BIN_PROTEINS])
        self._bounds = np.append(np.searchsorted(ordered, floors), len(ordered))
        self._bin = np.searchsorted(floors, degrees, side="right") - 1

    def test(self, targets: Ints, genes: Ints, samples: int = SAMPLES) -> Nearness:
        """Each random set has the size of the true one, and is drawn with replacement."""
        both = np.r_[targets, genes]
        observed = self._medians(both[None], len(targets))[0]
        plain = self._random.integers(len(self._vectors), size=(samples, len(both)))
        bins = self._bin[both]
        matched = self._by_degree[self._random.integers(self._bounds[bins], self._bounds[bins + 1], plain.shape)]
        reached = (int((self._medians(sets, len(targets)) >= observed).sum()) for sets in (plain, matched))
        return Nearness(float(observed), *((count + 1) / (samples + 1) for count in reached))

    def _medians(self, sets: Ints, split: int) -> Floats:
        cells = sets.shape[1] * self._vectors.shape[1] + split * (sets.shape[1] - split)
        parts = (self._vectors[own] for own in batches(sets, max(1, BATCH_CELLS // cells)))
        return np.concatenate([np.median(own[:, :split] @ own[:, split:].mT, axis=(1, 2)) for own in parts])
