"""Answers as a TRAPI 1.5 response. Each candidate is a predicted edge, and each of its paths a support graph."""

from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import quote

from consilience.answers import Candidate, Edge, Explanation, Node, Path, Ranking
from consilience.graph.curies import curie
from consilience.graph.schema import KindRole, RelationRole
from consilience.readers.vocabulary import Vocabulary

SOURCE = "infores:consilience"

_CATEGORIES = {
    KindRole.DRUG: "ChemicalEntity",
    KindRole.DISEASE: "Disease",
    KindRole.GENE: "Gene",
    KindRole.PROCESS: "BiologicalEntity",
    KindRole.ANATOMY: "AnatomicalEntity",
    KindRole.PHENOTYPE: "PhenotypicFeature",
}
_PREDICATES = {
    RelationRole.TREATS: "treats_or_applied_or_studied_to_treat",
    RelationRole.BINDS: "interacts_with",
    RelationRole.ACTS: "affects",
    RelationRole.ASSOCIATES: "associated_with",
    RelationRole.RESEMBLES: "similar_to",
}
"""Only what a role is sure to imply. Each edge keeps the graph's own relation as `original_predicate`."""

type Json = dict[str, Any]


def ranking_response(rankings: Sequence[Ranking]) -> Json:
    message, side = _Message(), rankings[0].header.side
    for ranking in rankings:
        for candidate in ranking.candidates:
            message.add(*side.pair(ranking.header.query, candidate.node), candidate)
    return message.response({side: [own.header.query for own in rankings]}, rankings[0].header.bundle)


def explanation_response(explanations: Sequence[Explanation]) -> Json:
    """A pair that was only asked about gets an edge that claims no treatment, and no result if it has no path."""
    message = _Message()
    for explanation in explanations:
        if explanation.paths:
            message.add(explanation.drug, explanation.disease, explanation)
    asked = {side: [getattr(own, side) for own in explanations] for side in ("drug", "disease")}
    return message.response(asked, explanations[0].bundle, "related_to")


class _Message:
    def __init__(self) -> None:
        self._nodes: Json = {}
        self._edges: Json = {}
        self._graphs: Json = {}
        self._results: list[Json] = []

    def add(self, drug: Node, disease: Node, answer: Candidate | Explanation) -> None:
        ranked, key = isinstance(answer, Candidate), f"answer{len(self._results)}"
        supports = [self._support(f"{key}_path{number}", path) for number, path in enumerate(answer.paths)]
        facts: Json = {"known_indication": answer.known, "flags": [flag.label for flag in answer.flags]}
        if isinstance(answer, Candidate):
            facts |= {"rank": answer.rank, "reliability": answer.reliability, "method_ranks": answer.method_ranks}
        standard = {"knowledge_level": "prediction", "agent_type": "computational_model", "support_graphs": supports}
        self._edge(key, drug, "treats" if ranked else "related_to", disease, _attributes(standard, facts))
        analysis: Json = {"resource_id": SOURCE, "edge_bindings": {"asked": _bound(key)}}
        if isinstance(answer, Candidate):
            analysis |= {"score": answer.score}
        bindings = {"drug": _bound(_id(drug)), "disease": _bound(_id(disease))}
        self._results.append({"node_bindings": bindings, "analyses": [analysis]})

    def response(self, asked: dict[str, list[Node]], bundle: str, predicate: str = "treats") -> Json:
        nodes: Json = {side: {"categories": [f"biolink:{_CATEGORIES[KindRole(side)]}"]} for side in ("drug", "disease")}
        for side, own in asked.items():
            nodes[side]["ids"] = list(dict.fromkeys(map(_id, own)))
        edge = {
            "subject": "drug",
            "object": "disease",
            "predicates": [f"biolink:{predicate}"],
            "knowledge_type": "inferred",
        }
        return {
            "schema_version": "1.5.0",
            "description": f"Research hypotheses, not medical advice. Bundle {bundle}.",
            "message": {
                "query_graph": {"nodes": nodes, "edges": {"asked": edge}},
                "knowledge_graph": {"nodes": self._nodes, "edges": self._edges},
                "auxiliary_graphs": self._graphs,
                "results": self._results,
            },
        }

    def _support(self, key: str, path: Path) -> str:
        edges = [self._stated(*hop) for hop in zip(path.nodes, path.edges, path.nodes[1:], strict=False)]
        facts = {name: getattr(path, name) for name in ("kind", "metapath", "methods", "shares", "p_value")}
        self._graphs[key] = {"edges": edges, "attributes": _attributes({"description": path.sentence}, facts)}
        return key

    def _stated(self, near: Node, edge: Edge, far: Node) -> str:
        subject, object_ = (far, near) if edge.reversed else (near, far)
        standard: Json = {
            "knowledge_level": "not_provided",
            "agent_type": "not_provided",
            "original_predicate": edge.relation,
        }
        publications = [f"PMID:{own}" if own.isdecimal() else own for own in edge.references]
        standard |= {"has_confidence_score": edge.confidence, "publications": publications}
        # "Treated by" has the role of treating, but runs from the disease.
        role = RelationRole.OTHER if edge.verb.endswith(" by") else RelationRole(edge.role)
        key = f"{_id(subject)} {edge.relation} {_id(object_)}"
        self._edge(key, subject, _PREDICATES.get(role, "related_to"), object_, _attributes(standard, {}))
        return key

    def _edge(self, key: str, subject: Node, predicate: str, object_: Node, attributes: list[Json]) -> None:
        for node in (subject, object_):
            category = _CATEGORIES.get(Vocabulary().of_kind(node.kind), "NamedThing")
            own = _attributes({}, {"id": node.id, "kind": node.kind})
            self._nodes[_id(node)] = {"name": node.name, "categories": [f"biolink:{category}"], "attributes": own}
        self._edges[key] = {
            "subject": _id(subject),
            "predicate": f"biolink:{predicate}",
            "object": _id(object_),
            "sources": [{"resource_id": SOURCE, "resource_role": "primary_knowledge_source"}],
            "attributes": attributes,
        }


def _id(node: Node) -> str:
    own = f"{node.kind}::{node.id}" if node.id.isdecimal() else node.id  # PrimeKG's kinds share their numbers.
    return curie(node.id, node.kind) or f"consilience:{quote(own, safe='')}"


def _bound(id_: str) -> list[Json]:
    return [{"id": id_, "attributes": []}]


def _attributes(biolink: Json, own: Json) -> list[Json]:
    named: Iterable[tuple[str, Json]] = (("biolink", biolink), ("consilience", own))
    return [
        {"attribute_type_id": f"{prefix}:{name}", "value": value}
        for prefix, values in named
        for name, value in values.items()
        if value not in (None, [], {})
    ]
