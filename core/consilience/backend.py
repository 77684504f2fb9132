"""A backend without its transport: any list of rankers, each reported as ranked, abstained or failed."""

import logging
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from consilience.answers import MethodStatus, Side, State
from consilience.arrays import Bools, Floats, Ints
from consilience.bundle.reader import Bundle
from consilience.errors import BundleError, user_message
from consilience.lru import Lru
from consilience.metapaths.filters import PathFilter
from consilience.metapaths.trails import Trail
from consilience.methods import Context, Method
from consilience.patience import checkpoint
from consilience.ranking import DeviceRanker, Explainer, Ranker

log = logging.getLogger(__name__)


PATH_BYTES = 1000


class Cut(NamedTuple):
    """Only a list's top is wanted."""

    top: int
    include_known: bool


@dataclass(frozen=True)
class Scored:
    status: MethodStatus
    scores: Floats | None = None
    """One per candidate, where the method ranked."""


@dataclass(frozen=True)
class Explained:
    status: MethodStatus
    paths: Sequence[Sequence[Trail]] = ()
    """One list per candidate, where the method answered."""


class Backend:
    def __init__(self, bundle: Bundle, methods: Iterable[Method[Any]], context: Context) -> None:
        """Load those of `methods` that the bundle was trained with."""
        self.catalog = bundle.catalog
        self.digest = bundle.digest
        self._entries = bundle.manifest.methods
        self._recent = Lru[Hashable, list[list[Trail]]](
            context.runtime.cache_bytes, lambda lists: PATH_BYTES * (len(lists) + sum(map(len, lists)))
        )
        own = {method.name: method for method in methods}
        self.methods = [name for name, entry in self._entries.items() if entry.family in own]
        self.rankers: dict[str, Ranker] = {
            name: own[self._entries[name].family].load(context, bundle.part(name))
            for name in self.methods
            if not self._entries[name].abstention
        }
        self._explainers = {name: own for name, own in self.rankers.items() if isinstance(own, Explainer)}
        self.on_device = any(isinstance(own, DeviceRanker) for own in self.rankers.values())

    def require_digest(self, digest: str) -> None:
        if digest and digest != self.digest:
            raise BundleError(f"this backend serves bundle {self.digest[:12]}, not {digest[:12]}")

    def score(self, method: str, side: Side, query: int) -> Scored:
        return self.score_many(method, side, np.array([query]))[0]

    def score_many(self, method: str, side: Side, queries: Ints, cut: Cut | None = None) -> list[Scored]:
        def scores(ranker: Ranker) -> tuple[Floats, Bools]:
            """With which queries reach any candidate. A list that is cut to nothing may reach known indications."""
            hidden = self.catalog.known(side, queries) & (not cut.include_known) if cut else np.array(False)
            if cut and isinstance(ranker, DeviceRanker):
                table = ranker.best(side, queries, cut.top, hidden)
                if not np.isnan(table).all(axis=1).any():
                    return table, np.ones(len(queries), bool)
            table = ranker.score(side, queries)
            return np.where(hidden, np.nan, table) if cut else table, np.asarray(~np.isnan(table).all(axis=1))

        status, found = self._ask(method, scores)
        if found is None:
            return [Scored(status)] * len(queries)
        abstained = Scored(MethodStatus(method, State.ABSTAINED, self.rankers[method].abstention(side)))
        return [Scored(status, row) if reaches else abstained for row, reaches in zip(*found, strict=True)]

    def explain(self, method: str, side: Side, query: int, candidates: Ints, wanted: PathFilter) -> Explained:
        def paths(_: Ranker) -> list[list[Trail]]:
            if not (explainer := self._explainers.get(method)):
                return [[] for _ in candidates]
            key = (method, side, query, candidates.tobytes(), wanted)
            if (found := self._recent.get(key)) is None:
                found = explainer.explain(side, query, candidates, wanted)
                # A long list of nodes would make the key larger than the paths.
                if not wanted.through and not wanted.avoid:
                    self._recent.put(key, found)
            return found

        status, found = self._ask(method, paths)
        return Explained(status, found or ())

    def warm_up(self) -> None:
        """Answer once, so that no caller waits for kernels to compile or workers to start."""
        known = self.catalog.indications
        self.catalog.warm_up()
        for method in self.methods:
            for side in Side:
                self.explain(method, side, int(known.on(side)[0]), known.on(side.other)[:1], PathFilter(3))
                self.score(method, side, int(known.on(side)[0]))

    def _ask[T](self, method: str, ask: Callable[[Ranker], T]) -> tuple[MethodStatus, T | None]:
        if reason := self._entries[method].abstention:
            return MethodStatus(method, State.ABSTAINED, reason), None
        checkpoint()
        try:
            return MethodStatus(method, State.RANKED), ask(self.rankers[method])
        except Exception as error:
            log.exception("%s failed", method)
            return MethodStatus(method, State.FAILED, user_message(error)), None
