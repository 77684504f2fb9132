"""Running the four services as child processes."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from consilience.errors import UnavailableError
from consilience.rpc.server import DRAIN_SECONDS
from consilience.rpc.settings import ServiceSettings, default_port
from consilience_workbench.registry import BACKENDS


@dataclass(frozen=True)
class Service:
    process: subprocess.Popen[str]
    address: str
    metrics: str


@contextmanager
def running_suite(settings: ServiceSettings) -> Iterator[dict[str, Service]]:
    """The services by name, once all of them answer. They stop with the block, or with this process if it is killed."""
    first_port, first_metrics_port = settings.ports("ensemble")
    with ExitStack() as stack:

        def start(name: str, **addresses: str) -> subprocess.Popen[str]:
            ports = {"port": default_port(name, first_port), "metrics_port": default_port(name, first_metrics_port)}
            return stack.enter_context(_child(name, settings.model_copy(update=ports | addresses)))

        started = {name: start(name) for name in BACKENDS}
        backends = {name: _announced(name, process) for name, process in started.items()}
        ensemble = start("ensemble", **{f"{name}_address": service.address for name, service in backends.items()})
        yield {"ensemble": _announced("ensemble", ensemble), **backends}


@contextmanager
def _child(name: str, settings: ServiceSettings) -> Iterator[subprocess.Popen[str]]:
    variables = os.environ | settings.model_copy(update={"supervised": True}).environment()
    # Without -P a file in the working folder could stand in for a module. In a session of its own, a child does not
    # get the terminal's Ctrl-C, so the ensemble can drain before its backends stop.
    command = [sys.executable, "-P", "-m", f"consilience_{name}"]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, env=variables, stdin=pipe, stdout=pipe, text=True, start_new_session=True
    ) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(2 * DRAIN_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()


def _announced(name: str, process: subprocess.Popen[str]) -> Service:
    line = next((line for line in process.stdout or () if line.startswith("{")), None)
    if line is None:
        raise UnavailableError(f"the {name} service ended with status {process.wait()} before it was ready")
    if "error" in (announcement := json.loads(line)):
        raise UnavailableError(announcement["error"])
    return Service(process, **announcement)
