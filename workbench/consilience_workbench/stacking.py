"""Fitting the stack: refit every method without each fold, and learn from how they score that fold."""

from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from consilience.answers import Side
from consilience.arrays import Floats, Ints
from consilience.errors import NotApplicableError
from consilience.examples import Examples, sample_diseases, thin
from consilience.graph.catalog import Catalog
from consilience.graph.pairs import Fold, Pairs
from consilience.methods import Part, Runtime, Training
from consilience.progress import Progress, tracked
from consilience_ensemble.scales import FEATURES, Scale
from consilience_ensemble.stack import stack_part
from consilience_rephetio.workers import Worker, open_workers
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


def _refit(
    plan: Mapping[str, Planned],
    fold: Fold,
    device: str | None,
    diseases: Ints,
    results: Mapping[str, Callable[[], object]],
    worker: Worker,
) -> dict[str, Floats]:
    whole, tables = Training(worker.graph, Runtime(device), fold.seed), {}
    whole.results.update(results)
    # A sum can round by its number of threads, and the result must not depend on where the task runs.
    with whole.without(fold) as masked, threadpool_limits(1):
        for name, planned in plan.items():
            with suppress(NotApplicableError):
                part = planned.method.fit(masked, planned.settings)
                tables[name] = score_table(masked.catalog, planned.method.load(masked, part), diseases)
    return tables


def fit_stack(training: Training, plan: Mapping[str, Planned], parts: Mapping[str, Part], progress: Progress) -> Part:
    """`parts` are the planned methods as fitted to the whole training."""
    catalog, folds = training.catalog, training.folds
    columns = _Columns(*sample_diseases(catalog, max(MOST_PAIRS / len(catalog.drugs), LEAST_DISEASES), training.seed))
    tables = {
        name: score_table(catalog, planned.method.load(training, parts[name]), columns.diseases)
        for name, planned in tracked(plan.items(), "stack: scoring", len(plan), progress)
    }
    scales, by_fold = _scales(catalog, tables, columns), []
    for number, tables in enumerate(_refitted(training, plan, columns.diseases, progress), start=1):
        masked = training.without(folds[number - 1])
        by_fold.append(_examples(masked, list(plan), tables, _scales(masked.catalog, tables, columns), columns, number))
    examples = Examples.joined(*by_fold)
    # A fold's indications compete with the other pairs of every fold, as they do in a list.
    examples = replace(examples, counts=np.where(examples.labels, 1, len(folds)) * examples.counts)
    backends = {planned.backend for planned in plan.values()}
    answering = [own for size in range(len(backends)) for own in combinations(sorted(backends), size + 1)]
    likely = [[name for name, planned in plan.items() if planned.backend in own] for own in answering]
    likely.append([name for name, planned in plan.items() if planned.method.mechanistic])
    return stack_part(scales, examples, 1 / len(folds), likely)


def _refitted(
    training: Training, plan: Mapping[str, Planned], diseases: Ints, progress: Progress
) -> Iterator[dict[str, Floats]]:
    """For each fold, each method's drugs by these diseases. The workers do the fitting, but for what needs our GPU."""
    workers, here = training.shared(open_workers), Worker(training.graph)
    results = training.results
    results |= {key: workers.share(give()) for key, give in results.items()}
    groups: dict[str, dict[str, Planned]] = {}
    for name, planned in plan.items():
        groups.setdefault(planned.method.shares or name, {})[name] = planned
    kept = [groups.pop(name) for name, own in list(groups.items()) if _needs_gpu(own, training.runtime)]
    tasks = [partial(_refit, own, fold, "cpu", diseases, results) for fold in training.folds for own in groups.values()]
    done = tracked(workers.run(tasks), "stack: refitting on folds", len(tasks), progress)
    for fold in training.folds:
        found = [*(_refit(own, fold, "cuda", diseases, results, here) for own in kept), *islice(done, len(groups))]
        yield dict(ChainMap(*found))


def _needs_gpu(plan: Mapping[str, Planned], runtime: Runtime) -> bool:
    if not any(own.method.on_device for own in plan.values()):
        return False
    from consilience_kge.devices import choose_device

    return choose_device(runtime.device).type == "cuda"


def _scales(catalog: Catalog, tables: Mapping[str, Floats], columns: _Columns) -> dict[str, Scale]:
    known = catalog.known(Side.DISEASE, columns.diseases).T
    return {name: Scale.measure(np.where(known, np.nan, table)) for name, table in tables.items()}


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
        cells = cells[masked.hidden.contains(Pairs(cells.drugs, columns.diseases[cells.diseases]))]
        features = np.zeros((len(cells), len(methods), FEATURES), np.float32)
        for name, scale in scales.items():
            scores = tables[name][cells.drugs, cells.diseases]
            features[:, methods.index(name)] = np.transpose(scale.features(scores, cells.drugs))
        labels, interest = known[cells.drugs, cells.diseases], np.exp2(features[:, :, 0].clip(max=10)).sum(axis=1)
        kept, counts = thin(labels, interest, NEGATIVES * known.mean(), random)
        pairs = Pairs(cells.drugs[kept], columns.diseases[cells.diseases[kept]])
        parts.append(Examples(pairs, labels[kept], counts * columns.counts[cells.diseases[kept]], features[kept]))
    return Examples.joined(*parts)
