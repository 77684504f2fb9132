"""DWPC features for lists of pairs, spread over the workers."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from consilience.arrays import Floats, Ints, batches
from consilience.graph.pairs import Fold, Pairs
from consilience.metapaths.count import BLOCK
from consilience.metapaths.listing import Metapath, has_direct_step
from consilience.methods import Training
from consilience.progress import tracked
from consilience_rephetio.workers import Counters, open_workers

TASK_SECONDS = 3600.0
TASK_CELLS = 1 << 22


def relative(counts: Floats) -> tuple[Floats, Floats]:
    """Rephetio's transform, asinh(count / the column's mean), and the means."""
    means = np.maximum(counts.mean(axis=0, dtype=np.float64), 1e-30).astype(np.float32)
    return np.arcsinh(counts / means), means


def cross_fitted(
    training: Training, pairs: Pairs, metapaths: Sequence[Metapath], damping: float, folds: Sequence[Fold] = ()
) -> Floats:
    """Pairs by metapaths. Each pair is counted on the graph without its fold, as a new pair would be.

    Metapaths with no step between a drug and a disease are the same under every fold, and are counted once.
    """
    schema, workers, folds = training.graph.schema, training.shared(open_workers), folds or training.folds
    masked = np.array([has_direct_step(schema, metapath) for metapath in metapaths], bool)
    parts: list[tuple[Fold | None, Ints, Ints]] = [(None, np.arange(len(pairs)), np.flatnonzero(~masked))]
    parts += [(f, np.flatnonzero(f.contains(pairs.drugs, pairs.diseases)), np.flatnonzero(masked)) for f in folds]

    sources = pairs.on(pairs.cheaper_side())
    block = np.unique(sources, return_inverse=True)[1] // BLOCK
    jobs = []
    for fold, all_rows, all_columns in parts:
        for number in np.unique(block[all_rows]):
            rows = all_rows[block[all_rows] == number]
            jobs += [(fold, rows, columns) for columns in batches(all_columns, max(1, TASK_CELLS // len(rows)))]

    tasks = (
        partial(_count, pairs[rows], [metapaths[c] for c in columns], damping, fold) for fold, rows, columns in jobs
    )
    features = np.zeros((len(pairs), len(metapaths)), np.float32)
    results = tracked(workers.run(tasks, TASK_SECONDS), "counting paths", len(jobs), training.progress)
    for counts, (_, rows, columns) in zip(results, jobs, strict=True):
        features[np.ix_(rows, columns)] = counts
    return features


def _count(pairs: Pairs, metapaths: list[Metapath], damping: float, fold: Fold | None, counters: Counters) -> Floats:
    return counters.get(damping, fold).pairs(pairs, metapaths).astype(np.float32)
