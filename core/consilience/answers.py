"""What users get back. Plain frozen dataclasses, the same from the client and from a local bundle."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self, TypeVar, cast

T = TypeVar("T")


class Side(StrEnum):
    """One end of a drug-disease pair."""

    DRUG = "drug"
    DISEASE = "disease"

    @property
    def other(self) -> "Side":
        return Side.DISEASE if self is Side.DRUG else Side.DRUG

    def pair(self, query: T, candidate: T) -> tuple[T, T]:
        """A query on this side and its candidate, as (drug, disease)."""
        return (query, candidate) if self is Side.DRUG else (candidate, query)


class Policy(StrEnum):
    """How the methods' lists become one."""

    LEARNED = "learned"
    UNION = "union"
    INTERSECTION = "intersection"


class State(StrEnum):
    """What came of asking one method."""

    RANKED = "ranked"
    ABSTAINED = "abstained"
    FAILED = "failed"


class PathKind(StrEnum):
    """A similarity path passes through another drug or another disease; a mechanism path through neither."""

    MECHANISM = "mechanism"
    SIMILARITY = "similarity"


class Motif(StrEnum):
    """The rare-disease paper's names for what stands between the drug and the disease in a path of four nodes."""

    DISEASE_GENE = "DzG"
    DISEASE_DRUG = "DzDr"
    GENE_GENE = "GG"


@dataclass(frozen=True, slots=True)
class Node:
    id: str
    name: str
    kind: str


@dataclass(frozen=True, slots=True)
class Edge:
    """The link between two consecutive nodes of a path."""

    relation: str
    verb: str
    reversed: bool
    """True when the graph states the edge from the later node to the earlier one."""
    confidence: float | None = None
    references: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Path:
    """A chain of distinct nodes from the drug to the disease."""

    kind: PathKind
    metapath: str
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    methods: tuple[str, ...]
    """The methods that put this path forward."""
    support: float | None = None
    """The lowest confidence among the edges that have one."""
    motif: Motif | None = None

    def __str__(self) -> str:
        parts = [self.nodes[0].name]
        for edge, node in zip(self.edges, self.nodes[1:], strict=True):
            parts += [f"←{edge.verb}–" if edge.reversed else f"–{edge.verb}→", node.name]
        return " ".join(parts)


@dataclass(frozen=True, slots=True)
class MethodStatus:
    method: str
    state: State
    reason: str = ""


def describe_statuses(statuses: Iterable[MethodStatus]) -> str:
    """The methods, grouped by their reason: `cbr, probcbr (the paths backend cannot be reached)`."""
    by_reason: dict[str, list[str]] = {}
    for status in statuses:
        by_reason.setdefault(status.reason, []).append(status.method)
    return "; ".join(f"{', '.join(methods)} ({reason})" for reason, methods in by_reason.items())


@dataclass(frozen=True, slots=True)
class Header:
    """What was asked, of which bundle, with which settings, and who answered."""

    query: Node
    bundle: str
    policy: Policy
    top: int
    k: int
    penalty: float
    methods: tuple[MethodStatus, ...]
    held_out_fraction: float
    """The share of the indications that was hidden when reliability was measured."""
    weights: dict[str, float] = field(default_factory=dict)

    @property
    def missing(self) -> tuple[MethodStatus, ...]:
        """The methods that failed. The ranking was fused without them."""
        return tuple(status for status in self.methods if status.state is State.FAILED)


@dataclass(frozen=True, slots=True)
class Candidate:
    node: Node
    rank: float
    """Position in the fused list; ties share their average."""
    score: float
    """Higher is better. Learned scores compare across drugs and across diseases."""
    reliability: float | None
    """How often candidates with such a learned score were hidden indications; not the chance that the drug works."""
    mean_rank: float
    """The consilience paper's score: the mean of the methods' ranks, with the penalty for each beyond k."""
    known: bool
    """True for an indication that the bundle was trained on."""
    method_ranks: dict[str, float] = field(default_factory=dict)
    """A method that did not reach the candidate has no entry."""
    paths: tuple[Path, ...] = ()
    paths_missing: tuple[str, ...] = ()
    """Methods whose paths could not be fetched."""


@dataclass(frozen=True, slots=True)
class Ranking:
    header: Header
    candidates: tuple[Candidate, ...]

    @classmethod
    def collect(cls, stream: Iterable[Header | Candidate]) -> Self:
        header, *candidates = stream
        return cls(cast(Header, header), tuple(cast(list[Candidate], candidates)))


@dataclass(frozen=True, slots=True)
class Explanation:
    drug: Node
    disease: Node
    known: bool
    paths: tuple[Path, ...]
    paths_missing: tuple[str, ...] = ()
