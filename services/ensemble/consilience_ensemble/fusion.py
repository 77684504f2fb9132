"""From the methods' scores to one list. Fusion knows the training indications, and never the answer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from consilience.answers import Policy, Side
from consilience.arrays import Bools, Floats, Ints
from consilience.bundle.manifest import MethodEntry
from consilience.errors import InvalidInputError
from consilience.graph.catalog import Catalog
from consilience.methods import Part
from consilience.ranks import ranks, ranks_at
from consilience.requests import RankSettings, choose_methods
from consilience_ensemble.stack import Stack
from consilience_ensemble.votes import Lists


class Fusion:
    def __init__(self, catalog: Catalog, entries: Mapping[str, MethodEntry], stack: Part) -> None:
        self._catalog, self._entries, self._stack = catalog, entries, Stack(stack)
        self.held_out_fraction = self._stack.held_out_fraction

    def methods(self, settings: RankSettings) -> list[str]:
        """The methods that a request asks for."""
        methods = choose_methods(settings.methods, list(self._entries))
        if settings.mechanism_only and not (methods := [own for own in methods if self._entries[own].mechanistic]):
            raise InvalidInputError(
                "mechanism_only needs the method `mechanism`, which was not trained or not asked for"
            )
        if unasked := sorted(set(settings.weights) - set(methods)):
            raise InvalidInputError(f"weights: {unasked[0][:80]!r} is not one of {', '.join(methods)}")
        if not any(self._weights(settings, methods).get(method, 1) for method in methods):
            raise InvalidInputError("weights: at least one must be above 0")
        fitted = [method for method in methods if not self._entries[method].abstention]
        if settings.policy is Policy.LEARNED and fitted and not self.can_learn(fitted):
            raise InvalidInputError(f"policy: {fitted[0]} was imported, so it votes only in a union or an intersection")
        return methods

    def _weights(self, settings: RankSettings, methods: list[str]) -> dict[str, float]:
        """Those that may differ from 1. A mechanistic method is too weak for an equal vote, unless it is asked for."""
        mechanistic = [method for method in methods if self._entries[method].mechanistic]
        asked = settings.methods or mechanistic == methods
        return dict.fromkeys(() if asked else mechanistic, 0.0) | dict(settings.weights)

    def can_learn(self, methods: Iterable[str]) -> bool:
        return bool(set(methods) & set(self._stack.methods))

    def fuse(
        self,
        side: Side,
        queries: Ints,
        scores: Mapping[str, Floats],
        settings: RankSettings,
        barred: Bools | bool = False,
    ) -> Fused:
        """`scores` has queries by candidates for each method that answered, all NaN where it abstained.

        `barred` candidates are taken out before ranks are given, as the known indications are.
        """
        known, weights = self._catalog.known(side, queries), self._weights(settings, list(scores))
        hidden = known & (not settings.include_known) | barred
        handicaps = settings.discount and settings.discount * np.log1p(self._catalog.answers[side.other].degrees())
        return Fused(self._stack, side, queries, scores, known, hidden, handicaps, settings, weights)


class Details(NamedTuple):
    """Queries by candidates."""

    rank: Floats
    score: Floats
    reliability: Floats
    mean_rank: Floats
    """Under the learned policy, the union's. A candidate in no method's top k then has the penalty."""
    known: Bools
    method_ranks: dict[str, Floats]
    voting: dict[str, Bools]
    """By query: whether the method lists any candidate."""


@dataclass(frozen=True)
class Fused:
    """Queries by candidates. NaN marks a candidate that is not on the list."""

    stack: Stack
    side: Side
    queries: Ints
    scores: Mapping[str, Floats]
    known: Bools
    hidden: Bools
    handicaps: Floats | float
    settings: RankSettings
    weights: Mapping[str, float]

    @cached_property
    def score(self) -> Floats:
        if self.settings.policy is Policy.LEARNED:
            return np.where(self.hidden, np.nan, self._logits - self.handicaps)
        return 1 / self._mean_rank(self._all_lists)

    def details(self, places: Ints | None = None) -> Details:
        """Of all candidates, or only of some."""
        lists, at = (self._all_lists, slice(None)) if places is None else (self._lists(places), places)
        return Details(
            rank=ranks(self.score) if places is None else ranks_at(self.score, places),
            score=self.score[:, at],
            reliability=self.reliability(at),
            mean_rank=self._mean_rank(lists),
            known=self.known[:, at],
            method_ranks=dict(zip(self.scores, lists.ranks, strict=True)),
            voting=dict(zip(self.scores, lists.voting, strict=True)),
        )

    def reliability(self, at: Ints | slice = slice(None)) -> Floats:
        """From the learned score under every policy. A known indication has none."""
        return self.stack.reliability(self.scores, np.where(self.known[:, at], np.nan, self._logits[:, at]))

    def _mean_rank(self, lists: Lists) -> Floats:
        means = lists.mean_ranks(self.settings, np.array([self.weights.get(method, 1.0) for method in self.scores]))
        return np.nan_to_num(means, nan=self.settings.absent_rank) if self.settings.policy is Policy.LEARNED else means

    def _lists(self, places: Ints | None) -> Lists:
        scores = np.array(list(self.scores.values())).reshape(len(self.scores), *self.known.shape)
        return Lists.of(scores, self.hidden, places)

    @cached_property
    def _all_lists(self) -> Lists:
        return self._lists(None)

    @cached_property
    def _logits(self) -> Floats:
        drugs = self.queries[:, None] if self.side is Side.DRUG else slice(None)
        return np.broadcast_to(self.stack.logits(self.scores, drugs), self.known.shape)
