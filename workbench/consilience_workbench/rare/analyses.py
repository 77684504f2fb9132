"""The figures of the paper's evaluation, as plain data."""

import warnings
from typing import Any

import numpy as np
from scipy.cluster import hierarchy
from sklearn.metrics import precision_recall_curve, roc_curve

from consilience.arrays import Bools, Floats
from consilience.graph.edges import Edges
from consilience.graph.graph import Graph
from consilience_kge.ukge import edge_scores
from consilience_workbench.evaluation.metrics import bootstrap, curve_metrics, estimates
from consilience_workbench.rare.protocol import Outcome

RECALLS = (0.1, 0.25, 0.5, 0.75, 0.9)
MOST_POINTS = 3000


def analyse(graph: Graph, outcome: Outcome, seed: int) -> dict[str, Any]:
    pairs, labels = outcome.split.pairs, outcome.split.labels
    drugs, queries = np.unique(pairs.drugs, return_inverse=True)
    draws = bootstrap(len(drugs), seed)
    models = {
        name: estimates(curve_metrics(scores, labels, queries, draws))
        | {"coverage": float(np.isfinite(scores).mean())}
        | _curves(scores, labels)
        for name, scores in outcome.scores.items()
    }
    counts = {"positives": int(labels.sum()), "negatives": int((~labels).sum())}
    return (
        outcome.facts
        | counts
        | {"models": models, "themes": _themes(graph, outcome), "umap": _umap(graph, outcome, seed)}
    )


def _curves(scores: Floats, labels: Bools) -> dict[str, list[float]]:
    """A pair with no score comes last."""
    scores = np.nan_to_num(scores.astype(np.float64), nan=-1e30)
    curves = (*roc_curve(labels, scores)[:2], *precision_recall_curve(labels, scores, drop_intermediate=True)[:2])
    return {
        name: own.round(4).tolist() for name, own in zip(("fpr", "tpr", "precision", "recall"), curves, strict=True)
    }


def _themes(graph: Graph, outcome: Outcome) -> dict[str, Any]:
    """Each relation's vector beside the others, and how well it would find the indications in the target's place."""
    schema, split = graph.schema, outcome.split
    used = np.unique(split.edges[0].metaedges).tolist()
    vectors = outcome.part.arrays["relations"][used].astype(np.float64)
    if len(used) > 1:  # All start from one vector, which would make every cosine nearly 1.
        vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    precisions = []
    for number in used:
        scores = edge_scores(outcome.part, Edges.between(graph.catalog, split.pairs, number))
        precision, recall, _ = precision_recall_curve(split.labels, scores)
        precisions.append([float(precision[recall >= level].max()) for level in RECALLS])
    edges = [schema.metaedges[number] for number in used]
    return {
        "names": [f"{own.relation} ({schema.kinds[own.source].name}–{schema.kinds[own.target].name})" for own in edges],
        "cosines": (vectors @ vectors.T).round(4).tolist(),
        "linkage": hierarchy.linkage(vectors, "average", "cosine", optimal_ordering=True).tolist()
        if len(used) > 1
        else [],
        "recalls": RECALLS,
        "precisions": precisions,
    }


def _umap(graph: Graph, outcome: Outcome, seed: int) -> dict[str, Any]:
    """The test pairs' products, drug times disease, and the target relation's vector, by cosine in two dimensions."""
    from umap import UMAP

    arrays, target = outcome.part.arrays, graph.schema.targets[0] >> 1
    shown = np.sort(np.random.default_rng(seed).permutation(len(outcome.split.pairs))[:MOST_POINTS])
    edges, labels = Edges.between(graph.catalog, outcome.split.pairs[shown], target), outcome.split.labels[shown]
    vectors = np.vstack([arrays["nodes"][edges.sources] * arrays["nodes"][edges.targets], arrays["relations"][target]])
    with warnings.catch_warnings(action="ignore"):
        reducer = UMAP(n_neighbors=min(15, len(vectors) - 1), metric="cosine", random_state=seed)
        points = reducer.fit_transform(vectors).astype(np.float64).round(3)
    return {
        "positives": points[:-1][labels].tolist(),
        "negatives": points[:-1][~labels].tolist(),
        "treatment": points[-1].tolist(),
    }
