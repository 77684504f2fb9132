"""A backend without its transport: any list of rankers, each reported as ranked, abstained or failed."""

import logging
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from consilience.answers import MethodStatus, Path, Side, State
from consilience.arrays import Floats, Ints
from consilience.bundle.reader import Bundle
from consilience.errors import BundleError, user_message
from consilience.lru import Lru
from consilience.metapaths.filters import PathFilter
from consilience.methods import Context, Method
from consilience.ranking import Explainer, Ranker

log = logging.getLogger(__name__)

T = TypeVar("T")

PATH_BYTES = 2000


@dataclass(frozen=True)
class Scored:
    status: MethodStatus
    scores: Floats | None = None
    """One per candidate, where the method ranked."""


@dataclass(frozen=True)
class Explained:
    status: MethodStatus
    paths: Sequence[Sequence[Path]] = ()
    """One list per candidate, where the method answered."""


class Backend:
    def __init__(self, bundle: Bundle, methods: Iterable[Method[Any]], context: Context) -> None:
        """Load those of `methods` that the bundle was trained with."""
        self.catalog = bundle.catalog
        self.digest = bundle.digest
        self._entries = bundle.manifest.methods
        self._recent = Lru[Hashable, list[list[Path]]](
            context.runtime.cache_bytes, lambda lists: PATH_BYTES * (len(lists) + sum(map(len, lists)))
        )
        own = {method.name: method for method in methods}
        self.methods = [name for name, entry in self._entries.items() if entry.family in own]
        self.rankers: dict[str, Ranker] = {
            name: own[self._entries[name].family].load(context, bundle.part(name))
            for name in self.methods
            if not self._entries[name].abstention
        }

    def require_digest(self, digest: str) -> None:
        if digest and digest != self.digest:
            raise BundleError(f"this backend serves bundle {self.digest[:12]}, not {digest[:12]}")

    def score(self, method: str, side: Side, query: int) -> Scored:
        status, scores = self._ask(method, lambda ranker: ranker.score(side, np.array([query]))[0])
        if scores is not None and np.isnan(scores).all():
            return Scored(MethodStatus(method, State.ABSTAINED, self.rankers[method].abstention(side)))
        return Scored(status, scores)

    def explain(self, method: str, side: Side, query: int, candidates: Ints, wanted: PathFilter) -> Explained:
        def paths(ranker: Ranker) -> list[list[Path]]:
            if not isinstance(ranker, Explainer):
                return [[] for _ in candidates]
            key = (method, side, query, candidates.tobytes(), wanted)
            if (found := self._recent.get(key)) is None:
                found = ranker.explain(side, query, candidates, wanted)
                # A long list of nodes would make the key larger than the paths.
                if not wanted.through and not wanted.avoid:
                    self._recent.put(key, found)
            return found

        status, found = self._ask(method, paths)
        return Explained(status, found or ())

    def warm_up(self) -> None:
        """Answer once, so that no caller waits for kernels to compile or workers to start."""
        known = self.catalog.indications
        for method in self.methods:
            for side in Side:
                self.explain(method, side, int(known.on(side)[0]), known.on(side.other)[:1], PathFilter(1))
                self.score(method, side, int(known.on(side)[0]))

    def _ask(self, method: str, ask: Callable[[Ranker], T]) -> tuple[MethodStatus, T | None]:
        if reason := self._entries[method].abstention:
            return MethodStatus(method, State.ABSTAINED, reason), None
        try:
            return MethodStatus(method, State.RANKED), ask(self.rankers[method])
        except Exception as error:
            log.exception("%s failed", method)
            return MethodStatus(method, State.FAILED, user_message(error)), None
