"""What a method is to the rest of the product: settings, a way to fit and a way to load."""

import hashlib
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self, cast

from consilience.arrays import Array
from consilience.examples import Examples
from consilience.graph.catalog import Catalog
from consilience.graph.graph import Graph
from consilience.graph.pairs import Fold, Pairs, PairSet
from consilience.progress import Progress, silent
from consilience.ranking import Ranker
from consilience.requests import Preset

FOLDS = 5


@dataclass(frozen=True)
class Settings:
    """The base of each method's settings. Users change them with `train --set method.name=value`."""

    __pydantic_config__ = {"extra": "forbid", "allow_inf_nan": False}  # noqa: RUF012


def setting[T](default: T, least: float, most: float, search: tuple[float, float] | None = None) -> T:
    """A numeric field of `Settings`, with the range that users' values must lie in and the one that `tune` tries."""
    return field(default=default, metadata={"ge": least, "le": most, "search": search})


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
    redis_url: str | None = field(default=None, repr=False)
    cache_seconds: int = 3600
    cache_bytes: int = 256 << 20
    ray_address: str | None = None
    """`local` starts a private Ray. With None, Ray's tasks run in this process."""
    redis_password: str | None = field(default=None, repr=False)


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

    def shared[T](self, make: Callable[[Self], T]) -> T:
        """The one result of `make` for this context. A context manager is entered now and left on closing."""
        if make not in self._shared:
            made = make(self)
            self._shared[make] = self.enter_context(made) if isinstance(made, AbstractContextManager) else made
        return cast(T, self._shared[make])


class Training(Context):
    """What `fit` may see. Held-out pairs have already been removed from its graph."""

    def __init__(
        self, graph: Graph, runtime: Runtime, seed: int = 0, progress: Progress = silent, held_out: Pairs | None = None
    ) -> None:
        super().__init__(graph.catalog, lambda: graph, "", runtime)
        self.seed = seed
        self.progress = progress
        self.held_out = held_out or Pairs.joined()
        """Only for checking that a model from elsewhere has not seen them."""
        self.folds = [Fold(index, FOLDS, seed) for index in range(FOLDS)]
        """Whatever learns from indications hides these in turn, so that it meets each as it will meet a new pair."""
        self.whole = self
        """The training that this one is a fold of, or itself."""
        self.hidden: PairSet = Pairs.joined()
        """The pairs that the whole training sees and this one does not."""
        self.results: dict[str, Callable[[], object]] = {}
        """Gives what `once` has made. A copy lets a training in another process skip that work."""

    def without(self, hidden: PairSet) -> Training:
        """A fold: the same training with more pairs hidden."""
        fold = Training(self.graph.without(hidden), self.runtime, self.seed, self.progress)
        fold.whole, fold.hidden = self.whole, hidden
        return fold

    def seen(self, examples: Examples) -> Examples:
        """Those of the whole training's examples that this one may learn from."""
        return examples[~self.hidden.contains(examples.pairs)]

    def once[T](self, key: object, make: Callable[[Training], T]) -> T:
        """One result for all folds, of arrays, `Examples` and plain values. `key` must print alike in every run.

        `make` gets the whole training: pass labels through `seen` before use.
        """
        if (name := hashlib.sha256(repr(key).encode()).hexdigest()) not in self.whole.results:
            made = make(self.whole)
            self.whole.results[name] = lambda: made
        return cast(T, self.whole.results[name]())


@dataclass(frozen=True)
class Method[S: Settings]:
    name: str
    defaults: S
    fit: Callable[[Training, S], Part]
    """Raises `NotApplicableError` where the graph gives the method nothing to learn from."""
    load: Callable[[Context, Part], Ranker]
    presets: Mapping[Preset, Mapping[str, Any]] = field(default_factory=dict)
    """How each preset differs from the defaults."""
    explains: bool = False
    """Whether its ranker is also an `Explainer`."""
    mechanistic: bool = False
    """Whether it rests on mechanism paths alone."""
    for_confidences: bool = False
    """On a graph whose edges have no confidences, such a method is trained only when it is named."""
    on_device: bool = False
    """Whether it is fitted on `Runtime.device`."""
    shares: str = ""
    """Methods with the same word here share work through `Context.shared`, so one task fits them to a fold."""
