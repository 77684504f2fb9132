"""Edges as they stand in files, numbered, and how those of several files become one list."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from consilience.arrays import Bools, Ints
from consilience.machine import in_threads
from consilience.readers.pieces import coded, concatenated, first_rows
from consilience.readers.vocabulary import CODE, Vocabulary

ANNOTATIONS = pa.schema({"confidence": pa.float64(), "references": pa.string()})


def _none() -> Ints:
    return np.zeros(0, np.int32)


@dataclass(frozen=True)
class Triples:
    """Nodes and relations are numbered in no particular order."""

    nodes: pa.Table
    """Text: `id`, and any of `name`, `kind`, `aliases` and `space`, within which alone the id names one node."""
    relations: Sequence[str] = ()
    source: Ints = field(default_factory=_none)
    relation: Ints = field(default_factory=_none)
    target: Ints = field(default_factory=_none)
    annotations: pa.Table | None = None
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    counts: Mapping[str, int] = field(default_factory=dict)
    """What was skipped or inferred on the way, by cause."""
    warnings: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.source)

    def column(self, name: str) -> pa.Array:
        """Of the nodes; empty where nothing is known."""
        if name not in self.nodes.column_names:
            return pa.repeat("", len(self.nodes))
        return self.nodes[name].combine_chunks().fill_null("")

    def with_columns(self, **columns: pa.Array | Sequence[str]) -> Triples:
        own = {name: pa.array(cells, pa.string()) for name, cells in columns.items()}
        return replace(self, nodes=pa.table(dict(zip(self.nodes.column_names, self.nodes.columns, strict=True)) | own))

    def counting(self, cause: str, count: int) -> Triples:
        return replace(self, counts={**self.counts, cause: self.counts.get(cause, 0) + int(count)})

    def __getitem__(self, rows: Bools) -> Triples:
        """Some edges, and all nodes."""
        annotations = None if self.annotations is None else self.annotations.filter(rows)
        ends = {name: getattr(self, name)[rows] for name in ("source", "relation", "target")}
        return replace(self, annotations=annotations, **ends)


def joined(parts: Sequence[Triples]) -> Triples:
    """All their edges in order. A node that stands several times becomes one, with the first thing said of it."""
    mentions = Triples(pa.concat_tables([own.nodes for own in parts], promote_options="default"))
    keys = mentions.column("id")
    if "space" in mentions.nodes.column_names:
        keys = pc.binary_join_element_wise(mentions.column("space"), keys, "\n")
    numbers = keys.dictionary_encode().indices.to_numpy()
    nodes = pa.table({name: _first_filled(mentions.column(name), numbers) for name in mentions.nodes.column_names})

    starts = np.cumsum([0, *(len(own.nodes) for own in parts)])

    def renumbered(end: str) -> Ints:
        taken = (pc.take(numbers[at:], getattr(own, end)) for at, own in zip(starts, parts, strict=False) if len(own))
        ends: Ints = pa.chunked_array(list(taken), pa.int32()).to_numpy()
        return ends

    relation, (source, target) = (
        _relations([own for own in parts if len(own)]),
        in_threads(renumbered, ("source", "target")),
    )
    annotations = None
    if any(own.annotations is not None for own in parts):
        annotations = pa.concat_tables(own.annotations or _no_annotations(len(own)) for own in parts)
    vocabulary = Vocabulary.joined([own.vocabulary for own in parts])
    counts = {cause: sum(own.counts.get(cause, 0) for own in parts) for part in parts for cause in part.counts}
    edges = relation.dictionary.to_pylist(), source, relation.indices.to_numpy(), target
    return Triples(nodes, *edges, annotations, vocabulary, counts, [text for own in parts for text in own.warnings])


def _relations(parts: Sequence[Triples]) -> pa.DictionaryArray:
    names = [name for own in parts for name in own.relations]
    if len(parts) == 1 and len(set(map(str.casefold, names))) == len(names):
        return coded(parts[0].relation, names)
    uses = [count for own in parts for count in np.bincount(own.relation, minlength=len(own.relations)).tolist()]
    spellings = iter(one_spelling(names, uses))
    return concatenated([coded(own.relation, list(islice(spellings, len(own.relations)))) for own in parts])


def _no_annotations(count: int) -> pa.Table:
    return pa.table({own.name: pa.nulls(count, own.type) for own in ANNOTATIONS})


def _first_filled(cells: pa.Array, numbers: Ints) -> pa.Array:
    filled = np.flatnonzero(pc.not_equal(cells, "").to_numpy(False))
    return pa.concat_arrays([cells, pa.array([""])]).take(first_rows(numbers, filled))


def one_spelling(names: Sequence[str], uses: Sequence[int]) -> list[str]:
    """Names that differ only in letter case, all spelled the commonest way. In a code such as CtD, case has meaning."""
    totals: Counter[str] = Counter()
    for name, count in zip(names, uses, strict=True):
        totals[name] += count
    codes = Counter(name.casefold() for name in totals if CODE.fullmatch(name))
    keys = {name: name if CODE.fullmatch(name) and codes[name.casefold()] > 1 else name.casefold() for name in totals}
    commonest = {
        keys[name]: name for name in sorted(totals, key=lambda own: (bool(CODE.fullmatch(own)), totals[own], own))
    }
    return [commonest[keys[name]] for name in names]
