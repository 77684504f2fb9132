"""The consilience paper's union and intersection. Fusion knows the training indications, and never the answer."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from consilience.answers import Policy
from consilience.arrays import Bools, Floats
from consilience.ranking import ranks
from consilience.requests import RankSettings


@dataclass(frozen=True)
class Fused:
    """One query's candidates by position. NaN marks a candidate that is not on the list."""

    score: Floats
    rank: Floats
    mean_rank: Floats
    method_ranks: dict[str, Floats]


def fuse(scores: Mapping[str, Floats], known: Bools, settings: RankSettings) -> Fused:
    """Fuse the scores of the methods that ranked. One that abstained or failed is left out, not counted against."""
    table = np.array(list(scores.values())).reshape(len(scores), len(known))
    if not settings.include_known:
        table[:, known] = np.nan
    method_ranks = ranks(table)
    mean_rank = mean_ranks(method_ranks, settings.policy, settings.k, settings.absent_rank)
    score = 1 / mean_rank
    return Fused(score, ranks(score), mean_rank, dict(zip(scores, method_ranks, strict=True)))


def mean_ranks(method_ranks: Floats, policy: Policy, k: int, penalty: float) -> Floats:
    """The paper's equation 3, from methods by candidates."""
    listed = method_ranks <= k
    votes = listed.sum(axis=0)
    # Ranks are multiples of a half, so they add exactly and equal means tie whatever the methods' order.
    total = np.where(listed, method_ranks, 0).sum(axis=0) + (len(listed) - votes) * penalty
    needed = len(listed) if policy is Policy.INTERSECTION else 1
    return np.where(votes >= max(needed, 1), total / max(len(listed), 1), np.nan)
