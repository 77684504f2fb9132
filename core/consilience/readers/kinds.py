"""Giving a kind to the nodes that no table types, and one kind to those that have several."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from consilience.arrays import Array, Ints
from consilience.errors import InvalidInputError
from consilience.graph.schema import RelationRole
from consilience.readers.categories import one_kind
from consilience.readers.triples import Triples, one_spelling
from consilience.readers.vocabulary import CODE_KINDS, code_of, verb

if TYPE_CHECKING:
    from scipy import sparse

UNTYPED = "Entity"
AGREEMENT = 0.9
"""An untyped node gets the kind that this share of the nodes with its prefix, or at its end of a relation, have."""
MOST_PREFIXES = 200


def stated_kinds(triples: Triples) -> pa.Array:
    """From the files, or else from a `Kind::` prefix on the id. Empty where neither gives one."""
    kinds = triples.column("kind")
    if pc.any(untyped := pc.equal(kinds, "")).as_py():
        prefixes = pc.extract_regex(triples.column("id"), "^(?P<kind>.*?)::").field("kind")
        kinds = pc.if_else(untyped, prefixes.fill_null(""), kinds)
    cells = kinds.dictionary_encode()
    uses = np.bincount(cells.indices).tolist()
    return pa.array(one_spelling(one_kind(cells.dictionary.to_pylist(), uses), uses), pa.string()).take(cells.indices)


def with_kinds(triples: Triples, asked: Sequence[str]) -> Triples:
    """Gives every node a kind. Where none is stated, it is inferred from the node's prefix and its edges."""
    stated = stated_kinds(triples)
    if not (untyped := pc.sum(pc.equal(stated, "")).as_py()):
        return triples.with_columns(kind=stated)
    kinds, ends = stated.to_numpy(False), _relation_ends(triples)
    prefixes = np.array(
        [id_.partition(":")[0] if ":" in id_ else "" for id_ in triples.column("id").to_pylist()], object
    )
    if untyped == len(kinds):
        kinds = _from_codes(triples, ends)
    if (typed := kinds != "").any():
        alike = [np.flatnonzero(prefixes == own) for own in sorted(set(prefixes[~typed]) - {""})[:MOST_PREFIXES]]
        at_ends = [ends[[end]].indices for end in np.argsort(-np.diff(ends.indptr), kind="stable")]
        for nodes in (*alike, *at_ends):
            for commonest, count in Counter(kinds[nodes[typed[nodes]]]).most_common(1):
                if count >= AGREEMENT * typed[nodes].sum():
                    kinds[nodes[kinds[nodes] == ""]] = commonest
        kinds[kinds == ""] = UNTYPED
    else:
        kinds = _from_usage(triples, ends, prefixes, _target_relations(triples, asked))
    return triples.with_columns(kind=kinds.tolist()).counting("nodes_of_inferred_kind", untyped)


def _from_codes(triples: Triples, ends: sparse.csr_array) -> Array:
    """In MIND's triples, a relation's name ends in the letters of the kinds that it joins."""
    codes = [code_of(name) for name in triples.relations]
    letters = np.array([own[end] if own else "" for own in codes for end in ("source", "target")])
    if not (known := sorted(set(letters) - {""})):
        return np.full(ends.shape[1], "", object)
    votes = ends.T @ (letters[:, None] == np.array(known)).astype(np.float32)
    names = np.array([CODE_KINDS.get(own, own) for own in known], object)
    return np.asarray(np.where(votes.any(axis=1), names[votes.argmax(axis=1)], ""))


def _relation_ends(triples: Triples) -> sparse.csr_array:
    """Which nodes stand at each relation's source (row 2r) and target (row 2r + 1)."""
    from scipy import sparse  # Slow to import, and most graphs state their kinds.

    rows = np.concatenate([2 * triples.relation, 2 * triples.relation + 1])
    nodes = np.concatenate([triples.source, triples.target])
    shape = (2 * len(triples.relations), len(triples.nodes))
    return sparse.csr_array((np.ones(len(rows), bool), (rows, nodes)), shape=shape)


def _target_relations(triples: Triples, asked: Sequence[str]) -> Ints:
    """None, where it is unclear."""
    wanted, told = {name.casefold() for name in asked}, triples.vocabulary
    found = [
        number
        for number, name in enumerate(triples.relations)
        if (wanted & {name.casefold(), verb(name)} if asked else told.of_relation(name) is RelationRole.TREATS)
    ]
    return np.array(found if asked or len(found) == 1 else [], np.int64)


def _from_usage(triples: Triples, ends: sparse.csr_array, prefixes: Array, targets: Ints) -> Array:
    """Relation ends that share a node hold one kind, which also finds the drugs that treat nothing yet."""
    from scipy.sparse.csgraph import connected_components

    _, group_of_end = connected_components(ends @ ends.T, directed=False)
    rows, nodes = ends.nonzero()
    group = np.full(len(prefixes), -1)
    group[nodes] = group_of_end[rows]
    drugs, diseases = ends[2 * targets].indices, ends[2 * targets + 1].indices
    if len(both := np.intersect1d(drugs, diseases)):
        raise InvalidInputError(
            f"{triples.column('id')[both[0]].as_py()!r} stands at both ends of the target relation, so drugs "
            "cannot be told from diseases: add a node table with the columns id, name and kind"
        )
    kinds = np.full(len(group), UNTYPED, object)
    for number in np.unique(group[group >= 0]):
        first = min((triples.relations[end >> 1], end & 1) for end in np.flatnonzero(group_of_end == number).tolist())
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
