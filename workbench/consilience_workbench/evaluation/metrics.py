"""Ranking metrics, with intervals from a bootstrap over queries.

Every function takes `draws`: replicates by queries, saying how often each replicate holds each query. Row 0 is the
sample itself. All systems share the draws, so their differences are paired.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from consilience.answers import Side
from consilience.arrays import Bools, Floats, Ints
from consilience.graph.catalog import Catalog
from consilience.graph.pairs import Pairs
from consilience.ranking import Ranker

REPLICATES = 1000
HITS = (1, 3, 10)


def estimates(metrics: Mapping[str, Floats]) -> dict[str, dict[str, float | None]]:
    """From each metric's replicates, the sample's value and the 95% percentile interval; None where not defined."""

    def estimate(replicates: Floats) -> Sequence[float | None]:
        drawn = replicates[1:][np.isfinite(replicates[1:])]
        if not np.isfinite(replicates[0]) or not len(drawn):
            return None, None, None
        return float(replicates[0]), *np.percentile(drawn, [2.5, 97.5]).tolist()

    return {name: dict(zip(("value", "low", "high"), estimate(own), strict=True)) for name, own in metrics.items()}


def bootstrap(queries: int, seed: int) -> Floats:
    drawn = np.random.default_rng(seed).multinomial(queries, np.full(queries, 1 / queries), REPLICATES)
    return np.vstack([np.ones(queries), drawn])


def filtered_ranks(scores: Floats, others: Bools, rows: Ints, answers: Ints) -> Floats:
    """Each answer's tie-averaged rank among itself and its row's `others`; infinite where it is not reached."""
    own, rivals = scores[rows, answers][:, None], np.where(others, scores, np.nan)[rows]
    ranks = 1 + (rivals > own).sum(axis=1) + (rivals == own).sum(axis=1) / 2
    return np.where(np.isnan(own[:, 0]), np.inf, ranks)


def pair_mrr(ranker: Ranker, catalog: Catalog, answers: Pairs) -> float:
    """One ranker's filtered MRR, from drug to disease, with no interval."""
    drugs, rows = np.unique(answers.drugs, return_inverse=True)
    others = ~catalog.known(Side.DRUG, drugs)
    others[rows, answers.diseases] = False
    return float(np.mean(1 / filtered_ranks(ranker.score(Side.DRUG, drugs), others, rows, answers.diseases)))


def rank_metrics(ranks: Floats, queries: Ints, draws: Floats) -> dict[str, Floats]:
    """Means over all answers, an unreached one counting 0. Only `survivors_mrr` leaves those out."""
    values = {"mrr": 1 / ranks, **{f"hits@{k}": ranks <= k for k in HITS}, "coverage": np.isfinite(ranks)}
    sums = {name: draws @ np.bincount(queries, own, draws.shape[1]) for name, own in values.items()}
    answers = draws @ np.bincount(queries, minlength=draws.shape[1])
    with np.errstate(invalid="ignore"):
        return {name: own / answers for name, own in sums.items()} | {"survivors_mrr": sums["mrr"] / sums["coverage"]}


def curve_metrics(scores: Floats, labels: Bools, queries: Ints, draws: Floats) -> dict[str, Floats]:
    """AUROC and average precision over the pairs of all queries together. Unreached pairs tie for last."""
    descending = -np.nan_to_num(scores.astype(np.float64), nan=-np.inf, neginf=-np.inf)
    levels = np.unique(descending[labels])
    # Even bins lie between two positives' scores, and odd ones on such a score.
    bins = np.searchsorted(levels, descending, "left") + np.searchsorted(levels, descending, "right")
    shape = (2 * len(levels) + 1, draws.shape[1])
    positives, negatives = (
        sparse.csr_array((np.ones(own.sum()), (bins[own], queries[own])), shape=shape) @ draws.T
        for own in (labels, ~labels)
    )
    found, wrong = positives.cumsum(axis=0), negatives.cumsum(axis=0)
    with np.errstate(invalid="ignore"):
        auroc = (negatives * (found - positives / 2)).sum(axis=0) / (found[-1] * wrong[-1])
        auprc = (positives * found / np.maximum(found + wrong, 1)).sum(axis=0) / found[-1]
    return {"auroc": auroc, "auprc": np.where(wrong[-1] > 0, auprc, np.nan)}
