"""Fitting the stack: refit every method without each fold, and learn from how they score that fold."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from consilience.answers import Side
from consilience.arrays import Floats, Ints
from consilience.errors import NotApplicableError
from consilience.examples import Examples, thin
from consilience.graph.catalog import Catalog
from consilience.graph.pairs import Pairs
from consilience.methods import Part, Training
from consilience.progress import Progress, labelled
from consilience_ensemble.scales import FEATURES, Scale
from consilience_ensemble.stack import stack_part
from consilience_workbench.bulk import runs, score_table
from consilience_workbench.plan import Planned

NEGATIVES = 40
MOST_PAIRS = 1 << 21
LEAST_DISEASES = 64


class _Columns(NamedTuple):
    """The diseases that the stack scores against every drug."""

    diseases: Ints
    counts: Floats
    """How many diseases each one stands for."""

    @classmethod
    def choose(cls, catalog: Catalog, seed: int) -> "_Columns":
        """All of them where that is cheap, and otherwise a sample that favours those with many indications."""
        total = len(catalog.diseases)
        if (share := max(MOST_PAIRS / len(catalog.drugs), LEAST_DISEASES) / total) >= 1:
            return cls(np.arange(total), np.ones(total))
        interest = catalog.answers[Side.DISEASE].degrees() ** 0.5
        return cls(*thin(interest == interest.max(), interest, share, np.random.default_rng(seed)))


def fit_stack(training: Training, plan: Mapping[str, Planned], parts: Mapping[str, Part], progress: Progress) -> Part:
    """`parts` are the planned methods as fitted to the whole training."""
    by_fold, columns = [], _Columns.choose(training.catalog, training.seed)
    for number, fold in enumerate(training.folds, start=1):
        with training.without(fold) as masked:
            refitted = {}
            for name, planned in plan.items():
                masked.progress = labelled(progress, f"stack {number} of {len(training.folds)}: {name}")
                with suppress(NotApplicableError):
                    refitted[name] = planned.method.fit(masked, planned.settings)
            by_fold.append(_examples(masked, list(plan), *_scaled(masked, plan, refitted, columns), columns, number))
    examples = Examples.joined(*by_fold)
    # A fold's indications compete with the other pairs of every fold, as they do in a list.
    examples = replace(examples, counts=np.where(examples.labels, 1, len(training.folds)) * examples.counts)
    backends = {planned.backend for planned in plan.values()}
    answering = [own for size in range(len(backends)) for own in combinations(sorted(backends), size + 1)]
    likely = [[name for name, planned in plan.items() if planned.backend in own] for own in answering]
    likely.append([name for name, planned in plan.items() if planned.method.mechanistic])
    _, scales = _scaled(training, plan, {name: parts[name] for name in plan}, columns)
    return stack_part(scales, examples, 1 / len(training.folds), likely)


def _scaled(
    training: Training, plan: Mapping[str, Planned], parts: Mapping[str, Part], columns: _Columns
) -> tuple[dict[str, Floats], dict[str, Scale]]:
    """Each method's drugs by columns, and its scale."""
    catalog, known = training.catalog, training.catalog.known(Side.DISEASE, columns.diseases).T
    tables = {
        name: score_table(catalog, plan[name].method.load(training, part), columns.diseases)
        for name, part in parts.items()
    }
    return tables, {name: Scale.measure(np.where(known, np.nan, table)) for name, table in tables.items()}


def _examples(
    masked: Training,
    methods: list[str],
    tables: Mapping[str, Floats],
    scales: Mapping[str, Scale],
    columns: _Columns,
    number: int,
) -> Examples:
    """The fold's own pairs, indications or not: all of them have lost their direct edges alike."""
    whole, random, parts = masked.whole.catalog, np.random.default_rng([masked.seed, number]), []
    known = whole.known(Side.DISEASE, columns.diseases).T
    for drugs in runs(np.argsort(whole.drugs.id_order), len(columns.diseases)):
        cells = Pairs.grid(Side.DRUG, drugs, len(columns.diseases))
        cells = cells[masked.hidden.contains(cells.drugs, columns.diseases[cells.diseases])]
        features = np.zeros((len(cells), len(methods), FEATURES), np.float32)
        for name, scale in scales.items():
            scores = tables[name][cells.drugs, cells.diseases]
            features[:, methods.index(name)] = np.transpose(scale.features(scores, cells.drugs))
        labels, interest = known[cells.drugs, cells.diseases], np.exp2(features[:, :, 0].clip(max=10)).sum(axis=1)
        kept, counts = thin(labels, interest, NEGATIVES * known.mean(), random)
        pairs = Pairs(cells.drugs[kept], columns.diseases[cells.diseases[kept]])
        parts.append(Examples(pairs, labels[kept], counts * columns.counts[cells.diseases[kept]], features[kept]))
    return Examples.joined(*parts)
