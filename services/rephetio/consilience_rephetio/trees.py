"""Boosted trees: fitted by LightGBM, stored as plain arrays, and evaluated without it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from consilience.arrays import Array, Floats, Ints, frozen
from consilience.examples import Examples
from consilience.metapaths.kernels import compiled

DEPTH = 6
INNER_NODES = 2**DEPTH - 1
TOGETHER = 64

PARAMETERS = {
    "objective": "binary",
    "max_depth": DEPTH,
    "max_bin": 255,
    "feature_fraction": 0.25,
    "min_sum_hessian_in_leaf": 1,
    "max_delta_step": 2,
    "use_missing": False,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}


def fit_booster(examples: Examples, rounds: int, **parameters: float) -> Any:
    import lightgbm  # Slow to import, and needed only to fit.

    data = lightgbm.Dataset(examples.features, examples.labels, weight=examples.counts)
    return lightgbm.train(PARAMETERS | parameters, data, rounds)


def tree_arrays(booster: Any) -> dict[str, Array]:
    """Each tree padded to full depth, with node n's children at 2n + 1 and 2n + 2."""
    trees = booster.dump_model()["tree_info"]
    features, thresholds = np.zeros((len(trees), INNER_NODES), np.uint32), np.full((len(trees), INNER_NODES), np.inf)
    leaves = np.zeros((len(trees), INNER_NODES + 1))
    for number, tree in enumerate(trees):
        waiting = [(0, tree["tree_structure"])]
        while waiting:
            place, node = waiting.pop()
            if place >= INNER_NODES:
                leaves[number, place - INNER_NODES] = node["leaf_value"]
            elif "leaf_value" in node:
                waiting.append((2 * place + 1, node))
            else:
                features[number, place], thresholds[number, place] = node["split_feature"], node["threshold"]
                waiting += [(2 * place + 1, node["left_child"]), (2 * place + 2, node["right_child"])]
    return {"tree_features": features, "tree_thresholds": thresholds, "tree_leaves": leaves}


def tree_logits(arrays: Mapping[str, Array], features: Floats) -> Floats:
    splits, thresholds, leaves = (frozen(arrays[f"tree_{name}"]) for name in ("features", "thresholds", "leaves"))
    return _descend(splits, thresholds, leaves, np.ascontiguousarray(features))


@compiled
def _descend(splits: Ints, thresholds: Floats, leaves: Floats, features: Floats) -> Floats:
    """Several rows go down a tree side by side and with no branches, which keeps the processor busy."""
    logits, places = np.zeros(len(features)), np.zeros(TOGETHER, np.uint32)
    for start in range(0, len(features), TOGETHER):
        rows, totals = features[start : start + TOGETHER], logits[start : start + TOGETHER]
        for tree in range(len(splits)):
            places[:] = 0
            for _ in range(DEPTH):
                for row in range(len(rows)):
                    place = places[row]
                    places[row] = 2 * place + 1 + (rows[row, splits[tree, place]] > thresholds[tree, place])
            for row in range(len(rows)):
                totals[row] += leaves[tree, places[row] - INNER_NODES]
    return logits
