"""What the field's words for kinds and relations mean. This is the only place that knows any graph's names."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields

from consilience.graph.schema import KindRole, RelationRole
from consilience.readers.gnbr_themes import THEMES

CODE = re.compile(r"(?P<source>[A-Z]+)(?P<letters>[a-z]+)(?P<directed>>?)(?P<target>[A-Z]+)")
"""Hetionet's way to name a metaedge, such as CtD or Gr>G."""
DRKG_RELATION = re.compile(r"(?P<source>\w+)::(?P<name>.+?)::?[\w ]+:[\w ]+")
"""Such as DRUGBANK::treats::Compound:Disease."""
CODE_KINDS = {
    "A": "Anatomy",
    "BP": "Biological Process",
    "C": "Compound",
    "CC": "Cellular Component",
    "D": "Disease",
    "F": "Gene Family",
    "G": "Gene",
    "MF": "Molecular Function",
    "P": "Phenotype",
    "PC": "Pharmacologic Class",
    "PW": "Pathway",
    "S": "Symptom",
    "SE": "Side Effect",
    "T": "Taxon",
}
"""What Hetionet's and MechRepoNet's codes stand for."""

_CODE_VERBS = {
    "associates with": "DaG",
    "binds": "CbG",
    "causes": "CcSE",
    "covaries with": "GcG",
    "downregulates": "AdG CdG DdG",
    "expresses": "AeG",
    "includes": "PCiC",
    "interacts with": "GiG",
    "is a": "BPi>BP",
    "localizes to": "DlA",
    "palliates": "CpD",
    "participates in": "GpBP GpCC GpMF GpPW",
    "presents": "DpS",
    "regulates": "Gr>G",
    "resembles": "CrC DrD",
    "treats": "CtD",
    "upregulates": "AuG CuG DuG",
}
_VERBS = {code: verb for verb, codes in _CODE_VERBS.items() for code in codes.split()}
_DRKG_VERBS = {
    "x-atc": "is a member of",
    **dict.fromkeys(("ddi-interactor-in", "humgenhumgen", "virgenhumgen", "covid2_acc_host_gene"), "interacts with"),
    **dict.fromkeys(("coronavirus_ass_host_gene", "association"), "associated with"),
    **dict.fromkeys(("drughumgen", "drugvirgen"), "targets"),
    **dict.fromkeys(("binding", "physical association", "direct interaction"), "binds"),
    "activation": "activates",
    "inhibition": "inhibits",
    "in_tax": "in taxon",
    "enzyme": "metabolised by",
    "carrier": "carried by",
}
_DIRECTIONS = {
    "increased": "increases",
    "decreased": "decreases",
    "upregulated": "upregulates",
    "downregulated": "downregulates",
}
"""Biolink's qualifiers."""

_KIND_ROLES = {
    KindRole.DRUG: r"compound|drug|chem|chemical( substance| entity| mixture)?|small molecule|medication|medicine"
    r"|(complex )?molecular mixture|molecular entity",
    KindRole.DISEASE: r"disease( or phenotypic feature)?|disorder|diso|condition|illness",
    KindRole.GENE: r"gene|protein|gene (or )?protein|gene or gene product|macromolecular machine|target",
    KindRole.PROCESS: r"pathway|(biological )?process( or activity)?|molecular (function|activity)"
    r"|cellular component|physiological process|phys",
    KindRole.ANATOMY: r"anat|anatomy|anatomical entity|gross anatomical structure|tissue|cell",
    KindRole.PHENOTYPE: r"symptom|side effect|phenotype|phenotypic feature|effect phenotype",
    KindRole.CLASS: r"(pharmacologic(al)?|drug) class|atc",
}
_RELATION_ROLES = {
    RelationRole.TREATS: r"(may )?treats?|treatment|(has )?indication|indicated( for)?|treated by",
    RelationRole.RELIEVES: r"palliates|prevents|off label use|.*(applied|studied) to treat|ameliorates.*"
    r"|preventative for condition|in clinical trials for",
    RelationRole.MARKS: r"marker.*|biomarker.*|diagnoses",
    RelationRole.HARMS: r"causes|contraindicat.*|(has )?(side effect|adverse event)",
    RelationRole.BINDS: r"binds( to)?|targets?|(.* )?interacts( with)?"
    r"|has (inhibitor|activator|agonist|antagonist|blocker|binder|.*modulator)",
    RelationRole.ACTS: r".*regulates|activates|inhibits|affects|disrupts|produces|presents|increases|decreases",
    RelationRole.ASSOCIATES: r"associate[sd]( with)?",
    RelationRole.RESEMBLES: r"resembles|similar( to)?",
    RelationRole.MEMBER: r"includes|participates( in)?|(part|member|subclass) of|is a",
}
_DRUG_NOUNS = {
    "treatment": "treats",
    "indication": "is indicated for",
    "contraindication": "is contraindicated in",
    "off label use": "is used off label for",
    "target": "targets",
}
_END = "(drug|compound|chemical|disease|gene|protein|pathway|phenotype)"
_COMPLETIONS = {
    "(interacts|cooccurs|covaries|associates)": r"\1 with",
    "participates": "participates in",
    "localizes": "localizes to",
    "associated": "is associated with",
    r"(\w+ed (with|in|by|to|for)|(part|member|subclass|site) of|similar to)": r"is \1",
    f"{_END} {_END}": "is linked to",
}
_SYMMETRIC = (
    r"(resembles|(chemically )?similar|(.* )?interacts|covaries|associate[sd]|cooccurs|binds|(is )?in (one )?complex"
    r"|related|coexpressed|colocalizes|coexists|(.* )?correlated|(ortho|para|homo)logous|in pathway)( with| to)?"
    r"|same as|(exact|close) match|.*(ortho|para)logy relationship with"
)


