"""Choosing, from all the methods' paths for one pair, those to show."""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from consilience.answers import Path, PathKind, Similarity
from consilience.requests import PathSettings

LEADING = 3


def choose_paths(
    by_method: Mapping[str, Sequence[Path]],
    mechanistic: Collection[str],
    end_kinds: Collection[str],
    settings: PathSettings,
) -> tuple[Path, ...]:
    """The best mechanism paths, then each method's first, then their second and so on.

    A path that several methods give names them all. `end_kinds` are the kinds of the drugs and the diseases.
    """
    merged: dict[Hashable, Path] = {}
    for path in filter(None, chain.from_iterable(zip_longest(*by_method.values()))):
        merged[_identity(path)] = _joined(merged[_identity(path)], path) if _identity(path) in merged else path
    firsts = sorted(
        (merged[_identity(own[0])] for own in by_method.values() if own), key=lambda own: -sum(own.shares.values())
    )
    credible = (merged[_identity(path)] for method in by_method if method in mechanistic for path in by_method[method])
    mechanisms = [*credible, *(path for path in merged.values() if path.kind is PathKind.MECHANISM)]

    def likeness(path: Path) -> Hashable:
        """Near-duplicates start at one target, or lean on one other drug or disease."""
        between = path.nodes[1:-1]
        leaned_on = next((node for node in between if node.kind in end_kinds), between[0])
        return (path.kind, leaned_on) if settings.fold else _identity(path)

    leading = settings.paths
    if settings.similarity is Similarity.KEEP and len(settings.methods) == 1:
        leading = 0
    elif settings.similarity is Similarity.KEEP:
        # A ranking rests mostly on similarity, so a short list keeps a place for it.
        leading = min(LEADING, max(1, settings.paths - any(path.kind is PathKind.SIMILARITY for path in firsts)))
    shown: dict[Hashable, Path] = {}
    standing_for: dict[Hashable, Hashable] = {}
    for paths, most in ((mechanisms, leading), (firsts, settings.paths), (list(merged.values()), settings.paths)):
        for path in paths:
            if len(shown) < most and (paths is firsts or likeness(path) not in standing_for):
                shown[_identity(path)] = path
                standing_for.setdefault(likeness(path), _identity(path))
    folded = Counter(standing_for.get(likeness(path)) for key, path in merged.items() if key not in shown)
    chosen = [replace(path, folded=folded[key]) for key, path in shown.items()]
    if settings.similarity is Similarity.PENALISE:
        chosen.sort(key=lambda path: path.kind is PathKind.SIMILARITY)
    return tuple(chosen)


def _identity(path: Path) -> Hashable:
    return path.metapath, *(node.id for node in path.nodes)


def _joined(path: Path, twin: Path) -> Path:
    dwpc = twin.dwpc if path.dwpc is None else path.dwpc
    return replace(path, methods=path.methods + twin.methods, shares=path.shares | twin.shares, dwpc=dwpc)
