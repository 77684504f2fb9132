"""Reaching a graph's nodes from other people's identifiers, by way of cross-reference tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from consilience.errors import InvalidInputError
from consilience.readers.tables import has_header, read_table
from consilience_workbench.rare.identifiers import gene_identifier, identifier

MOST_STEPS = 3
"""Enough for OMIM to Mondo to Orphanet to MeSH. Longer chains of "exact" matches drift."""


def _is_id(text: str) -> bool:
    return ":" in text and not text.startswith(("skos:", "owl:"))


class CrossReferences:
    """Identifiers that mean the same thing."""

    def __init__(self) -> None:
        self._same: dict[str, set[str]] = defaultdict(set)

    def add(self, one: str, other: str) -> None:
        self._same[one].add(other)
        self._same[other].add(one)

    def read(self, path: Path) -> int:
        """Add a table's mappings, and say how many it has."""
        mappings = [(one, other) for one, other in _mappings(path) if all(map(_is_id, (one, other)))]
        if not mappings:
            raise InvalidInputError(
                f"{path} maps nothing: give SSSOM with exact matches, DrugCentral's identifiers, STRING's protein "
                "info, or two columns of ids with prefixes, such as MESH:D003024 and RXCUI:2626"
            )
        for mapping in mappings:
            self.add(*mapping)
        return len(mappings)

    def rings(self, start: str) -> Iterator[set[str]]:
        """The identifier itself, then those one step away, and so on."""
        ring, seen = {start}, {start}
        for _ in range(MOST_STEPS + 1):
            yield ring
            ring = {other for own in ring for other in self._same.get(own, ())} - seen
            seen |= ring


class Resolver:
    """Finds the numbers of some nodes by identifier."""

    def __init__(self, identifiers: Iterable[str], references: CrossReferences) -> None:
        self._references = references
        self._numbers: dict[str, set[int]] = defaultdict(set)
        for number, own in enumerate(identifiers):
            self._numbers[own].add(number)

    def teach(self, name: str, numbers: set[int]) -> None:
        self._numbers[name] |= numbers

    def find(self, *identifiers: str) -> set[int]:
        """The nodes nearest to the first identifier that leads to any."""
        for ring in (ring for own in identifiers if own for ring in self._references.rings(own)):
            if found := {number for own in ring for number in self._numbers.get(own, ())}:
                return found
        return set()


_SSSOM = {"one": "subject_id", "other": "object_id", "predicate": "predicate_id", "modifier": "predicate_modifier"}
_DRUGCENTRAL = {"drug": "drug_id|struct_id", "type": "id_type", "id": "identifier"}
_PLAIN = {"one": "id|source|from|subject_id", "other": "xref|target|to|object_id"}
_STRING = {"protein": "#?string_protein_id|protein_external_id", "symbol": "preferred_name"}


def _mappings(path: Path) -> Iterator[tuple[str, str]]:
    if has_header(path, _SSSOM, 3):
        for row in read_table(path, _SSSOM, 3).rows():
            if row["predicate"].lower() in ("skos:exactmatch", "owl:equivalentclass") and not row.get("modifier"):
                yield identifier(row["one"]), identifier(row["other"])
    elif has_header(path, _DRUGCENTRAL, 3):
        for row in read_table(path, _DRUGCENTRAL, 3).rows():
            yield identifier(row["drug"], "drugcentral"), identifier(f"{row['type']}:{row['id'].rpartition(':')[2]}")
    elif has_header(path, _STRING, 2):
        for row in read_table(path, _STRING, 2).rows():
            yield identifier(row["protein"]), gene_identifier(row["symbol"])
    elif (table := read_table(path, _PLAIN, 2)).has_header or table.width == 2:
        for row in table.rows():
            yield identifier(row["one"]), identifier(row["other"])
