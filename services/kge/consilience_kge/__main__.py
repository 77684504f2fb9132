"""The kge service: `python -m consilience_kge`."""

from prometheus_client import Gauge

from consilience.rpc.backends import serve_backend
from consilience.rpc.server import main
from consilience.rpc.settings import ServiceSettings
from consilience_kge.methods import METHODS


def serve(settings: ServiceSettings) -> None:
    """Without a GPU it scores in NumPy, which has less to do for each small product."""
    on_gpu = settings.device != "cpu" and _watch_gpu(settings.device)
    serve_backend("kge", METHODS, settings.model_copy(update={"device": "cuda" if on_gpu else "cpu"}))


def _watch_gpu(name: str) -> bool:
    import torch

    from consilience_kge.devices import choose_device

    if on_gpu := choose_device(name).type == "cuda":
        Gauge("consilience_gpu_memory_bytes", "Held by this process.").set_function(torch.cuda.memory_reserved)
        Gauge("consilience_gpu_capacity_bytes", "Of the device.").set(torch.cuda.get_device_properties().total_memory)
    return on_gpu


if __name__ == "__main__":
    main(serve)
