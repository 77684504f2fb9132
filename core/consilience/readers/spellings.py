"""Ids that differ only in letter case. They may be one node, or a human gene and a mouse's."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from consilience.graph.schema import KindRole
from consilience.readers.triples import Triples, joined


def look_alikes(triples: Triples) -> list[list[int]]:
    """The nodes in groups whose ids differ only in case."""
    keys = pc.utf8_lower(pc.binary_join_element_wise(triples.column("space"), triples.column("id"), "\n"))
    numbers, groups = keys.dictionary_encode().indices.to_numpy(), defaultdict(list)
    for node in np.flatnonzero(np.bincount(numbers)[numbers] > 1).tolist():
        groups[numbers[node]].append(node)
    return list(groups.values())


def with_one_spelling(triples: Triples) -> Triples:
    """Such ids become one where that is clear, and are warned of where it is not. A node table settles it."""
    if not (groups := look_alikes(triples)):
        return triples
    ids, names, kinds = (triples.column(name).to_pylist() for name in ("id", "name", "kind"))
    uses, before = np.bincount(np.r_[triples.source, triples.target], minlength=len(ids)), list(ids)
    for group in groups:
        group.sort(key=lambda node: (not (names[node] or kinds[node]), -uses[node], ids[node]))
        listed = [node for node in group if names[node] or kinds[node]]
        for node in group:
            kind = triples.vocabulary.of_kind(kinds[node] or before[node].partition("::")[0])
            twins = (own for own in group if names[own] == names[node] and _is_same(before[own], before[node], kind))
            ids[node] = before[listed[0] if len(listed) == 1 else next(twins)]
    if count := sum(map(str.__ne__, ids, before, strict=True)):
        triples = joined([triples.with_columns(id=ids)]).counting("ids_matched_by_case", count)
    if not (left := look_alikes(triples)):
        return triples
    one, other = sorted(triples.column("id").take(left[0]).to_pylist())[:2]
    warning = f"ids that differ only in letter case are kept apart: {one!r} and {other!r}, of {len(left):,} such sets"
    return replace(triples, warnings=[warning])


def _is_same(one: str, other: str, kind: KindRole) -> bool:
    """Case means nothing in a prefix or a word. It does in SMILES, in genes, and in KEGG's D00123 beside d00123."""
    one, other = sorted(own.rpartition(":")[2] for own in (one, other))
    if one == other or " " in one:
        return True
    symbols = one.isupper() and other == one.capitalize() and kind not in (KindRole.DRUG, KindRole.DISEASE)
    return not symbols and bool(re.fullmatch(r"([^\W\d]|['-])+", one))
