"""From triples to a `Graph`. The result does not depend on the order of the rows."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from consilience.arrays import Ints, as_keys
from consilience.errors import InvalidInputError
from consilience.graph.catalog import Catalog
from consilience.graph.graph import Graph
from consilience.graph.links import Links
from consilience.graph.nodes import Nodes
from consilience.graph.pairs import Pairs
from consilience.graph.schema import Kind, KindRole, Metaedge, Schema, Step
from consilience.machine import in_threads
from consilience.readers import vocabulary
from consilience.readers.abbreviations import abbreviate
from consilience.readers.triples import Triples

RUN = 1 << 18
"""So many rows are grouped at a time, within the processor's cache."""
_FIRST = list(map(KindRole, ["drug", "class", "other", "disease", "phenotype", "anatomy", "process", "gene"]))
"""Where a format lists an edge's ends in either order, the kind that stands earlier here is its source."""


class _Key(NamedTuple):
    relation: str
    source: int
    target: int


@dataclass(frozen=True)
class _Group:
    """One metaedge's rows."""

    rows: Ints
    turned: Ints
    """Those that list its target first."""


def build_graph(triples: Triples) -> Graph:
    """The nodes and edges, with no target chosen yet. Every node must have a kind."""
    kind_names, table, kind, index = _sort_nodes(triples)
    sizes, told = np.bincount(kind).tolist(), triples.vocabulary
    roles = list(map(told.of_kind, kind_names))
    groups = _oriented(triples, _group_rows(triples, kind), roles)
    kind_letters, relation_letters = abbreviate(
        kind_names, [(name if vocabulary.code_of(name) else told.wording(name), a, b) for name, a, b in groups]
    )
    kinds = tuple(map(Kind, kind_names, kind_letters, roles, sizes, strict=True))

    metaedges, annotations = [], {}
    links: dict[Step, Links] = {}
    made = in_threads(partial(_link, triples, index, sizes), groups.items())
    for number, ((relation, source, target), (ways, notes)) in enumerate(zip(groups, made, strict=True)):
        links |= dict(enumerate(ways, start=2 * number))
        if notes is not None:
            annotations[number] = notes
        verb, role = vocabulary.predicate(told.wording(relation), roles[source]), told.of_relation(relation)
        metaedges.append(Metaedge(relation, source, target, len(ways) == 1, verb, relation_letters[number], role))

    schema = Schema(kinds, tuple(metaedges), targets=())
    return Graph(Catalog(schema, Nodes(table, kinds), Pairs.joined()), links, annotations)


def _sort_nodes(triples: Triples) -> tuple[list[str], pa.Table, Ints, Ints]:
    """The kinds' names, the sorted node table, and the kind and index of each node as the triples number them."""
    ids, names = triples.column("id"), triples.column("name")
    kind_names = sorted(pc.unique(triples.column("kind")).to_pylist())
    kind = pc.index_in(triples.column("kind"), pa.array(kind_names)).to_numpy()
    if pc.any(unnamed := pc.equal(names, "")).as_py():
        names = pc.if_else(unnamed, pc.replace_substring_regex(ids, "^.*?::(.)", r"\1"), names)
    table = pa.table({"kind": kind, "id": ids, "name": names})
    if pc.any(pc.not_equal(triples.column("aliases"), "")).as_py():
        table = table.append_column("aliases", triples.column("aliases"))
    order = pc.sort_indices(table, [("kind", "ascending"), ("id", "ascending")]).to_numpy()
    table, index = table.take(order), np.empty(len(order), np.int32)
    twice = pc.and_(*(pc.equal(table[name][1:], table[name][:-1]) for name in ("kind", "id")))
    if (row := pc.index(twice, True).as_py()) >= 0:
        raise InvalidInputError(f"two nodes of kind {kind_names[kind[order[row]]]} have the id {table['id'][row]}")
    index[order] = np.arange(len(order)) - np.searchsorted(kind[order], kind[order])
    return kind_names, table.drop_columns("kind"), kind, index


