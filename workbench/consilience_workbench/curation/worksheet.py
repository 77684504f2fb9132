"""Choosing the pairs to assess. Each stands once, with the systems that proposed it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from consilience.answers import Side
from consilience.arrays import Floats, Ints
from consilience.errors import InvalidInputError
from consilience.graph.pairs import Pairs
from consilience.progress import Progress, tracked
from consilience.ranks import best_first
from consilience.rows import PAIR_COLUMNS
from consilience_workbench.bulk import Bulk
from consilience_workbench.evaluation.trial import Trial
from consilience_workbench.local import LocalBundle

COLUMNS = (*PAIR_COLUMNS, "assessment", "notes", "proposed_by")
FUSIONS = ("learned", "union")


def sample_drugs(local: LocalBundle, count: int, seed: int) -> Ints:
    """Among those with a known indication."""
    drugs = np.unique(local.bundle.catalog.indications.drugs)
    if count > len(drugs):
        raise InvalidInputError(f"--sample is {count:,}, but only {len(drugs):,} drugs have a known indication")
    return np.sort(np.random.default_rng(seed).choice(drugs, count, replace=False))


def proposals(
    local: LocalBundle, methods: Sequence[str], drugs: Ints | None, top: int, progress: Progress
) -> list[dict[str, Any]]:
    """Every system's `top` diseases for each of the drugs or, with no drugs, the first system's `top` pairs of all."""
    catalog, trial = local.bundle.catalog, Trial(local, methods, Pairs.joined(), Pairs.joined())
    # One method's fusions would only repeat it.
    systems = [*(own for own in FUSIONS if own in trial.fusions and len(methods) > 1), *methods]
    bulk = trial.bulk if drugs is None else Bulk(catalog, local.rankers(methods), None)
    proposed: dict[tuple[int, int], list[str]] = defaultdict(list)
    best: Pairs = Pairs.joined()
    scores: Floats = np.zeros(0)
    for block in tracked(runs := bulk.runs(Side.DRUG, drugs), "ranking", len(runs), progress):
        tables = trial.systems(Side.DRUG, block, bulk)
        if drugs is None:
            best = Pairs.joined(best, Pairs.grid(Side.DRUG, block, len(catalog.diseases)))
            scores = np.r_[scores, tables[systems[0]].ravel()]
            order = best_first(scores, np.arange(len(scores)), top)
            best, scores = best[order], scores[order]
            continue
        for row, drug in enumerate(block.tolist()):
            for system in systems:
                for disease in best_first(tables[system][row], catalog.diseases.id_order, top).tolist():
                    proposed[drug, disease].append(system)
    # A sample is in order of id, so that a row's place tells the assessor nothing.
    listed = [(pair, systems[:1]) for pair in best] + sorted(proposed.items())
    ends = ((catalog.drugs[drug], catalog.diseases[disease], own) for (drug, disease), own in listed)
    return [
        dict(zip(PAIR_COLUMNS, (drug.id, drug.name, disease.id, disease.name), strict=True))
        | {"proposed_by": " ".join(own)}
        for drug, disease, own in ends
    ]
