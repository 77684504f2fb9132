"""Reading a list of drug-disease pairs, given by name or id."""

from pathlib import Path

import numpy as np

from consilience.answers import Side
from consilience.errors import ConsilienceError, InvalidInputError
from consilience.graph.catalog import Catalog
from consilience.graph.pairs import Pairs
from consilience.readers.tables import Table, read_table

HEADINGS = {
    "drug": r"(drug|compound|chemical|drugbank)s?(_?(id|name))?",
    "disease": r"(disease|indication|ind|condition|doid)s?(_?(id|name))?",
}


def _read_table(path: Path) -> Table:
    """The `drug` and `disease` columns: those so headed, or else the first two."""
    table = read_table(path, HEADINGS, required=2)
    table.require_filled(*HEADINGS)
    if not len(table.columns["drug"]):
        raise InvalidInputError(f"{path} lists no pairs")
    return table


def read_named_pairs(path: Path) -> list[tuple[str, str]]:
    """The file's pairs as it spells them, for a caller that has no graph at hand."""
    return _rows(_read_table(path))


def _rows(table: Table) -> list[tuple[str, str]]:
    return list(zip(table.columns["drug"].to_pylist(), table.columns["disease"].to_pylist(), strict=True))


def read_pairs(path: Path, catalog: Catalog) -> Pairs:
    """The file's pairs in its order. A name that the graph lacks is an error, never a dropped row."""
    table = _read_table(path)
    rows = list(enumerate(_rows(table)))
    drugs, diseases = catalog.names[Side.DRUG], catalog.names[Side.DISEASE]
    first_drug, first_disease = rows[0][1]
    if not table.has_header and len(rows) > 1 and not (drugs.matches(first_drug) or diseases.matches(first_disease)):
        del rows[0]  # A header in words that we do not know.
    positions = []
    for row, (drug, disease) in rows:
        try:
            positions.append((drugs.find(drug), diseases.find(disease)))
        except ConsilienceError as error:
            raise table.error(row, str(error)) from None
    return Pairs(*np.array(positions, np.int64).T)