def code_of(relation: str) -> re.Match[str] | None:
    """The code that is a relation's name, or that ends it as in MIND's activates_CaG."""
    return CODE.fullmatch(relation.rpartition("_")[2])


def words(name: str) -> str:
    """A name as lower-case words: `biolink:SmallMolecule` gives `small molecule`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub("(?i)^biolink:", "", name))
    return re.sub(r"[\s_/-]+", " ", spaced).strip().lower()


def verb(relation: str) -> str:
    """How a relation reads in a path."""
    if found := DRKG_RELATION.fullmatch(relation):
        source, name = found["source"].lower(), found["name"]
        if source == "gnbr" and name in THEMES:
            return THEMES[name][0]
        return f"has {words(name)}" if source == "dgidb" else _DRKG_VERBS.get(name.lower()) or verb(name)
    if CODE.fullmatch(relation):
        return _VERBS.get(relation, relation)
    if (direction := relation.partition("/")[2]) in _DIRECTIONS:
        return _DIRECTIONS[direction]
    return words(re.sub(f"_{CODE.pattern}$", "", relation))


def predicate(relation: str, source: KindRole) -> str:
    """The verb, with the words that it needs to stand between two names in a sentence."""
    own = verb(relation)
    if source is KindRole.DRUG and own in _DRUG_NOUNS:
        return _DRUG_NOUNS[own]
    return next(
        (found.expand(whole) for part, whole in _COMPLETIONS.items() if (found := re.fullmatch(part, own))), own
    )


@dataclass(frozen=True)
class Vocabulary:
    """What a graph's kinds and relations mean: as its files say, or else as their names suggest."""

    roles: Mapping[str, str] = field(default_factory=dict)
    verbs: Mapping[str, str] = field(default_factory=dict)
    symmetric: Mapping[str, bool] = field(default_factory=dict)
    """True where a relation's two ends are listed in either order."""

    @classmethod
    def joined(cls, parts: Sequence[Vocabulary]) -> Vocabulary:
        """The first to say something counts."""
        return cls(*({k: v for own in reversed(parts) for k, v in getattr(own, f.name).items()} for f in fields(cls)))

    def wording(self, relation: str) -> str:
        return self.verbs.get(relation, relation)

    def is_symmetric(self, relation: str) -> bool:
        """Whether the relation has no direction."""
        if relation in self.symmetric:
            return self.symmetric[relation]
        if found := DRKG_RELATION.fullmatch(relation):
            relation = found["name"] if found["source"] == "Hetionet" else relation
        own = verb(self.wording(relation))
        if (code := code_of(relation)) and code["source"] == code["target"]:
            return not code["directed"] and not own.endswith("regulates")  # Neo4j's Hetionet has REGULATES_GrG.
        return bool(re.fullmatch(_SYMMETRIC, own))

    def of_kind(self, name: str) -> KindRole:
        return self._find(name, words(name), _KIND_ROLES, KindRole.OTHER)

    def of_relation(self, name: str) -> RelationRole:
        found = DRKG_RELATION.fullmatch(name)
        if found and name not in self.roles and found["source"].lower() == "gnbr" and found["name"] in THEMES:
            return THEMES[found["name"]][1]
        return self._find(name, verb(self.wording(name)), _RELATION_ROLES, RelationRole.OTHER)

    def _find[Role: (KindRole, RelationRole)](
        self, name: str, spelling: str, patterns: Mapping[Role, str], other: Role
    ) -> Role:
        for role in type(other):
            if self.roles.get(name) == role:
                return role
        return next((role for role, pattern in patterns.items() if re.fullmatch(pattern, spelling)), other)
