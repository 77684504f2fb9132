"""A small invented literature, written in the formats that users download.

Drugs, genes and diseases fall into families. Drugs treat the common diseases of their own family and harm those of the
next. A rare disease is joined only to its family's genes, so its candidates can be told right from wrong.
"""

import gzip
import random
from itertools import product

from consilience.readers.gnbr_themes import CATEGORIES

FAMILIES, DRUGS, GENES, COMMON, RARE = 5, 8, 12, 5, 3
CATEGORY = {own.name: own for own in CATEGORIES}


def drug(family, n):
    return f"MESH:C9{family}00{n:02}", f"drug {family}.{n}"


def disease(family, n):
    return f"MESH:D9{family}00{n:02}", f"disease {family}.{n}"


def gene(family, n):
    return f"99{family}{n:02}", f"G{family}X{n}"


def orpha(family, n):
    return 58 + 100 * family + n - COMMON


def sentence(pmid, first, second, path, at="1,9"):
    cells = [pmid, 0, "a", at, "b", "20,29", first[1], second[1], first[0], second[0], "A", "B", path, 'a "sentence']
    return "\t".join(map(str, cells)) + "\n"


def write_gnbr(folder, category, scores, sentences):
    """`scores` gives each path's themes. Rows are added to files that exist."""
    folder.mkdir(exist_ok=True)
    themes = CATEGORY[category].themes
    with (folder / f"part-i-{category}-path-theme-distributions.txt").open("a") as file:
        if not file.tell():
            print("path", *(f"{theme}\t{theme}.ind" for theme in themes), sep="\t", file=file)
        for path, own in scores.items():
            print(path, *(f"{own.get(theme, 0):.6f}\t0" for theme in themes), sep="\t", file=file)
    with (folder / f"part-ii-dependency-paths-{category}-sorted-with-themes.txt").open("a") as file:
        file.writelines(["\n", *sentences])


def write_table(path, rows, delimiter="\t", encoding="utf-8"):
    path.parent.mkdir(exist_ok=True)
    content = "".join(delimiter.join(map(str, row)) + "\n" for row in rows).encode(encoding)
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    return path


