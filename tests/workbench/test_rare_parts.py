import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import kstest

from consilience.answers import Side
from consilience.errors import InvalidInputError
from consilience.graph.edges import Edges
from consilience.readers.graphs import read_graph
from consilience_workbench.rare import protocol
from consilience_workbench.rare.candidates import proximities
from consilience_workbench.rare.identifiers import identifier
from consilience_workbench.rare.links import DISEASE, DRUG, GENE, read_links
from consilience_workbench.rare.matching import match_disorders
from consilience_workbench.rare.network import read_network
from consilience_workbench.rare.node2vec import node2vec, random_walks
from consilience_workbench.rare.orphanet import read_orphanet
from consilience_workbench.rare.priority import cut
from consilience_workbench.rare.proximity import Nearness, Proximity
from consilience_workbench.rare.references import CrossReferences, Resolver
from consilience_workbench.rare.sources import Files, Sources
from tests.rare_support import write_literature, write_table
from tests.support import write_graph


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return write_literature(tmp_path_factory.mktemp("literature"))


def test_orphanets_real_products(data):
    alexander, dysplasia = read_orphanet(sorted((data / "orphanet/xml").iterdir()))
    assert (alexander.name, alexander.identifiers) == ("Alexander disease", ["orpha:58", "omim:203450"])
    assert (alexander.prevalence, alexander.synonyms) == (None, {"AxD", "Fibrinoid leukodystrophy"})
    assert dysplasia.identifiers == ["orpha:166024", "mondo:0011778", "omim:607131", "umls:c4304500"]
    assert dysplasia.prevalence == "<1 / 1 000 000"
    assert [own.identifiers for own in dysplasia.genes] == [("symbol:kif7", "hgnc:30497")]


def test_the_real_tables_reach_a_real_graph(data):
    tables, catalog = data / "formats/tables", read_graph(data / "literature/graph").graph.catalog
    files = Files(
        orphanet=[data / "orphanet"],
        indications=[tables / "MEDI_01212013_UMLS.csv.gz"],
        approved=[tables / "drug_indication.tsv.gz"],
        xrefs=[data / "mondo", tables / "identifiers.tsv.gz"],
        drug_genes=[tables / "interactions_v5_sample.tsv"],
        disease_genes=[tables / "hpo_genes_to_disease.tsv.gz"],
        ppi=data / "literature/validation/interactome.tsv.gz",
    )
    sources = Sources(catalog, files)
    for name, found in (("medi", sources.gold), ("approved", sources.approved)):
        lines = (data / f"literature/validation/{name}-indications.tsv").read_text().splitlines()[1:]
        expected, pairs = {tuple(line.split("\t")) for line in lines}, set(catalog.ids(found))
        assert len(expected & pairs) > 0.9 * len(expected)
        assert len(expected & pairs) > 0.75 * len(pairs)
    [marfan] = sources.matches["558"]
    assert "marfan" in catalog.diseases[marfan].name.lower()
    assert "ncbigene:2200" in {sources.network.identifiers[own] for own in sources.genes[Side.DISEASE][marfan]}
    # The network lacks DGIdb's gene for clozapine, but the drug is found.
    assert {"first": "rxcui:2626, CLOZAPINE", "unmatched": "gene"}.items() <= next(
        row for row in sources.unmatched if "CLOZAPINE" in row["first"]
    ).items()
    string = read_network(tables / "9606.protein.links.full.v12.0.excerpt.txt.gz", 0)
    assert (len(string.links.indices), string.identifiers[0]) == (2 * 199, "ensembl:ensp00000000233")


def test_prevalence_comes_from_the_widest_region_and_never_from_incidence(tmp_path):
    rows = [
        (1, "Point prevalence", ">1 / 1000", "Specific population"),
        (1, "Prevalence at birth", "1-9 / 1 000 000", "Europe"),
        (2, "Annual incidence", "1-5 / 10 000", "Worldwide"),
        (2, "Point prevalence", "Unknown", "Worldwide"),
        *((3, "Point prevalence", own, "Worldwide") for own in ("<1 / 1 000 000", "1–9/100,000", "6-9 / 10 000")),
    ]
    disorders = read_orphanet([write_table(tmp_path / "p.tsv", [("orpha_code", "type", "class", "geographic"), *rows])])
    assert [own.prevalence for own in disorders] == ["1-9 / 1 000 000", None, "1-9 / 100 000"]


