"""A bounded queue before the work. What cannot start in good time is refused, so that the rest finish in time."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from prometheus_client import Gauge

from consilience.errors import OverloadedError
from consilience.patience import Abandoned, caller

WAITING_SHARE = 1 / 3
"""A request waits for at most so much of its time."""
SAFETY = 3
"""Nor does it wait once it has less time left than so many typical requests take."""
SMOOTHING = 0.1

QUEUED = Gauge("consilience_requests_queued", "RPCs that wait for their turn.")


class Gate:
    def __init__(self, running: int, queue: int) -> None:
        self._turns, self._room, self._typical = asyncio.Semaphore(running), running + queue, 0.0

    @asynccontextmanager
    async def place(self) -> AsyncIterator[None]:
        """One of the bounded number of calls that the service holds, whether they wait, run or are being read."""
        if not self._room:
            raise OverloadedError("the service is overloaded: its queue is full; try again later")
        self._room -= 1
        try:
            yield
        finally:
            self._room += 1

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[Callable[[], None]]:
        """Leave to work. Calling what it gives hands the turn on early."""
        if self._turns.locked():
            remaining = caller.get().remaining()
            try:
                with QUEUED.track_inprogress():
                    async with asyncio.timeout(min(WAITING_SHARE * remaining, remaining - SAFETY * self._typical)):
                        await self._turns.acquire()
            except TimeoutError:
                raise OverloadedError(
                    "the service is overloaded: it could not answer in time; try again later"
                ) from None
        else:
            await self._turns.acquire()
        held = [time.monotonic()]

        def hand_on() -> None:
            if held:
                # One long batch must not make the service look slow.
                seconds = min(time.monotonic() - held.pop(), 2 * self._typical + 0.05)
                self._typical += SMOOTHING * (seconds - self._typical)
                self._turns.release()

        try:
            yield hand_on
        finally:
            hand_on()


async def in_thread[T](work: Callable[[], T]) -> T:
    """If the caller leaves, the thread is told so, and is waited for: until it ends, its turn is not free."""
    running = asyncio.ensure_future(asyncio.to_thread(_until_abandoned, work))
    try:
        [result] = await asyncio.shield(running)
    except asyncio.CancelledError:
        caller.get().gone = True
        with suppress(Exception):
            await running
        raise
    return result


def _until_abandoned[T](work: Callable[[], T]) -> list[T]:
    with suppress(Abandoned):
        return [work()]
    return []
