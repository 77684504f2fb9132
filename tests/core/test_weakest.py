import random
from itertools import pairwise, permutations, product

import numpy as np
import pytest

from consilience.answers import Motif
from consilience.graph.edges import Edges, keep_edges, keep_nodes
from consilience.metapaths.filters import PathFilter
from consilience.metapaths.weakest import WeakestLinks
from consilience.readers.graphs import read_graph
from tests.rare_support import write_table
from tests.support import RELATIONS


def scored_graph(folder, edges):
    headings = ("source", "relation", "target", "confidence", "pmids")
    return read_graph(write_table(folder / "edges.tsv", [headings, *edges])).graph


def random_edges(seed):
    rng = random.Random(seed)
    return [
        (f"{source}::{a}", relation, f"{target}::{b}", rng.choice([0, 0.5, 1, round(rng.random(), 3)]), "")
        for source, relation, target in RELATIONS
        for a, b in product(range(5), repeat=2)
        if (source, a) != (target, b) and rng.random() < 0.3
    ]


def stated(graph):
    nodes, edges = graph.catalog.nodes, Edges.of(graph)
    rows = zip(edges.sources, edges.metaedges, edges.targets, edges.confidences, strict=True)
    return {(nodes[a].id, int(relation), nodes[b].id, float(own)) for a, relation, b, own in rows}


def test_the_papers_path_from_acetazolamide_to_als(tmp_path):
    edges = [
        ("Drug::acetazolamide", "treats", "Disease::glaucoma", 0.937, "11|12"),
        ("Drug::acetazolamide", "prevents", "Disease::glaucoma", 0.6, ""),
        ("Gene::OPTN", "mutated in", "Disease::glaucoma", 0.904, "13"),
        ("Gene::OPTN", "marks", "Disease::glaucoma", 0.3, ""),
        ("Gene::OPTN", "mutated in", "Disease::ALS", 0.906, ""),
        ("Drug::acetazolamide", "binds", "Gene::CA2", 0.99, ""),
        ("Gene::CA2", "binds", "Gene::OPTN", 0.2, ""),
        ("Drug::riluzole", "treats", "Disease::glaucoma", 0.5, ""),
        ("Drug::riluzole", "treats", "Disease::ALS", 0.99, ""),
    ]
    graph = scored_graph(tmp_path, edges)
    [pair] = graph.catalog.pairs([("acetazolamide", "ALS")])
    paths = WeakestLinks(graph).best(*pair, PathFilter(10), "ukge")
    assert [(own.support, own.motif) for own in paths] == [
        (0.904, Motif.DISEASE_GENE),
        (0.5, Motif.DISEASE_DRUG),
        (0.2, Motif.GENE_GENE),
    ]
    assert str(paths[0]) == "acetazolamide –treats→ glaucoma ←is mutated in– OPTN –is mutated in→ ALS"
    assert [edge.references for edge in paths[0].edges] == [("11", "12"), ("13",), ()]


@pytest.mark.parametrize("seed", range(4))
def test_the_search_equals_brute_force(tmp_path, seed):
    edges, best = random_edges(seed), {}
    for a, _, b, support, _ in edges:
        best[a, b] = best[b, a] = max(best.get((a, b), 0), support)
    graph, nodes = scored_graph(tmp_path, edges), {a for a, _ in best}
    links, catalog, seen = WeakestLinks(graph), graph.catalog, 0
    for drug, disease in product(range(len(catalog.drugs)), range(len(catalog.diseases))):
        ends = catalog.drugs[drug].id, catalog.diseases[disease].id
        chains = [(ends[0], *own, ends[1]) for n in (1, 2) for own in permutations(nodes - set(ends), n)]
        supports = {own: min(best.get(hop, -1) for hop in pairwise(own)) for own in chains}
        supports = {chain: support for chain, support in supports.items() if support >= 0}
        every = links.best(drug, disease, PathFilter(1000), "ukge")
        assert {tuple(node.id for node in own.nodes): own.support for own in every} == supports
        assert [own.support for own in every] == sorted(supports.values(), reverse=True)
        assert links.best(drug, disease, PathFilter(4), "ukge") == every[:4]
        seen += len(every)
    assert seen > 100


@pytest.mark.parametrize("seed", range(3))
def test_smaller_graphs_keep_their_edges_confidences_and_indications(tmp_path, seed):
    graph, rng = scored_graph(tmp_path, random_edges(seed)), np.random.default_rng(seed)
    edges, nodes = Edges.of(graph), graph.catalog.nodes
    half = rng.random(len(edges)) < 0.5
    one, other = (keep_edges(graph, edges[own]) for own in (half, ~half))
    assert stated(one) | stated(other) == stated(graph)
    assert len(stated(one)) + len(stated(other)) == len(edges)
    assert (one.degrees + other.degrees == graph.degrees).all()

    kept = rng.random(len(nodes)) < 0.7
    ids, smaller = {nodes[n].id for n in np.flatnonzero(kept)}, keep_nodes(graph, kept)
    assert stated(smaller) == {edge for edge in stated(graph) if {edge[0], edge[2]} <= ids}
    known = [pair for pair in graph.catalog.ids(graph.catalog.indications) if set(pair) <= ids]
    assert smaller.catalog.ids(smaller.catalog.indications) == known


def test_a_weak_edge_is_no_known_indication(tmp_path):
    edges = [("Drug::a", "treats", f"Disease::{n}", own, "") for n, own in enumerate((0.49, 0.5, ""))]
    catalog = scored_graph(tmp_path, edges).catalog
    assert catalog.ids(catalog.indications) == [("Drug::a", "Disease::1"), ("Drug::a", "Disease::2")]
