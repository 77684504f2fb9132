"""Which of a graph's diseases each Orphanet disorder is."""

from collections.abc import Sequence

from consilience.graph.names import Names
from consilience_workbench.rare.orphanet import Disorder
from consilience_workbench.rare.references import Resolver


def match_disorders(disorders: Sequence[Disorder], resolver: Resolver, names: Names) -> dict[str, set[int]]:
    """By code. A reference of unknown relation counts only as a last resort, and not for another disorder's node."""
    matches = {own.code: set[int]().union(*map(resolver.find, own.identifiers)) for own in disorders}
    taken = set[int]().union(*matches.values())
    namesakes = {at for own in disorders for at in names.matches(own.name)}
    for disorder in (own for own in disorders if not matches[own.code]):
        loose = set[int]().union(*map(resolver.find, disorder.loose_identifiers)) - taken
        named = loose.intersection(at for name in (disorder.name, *disorder.synonyms) for at in names.matches(name))
        matches[disorder.code] = named or (loose - namesakes if len(loose) == 1 else set())
    return matches
