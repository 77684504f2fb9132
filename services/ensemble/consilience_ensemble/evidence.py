"""Merging the methods' paths for one pair."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from consilience.answers import Path


def merge_paths(by_method: Iterable[Sequence[Path]], limit: int) -> tuple[Path, ...]:
    """Every method's first path, then every method's second, and so on. A shared path names all its methods."""
    merged: dict[object, Path] = {}
    for path in filter(None, chain.from_iterable(zip_longest(*by_method))):
        key = (path.metapath, path.nodes)
        merged[key] = replace(path, methods=merged[key].methods + path.methods) if key in merged else path
    return tuple(merged.values())[:limit]
