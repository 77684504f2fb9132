"""How well each system ranks the hidden indications, in one direction, over any number of trials."""

from collections import defaultdict
from typing import Any

import numpy as np

from consilience.answers import Side
from consilience.arrays import Floats, Ints
from consilience.ranks import best_first
from consilience_workbench.evaluation.metrics import bootstrap, curve_metrics, estimates, filtered_ranks, rank_metrics
from consilience_workbench.evaluation.trial import Trial

TOP = 10


class Accuracy:
    def __init__(self, side: Side, queries: Ints, seed: int) -> None:
        """`queries` are all that any trial will ask, ascending. A query is drawn with all its answers in all trials."""
        self._side, self._queries = side, queries
        self._draws = bootstrap(len(queries), seed)
        self._asked: list[Ints] = []
        self._ranks: dict[str, list[Floats]] = defaultdict(list)
        self._curves: dict[str, list[dict[str, Floats]]] = defaultdict(list)
        self._tops: dict[str, list[Ints]] = defaultdict(list)

    def add(self, trial: Trial) -> None:
        queries = np.unique(trial.answers.on(self._side))
        numbers = np.searchsorted(self._queries, queries)
        answers, others = trial.labels(self._side, queries)
        rows, columns = np.nonzero(answers)
        counted = answers | others
        id_order = trial.local.bundle.catalog.axis(self._side.other).id_order
        for name, scores in trial.systems(self._side, queries).items():
            self._ranks[name].append(filtered_ranks(scores, others, rows, columns))
            pooled = scores[counted], answers[counted], numbers[np.nonzero(counted)[0]]
            self._curves[name].append(curve_metrics(*pooled, self._draws))
            self._tops[name] += [best_first(row, id_order, TOP) for row in scores]
        self._asked.append(numbers[rows])

    def figures(self) -> dict[str, Any]:
        systems, asked = {}, np.concatenate(self._asked)
        for name, by_trial in self._ranks.items():
            curves = {key: _mean([own[key] for own in self._curves[name]]) for key in ("auroc", "auprc")}
            systems[name] = rank_metrics(np.concatenate(by_trial), asked, self._draws) | curves
        for own in systems.values() if "learned" in systems else ():
            own["learned_gain"] = systems["learned"]["mrr"] - own["mrr"]
        return {
            "queries": len(self._queries),
            "answers": len(asked),
            "systems": {name: estimates(own) | self._concentration(name) for name, own in systems.items()},
        }

    def _concentration(self, name: str) -> dict[str, Any]:
        """How much the same few candidates fill every list."""
        counts = np.sort(np.bincount(np.concatenate(self._tops[name])))[::-1]
        share = float(counts[:TOP].sum() / counts.sum()) if counts.any() else None
        return {"top10_share_of_commonest10": share, "top10_distinct": int(np.count_nonzero(counts))}


def _mean(by_trial: list[Floats]) -> Floats:
    """Scores of different trials do not compare, so curves are drawn for each and their areas averaged."""
    return np.asarray(np.ma.masked_invalid(by_trial).mean(axis=0).filled(np.nan))
