"""The consilience paper's figures 2 and 3: every subset of the methods as an ensemble, grouped by size."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np

from consilience.answers import Policy, Side
from consilience.arrays import Floats
from consilience.ranks import ranks
from consilience.requests import RankSettings
from consilience_ensemble.votes import Lists
from consilience_workbench.evaluation.metrics import filtered_ranks
from consilience_workbench.evaluation.rank_tests import kruskal_wallis, mann_whitney
from consilience_workbench.evaluation.trial import Trial

MOST_METHODS = 10
POLICIES = (Policy.UNION, Policy.INTERSECTION)


@dataclass
class _Tally:
    reciprocal: float = 0
    survivors: int = 0
    candidates: int = 0


@dataclass
class Subsets:
    methods: Sequence[str]
    k: int
    _answers: int = 0
    _queries: int = 0
    _tallies: dict[tuple[Policy, tuple[str, ...]], _Tally] = field(default_factory=lambda: defaultdict(_Tally))
    _histograms: dict[tuple[Policy, int, bool], Floats] = field(default_factory=dict)
    """By policy, size and whether the pairs are answers: how often each doubled rank occurs."""

    def add(self, trial: Trial) -> None:
        for drugs in trial.bulk.runs(Side.DRUG, np.unique(trial.answers.drugs)):
            tables = trial.tables(Side.DRUG, drugs)
            answers, others = trial.labels(Side.DRUG, drugs)
            self._answers, self._queries = self._answers + int(answers.sum()), self._queries + len(drugs)
            table = np.array([tables[method] for method in self.methods])
            lists = Lists.of(table, trial.local.bundle.catalog.known(Side.DRUG, drugs))
            # A candidate in no method's top k is on no subset's list.
            matter = (lists.ranks <= self.k).any(axis=0) | answers
            kept = np.arange(len(drugs))[:, None], np.argsort(~matter, kind="stable")[:, : matter.sum(axis=1).max()]
            lists, answers, others = Lists(lists.ranks[:, *kept], lists.voting), answers[kept], others[kept]
            rows, columns = np.nonzero(answers)
            for subset in self._subsets():
                own = lists[[self.methods.index(method) for method in subset]]
                for policy in POLICIES:
                    scores = -own.mean_ranks(RankSettings(policy=policy, k=self.k), np.ones(len(subset)))
                    found, tally = filtered_ranks(scores, others, rows, columns), self._tallies[policy, subset]
                    tally.reciprocal += float((1 / found).sum())
                    tally.survivors += int(np.isfinite(found).sum())
                    tally.candidates += int(np.isfinite(scores).sum())
                    # Both groups keep their places in the list as users see it; filtering would favour the answers.
                    places = ranks(scores)
                    for label, group in ((True, places[answers]), (False, places[others])):
                        counts = np.bincount(
                            (2 * group[~np.isnan(group)]).astype(int), minlength=2 * table.shape[2] + 1
                        )
                        key = (policy, len(subset), label)
                        self._histograms[key] = self._histograms.get(key, 0.0) + counts

    def figures(self) -> dict[str, Any]:
        return {
            "methods": list(self.methods),
            "k": self.k,
            **{str(policy): self._of_policy(policy) for policy in POLICIES},
        }

    def _subsets(self) -> list[tuple[str, ...]]:
        return [own for size in range(1, len(self.methods) + 1) for own in combinations(self.methods, size)]

    def _of_policy(self, policy: Policy) -> dict[str, Any]:
        subsets = [
            {
                "methods": subset,
                "mrr": tally.reciprocal / self._answers,
                "coverage": tally.survivors / self._answers,
                "survivors_mrr": tally.reciprocal / tally.survivors if tally.survivors else None,
                "candidates_per_drug": tally.candidates / self._queries,
            }
            for subset, tally in ((subset, self._tallies[policy, subset]) for subset in self._subsets())
        ]
        groups = {
            size: [self._histograms[policy, size, own] for own in (True, False)]
            for size in range(1, len(self.methods) + 1)
        }
        sizes = [
            {
                "size": size,
                "indications": _spread(own[0]),
                "others": _spread(own[1]),
                "mann_whitney": mann_whitney(*own),
            }
            for size, own in groups.items()
        ]
        return {
            "subsets": subsets,
            "sizes": sizes,
            "kruskal_wallis": kruskal_wallis([h for own in groups.values() for h in own]),
        }


def _spread(histogram: Floats) -> dict[str, float] | None:
    if not histogram.any():
        return None
    shares = {"p5": 0.05, "q1": 0.25, "median": 0.5, "q3": 0.75, "p95": 0.95}
    doubled = np.searchsorted(histogram.cumsum(), np.array(list(shares.values())) * histogram.sum())
    return {"pairs": int(histogram.sum()), **dict(zip(shares, (doubled / 2).tolist(), strict=True))}
