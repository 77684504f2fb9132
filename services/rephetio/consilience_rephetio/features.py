"""DWPC features for lists of pairs, spread over the workers."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from consilience.answers import Side
from consilience.arrays import Floats
from consilience.graph.graph import Graph
from consilience.graph.pairs import Pairs
from consilience.graph.schema import Step
from consilience.metapaths.count import BLOCK
from consilience.metapaths.listing import Metapath
from consilience.methods import Training
from consilience.progress import tracked
from consilience_rephetio.workers import Worker, open_workers


def relative(counts: Floats) -> tuple[Floats, Floats]:
    """Rephetio's transform, asinh(count / the column's mean), in place of the counts, and the means."""
    means = np.maximum(counts.mean(axis=0, dtype=np.float64), 1e-30).astype(np.float32)
    counts /= means
    return np.arcsinh(counts, out=counts), means


def left_out(training: Training, pairs: Pairs, metapaths: Sequence[Metapath], dampings: Sequence[float]) -> Floats:
    """Pairs by each damping's metapaths. Each is counted without its own edges, as a new one would be."""
    side = pairs.cheaper_side()
    jobs = pairs.by_query(side, 2 * BLOCK)
    tasks = (partial(_count, pairs[rows], side, metapaths, dampings) for rows in jobs)
    results = tracked(training.shared(open_workers).run(tasks), "counting paths", len(jobs), training.progress)
    features = np.zeros((len(pairs), len(dampings) * len(metapaths)), np.float32)
    for counts, rows in zip(results, jobs, strict=True):
        features[rows] = counts
    return features


def _count(
    pairs: Pairs, side: Side, metapaths: Sequence[Metapath], dampings: Sequence[float], worker: Worker
) -> Floats:
    """No node-distinct path holds an edge between its own two ends, so hiding one changes only the ends' degrees."""
    counts = worker.counter(*dampings).pairs(pairs, metapaths, side).reshape(len(pairs), len(dampings), -1)
    for step in worker.graph.schema.direct_steps:
        for end, ratios in zip((0, -1), _degree_ratios(worker.graph, step, pairs), strict=True):
            if (ratios > 1).any() and (columns := [n for n, own in enumerate(metapaths) if own[end] == step]):
                counts[:, :, columns] *= (ratios[:, None] ** np.array(dampings))[:, :, None]
    return counts.reshape(len(pairs), -1).astype(np.float32)


def _degree_ratios(graph: Graph, step: Step, pairs: Pairs) -> list[Floats]:
    """For the drug and for the disease: its degree along a direct step, over that without the pair's edge."""
    joined = graph.direct_pairs(step)
    own = joined.contains(pairs)
    degrees = (np.bincount(joined.on(s), minlength=len(graph.catalog.axis(s)))[pairs.on(s)] for s in Side)
    return [np.where(own, degree / np.maximum(degree - 1, 1), 1) for degree in degrees]
