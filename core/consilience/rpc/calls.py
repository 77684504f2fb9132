"""What surrounds every RPC on a server: its caller's id and deadline, metrics, a log line, and errors as statuses."""

import asyncio
import logging
import re
import secrets
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import Any

import grpc
from prometheus_client import Counter, Gauge, Histogram

from consilience.answers import State
from consilience.patience import Caller, caller
from consilience.rpc.status import NO_RETRY, OWN_ERROR, REQUEST_ID, to_status

log = logging.getLogger(__name__)

type CallContext = grpc.aio.ServicerContext[Any, Any]

LONGEST_CALL_SECONDS = 3600.0
"""For a caller who sets no deadline, or a later one."""

BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
REQUESTS = Counter("consilience_requests", "Finished RPCs.", ["rpc", "code"])
SECONDS = Histogram("consilience_request_seconds", "Time from request to last message.", ["rpc"], buckets=BUCKETS)
IN_FLIGHT = Gauge("consilience_requests_in_flight", "RPCs that are queued or running.")
METHOD_ANSWERS = Counter("consilience_method_answers", "Rankings asked of each method.", ["method", "state"])

_ALERTING = ("OK", "INTERNAL", "UNAVAILABLE", "RESOURCE_EXHAUSTED", "DEADLINE_EXCEEDED", "FAILED_PRECONDITION")


def start_series(rpcs: Iterable[str], methods: Iterable[str]) -> None:
    """A counter that first appears at 1 has no rate, so its first error would be missed."""
    for rpc in rpcs:
        for code in _ALERTING:
            REQUESTS.labels(rpc, code)
    for method in methods:
        for state in State:
            METHOD_ANSWERS.labels(method, state)


@asynccontextmanager
async def handling(rpc: str, context: CallContext) -> AsyncIterator[None]:
    started, code, remaining = time.monotonic(), grpc.StatusCode.OK, context.time_remaining()
    seconds = LONGEST_CALL_SECONDS if remaining is None else min(remaining, LONGEST_CALL_SECONDS)
    caller.set(own := Caller(_request_id(context), started + seconds))
    IN_FLIGHT.inc()
    try:
        # gRPC itself ends a call at its caller's deadline.
        async with asyncio.timeout(None if seconds == remaining else seconds):
            yield
    except asyncio.CancelledError, GeneratorExit:
        code = grpc.StatusCode.DEADLINE_EXCEEDED if own.remaining() < 0.02 else grpc.StatusCode.CANCELLED
        raise
    except Exception as error:
        code, details = to_status(error)
        if context.cancelled() or context.done() or isinstance(error, grpc.aio.InternalError):
            code = grpc.StatusCode.CANCELLED  # Writing to a caller who has left.
        elif code is grpc.StatusCode.INTERNAL:
            log.exception("%s failed", rpc)
        await context.abort(code, details, (OWN_ERROR, NO_RETRY, (REQUEST_ID, own.request_id)))
    finally:
        IN_FLIGHT.dec()
        REQUESTS.labels(rpc, code.name).inc()
        SECONDS.labels(rpc).observe(seconds := time.monotonic() - started)
        log.info("%s", rpc, extra={"fields": {"code": code.name, "seconds": round(seconds, 4)}})


def _request_id(context: CallContext) -> str:
    given = next((value for key, value in context.invocation_metadata() or () if key == REQUEST_ID), "")
    return given if isinstance(given, str) and re.fullmatch(r"[\w.-]{1,64}", given) else secrets.token_hex(8)
