"""The metagraph: node kinds, the relations between them, and the roles that methods read in place of names."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from consilience.answers import Edge

type Step = int
"""A metaedge walked one way: twice its index, plus one when walked from target to source."""


class KindRole(StrEnum):
    DRUG = "drug"
    DISEASE = "disease"
    GENE = "gene"
    PROCESS = "process"
    ANATOMY = "anatomy"
    PHENOTYPE = "phenotype"
    CLASS = "class"
    OTHER = "other"


class RelationRole(StrEnum):
    TREATS = "treats"
    RELIEVES = "relieves"
    MARKS = "marks"
    HARMS = "harms"
    BINDS = "binds"
    ACTS = "acts"
    ASSOCIATES = "associates"
    RESEMBLES = "resembles"
    MEMBER = "member"
    OTHER = "other"


@dataclass(frozen=True)
class Kind:
    name: str
    abbreviation: str
    role: KindRole
    size: int


@dataclass(frozen=True)
class Metaedge:
    """A relation together with the two kinds that it joins."""

    relation: str
    source: int
    target: int
    symmetric: bool
    """Only a relation within one kind can be symmetric. Its edges are stored in both directions."""
    verb: str
    abbreviation: str
    role: RelationRole


@dataclass(frozen=True)
class Schema:
    kinds: tuple[Kind, ...]
    metaedges: tuple[Metaedge, ...]
    targets: tuple[Step, ...]
    """The steps from a drug to a disease whose edges are indications."""

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """Every distinct way to walk an edge."""
        return tuple(step for step in range(2 * len(self.metaedges)) if not (step & 1 and self.edge(step).symmetric))

    @cached_property
    def drug_kinds(self) -> tuple[int, ...]:
        return tuple(sorted({self.start(step) for step in self.targets}))

    @cached_property
    def disease_kinds(self) -> tuple[int, ...]:
        return tuple(sorted({self.end(step) for step in self.targets}))

    @cached_property
    def end_kinds(self) -> frozenset[int]:
        """Those of the drugs and of the diseases."""
        return frozenset(self.drug_kinds + self.disease_kinds)

    @cached_property
    def direct_steps(self) -> tuple[Step, ...]:
        """Every step that leads from a drug straight to a disease, the targets among them."""
        return tuple(s for s in self.steps if self.start(s) in self.drug_kinds and self.end(s) in self.disease_kinds)

    @cached_property
    def leaving(self) -> list[list[Step]]:
        """By kind."""
        return [[step for step in self.steps if self.start(step) == kind] for kind in range(len(self.kinds))]

    def describe(self, step: Step) -> Edge:
        """Any edge that the step walks, as users get it."""
        edge = self.edge(step)
        return Edge(edge.relation, edge.verb, bool(step & 1), role=str(edge.role))

    def edge(self, step: Step) -> Metaedge:
        return self.metaedges[step >> 1]

    def start(self, step: Step) -> int:
        """The kind that a step leaves."""
        return self.edge(step).target if step & 1 else self.edge(step).source

    def end(self, step: Step) -> int:
        """The kind that a step enters."""
        return self.edge(step).source if step & 1 else self.edge(step).target

    def reverse(self, step: Step) -> Step:
        return step if self.edge(step).symmetric else step ^ 1

    def abbreviate(self, *steps: Step) -> str:
        """Hetionet's notation for a chain of steps, such as CbGaD or CbG<rGaD."""
        text = self.kinds[self.start(steps[0])].abbreviation
        for step in steps:
            edge = self.edge(step)
            letters = edge.abbreviation
            if edge.source == edge.target and not edge.symmetric:
                letters = f"<{letters}" if step & 1 else f"{letters}>"
            text += letters + self.kinds[self.end(step)].abbreviation
        return text
