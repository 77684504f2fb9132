"""Reading a list of drug-disease pairs, given by name or id."""

import re
from pathlib import Path

import numpy as np

from consilience.answers import Side
from consilience.arrays import Bools
from consilience.errors import ConsilienceError, InvalidInputError
from consilience.graph.catalog import Catalog
from consilience.graph.pairs import Pairs
from consilience.readers.pieces import where
from consilience.readers.tables import Table, has_header, read_table

_SUFFIX = r"s?(_?(id|identifier|curie|code|name|label))?"
HEADINGS = {
    "drug": f"(drug|compound|chemical|drugbank|medication|medicine|treatment){_SUFFIX}",
    "disease": f"(disease|indication|ind|condition|disorder|illness|doid){_SUFFIX}",
}
ID_HEADINGS = {
    "drug": "(drug|compound|chemical|drugbank)_?id",
    "disease": "(disease|indication|ind|condition)_?id|doid",
}
NAME_HEADINGS = {"drug": "(drug|compound|chemical)_?name", "disease": "(disease|indication|ind|condition)_?name"}
TRUE = ("1", "1.0", "true", "yes", "positive", "approved")
FALSE = ("0", "0.0", "false", "no", "negative", "failed", "terminated", "withdrawn", "suspended")
"""What a `label` or `status` column says of a pair that is no indication."""
VERDICTS = {"label": "label", "status": "(.*_)?status", "negated": "negated"}
"""Columns that may deny a row."""
PAIR_VERDICTS = VERDICTS | {
    "category": "category|type|relation(ship)?(_name)?|predicate",
    "evidence": "direct_?evidence",
}
"""PharmacotherapyDB's, DrugCentral's and CTD's tables of pairs list more than indications."""
_FALSE = "|".join(map(re.escape, FALSE))
_DENIAL = rf"^({_FALSE}|not)$|^(fail|terminat|withdr|suspend|not[ _-]|contra-?indicat)"
_ENDS = {"drug": f"(source|head|subject){_SUFFIX}", "disease": f"(target|tail|object){_SUFFIX}"}


def read_pair_table(path: Path, more: dict[str, str] | None = None) -> Table:
    """The `drug` and `disease` columns, those so headed or else the first two, and any `more` that it has."""
    table = read_table(path, (HEADINGS if has_header(path, HEADINGS, 2) else _ENDS) | (more or {}), required=2)
    table.require_filled(*HEADINGS)
    if not len(table.columns["drug"]):
        raise InvalidInputError(f"{path} lists no pairs")
    return table


def read_named_pairs(path: Path) -> list[tuple[str, str]]:
    """The file's pairs as it spells them, for a caller that has no graph at hand."""
    return _rows(read_pair_table(path))


def _rows(table: Table) -> list[tuple[str, str]]:
    return list(zip(table.columns["drug"].to_pylist(), table.columns["disease"].to_pylist(), strict=True))


def read_indications(path: Path, catalog: Catalog) -> Pairs:
    """The file's pairs, but for those that it denies."""
    pairs, stated = read_verdicts(path, catalog)
    return pairs[stated]


def read_verdicts(path: Path, catalog: Catalog) -> tuple[Pairs, Bools]:
    """The file's pairs in its order, and which of them it does not deny."""
    table = read_pair_table(path, PAIR_VERDICTS)
    pairs = _resolved(table, catalog)
    if not table.has_header and (third := table.coded.get("label")) is not None:
        zeros = where(third, f"^({_FALSE})$")
        if zeros.any() and (zeros | where(third, f"^({'|'.join(TRUE)}|)$")).all():
            remedy = "head the columns drug, disease and label, or give the third another heading to count every row"
            raise table.error(int(zeros.argmax()), f"the third column may deny this pair; {remedy}")
    return pairs, ~(denied(table) | negated(table))


def denied(table: Table) -> Bools:
    """The rows that a column such as `status` calls failed, or no indication."""
    columns, rows = table.coded if table.has_header else {}, np.zeros(len(table), bool)
    for name in columns.keys() & {"label", "status", "category"}:
        rows |= where(columns[name], _DENIAL)
    return rows | ~where(columns["evidence"], "therapeutic") if "evidence" in columns else rows


def negated(table: Table) -> Bools:
    if not table.has_header or (column := table.coded.get("negated")) is None:
        return np.zeros(len(table), bool)
    rows = where(column, "^(true|t|yes|y|1|1.0)$")
    if (odd := ~rows & ~where(column, "^(false|f|no|n|0|0.0|none|null|na|)$")).any():
        row = int(odd.argmax())
        raise table.error(row, f"negated is {column[row].as_py()!r}, and must be true, false or empty")
    return rows


def read_pairs(path: Path, catalog: Catalog) -> Pairs:
    """The file's pairs in its order. A name that the graph lacks is an error, never a dropped row."""
    return _resolved(read_pair_table(path), catalog)


def _resolved(table: Table, catalog: Catalog) -> Pairs:
    positions = []
    for row, (drug, disease) in enumerate(_rows(table)):
        try:
            positions.append((catalog.names[Side.DRUG].find(drug), catalog.names[Side.DISEASE].find(disease)))
        except ConsilienceError as error:
            hint = "" if row or table.has_header else " If this line is a header, call the columns drug and disease."
            raise table.error(row, f"{error}{hint}") from None
    return Pairs.of(positions)
