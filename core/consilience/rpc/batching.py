"""Answering concurrent requests together. Nobody waits for a batch to fill: it is what came while the last one ran."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence

from prometheus_client import Histogram

from consilience.patience import Caller, caller
from consilience.rpc.admission import QUEUED

MOST_QUERIES = 64

BATCH_SIZE = Histogram("consilience_batch_size", "Queries scored together.", buckets=(1, 2, 4, 8, 16, 32, MOST_QUERIES))


class Batcher[K: Hashable, T]:
    """Queries with the same key go together, and the key that has waited longest goes first."""

    def __init__(self, answer: Callable[[K, list[int]], Awaitable[Sequence[T]]]) -> None:
        self._answer = answer
        self._waiting: dict[K, list[tuple[int, asyncio.Future[T]]]] = {}
        self._runner: asyncio.Task[None] | None = None

    async def ask(self, key: K, query: int) -> T:
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(key, []).append((query, future))
        if not self._runner or self._runner.done():
            self._runner = asyncio.create_task(self._run())
        QUEUED.inc()
        return await future

    async def _run(self) -> None:
        caller.set(Caller())  # A batch outlives the request that happened to start it.
        while self._waiting:
            key = next(iter(self._waiting))
            waiting = self._waiting.pop(key)
            if rest := waiting[MOST_QUERIES:]:
                self._waiting[key] = rest
            QUEUED.dec(len(waiting) - len(rest))
            if batch := [(query, future) for query, future in waiting[:MOST_QUERIES] if not future.done()]:
                await self._settle(key, batch)

    async def _settle(self, key: K, batch: list[tuple[int, asyncio.Future[T]]]) -> None:
        BATCH_SIZE.observe(len(batch))
        try:
            for (_, future), result in zip(batch, await self._answer(key, [own for own, _ in batch]), strict=True):
                if not future.done():
                    future.set_result(result)
        except Exception as error:
            for future in (future for _, future in batch if not future.done()):
                future.set_exception(error)
