"""The consilience paper's union and intersection."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from consilience.answers import Policy
from consilience.arrays import Bools, Floats, Ints
from consilience.ranks import ranks, ranks_at
from consilience.requests import RankSettings


@dataclass(frozen=True)
class Lists:
    """Each method's list for each query."""

    ranks: Floats
    """Methods by queries by candidates. NaN is not on the list."""
    voting: Bools
    """Methods by queries. A method with an empty list abstains: it is left out, not counted against."""

    @classmethod
    def of(cls, scores: Floats, hidden: Bools, places: Ints | None = None) -> Self:
        """With `places`, only those candidates are kept, with their ranks among all."""
        scores = np.where(hidden, np.nan, scores)
        return cls(
            ranks(scores) if places is None else ranks_at(scores, places), np.asarray(~np.isnan(scores).all(axis=2))
        )

    def __getitem__(self, methods: list[int]) -> Lists:
        return Lists(self.ranks[methods], self.voting[methods])

    def mean_ranks(self, settings: RankSettings, weights: Floats) -> Floats:
        """The paper's equation 3, weighted: queries by candidates, with NaN for one that the policy drops."""
        weights = weights[:, None, None] * self.voting[:, :, None]
        listed = (self.ranks <= settings.k) & (weights > 0)
        # Ranks are multiples of a half, so under equal weights they add exactly, and equal means tie.
        total = (weights * np.where(listed, self.ranks, settings.absent_rank)).sum(axis=0)
        votes, voters = listed.sum(axis=0), (weights > 0).sum(axis=0)
        kept = (votes > 0) & (votes == voters) if settings.policy is Policy.INTERSECTION else votes > 0
        return np.where(kept, total, np.nan) / np.where(voters, weights.sum(axis=0), 1)
