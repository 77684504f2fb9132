"""Giving a kind to the nodes that no table types."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from consilience.arrays import Array, Ints
from consilience.errors import InvalidInputError
from consilience.graph.schema import RelationRole
from consilience.readers.triples import Triples

UNTYPED = "Entity"


def node_kinds(triples: Triples, asked: Sequence[str]) -> Array:
    """Each node's kind: from the node table, else from a `Kind::` prefix on its id, else from how edges use it."""
    given = zip(triples.kinds, triples.ids, strict=True)
    kinds = np.array([kind or (id_.partition("::")[0] if "::" in id_ else "") for kind, id_ in given], object)
    if (kinds != "").all():
        return kinds
    ends = _relation_ends(triples)
    if (kinds == "").all():
        return _from_usage(triples, ends, _target_relations(triples, asked))
    typed = kinds != ""
    for end in np.argsort(-np.diff(ends.indptr), kind="stable"):
        nodes = ends[[end]].indices
        for commonest, _ in Counter(kinds[nodes[typed[nodes]]]).most_common(1):
            kinds[nodes[kinds[nodes] == ""]] = commonest
    kinds[kinds == ""] = UNTYPED
    return kinds


def _relation_ends(triples: Triples) -> sparse.csr_array:
    """Which nodes stand at each relation's source (row 2r) and target (row 2r + 1)."""
    rows = np.concatenate([2 * triples.relation, 2 * triples.relation + 1])
    nodes = np.concatenate([triples.source, triples.target])
    shape = (2 * len(triples.relations), len(triples.ids))
    return sparse.csr_array((np.ones(len(rows), bool), (rows, nodes)), shape=shape)


def _target_relations(triples: Triples, asked: Sequence[str]) -> Ints:
    wanted = {name.casefold() for name in asked}
    found = [
        number
        for number, name in enumerate(triples.relations)
        if (name.casefold() in wanted if asked else triples.roles.of_relation(name) is RelationRole.TREATS)
    ]
    if len(found) != (len(wanted) or 1):
        counts = zip(triples.relations, np.bincount(triples.relation), strict=True)
        choices = ", ".join(f"{name} ({count:,} edges)" for name, count in sorted(counts))
        problem = (
            f"--target {', '.join(asked)} names no relation" if asked else "no one relation clearly means 'treats'"
        )
        raise InvalidInputError(f"{problem}; choose with --target from: {choices}")
    return np.array(found)


def _from_usage(triples: Triples, ends: sparse.csr_array, targets: Ints) -> Array:
    """Relation ends that share a node hold one kind, which also finds the drugs that treat nothing yet."""
    _, group_of_end = connected_components(ends @ ends.T, directed=False)
    rows, nodes = ends.nonzero()
    group = np.full(len(triples.ids), -1)
    group[nodes] = group_of_end[rows]
    drugs, diseases = ends[2 * targets].indices, ends[2 * targets + 1].indices
    if len(both := np.intersect1d(drugs, diseases)):
        raise InvalidInputError(
            f"{triples.ids[both[0]]!r} stands at both ends of the target relation, so drugs cannot be told from "
            "diseases: add a node table with the columns id, name and kind"
        )
    prefixes = np.array([id_.partition(":")[0] if ":" in id_ else "" for id_ in triples.ids], object)
    kinds = np.full(len(group), UNTYPED, object)
    for number in np.unique(group[group >= 0]):
        first = min((triples.relations[end >> 1], end & 1) for end in np.flatnonzero(group_of_end == number))
        shared = set(prefixes[group == number]) - {""}
        kinds[group == number] = shared.pop() if len(shared) == 1 else f"{first[0]} {('source', 'target')[first[1]]}"
    for kind, own, others in (("Drug", drugs, diseases), ("Disease", diseases, drugs)):
        mixed = np.isin(group, np.intersect1d(group[own], group[others]))
        # Where some relation joins several kinds, its ends prove nothing; an id prefix of one side alone still does.
        prefixed = np.isin(prefixes, list(set(prefixes[own]) - set(prefixes[others]) - {""}))
        kinds[mixed & (kinds != "Drug")] = UNTYPED
        kinds[np.isin(group, group[own]) & (~mixed | prefixed)] = kind
        kinds[own] = kind
    return kinds
