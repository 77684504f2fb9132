"""The life of a service: listen, report health and metrics, and drain on SIGTERM."""

import asyncio
import json
import logging
import os
import signal
import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, nullcontext
from typing import Any

import grpc
import prometheus_client
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from consilience.addresses import join
from consilience.backend import Backend
from consilience.bundle.reader import Bundle
from consilience.errors import ConsilienceError, UnavailableError
from consilience.methods import Method
from consilience.requests import MAX_REQUEST_BYTES
from consilience.rpc.servicer import RankerServicer
from consilience.rpc.settings import ServiceSettings
from consilience.v1 import ranker_pb2_grpc

log = logging.getLogger(__name__)

DRAIN_SECONDS = 10.0

BUNDLE = prometheus_client.Info("consilience_bundle", "The service and the digest of its bundle.")


def main(serve: Callable[[ServiceSettings], None]) -> None:
    """Run a service from its environment. A failure to start is one line, for the supervisor or on standard error."""
    settings = None
    try:
        settings = ServiceSettings.load()
        serve(settings)
    except ConsilienceError as error:
        if settings and settings.supervised:
            print(json.dumps({"error": str(error)}), flush=True)
            sys.exit(1)
        sys.exit(f"error: {error}")


def serve_backend(name: str, methods: Iterable[Method[Any]], settings: ServiceSettings) -> None:
    bundle = Bundle(settings.bundle)
    with bundle.context(settings.runtime()) as context:
        backend = Backend(bundle, methods, context)
        backend.warm_up()
        servicer = nullcontext(RankerServicer(backend))
        run(name, "RankerService", ranker_pb2_grpc.add_RankerServiceServicer_to_server, servicer, bundle, settings)


def run(
    name: str,
    service: str,
    add: Callable[[Any, Any], None],
    servicer: AbstractAsyncContextManager[object],
    bundle: Bundle,
    settings: ServiceSettings,
) -> None:
    """Serve until SIGTERM or SIGINT, then finish the calls in flight."""
    level = logging.WARNING if settings.supervised else logging.INFO
    logging.basicConfig(level=level, format=f"%(asctime)s {name} %(levelname)s %(message)s")
    prometheus_client.disable_created_metrics()  # type: ignore[no-untyped-call]
    BUNDLE.info({"service": name, "digest": bundle.digest})

    async def serve() -> None:
        async with AsyncExitStack() as stack:
            # Left on, a second server would share the port without any error.
            server = grpc.aio.server(
                options=[("grpc.so_reuseport", 0), ("grpc.max_receive_message_length", MAX_REQUEST_BYTES)]
            )
            add(await stack.enter_async_context(servicer), server)
            checks = health.aio.HealthServicer()
            health_pb2_grpc.add_HealthServicer_to_server(checks, server)
            own = f"consilience.v1.{service}"
            await checks.set(own, health_pb2.HealthCheckResponse.SERVING)
            reflection.enable_server_reflection([own, health.SERVICE_NAME, reflection.SERVICE_NAME], server)

            addresses = _listen(name, server, settings)
            stopping = _stop_event(settings.supervised)
            await server.start()
            log.info("serving bundle %s on %s, metrics on %s", bundle.digest[:12], *addresses.values())
            if settings.supervised:
                print(json.dumps(addresses), flush=True)
            await stopping.wait()
            await checks.enter_graceful_shutdown()
            await server.stop(DRAIN_SECONDS)

    asyncio.run(serve())


def _listen(name: str, server: grpc.aio.Server, settings: ServiceSettings) -> dict[str, str]:
    port, metrics_port = settings.ports(name)
    wanted = join(settings.host, port)
    try:
        address = join(settings.host, server.add_insecure_port(wanted))
        wanted = join(settings.host, metrics_port)
        exporter, _ = prometheus_client.start_http_server(metrics_port, settings.host)
    except (RuntimeError, OSError, OverflowError):
        raise UnavailableError(f"{name} cannot listen on {wanted}; if the port is taken, choose another") from None
    return {"address": address, "metrics": join(settings.host, exporter.server_port)}


def _stop_event(supervised: bool) -> asyncio.Event:
    stopping, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, stopping.set)

    def on_input() -> None:
        if not os.read(0, 4096):
            loop.remove_reader(0)
            stopping.set()

    if supervised:
        loop.add_reader(0, on_input)
    return stopping
