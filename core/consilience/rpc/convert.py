"""Answers and requests to and from protobuf messages."""

from collections.abc import Iterable
from typing import Any

from consilience.answers import (
    Candidate,
    Edge,
    Explanation,
    Header,
    MethodStatus,
    Motif,
    Node,
    Path,
    PathKind,
    Policy,
    State,
)
from consilience.errors import InvalidInputError
from consilience.requests import RankSettings
from consilience.v1 import ensemble_pb2, types_pb2

_STATES = {state: types_pb2.MethodState.Value(f"METHOD_STATE_{state.name}") for state in State}
_KINDS = {kind: types_pb2.PathKind.Value(f"PATH_KIND_{kind.name}") for kind in PathKind}
_POLICIES = {policy: ensemble_pb2.Policy.Value(f"POLICY_{policy.name}") for policy in Policy}
_MOTIFS = {None: 0} | {motif: types_pb2.Motif.Value(f"MOTIF_{motif.name}") for motif in Motif}
_MOTIF_OF = {number: motif for motif, number in _MOTIFS.items()}
_STATE_OF = {number: state for state, number in _STATES.items()}
_KIND_OF = {number: kind for kind, number in _KINDS.items()}
_POLICY_OF = {number: policy for policy, number in _POLICIES.items()}

Fields = dict[str, Any]
"""A message's fields by name. Protobuf builds a whole nested message from these in one call, without copies."""


def _optional(message: Any, name: str) -> Any:
    return getattr(message, name) if message.HasField(name) else None


def node_fields(node: Node) -> Fields:
    return {"id": node.id, "name": node.name, "kind": node.kind}


def read_node(message: types_pb2.Node) -> Node:
    return Node(message.id, message.name, message.kind)


def status_fields(status: MethodStatus) -> Fields:
    return {"method": status.method, "state": _STATES[status.state], "reason": status.reason}


def read_status(message: types_pb2.MethodStatus) -> MethodStatus:
    return MethodStatus(message.method, _STATE_OF[message.state], message.reason)


def _edge_fields(edge: Edge) -> Fields:
    fields = {"relation": edge.relation, "verb": edge.verb, "reversed": edge.reversed}
    return fields | {"confidence": edge.confidence, "references": edge.references}


def _read_edge(message: types_pb2.Edge) -> Edge:
    confidence = _optional(message, "confidence")
    return Edge(message.relation, message.verb, message.reversed, confidence, tuple(message.references))


def paths_fields(paths: Iterable[Path]) -> list[Fields]:
    return [
        {
            "kind": _KINDS[path.kind],
            "metapath": path.metapath,
            "nodes": list(map(node_fields, path.nodes)),
            "edges": list(map(_edge_fields, path.edges)),
            "methods": path.methods,
            "support": path.support,
            "motif": _MOTIFS[path.motif],
        }
        for path in paths
    ]


def read_paths(messages: Iterable[types_pb2.Path]) -> tuple[Path, ...]:
    return tuple(
        Path(
            _KIND_OF[message.kind],
            message.metapath,
            tuple(map(read_node, message.nodes)),
            tuple(map(_read_edge, message.edges)),
            tuple(message.methods),
            _optional(message, "support"),
            _MOTIF_OF[message.motif],
        )
        for message in messages
    )


def header_fields(header: Header) -> Fields:
    return {
        "query": node_fields(header.query),
        "bundle": header.bundle,
        "policy": _POLICIES[header.policy],
        "top": header.top,
        "k": header.k,
        "penalty": header.penalty,
        "methods": list(map(status_fields, header.methods)),
        "held_out_fraction": header.held_out_fraction,
        "weights": header.weights,
    }


def read_header(message: ensemble_pb2.Header) -> Header:
    return Header(
        query=read_node(message.query),
        bundle=message.bundle,
        policy=_POLICY_OF[message.policy],
        top=message.top,
        k=message.k,
        penalty=message.penalty,
        methods=tuple(map(read_status, message.methods)),
        held_out_fraction=message.held_out_fraction,
        weights=dict(sorted(message.weights.items())),
    )


def candidate_fields(candidate: Candidate) -> Fields:
    return {
        "node": node_fields(candidate.node),
        "rank": candidate.rank,
        "score": candidate.score,
        "reliability": candidate.reliability,
        "mean_rank": candidate.mean_rank,
        "known": candidate.known,
        "method_ranks": candidate.method_ranks,
        "paths": paths_fields(candidate.paths),
        "paths_missing": candidate.paths_missing,
    }


def read_candidate(message: ensemble_pb2.Candidate) -> Candidate:
    return Candidate(
        node=read_node(message.node),
        rank=message.rank,
        score=message.score,
        reliability=_optional(message, "reliability"),
        mean_rank=message.mean_rank,
        known=message.known,
        method_ranks=dict(sorted(message.method_ranks.items())),
        paths=read_paths(message.paths),
        paths_missing=tuple(message.paths_missing),
    )


def explanation_fields(explanation: Explanation) -> Fields:
    return {
        "drug": node_fields(explanation.drug),
        "disease": node_fields(explanation.disease),
        "known": explanation.known,
        "paths": paths_fields(explanation.paths),
        "paths_missing": explanation.paths_missing,
    }


def read_explanation(message: ensemble_pb2.ExplainResponse) -> Explanation:
    return Explanation(
        drug=read_node(message.drug),
        disease=read_node(message.disease),
        known=message.known,
        paths=read_paths(message.paths),
        paths_missing=tuple(message.paths_missing),
    )


def build_request(message_type: Any, fields: Fields) -> Any:
    """A request from a caller's keyword arguments. One that the message cannot hold is named in the error."""
    request = message_type()
    if "policy" in fields:
        RankSettings(policy=fields["policy"])
    for name, value in fields.items():
        try:
            if name == "methods" and isinstance(value, str):
                value = value.split(",")
            request.MergeFrom(message_type(**{name: _POLICIES[value] if name == "policy" else value}))
        except (TypeError, ValueError):
            known = name in message_type.DESCRIPTOR.fields_by_name
            raise InvalidInputError(f"{name} cannot be {value!r:.80}" if known else f"{name} is no option") from None
    return request


def read_options(request: Any, *skipped: str) -> Fields:
    """The fields that a caller set, as keyword arguments for the settings, which supply the defaults."""
    options = {field.name: value for field, value in request.ListFields() if field.name not in skipped}
    if "policy" in options:
        options["policy"] = _POLICY_OF.get(options["policy"])
    return options
