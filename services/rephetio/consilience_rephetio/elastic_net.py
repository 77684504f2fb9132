"""Logistic regression under an elastic net, with no weight below zero."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from consilience.arrays import Bools, Floats


def fit_elastic_net(features: Floats, labels: Bools, penalty: float, l1_share: float) -> tuple[Floats, float]:
    """The weights and intercept that minimise Σ log-loss + penalty · (ρ‖β‖₁ + (1 − ρ)‖β‖²/2), for ρ = `l1_share`.

    With weights of one sign the L1 term is smooth, so a bounded quasi-Newton method finds exact zeros.
    """
    l1, l2 = penalty * l1_share, penalty * (1 - l1_share)

    def loss(point: Floats) -> tuple[float, Floats]:
        weights = point[:-1]
        logits = (features @ weights.astype(features.dtype)).astype(np.float64) + point[-1]
        errors = expit(logits) - labels
        value = np.logaddexp(0, logits).sum() - logits[labels].sum() + l1 * weights.sum() + l2 * weights @ weights / 2
        return float(value), np.append(errors.astype(features.dtype) @ features + l1 + l2 * weights, errors.sum())

    start = np.append(np.zeros(features.shape[1]), np.log((labels.sum() + 1) / ((~labels).sum() + 1)))
    bounds = [(0, None)] * features.shape[1] + [(None, None)]
    point = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 500, "ftol": 1e-8}).x
    return point[:-1], float(point[-1])
