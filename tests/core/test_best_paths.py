"""The searches for paths, beside brute force."""

import random

import numpy as np
import pytest

from consilience.answers import Edge, Node, Path, PathKind, Side
from consilience.metapaths import targets
from consilience.metapaths.filters import PathFilter
from consilience.metapaths.instances import PathFinder
from consilience.metapaths.listing import list_metapaths, node_kinds, path_kind
from consilience.metapaths.targets import TargetFinder
from consilience.metapaths.weights import Damped
from consilience.readers.graphs import read_graph
from consilience.requests import PathSettings
from tests.support import random_graph, write_graph


def node_ids(graph, metapath, indices):
    return tuple(
        node.id for node in map(graph.catalog.nodes.of_kind, node_kinds(graph.schema, metapath), indices, strict=True)
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("required", "avoided"), [(0, 0), (0, 5), (3, 0), (6, 4)])
def test_best_paths_equal_enumeration(tmp_path, seed, required, avoided):
    graph, oracle = random_graph(tmp_path, seed)
    finder, rng, every = (
        PathFinder(graph, Damped(0.4)),
        random.Random(seed),
        graph.catalog.nodes.table["id"].to_pylist(),
    )
    through, avoid = rng.sample(every, required), rng.sample(every, avoided)
    wanted = PathFilter.of(graph.catalog, PathSettings(paths=3, through=through, avoid=avoid))
    drug, disease, seen = graph.catalog.drugs[seed].id, graph.catalog.diseases[2].id, 0
    for metapath in list_metapaths(graph.schema):
        weights = {
            path: oracle.weight(path, metapath, 0.4)
            for path in oracle.paths(drug, metapath)
            if path[-1] == disease
            and not set(path[1:-1]) & set(avoid)
            and (not through or set(path[1:-1]) & set(through))
        }
        found = finder.best(metapath, seed, 2, wanted)
        assert [own.weight for own in found] == pytest.approx(sorted(weights.values(), reverse=True)[:3])
        paths = [node_ids(graph, metapath, own.indices) for own in found]
        assert len(set(paths)) == len(paths)
        assert [weights[path] for path in paths] == pytest.approx([own.weight for own in found])
        seen += len(paths)
    assert seen > 10


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("max_length", "avoid"), [(4, ()), (3, ()), (2, ()), (4, ("Gene::01", "Pathway::02"))])
def test_lead_paths_are_the_best_of_the_best_targets(tmp_path, seed, max_length, avoid):
    graph, oracle = random_graph(tmp_path, seed, density=0.25)
    schema, catalog, finder = graph.schema, graph.catalog, TargetFinder(graph)
    wanted = PathFilter.of(catalog, PathSettings(paths=3, max_length=max_length, avoid=avoid))
    metapaths = [own for own in list_metapaths(schema, max_length) if path_kind(schema, own) is PathKind.MECHANISM]
    diseases, seen = np.arange(len(catalog.diseases)), 0
    for drug in range(len(catalog.drugs)):
        prior = {
            (own.step, catalog.nodes.of_kind(schema.end(own.step), node).id): merit
            for own in finder.targets(drug)
            for node, merit in zip(*own[1:], strict=True)
        }
        merits = {}
        for metapath in metapaths:
            roles = np.prod(
                [targets.ONWARD_WEIGHTS.get(schema.edge(s).role, targets.OTHER_ONWARD) for s in metapath[1:]]
            )
            for path in (own for own in oracle.paths(catalog.drugs[drug].id, metapath) if not set(own) & set(avoid)):
                onward = roles * oracle.weight(path[1:], metapath[1:], 0.4)
                merits[metapath, path] = prior[metapath[0], path[1]] * onward**targets.ONWARD_POWER
        for disease, leads in enumerate(finder.leads(Side.DRUG, drug, diseases, wanted)):
            best = {}
            for (_, path), merit in merits.items():
                if path[-1] == catalog.diseases[disease].id:
                    best[path[1]] = max(best.get(path[1], 0), merit)
            found = [merits[own[0], node_ids(graph, *own)] for own in leads]
            assert sorted(found, reverse=True) == pytest.approx(sorted(best.values(), reverse=True)[:3])
            assert [leads] == finder.leads(Side.DISEASE, disease, np.array([drug]), wanted)
            seen += len(leads)
    assert seen > 5


def test_the_target_of_a_drugs_class_comes_before_the_enzyme_that_clears_it(tmp_path):
    """Both genes are as near to the disease, and as many drugs bind each."""
    drugs = [f"Drug::{n}" for n in range(7)]
    edges = [("Drug::6", "treats", "Disease::d"), *(("Disease::d", "associates", f"Gene::{own}") for own in "ab")]
    edges += [(drug, "binds", "Gene::a") for drug in (drugs[0], *drugs[4:])]
    edges += [(drug, "binds", "Gene::b") for drug in drugs[:4]]
    edges += [("Drug class::c", "includes", drug) for drug in drugs[:4]]
    graph = read_graph(write_graph(tmp_path, edges)).graph
    [leads] = TargetFinder(graph).leads(Side.DRUG, 0, np.array([0]), PathFilter(3))
    assert [node_ids(graph, *own)[1] for own in leads] == ["Gene::b", "Gene::a"]


def test_a_detour_through_one_target_to_another_comes_after_the_others_own_path(starter):
    [(drug, disease)] = starter.catalog.pairs([("sotalol", "asthma")])
    for limit in (1, 3):
        [leads] = TargetFinder(starter).leads(Side.DRUG, drug, np.array([disease]), PathFilter(limit))
        genes = [node_ids(starter, *own)[1:-1] for own in leads]
        assert genes[0] == ("Gene::ADRB2",)
    assert ("Gene::ADRB1", "Gene::ADRB2") in genes


def test_a_sentence_gives_each_edge_its_own_direction():
    def sentence(*turned):
        nodes = tuple(Node(name, name, "") for name in "ABCDE"[: len(turned) + 1])
        edges = tuple(
            Edge("", verb, own) for verb, own in zip(("binds", "blocks", "feeds", "marks"), turned, strict=False)
        )
        return Path(PathKind.MECHANISM, "", nodes, edges, ()).sentence

    assert sentence(False, False, True, False) == "A binds B, which blocks C; D feeds C; D marks E."
    assert sentence(True, True) == "B binds A; C blocks B."
