"""Where an id can be looked up on the web."""

import re
from urllib.parse import quote

from consilience.graph.curies import curie


def node_link(id_: str, kind: str) -> str | None:
    return f"https://bioregistry.io/{quote(own, safe=':')}" if (own := curie(id_, kind)) else None


def reference_link(reference: str) -> str | None:
    pmid = re.fullmatch(r"(?i:pmid:)?([0-9]+)", reference)
    return f"https://pubmed.ncbi.nlm.nih.gov/{pmid[1]}/" if pmid else None
