"""What surrounds every RPC on a server: metrics, and errors turned into status codes."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, TypeAlias

import grpc
from prometheus_client import Counter, Gauge, Histogram

from consilience.rpc.status import OWN_ERROR, to_status

log = logging.getLogger(__name__)

CallContext: TypeAlias = "grpc.aio.ServicerContext[Any, Any]"

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
REQUESTS = Counter("consilience_requests", "Finished RPCs.", ["rpc", "code"])
SECONDS = Histogram("consilience_request_seconds", "Time from request to last message.", ["rpc"], buckets=_BUCKETS)
IN_FLIGHT = Gauge("consilience_requests_in_flight", "RPCs that are queued or running.")
METHOD_ANSWERS = Counter("consilience_method_answers", "Rankings asked of each method.", ["method", "state"])


@asynccontextmanager
async def handling(rpc: str, context: CallContext) -> AsyncIterator[None]:
    started, code = time.perf_counter(), grpc.StatusCode.OK
    IN_FLIGHT.inc()
    try:
        yield
    except (asyncio.CancelledError, GeneratorExit):
        code = grpc.StatusCode.CANCELLED
        raise
    except Exception as error:
        code, details = to_status(error)
        if code is grpc.StatusCode.INTERNAL:
            log.exception("%s failed", rpc)
        await context.abort(code, details, (OWN_ERROR,))
    finally:
        IN_FLIGHT.dec()
        REQUESTS.labels(rpc, code.name).inc()
        SECONDS.labels(rpc).observe(time.perf_counter() - started)
