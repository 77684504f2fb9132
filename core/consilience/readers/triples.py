"""Finding a graph's files, and reading them into numbered triples."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from consilience.arrays import Ints
from consilience.errors import InvalidInputError
from consilience.readers.tables import NUMBER, Table, read_table
from consilience.readers.vocabulary import CODE, Roles

TABLE_NAME = re.compile(r"[^.].*\.(tsv|csv|sif|txt|tab)(\.(gz|bz2|zst))?", re.IGNORECASE)
EDGE_HEADINGS = {
    "source": r"(source|head|subject|from|start|src)(_?(id|node))?|h|s",
    "relation": r"(metaedge|relation|relationship|predicate|edge|rel)(_?type)?|type|interaction|r|p",
    "target": r"(target|tail|object|to|end|dst)(_?(id|node))?|t|o",
    "confidence": r"confidence",
    "references": r"references|pmids|publications",
}
NODE_HEADINGS = {
    "id": r"(node_?)?id|identifier",
    "name": r"(node_?)?name",
    "kind": r"(node_?)?(kind|type)|category",
    "synonyms": r"synonyms?|alias(es)?",
    "xrefs": r"xrefs?|cross_?references?|equivalent_?(ids|identifiers)",
}


@dataclass(frozen=True)
class Triples:
    """Edges as they stand in the files. Nodes and relations are numbered in no particular order."""

    ids: list[str]
    names: list[str]
    kinds: list[str]
    """Empty where no node table gives one, as is the name."""
    relations: list[str]
    source: Ints
    relation: Ints
    target: Ints
    annotations: pa.Table | None
    roles: Roles
    aliases: Mapping[str, str] = field(default_factory=dict)
    """By id: synonyms and cross references, joined by `|`."""
    verbs: Mapping[str, str] = field(default_factory=dict)
    """By relation, where the format says how one reads."""
    left_out: Mapping[str, int] = field(default_factory=dict)
    """What the format's reader skipped, by cause."""


def read_triples(path: Path) -> Triples:
    """Read a folder (edges, and optionally nodes and roles) or one edge file."""
    edge_file, node_file, role_file = _locate(path)
    edges = read_table(edge_file, EDGE_HEADINGS, required=3)
    if not edges.has_header and edges.width > 4:
        raise InvalidInputError(f"{edge_file} has {edges.width} columns: head three of them source, relation, target")
    edges.require_filled("source", "relation", "target")
    count = len(edges.columns["source"])
    if not count:
        raise InvalidInputError(f"{edge_file} lists no edges")
    listed, aliases = _read_nodes(node_file) if node_file else ({}, {})
    ends = [*edges.columns["source"].chunks, *edges.columns["target"].chunks]
    ids, numbers = _number(pa.chunked_array([*ends, pa.array(listed, pa.string())]))
    spellings, spelling = _number(edges.columns["relation"])
    relations, merged = _number(pa.chunked_array([_one_spelling(spellings, np.bincount(spelling).tolist())]))
    described = [listed.get(id_, ("", "")) for id_ in ids]
    return Triples(
        ids=ids,
        names=[name for name, _ in described],
        kinds=_one_spelling([kind for _, kind in described], [1] * len(ids)),
        relations=relations,
        source=numbers[:count],
        relation=merged[spelling],
        target=numbers[count : 2 * count],
        annotations=_annotations(edges),
        roles=Roles.read(role_file) if role_file else Roles(),
        aliases=aliases,
    )


