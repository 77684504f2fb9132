"""Running path-counting tasks on Ray, or in this process where starting Ray would cost more than it saves."""

import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import Any, Protocol, TypeAlias, TypeVar

from prometheus_client import Counter

from consilience.errors import UnavailableError
from consilience.graph.graph import Graph
from consilience.graph.pairs import PairSet
from consilience.metapaths.count import PathCounter
from consilience.metapaths.weights import Damped
from consilience.methods import Context
from consilience_rephetio.ray_start import connected_ray

T = TypeVar("T")

TASKS = Counter("consilience_ray_tasks", "Path-counting tasks sent to Ray.")


class Counters:
    """A worker's path counters for one graph, the recent ones kept."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.get = lru_cache(maxsize=32)(self._make)

    def _make(self, damping: float, hidden: PairSet | None = None) -> PathCounter:
        return PathCounter(self.graph.without(hidden) if hidden else self.graph, Damped(damping))


Task: TypeAlias = Callable[[Counters], T]
"""Must be picklable, and safe to run twice: Ray repeats a task whose worker dies."""


class Workers(Protocol):
    count: int

    def run(self, tasks: Iterable[Task[T]], seconds: float) -> Iterator[T]:
        """The tasks' results in order, waiting at most `seconds` for each."""


class InProcess:
    count = 1

    def __init__(self, graph: Graph) -> None:
        self._counters = Counters(graph)

    def run(self, tasks: Iterable[Task[T]], seconds: float) -> Iterator[T]:
        return (task(self._counters) for task in tasks)


class OnRay:
    """The graph goes to the object store once; each worker maps it once and keeps its counters between tasks."""

    def __init__(self, ray: Any, graph: Graph) -> None:
        self._ray = ray
        self._key = uuid.uuid4().hex
        # In a list, so that Ray passes the reference and does not unpack the graph for every task.
        self._graph = [ray.put(Graph(replace(graph.catalog), graph.links, {}))]
        self._remote = ray.remote(_run_on_worker)
        self.count = max(1, int(ray.cluster_resources().get("CPU", 1)))

    def run(self, tasks: Iterable[Task[T]], seconds: float) -> Iterator[T]:
        started = (self._start(task) for task in tasks)
        running = deque(islice(started, 4 * self.count))
        try:
            while running:
                result = self._ray.get(running[0], timeout=seconds)
                running.popleft()
                running.extend(islice(started, 1))
                yield result
        except self._ray.exceptions.RayTaskError:
            raise
        except self._ray.exceptions.RayError as error:
            raise UnavailableError(f"Ray did not finish a task ({type(error).__name__})") from error
        finally:
            for reference in running:
                self._ray.cancel(reference)

    def _start(self, task: Task[T]) -> Any:
        TASKS.inc()
        return self._remote.remote(self._key, self._graph, task)


@contextmanager
def _open(graph: Graph, address: str) -> Iterator[Workers]:
    graph_bytes = sum(array.nbytes for links in graph.links.values() for array in links)
    with connected_ray(address, store_bytes=(512 << 20) + 2 * graph_bytes) as ray:
        yield OnRay(ray, graph)


def open_workers(context: Context) -> Workers:
    address = context.runtime.ray_address
    return context.enter_context(_open(context.graph, address)) if address else InProcess(context.graph)


_on_this_worker: dict[str, Counters] = {}


def _run_on_worker(key: str, graph: list[Any], task: Task[T]) -> T:
    import ray

    if key not in _on_this_worker:
        # Two graphs are kept, as a shared cluster serves two bundles while one replaces the other.
        for stale in list(_on_this_worker)[:-1]:
            del _on_this_worker[stale]
        _on_this_worker[key] = Counters(ray.get(graph[0]))
    return task(_on_this_worker[key])
