"""Choosing the pairs to assess. Each stands once, with the systems that proposed it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

import numpy as np

from consilience.answers import Side
from consilience.arrays import Floats, Ints
from consilience.errors import InvalidInputError
from consilience.graph.pairs import Pairs
from consilience.progress import Progress, tracked
from consilience.ranks import best_first
from consilience.rows import PAIR_COLUMNS, pair_cells
from consilience_workbench.bulk import best_pairs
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
    catalog, none = local.bundle.catalog, Pairs.joined()
    trial = Trial(local, methods, none, none, few_queries=drugs is not None)
    # One method's fusions would only repeat it.
    systems = [*(own for own in FUSIONS if own in trial.fusions and len(methods) > 1), *methods]
    runs = trial.bulk.runs(Side.DRUG, drugs)
    blocks = ((run, trial.systems(Side.DRUG, run)) for run in tracked(runs, "ranking", len(runs), progress))
    if drugs is None:
        best, _ = best_pairs(Side.DRUG, ((run, tables[systems[0]]) for run, tables in blocks), top)
        proposed = dict.fromkeys(best, systems[:1])
    else:
        proposed = _best_of_each(blocks, systems, catalog.diseases.id_order, top)
    return [
        pair_cells(catalog.drugs[drug], catalog.diseases[disease]) | {"proposed_by": " ".join(own)}
        for (drug, disease), own in proposed.items()
    ]


def _best_of_each(
    blocks: Iterable[tuple[Ints, dict[str, Floats]]], systems: Sequence[str], id_order: Ints, top: int
) -> dict[tuple[int, int], list[str]]:
    """In order of id, so that a row's place tells the assessor nothing."""
    proposed = defaultdict(list)
    for drugs, tables in blocks:
        for (row, drug), system in product(enumerate(drugs.tolist()), systems):
            for disease in best_first(tables[system][row], id_order, top).tolist():
                proposed[drug, disease].append(system)
    return dict(sorted(proposed.items()))
