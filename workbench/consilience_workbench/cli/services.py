"""The command that runs the services."""

import signal
import time
from importlib import import_module
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from consilience.addresses import MAX_PORT
from consilience.errors import InvalidInputError, UnavailableError
from consilience_workbench.cli.options import Device
from consilience_workbench.cli.terminal import note

Address = Annotated[str | None, Option(metavar="HOST:PORT", help="With --only ensemble: where this backend is.")]


def serve(
    bundle: Annotated[Path, Argument(metavar="BUNDLE", help="A folder written by `train`.")],
    only: Annotated[
        Literal["ensemble", "kge", "paths", "rephetio"] | None, Option(help="One service, not four.")
    ] = None,
    port: Annotated[
        int | None, Option(help="The ensemble's port, with the backends above it; 0 picks free ones.  [default: 7400]")
    ] = None,
    metrics_port: Annotated[int | None, Option(help="The same for metrics.  [default: the port + 4]")] = None,
    host: Annotated[str | None, Option(help="The address to listen on.  [default: 127.0.0.1]")] = None,
    allow_unauthenticated: Annotated[bool, Option("--allow-unauthenticated", help="Listen beyond loopback.")] = False,
    tls_cert: Annotated[Path | None, Option(metavar="FILE", help="Serve over TLS, with this certificate.")] = None,
    tls_key: Annotated[Path | None, Option(metavar="FILE", help="Its key.")] = None,
    tls_ca: Annotated[Path | None, Option(metavar="FILE", help="The authority of the backends' certificates.")] = None,
    tls_client_ca: Annotated[Path | None, Option(metavar="FILE", help="Require certificates from this one.")] = None,
    token_file: Annotated[Path | None, Option(metavar="FILE", help="Require one of these bearer tokens.")] = None,
    device: Annotated[Device | None, Option(help="Where embeddings are scored.  [default: auto]")] = None,
    redis_url: Annotated[str | None, Option(metavar="URL", help="Cache subgraphs here.  [default: in process]")] = None,
    ray_address: Annotated[str | None, Option(metavar="ADDR", help="A Ray cluster.  [default: a private one]")] = None,
    kge_address: Address = None,
    paths_address: Address = None,
    rephetio_address: Address = None,
) -> None:
    """Serve a bundle over gRPC until interrupted. Options can also be set as CONSILIENCE_* variables."""
    from consilience.bundle.reader import Bundle
    from consilience.rpc.settings import ServiceSettings
    from consilience_workbench.registry import BACKENDS
    from consilience_workbench.supervisor import running_suite

    settings = ServiceSettings.load(
        bundle=bundle,
        port=port,
        metrics_port=metrics_port,
        host=host,
        allow_unauthenticated=allow_unauthenticated or None,
        tls_cert=tls_cert,
        tls_key=tls_key,
        tls_ca=tls_ca,
        tls_client_ca=tls_client_ca,
        token_file=token_file,
        device=device and device.value,
        redis_url=redis_url,
        ray_address=ray_address,
        kge_address=kge_address,
        paths_address=paths_address,
        rephetio_address=rephetio_address,
    )
    if only:
        import_module(f"consilience_{only}.__main__").serve(settings)
        return
    if max(settings.ports("ensemble")) + len(BACKENDS) > MAX_PORT:
        raise InvalidInputError(f"the port is too high: four services and their metrics must fit below {MAX_PORT + 1}")
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A script's background job starts with it ignored.
    note(f"Starting four services on bundle {Bundle(bundle).digest[:12]}")
    scheme = "https" if settings.tls_cert else "http"
    with running_suite(settings) as services:
        for name, service in services.items():
            print(
                f"{name:<9} {service.address}  metrics {scheme}://{service.metrics}/metrics  pid {service.process.pid}"
            )
        guards = {"TLS_CA": settings.tls_cert, "TOKEN_FILE": settings.token_file}
        guards |= dict.fromkeys(("TLS_CERT", "TLS_KEY"), settings.tls_client_ca)
        needs = "".join(f"CONSILIENCE_{name}=FILE " for name, needed in guards.items() if needed)
        print(f"Ready. Try: {needs}consilience rank --server {services['ensemble'].address} --drug NAME", flush=True)
        while (status := services["ensemble"].process.poll()) is None:
            for name in [
                name for name, own in services.items() if name != "ensemble" and own.process.poll() is not None
            ]:
                note(f"warning: the {name} backend ended; answers will name its methods as missing")
                del services[name]
            time.sleep(0.2)
        if status:
            raise UnavailableError(f"the ensemble ended with status {status}")
