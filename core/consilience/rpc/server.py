"""The life of a service: listen, report health and metrics, and drain on SIGTERM."""

import asyncio
import gc
import json
import logging
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, contextmanager
from typing import Any

import grpc
import prometheus_client
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from threadpoolctl import threadpool_limits

from consilience.addresses import join
from consilience.bundle.reader import Bundle
from consilience.errors import ConsilienceError, UnavailableError
from consilience.requests import MAX_REQUEST_BYTES
from consilience.rpc.calls import LONGEST_CALL_SECONDS
from consilience.rpc.channels import KEEPALIVE_MS
from consilience.rpc.exporter import exporting
from consilience.rpc.guards import Tls, TokenGuard
from consilience.rpc.logs import start_logging
from consilience.rpc.settings import ServiceSettings

log = logging.getLogger(__name__)

READINESS = "ready"
"""The health name that fails while a service drains. The empty name says only that it lives."""

BUNDLE = prometheus_client.Info("consilience_bundle", "The service and the digest of its bundle.")

# Left on, a second server would share the port without any error.
_OWN_PORT = ("grpc.so_reuseport", 0)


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
    except Exception:
        log.exception("the service failed")
        sys.exit(1)


def open_bundle(name: str, settings: ServiceSettings) -> Bundle:
    start_logging(name, settings.log_level or ("WARNING" if settings.supervised else "INFO"))
    return Bundle(settings.bundle)


def run(
    name: str,
    service: str,
    add: Callable[[Any, Any], None],
    servicer: AbstractAsyncContextManager[object],
    bundle: Bundle,
    settings: ServiceSettings,
) -> None:
    """Serve until SIGTERM or SIGINT. Then fail readiness, go on while callers learn of it, and finish their calls."""
    prometheus_client.disable_created_metrics()  # type: ignore[no-untyped-call]
    BUNDLE.info({"service": name, "digest": bundle.digest})
    tls = Tls(settings) if settings.tls_cert else None

    async def serve() -> None:
        async with AsyncExitStack() as stack:
            guards = [TokenGuard(settings.token_file)] if settings.token_file else []
            server, probed = grpc.aio.server(interceptors=guards, options=_options(settings)), []
            add(await stack.enter_async_context(servicer), server)
            reflection.enable_server_reflection([service, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
            host, (port, metrics_port) = settings.host, settings.ports(name)
            with _listening(name, host, port) as wanted:
                port = (
                    server.add_secure_port(wanted, tls.grpc_credentials()) if tls else server.add_insecure_port(wanted)
                )
            with _listening(name, host, metrics_port):
                metrics_port = stack.enter_context(exporting(host, metrics_port, tls))
            if settings.health_port:
                probed = [grpc.aio.server(options=[_OWN_PORT])]
                with _listening(name, host, settings.health_port) as wanted:
                    probed[0].add_insecure_port(wanted)
                stack.push_async_callback(probed[0].stop, None)

            checks, stopping = health.aio.HealthServicer(), _stop_event(settings.supervised)
            for own in (service, READINESS):
                await checks.set(own, health_pb2.HealthCheckResponse.SERVING)
            gc.freeze()  # What was loaded stays, so the collector need not pause to look through it.
            for listener in (server, *probed):
                health_pb2_grpc.add_HealthServicer_to_server(checks, listener)
                await listener.start()
            addresses = {"address": join(host, port), "metrics": join(host, metrics_port)}
            log.info("serving bundle %s", bundle.digest[:12], extra={"fields": addresses})
            if settings.supervised:
                print(json.dumps(addresses), flush=True)

            await stopping.wait()
            log.info("draining")
            for own in (service, READINESS):
                await checks.set(own, health_pb2.HealthCheckResponse.NOT_SERVING)
            await asyncio.sleep(settings.drain_delay_seconds)
            await server.stop(settings.drain_seconds)

    # One request's products are small, and idle BLAS threads would spin on cores that other requests need.
    with threadpool_limits(1):
        asyncio.run(serve())


def _options(settings: ServiceSettings) -> list[tuple[str, int]]:
    return [
        _OWN_PORT,
        ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
        # A caller looks for new replicas only when a connection ends. Its calls in flight still finish.
        ("grpc.max_connection_age_ms", round(1000 * settings.connection_seconds)),
        ("grpc.max_connection_age_grace_ms", round(1000 * LONGEST_CALL_SECONDS)),
        ("grpc.http2.min_ping_interval_without_data_ms", KEEPALIVE_MS // 2),
    ]


@contextmanager
def _listening(name: str, host: str, port: int) -> Iterator[str]:
    try:
        yield (wanted := join(host, port))
    except RuntimeError, OSError, OverflowError:
        raise UnavailableError(f"{name} cannot listen on {wanted}; if the port is taken, choose another") from None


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
