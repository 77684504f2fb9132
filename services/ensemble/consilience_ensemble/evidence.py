"""Choosing, from all the methods' paths for one pair, those to show."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from consilience.answers import PathKind, Similarity
from consilience.metapaths.listing import Metapath
from consilience.metapaths.trails import LEADING, Route, Shape, Trail
from consilience.requests import PathSettings


@dataclass(eq=False, slots=True)
class Offered:
    """One path, with all the methods that give it."""

    trail: Trail
    kind: PathKind
    likeness: Hashable
    """Near-duplicates start at one target, or lean on one other drug or disease."""
    methods: list[str] = field(default_factory=list)
    shares: dict[str, float] = field(default_factory=dict)
    folded: int = 0


def choose_paths(
    by_method: Mapping[str, Sequence[Trail]],
    mechanistic: Collection[str],
    shape_of: Callable[[Metapath], Shape],
    settings: PathSettings,
) -> list[Offered]:
    """The best mechanism paths, then each method's first, then their second and so on."""
    merged = _merged(by_method, shape_of, settings.fold)
    firsts = sorted(
        (merged[own[0].route] for own in by_method.values() if own), key=lambda own: -sum(own.shares.values())
    )
    credible = (merged[own.route] for method in by_method if method in mechanistic for own in by_method[method])
    mechanisms = [*credible, *(path for path in merged.values() if path.kind is PathKind.MECHANISM)]

    leading = settings.paths
    if settings.similarity is Similarity.KEEP and len(settings.methods) == 1:
        leading = 0
    elif settings.similarity is Similarity.KEEP:
        # A ranking rests mostly on similarity, so a short list keeps a place for it.
        leading = min(LEADING, max(1, settings.paths - any(path.kind is PathKind.SIMILARITY for path in firsts)))
    shown: dict[Offered, None] = {}
    standing_for: dict[Hashable, Offered] = {}
    for paths, most in ((mechanisms, leading), (firsts, settings.paths), (list(merged.values()), settings.paths)):
        for path in paths:
            if len(shown) < most and (paths is firsts or path.likeness not in standing_for):
                shown[path] = None
                standing_for.setdefault(path.likeness, path)
    folded = Counter(path.likeness for path in merged.values() if path not in shown)
    for likeness, path in standing_for.items():
        path.folded = folded[likeness]
    if settings.similarity is Similarity.PENALISE:
        return sorted(shown, key=lambda path: path.kind is PathKind.SIMILARITY)
    return list(shown)


def _merged(
    by_method: Mapping[str, Sequence[Trail]], shape_of: Callable[[Metapath], Shape], fold: bool
) -> dict[Route, Offered]:
    merged: dict[Route, Offered] = {}
    for lap in range(max(map(len, by_method.values()), default=0)):
        for method, trail in ((method, own[lap]) for method, own in by_method.items() if lap < len(own)):
            if (path := merged.get(trail.route)) is None:
                shape = shape_of(trail.route[0])
                likeness = (shape.kinds[shape.leans_on], trail.route[1][shape.leans_on]) if fold else trail.route
                path = merged[trail.route] = Offered(trail, shape.kind, likeness)
            elif path.trail.dwpc is None:
                path.trail = trail
            path.methods.append(method)
            if trail.share is not None:
                path.shares[method] = trail.share
    return merged
