"""Which rare diseases most need a drug, and the part of the graph that the paper keeps for them."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import pyarrow as pa

from consilience.arrays import Bools
from consilience.errors import InvalidInputError
from consilience.graph.edges import Edges
from consilience.graph.graph import Graph
from consilience.graph.nodes import Nodes
from consilience.graph.pairs import Pairs
from consilience_workbench.rare.orphanet import CLASSES, Disorder
from consilience_workbench.rare.sources import Sources


class Status(StrEnum):
    """What became of a disorder. The first that fits applies."""

    NOT_RARE = "obsolete or not rare"
    UNMATCHED = "not in the graph"
    NO_PREVALENCE = "no prevalence class"
    LOW_PREVALENCE = "prevalence too low"
    TREATED = "has an approved indication"
    CUT_OFF = "outside the largest component"
    PRIORITY = "priority"


@dataclass(frozen=True)
class Priorities:
    statuses: Mapping[str, Status]
    """By Orphanet code."""
    diseases: set[int]
    """The graph's diseases that have priority."""
    in_paper: Bools
    """By node number: the paper's cut of the graph."""
    in_bundle: Bools
    """The cut that also keeps the rare diseases with no priority."""

    @property
    def counts(self) -> dict[str, int]:
        counted = Counter(self.statuses.values())
        return {str(own): counted[own] for own in Status}


def prioritise(graph: Graph, sources: Sources, least_per_million: float) -> Priorities:
    catalog = graph.catalog
    statuses = {own.code: status(own, sources, least_per_million) for own in sources.disorders}

    def matched(*wanted: Status) -> set[int]:
        return {disease for code, own in statuses.items() if own in wanted for disease in sources.matches[code]}

    def demote(to: Status, applies: Callable[[set[int]], bool]) -> None:
        for code, own in statuses.items():
            if own is Status.PRIORITY and applies(sources.matches[code]):
                statuses[code] = to

    treated = matched(Status.TREATED)
    demote(Status.TREATED, lambda diseases: not diseases.isdisjoint(treated))
    first, rare = matched(Status.PRIORITY), matched(*set(Status) - {Status.NOT_RARE})
    in_paper, in_bundle = (cut(graph, diseases, catalog.indications) for diseases in (first, rare))
    first &= set(np.flatnonzero((in_paper & in_bundle)[catalog.diseases.numbers]).tolist())
    demote(Status.CUT_OFF, first.isdisjoint)
    found = Priorities(statuses, first, in_paper, in_bundle)
    if not first:
        causes = ", ".join(f"{count:,} {own}" for own, count in found.counts.items() if count)
        raise InvalidInputError(f"no disorder has priority: {causes}")
    return found


def status(disorder: Disorder, sources: Sources, least_per_million: float) -> Status:
    """Before the graph is cut."""
    if re.match("OBSOLETE|NON RARE", disorder.name):
        return Status.NOT_RARE
    if not (diseases := sources.matches[disorder.code]):
        return Status.UNMATCHED
    if not disorder.prevalence:
        return Status.NO_PREVALENCE
    if CLASSES[disorder.prevalence] < least_per_million:
        return Status.LOW_PREVALENCE
    if diseases & sources.treated or sources.treated_identifiers.intersection(
        disorder.identifiers + disorder.loose_identifiers
    ):
        return Status.TREATED
    return Status.PRIORITY


def cut(graph: Graph, diseases: Collection[int], known: Pairs) -> Bools:
    """By node number: the largest component, once only these diseases and the ends of known indications are left."""
    catalog, edges = graph.catalog, Edges.of(graph)
    kept = np.ones(len(catalog.nodes), bool)
    kept[catalog.drugs.numbers] = np.isin(np.arange(len(catalog.drugs)), known.drugs)
    kept[catalog.diseases.numbers] = np.isin(np.arange(len(catalog.diseases)), [*diseases, *known.diseases])
    return edges[kept[edges.sources] & kept[edges.targets]].largest_component(len(kept)) & kept


def with_orphanet_names(graph: Graph, sources: Sources) -> Graph:
    """The graph in which each disorder's best-connected node also answers to its code, name and synonyms."""
    nodes = graph.catalog.nodes
    aliases = nodes.aliases()
    for disorder in sources.disorders:
        if len(numbers := graph.catalog.diseases.numbers[sorted(sources.matches[disorder.code])]):
            number = numbers[graph.degrees[numbers].argmax()]
            names = [
                aliases[number],
                f"ORPHA:{disorder.code}",
                f"Orphanet:{disorder.code}",
                disorder.name,
                *sorted(disorder.synonyms),
            ]
            aliases[number] = "|".join(filter(None, names))
    table = pa.table({"id": nodes.table["id"], "name": nodes.table["name"], "aliases": aliases})
    return replace(graph, catalog=replace(graph.catalog, nodes=Nodes(table, nodes.kinds)))
