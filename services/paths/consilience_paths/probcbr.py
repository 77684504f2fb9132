"""probCBR: weigh each program by how often it is taken and how often it is right among drugs of one cluster."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from consilience.arrays import Bools, Floats, Ints
from consilience.methods import Method, Part, Settings, Training, setting
from consilience_paths.cases import Cases
from consilience_paths.ranker import ProgramRanker


@dataclass(frozen=True)
class ProbCbrSettings(Settings):
    neighbours: int = setting(10, 1, 10_000, search=(2, 50))
    programs: int = setting(1000, 1, 50_000, search=(3, 1000))
    cluster_distance: float = setting(0.7, 0, 1, search=(0.05, 1))


def fit(training: Training, settings: ProbCbrSettings) -> Part:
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
    distances = 1 - unit @ unit.T
    np.fill_diagonal(distances, np.inf)
    cluster = np.arange(len(distinct))
    while distances.min() <= distance:
        kept, merged = divmod(int(distances.argmin()), len(distinct))
        pair = [kept, merged]
        distances[kept] = distances[:, kept] = np.average(distances[pair], axis=0, weights=counts[pair])
        distances[merged] = distances[:, merged] = np.inf
        counts[kept] += counts[merged]
        cluster[cluster == merged] = kept
    return cluster[signature]


PROBCBR = Method(
    "probcbr", ProbCbrSettings(), fit, partial(ProgramRanker, name="probcbr", weighted=True), explains=True
)
