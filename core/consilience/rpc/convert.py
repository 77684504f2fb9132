"""Answers and requests to and from protobuf messages."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any

from consilience.answers import (
    Candidate,
    Edge,
    Explanation,
    Flag,
    FlagSource,
    Header,
    Match,
    MethodStatus,
    Motif,
    Node,
    Path,
    PathKind,
    Policy,
    Side,
    Similarity,
    State,
)
from consilience.errors import InvalidInputError
from consilience.requests import choice, require_candidates
from consilience.v1 import ensemble_pb2, types_pb2

_ENUMS: dict[type[StrEnum], tuple[Any, str]] = {
    State: (types_pb2.MethodState, "METHOD_STATE"),
    PathKind: (types_pb2.PathKind, "PATH_KIND"),
    Motif: (types_pb2.Motif, "MOTIF"),
    Similarity: (types_pb2.Similarity, "SIMILARITY"),
    Policy: (ensemble_pb2.Policy, "POLICY"),
    Side: (ensemble_pb2.Side, "SIDE"),
    FlagSource: (ensemble_pb2.FlagSource, "FLAG_SOURCE"),
}
_NUMBERS: dict[type[StrEnum], dict[Any, int]] = {
    enum: {None: 0} | {own: wire.Value(f"{prefix}_{own.name}") for own in enum}
    for enum, (wire, prefix) in _ENUMS.items()
}
_MEMBERS = {enum: {number: own for own, number in numbers.items()} for enum, numbers in _NUMBERS.items()}
_CHOICES: dict[str, type[StrEnum]] = {"policy": Policy, "similarity": Similarity, "side": Side}
_NAME_LISTS = ("through", "avoid", "only", "exclude")
_HEADER_PLAIN = (
    *("bundle", "top", "k", "penalty", "held_out_fraction"),
    *("discount", "paths", "max_length", "fold", "unmatched_flags"),
)

type Fields = dict[str, Any]
"""A message's fields by name. Protobuf builds a whole nested message from these in one call, without copies."""


def optional(message: Any, name: str) -> Any:
    return getattr(message, name) if message.HasField(name) else None


def node_fields(node: Node) -> Fields:
    return {"id": node.id, "name": node.name, "kind": node.kind}


def read_node(message: types_pb2.Node) -> Node:
    return Node(message.id, message.name, message.kind)


def status_fields(status: MethodStatus) -> Fields:
    return {"method": status.method, "state": _NUMBERS[State][status.state], "reason": status.reason}


def read_status(message: types_pb2.MethodStatus) -> MethodStatus:
    return MethodStatus(message.method, _MEMBERS[State][message.state], message.reason)


def _edge_fields(edge: Edge) -> Fields:
    fields = {"relation": edge.relation, "verb": edge.verb, "reversed": edge.reversed, "role": edge.role}
    return fields | {"confidence": edge.confidence, "references": edge.references}


def _read_edge(message: types_pb2.Edge) -> Edge:
    confidence = optional(message, "confidence")
    return Edge(message.relation, message.verb, message.reversed, confidence, tuple(message.references), message.role)


def paths_fields(paths: Iterable[Path]) -> list[Fields]:
    return [
        {
            "kind": _NUMBERS[PathKind][path.kind],
            "metapath": path.metapath,
            "nodes": list(map(node_fields, path.nodes)),
            "edges": list(map(_edge_fields, path.edges)),
            "methods": path.methods,
            "support": path.support,
            "motif": _NUMBERS[Motif][path.motif],
            "shares": path.shares,
            "dwpc": path.dwpc,
            "p_value": path.p_value,
            "folded": path.folded,
            "sentence": path.sentence,
        }
        for path in paths
    ]


def read_paths(messages: Iterable[types_pb2.Path]) -> tuple[Path, ...]:
    return tuple(
        Path(
            _MEMBERS[PathKind][message.kind],
            message.metapath,
            tuple(map(read_node, message.nodes)),
            tuple(map(_read_edge, message.edges)),
            tuple(message.methods),
            optional(message, "support"),
            _MEMBERS[Motif][message.motif],
            {method: message.shares[method] for method in message.methods if method in message.shares},
            optional(message, "dwpc"),
            optional(message, "p_value"),
            message.folded,
        )
        for message in messages
    )


