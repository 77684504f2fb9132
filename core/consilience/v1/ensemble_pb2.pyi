from consilience.v1 import types_pb2 as _types_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Policy(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    POLICY_UNSPECIFIED: _ClassVar[Policy]
    POLICY_UNION: _ClassVar[Policy]
    POLICY_INTERSECTION: _ClassVar[Policy]
    POLICY_LEARNED: _ClassVar[Policy]

class Side(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SIDE_UNSPECIFIED: _ClassVar[Side]
    SIDE_DRUG: _ClassVar[Side]
    SIDE_DISEASE: _ClassVar[Side]

class FlagSource(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FLAG_SOURCE_UNSPECIFIED: _ClassVar[FlagSource]
    FLAG_SOURCE_GRAPH: _ClassVar[FlagSource]
    FLAG_SOURCE_LIST: _ClassVar[FlagSource]
POLICY_UNSPECIFIED: Policy
POLICY_UNION: Policy
POLICY_INTERSECTION: Policy
POLICY_LEARNED: Policy
SIDE_UNSPECIFIED: Side
SIDE_DRUG: Side
SIDE_DISEASE: Side
FLAG_SOURCE_UNSPECIFIED: FlagSource
FLAG_SOURCE_GRAPH: FlagSource
FLAG_SOURCE_LIST: FlagSource

class RankDiseasesRequest(_message.Message):
    __slots__ = ("drug", "top", "policy", "k", "penalty", "methods", "paths", "include_known", "strict", "weights", "mechanism_only", "similarity", "max_length", "through", "avoid", "fold", "flags", "only", "exclude", "discount")
    class WeightsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    DRUG_FIELD_NUMBER: _ClassVar[int]
    TOP_FIELD_NUMBER: _ClassVar[int]
    POLICY_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    PENALTY_FIELD_NUMBER: _ClassVar[int]
    METHODS_FIELD_NUMBER: _ClassVar[int]
    PATHS_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_KNOWN_FIELD_NUMBER: _ClassVar[int]
    STRICT_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    MECHANISM_ONLY_FIELD_NUMBER: _ClassVar[int]
    SIMILARITY_FIELD_NUMBER: _ClassVar[int]
    MAX_LENGTH_FIELD_NUMBER: _ClassVar[int]
    THROUGH_FIELD_NUMBER: _ClassVar[int]
    AVOID_FIELD_NUMBER: _ClassVar[int]
    FOLD_FIELD_NUMBER: _ClassVar[int]
    FLAGS_FIELD_NUMBER: _ClassVar[int]
    ONLY_FIELD_NUMBER: _ClassVar[int]
    EXCLUDE_FIELD_NUMBER: _ClassVar[int]
    DISCOUNT_FIELD_NUMBER: _ClassVar[int]
    drug: str
    top: int
    policy: Policy
    k: int
    penalty: float
    methods: _containers.RepeatedScalarFieldContainer[str]
    paths: int
    include_known: bool
    strict: bool
    weights: _containers.ScalarMap[str, float]
    mechanism_only: bool
    similarity: _types_pb2.Similarity
    max_length: int
    through: _containers.RepeatedScalarFieldContainer[str]
    avoid: _containers.RepeatedScalarFieldContainer[str]
    fold: bool
    flags: _containers.RepeatedCompositeFieldContainer[FlaggedPair]
    only: _containers.RepeatedScalarFieldContainer[str]
    exclude: _containers.RepeatedScalarFieldContainer[str]
    discount: float
    def __init__(self, drug: _Optional[str] = ..., top: _Optional[int] = ..., policy: _Optional[_Union[Policy, str]] = ..., k: _Optional[int] = ..., penalty: _Optional[float] = ..., methods: _Optional[_Iterable[str]] = ..., paths: _Optional[int] = ..., include_known: _Optional[bool] = ..., strict: _Optional[bool] = ..., weights: _Optional[_Mapping[str, float]] = ..., mechanism_only: _Optional[bool] = ..., similarity: _Optional[_Union[_types_pb2.Similarity, str]] = ..., max_length: _Optional[int] = ..., through: _Optional[_Iterable[str]] = ..., avoid: _Optional[_Iterable[str]] = ..., fold: _Optional[bool] = ..., flags: _Optional[_Iterable[_Union[FlaggedPair, _Mapping]]] = ..., only: _Optional[_Iterable[str]] = ..., exclude: _Optional[_Iterable[str]] = ..., discount: _Optional[float] = ...) -> None: ...

class RankDrugsRequest(_message.Message):
    __slots__ = ("disease", "top", "policy", "k", "penalty", "methods", "paths", "include_known", "strict", "weights", "mechanism_only", "similarity", "max_length", "through", "avoid", "fold", "flags", "only", "exclude", "discount")
    class WeightsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    DISEASE_FIELD_NUMBER: _ClassVar[int]
    TOP_FIELD_NUMBER: _ClassVar[int]
    POLICY_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    PENALTY_FIELD_NUMBER: _ClassVar[int]
    METHODS_FIELD_NUMBER: _ClassVar[int]
    PATHS_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_KNOWN_FIELD_NUMBER: _ClassVar[int]
    STRICT_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    MECHANISM_ONLY_FIELD_NUMBER: _ClassVar[int]
    SIMILARITY_FIELD_NUMBER: _ClassVar[int]
    MAX_LENGTH_FIELD_NUMBER: _ClassVar[int]
    THROUGH_FIELD_NUMBER: _ClassVar[int]
    AVOID_FIELD_NUMBER: _ClassVar[int]
    FOLD_FIELD_NUMBER: _ClassVar[int]
    FLAGS_FIELD_NUMBER: _ClassVar[int]
    ONLY_FIELD_NUMBER: _ClassVar[int]
    EXCLUDE_FIELD_NUMBER: _ClassVar[int]
    DISCOUNT_FIELD_NUMBER: _ClassVar[int]
    disease: str
    top: int
    policy: Policy
    k: int
    penalty: float
    methods: _containers.RepeatedScalarFieldContainer[str]
    paths: int
    include_known: bool
    strict: bool
    weights: _containers.ScalarMap[str, float]
    mechanism_only: bool
    similarity: _types_pb2.Similarity
    max_length: int
    through: _containers.RepeatedScalarFieldContainer[str]
    avoid: _containers.RepeatedScalarFieldContainer[str]
    fold: bool
    flags: _containers.RepeatedCompositeFieldContainer[FlaggedPair]
    only: _containers.RepeatedScalarFieldContainer[str]
    exclude: _containers.RepeatedScalarFieldContainer[str]
    discount: float
    def __init__(self, disease: _Optional[str] = ..., top: _Optional[int] = ..., policy: _Optional[_Union[Policy, str]] = ..., k: _Optional[int] = ..., penalty: _Optional[float] = ..., methods: _Optional[_Iterable[str]] = ..., paths: _Optional[int] = ..., include_known: _Optional[bool] = ..., strict: _Optional[bool] = ..., weights: _Optional[_Mapping[str, float]] = ..., mechanism_only: _Optional[bool] = ..., similarity: _Optional[_Union[_types_pb2.Similarity, str]] = ..., max_length: _Optional[int] = ..., through: _Optional[_Iterable[str]] = ..., avoid: _Optional[_Iterable[str]] = ..., fold: _Optional[bool] = ..., flags: _Optional[_Iterable[_Union[FlaggedPair, _Mapping]]] = ..., only: _Optional[_Iterable[str]] = ..., exclude: _Optional[_Iterable[str]] = ..., discount: _Optional[float] = ...) -> None: ...

class FlaggedPair(_message.Message):
    __slots__ = ("label", "drug", "disease")
    LABEL_FIELD_NUMBER: _ClassVar[int]
    DRUG_FIELD_NUMBER: _ClassVar[int]
    DISEASE_FIELD_NUMBER: _ClassVar[int]
    label: str
    drug: str
    disease: str
    def __init__(self, label: _Optional[str] = ..., drug: _Optional[str] = ..., disease: _Optional[str] = ...) -> None: ...

class RankBatchRequest(_message.Message):
    __slots__ = ("drugs", "diseases", "settings")
    DRUGS_FIELD_NUMBER: _ClassVar[int]
    DISEASES_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    drugs: _containers.RepeatedScalarFieldContainer[str]
    diseases: _containers.RepeatedScalarFieldContainer[str]
    settings: RankDiseasesRequest
    def __init__(self, drugs: _Optional[_Iterable[str]] = ..., diseases: _Optional[_Iterable[str]] = ..., settings: _Optional[_Union[RankDiseasesRequest, _Mapping]] = ...) -> None: ...

class RankBatchResponse(_message.Message):
    __slots__ = ("header", "candidate")
    HEADER_FIELD_NUMBER: _ClassVar[int]
    CANDIDATE_FIELD_NUMBER: _ClassVar[int]
    header: Header
    candidate: Candidate
    def __init__(self, header: _Optional[_Union[Header, _Mapping]] = ..., candidate: _Optional[_Union[Candidate, _Mapping]] = ...) -> None: ...

class RankDiseasesResponse(_message.Message):
    __slots__ = ("header", "candidate")
    HEADER_FIELD_NUMBER: _ClassVar[int]
    CANDIDATE_FIELD_NUMBER: _ClassVar[int]
    header: Header
    candidate: Candidate
    def __init__(self, header: _Optional[_Union[Header, _Mapping]] = ..., candidate: _Optional[_Union[Candidate, _Mapping]] = ...) -> None: ...

class RankDrugsResponse(_message.Message):
    __slots__ = ("header", "candidate")
    HEADER_FIELD_NUMBER: _ClassVar[int]
    CANDIDATE_FIELD_NUMBER: _ClassVar[int]
    header: Header
    candidate: Candidate
    def __init__(self, header: _Optional[_Union[Header, _Mapping]] = ..., candidate: _Optional[_Union[Candidate, _Mapping]] = ...) -> None: ...

class Header(_message.Message):
    __slots__ = ("query", "bundle", "policy", "top", "k", "penalty", "methods", "held_out_fraction", "weights", "side", "discount", "paths", "similarity", "max_length", "fold", "unmatched_flags")
    class WeightsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    QUERY_FIELD_NUMBER: _ClassVar[int]
    BUNDLE_FIELD_NUMBER: _ClassVar[int]
    POLICY_FIELD_NUMBER: _ClassVar[int]
    TOP_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    PENALTY_FIELD_NUMBER: _ClassVar[int]
    METHODS_FIELD_NUMBER: _ClassVar[int]
    HELD_OUT_FRACTION_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    SIDE_FIELD_NUMBER: _ClassVar[int]
    DISCOUNT_FIELD_NUMBER: _ClassVar[int]
    PATHS_FIELD_NUMBER: _ClassVar[int]
    SIMILARITY_FIELD_NUMBER: _ClassVar[int]
    MAX_LENGTH_FIELD_NUMBER: _ClassVar[int]
    FOLD_FIELD_NUMBER: _ClassVar[int]
    UNMATCHED_FLAGS_FIELD_NUMBER: _ClassVar[int]
    query: _types_pb2.Node
    bundle: str
    policy: Policy
    top: int
    k: int
    penalty: float
    methods: _containers.RepeatedCompositeFieldContainer[_types_pb2.MethodStatus]
    held_out_fraction: float
    weights: _containers.ScalarMap[str, float]
    side: Side
    discount: float
    paths: int
    similarity: _types_pb2.Similarity
    max_length: int
    fold: bool
    unmatched_flags: int
    def __init__(self, query: _Optional[_Union[_types_pb2.Node, _Mapping]] = ..., bundle: _Optional[str] = ..., policy: _Optional[_Union[Policy, str]] = ..., top: _Optional[int] = ..., k: _Optional[int] = ..., penalty: _Optional[float] = ..., methods: _Optional[_Iterable[_Union[_types_pb2.MethodStatus, _Mapping]]] = ..., held_out_fraction: _Optional[float] = ..., weights: _Optional[_Mapping[str, float]] = ..., side: _Optional[_Union[Side, str]] = ..., discount: _Optional[float] = ..., paths: _Optional[int] = ..., similarity: _Optional[_Union[_types_pb2.Similarity, str]] = ..., max_length: _Optional[int] = ..., fold: _Optional[bool] = ..., unmatched_flags: _Optional[int] = ...) -> None: ...

class Flag(_message.Message):
    __slots__ = ("label", "source", "harms")
    LABEL_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    HARMS_FIELD_NUMBER: _ClassVar[int]
    label: str
    source: FlagSource
    harms: bool
    def __init__(self, label: _Optional[str] = ..., source: _Optional[_Union[FlagSource, str]] = ..., harms: _Optional[bool] = ...) -> None: ...

class Candidate(_message.Message):
    __slots__ = ("node", "rank", "score", "mean_rank", "known", "method_ranks", "paths", "paths_missing", "reliability", "flags")
    class MethodRanksEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    NODE_FIELD_NUMBER: _ClassVar[int]
    RANK_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    MEAN_RANK_FIELD_NUMBER: _ClassVar[int]
    KNOWN_FIELD_NUMBER: _ClassVar[int]
    METHOD_RANKS_FIELD_NUMBER: _ClassVar[int]
    PATHS_FIELD_NUMBER: _ClassVar[int]
    PATHS_MISSING_FIELD_NUMBER: _ClassVar[int]
    RELIABILITY_FIELD_NUMBER: _ClassVar[int]
    FLAGS_FIELD_NUMBER: _ClassVar[int]
    node: _types_pb2.Node
    rank: float
    score: float
    mean_rank: float
    known: bool
    method_ranks: _containers.ScalarMap[str, float]
    paths: _containers.RepeatedCompositeFieldContainer[_types_pb2.Path]
    paths_missing: _containers.RepeatedScalarFieldContainer[str]
    reliability: float
    flags: _containers.RepeatedCompositeFieldContainer[Flag]
    def __init__(self, node: _Optional[_Union[_types_pb2.Node, _Mapping]] = ..., rank: _Optional[float] = ..., score: _Optional[float] = ..., mean_rank: _Optional[float] = ..., known: _Optional[bool] = ..., method_ranks: _Optional[_Mapping[str, float]] = ..., paths: _Optional[_Iterable[_Union[_types_pb2.Path, _Mapping]]] = ..., paths_missing: _Optional[_Iterable[str]] = ..., reliability: _Optional[float] = ..., flags: _Optional[_Iterable[_Union[Flag, _Mapping]]] = ...) -> None: ...

class Pair(_message.Message):
    __slots__ = ("drug", "disease")
    DRUG_FIELD_NUMBER: _ClassVar[int]
    DISEASE_FIELD_NUMBER: _ClassVar[int]
    drug: str
    disease: str
    def __init__(self, drug: _Optional[str] = ..., disease: _Optional[str] = ...) -> None: ...

class ExplainRequest(_message.Message):
    __slots__ = ("pairs", "paths", "methods", "strict", "similarity", "max_length", "through", "avoid", "fold", "flags")
    PAIRS_FIELD_NUMBER: _ClassVar[int]
    PATHS_FIELD_NUMBER: _ClassVar[int]
    METHODS_FIELD_NUMBER: _ClassVar[int]
    STRICT_FIELD_NUMBER: _ClassVar[int]
    SIMILARITY_FIELD_NUMBER: _ClassVar[int]
    MAX_LENGTH_FIELD_NUMBER: _ClassVar[int]
    THROUGH_FIELD_NUMBER: _ClassVar[int]
    AVOID_FIELD_NUMBER: _ClassVar[int]
    FOLD_FIELD_NUMBER: _ClassVar[int]
    FLAGS_FIELD_NUMBER: _ClassVar[int]
    pairs: _containers.RepeatedCompositeFieldContainer[Pair]
    paths: int
    methods: _containers.RepeatedScalarFieldContainer[str]
    strict: bool
    similarity: _types_pb2.Similarity
    max_length: int
    through: _containers.RepeatedScalarFieldContainer[str]
    avoid: _containers.RepeatedScalarFieldContainer[str]
    fold: bool
    flags: _containers.RepeatedCompositeFieldContainer[FlaggedPair]
    def __init__(self, pairs: _Optional[_Iterable[_Union[Pair, _Mapping]]] = ..., paths: _Optional[int] = ..., methods: _Optional[_Iterable[str]] = ..., strict: _Optional[bool] = ..., similarity: _Optional[_Union[_types_pb2.Similarity, str]] = ..., max_length: _Optional[int] = ..., through: _Optional[_Iterable[str]] = ..., avoid: _Optional[_Iterable[str]] = ..., fold: _Optional[bool] = ..., flags: _Optional[_Iterable[_Union[FlaggedPair, _Mapping]]] = ...) -> None: ...

class ExplainResponse(_message.Message):
    __slots__ = ("drug", "disease", "known", "paths", "paths_missing", "flags", "unmatched_flags", "bundle")
    DRUG_FIELD_NUMBER: _ClassVar[int]
    DISEASE_FIELD_NUMBER: _ClassVar[int]
    KNOWN_FIELD_NUMBER: _ClassVar[int]
    PATHS_FIELD_NUMBER: _ClassVar[int]
    PATHS_MISSING_FIELD_NUMBER: _ClassVar[int]
    FLAGS_FIELD_NUMBER: _ClassVar[int]
    UNMATCHED_FLAGS_FIELD_NUMBER: _ClassVar[int]
    BUNDLE_FIELD_NUMBER: _ClassVar[int]
    drug: _types_pb2.Node
    disease: _types_pb2.Node
    known: bool
    paths: _containers.RepeatedCompositeFieldContainer[_types_pb2.Path]
    paths_missing: _containers.RepeatedScalarFieldContainer[str]
    flags: _containers.RepeatedCompositeFieldContainer[Flag]
    unmatched_flags: int
    bundle: str
    def __init__(self, drug: _Optional[_Union[_types_pb2.Node, _Mapping]] = ..., disease: _Optional[_Union[_types_pb2.Node, _Mapping]] = ..., known: _Optional[bool] = ..., paths: _Optional[_Iterable[_Union[_types_pb2.Path, _Mapping]]] = ..., paths_missing: _Optional[_Iterable[str]] = ..., flags: _Optional[_Iterable[_Union[Flag, _Mapping]]] = ..., unmatched_flags: _Optional[int] = ..., bundle: _Optional[str] = ...) -> None: ...

class SearchRequest(_message.Message):
    __slots__ = ("text", "side", "top")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    SIDE_FIELD_NUMBER: _ClassVar[int]
    TOP_FIELD_NUMBER: _ClassVar[int]
    text: str
    side: Side
    top: int
    def __init__(self, text: _Optional[str] = ..., side: _Optional[_Union[Side, str]] = ..., top: _Optional[int] = ...) -> None: ...

class SearchResponse(_message.Message):
    __slots__ = ("matches",)
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    matches: _containers.RepeatedCompositeFieldContainer[Match]
    def __init__(self, matches: _Optional[_Iterable[_Union[Match, _Mapping]]] = ...) -> None: ...

class Match(_message.Message):
    __slots__ = ("node", "spelling", "exact")
    NODE_FIELD_NUMBER: _ClassVar[int]
    SPELLING_FIELD_NUMBER: _ClassVar[int]
    EXACT_FIELD_NUMBER: _ClassVar[int]
    node: _types_pb2.Node
    spelling: str
    exact: bool
    def __init__(self, node: _Optional[_Union[_types_pb2.Node, _Mapping]] = ..., spelling: _Optional[str] = ..., exact: _Optional[bool] = ...) -> None: ...
