"""Logistic regression under an elastic net, with weights that stay at or above zero."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from consilience.arrays import Bools, Floats


def fit_logistic(
    features: Floats, labels: Bools, counts: Floats | float = 1, l1: float = 0, l2: float | Floats = 0, signed: int = 0
) -> tuple[Floats, float]:
    """The weights β and the intercept that minimise Σ count · log-loss + l1 · Σβ + Σ l2 · β² / 2.

    Only the last `signed` weights may be negative, and `l1` leaves them alone. For the others the L1 term is smooth,
    so a bounded quasi-Newton method finds exact zeros.
    """
    bounded = np.arange(features.shape[1]) < features.shape[1] - signed

    def loss(point: Floats) -> tuple[float, Floats]:
        weights = point[:-1]
        logits = (features @ weights.astype(features.dtype)).astype(np.float64) + point[-1]
        errors = counts * (expit(logits) - labels)
        value = (counts * (np.logaddexp(0, logits) - labels * logits)).sum() + (
            l1 * bounded + l2 * weights / 2
        ) @ weights
        slopes = errors.astype(features.dtype) @ features + l1 * bounded + l2 * weights
        return float(value), np.append(slopes, errors.sum())

    odds = (np.sum(counts * labels) + 1) / (np.sum(counts * ~labels) + 1)
    start = np.append(np.zeros(features.shape[1]), np.log(odds))
    bounds = [(0 if own else None, None) for own in [*bounded, False]]
    point = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 500, "ftol": 1e-8}).x
    return point[:-1], float(point[-1])
