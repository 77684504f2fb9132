"""The learned fusion: a logistic model over the methods' scores and ranks, fitted on out-of-fold predictions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from consilience.arrays import Array, Bools, Floats, Ints
from consilience.examples import Examples
from consilience.methods import Part
from consilience_ensemble.scales import FEATURES, Scale

STACK = "stack"
PENALTY = 3.0
BIN_INDICATIONS = 30


class Model(NamedTuple):
    weights: list[float]
    intercept: float
    logits: list[float]
    """Ascending scores, and with `log_odds` how often out-of-fold candidates near each were true."""
    log_odds: list[float]


class Stack:
    """Has a model for any set of methods: the likely sets are stored, and others are fitted from stored examples."""

    def __init__(self, part: Part) -> None:
        self.methods: list[str] = part.facts["methods"]
        self.held_out_fraction: float = part.facts["held_out_fraction"]
        self._arrays = part.arrays
        self._scales = {m: Scale(part.arrays[f"{m}.marks"], part.arrays[f"{m}.ladders"]) for m in self.methods}
        self._stored = {key: Model(**model) for key, model in part.facts["models"].items()}
        self._fitted = lru_cache(maxsize=1024)(self._fit)

    def model(self, methods: Iterable[str]) -> Model:
        own = tuple(self._known(methods))
        return self._stored.get(",".join(own)) or self._fitted(own)

    def logits(self, scores: Mapping[str, Floats], drugs: Ints | slice) -> Floats:
        """For scores of any one shape, with what picks out their drugs. NaN where no method reaches the pair."""
        if not (methods := self._known(scores)):
            return np.full((), np.nan)
        model = self.model(methods)
        logits = np.full(scores[methods[0]].shape, model.intercept)
        for method, weights in zip(methods, np.reshape(model.weights, (-1, FEATURES)), strict=True):
            if weights.any():
                overall, own = self._scales[method].features(scores[method], drugs)
                logits += weights[0] * overall + weights[1] * own
        return np.where(np.isnan([scores[method] for method in methods]).all(axis=0), np.nan, logits)

    def reliability(self, methods: Iterable[str], logits: Floats) -> Floats:
        """Never above the highest rate that was observed. Below the lowest, the odds fall with the logit."""
        if not (known := self._known(methods)):
            return logits
        model = self.model(known)
        log_odds = np.interp(logits, model.logits, model.log_odds) + np.minimum(logits - model.logits[0], 0)
        return np.asarray(1 / (1 + np.exp(-log_odds)))

    def _known(self, methods: Iterable[str]) -> list[str]:
        asked = set(methods)
        return [method for method in self.methods if method in asked]

    def _fit(self, methods: Sequence[str]) -> Model:
        from consilience.logistic import fit_logistic  # SciPy is slow to import, and most requests need no fit.

        labels, counts = self._arrays["labels"], self._arrays["counts"]
        features = self._arrays["features"][:, [self.methods.index(method) for method in methods]]
        features = features.reshape(len(labels), -1).astype(np.float64)
        centres = features.mean(axis=0)
        weights, intercept = fit_logistic(features - centres, labels, counts, l2=PENALTY)
        # Where the examples show no use for any method, the methods still order their candidates.
        weights = weights if weights.any() else np.full(len(weights), 1e-3)
        intercept -= float(weights @ centres)
        return Model(weights.tolist(), intercept, *_observed_odds(features @ weights + intercept, labels, counts))


def _observed_odds(logits: Floats, labels: Bools, counts: Floats) -> tuple[list[float], list[float]]:
    """Bins with equally many indications: the model's mean rate in each, and the observed one, made to rise."""
    from scipy.optimize import isotonic_regression
    from scipy.special import expit, logit

    edges = np.quantile(logits[labels], np.linspace(0, 1, max(int(labels.sum()) // BIN_INDICATIONS, 2) + 1)[1:-1])
    bins = np.unique(np.searchsorted(edges, logits), return_inverse=True)[1]
    pairs, expected, true = (np.bincount(bins, own) for own in (counts, counts * expit(logits), counts * labels))
    observed = isotonic_regression((true + 0.5) / (pairs + 1), weights=pairs).x
    return logit(expected / pairs).tolist(), logit(observed).tolist()


def stack_part(
    scales: Mapping[str, Scale], examples: Examples, held_out_fraction: float, likely: Iterable[Sequence[str]]
) -> Part:
    """`examples` has the features of `scales`' methods in turn. A model is stored for each `likely` set of methods."""
    features = examples.features.reshape(len(examples.labels), len(scales), FEATURES).astype(np.float32)
    arrays: dict[str, Array] = {"features": features, "labels": examples.labels, "counts": examples.counts}
    arrays |= {f"{method}.{name}": array for method, own in scales.items() for name, array in asdict(own).items()}
    facts: dict[str, Any] = {"methods": list(scales), "held_out_fraction": held_out_fraction, "models": {}}
    stack = Stack(Part(arrays, facts))
    return Part(arrays, facts | {"models": {",".join(own): stack.model(own)._asdict() for own in likely if own}})
