"""Labelled drug-disease pairs to learn from."""

from dataclasses import dataclass

import numpy as np

from consilience.answers import Side
from consilience.arrays import Bools, Floats, Ints
from consilience.graph.catalog import Catalog
from consilience.graph.pairs import Pairs


@dataclass(frozen=True, eq=False)
class Examples:
    pairs: Pairs
    labels: Bools
    """True for an indication."""
    counts: Floats
    """How many pairs each one stands for."""
    features: Floats

    @classmethod
    def joined(cls, *parts: Examples) -> Examples:
        columns = (np.concatenate([getattr(part, name) for part in parts]) for name in ("labels", "counts", "features"))
        return cls(Pairs.joined(*(part.pairs for part in parts)), *columns)

    def __getitem__(self, selection: Ints | Bools) -> Examples:
        return Examples(self.pairs[selection], self.labels[selection], self.counts[selection], self.features[selection])


def thin(labels: Bools, interest: Floats, share: float, random: np.random.Generator) -> tuple[Ints, Floats]:
    """Keep every indication and about `share` of the other pairs, mostly those of high `interest`.

    Returns their places and how many pairs each stands for, so that a weighted fit is unbiased.
    """
    interest = np.maximum(interest, 0).astype(np.float64)
    chance = share * (0.25 + 0.75 * (interest / interest.mean() if interest.any() else np.ones(len(interest))))
    chance = np.where(labels, 1, np.minimum(chance, 1))
    kept = np.flatnonzero(random.random(len(chance)) < chance)
    return kept, 1 / chance[kept]


def sample_diseases(catalog: Catalog, count: float, seed: int) -> tuple[Ints, Floats]:
    """All diseases or, of more than `count`, a sample that favours those with many indications; then as `thin`."""
    if (share := count / len(catalog.diseases)) >= 1:
        return np.arange(len(catalog.diseases)), np.ones(len(catalog.diseases))
    interest = catalog.answers[Side.DISEASE].degrees() ** 0.5
    return thin(interest == interest.max(), interest, share, np.random.default_rng(seed))
