"""What users get back. Plain frozen dataclasses, the same from the client and from a local bundle."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, ClassVar, Self, cast

if TYPE_CHECKING:
    import pandas


LEAST_P = 1e-4
"""No p-value is given as lower. Further out, the fitted null is too sure of itself."""


class Side(StrEnum):
    """One end of a drug-disease pair."""

    DRUG = "drug"
    DISEASE = "disease"

    @property
    def other(self) -> Side:
        return Side.DISEASE if self is Side.DRUG else Side.DRUG

    def pair[T](self, query: T, candidate: T) -> tuple[T, T]:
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


class Similarity(StrEnum):
    """What becomes of similarity paths in the evidence."""

    KEEP = "keep"
    PENALISE = "penalise"
    """They come after all mechanism paths."""
    DROP = "drop"


class FlagSource(StrEnum):
    GRAPH = "graph"
    LIST = "list"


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
    role: str = "other"
    """The relation's role, such as binds or harms."""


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
    shares: dict[str, float] = field(default_factory=dict, hash=False)
    """The path's share of each of those methods' scores, for a method whose score is made of paths."""
    dwpc: float | None = None
    """Of all the pair's paths of this metapath, at a damping of 0.4."""
    p_value: float | None = None
    """The chance of such a DWPC where the edges are shuffled and every node keeps its degrees."""
    folded: int = 0
    """How many near-duplicates among the methods' paths this one stands for."""
    sentence: str = field(init=False, compare=False)
    """Each edge as the graph states it: subject, verb, object."""

    def __post_init__(self) -> None:
        text = ""
        for place, (near, edge, far) in enumerate(zip(self.nodes, self.edges, self.nodes[1:], strict=False)):
            if edge.reversed:
                text += f"{'; ' * bool(place)}{far.name} {edge.verb} {near.name}"
            elif place and not self.edges[place - 1].reversed:
                text += f", which {edge.verb} {far.name}"
            else:
                text += f"{'; ' * bool(place)}{near.name} {edge.verb} {far.name}"
        object.__setattr__(self, "sentence", f"{text}.")

    def __str__(self) -> str:
        parts = [self.nodes[0].name]
        for edge, node in zip(self.edges, self.nodes[1:], strict=True):
            parts += [f"←{edge.verb}–" if edge.reversed else f"–{edge.verb}→", node.name]
        return " ".join(parts)


@dataclass(frozen=True, slots=True)
class Flag:
    """Something else that is known about a pair. A pair with no flag is not thereby safe."""

    label: str
    """What the drug does by another edge of the graph, or the label of one of the caller's lists."""
    source: FlagSource
    harms: bool = False
    """True where the graph's relation has the role `harms`."""


@dataclass(frozen=True, slots=True)
class Match:
    node: Node
    spelling: str
    """The name or alias that was found."""
    exact: bool
    """Whether the text names this node. Otherwise it is only alike."""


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

    ECHOED: ClassVar = ("policy", "top", "k", "discount", "paths", "similarity", "max_length", "fold")
    """The settings that come back under their own names."""

    query: Node
    side: Side
    """What the query is."""
    bundle: str
    policy: Policy
    top: int
    k: int
    penalty: float
    methods: tuple[MethodStatus, ...]
    held_out_fraction: float
    """The share of the indications that was hidden when reliability was measured."""
    weights: dict[str, float]
    discount: float
    paths: int
    similarity: Similarity
    max_length: int
    fold: bool
    unmatched_flags: int
    """Rows of the caller's lists that name no pair of the graph."""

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
    flags: tuple[Flag, ...] = ()


@dataclass(frozen=True, slots=True)
class Ranking:
    header: Header
    candidates: tuple[Candidate, ...]

    @classmethod
    def collect(cls, stream: Iterable[Header | Candidate]) -> Self:
        header, *candidates = stream
        return cls(cast(Header, header), tuple(cast(list[Candidate], candidates)))

    @classmethod
    def each(cls, stream: Iterable[Header | Candidate]) -> Iterator[Self]:
        """The rankings of a batch, in whose stream every header opens a new one."""
        items: list[Header | Candidate] = []
        for item in stream:
            if items and isinstance(item, Header):
                yield cls.collect(items)
                items = []
            items.append(item)
        if items:
            yield cls.collect(items)

    def to_frame(self) -> pandas.DataFrame:
        from consilience.rows import frame

        return frame([self])


@dataclass(frozen=True, slots=True)
class Explanation:
    drug: Node
    disease: Node
    known: bool
    paths: tuple[Path, ...]
    paths_missing: tuple[str, ...]
    flags: tuple[Flag, ...]
    unmatched_flags: int
    bundle: str
