import gzip
import random

import numpy as np
import pytest

from consilience.answers import Side
from consilience.errors import InvalidInputError, NotFoundError
from consilience.graph.pairs import Pairs
from consilience.readers.graphs import Options, read_graph
from consilience.readers.lists import read_flags, read_names
from consilience.readers.pairs import read_indications, read_pairs
from tests.support import edges_of, ids, random_graph, write_graph

EDGES = [
    ("Drug::NA", "treats", "Disease::007"),
    ("Drug::b", "treats", "Disease::x"),
    ("Drug::b", "binds", "Gene::SEPT2"),
    ("Disease::007", "associates", "Gene::SEPT2"),
]
CLEAN = "source\trelation\ttarget\n" + "".join("\t".join(edge) + "\n" for edge in EDGES)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\t", ";"),
        CLEAN.replace("\t", " , "),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("source\trelation\ttarget", "Head\tRELATION\tTail"),
        "My graph, 2nd try\n\n" + CLEAN.replace("\n", "\n\t\t\n"),
        CLEAN.partition("\n")[2],
        "target,note,source,relation\n" + "".join(f'{c},"a, b",{a},{b}\n' for a, b, c in EDGES),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "graph.txt").write_bytes(text.encode())
    (tmp_path / "graph.tsv.gz").write_bytes(gzip.compress(text.encode()))
    for name in ("graph.txt", "graph.tsv.gz"):
        assert edges_of(read_graph(tmp_path / name).graph) == set(EDGES)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"source\trelation\ttarget\n", "lists no edges"),
        (CLEAN.encode() + b"a\tb\n", "line 6: expected 3 cells, found 2"),
        (CLEAN.encode() + b"\nDrug::b\t\tDisease::x\n", "line 7: the relation is empty"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (b"x" * (9 << 20), "a line of over 8 MB"),
        (b"source,relation,target,confidence\nDrug::a,treats,Disease::b,high\n", "line 2: the confidence 'high'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_file_names_its_cause(tmp_path, content, cause):
    (tmp_path / "edges.tsv").write_bytes(content)
    with pytest.raises(InvalidInputError, match=cause):
        read_graph(tmp_path)


def test_what_is_left_out_is_counted(tmp_path):
    more = [
        ("Drug::b", "resembles", "Drug::NA"),
        ("Drug::NA", "resembles", "Drug::b"),
        ("Drug::b", "resembles", "Drug::b"),
    ]
    reading = read_graph(write_graph(tmp_path, [*EDGES, EDGES[0], *more]))
    assert (reading.rows, reading.edges, reading.duplicates, reading.self_loops) == (8, 5, 2, 1)


def test_kinds_and_relations_in_another_letter_case_are_the_same(tmp_path):
    nodes = [("Drug::NA", "a", "Drug"), ("Drug::b", "b", "Drug"), ("Drug::c", "c", "DRUG")]
    graph = read_graph(write_graph(tmp_path, [*EDGES, ("Drug::c", "Treats", "Disease::x")], nodes)).graph
    assert edges_of(graph) == {*EDGES, ("Drug::c", "treats", "Disease::x")}
    assert (len(graph.catalog.drugs), len(graph.catalog.indications)) == (3, 3)


def test_the_order_of_rows_does_not_matter(tmp_path):
    graph, _ = random_graph(tmp_path, 0)
    header, *rows = (tmp_path / "edges.tsv").read_text().splitlines()
    random.Random(0).shuffle(rows)
    (tmp_path / "edges.tsv").write_text("\n".join([header, *rows]))
    again = read_graph(tmp_path).graph
    assert again.schema == graph.schema
    assert all(np.array_equal(again.links[step].indices, links.indices) for step, links in graph.links.items())


def test_plain_triples_get_their_kinds_from_usage(tmp_path):
    edges = [
        ("a", "treats", "x"),
        ("a", "binds", "g"),
        ("b", "binds", "g"),
        ("x", "involves", "g"),
        ("y", "involves", "g"),
    ]
    catalog = read_graph(write_graph(tmp_path, edges)).graph.catalog
    assert (ids(catalog.drugs), ids(catalog.diseases)) == (["a", "b"], ["x", "y"])


def test_an_ambiguous_target_lists_the_choices(tmp_path):
    write_graph(tmp_path, [("Drug::a", "r1", "Disease::x"), ("Disease::y", "r2", "Drug::a")])
    with pytest.raises(InvalidInputError, match=r"--target from: .*r1.*r2"):
        read_graph(tmp_path)
    catalog = read_graph(tmp_path, ["r2"]).graph.catalog
    assert [catalog.diseases[at].id for at in catalog.indications.diseases] == ["Disease::y"]
    assert len(read_graph(tmp_path, ["r1", "r2"]).graph.catalog.indications) == 2


def test_confidence_and_references_stay_with_their_edge_when_pairs_are_hidden(tmp_path):
    rows = ["Drug::a;treats;Disease::x;0,5;1|2", "Drug::b;treats;Disease::x;0,25;3", "Drug::b;treats;Disease::x;0,75;4"]
    (tmp_path / "edges.csv").write_text("\n".join(["source;relation;target;confidence;pmids", *rows]))
    graph = read_graph(tmp_path).graph.without(Pairs(np.array([0]), np.array([0])))
    edge = graph.edge(1, 0, 1)
    assert (edge.confidence, edge.references, edge.reversed) == (0.75, ("3", "4"), True)


def test_hiding_a_pair_removes_every_edge_between_its_nodes(tmp_path):
    graph, _ = random_graph(tmp_path, 1, density=0.6)
    hidden = graph.catalog.indications[::2]
    ends = {
        frozenset([graph.catalog.drugs[a].id, graph.catalog.diseases[b].id])
        for a, b in zip(hidden.drugs, hidden.diseases, strict=True)
    }
    masked = graph.without(hidden)
    assert {edge[1] for edge in edges_of(graph) - edges_of(masked)} == {"treats", "worsened by"}
    assert edges_of(masked) == {edge for edge in edges_of(graph) if frozenset(edge[::2]) not in ends}
    assert len(masked.catalog.indications) == len(graph.catalog.indications) - len(hidden)
    assert all(len(masked.links[step].indices) == len(masked.links[step & ~1].indices) for step in masked.links)


def test_names_resolve_exactly_or_not_at_all(tmp_path):
    nodes = [("Drug::NA", "Twin", "Drug"), ("Drug::b", "twin", "Drug"), ("Disease::007", "Crohn’s disease", "Disease")]
    names = read_graph(write_graph(tmp_path, EDGES, nodes)).graph.catalog.names
    assert {names[Side.DISEASE].find(text) for text in ("Disease::007", "007", " CROHN'S  disease")} == {0}
    with pytest.raises(NotFoundError, match="Did you mean Crohn’s disease"):
        names[Side.DISEASE].find("crohns disease")
    with pytest.raises(NotFoundError, match="of kind Gene"):
        names[Side.DRUG].find("sept2")
    with pytest.raises(InvalidInputError, match=r"ambiguous.*Drug::NA \(Twin\), Drug::b"):
        names[Side.DRUG].find("twin")


def test_synonyms_and_cross_references_resolve_but_never_before_a_name(tmp_path):
    write_graph(tmp_path, [("CHEBI:15365", "treats", "MESH:D006073"), ("CHEBI:2", "binds", "HGNC:9")])
    rows = [
        "id,name,kind,Synonyms,xrefs",
        "CHEBI:15365,aspirin,Drug,ASA|Acetylsalicylic acid|shared,DRUGBANK:DB00945",
        "CHEBI:2,asa,Drug,shared,",
        "MESH:D006073,gout,Disease,podagra,",
        "HGNC:9,PTGS1,Gene,COX-1,",
    ]
    (tmp_path / "nodes.csv").write_text("\n".join(rows))
    catalog = read_graph(tmp_path).graph.catalog
    drugs = catalog.names[Side.DRUG]
    assert {drugs.find(text) for text in ("chebi:15365", "15365", "ACETYLSALICYLIC ACID", "drugbank:db00945")} == {0}
    assert drugs.find("ASA") == 1
    with pytest.raises(InvalidInputError, match="ambiguous"):
        drugs.find("shared")
    with pytest.raises(NotFoundError, match=r"of kind Disease.*Give it as the disease"):
        drugs.find("podagra")
    with pytest.raises(
        NotFoundError, match=r"^only: no drug is called 'acetylsalicylic'.*aspirin.*1 more unknown: 'x'"
    ):
        drugs.find_all(["asa", "acetylsalicylic", "aspirin", "x"], "only")
    assert [(own.node.name, own.exact) for own in catalog.search("cox-1", top=1)] == [("PTGS1", True)]
    assert [(own.spelling, own.exact) for own in catalog.search("podagr", Side.DISEASE)] == [("podagra", False)]


@pytest.mark.parametrize(
    "content",
    [
        "heart disease\nArthritis, gouty\n",
        "\ufeffDisease\r\n heart disease \r\n\r\nArthritis, gouty\r\nheart disease",
        'My list\nName;Disease ID\na;heart disease\nb;"Arthritis, gouty"\n',
    ],
)
def test_a_list_of_names(tmp_path, content):
    (tmp_path / "list.csv").write_text(content, encoding="utf-8")
    assert read_names(tmp_path / "list.csv", "disease") == ["heart disease", "Arthritis, gouty"]


def test_a_name_that_looks_like_a_heading_swallows_none_above_it(tmp_path):
    (tmp_path / "list.txt").write_text("gout\ndisease\nasthma\n")
    assert read_names(tmp_path / "list.txt", "disease") == ["gout", "disease", "asthma"]


def test_relations_read_as_verbs_in_their_own_direction(tmp_path):
    edges = [
        ("Drug::a", "treatment", "Disease::b"),
        ("Disease::b", "contraindication", "Drug::a"),
        ("Gene::c", "gene_disease", "Disease::b"),
        ("Gene::c", "interacts", "Gene::d"),
        ("Gene::c", "biolink:expressed_in", "Tissue::e"),
    ]
    verbs = [own.verb for own in read_graph(write_graph(tmp_path, edges)).graph.schema.metaedges]
    assert verbs == ["is expressed in", "contraindication", "is linked to", "interacts with", "treats"]


def test_a_table_of_trials_as_flags_and_as_indications(tmp_path, starter):
    rows = ["drug_name,drugbank_id,ind_name,status", "aspirin,DB00945,gout,Terminated", "sotalol,,asthma,Approved"]
    (path := tmp_path / "trials.csv").write_text("\n".join(rows))
    assert read_flags(path, "t") == [("t: Terminated", "DB00945|aspirin", "gout"), ("t: Approved", "sotalol", "asthma")]
    assert starter.catalog.ids(read_indications(path, starter.catalog)) == [("Compound::sotalol", "Disease::asthma")]


def test_the_ids_that_trapi_gives_are_taken_back(hetionet):
    catalog = hetionet.graph.catalog
    found = [catalog.nodes[catalog.any_names.find(text)].name for text in ("DRUGBANK:DB00489", "ncbigene:154")]
    assert found == ["Sotalol", "ADRB2"]
    with pytest.raises(NotFoundError, match=r"'DB99489'\.$"):
        catalog.names[Side.DRUG].find("DB99489")


def test_pairs_are_read_by_name_and_an_unknown_one_names_its_line(tmp_path, starter):
    path = tmp_path / "pairs.csv"
    path.write_text("Disease,Drug\nGout,aspirin\n")
    pairs = read_pairs(path, starter.catalog)
    assert (starter.catalog.drugs[pairs.drugs[0]].name, starter.catalog.diseases[pairs.diseases[0]].name) == (
        "aspirin",
        "gout",
    )
    path.write_text("head,relation,tail\naspirin,treats,gout\n")
    assert read_pairs(path, starter.catalog).diseases == pairs.diseases
    path.write_text("asprin,gouty\naspirin,gout\n")
    with pytest.raises(InvalidInputError, match=r"line 1: .*If this line is a header"):
        read_pairs(path, starter.catalog)
    path.write_text("aspirin,gout\n\nasprin,gout\n")
    with pytest.raises(InvalidInputError, match=r"line 3: .*Did you mean aspirin"):
        read_pairs(path, starter.catalog)


def test_the_real_graphs_have_their_published_sizes(data, hetionet):
    catalog = hetionet.graph.catalog
    assert (len(catalog.nodes), hetionet.edges, len(catalog.indications)) == (47_031, 2_250_197, 755)
    catalog = read_graph(data / "msi").graph.catalog
    assert (len(catalog.drugs), len(catalog.diseases), len(catalog.indications)) == (1661, 840, 5926)


def test_a_source_column_that_may_say_where_an_edge_came_from_is_asked_about(tmp_path):
    path = tmp_path / "edges.csv"
    path.write_text("drug,interaction,target,source\nDrug::a,treats,Disease::b,Manual::x\n")
    with pytest.raises(InvalidInputError, match="--columns source=drug"):
        read_graph(path)
    graph = read_graph(path, options=Options(columns=["source=drug"])).graph
    assert graph.catalog.ids(graph.catalog.indications) == [("Drug::a", "Disease::b")]
    path.write_text("id,target,relation,source\n1,Disease::b,treats,Drug::a\n")
    assert edges_of(read_graph(path).graph) == edges_of(graph)


def test_an_unheaded_third_column_that_may_deny_pairs_is_asked_about(tmp_path, starter):
    path = tmp_path / "pairs.tsv"
    path.write_text("sotalol\tasthma\t1\nsotalol\tgout\t0\n")
    with pytest.raises(InvalidInputError, match="line 2: the third column may deny"):
        read_indications(path, starter.catalog)
    for third in ("1", "0.7"):
        path.write_text(f"sotalol\tasthma\t{third}\nsotalol\tgout\t{int(third == '1')}\n")
        assert len(read_indications(path, starter.catalog)) == 2