def write_literature(folder):
    rng, families = random.Random(0), range(FAMILIES)

    def within(first, firsts, second, seconds, shift=0):
        ends = product(families, range(firsts), range(seconds))
        return [(first(f, a), second((f + shift) % FAMILIES, b)) for f, a, b in ends]

    stated = {
        "chemical-disease": {"T": within(drug, DRUGS, disease, COMMON), "Sa": within(drug, DRUGS, disease, COMMON, 1)},
        "chemical-gene": {"B": within(drug, DRUGS, gene, GENES)},
        "gene-disease": {"U": within(gene, GENES, disease, COMMON + RARE)},
        "gene-gene": {"H": within(gene, GENES, gene, GENES)},
    }
    for category, themes in stated.items():
        scores = {f"{theme.lower()}{n}|start_entity": {theme: 10_000 + n} for theme in themes for n in range(40)}
        pairs = [(theme, pair) for theme, own in themes.items() for pair in own if rng.random() < 0.7]
        rows = [
            sentence(rng.randrange(10**7), *pair, f"{theme}{int(40 * rng.random() ** 0.4)}|START_ENTITY")
            for theme, pair in pairs
        ]
        write_gnbr(folder / "gnbr", category, scores, rows)

    def umls(f, n):
        return f"C9{f}000{n:02}"

    every = [(f, a, b) for f, a, b in product(families, range(DRUGS), range(COMMON))]
    medi = [(900 + 10 * f + a, "other name", umls(f, b), "Ménière", int((a + b) % 3 > 0)) for f, a, b in every]
    headings = ("RXCUI_IN", "DRUG_DESC", "UMLS_CUI", "INDICATION_DESCRIPTION", "HIGHPRECISIONSUBSET")
    write_table(folder / "MEDI_01212013_UMLS.csv.gz", [headings, *medi], ",", "latin-1")
    approved = [(10 * f + a, "other name", "", umls(f, b)) for f, a, b in every if a == b]
    approved.append((999, "a drug that the graph lacks", "", umls(1, COMMON)))
    write_table(folder / "drug_indication.tsv.gz", [("DRUG_ID", "DRUG_NAME", "INDICATION_FDB", "UMLS_CUI"), *approved])
    known = [
        (10 * f + a, '"x"', *own)
        for f, a in product(families, range(DRUGS))
        for own in (('"RXNORM"', 900 + 10 * f + a), ('"MESH_SUPPLEMENTAL_RECORD_UI"', drug(f, a)[0][5:]))
    ]
    write_table(folder / "identifiers.tsv.gz", [("DRUG_ID", "DRUG_NAME", "ID_TYPE", "IDENTIFIER"), *known])
    mondo = [
        (f"MONDO:9{f}{n}", "skos:exactMatch", own)
        for f, n in product(families, range(COMMON + RARE))
        for own in (disease(f, n)[0].replace("MESH", "mesh"), f"UMLS:{umls(f, n)}", f"OMIM:9{f}000{n}")
    ]
    write_table(
        folder / "mondo/all.sssom.tsv", [["# license: CC0"], ("subject_id", "predicate_id", "object_id"), *mondo]
    )

    def protein(f, n):
        return f"9606.ENSP{f}{n:010}"

    genes = list(product(families, range(GENES)))
    info = [(protein(*own), gene(*own)[1]) for own in genes]
    write_table(folder / "9606.protein.info.v12.0.txt.gz", [("#string_protein_id", "preferred_name"), *info])
    links = [(protein(*a), protein(*b), 0, 900 if a[0] == b[0] else rng.randrange(410)) for a in genes for b in genes]
    headings = ("protein1", "protein2", "fusion", "combined_score")
    write_table(folder / "9606.protein.links.v12.0.txt.gz", [headings, *links], " ")
    targets = [
        (f"hgnc:{f}{n}", gene(f, n)[1], f"rxcui:{900 + 10 * f + a}", "X")
        for f, a, n in product(families, range(1, DRUGS), range(4))
    ]
    write_table(
        folder / "interactions.tsv", [("gene_concept_id", "gene_name", "drug_concept_id", "drug_name"), *targets]
    )
    causes = [(f"NCBIGene:{gene(f, n)[0]}", gene(f, n)[1], f"OMIM:9{f}000{COMMON}") for f, n in genes if n > 7]
    write_table(folder / "genes_to_disease.txt", [("ncbi_gene_id", "gene_symbol", "disease_id"), *causes])

    def disorder(f, n):
        """Each family's first has priority, its second is too rare, and its third is only like its node."""
        relation = "NTBT (narrower)" if n == COMMON + 2 else "E (Exact mapping)"
        prevalence = "&lt;1 / 1 000 000" if n == COMMON + 1 else "1-9 / 100 000"
        return f"""<Disorder><OrphaCode>{orpha(f, n)}</OrphaCode><Name>=Rare &lt;b&gt;{f}.{n}</Name>
          <SynonymList><Synonym>Syndrome {f}.{n}</Synonym></SynonymList>
          <ExternalReferenceList><ExternalReference><Source>OMIM</Source><Reference>9{f}000{n}</Reference>
            <DisorderMappingRelation><Name>{relation}</Name></DisorderMappingRelation></ExternalReference>
          </ExternalReferenceList>
          <PrevalenceList><Prevalence><PrevalenceType><Name>Point prevalence</Name></PrevalenceType>
            <PrevalenceClass><Name>{prevalence}</Name></PrevalenceClass></Prevalence></PrevalenceList></Disorder>"""

    listed = "".join(disorder(f, n) for f in families for n in range(COMMON, COMMON + RARE))
    write_table(folder / "orphanet/en_product1.xml", [[f"<JDBOR><DisorderList>{listed}</DisorderList></JDBOR>"]])
    return folder
