"""A node's id as other tools write it."""

import re

_BARE = {
    r"DB\d{5}": "DRUGBANK",
    r"C\d{7}": "UMLS",
    r"[CD]\d{6}(\d{3})?": "MESH",
    r"N\d{10}": "NDFRT",
    r"R-HSA-\d+": "REACTOME",
}


def curie(id_: str, kind: str = "") -> str | None:
    """The id with its vocabulary's prefix, where it has one or its shape gives it away."""
    own = id_.rpartition("::")[2]
    if re.fullmatch(r"[A-Za-z][\w.]*:[\w.-]+", own):
        return own
    if own.isdecimal() and "gene" in kind.lower():
        return f"NCBIGene:{own}"
    return next((f"{prefix}:{own}" for shape, prefix in _BARE.items() if re.fullmatch(shape, own)), None)