def _locate(path: Path) -> tuple[Path, Path | None, Path | None]:
    """The edge, node and role tables. An edge file given alone brings the node table of the matching name."""
    if not path.is_dir():
        twin = TABLE_NAME.fullmatch(path.name) and "edges" in path.name and path.name.rpartition("edges")[0] + "nodes."
        siblings = _tables(path.parent) if twin and path.exists() else []
        return path, _at_most_one([file for file in siblings if twin and file.name.startswith(twin)], "node"), None
    tables = _tables(path)
    nodes, edges, roles = ([f for f in tables if word in f.name.lower()] for word in ("node", "edge", "roles"))
    edge_file = _at_most_one(edges or [file for file in tables if file not in nodes + roles], "edge")
    if not edge_file:
        raise InvalidInputError(f"{path} holds no edge table (a .tsv, .csv, .sif or .txt file, compressed or not)")
    return edge_file, _at_most_one([f for f in nodes if f != edge_file], "node"), _at_most_one(roles, "role")


def _tables(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if TABLE_NAME.fullmatch(file.name) and file.is_file())


def _at_most_one(files: list[Path], what: str) -> Path | None:
    if len(files) > 1:
        names = ", ".join(file.name for file in files)
        raise InvalidInputError(f"{files[0].parent} has several files that could be the {what} table: {names}")
    return files[0] if files else None


def _read_nodes(path: Path) -> tuple[dict[str, tuple[str, str]], dict[str, str]]:
    """By id: each node's name and kind, and its aliases."""
    table = read_table(path, NODE_HEADINGS, required=1)
    if not table.has_header:
        raise InvalidInputError(f"{path} needs a header that names its columns: id, name, kind")
    table.require_filled("id")
    ids = table.columns["id"].to_pylist()
    names, kinds = (table.columns[c].to_pylist() if c in table.columns else [""] * len(ids) for c in ("name", "kind"))
    listed: dict[str, tuple[str, str]] = {}
    for row, (id_, described) in enumerate(zip(ids, zip(names, kinds, strict=True), strict=True)):
        if listed.setdefault(id_, described) != described:
            raise table.error(row, f"{id_!r} is listed again with another name or kind")
    aliases: dict[str, str] = {}
    for column in (table.columns[name] for name in ("synonyms", "xrefs") if name in table.columns):
        for id_, cell in zip(ids, column.to_pylist(), strict=True):
            aliases[id_] = f"{aliases.get(id_, '')}|{cell}".strip("|")
    return listed, aliases


def _number(column: pa.ChunkedArray) -> tuple[list[str], Ints]:
    """The distinct texts, and each cell's place among them."""
    chunks = column.dictionary_encode().chunks
    return chunks[-1].dictionary.to_pylist(), np.concatenate([chunk.indices.to_numpy() for chunk in chunks])


def _one_spelling(names: list[str], uses: list[int]) -> list[str]:
    """Names that differ only in letter case, all spelled the commonest way. In a code such as CtD, case has meaning."""
    totals: Counter[str] = Counter()
    for name, count in zip(names, uses, strict=True):
        totals[name] += count
    keys = {name: name if CODE.fullmatch(name) else name.casefold() for name in totals}
    commonest = {keys[name]: name for name in sorted(totals, key=lambda name: (totals[name], name))}
    return [commonest[keys[name]] for name in names]


def _annotations(edges: Table) -> pa.Table | None:
    if not {"confidence", "references"} & set(edges.columns):
        return None
    count = len(edges.columns["source"])
    confidence, references = pa.nulls(count, pa.float64()), pa.nulls(count, pa.string())
    if "confidence" in edges.columns:
        text = pc.replace_substring(edges.columns["confidence"], ",", ".")
        numeric = pc.match_substring_regex(text, NUMBER)
        confidence = pc.if_else(numeric, text, None).cast(pa.float64())
        fine = pc.or_(pc.equal(text, ""), pc.fill_null(pc.less_equal(confidence, 1), False))
        if (row := pc.index(fine, False).as_py()) >= 0:
            cell = edges.columns["confidence"][row].as_py()
            raise edges.error(row, f"the confidence {cell!r} is not a number from 0 to 1")
    if "references" in edges.columns:
        references = pc.replace_substring_regex(edges.columns["references"], r"\s*[|;,]\s*", "|")
    return pa.table({"confidence": confidence, "references": references})
