"""probCBR: weigh each program by how often it is taken and how often it is right among drugs of one cluster."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from consilience.arrays import Bools, Floats, Ints, batches
from consilience.methods import Method, Part, Settings, Training, setting
from consilience_paths.ranker import ProgramRanker

if TYPE_CHECKING:
    from consilience_paths.cases import Cases

MOST_SIGNATURES = 2048


@dataclass(frozen=True)
class ProbCbrSettings(Settings):
    neighbours: int = setting(10, 1, 10_000, search=(2, 50))
    programs: int = setting(1000, 1, 50_000, search=(3, 1000))
    cluster_distance: float = setting(0.7, 0, 1, search=(0.05, 1))


def fit(training: Training, settings: ProbCbrSettings) -> Part:
    from consilience_paths.cases import Cases  # Ranking never waits for SciPy.

    cases = training.shared(Cases.collect)
    cluster = cluster_drugs(cases.signatures(), settings.cluster_distance)
    weights = np.tile(_prior_times_precision(cases, np.ones(len(cases.drugs), bool)), (cluster.max() + 1, 1))
    for number in np.unique(cluster[cases.drugs]):
        own = _prior_times_precision(cases, cluster[cases.drugs] == number)
        weights[number] = np.where(own > 0, own, weights[number])
    proposed = cases.neighbour_votes(settings.neighbours) > 0
    merit = cases.best_productive(weights[cluster] * proposed, settings.programs)
    return Part({"merit": merit}, {"programs": cases.programs})


def _prior_times_precision(cases: Cases, members: Bools) -> Floats:
    votes = cases.votes[members].sum(axis=0)
    precision = cases.hits[members].sum(axis=0) / np.maximum(cases.paths[cases.drugs[members]].sum(axis=0), 1)
    return np.asarray(votes / (votes.sum() or 1) * precision)


def cluster_drugs(signatures: Bools, distance: float) -> Ints:
    """Average linkage on cosine distance, cut at `distance`, over the distinct signatures and their multiplicities."""
    distinct, signature, counts = np.unique(signatures, axis=0, return_inverse=True, return_counts=True)
    unit = distinct / np.sqrt(np.maximum(distinct.sum(axis=1, keepdims=True), 1))
    common = np.sort(np.argsort(-counts, kind="stable")[:MOST_SIGNATURES])
    # A rare signature goes where the commoner one that is most like it goes.
    nearest = np.concatenate([(own @ unit[common].T).argmax(axis=1) for own in batches(unit, 1024)])
    nearest[common] = np.arange(len(common))
    cluster = _linked(1 - unit[common] @ unit[common].T, np.bincount(nearest, counts).astype(float), distance)
    return np.asarray(np.unique(cluster, return_inverse=True)[1][nearest][signature])


def _linked(distances: Floats, counts: Floats, most: float) -> Ints:
    """Follow nearest neighbours until two are each other's, and merge those. The result is that of greedy merging."""
    np.fill_diagonal(distances, np.inf)
    cluster = np.arange(len(counts))
    for first in range(len(counts)):
        chain: list[int] = []
        while chain or distances[first].min() <= most:
            chain = chain or [first]
            near = int((row := distances[chain[-1]]).argmin())
            if row[near] > most:
                chain.pop()
            elif len(chain) < 2 or row[near] < row[chain[-2]]:
                chain.append(near)
            else:
                kept, merged = pair = sorted([chain.pop(), chain.pop()])
                distances[kept] = distances[:, kept] = counts[pair] @ distances[pair] / counts[pair].sum()
                distances[merged] = distances[:, merged] = np.inf
                counts[kept] += counts[merged]
                cluster[cluster == merged] = kept
    return cluster


PROBCBR = Method(
    "probcbr", ProbCbrSettings(), fit, partial(ProgramRanker, weighted=True), explains=True, shares="cases"
)
