"""From one edge table to triples."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from consilience.arrays import Bools, Ints
from consilience.errors import InvalidInputError
from consilience.readers import neo4j
from consilience.readers.formats import COLUMNS, ENDS, NEO4J, TRIPLES, Format
from consilience.readers.headings import find_columns
from consilience.readers.pairs import HEADINGS, PAIR_VERDICTS, denied, negated
from consilience.readers.pieces import coded, constant, equal, first_rows, where
from consilience.readers.tables import NUMBER, Table, first_cells, read_table
from consilience.readers.triples import Triples
from consilience.readers.vocabulary import Vocabulary

MOST_RELATIONS = 5000
MISSING = "^(null|)$"
"""In columns that the user named, as DGIdb's and DrugCentral's have gaps."""
_NODE_HEADINGS = {**HEADINGS, "gene": "(gene|protein)(_?(id|name|symbol))?"}


def read_edges(path: Path, form: Format, guessed: bool = True) -> tuple[Triples, Table]:
    """The triples, and their rows. A node stands once for each end that it is at; `joined` makes one of them."""
    table = read_table(path, form.edges, form.required, form.header)
    if form is TRIPLES and guessed:
        _require_plain_triples(table)
    elif form.name != COLUMNS and table.headings.get("source", "").lower() == "source":
        _require_source_nodes(table)
    table = replace(
        table, coded={name: constant(text, len(table)) for name, text in form.constants.items()} | {**table.coded}
    )
    table = neo4j.completed(table, "relation") if form is NEO4J else table
    counts, skipped = {}, np.zeros(len(table), bool)
    for cause, rows in _no_facts(table, form).items():
        counts[cause], skipped = int((rows & ~skipped).sum()), skipped | rows
    table = table.without(skipped)
    table.require_filled("source", "relation", "target")
    (sources, source), (targets, target) = (_nodes(table, end) for end in ENDS)
    relations, relation, verbs = _relations(table)
    if len(relations) > MOST_RELATIONS:
        raise InvalidInputError(
            f"{path} has {len(relations):,} relations, and the limit is {MOST_RELATIONS:,}; is that the right column?"
        )
    nodes = pa.concat_tables([sources, targets], promote_options="default")
    ends = source, relation, target + len(sources)
    return Triples(nodes, relations, *ends, _annotations(table), Vocabulary(verbs=verbs), counts), table


def _require_plain_triples(table: Table) -> None:
    """With no known heading, the columns are taken as source, relation, target only where nothing speaks against it."""
    remedy = "name or number the source, the relation and the target with --columns, or give --format triples"
    source, relation, target = (table.coded[name] for name in ("source", "relation", "target"))
    if table.width > 4:
        cells = ", ".join(cell[:40] for cell in first_cells(table.path)[:30])
        raise InvalidInputError(f"{table.path} has {table.width} columns ({cells}); name or number them with --columns")
    if len(relation.dictionary) > 20 + 2 * min(len(source.dictionary), len(target.dictionary)):
        raise InvalidInputError(f"the second column of {table.path} looks like nodes, not relations; {remedy}")
    first = [own[0].as_py() for own in (source, relation, target)] if len(table) > len(relation.dictionary) else []
    wordy = first and all(re.fullmatch(r"[A-Za-z][A-Za-z ._()-]*\d?", cell) for cell in first)
    if wordy and sum(equal(own, cell).sum() for own in (source, relation, target) for cell in first) == len(first):
        raise table.error(0, f"this looks like a header ({', '.join(first)}); {remedy}")


def _require_source_nodes(table: Table) -> None:
    """In `drug,interaction,target,source`, the last column says where an edge came from."""
    cells = [own.strip(' "') for own in first_cells(table.path)]
    before = list(takewhile(table.headings["target"].__ne__, cells))
    if table.headings["source"] in cells[len(before) :] and (found := find_columns(before, _NODE_HEADINGS)):
        other = before[min(found.values())]
        raise InvalidInputError(
            f"in {table.path}, an edge may start at its {other!r} or at its {table.headings['source']!r}; "
            f"say which, as in --columns source={other}"
        )


def _no_facts(table: Table, form: Format) -> dict[str, Bools]:
    columns, found = table.coded, {}
    if "negated" in columns:
        found["negated_edges"] = negated(table)
    if columns.keys() & PAIR_VERDICTS.keys() - {"negated"}:
        found["denied_rows"] = denied(table)
    if form.name == COLUMNS:
        found["rows_with_a_gap"] = np.any([where(columns[name], MISSING) for name in (*ENDS, "relation")], axis=0)
    return found


def _combinations(first: pa.DictionaryArray, second: pa.DictionaryArray | None) -> tuple[Ints, Ints | None]:
    """Numbers the distinct pairs of cells. Returns each row's number and, if `second` adds any, each number's row."""
    if second is None:
        return first.indices.to_numpy(), None
    keys = first.indices.to_numpy().astype(np.int64) * len(second.dictionary) + second.indices.to_numpy()
    numbers = pa.array(keys).dictionary_encode().indices.to_numpy()
    return numbers, first_rows(numbers)


def _nodes(table: Table, end: str) -> tuple[pa.Table, Ints]:
    described = {name.removeprefix(f"{end}_"): own for name, own in table.coded.items() if name.startswith(f"{end}_")}
    numbers, rows = _combinations(table.coded[end], described.get("kind"))
    nodes = {"id": table.coded[end].dictionary}
    if described:
        rows = first_rows(numbers) if rows is None else rows
        nodes = {
            name: own.take(rows).dictionary_decode() for name, own in ({"id": table.coded[end]} | described).items()
        }
    if space := neo4j.id_space(table.headings.get(end, "")):
        nodes["space"] = pa.repeat(space, len(nodes["id"]))
    return pa.table(nodes), numbers


def _relations(table: Table) -> tuple[list[str], Ints, Mapping[str, str]]:
    """Their names, each row's, and their verbs. One whose rows differ in direction, or in PrimeKG's verb, is split."""
    columns, detail = table.coded, "direction" if "direction" in table.coded else "verb"
    if detail not in columns:
        return columns["relation"].dictionary.to_pylist(), columns["relation"].indices.to_numpy(), {}
    column = columns[detail]
    if detail == "direction" and "aspect" in columns:  # More degradation is not more of the thing.
        plain = where(columns["aspect"], "^$|activity|abundance|expression|synthesis")
        column = coded(np.where(plain, column.indices, len(column.dictionary)), [*column.dictionary.to_pylist(), ""])
    numbers, rows = _combinations(columns["relation"], column)
    names, details = (own.take(rows).to_pylist() for own in (columns["relation"], column))
    if detail == "direction":
        return [f"{name}/{own}" if own else name for name, own in zip(names, details, strict=True)], numbers, {}
    if table.headings.get("verb", "").lower() == "display_relation":
        names = [f"{name}_{own}" if names.count(name) > 1 else name for name, own in zip(names, details, strict=True)]
        return names, numbers, dict(zip(names, details, strict=True))
    # A label words a relation such as RO:0002434. RTX-KG2's would only blur a name that is words already.
    labels = sorted(zip(names, details, strict=True))
    return names, numbers, {name: own for name, own in labels if own not in ("", "NA") and re.search(r"\d", name)}


def _annotations(table: Table) -> pa.Table | None:
    columns, count = table.coded, len(table)
    if not {"confidence", "references"} & set(columns):
        return None
    confidence, references = pa.nulls(count, pa.float64()), pa.nulls(count, pa.string())
    if own := columns.get("confidence"):
        text = pc.replace_substring(own.dictionary, ",", ".")
        values = pc.if_else(pc.match_substring_regex(text, NUMBER), text, None).cast(pa.float64())
        fine = pc.or_(pc.equal(text, ""), pc.fill_null(pc.less_equal(values, 1), False))
        if (row := pc.index(fine.take(own.indices), False).as_py()) >= 0:
            raise table.error(row, f"the confidence {own[row].as_py()!r} is not a number from 0 to 1")
        confidence = values.take(own.indices)
    if own := columns.get("references"):
        listed = pc.replace_substring_regex(pc.utf8_trim(own.dictionary, "[]'\""), r"['\"]?\s*[|;,ǂ]\s*['\"]?", "|")
        references = coded(own.indices, listed).dictionary_decode()
    return pa.table({"confidence": confidence, "references": references})
