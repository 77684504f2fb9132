"""Feature selection: which metapaths are worth counting for every example."""

from collections.abc import Sequence

import numpy as np

from consilience.errors import NotApplicableError
from consilience.metapaths.listing import Metapath
from consilience.methods import Training
from consilience_rephetio.examples import sample_examples
from consilience_rephetio.features import cross_fitted, relative

SCREENING_NEGATIVES = 4


def select_metapaths(training: Training, metapaths: Sequence[Metapath], damping: float, limit: int) -> list[Metapath]:
    """Up to `limit` metapaths whose counts correlate best with being an indication on a small sample, in order."""
    pairs, labels = sample_examples(training.catalog, SCREENING_NEGATIVES, training.seed)
    features, _ = relative(cross_fitted(training, pairs, metapaths, damping))
    covariance = (labels - labels.mean()) @ features
    merit = np.where(features[labels].any(axis=0), covariance / np.maximum(features.std(axis=0), 1e-9), -np.inf)
    best = np.argsort(-merit, kind="stable")[: min(limit, np.isfinite(merit).sum())]
    if not len(best):
        raise NotApplicableError("no allowed path joins a drug to one of its indications")
    return [metapaths[number] for number in np.sort(best)]
