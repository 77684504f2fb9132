"""What every registered method must do. A new method inherits these tests."""

import numpy as np
import pytest

from consilience.answers import Side
from consilience.methods import Runtime, Training
from consilience.ranking import Explainer
from consilience.requests import Preset
from consilience_workbench.plan import plan_methods
from consilience_workbench.registry import all_methods
from tests.support import RELATIONS, random_graph

pytestmark = pytest.mark.parametrize("name", list(plan_methods((), Preset.QUICK, scored=True)))


def whole_table(ranker, catalog, side=Side.DRUG):
    return ranker.score(side, np.arange(len(catalog.axis(side))))


def assert_one_function(ranker, catalog):
    table = whole_table(ranker, catalog)
    assert (table.dtype, table.shape) == (np.float32, (len(catalog.drugs), len(catalog.diseases)))
    assert len(np.unique(table[np.isfinite(table)])) > 3
    assert not np.isinf(table).any()
    np.testing.assert_allclose(whole_table(ranker, catalog, Side.DISEASE).T, table, rtol=1e-4, atol=1e-5)
    np.testing.assert_allclose(ranker.score(Side.DRUG, np.array([3]))[0], table[3], rtol=1e-4, atol=1e-5)
    np.testing.assert_allclose(ranker.score(Side.DISEASE, np.array([4, 1])).T, table[:, [4, 1]], rtol=1e-4, atol=1e-5)


def test_rows_columns_and_single_queries_are_one_function(local, name):
    assert_one_function(local.rankers([name])[name], local.bundle.catalog)


def test_held_out_indications_rank_well_above_chance(local, starter, name):
    table = whole_table(local.rankers([name])[name], starter.catalog)
    hidden = starter.catalog.indications[::6]
    others = ~starter.catalog.known(Side.DRUG, hidden.drugs)
    table = np.nan_to_num(table, nan=-1e30)
    signs = np.sign(table[hidden.drugs, hidden.diseases][:, None] - table[hidden.drugs])
    assert (signs[others].mean() + 1) / 2 > 0.7


def test_a_disease_with_no_known_drug_gets_candidates(local, name):
    assert local.rank_drugs("long QT syndrome", methods=[name]).candidates


def test_paths_exist_edge_by_edge_and_use_nothing_held_out(local, name):
    ranker, graph = local.rankers([name])[name], local.bundle.graph
    assert isinstance(ranker, Explainer) == all_methods()[name][1].explains
    if not isinstance(ranker, Explainer):
        return
    schema, nodes = graph.schema, graph.catalog.nodes
    stated = {
        (nodes.of_kind(edge.source, a), edge.relation, nodes.of_kind(edge.target, b))
        for number, edge in enumerate(schema.metaedges)
        for a, b in zip(graph.links[2 * number].rows(), graph.links[2 * number].indices, strict=True)
    }
    seen = 0
    for drug, disease in local.bundle.manifest.held_out:
        for path in local.explain(drug, disease, methods=[name]).paths:
            assert (path.nodes[0].id, path.nodes[-1].id, path.methods) == (drug, disease, (name,))
            assert len(set(path.nodes)) == len(path.nodes) > 2
            for a, edge, b in zip(path.nodes, path.edges, path.nodes[1:], strict=False):
                assert ((b, edge.relation, a) if edge.reversed else (a, edge.relation, b)) in stated
            seen += 1
    assert seen > 20


def test_several_drug_and_disease_kinds_and_the_same_seed_twice(tmp_path, name):
    relations = [
        *RELATIONS,
        ("Biologic", "treats", "Disease"),
        ("Biologic", "binds", "Gene"),
        ("Drug", "treats", "Sign"),
    ]
    (tmp_path / "roles.tsv").write_text("name\trole\nBiologic\tdrug\nSign\tdisease\n")
    graph, _ = random_graph(tmp_path, 0, size=8, density=0.15, relations=relations, targets=["treats"])
    assert len(graph.schema.targets) == 3
    changes = ["rephetio.penalty=0.01"] if name == "rephetio" else []
    planned = plan_methods([name], Preset.QUICK, changes)[name]
    tables = []
    for _ in range(2):
        with Training(graph, Runtime(device="cpu"), seed=3) as training:
            ranker = planned.method.load(training, planned.method.fit(training, planned.settings))
            assert_one_function(ranker, graph.catalog)
            tables.append(whole_table(ranker, graph.catalog))
    np.testing.assert_array_equal(*tables)
