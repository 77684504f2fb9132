"""What PrimeKG (Chandak et al. 2023) means by its rows. It lists every edge both ways, so none has a direction."""

from dataclasses import replace
from pathlib import Path

import pyarrow.compute as pc

from consilience.errors import InvalidInputError
from consilience.readers.triples import Triples
from consilience.readers.vocabulary import Vocabulary

_VERBS = {
    **dict.fromkeys(("bioprocess_protein", "cellcomp_protein", "molfunc_protein", "pathway_protein"), "includes"),
    "carrier": "carried by",
    "enzyme": "metabolised by",
    "expression absent": "does not express",
    "expression present": "expresses",
    "parent-child": "is a parent or a child of",
    "phenotype absent": "does not present",
    "phenotype present": "presents",
    "ppi": "interacts with",
    "synergistic interaction": "interacts with",
    "transporter": "transported by",
}
"""By relation or display name, from the end that `build_graph` puts first."""
_PREFIXES = {"MONDO": "MONDO", "MONDO_grouped": "MONDO", "HPO": "HP", "GO": "GO", "UBERON": "UBERON"}


def interpret(triples: Triples, path: Path) -> Triples:
    if "own_id" in triples.nodes.column_names:
        if pc.any(unlisted := pc.equal(triples.column("own_id"), "")).as_py():
            raise InvalidInputError(
                f"no node table of {path} has the node_index {triples.column('id').filter(unlisted)[0]}"
            )
        triples = triples.with_columns(id=triples.column("own_id"))
    elif "kind" not in triples.nodes.column_names:
        raise InvalidInputError(f"{path} gives PrimeKG's nodes by index; put its nodes.csv beside it, or use kg.csv")
    shown = triples.vocabulary.verbs
    verbs = {name: _VERBS.get(name) or _VERBS.get(own.lower(), own) for name, own in shown.items()}
    ids, origins = (triples.column(name).to_pylist() for name in ("id", "origin"))
    return replace(
        triples.with_columns(
            space=pc.utf8_lower(triples.column("kind")), aliases=list(map(_curies, ids, origins, strict=True))
        ),
        vocabulary=Vocabulary(verbs=verbs, symmetric={name: ">" not in name for name in triples.relations}),
    )


def _curies(id_: str, origin: str) -> str:
    """Its ids are bare numbers, and those of a group of diseases are joined by underscores."""
    prefix = _PREFIXES.get(origin)
    return "|".join(f"{prefix}:{own:0>7}" for own in id_.split("_") if prefix and own.isdecimal())
