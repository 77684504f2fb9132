"""The boosted metapath rankers: one on everything that the graph offers, and one on mechanism paths alone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import sparse

from consilience.answers import Path, PathKind, Side
from consilience.arrays import Array, Floats, Ints, as_shares, batches
from consilience.examples import Examples, thin
from consilience.graph.pairs import Fold, Pairs
from consilience.metapaths.filters import PathFilter
from consilience.metapaths.instances import PathFinder, Terms
from consilience.metapaths.listing import Metapath, list_metapaths, path_kind
from consilience.metapaths.targets import TargetFinder
from consilience.metapaths.weights import Damped
from consilience.methods import FOLDS, Context, Method, Part, Settings, Training, setting
from consilience.progress import tracked
from consilience.requests import MAX_LENGTH, Preset
from consilience_rephetio.analogies import Analogies
from consilience_rephetio.analogy_fit import fit_analogies
from consilience_rephetio.blend import BlendSettings, blend_logits, feature_merits, fit_blend
from consilience_rephetio.cold import COLD, cold_features, fit_cold
from consilience_rephetio.features import cross_fitted
from consilience_rephetio.likeness import name_profiles
from consilience_rephetio.sampling import sample_pairs
from consilience_rephetio.selection import select_metapaths
from consilience_rephetio.tables import DwpcTables

DAMPINGS = (0.4, 0.8)
ANALOGY = "analogy_"
BLOCK_CELLS = 1 << 22


@dataclass(frozen=True)
class MetapathSettings(Settings):
    max_length: int = setting(MAX_LENGTH, 2, MAX_LENGTH)
    metapaths: int = setting(100, 1, 50_000)
    """How many pass the selection."""
    negatives: int = setting(50, 1, 100_000)
    """Other pairs for each indication."""


@dataclass(frozen=True)
class MechanismSettings(BlendSettings, MetapathSettings):
    pass


@dataclass(frozen=True)
class BoostedSettings(BlendSettings, MetapathSettings):
    names: bool = True
    """Whether the spelling of names counts towards the likeness of drugs, and of diseases."""
    folds: int = setting(2 * FOLDS, 2, 100)
    """For cross-fitting. With more, the graphs that examples are counted on are nearer to the whole one."""


def fit_boosted(training: Training, settings: BoostedSettings) -> Part:
    key = ("boosted", settings.max_length, settings.metapaths, settings.negatives, settings.names, settings.folds)
    metapaths, examples = training.once(key, partial(_boosted_examples, settings))
    analogies = _analogy_arrays(training, settings.names)
    described, examples = Analogies(training.graph, analogies), training.seen(examples)
    arrays = fit_blend(examples, settings, described.signed, training.seed)
    seen = cold_features(training.graph.schema, metapaths, len(DAMPINGS), described)
    arrays |= fit_cold(examples, seen, settings, described.signed, training.seed)
    return _part(arrays | {ANALOGY + name: array for name, array in analogies.items()}, metapaths)


def fit_mechanism(training: Training, settings: MechanismSettings) -> Part:
    key = ("mechanism", settings.max_length, settings.metapaths, settings.negatives)
    metapaths, examples = training.once(key, partial(_mechanism_examples, settings))
    return _part(fit_blend(training.seen(examples), settings, 0, training.seed), metapaths)


def _part(arrays: dict[str, Array], metapaths: list[Metapath]) -> Part:
    return Part(arrays, {"metapaths": metapaths, "dampings": DAMPINGS})


def _analogy_arrays(training: Training, names: bool) -> dict[str, Array]:
    def profiles(whole: Training) -> dict[Side, sparse.csr_array]:
        return {side: name_profiles(whole.catalog.axis(side)) * names for side in Side}

    return fit_analogies(training.graph, training.once(("names", names), profiles))


def _boosted_examples(settings: BoostedSettings, training: Training) -> tuple[list[Metapath], Examples]:
    """Each fold's pairs are described on the graph without them. Other pairs that look likely are drawn more often."""
    catalog, random = training.catalog, np.random.default_rng(training.seed)
    listed = list_metapaths(catalog.schema, settings.max_length)
    metapaths = select_metapaths(training, listed, DAMPINGS[0], settings.metapaths)
    folds = [Fold(index, settings.folds, training.seed) for index in range(settings.folds)]
    share = settings.negatives * len(catalog.indications) / (len(catalog.drugs) * len(catalog.diseases))
    parts = []
    for fold in tracked(folds, "comparing drugs and diseases", len(folds), training.progress):
        masked = training.without(fold)
        analogies = Analogies(masked.graph, _analogy_arrays(masked, settings.names))
        for drugs in batches(np.arange(len(catalog.drugs)), max(1, BLOCK_CELLS // len(catalog.diseases))):
            pairs = Pairs.grid(Side.DRUG, drugs, len(catalog.diseases))
            own = np.flatnonzero(fold.contains(pairs.drugs, pairs.diseases))
            labels = catalog.known(Side.DRUG, drugs).ravel()[own]
            kept, counts = thin(labels, analogies.rough(drugs).ravel()[own], share, random)
            parts.append(Examples(pairs[own[kept]], labels[kept], counts, analogies.of(pairs[own[kept]])))
    examples = Examples.joined(*parts)
    paths = [cross_fitted(training, examples.pairs, metapaths, damping, folds) for damping in DAMPINGS]
    return metapaths, replace(examples, features=np.concatenate([*paths, examples.features], axis=1))


def _mechanism_examples(settings: MechanismSettings, training: Training) -> tuple[list[Metapath], Examples]:
    schema = training.graph.schema
    listed = [
        own for own in list_metapaths(schema, settings.max_length) if path_kind(schema, own) is PathKind.MECHANISM
    ]
    metapaths = select_metapaths(training, listed, DAMPINGS[0], settings.metapaths)
    pairs, labels = sample_pairs(training.catalog, settings.negatives, training.seed)
    paths = [cross_fitted(training, pairs, metapaths, damping) for damping in DAMPINGS]
    return metapaths, Examples(pairs, labels, np.ones(len(pairs)), np.concatenate(paths, axis=1))


class BoostedRanker:
    """With analogies it scores every pair of linked nodes; without, those that one of its metapaths joins."""

    def __init__(self, name: str, context: Context, part: Part) -> None:
        self._name = name
        self._arrays = part.arrays
        self._metapaths = [tuple(metapath) for metapath in part.facts["metapaths"]]
        self._tables = DwpcTables(context, self._metapaths, part.facts["dampings"])
        self._finder = PathFinder(context.graph, Damped())
        self._linked = context.graph.linked
        analogies, self._cold = (
            {key.removeprefix(prefix): own for key, own in part.arrays.items() if key.startswith(prefix)}
            for prefix in (ANALOGY, COLD)
        )
        self._untreated = context.catalog.answers[Side.DISEASE].degrees() == 0
        self._analogies = Analogies(context.graph, analogies) if analogies else None
        self._targets = None if analogies else TargetFinder(context.graph)
        self._damping = part.facts["dampings"][0]

    def abstention(self, side: Side) -> str:
        return f"this {side} has no edge in the graph" if self._analogies else f"no mechanism path leaves this {side}"

    def score(self, side: Side, queries: Ints) -> Floats:
        return np.concatenate([self._score(side, block, table) for block, table in self._tables.blocks(side, queries)])

    def explain(self, side: Side, query: int, candidates: Ints, wanted: PathFilter) -> list[list[Path]]:
        """A share is of what paths and analogies add to the logistic model. The trees cannot be divided so."""
        features = counts = self._tables.of(side, query)[:, candidates].T
        pairs = Pairs(*side.pair(np.full(len(candidates), query), candidates))
        if self._analogies:
            analogies = self._analogies.of(pairs)
            features = np.concatenate([counts, analogies[:, : -self._analogies.signed].clip(0)], axis=1)
        shares = as_shares(self._apply(feature_merits, features, pairs.diseases))[:, : counts.shape[1]]
        shares = shares.reshape(len(candidates), -1, len(self._metapaths)).sum(axis=1)
        terms = Terms(self._name, self._metapaths, shares, counts[:, : len(self._metapaths)], self._damping)
        leads = self._targets.leads(side, query, candidates, wanted) if self._targets else None
        return self._finder.explain(terms, side, query, candidates, wanted, leads)

    def _score(self, side: Side, queries: Ints, table: Floats) -> Floats:
        pairs = Pairs.grid(side, queries, table.shape[2])
        features = table.transpose(0, 2, 1).reshape(len(pairs), -1)
        if self._analogies:
            reached = self._linked[Side.DRUG][pairs.drugs] & self._linked[Side.DISEASE][pairs.diseases]
            features = np.concatenate([features, self._analogies.of(pairs)], axis=1)
        else:
            reached = np.asarray(features.any(axis=1))
        scores = np.full(len(pairs), np.nan, np.float32)
        scores[reached] = self._apply(blend_logits, features[reached], pairs.diseases[reached])
        return scores.reshape(len(queries), -1)

    def _apply(self, use: Callable[[Mapping[str, Array], Floats], Floats], features: Floats, diseases: Ints) -> Floats:
        """Each row by the model for its disease."""
        if not self._cold or not (cold := self._untreated[diseases]).any():
            return use(self._arrays, features)
        rows = (
            use(self._arrays, features[~cold]),
            use(self._cold, features[cold] * self._cold["seen"][: features.shape[1]]),
        )
        return np.concatenate(rows)[np.argsort(np.argsort(cold, kind="stable"))]


_PRESETS: dict[Preset, dict[str, float]] = {
    Preset.QUICK: {"max_length": 3, "trees": 80, "learning_rate": 0.15},
    Preset.THOROUGH: {"negatives": 150},
}

BOOSTED = Method("boosted", BoostedSettings(), fit_boosted, partial(BoostedRanker, "boosted"), _PRESETS, explains=True)
MECHANISM = Method(
    "mechanism",
    MechanismSettings(trees=100, learning_rate=0.1),
    fit_mechanism,
    partial(BoostedRanker, "mechanism"),
    _PRESETS,
    explains=True,
    mechanistic=True,
)