def test_only_exact_mappings_are_followed_and_the_nearest_wins(tmp_path):
    rows = [
        ("MONDO:1", "skos:exactMatch", "mesh:D000001", ""),
        ("MONDO:1", "skos:exactMatch", "OMIM:1", ""),
        ("MONDO:1", "skos:exactMatch", "Orphanet:1", ""),
        ("MONDO:1", "skos:broadMatch", "OMIM:2", ""),
        ("MONDO:1", "skos:exactMatch", "OMIM:3", "Not"),
    ]
    references = CrossReferences()
    references.read(
        write_table(tmp_path / "m.tsv", [("subject_id", "predicate_id", "object_id", "predicate_modifier"), *rows])
    )
    resolver = Resolver(map(identifier, ["Disease::D000001", "MIM:1"]), references)
    asked = ["MSH:D000001", "ORPHA:1", "OMIM:2", "OMIM:3"]
    assert [resolver.find(identifier(own)) for own in asked] == [{0}, {0, 1}, set(), set()]


def test_a_loose_reference_is_a_last_resort_and_never_takes_another_disorders_node(tmp_path):
    catalog = read_graph(
        write_graph(tmp_path, [("Drug::a", "treats", f"Disease::OMIM:{n}") for n in range(5)])
    ).graph.catalog
    rows = [(1, 0, "E"), (1, 1, ""), (2, 0, ""), (3, 2, ""), (4, 3, ""), (4, 4, ""), (5, 1, ""), (5, 1, "NTBT")]
    rows = [("orpha_code", "source", "reference", "relation"), *((f"Orphanet_{a}", "OMIM", b, c) for a, b, c in rows)]
    resolver = Resolver(map(identifier, catalog.diseases.table["id"].to_pylist()), CrossReferences())
    matches = match_disorders(
        read_orphanet([write_table(tmp_path / "x.tsv", rows)]), resolver, catalog.names[Side.DISEASE]
    )
    assert matches == {"1": {0}, "2": set(), "3": {2}, "4": set(), "5": set()}


def test_a_failed_trial_is_no_link_and_strings_website_scores_are_scaled(tmp_path):
    rows = [
        ("drug_name", "ind_name", "ind_id", "status"),
        ("a", "b", "C0000001", "Approved"),
        ("a", "c", "", "Terminated"),
    ]
    [(_, disease)] = read_links(write_table(tmp_path / "t.tsv", rows), DRUG, DISEASE)
    assert disease.identifiers[0] == "umls:c0000001"
    rows = [("#node1", "node2", "combined_score"), ("A", "B", 0.9), ("A", "C", 0.2)]
    assert read_network(write_table(tmp_path / "n.tsv", rows), 400).identifiers == ["symbol:a", "symbol:b"]


def test_a_failed_trial_is_no_indication_and_a_marker_is_still_a_diseases_gene(tmp_path):
    rows = [("drug", "disease", "status"), ("a", "b", "Approved"), ("c", "d", "Failed (phase 3)")]
    assert [drug.cells for drug, _ in read_links(write_table(tmp_path / "t.tsv", rows), DRUG, DISEASE)] == [("a",)]
    rows = [("disease", "gene", "DirectEvidence"), ("b", "TP53", "marker/mechanism")]
    assert len(read_links(write_table(tmp_path / "t.tsv", rows), DISEASE, GENE)) == 1


def test_a_contraindication_is_no_approved_indication(tmp_path):
    rows = [
        ("struct_id", "relationship_name", "umls_cui"),
        (1, "indication", "C0000001"),
        (2, "contraindication", "C0000002"),
    ]
    [(drug, disease)] = read_links(write_table(tmp_path / "t.tsv", rows), DRUG, DISEASE)
    assert (drug.identifiers, disease.identifiers) == (("drugcentral:1",), ("umls:c0000001",))


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (lambda path: read_orphanet([path]), "a\tb\n", "no column headed orpha_code"),
        (lambda path: read_orphanet([path.rename(path.with_suffix(".xml"))]), "<JDBOR>", "not well-formed"),
        (lambda path: read_orphanet([path.rename(path.with_suffix(".xml"))]), "<a/>", "lists no disorders"),
        (CrossReferences().read, "a\tb\n", "maps nothing"),
        (lambda path: read_links(path, DRUG, GENE), "a\tb\tc\n", "head two of them drug and gene"),
        (lambda path: read_network(path, 400), "protein1 protein2 combined_score\na b high\n", "line 2: the combined"),
    ],
)
def test_a_wrong_table_is_refused(tmp_path, read, content, message):
    (tmp_path / "t.tsv").write_text(content)
    with pytest.raises(InvalidInputError, match=message):
        read(tmp_path / "t.tsv")


