import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from consilience.client import Client

COMMAND = Path(sys.executable).with_name("consilience")


@contextmanager
def _serving(*arguments):
    with subprocess.Popen([COMMAND, "serve", *map(str, arguments)], stdout=subprocess.PIPE, text=True) as process:
        try:
            services = {}
            for _ in range(4):
                name, address, metrics, pid = re.fullmatch(
                    r"(\w+) +(\S+) +metrics (\S+) +pid (\d+)\n", process.stdout.readline()
                ).groups()
                services[name] = SimpleNamespace(address=address, metrics=metrics, pid=int(pid))
            with Client(services["ensemble"].address) as client:
                yield SimpleNamespace(process=process, services=services, client=client)
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def serving():
    return _serving


@pytest.fixture(scope="session")
def command():
    return COMMAND


@pytest.fixture(scope="module")
def suite(bundle):
    """`consilience serve`, with four real processes."""
    with _serving(bundle, "--port", 0) as running:
        yield running
