"""Running any list of methods as a backend service."""

from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any

from consilience.backend import Backend
from consilience.machine import cores
from consilience.methods import Method
from consilience.rpc.admission import Gate
from consilience.rpc.calls import start_series
from consilience.rpc.server import open_bundle, run
from consilience.rpc.servicer import RankerServicer
from consilience.rpc.settings import ServiceSettings
from consilience.v1 import ranker_pb2, ranker_pb2_grpc


def serve_backend(name: str, methods: Iterable[Method[Any]], settings: ServiceSettings) -> None:
    bundle = open_bundle(name, settings)
    with bundle.context(settings.runtime()) as context:
        backend = Backend(bundle, methods, context)
        backend.warm_up()
        servicer = RankerServicer(backend, Gate(settings.concurrency or max(2, cores()), settings.queue))
        service = ranker_pb2.DESCRIPTOR.services_by_name["RankerService"]
        start_series(service.methods_by_name, backend.methods)
        add = ranker_pb2_grpc.add_RankerServiceServicer_to_server
        run(name, service.full_name, add, nullcontext(servicer), bundle, settings)