def test_the_cut_keeps_genes_priority_diseases_and_known_indications_in_one_piece(tmp_path):
    edges = [
        ("Drug::known", "treats", "Disease::common"),
        *((f"Drug::{own}", "binds", "Gene::a") for own in ("known", "other")),
        *(("Gene::a", "causes", f"Disease::{own}") for own in ("priority", "other")),
        *(("Gene::beyond", "causes", f"Disease::{own}") for own in ("other", "stranded")),
    ]
    graph = read_graph(write_graph(tmp_path, edges)).graph
    catalog = graph.catalog
    kept = cut(graph, [catalog.names[Side.DISEASE].find(own) for own in ("priority", "stranded")], catalog.indications)
    assert [catalog.nodes[own].name for own in np.flatnonzero(kept)] == ["common", "priority", "known", "a"]


def test_the_split_has_the_papers_shares_and_hides_every_edge_of_a_test_pair(files):
    graph = read_graph(files / "gnbr").graph
    catalog, gold = graph.catalog, graph.catalog.indications[:50]
    (train, validation, test), pairs, labels = protocol.split_graph(graph, gold, seed=1)
    assert (labels.sum(), (~labels).sum()) == (10, 10)
    assert (catalog.indications.contains(pairs) == labels).all()
    assert [own.joins(catalog, gold).sum() for own in (train, validation, test)] == [30, 10, 10]
    assert not train.joins(catalog, pairs).any() and not validation.joins(catalog, pairs).any()
    assert len(train) + len(validation) + len(test) == len(Edges.of(graph))
    assert (len(validation) - 10) / (len(train) - 30) == pytest.approx(5 / 90, abs=0.002)


def test_node2vec_walks_along_edges_and_finds_the_families(files):
    network = read_network(files / "9606.protein.links.v12.0.txt.gz", 400)
    walks, links = random_walks(network.links, np.random.default_rng(0)), network.links
    assert all(b in links.row(a) for walk in walks[:20] for a, b in itertools.pairwise(walk))
    vectors = node2vec(links, 0)
    np.testing.assert_array_equal(vectors, node2vec(links, 0))
    sets = [({0, 1, 2}, {5, 6, 7}), ({0, 1, 2}, {30, 31, 32}), ({0}, set())]
    near, far, missing = proximities(Proximity(vectors, links.degrees(), 0), sets)
    assert (near["proximal"], far["proximal"], missing) == (True, False, None)


def test_p_values_are_uniform_on_random_sets_and_only_the_matched_null_sees_through_hubs():
    rng = np.random.default_rng(0)
    degrees = np.arange(1000)
    vectors = rng.normal(size=(1000, 16)) + 1.5 * (degrees >= 900)[:, None]
    proximity = Proximity(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), degrees, 1)

    def tests(pool):
        return np.array(
            [proximity.test(*np.split(rng.choice(pool, 7, replace=False), [3]), 500)[1:] for _ in range(200)]
        )

    anywhere, hubs = tests(degrees), tests(degrees[900:])
    assert all(kstest(own, "uniform").pvalue > 0.01 for own in (*anywhere.T, hubs[:, 1]))
    assert np.median(hubs[:, 0]) < 0.01


def test_proximity_is_corrected_for_the_pairs_that_could_be_tested():
    fixed = SimpleNamespace(test=lambda targets, genes: Nearness(0.5, p=0.02, p_degree_matched=0.03))
    whole, lacking = ({1}, {2}), ({1}, set())
    for tested, verdicts in ((1, (True, True)), (2, (True, False)), (3, (False, False))):
        first, *_, last = proximities(fixed, [whole] * tested + [lacking])
        assert (first["proximal"], first["proximal_degree_matched"], last) == (*verdicts, None)
