"""Fitting the stack: refit every method without each fold, and learn from how they score that fold."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

import numpy as np

from consilience.answers import Side
from consilience.errors import NotApplicableError
from consilience.examples import Examples, thin
from consilience.graph.pairs import Pairs
from consilience.methods import Part, Training
from consilience.progress import Progress, labelled
from consilience_ensemble.scales import FEATURES, Scale
from consilience_ensemble.stack import stack_part
from consilience_workbench.bulk import Bulk
from consilience_workbench.plan import Planned

NEGATIVES = 40


def fit_stack(training: Training, plan: Mapping[str, Planned], parts: Mapping[str, Part], progress: Progress) -> Part:
    """`parts` are the planned methods as fitted to the whole training."""
    by_fold = []
    for number, fold in enumerate(training.folds, start=1):
        with training.without(fold) as masked:
            refitted = {}
            for name, planned in plan.items():
                masked.progress = labelled(progress, f"stack {number} of {len(training.folds)}: {name}")
                with suppress(NotApplicableError):
                    refitted[name] = planned.method.fit(masked, planned.settings)
            by_fold.append(_examples(masked, list(plan), *_scaled(masked, plan, refitted), number))
    examples = Examples.joined(*by_fold)
    # A fold's indications compete with the other pairs of every fold, as they do in a list.
    examples = replace(examples, counts=np.where(examples.labels, 1, len(training.folds)) * examples.counts)
    backends = {planned.backend for planned in plan.values()}
    answering = [own for size in range(len(backends)) for own in combinations(sorted(backends), size + 1)]
    likely = [[name for name, planned in plan.items() if planned.backend in own] for own in answering]
    likely.append([name for name, planned in plan.items() if planned.method.mechanistic])
    _, scales = _scaled(training, plan, {name: parts[name] for name in plan})
    return stack_part(scales, examples, 1 / len(training.folds), likely)


def _scaled(
    training: Training, plan: Mapping[str, Planned], parts: Mapping[str, Part]
) -> tuple[Bulk, dict[str, Scale]]:
    catalog = training.catalog
    bulk = Bulk.of(catalog, {name: plan[name].method.load(training, part) for name, part in parts.items()})
    scales = {}
    for name in parts:
        blocks = (
            (drugs, np.where(catalog.known(Side.DRUG, drugs), np.nan, bulk.table(name, Side.DRUG, drugs)))
            for drugs in bulk.runs(Side.DRUG)
        )
        scales[name] = Scale.measure(blocks, len(catalog.drugs), len(catalog.diseases))
    return bulk, scales


def _examples(masked: Training, methods: list[str], bulk: Bulk, scales: Mapping[str, Scale], number: int) -> Examples:
    """The fold's own pairs, indications or not: all of them have lost their direct edges alike."""
    whole, random, parts = masked.whole.catalog, np.random.default_rng([masked.seed, number]), []
    share = NEGATIVES * len(whole.indications) / (len(whole.drugs) * len(whole.diseases))
    for drugs, tables in bulk.blocks(Side.DRUG):
        grid = Pairs.grid(Side.DRUG, drugs, len(whole.diseases))
        own = np.flatnonzero(masked.hidden.contains(grid.drugs, grid.diseases))
        features = np.zeros((len(own), len(methods), FEATURES), np.float32)
        for name, scale in scales.items():
            features[:, methods.index(name)] = np.transpose(scale.features(tables[name].ravel()[own], grid.drugs[own]))
        labels = whole.known(Side.DRUG, drugs).ravel()[own]
        kept, counts = thin(labels, np.exp2(features[:, :, 0].clip(max=10)).sum(axis=1), share, random)
        parts.append(Examples(grid[own[kept]], labels[kept], counts, features[kept]))
    return Examples.joined(*parts)
