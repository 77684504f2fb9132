from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class PathKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PATH_KIND_UNSPECIFIED: _ClassVar[PathKind]
    PATH_KIND_MECHANISM: _ClassVar[PathKind]
    PATH_KIND_SIMILARITY: _ClassVar[PathKind]

class Motif(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    MOTIF_UNSPECIFIED: _ClassVar[Motif]
    MOTIF_DISEASE_GENE: _ClassVar[Motif]
    MOTIF_DISEASE_DRUG: _ClassVar[Motif]
    MOTIF_GENE_GENE: _ClassVar[Motif]

class Similarity(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SIMILARITY_UNSPECIFIED: _ClassVar[Similarity]
    SIMILARITY_KEEP: _ClassVar[Similarity]
    SIMILARITY_PENALISE: _ClassVar[Similarity]
    SIMILARITY_DROP: _ClassVar[Similarity]

class MethodState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    METHOD_STATE_UNSPECIFIED: _ClassVar[MethodState]
    METHOD_STATE_RANKED: _ClassVar[MethodState]
    METHOD_STATE_ABSTAINED: _ClassVar[MethodState]
    METHOD_STATE_FAILED: _ClassVar[MethodState]
PATH_KIND_UNSPECIFIED: PathKind
PATH_KIND_MECHANISM: PathKind
PATH_KIND_SIMILARITY: PathKind
MOTIF_UNSPECIFIED: Motif
MOTIF_DISEASE_GENE: Motif
MOTIF_DISEASE_DRUG: Motif
MOTIF_GENE_GENE: Motif
SIMILARITY_UNSPECIFIED: Similarity
SIMILARITY_KEEP: Similarity
SIMILARITY_PENALISE: Similarity
SIMILARITY_DROP: Similarity
METHOD_STATE_UNSPECIFIED: MethodState
METHOD_STATE_RANKED: MethodState
METHOD_STATE_ABSTAINED: MethodState
METHOD_STATE_FAILED: MethodState

class Node(_message.Message):
    __slots__ = ("id", "name", "kind")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    kind: str
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., kind: _Optional[str] = ...) -> None: ...

class Edge(_message.Message):
    __slots__ = ("relation", "verb", "reversed", "confidence", "references", "role")
    RELATION_FIELD_NUMBER: _ClassVar[int]
    VERB_FIELD_NUMBER: _ClassVar[int]
    REVERSED_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    REFERENCES_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    relation: str
    verb: str
    reversed: bool
    confidence: float
    references: _containers.RepeatedScalarFieldContainer[str]
    role: str
    def __init__(self, relation: _Optional[str] = ..., verb: _Optional[str] = ..., reversed: _Optional[bool] = ..., confidence: _Optional[float] = ..., references: _Optional[_Iterable[str]] = ..., role: _Optional[str] = ...) -> None: ...

class Path(_message.Message):
    __slots__ = ("kind", "metapath", "nodes", "edges", "methods", "support", "motif", "shares", "dwpc", "p_value", "folded", "sentence")
    class SharesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    KIND_FIELD_NUMBER: _ClassVar[int]
    METAPATH_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    EDGES_FIELD_NUMBER: _ClassVar[int]
    METHODS_FIELD_NUMBER: _ClassVar[int]
    SUPPORT_FIELD_NUMBER: _ClassVar[int]
    MOTIF_FIELD_NUMBER: _ClassVar[int]
    SHARES_FIELD_NUMBER: _ClassVar[int]
    DWPC_FIELD_NUMBER: _ClassVar[int]
    P_VALUE_FIELD_NUMBER: _ClassVar[int]
    FOLDED_FIELD_NUMBER: _ClassVar[int]
    SENTENCE_FIELD_NUMBER: _ClassVar[int]
    kind: PathKind
    metapath: str
    nodes: _containers.RepeatedCompositeFieldContainer[Node]
    edges: _containers.RepeatedCompositeFieldContainer[Edge]
    methods: _containers.RepeatedScalarFieldContainer[str]
    support: float
    motif: Motif
    shares: _containers.ScalarMap[str, float]
    dwpc: float
    p_value: float
    folded: int
    sentence: str
    def __init__(self, kind: _Optional[_Union[PathKind, str]] = ..., metapath: _Optional[str] = ..., nodes: _Optional[_Iterable[_Union[Node, _Mapping]]] = ..., edges: _Optional[_Iterable[_Union[Edge, _Mapping]]] = ..., methods: _Optional[_Iterable[str]] = ..., support: _Optional[float] = ..., motif: _Optional[_Union[Motif, str]] = ..., shares: _Optional[_Mapping[str, float]] = ..., dwpc: _Optional[float] = ..., p_value: _Optional[float] = ..., folded: _Optional[int] = ..., sentence: _Optional[str] = ...) -> None: ...

class MethodStatus(_message.Message):
    __slots__ = ("method", "state", "reason")
    METHOD_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    method: str
    state: MethodState
    reason: str
    def __init__(self, method: _Optional[str] = ..., state: _Optional[_Union[MethodState, str]] = ..., reason: _Optional[str] = ...) -> None: ...
