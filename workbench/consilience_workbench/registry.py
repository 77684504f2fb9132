"""Every method, by the backend that serves it."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

from consilience.bundle.manifest import MethodEntry
from consilience.methods import Method

BACKENDS = ("kge", "paths", "rephetio")


def methods_of(backend: str) -> Iterable[Method[Any]]:
    """Imports only this backend."""
    methods: Iterable[Method[Any]] = import_module(f"consilience_{backend}.methods").METHODS
    return methods


def all_methods() -> dict[str, tuple[str, Method[Any]]]:
    """Each method's backend and the method, by name."""
    return {method.name: (backend, method) for backend in BACKENDS for method in methods_of(backend)}


def method_of(entry: MethodEntry) -> Method[Any]:
    """The one that loads a bundle's entry."""
    return next(method for method in methods_of(entry.backend) if method.name == entry.family)
