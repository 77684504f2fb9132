"""The whole suite in one process: the services' own objects, wired together with no servers."""

import asyncio
from collections.abc import AsyncGenerator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import Unpack

from consilience.answers import Candidate, Explanation, Header, Match, Side
from consilience.arrays import Ints
from consilience.backend import Backend, Explained, Scored
from consilience.bundle.reader import Bundle
from consilience.metapaths.filters import PathFilter
from consilience.methods import Runtime
from consilience.ranking import Ranker
from consilience.requests import (
    ExplainOptions,
    ExplainSettings,
    RankOptions,
    RankSettings,
    choice,
    chunks,
    require_candidates,
)
from consilience.source import Source
from consilience_ensemble.ensemble import Ensemble
from consilience_workbench.registry import methods_of


class LocalBundle(Source):
    """Answers as `consilience.client.Client` does, from a bundle on disk. A backend is loaded when first asked."""

    def __init__(self, folder: Path | str, runtime: Runtime | None = None) -> None:
        self.bundle = Bundle(Path(folder))
        self._context = self.bundle.context(runtime or Runtime())
        self._backends: dict[str, Backend] = {}
        self._ensemble = Ensemble(self.bundle, {entry.backend: self for entry in self.bundle.manifest.methods.values()})
        self.fusion = self._ensemble.fusion

    def stream(self, side: Side, name: str, **options: Unpack[RankOptions]) -> Iterator[Header | Candidate]:
        return self.stream_batch(side, [name], **options)

    def stream_batch(
        self, side: Side, names: Iterable[str], **options: Unpack[RankOptions]
    ) -> Iterator[Header | Candidate]:
        require_candidates(options)
        for chunk in chunks([names] if isinstance(names, str) else names):
            yield from _pulled(self._ensemble.rank(choice("side", side, Side), chunk, RankSettings(**options)))

    def search(self, text: str, side: Side | None = None, top: int = 10) -> tuple[Match, ...]:
        return self.bundle.catalog.search(text, side and choice("side", side, Side), top)

    def explain_pairs(
        self, pairs: Iterable[tuple[str, str]], **options: Unpack[ExplainOptions]
    ) -> Iterator[Explanation]:
        for chunk in chunks(pairs):
            yield from _pulled(self._ensemble.explain(chunk, ExplainSettings(**options)))

    def rankers(self, methods: Iterable[str]) -> dict[str, Ranker]:
        """Those of the methods that were fitted."""
        return {name: self._backend(name).rankers[name] for name in methods if name in self._backend(name).rankers}

    def close(self) -> None:
        self._context.close()

    async def scores(self, methods: Sequence[str], side: Side, query: int) -> list[Scored]:
        return [self._backend(method).score(method, side, query) for method in methods]

    async def paths(
        self, methods: Sequence[str], side: Side, query: int, candidates: Ints, wanted: PathFilter
    ) -> list[Explained]:
        return [self._backend(method).explain(method, side, query, candidates, wanted) for method in methods]

    def _backend(self, method: str) -> Backend:
        name = self.bundle.manifest.methods[method].backend
        if name not in self._backends:
            self._backends[name] = Backend(self.bundle, methods_of(name), self._context)
        return self._backends[name]


def _pulled[T](items: AsyncGenerator[T]) -> Iterator[T]:
    """Runs in a thread of its own, because the caller's may already run an event loop, as a notebook's does."""

    async def step() -> T | None:
        return await anext(items, None)

    loop = asyncio.new_event_loop()
    with closing(loop), ThreadPoolExecutor(1) as thread:
        try:
            while (item := thread.submit(loop.run_until_complete, step()).result()) is not None:
                yield item
        finally:
            with suppress(RuntimeError):  # No thread can start once Python is shutting down.
                thread.submit(loop.run_until_complete, items.aclose()).result()
