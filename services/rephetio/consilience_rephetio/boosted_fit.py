"""Fitting the boosted metapath rankers: their examples, and the blends on them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from consilience.answers import Side
from consilience.arrays import Array, Floats, batches
from consilience.examples import Examples, sample_diseases, thin
from consilience.graph.pairs import Fold, Pairs
from consilience.metapaths.listing import Metapath, list_metapaths, mechanism_metapaths
from consilience.methods import Part, Training
from consilience.progress import tracked
from consilience_rephetio.analogies import Analogies
from consilience_rephetio.analogy_fit import Fixed, fit_analogies, fix_profiles
from consilience_rephetio.blend import fit_blend
from consilience_rephetio.boosted import ANALOGY, BoostedSettings, MechanismSettings
from consilience_rephetio.cold import cold_features, fit_cold
from consilience_rephetio.features import left_out
from consilience_rephetio.sampling import MOST_QUERIES, other_pairs, sample_pairs
from consilience_rephetio.selection import select_metapaths
from consilience_rephetio.workers import Worker, open_workers

DAMPINGS = (0.4, 0.8)
BLOCK_CELLS = 1 << 22


def fit_boosted(training: Training, settings: BoostedSettings) -> Part:
    analogies = fit_analogies(training.graph, _fixed(training, settings.names))
    described = Analogies(training.graph, analogies)
    key = ("boosted", settings.max_length, settings.metapaths, settings.negatives, settings.names, settings.folds)
    metapaths, examples = training.once(key, partial(_boosted_examples, settings, described))
    examples = training.seen(examples)
    arrays = fit_blend(examples, settings, described.signed, training.seed)
    seen = cold_features(training.graph.schema, metapaths, len(DAMPINGS), described)
    arrays |= fit_cold(examples, seen, settings, described.signed, training.seed)
    return _part(arrays | {ANALOGY + name: array for name, array in analogies.items()}, metapaths)


def fit_mechanism(training: Training, settings: MechanismSettings) -> Part:
    key = ("mechanism", settings.max_length, settings.metapaths, settings.negatives)
    metapaths, examples = training.once(key, partial(_mechanism_examples, settings))
    return _part(fit_blend(training.seen(examples), settings, 0, training.seed), metapaths)


def _part(arrays: dict[str, Array], metapaths: list[Metapath]) -> Part:
    return Part(arrays, {"metapaths": metapaths, "dampings": DAMPINGS})


def _fixed(training: Training, names: bool) -> Fixed:
    return training.once(("profiles", names), lambda whole: fix_profiles(whole.graph, names))


def _boosted_examples(
    settings: BoostedSettings, analogies: Analogies, training: Training
) -> tuple[list[Metapath], Examples]:
    """Each fold's pairs get their analogies from the graph without them."""
    listed = list_metapaths(training.graph.schema, settings.max_length)
    metapaths = select_metapaths(training, listed, DAMPINGS[0], settings.metapaths)
    counted = len(DAMPINGS) * len(metapaths)
    examples = _likely_pairs(training, analogies, settings.negatives, counted + analogies.count)
    pairs, workers = examples.pairs, training.shared(open_workers)
    examples.features[:, :counted] = left_out(training, pairs, metapaths, DAMPINGS)
    fixed = workers.share(_fixed(training, settings.names))
    folds = [Fold(index, settings.folds, training.seed) for index in range(settings.folds)]
    members = [fold.contains(pairs) for fold in folds]
    results = workers.run(
        partial(_describe, fixed, fold, pairs[rows]) for fold, rows in zip(folds, members, strict=True)
    )
    described = tracked(results, "comparing drugs and diseases", len(folds), training.progress)
    for features, rows in zip(described, members, strict=True):
        examples.features[rows, counted:] = features
    return metapaths, examples


def _likely_pairs(training: Training, analogies: Analogies, negatives: int, features: int) -> Examples:
    """Examples with their features still empty. Other pairs that look like indications are drawn more often."""
    catalog, random = training.catalog, np.random.default_rng(training.seed)
    drugs, (diseases, stands_for) = np.arange(len(catalog.drugs)), sample_diseases(catalog, MOST_QUERIES, training.seed)
    indications = int(catalog.answers[Side.DISEASE].degrees()[diseases].sum())
    share, parts = other_pairs(negatives, indications, features) / (len(drugs) * len(diseases)), []
    blocks = batches(np.arange(len(diseases)), max(1, BLOCK_CELLS // len(drugs)))
    for block in tracked(blocks, "choosing examples", len(blocks), training.progress):
        labels = catalog.known(Side.DISEASE, diseases[block]).ravel()
        interest = np.concatenate([analogies.joint(Side.DISEASE, own, drugs) for own in diseases[block].tolist()])
        kept, counts = thin(labels, interest, share, random)
        columns = block[kept // len(drugs)]
        pairs = Pairs(kept % len(drugs), diseases[columns])
        parts.append(Examples(pairs, labels[kept], counts * stands_for[columns], np.zeros((len(kept), 0))))
    examples = Examples.joined(*parts)
    return replace(examples, features=np.empty((len(examples.labels), features), np.float32))


def _describe(fixed: Callable[[], Fixed], fold: Fold, pairs: Pairs, worker: Worker) -> Floats:
    masked = worker.graph.without(fold)
    with threadpool_limits(1):  # The same sums, wherever the task runs.
        return Analogies(masked, fit_analogies(masked, fixed())).of(pairs)


def _mechanism_examples(settings: MechanismSettings, training: Training) -> tuple[list[Metapath], Examples]:
    listed = mechanism_metapaths(training.graph.schema, settings.max_length)
    metapaths = select_metapaths(training, listed, DAMPINGS[0], settings.metapaths)
    pairs, labels = sample_pairs(training.catalog, settings.negatives, len(DAMPINGS) * len(metapaths), training.seed)
    return metapaths, Examples(pairs, labels, np.ones(len(pairs)), left_out(training, pairs, metapaths, DAMPINGS))
