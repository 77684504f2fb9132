"""Listing the metapaths that lead from a drug to a disease."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from consilience.answers import Motif, PathKind
from consilience.errors import InvalidInputError
from consilience.graph.schema import KindRole, Schema, Step
from consilience.metapaths.filters import chain_kind
from consilience.requests import MAX_LENGTH

type Metapath = tuple[Step, ...]

MAX_METAPATHS = 50_000


def list_metapaths(schema: Schema, max_length: int = MAX_LENGTH, limit: int = MAX_METAPATHS) -> list[Metapath]:
    """Every metapath of two to `max_length` steps, shortest first.

    A length that would take the list past `limit` is left out whole. One step is too few: it is an edge between the
    pair itself, which a held-out pair never has.
    """
    found: list[Metapath] = []
    for length in range(2, max_length + 1):
        more = list(islice(_of_length(schema, length), limit + 1))
        if len(found) + len(more) > limit:
            break
        found += more
    return found


def mechanism_metapaths(schema: Schema, max_length: int = MAX_LENGTH) -> list[Metapath]:
    return [own for own in list_metapaths(schema, max_length) if path_kind(schema, own) is PathKind.MECHANISM]


def _of_length(schema: Schema, length: int) -> Iterator[Metapath]:
    # onward[n][kind]: the steps out of that kind after which a disease is n more steps away.
    onward: list[dict[int, list[Step]]] = []
    reached = set(schema.disease_kinds)
    for _ in range(length):
        onward.append({})
        for step in schema.steps:
            if schema.end(step) in reached:
                onward[-1].setdefault(schema.start(step), []).append(step)
        reached = set(onward[-1])

    def extend(prefix: Metapath, kind: int) -> Iterator[Metapath]:
        if len(prefix) == length:
            yield prefix
            return
        for step in onward[length - 1 - len(prefix)].get(kind, []):
            yield from extend((*prefix, step), schema.end(step))

    for kind in schema.drug_kinds:
        yield from extend((), kind)


def parse_metapath(schema: Schema, text: str) -> Metapath:
    """The drug-to-disease metapath that `Schema.abbreviate` writes as `text`."""
    steps = {schema.abbreviate(step): step for step in schema.steps}
    kinds, relations = re.findall("[A-Z]+", text), re.split("[A-Z]+", text)
    hops = ["".join(parts) for parts in zip(kinds, relations[1:], kinds[1:], strict=False)]
    if not hops or relations[0] or relations[-1] or not set(hops) <= set(steps):
        known = ", ".join(schema.abbreviate(step) for step in schema.steps if not step & 1)
        raise InvalidInputError(f"metapath {text!r} is not a chain of this graph's metaedges: {known}")
    metapath = tuple(steps[hop] for hop in hops)
    if schema.start(metapath[0]) not in schema.drug_kinds or schema.end(metapath[-1]) not in schema.disease_kinds:
        raise InvalidInputError(f"metapath {text!r} does not lead from a drug to a disease")
    if len(metapath) > MAX_LENGTH:
        raise InvalidInputError(f"metapath {text!r} has more than {MAX_LENGTH} edges")
    return metapath


def reverse(schema: Schema, metapath: Metapath) -> Metapath:
    return tuple(map(schema.reverse, reversed(metapath)))


def node_kinds(schema: Schema, metapath: Metapath) -> list[int]:
    return [schema.start(metapath[0]), *map(schema.end, metapath)]


def motif(schema: Schema, kinds: Sequence[int]) -> Motif | None:
    def letters(kind: int) -> str:
        if kind in schema.end_kinds:
            return "Dr" if kind in schema.drug_kinds else "Dz"
        return "G" if schema.kinds[kind].role is KindRole.GENE else "?"

    between = "".join(map(letters, kinds[1:-1]))
    return Motif(between) if between in tuple(Motif) else None


def path_kind(schema: Schema, metapath: Metapath) -> PathKind:
    return chain_kind(schema, node_kinds(schema, metapath))


def has_direct_step(schema: Schema, metapath: Metapath) -> bool:
    """Whether hiding pairs can change the metapath's counts."""
    return any(step in schema.direct_steps or schema.reverse(step) in schema.direct_steps for step in metapath)
