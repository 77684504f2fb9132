"""One spelling for the identifiers of drugs, diseases and genes, whichever table they come from."""

import re

_PREFIXES = {
    "mesh": "msh|mesh_descriptor_ui|mesh_supplemental_record_ui",
    "omim": "mim",
    "orpha": "orphanet|ordo",
    "umls": "umlscui|umls_cui",
    "rxcui": "rxnorm",
    "drugbank": "drugbank_id",
    "chembl": "chembl_id|chembl.compound",
    "iuphar.ligand": "iuphar_ligand_id",
    "pubchem.compound": "pubchem_cid",
    "ncbigene": "entrez|entrezgene|ncbi_gene",
}
_PREFIX_OF = {other: prefix for prefix, others in _PREFIXES.items() for other in others.split("|")}
_SHAPES = re.compile(
    r"(?P<drugbank>db\d{5})|(?P<umls>c\d{7})|(?P<mesh>[cd]\d{6}(?:\d{3})?)|(?P<chembl>chembl\d+)"
    r"|(?:\d+\.)?(?P<ensembl>ens[gp]\d+)"
)


def identifier(text: str, numbers: str = "", words: str = "") -> str:
    """One spelling for each id. A bare number gets the prefix `numbers`, and a word of no known shape `words`."""
    text = text.rpartition("::")[2].strip().lower()
    prefix, colon, local = text.partition(":")
    if not colon:
        shape = _SHAPES.fullmatch(text)
        prefix, local = (
            (str(shape.lastgroup), shape[str(shape.lastgroup)])
            if shape
            else (numbers if text.isdecimal() else words, text)
        )
    return f"{_PREFIX_OF.get(prefix, prefix)}:{local}" if prefix and local else local


def gene_identifier(text: str) -> str:
    return identifier(text, "ncbigene", "symbol")
