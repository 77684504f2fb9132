"""The paper's evaluation: how well UKGE tells hidden gold indications from as many random pairs."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from consilience.arrays import Bools, Floats
from consilience.errors import NotApplicableError
from consilience.graph.edges import Edges, keep_edges
from consilience.graph.graph import Graph
from consilience.graph.pairs import Pairs
from consilience.methods import Part, Runtime, Training
from consilience.progress import Progress, labelled
from consilience_kge.ukge import UkgeSettings, edge_scores, squared_error
from consilience_kge.uncertain import Fitted, fit_until_stale

GOLD_SHARES = (0.6, 0.2, 0.2)
OTHER_SHARES = (0.9, 0.05, 0.05)
TRAIN, VALIDATION, TEST = range(3)
RATE_FACTORS = (0.5, 1, 2)
LEAST_GOLD = 25

FULL, ONE_THEME, NO_GENES, SUPPORT = "full model", "no other drug-disease themes", "no genes", "treatment support alone"


class Split(NamedTuple):
    edges: tuple[Edges, ...]
    """For training, validation and test."""
    pairs: Pairs
    """The test's gold indications, then as many random pairs. No training or validation edge joins any of them."""
    labels: Bools


@dataclass(frozen=True)
class Outcome:
    split: Split
    settings: UkgeSettings
    """With the learning rate that validation chose."""
    part: Part
    scores: dict[str, Floats]
    """Of the split's pairs, by the full model and each submodel. NaN where one cannot score a pair."""
    facts: dict[str, Any]


def split_graph(graph: Graph, gold: Pairs, seed: int) -> Split:
    """Random pairs join a drug and a disease of the gold indications, and are no known indication."""
    if len(gold) < LEAST_GOLD:
        raise NotApplicableError(f"it needs {LEAST_GOLD} gold indications in the graph, and there are {len(gold)}")
    random, edges, catalog = np.random.default_rng(seed), Edges.of(graph), graph.catalog
    gold_part = _parts(len(gold), GOLD_SHARES, random)
    positives, drugs, diseases = gold[gold_part == TEST], np.unique(gold.drugs), np.unique(gold.diseases)
    cells = len(drugs) * len(diseases)
    drawn = random.choice(cells, min(cells, len(positives) + len(catalog.indications)), replace=False)
    others = Pairs(drugs[drawn // len(diseases)], diseases[drawn % len(diseases)])
    negatives = others.without(catalog.indications)[: len(positives)]
    if not len(negatives):
        raise NotApplicableError("every pairing of the gold drugs and diseases is a known indication")

    listed = [*(gold[gold_part == own] for own in (TRAIN, VALIDATION)), Pairs.joined(positives, negatives)]
    part = np.full(len(edges), -1)
    for number, pairs in enumerate(listed):
        part[edges.joins(catalog, pairs)] = number
    part[part < 0] = _parts(int((part < 0).sum()), OTHER_SHARES, random)
    return Split(
        tuple(edges[part == own] for own in range(3)), listed[TEST], np.arange(len(listed[TEST])) < len(positives)
    )


def _parts(count: int, shares: tuple[float, ...], random: np.random.Generator) -> np.ndarray[Any, Any]:
    return np.searchsorted(np.round(np.cumsum(shares) * count), random.permutation(count), side="right")


def evaluate(
    graph: Graph, gold: Pairs, settings: UkgeSettings, runtime: Runtime, seed: int, progress: Progress
) -> Outcome:
    split, schema, catalog = split_graph(graph, gold, seed), graph.schema, graph.catalog
    train, validation, test = split.edges

    def fit(name: str, edges: Edges, settings: UkgeSettings) -> tuple[Fitted, Floats]:
        own = keep_edges(graph, edges)
        seen = np.isin(validation.metaedges, edges.metaedges) & (
            own.degrees[[validation.sources, validation.targets]] > 0
        ).all(0)
        fitted = fit_until_stale(
            Training(own, runtime, seed, labelled(progress, name)), own, validation[seen], settings
        )
        asked = [Edges.between(catalog, split.pairs, step >> 1) for step in schema.targets]
        linked = (own.degrees[[asked[0].sources, asked[0].targets]] > 0).all(0)
        return fitted, np.where(linked, np.max([edge_scores(fitted.part, own) for own in asked], axis=0), np.nan)

    rates = [settings.learning_rate * factor for factor in RATE_FACTORS]
    tried = {rate: fit(f"learning rate {rate:g}", train, replace(settings, learning_rate=rate)) for rate in rates}
    settings = replace(settings, learning_rate=min(rates, key=lambda rate: min(tried[rate][0].errors)))
    full, scores = tried[settings.learning_rate][0], {FULL: tried[settings.learning_rate][1]}

    direct, target = (
        np.isin(train.metaedges, [step >> 1 for step in own]) for own in (schema.direct_steps, schema.targets)
    )
    bipartite = train[direct][train[direct].largest_component(len(catalog.nodes))[train[direct].sources]]
    for name, edges in ((ONE_THEME, train[target | ~direct]), (NO_GENES, bipartite)):
        try:
            scores[name] = fit(name, edges, settings)[1]
        except NotApplicableError:
            scores[name] = np.full(len(split.pairs), np.nan)
    scores[SUPPORT] = _stated_support(graph, split.pairs)
    facts = {
        "gold": len(gold),
        "edges": dict(zip(("train", "validation", "test"), map(len, split.edges), strict=True)),
        "learning_rates": [
            {"rate": rate, "validation_error": min(own.errors), "rounds": len(own.errors)}
            for rate, (own, _) in tried.items()
        ],
        "learning_rate": settings.learning_rate,
        "test_mse": squared_error(full.part, test) if len(test) else None,
    }
    return Outcome(split, settings, full.part, scores, facts)


def _stated_support(graph: Graph, pairs: Pairs) -> Floats:
    """What the whole graph says of each pair: this submodel reads the very edges that are hidden from the others."""
    stated: dict[tuple[int, int], float] = {}
    for step in graph.schema.targets:
        own = graph.direct_pairs(step)
        for pair, support in zip(own, graph.confidences(step).tolist(), strict=True):
            stated[pair] = max(stated.get(pair, 0), support)
    return np.array([stated.get(pair, 0.0) for pair in pairs])
