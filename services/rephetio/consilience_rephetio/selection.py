"""Feature selection: which metapaths are worth counting for every example."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from consilience.arrays import Floats
from consilience.errors import NotApplicableError
from consilience.metapaths.listing import Metapath
from consilience.methods import Training
from consilience_rephetio.features import cross_fitted, relative
from consilience_rephetio.sampling import sample_pairs

SCREENING_NEGATIVES = 4


def select_metapaths(training: Training, metapaths: Sequence[Metapath], damping: float, limit: int) -> list[Metapath]:
    """Up to `limit` metapaths whose counts correlate best with being an indication on a small sample, in order."""
    merit = training.once(("selection", damping, *metapaths), partial(_correlations, metapaths, damping))
    best = np.argsort(-merit, kind="stable")[: min(limit, np.isfinite(merit).sum())]
    if not len(best):
        raise NotApplicableError("no allowed path joins a drug to one of its indications")
    return [metapaths[number] for number in np.sort(best)]


def _correlations(metapaths: Sequence[Metapath], damping: float, training: Training) -> Floats:
    """In proportion to each metapath's correlation; minus infinity where it reaches no indication."""
    pairs, labels = sample_pairs(training.catalog, SCREENING_NEGATIVES, training.seed)
    features, _ = relative(cross_fitted(training, pairs, metapaths, damping))
    covariance = (labels - labels.mean()) @ features
    return np.where(features[labels].any(axis=0), covariance / np.maximum(features.std(axis=0), 1e-9), -np.inf)