def header_fields(header: Header) -> Fields:
    return (
        {name: getattr(header, name) for name in (*_HEADER_PLAIN, "weights")}
        | {name: _NUMBERS[enum][getattr(header, name)] for name, enum in _CHOICES.items()}
        | {"query": node_fields(header.query), "methods": list(map(status_fields, header.methods))}
    )


def read_header(message: ensemble_pb2.Header) -> Header:
    return Header(
        query=read_node(message.query),
        methods=tuple(map(read_status, message.methods)),
        weights=dict(sorted(message.weights.items())),
        **{name: getattr(message, name) for name in _HEADER_PLAIN},
        **{name: _MEMBERS[enum][getattr(message, name)] for name, enum in _CHOICES.items()},
    )


def _flags_fields(flags: Iterable[Flag]) -> list[Fields]:
    return [{"label": flag.label, "source": _NUMBERS[FlagSource][flag.source], "harms": flag.harms} for flag in flags]


def _read_flags(messages: Iterable[ensemble_pb2.Flag]) -> tuple[Flag, ...]:
    return tuple(Flag(message.label, _MEMBERS[FlagSource][message.source], message.harms) for message in messages)


def match_fields(match: Match) -> Fields:
    return {"node": node_fields(match.node), "spelling": match.spelling, "exact": match.exact}


def read_match(message: ensemble_pb2.Match) -> Match:
    return Match(read_node(message.node), message.spelling, message.exact)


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
        "flags": _flags_fields(candidate.flags),
    }


def read_candidate(message: ensemble_pb2.Candidate) -> Candidate:
    return Candidate(
        node=read_node(message.node),
        rank=message.rank,
        score=message.score,
        reliability=optional(message, "reliability"),
        mean_rank=message.mean_rank,
        known=message.known,
        method_ranks=dict(sorted(message.method_ranks.items())),
        flags=_read_flags(message.flags),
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
        "flags": _flags_fields(explanation.flags),
        "unmatched_flags": explanation.unmatched_flags,
        "bundle": explanation.bundle,
    }


def read_explanation(message: ensemble_pb2.ExplainResponse) -> Explanation:
    return Explanation(
        drug=read_node(message.drug),
        disease=read_node(message.disease),
        known=message.known,
        flags=_read_flags(message.flags),
        unmatched_flags=message.unmatched_flags,
        bundle=message.bundle,
        paths=read_paths(message.paths),
        paths_missing=tuple(message.paths_missing),
    )


def request_fields(options: Fields) -> Fields:
    """A caller's keyword arguments as a request holds them."""
    fields = dict(options)
    for name, value in options.items():
        if name in _CHOICES and value is not None:
            fields[name] = _NUMBERS[_CHOICES[name]][choice(name, value, _CHOICES[name])]
        elif isinstance(value, str) and name in ("methods", *_NAME_LISTS):
            fields[name] = value.split(",") if name == "methods" else [value]
        elif name == "flags":
            fields[name] = [{"label": label, "drug": drug, "disease": disease} for label, drug, disease in value]
    return fields


def build_request(message_type: Any, options: Fields) -> Any:
    """A request from a caller's keyword arguments. One that the message cannot hold is named in the error."""
    request = message_type()
    require_candidates(options)
    for name, value in options.items():
        try:
            request.MergeFrom(message_type(**request_fields({name: value})))
        except TypeError, ValueError:
            known = name in message_type.DESCRIPTOR.fields_by_name
            raise InvalidInputError(f"{name} cannot be {value!r:.80}" if known else f"{name} is no option") from None
    return request


def read_options(request: Any, *skipped: str) -> Fields:
    """The fields that a caller set, as keyword arguments for the settings, which supply the defaults."""
    options = {field.name: value for field, value in request.ListFields() if field.name not in skipped}
    for name in options.keys() & _CHOICES.keys():
        options[name] = choice(name, _MEMBERS[_CHOICES[name]].get(options[name]), _CHOICES[name])
    if "flags" in options:
        options["flags"] = [(own.label, own.drug, own.disease) for own in options["flags"]]
    return options
