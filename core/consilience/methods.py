"""What a method is to the rest of the product: settings, a way to fit and a way to load."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, Generic, Self, TypeVar, cast

from pydantic import BaseModel, ConfigDict

from consilience.arrays import Array
from consilience.graph.catalog import Catalog
from consilience.graph.graph import Graph
from consilience.progress import Progress, silent
from consilience.ranking import Ranker

T = TypeVar("T")


class Preset(StrEnum):
    QUICK = "quick"
    DEFAULT = "default"
    THOROUGH = "thorough"


class Settings(BaseModel):
    """The base of each method's settings. Users change them with `train --set method.name=value`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


S = TypeVar("S", bound=Settings)


@dataclass(frozen=True)
class Part:
    """What a fitted method stores in the bundle: plain arrays and JSON."""

    arrays: Mapping[str, Array]
    facts: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Runtime:
    """The machinery that methods may use. The defaults start nothing and stay in this process."""

    device: str | None = None
    """`cpu`, `cuda` or `auto`. With None, embeddings are scored in NumPy and torch is never imported."""
    redis_url: str | None = None
    cache_seconds: int = 3600
    cache_bytes: int = 256 << 20
    ray_address: str | None = None
    """`local` starts a private Ray. With None, Ray's tasks run in this process."""


class Context(ExitStack):
    """One graph and the resources that its methods share. Closing it releases them."""

    def __init__(self, catalog: Catalog, load_graph: Callable[[], Graph], digest: str, runtime: Runtime) -> None:
        super().__init__()
        self.catalog = catalog
        self.digest = digest
        self.runtime = runtime
        self._load_graph = load_graph
        self._shared: dict[object, object] = {}

    @cached_property
    def graph(self) -> Graph:
        return self._load_graph()

    def shared(self, make: Callable[[Self], T]) -> T:
        """The one result of `make` for this context. A context manager is entered now and left on closing."""
        if make not in self._shared:
            made = make(self)
            self._shared[make] = self.enter_context(made) if isinstance(made, AbstractContextManager) else made
        return cast(T, self._shared[make])


class Training(Context):
    """What `fit` may see. Held-out pairs have already been removed from its graph."""

    def __init__(self, graph: Graph, runtime: Runtime, seed: int = 0, progress: Progress = silent) -> None:
        super().__init__(graph.catalog, lambda: graph, "", runtime)
        self.seed = seed
        self.progress = progress


@dataclass(frozen=True)
class Method(Generic[S]):
    name: str
    defaults: S
    fit: Callable[[Training, S], Part]
    """Raises `NotApplicableError` where the graph gives the method nothing to learn from."""
    load: Callable[[Context, Part], Ranker]
    presets: Mapping[Preset, Mapping[str, Any]] = field(default_factory=dict)
    """How each preset differs from the defaults."""
    explains: bool = False
    """Whether its ranker is also an `Explainer`."""
