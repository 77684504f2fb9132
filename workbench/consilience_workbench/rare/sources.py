"""The workflow's outside tables, matched to one graph. Whatever does not match is counted."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from consilience.answers import Side
from consilience.errors import InvalidInputError
from consilience.graph.catalog import Catalog
from consilience.graph.pairs import Pairs
from consilience.graph.schema import KindRole
from consilience.readers.folders import TABLE_NAME
from consilience_workbench.rare.identifiers import gene_identifier, identifier
from consilience_workbench.rare.links import DISEASE, DRUG, GENE, Entity, Mention, read_links
from consilience_workbench.rare.matching import match_disorders
from consilience_workbench.rare.network import Network, read_network
from consilience_workbench.rare.orphanet import read_orphanet
from consilience_workbench.rare.references import CrossReferences, Resolver


@dataclass(frozen=True)
class Files:
    orphanet: Sequence[Path]
    indications: Sequence[Path]
    approved: Sequence[Path] = ()
    xrefs: Sequence[Path] = ()
    drug_genes: Sequence[Path] = ()
    disease_genes: Sequence[Path] = ()
    ppi: Path | None = None
    least_ppi_score: int = 400


class Sources:
    def __init__(self, catalog: Catalog, files: Files) -> None:
        self._catalog, self._references = catalog, CrossReferences()
        self.counts: list[dict[str, Any]] = []
        """For each file, how many of its entries matched."""
        self.unmatched: list[dict[str, str]] = []
        for path in _expanded(files.xrefs):
            self._count(path, "mappings", self._references.read(path), None)
        self._resolvers = {
            side: Resolver(map(identifier, catalog.axis(side).table["id"].to_pylist()), self._references)
            for side in Side
        }
        self._find = cache(self._nodes)

        self.disorders = read_orphanet(_expanded(files.orphanet))
        diseases = self._resolvers[Side.DISEASE]
        self.matches = match_disorders(self.disorders, diseases, catalog.names[Side.DISEASE])
        """Each disorder's diseases in the graph."""
        for code, found in self.matches.items():
            diseases.teach(f"orpha:{code}", found)
        self._count(files.orphanet[0], "disorders", len(self.disorders), sum(map(bool, self.matches.values())))

        self.gold, listed = self._indications(files.indications, "gold indications")
        self.approved, listed = (
            self._indications(files.approved, "approved indications") if files.approved else (self.gold, listed)
        )
        self.treated_identifiers = {own for mention in listed for own in mention.identifiers}
        self.treated = set[int]().union(*(self._find(Side.DISEASE, mention) for mention in listed))
        """The diseases with an approved indication, whether or not the graph has its drug."""

        self.network: Network | None = None
        self.genes: dict[Side, dict[int, set[int]]] = {side: defaultdict(set) for side in Side}
        """Each drug's and disease's proteins in the network."""
        if files.ppi:
            self.network = read_network(files.ppi, files.least_ppi_score)
            self._count(files.ppi, "interactions", len(self.network.links.indices) // 2, None)
            self._read_genes(self.network, files)

    def _nodes(self, side: Side, mention: Mention) -> set[int]:
        """By identifier, or else by a name that fits one node."""
        names = (cell for cell in mention.cells if not cell.isdecimal())  # A number may be any vocabulary's.
        named = (own for own in map(self._catalog.names[side].matches, names) if len(own) == 1)
        return self._resolvers[side].find(*mention.identifiers) or set(next(named, ()))

    def _indications(self, paths: Sequence[Path], what: str) -> tuple[Pairs, list[Mention]]:
        """The pairs that match, and the diseases as all rows give them."""
        pairs, diseases = [], []
        for path in paths:
            links = read_links(path, DRUG, DISEASE)
            found = [(self._find(Side.DRUG, drug), self._find(Side.DISEASE, disease)) for drug, disease in links]
            self._tally(path, what, ("drug", "disease"), links, found)
            pairs += [pair for own in found for pair in product(*own)]
            diseases += [disease for _, disease in links]
        return Pairs.of(pairs).distinct(), diseases

    def _read_genes(self, network: Network, files: Files) -> None:
        nodes = self._catalog.nodes
        for number, kind in enumerate(nodes.kinds):
            for gene in (nodes.of_kind(number, index) for index in range(kind.size) if kind.role is KindRole.GENE):
                self._references.add(gene_identifier(gene.id), gene_identifier(gene.name))
        proteins = cache(Resolver(network.identifiers, self._references).find)
        for disorder in self.disorders:
            for disease, mention in product(self.matches[disorder.code], disorder.genes):
                self.genes[Side.DISEASE][disease] |= proteins(*mention.identifiers)
        tables: list[tuple[Side, Entity, Path]] = [(Side.DRUG, DRUG, path) for path in files.drug_genes]
        for side, entity, path in tables + [(Side.DISEASE, DISEASE, path) for path in files.disease_genes]:
            links = read_links(path, entity, GENE)
            found = [(self._find(side, own), proteins(*gene.identifiers)) for own, gene in links]
            self._tally(path, f"{side} genes", (side, "gene"), links, found)
            for owners, genes in found:
                for owner in owners:
                    self.genes[side][owner] |= genes

    def _tally(
        self,
        path: Path,
        what: str,
        ends: tuple[str, str],
        links: Sequence[tuple[Mention, Mention]],
        found: Sequence[tuple[set[int], set[int]]],
    ) -> None:
        self._count(path, what, len(links), sum(map(all, found)))
        for link, nodes in zip(links, found, strict=True):
            if missing := " and ".join(end for end, own in zip(ends, nodes, strict=True) if not own):
                first, second = (", ".join(dict.fromkeys(mention.cells)) for mention in link)
                self.unmatched.append({"file": path.name, "first": first, "second": second, "unmatched": missing})

    def _count(self, path: Path, what: str, listed: int, matched: int | None) -> None:
        if matched == 0 and not what.endswith("genes"):
            raise InvalidInputError(
                f"none of the {listed:,} {what} in {path} matches this graph; --xrefs can map their ids to the graph's"
            )
        self.counts.append({"file": path.resolve().name, "holds": what, "listed": listed, "matched": matched})


def _expanded(paths: Sequence[Path]) -> Iterator[Path]:
    """The files, and the tables and XML files that stand directly in the folders."""
    for path in paths:
        inside = sorted(path.iterdir()) if path.is_dir() else []
        found = [file for file in inside if TABLE_NAME.fullmatch(file.name) or file.name.endswith((".xml", ".xml.gz"))]
        if path.is_dir() and not found:
            raise InvalidInputError(f"{path} holds no table and no XML file")
        yield from found or [path]