def _group_rows(triples: Triples, kind: Ints) -> dict[_Key, Ints]:
    """The rows of each relation and pair of kinds, without self loops."""
    kinds = int(kind.max()) + 1
    shape = (len(triples.relations), kinds, kinds)
    # The smallest type saves memory, and lets NumPy use its radix sort.
    loop = int(np.prod(shape))
    kind = kind.astype(np.min_scalar_type(loop))

    def split(first: int) -> dict[int, Ints]:
        source, relation, target = (
            own[first : first + RUN] for own in (triples.source, triples.relation, triples.target)
        )
        codes = (relation.astype(kind.dtype) * kinds + kind.take(source)) * kinds + kind.take(target)
        codes[source == target] = loop
        order = np.argsort(codes, kind="stable")
        pieces = np.split((order + first).astype(np.int32), np.flatnonzero(np.diff(codes[order])) + 1)
        return {int(codes[rows[0] - first]): rows for rows in pieces}

    runs, groups = list(in_threads(split, range(0, len(triples), RUN))), {}
    for code in set().union(*runs) - {loop}:
        relation, source, target = map(int, np.unravel_index(code, shape))
        rows = np.concatenate([own.pop(code) for own in runs if code in own])
        groups[_Key(triples.relations[relation], source, target)] = rows
    return groups


def _oriented(triples: Triples, rows: dict[_Key, Ints], roles: list[KindRole]) -> dict[_Key, _Group]:
    """In sorted order. Between two kinds, a relation with no direction is one metaedge, whichever end stands first."""

    def precedence(key: _Key) -> tuple[int, int]:
        return _FIRST.index(roles[key.source]), key.source

    groups, none = {}, np.zeros(0, np.int32)
    for key in sorted(rows, key=precedence):
        back = _Key(key.relation, key.target, key.source)
        if key.source == key.target:
            groups[key] = _Group(rows[key], none)
        elif back in groups and (
            triples.vocabulary.is_symmetric(key.relation) or _mirrored(triples, rows[key], rows[back])
        ):
            groups[back] = _Group(rows[back], rows[key])
        elif triples.vocabulary.symmetric.get(key.relation):
            first = min(key, back, key=precedence)
            groups[first] = _Group(rows[key], none) if first == key else _Group(none, rows[key])
        else:
            groups[key] = _Group(rows[key], none)
    return dict(sorted(groups.items()))


def _mirrored(triples: Triples, rows: Ints, others: Ints) -> bool:
    keys = as_keys(triples.source[rows], triples.target[rows]), as_keys(triples.target[others], triples.source[others])
    return np.array_equal(_distinct(keys[0]), _distinct(keys[1]))


def _distinct(keys: Ints) -> Ints:
    """Sorts `keys` in place."""
    keys.sort()
    return keys if (new := keys[1:] != keys[:-1]).all() else keys[np.r_[True, new]]


def _link(
    triples: Triples, index: Ints, sizes: list[int], item: tuple[_Key, _Group]
) -> tuple[list[Links], pa.Table | None]:
    """A metaedge's links in each direction, or in its one if it is symmetric, and their annotations."""
    key, group = item
    rows, turned = np.concatenate([group.rows, group.turned], dtype=np.intp), slice(len(group.rows), None)
    starts, ends = index.take(triples.source.take(rows)), index.take(triples.target.take(rows))
    starts[turned], ends[turned] = ends[turned], starts[turned].copy()
    symmetric = key.source == key.target and triples.vocabulary.is_symmetric(key.relation)
    ways = [] if symmetric else [_distinct(as_keys(starts, ends)), _distinct(as_keys(ends, starts))]
    if symmetric or (key.source == key.target and np.array_equal(ways[0], ways[1])):
        starts, ends, rows = np.r_[starts, ends], np.r_[ends, starts], np.r_[rows, rows]
        ways = ways[:1] or [_distinct(as_keys(starts, ends))]
    notes = triples.annotations and _merge_annotations(_take(triples.annotations, rows), as_keys(starts, ends))
    return [Links.from_keys(own, sizes[kind]) for own, kind in zip(ways, key[1:], strict=False)], notes


def _take(table: pa.Table, rows: Ints) -> pa.Table:
    """`take` joins a column's chunks first, so it is given only the stretch that holds the rows."""
    first = int(rows.min())
    return table.slice(first, int(rows.max()) - first + 1).take(rows - first)


def _merge_annotations(rows: pa.Table, keys: Ints) -> pa.Table:
    """One row per edge, in key order: a repeated edge keeps all its references and its highest confidence.

    Having none is being certain.
    """
    rows = rows.set_column(1, "references", pc.fill_null(rows["references"], ""))
    order = np.argsort(keys)
    if np.diff(keys[order]).all():
        return rows.take(order)
    merged = (
        rows.append_column("key", [keys])
        .group_by("key", use_threads=False)
        .aggregate([("confidence", "max", pc.ScalarAggregateOptions(skip_nulls=False)), ("references", "distinct")])
    )
    merged = merged.sort_by("key")
    references = pc.binary_join(merged["references_distinct"], "|")
    return pa.table({"confidence": merged["confidence_max"], "references": references})
