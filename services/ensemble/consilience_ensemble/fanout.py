"""Asking all backends at once."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Protocol

from consilience.answers import MethodStatus, Side, State, describe_statuses
from consilience.arrays import Ints
from consilience.backend import Explained, Scored
from consilience.bundle.manifest import MethodEntry
from consilience.errors import ConsilienceError, UnavailableError
from consilience.metapaths.filters import PathFilter


class BackendLink(Protocol):
    """The way to one backend. A `ConsilienceError` means that none of its methods answered."""

    async def scores(self, methods: Sequence[str], side: Side, query: int) -> list[Scored]: ...

    async def paths(
        self, methods: Sequence[str], side: Side, query: int, candidates: Ints, wanted: PathFilter
    ) -> list[Explained]: ...


class FanOut:
    """Replies come in the order of the methods, whoever answers first."""

    def __init__(self, entries: Mapping[str, MethodEntry], backends: Mapping[str, BackendLink]) -> None:
        self._entries, self._backends = entries, backends

    async def scores(self, methods: Sequence[str], side: Side, query: int) -> list[Scored]:
        return await self._ask(methods, Scored, lambda link, own: link.scores(own, side, query))

    async def paths(
        self, methods: Sequence[str], side: Side, query: int, candidates: Ints, wanted: PathFilter
    ) -> list[Explained]:
        return await self._ask(methods, Explained, lambda link, own: link.paths(own, side, query, candidates, wanted))

    async def _ask[Reply: (Scored, Explained)](
        self,
        methods: Sequence[str],
        reply: type[Reply],
        ask: Callable[[BackendLink, list[str]], Awaitable[list[Reply]]],
    ) -> list[Reply]:
        by_backend: dict[str, list[str]] = {}
        for method in methods:
            by_backend.setdefault(self._entries[method].backend, []).append(method)

        async def call(backend: str, own: list[str]) -> list[Reply]:
            try:
                return await ask(self._backends[backend], own)
            except ConsilienceError as error:
                return [reply(MethodStatus(method, State.FAILED, str(error))) for method in own]

        answered = await asyncio.gather(*(call(backend, own) for backend, own in by_backend.items()))
        by_method = {own.status.method: own for replies in answered for own in replies}
        return [by_method[method] for method in methods]


def failures(replies: Iterable[Scored | Explained]) -> list[MethodStatus]:
    return [reply.status for reply in replies if reply.status.state is State.FAILED]


def unavailable(failed: Sequence[MethodStatus]) -> UnavailableError:
    return UnavailableError(f"no answer from {describe_statuses(failed)}")
