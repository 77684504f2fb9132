"""Pairs from outside the graph, such as later approvals and failed trials."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from consilience.answers import Side
from consilience.arrays import Floats
from consilience.errors import InvalidInputError
from consilience.graph.pairs import Pairs
from consilience.ranks import ranks
from consilience.readers.labelled import Labelled
from consilience_workbench.evaluation.accuracy import TOP
from consilience_workbench.evaluation.metrics import bootstrap, curve_metrics, estimates
from consilience_workbench.evaluation.trial import Trial


def outside_figures(trial: Trial, sets: Sequence[Labelled], seed: int) -> dict[str, Any]:
    """Training indications are left out, and a pair with both labels counts as positive."""
    positives, negatives = (
        Pairs.joined(*(own.pairs[own.labels == label] for own in sets)).distinct() for label in (True, False)
    )
    listed = Pairs.joined(positives, negatives).distinct()
    pairs = listed.without(trial.local.bundle.catalog.indications)
    if not len(pairs):
        raise InvalidInputError("every outside pair is a training indication, so there is nothing to measure")
    labels = positives.contains(pairs)
    drugs, queries = np.unique(pairs.drugs, return_inverse=True)
    scores: dict[str, Floats] = defaultdict(lambda: np.zeros(len(pairs)))
    places: dict[str, Floats] = defaultdict(lambda: np.zeros(len(pairs)))
    for block in trial.bulk.runs(Side.DRUG, drugs):
        rows = np.flatnonzero(np.isin(pairs.drugs, block))
        cells = np.searchsorted(block, pairs.drugs[rows]), pairs.diseases[rows]
        for name, table in trial.systems(Side.DRUG, block).items():
            scores[name][rows], places[name][rows] = table[cells], ranks(table)[cells]
    draws = bootstrap(len(drugs), seed)
    systems = {
        name: estimates(curve_metrics(own, labels, queries, draws))
        | {
            "coverage": float(np.isfinite(own).mean()),
            "positives_in_top10": int((places[name][labels] <= TOP).sum()),
            "negatives_in_top10": int((places[name][~labels] <= TOP).sum()),
        }
        for name, own in scores.items()
    }
    return {
        "positives": int(labels.sum()),
        "negatives": int((~labels).sum()),
        "training_indications": len(listed) - len(pairs),
        "with_both_labels": len(positives) + len(negatives) - len(listed),
        "unmatched_rows": sum(own.unmatched for own in sets),
        "systems": systems,
    }
