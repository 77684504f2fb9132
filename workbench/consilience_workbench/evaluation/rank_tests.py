"""Rank tests from counts of each value. SciPy's need the values themselves, of which there are millions."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from consilience.arrays import Floats


def _rank_sums(histograms: Sequence[Floats]) -> tuple[Floats, Floats, float]:
    """Each group's size and its sum of pooled ranks, and the variance of those ranks."""
    table = np.array(histograms, float)
    pooled = table.sum(axis=0)
    middles = pooled.cumsum() - (pooled - 1) / 2
    return (
        table.sum(axis=1),
        table @ middles,
        float(pooled @ (middles - (pooled.sum() + 1) / 2) ** 2 / max(pooled.sum() - 1, 1)),
    )


def kruskal_wallis(histograms: Sequence[Floats]) -> dict[str, float] | None:
    sizes, sums, variance = _rank_sums([own for own in histograms if own.any()] or histograms)
    if np.count_nonzero(sizes) < 2 or not variance:
        return None
    statistic = float(sizes @ (sums / sizes - (sizes.sum() + 1) / 2) ** 2 / variance)
    return {"h": statistic, "p": float(stats.chi2.sf(statistic, len(sizes) - 1))}


def mann_whitney(first: Floats, second: Floats) -> dict[str, float] | None:
    """Two-sided, by the normal approximation. For two groups that is the Kruskal-Wallis test."""
    if (test := kruskal_wallis([first, second])) is None:
        return None
    sizes, sums, _ = _rank_sums([first, second])
    return {"u": float(sums[0] - sizes[0] * (sizes[0] + 1) / 2), "p": test["p"]}
