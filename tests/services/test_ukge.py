from dataclasses import replace

import numpy as np
import pytest
import torch

from consilience.answers import Side
from consilience.graph.edges import Edges, keep_edges
from consilience.graph.pairs import Pairs
from consilience.methods import Runtime, Training
from consilience.readers.graphs import read_graph
from consilience.requests import Preset
from consilience_kge.sampler import Sampler
from consilience_kge.trainer import Weights
from consilience_kge.ukge import UKGE, UkgeSettings, edge_scores, squared_error
from consilience_kge.uncertain import UncertainTrainer, fit_until_stale
from consilience_workbench.plan import plan_methods
from tests.rare_support import write_literature

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def literature(tmp_path_factory):
    return read_graph(write_literature(tmp_path_factory.mktemp("literature")) / "gnbr").graph


@pytest.mark.parametrize("variant", ["rect", "logi"])
def test_written_out_gradients_equal_autograd(literature, variant):
    settings = UkgeSettings(dimensions=8, negatives=9, group_size=5, groups=12, variant=variant, negative_weight=2)
    steps = literature.schema.steps
    trainer = UncertainTrainer(settings, literature, steps, CPU, seed=0)
    weights = trainer.start(literature)
    weights, line = Weights(weights.nodes * 15, weights.relations), trainer.line.clone().requires_grad_()
    [batch] = Sampler(literature, steps, 0, CPU).batches(1, 12, 5, 9, torch.Generator().manual_seed(0))
    vectors, relations = (
        own.requires_grad_() for own in (weights.nodes[batch.nodes], weights.relations[batch.steps >> 1])
    )
    heads, tails, negatives = (part.unflatten(0, (12, -1)) for part in vectors.split([60, 60, 108]))
    head_ids, tail_ids, negative_ids = (part.view(12, -1) for part in batch.nodes.split([60, 60, 108]))
    schema, offsets = literature.schema, literature.catalog.nodes.offsets

    loss = settings.decay / 2 * vectors.square().sum()
    for group, step in enumerate(batch.steps.tolist()):
        for edge, (head, tail) in enumerate(zip(head_ids[group].tolist(), tail_ids[group].tolist(), strict=True)):
            stated = literature.edge(step, head - offsets[schema.start(step)], tail - offsets[schema.end(step)])
            ends = torch.cat([tails[group, edge][None], negatives[group][negative_ids[group] != tail]])
            f = line[0] * (ends @ (heads[group, edge] * relations[group])) + line[1]
            f = f.sigmoid() if variant == "logi" else torch.cat([f[:1], f[1:].relu()])
            loss = loss + ((f[0] - stated.confidence) ** 2 + 2 * f[1:].square().sum() / 9) / 2
    loss.backward()
    to_nodes, to_relations = trainer.gradients(weights, batch)
    torch.testing.assert_close(to_nodes, vectors.grad, rtol=1e-3, atol=1e-4)
    torch.testing.assert_close(to_relations, relations.grad, rtol=1e-3, atol=1e-4)
    assert ((trainer.line - line).sign() == -line.grad.sign()).all()


@pytest.mark.parametrize("variant", ["rect", "logi"])
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_it_stops_early_keeps_its_best_round_and_tells_themes_apart(literature, variant, device):
    edges, settings = Edges.of(literature), UkgeSettings(variant=variant, rounds=200, negative_weight=0, decay=0.01)
    aside = np.arange(len(edges)) % 10 == 0
    graph, training = keep_edges(literature, edges[~aside]), Training(literature, Runtime(device=device))
    part, errors = fit_until_stale(training, graph, edges[aside], settings)
    assert len(errors) == np.argmin(errors) + 1 + settings.patience
    assert squared_error(part, edges[aside]) == pytest.approx(min(errors))

    part = fit_until_stale(training, graph, edges[aside], UkgeSettings(variant=variant)).part
    numbers = {own.relation: number for number, own in enumerate(literature.schema.metaedges)}
    treats, harms = (edges[aside & (edges.metaedges == numbers[theme])] for theme in ("T", "Sa"))
    harms = replace(harms, metaedges=np.full(len(harms), numbers["T"]))
    assert (edge_scores(part, treats)[:, None] > edge_scores(part, harms)).mean() > 0.9


def test_ranking_is_by_the_unclipped_score(literature):
    training, catalog = Training(literature, Runtime(device="cpu")), literature.catalog
    part = UKGE.fit(training, UkgeSettings(rounds=2))
    drugs = np.arange(len(catalog.drugs))
    grid = Edges.between(
        catalog, Pairs.grid(Side.DRUG, drugs, len(catalog.diseases)), literature.schema.targets[0] >> 1
    )
    table = UKGE.load(training, part).score(Side.DRUG, drugs)
    np.testing.assert_allclose(table.ravel(), edge_scores(part, grid), atol=1e-5)
    assert table.min() < 0


def test_it_is_planned_where_edges_have_confidences_or_when_named(starter, literature):
    assert "ukge" in plan_methods((), Preset.QUICK, scored=literature.scored)
    assert "ukge" not in plan_methods((), Preset.QUICK, scored=starter.scored)
    assert list(plan_methods(["ukge"], Preset.QUICK, scored=starter.scored)) == ["ukge"]
