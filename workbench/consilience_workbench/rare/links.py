"""Tables that link drugs, diseases and genes, as their makers publish them: MEDI, DrugCentral, DGIdb, HPO, or plain."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from consilience.errors import InvalidInputError
from consilience.readers.pairs import HEADINGS, ID_HEADINGS, PAIR_VERDICTS, VERDICTS, denied, negated
from consilience.readers.tables import read_table
from consilience_workbench.rare.identifiers import identifier


class Mention(NamedTuple):
    """One drug, disease or gene as a row gives it."""

    identifiers: tuple[str, ...]
    cells: tuple[str, ...]


class Entity(NamedTuple):
    name: str
    columns: Mapping[str, str]
    """The headings that may give it, most exact first, each with the prefix of a bare number under it."""
    words: str = ""
    """The prefix of a bare word."""


DRUG = Entity(
    "drug",
    {
        "rxcui(_in)?": "rxcui",
        "drug_id|struct_id": "drugcentral",
        "drug_concept_id|drugbank_id": "",
        HEADINGS["drug"]: "",
        "drug_(name|desc)": "",
    },
)
DISEASE = Entity(
    "disease",
    {
        "(umls_)?cui": "",
        ID_HEADINGS["disease"]: "",
        HEADINGS["disease"]: "",
        "indication_fdb|concept_name|disease_name": "",
    },
)
GENE = Entity(
    "gene",
    {"(ncbi_|entrez_)?gene(_id)?|entrez_id|target": "ncbigene", "gene_concept_id": "", "gene_(symbol|name)|symbol": ""},
    "symbol",
)

_FILTERS = {"highprecisionsubset": ("1", "1.0", "true"), "relationship_name": ("indication",)}
"""Where such a column stands, only rows with these values count: MEDI's sure pairs, and DrugCentral's indications."""


def read_links(path: Path, first: Entity, second: Entity) -> list[tuple[Mention, Mention]]:
    """The distinct links that the table does not deny. A table with no header has two columns."""
    patterns = {entity.name: "|".join(entity.columns) for entity in (first, second)}
    patterns |= {own: own for own in (*first.columns, *second.columns, *_FILTERS)} | (
        VERDICTS if second is GENE else PAIR_VERDICTS
    )
    table = read_table(path, patterns, required=2)
    if not table.has_header and table.width > 2:
        raise InvalidInputError(f"{path} has {table.width} columns: head two of them {first.name} and {second.name}")

    def mention(entity: Entity, row: Mapping[str, str]) -> Mention:
        columns = entity.columns if table.has_header else {entity.name: "ncbigene" if entity is GENE else ""}
        cells = [(row[own], prefix) for own, prefix in columns.items() if row.get(own, "") not in ("", "NULL")]
        identifiers = (identifier(cell, prefix, entity.words) for cell, prefix in cells)
        return Mention(tuple(identifiers), tuple(cell for cell, _ in cells))

    wanted = (
        row
        for row in table.without(denied(table) | negated(table)).rows()
        if all(row.get(own, values[0]).lower() in values for own, values in _FILTERS.items())
    )
    return list(dict.fromkeys((mention(first, row), mention(second, row)) for row in wanted))
