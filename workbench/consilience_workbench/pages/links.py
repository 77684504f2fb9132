"""Where an id can be looked up on the web."""

import re
from urllib.parse import quote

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


def node_link(id_: str, kind: str) -> str | None:
    return f"https://bioregistry.io/{quote(own, safe=':')}" if (own := curie(id_, kind)) else None


def reference_link(reference: str) -> str | None:
    pmid = re.fullmatch(r"(?i:pmid:)?([0-9]+)", reference)
    return f"https://pubmed.ncbi.nlm.nih.gov/{pmid[1]}/" if pmid else None
