"""Orphanet's disorders, from its English XML products (1, 6 and 9) or from tables with an `orpha_code` column."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median_low
from xml.etree import ElementTree

from consilience.errors import InvalidInputError
from consilience.readers.streams import opened
from consilience.readers.tables import read_table
from consilience_workbench.rare.identifiers import gene_identifier, identifier
from consilience_workbench.rare.links import Mention

CLASSES = {
    "<1 / 1 000 000": 0,
    "1-9 / 1 000 000": 1,
    "1-9 / 100 000": 10,
    "1-5 / 10 000": 100,
    "6-9 / 10 000": 600,
    ">1 / 1000": 1000,
}
"""Orphanet's prevalence classes, each with its least number of cases per million."""


def _class_key(text: str) -> str:
    return re.sub(r"[\s,.]", "", text).replace("–", "-")


_CLASS_OF = {_class_key(name): name for name in CLASSES}
_MEASURES = ("point prevalence", "prevalence at birth", "lifetime prevalence")
_REGIONS = {"worldwide": 0, "europe": 1, "united states": 1}
_SOURCES = ("mesh", "omim", "umls", "mondo")
_HEADINGS = {
    "code": "orpha_?(code|number)",
    "name": "(disorder_)?name",
    "synonyms": "synonyms",
    "source": "source",
    "reference": "reference",
    "relation": "(mapping_)?relation",
    "type": "(prevalence_)?type",
    "class": "(prevalence_)?class",
    "region": "(prevalence_)?geographic",
    "symbol": "(gene_)?symbol",
    "hgnc": "hgnc(_id)?",
    "association": "association_type",
}
_XML_ROWS = {
    "SynonymList/Synonym": {"synonyms": "."},
    "ExternalReferenceList/ExternalReference": {
        "source": "Source",
        "reference": "Reference",
        "relation": "DisorderMappingRelation/Name",
    },
    "PrevalenceList/Prevalence": {
        "type": "PrevalenceType/Name",
        "class": "PrevalenceClass/Name",
        "region": "PrevalenceGeographic/Name",
    },
    "DisorderGeneAssociationList/DisorderGeneAssociation": {
        "symbol": "Gene/Symbol",
        "hgnc": "Gene/ExternalReferenceList/ExternalReference[Source='HGNC']/Reference",
        "association": "DisorderGeneAssociationType/Name",
    },
}


@dataclass
class Disorder:
    code: str
    name: str = ""
    synonyms: set[str] = field(default_factory=set)
    genes: set[Mention] = field(default_factory=set)
    _relations: dict[str, set[bool]] = field(default_factory=dict)
    """For each reference, whether the files that say so call it exact."""
    _estimates: list[tuple[tuple[int, int], str]] = field(default_factory=list)

    @property
    def identifiers(self) -> list[str]:
        """Its code, and the references that Orphanet calls exact."""
        return [f"orpha:{self.code}", *sorted(own for own, exact in self._relations.items() if exact == {True})]

    @property
    def loose_identifiers(self) -> list[str]:
        """The references whose relation no file gives. Some are of a broader or a narrower disease."""
        return sorted(own for own, exact in self._relations.items() if not exact)

    @property
    def prevalence(self) -> str | None:
        """The median class of the best estimates: those for the widest region, and among them of the best measure."""
        best = min((standing for standing, _ in self._estimates), default=None)
        classes = [list(CLASSES).index(own) for standing, own in self._estimates if standing == best]
        return list(CLASSES)[median_low(classes)] if classes else None

    def add(self, row: Mapping[str, str]) -> None:
        self.name = self.name or row.get("name", "")
        self.synonyms |= {own.strip() for own in row.get("synonyms", "").split("|")} - {""}
        if row.get("source", "").lower() in _SOURCES and row.get("reference"):
            reference = identifier(f"{row['source']}:{row['reference'].rpartition(':')[2]}")
            relations = self._relations.setdefault(reference, set())
            if relation := row.get("relation", "").lower():
                relations.add(bool(re.match(r"e\b|exact", relation)))
        stated, measure = _CLASS_OF.get(_class_key(row.get("class", ""))), row.get("type", "").lower()
        if stated and "incidence" not in measure:
            standing = _MEASURES.index(measure) if measure in _MEASURES else len(_MEASURES)
            self._estimates.append(((_REGIONS.get(row.get("region", "").lower(), 2), standing), stated))
        if row.get("symbol") and "tested in" not in row.get("association", "").lower():
            self.genes.add(Mention((gene_identifier(row["symbol"]), identifier(row.get("hgnc", ""), "hgnc")), ()))


def read_orphanet(paths: Iterable[Path]) -> list[Disorder]:
    """What all the files say together, in order of code."""
    disorders: dict[str, Disorder] = {}
    for path in paths:
        for row in _xml_rows(path) if ".xml" in path.name.lower() else _table_rows(path):
            disorders.setdefault(row["code"], Disorder(row["code"])).add(row)
    return sorted(disorders.values(), key=lambda disorder: (len(disorder.code), disorder.code))


def _table_rows(path: Path) -> Iterator[Mapping[str, str]]:
    table = read_table(path, _HEADINGS, required=1)
    if not table.has_header:
        raise InvalidInputError(f"{path} is no Orphanet table: it has no column headed orpha_code")
    for number, row in enumerate(table.rows()):
        if not (code := re.fullmatch(r"(?:[A-Za-z]+[:_ ]?)?([0-9]+)(?:\.0)?", row["code"])):
            raise table.error(number, f"{row['code']!r} is no Orphanet code")
        if re.search("[0-9]", stated := row.get("class", "")) and _class_key(stated) not in _CLASS_OF:
            raise table.error(number, f"the class {stated!r} is not one of {', '.join(CLASSES)}")
        yield row | {"code": code[1]}


def _xml_rows(path: Path) -> Iterator[Mapping[str, str]]:
    try:
        with opened(path) as stream:
            listed = ElementTree.parse(stream).findall("DisorderList/Disorder")
    except ElementTree.ParseError as error:
        raise InvalidInputError(f"{path} is not well-formed XML: {error}") from None
    if not listed:
        raise InvalidInputError(f"{path} lists no disorders; give Orphanet's products 1, 6 and 9")
    for disorder in listed:
        if not (code := (disorder.findtext("OrphaCode") or disorder.findtext("OrphaNumber") or "").strip()):
            raise InvalidInputError(f"{path} has a disorder with no OrphaCode")
        yield {"code": code, "name": disorder.findtext("Name", "").strip()}
        for place, fields in _XML_ROWS.items():
            for item in disorder.iterfind(place):
                yield {"code": code} | {name: item.findtext(at, "").strip() for name, at in fields.items()}
