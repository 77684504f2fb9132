"""A logistic model and boosted trees on the same features, with their logits averaged."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from consilience.arrays import Array, Floats
from consilience.errors import NotApplicableError
from consilience.examples import Examples
from consilience.logistic import fit_logistic
from consilience.methods import Settings, setting
from consilience_rephetio.trees import fit_booster, tree_arrays, tree_logits

KNEE = 10.0
"""A feature counts linearly up to this many times its mean size, and logarithmically beyond."""


@dataclass(frozen=True)
class BlendSettings(Settings):
    penalty: float = setting(100.0, 0, 1e6, search=(3, 500))
    """On the logistic model's squared weights."""
    trees: int = setting(250, 1, 10_000, search=(80, 600))
    leaves: int = setting(15, 2, 64, search=(4, 40))
    learning_rate: float = setting(0.06, 1e-4, 1, search=(0.02, 0.15))
    leaf_penalty: float = setting(20.0, 0, 1e6, search=(2, 200))
    even_at: float = setting(800.0, 0, 1e9, search=(100, 5000))
    """With this many indications both models count alike. Trees need more data, and count more as it grows."""


def fit_blend(examples: Examples, settings: BlendSettings, signed: int, seed: int) -> dict[str, Array]:
    """Only the last `signed` features may lower the logistic model's score."""
    if examples.labels.all() or not examples.labels.any():
        raise NotApplicableError("its examples do not hold both indications and other pairs")
    counts = examples.counts.astype(np.float32)
    knees = np.maximum(KNEE * (counts @ np.abs(examples.features)) / counts.sum(), 1e-20)
    bent = np.arcsinh(examples.features / knees)
    centres, spreads = bent.mean(axis=0, dtype=np.float64).astype(np.float32), bent.std(axis=0) + 1e-6
    bent -= centres
    bent /= spreads
    weights, intercept = fit_logistic(bent, examples.labels, examples.counts, l2=settings.penalty, signed=signed)
    weights = weights / spreads
    booster = fit_booster(
        examples,
        settings.trees,
        num_leaves=settings.leaves,
        learning_rate=settings.learning_rate,
        lambda_l2=settings.leaf_penalty,
        seed=seed,
    )
    share = examples.labels.sum() / (examples.labels.sum() + settings.even_at)
    arrays = tree_arrays(booster)
    arrays["tree_leaves"] *= share
    linear = (1 - share) * np.append(weights, intercept - weights @ centres)
    return arrays | {"knees": knees, "spreads": spreads, "weights": linear[:-1], "intercept": linear[-1:]}


def blend_logits(arrays: Mapping[str, Array], features: Floats) -> Floats:
    used = np.flatnonzero(arrays["weights"])
    linear = np.arcsinh(features[:, used] / arrays["knees"][used]) @ arrays["weights"][used]
    return np.asarray(linear + arrays["intercept"] + tree_logits(arrays, features))


def feature_merits(arrays: Mapping[str, Array], features: Floats) -> Floats:
    """What the first features add to the logistic model's score. One that only the trees use comes last, not never."""
    knees, spreads, weights = (arrays[name][: features.shape[1]] for name in ("knees", "spreads", "weights"))
    return np.asarray(np.arcsinh(features / knees) * (weights + 1e-6 / spreads))
