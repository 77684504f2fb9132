"""Running tasks on one graph: on Ray, or in this process where starting Ray would cost more than it saves."""

import uuid
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from typing import Any, Protocol

from prometheus_client import Counter

from consilience.errors import ConsilienceError, UnavailableError
from consilience.graph.graph import Graph
from consilience.metapaths.count import PathCounter
from consilience.metapaths.weights import Damped
from consilience.methods import Context
from consilience.patience import checkpoint
from consilience_rephetio.ray_start import connected_ray

TASK_SECONDS = 24 * 3600.0
LOOK_SECONDS = 0.1
TASKS_AHEAD = 4
"""For each worker, so that one slow task does not leave the others idle."""

TASKS = Counter("consilience_ray_tasks", "Tasks sent to Ray.")
UNFINISHED = Counter("consilience_ray_tasks_cancelled", "Tasks that failed, or that nobody waited for any more.")


class Worker:
    """What a process keeps between its tasks on one graph."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.counter = lru_cache(maxsize=8)(self._counter)
        self.kept: dict[Hashable, Any] = {}

    def _counter(self, *dampings: float) -> PathCounter:
        return PathCounter(self.graph, *map(Damped, dampings))


type Task[T] = Callable[[Worker], T]
"""Must be picklable, and safe to run twice: Ray repeats a task whose worker or node dies."""


class Workers(Protocol):
    @property
    def count(self) -> int: ...

    def run[T](self, tasks: Iterable[Task[T]]) -> Iterator[T]:
        """The tasks' results in order."""

    def share[T](self, value: T) -> Callable[[], T]:
        """A small stand-in for a large value that many tasks need. Calling it gives the value, read-only."""


class InProcess:
    count = 1

    def __init__(self, graph: Graph) -> None:
        self._worker = Worker(graph)

    def run[T](self, tasks: Iterable[Task[T]]) -> Iterator[T]:
        return (task(self._worker) for task in tasks)

    def share[T](self, value: T) -> Callable[[], T]:
        return lambda: value


class OnRay:
    """The graph goes to the object store once; each worker maps it once and keeps its counters between tasks."""

    def __init__(self, ray: Any, graph: Graph) -> None:
        self._ray = ray
        self._key = uuid.uuid4().hex
        self._graph = self.share(Graph(replace(graph.catalog), graph.links, graph.annotations))
        self._remote = ray.remote(_run_on_worker)
        self.count = max(1, int(ray.cluster_resources().get("CPU", 1)))

    def run[T](self, tasks: Iterable[Task[T]]) -> Iterator[T]:
        started = (self._start(task) for task in tasks)
        running = deque(islice(started, TASKS_AHEAD * self.count))
        try:
            while running:
                result = self._result(running[0])
                running.popleft()
                running.extend(islice(started, 1))
                yield result
        except self._ray.exceptions.RayTaskError as error:
            raise error.cause if isinstance(error.cause, ConsilienceError) else error from None
        except self._ray.exceptions.RayError as error:
            raise UnavailableError(f"Ray did not finish a task ({type(error).__name__})") from error
        finally:
            UNFINISHED.inc(len(running))
            for reference in running:
                self._ray.cancel(reference)

    def share[T](self, value: T) -> Callable[[], T]:
        return partial(_fetch, self._ray.put(value))

    def _result(self, reference: Any) -> Any:
        """Ray waits without error for as long as it has no node, so there is a limit."""
        for _ in range(round(TASK_SECONDS / LOOK_SECONDS)):
            checkpoint()
            with suppress(self._ray.exceptions.GetTimeoutError):
                return self._ray.get(reference, timeout=LOOK_SECONDS)
        raise UnavailableError("Ray did not finish a task in a day")

    def _start[T](self, task: Task[T]) -> Any:
        TASKS.inc()
        return self._remote.remote(self._key, self._graph, task)


def ray_for(graph: Graph, address: str | None) -> AbstractContextManager[Any]:
    """Ray with room for this graph and its models, or None without an address. Inner blocks share the outer one's."""
    if not address:
        return nullcontext()
    graph_bytes = sum(array.nbytes for links in graph.links.values() for array in links)
    noted = sum(table.nbytes for table in graph.annotations.values())
    # Only what is used takes memory.
    return connected_ray(address, store_bytes=(512 << 20) + noted + 8 * graph_bytes + 2500 * len(graph.catalog.nodes))


def open_workers(context: Context) -> Workers:
    ray = context.enter_context(ray_for(context.graph, context.runtime.ray_address))
    return OnRay(ray, context.graph) if ray else InProcess(context.graph)


def _fetch(reference: Any) -> Any:
    import ray

    return ray.get(reference)


_on_this_worker: dict[str, Worker] = {}


def _run_on_worker[T](key: str, graph: Callable[[], Graph], task: Task[T]) -> T:
    if key not in _on_this_worker:
        # Two graphs are kept, as a shared cluster serves two bundles while one replaces the other.
        for stale in list(_on_this_worker)[:-1]:
            del _on_this_worker[stale]
        _on_this_worker[key] = Worker(graph())
    return task(_on_this_worker[key])
