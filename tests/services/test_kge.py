import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from pykeen.nn import modules

from consilience.answers import Side
from consilience.errors import InvalidInputError
from consilience.methods import Runtime, Training
from consilience_kge.forms import FORMS
from consilience_kge.methods import METHODS
from consilience_kge.recipe import Recipe
from consilience_kge.sampler import Sampler
from consilience_kge.trainer import Trainer, Weights

CPU = torch.device("cpu")
MODELS = {
    "transe": (FORMS["transe"], modules.TransEInteraction(p=2)),
    "distmult": (FORMS["distmult"], modules.DistMultInteraction()),
    "complex": (FORMS["complex"], modules.ComplExInteraction()),
    "rotate": (FORMS["rotate"], modules.RotatEInteraction()),
}
BY_NAME = {method.name: method for method in METHODS}


def pykeen_scores(name, *vectors):
    form, interaction = MODELS[name]
    return interaction(*(torch.view_as_complex(v.unflatten(-1, (-1, 2))) if form.complex else v for v in vectors))


def loaded(local, name, device):
    return BY_NAME[name].load(local.bundle.context(Runtime(device=device)), local.bundle.part(name))


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("device", [None, "cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_scores_equal_pykeens_for_the_same_weights(local, name, device):
    catalog, arrays = local.bundle.catalog, local.bundle.part(name).arrays
    drugs, diseases = (torch.tensor(arrays["nodes"][catalog.axis(side).numbers]) for side in Side)
    treats = torch.tensor(arrays["relations"][catalog.schema.targets[0] >> 1])
    expected = pykeen_scores(name, drugs[:, None], treats[None, None], diseases[None]).numpy()
    ranker = loaded(local, name, device)
    np.testing.assert_allclose(ranker.score(Side.DRUG, np.arange(len(drugs))), expected, rtol=1e-4, atol=1e-5)
    np.testing.assert_allclose(ranker.score(Side.DISEASE, np.arange(len(diseases))), expected.T, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("name", MODELS)
def test_written_out_gradients_equal_autograd_on_pykeens_scores(starter, name):
    recipe = Recipe(dimensions=8, negatives=9, group_size=5, groups=12, sharpness=2, decay=0.3)
    trainer = Trainer(MODELS[name][0], recipe, CPU, seed=0)
    weights = trainer.start(starter)
    weights = Weights(weights.nodes * 20, weights.relations)
    sampler = Sampler(starter, starter.schema.steps, 0, CPU)
    [batch] = sampler.batches(1, recipe.groups, recipe.group_size, recipe.negatives, torch.Generator().manual_seed(0))
    assert len(set((batch.steps & 1).tolist())) == 2

    vectors, relations = (
        weights.nodes[batch.nodes].requires_grad_(),
        weights.relations[batch.steps >> 1].requires_grad_(),
    )
    heads, tails, negatives = (part.unflatten(0, (12, -1)) for part in vectors.split([60, 60, 108]))
    _, tail_ids, negative_ids = (part.view(12, -1) for part in batch.nodes.split([60, 60, 108]))
    loss = recipe.decay / 2 * vectors.square().sum()
    for group, step in enumerate(batch.steps.tolist()):
        for edge in range(recipe.group_size):
            others = negatives[group][negative_ids[group] != tail_ids[group, edge]]
            ends = [heads[group, edge][None], torch.cat([tails[group, edge][None], others])]
            source, target = reversed(ends) if step & 1 else ends
            relation = relations[group][None]
            if name == "rotate" and step & 1:  # Equal on the unit circle, but the gradient also points off it.
                source, target, relation = target, source, relation * torch.tensor([1, -1] * 4)
            loss = loss - (recipe.sharpness * pykeen_scores(name, source, relation, target)).log_softmax(0)[0]
    loss.backward()
    to_nodes, to_relations = trainer.gradients(weights, batch)
    torch.testing.assert_close(to_nodes, vectors.grad, rtol=1e-3, atol=1e-3)
    torch.testing.assert_close(to_relations, relations.grad, rtol=1e-3, atol=1e-3)


def test_batches_hold_true_edges_and_negatives_of_the_right_kind(starter):
    schema, offsets = starter.schema, starter.catalog.nodes.offsets
    for batch in Sampler(starter, schema.steps, 0.5, CPU).batches(40, 1, 4, 4, torch.Generator().manual_seed(0)):
        step, (heads, tails, negatives) = batch.steps.item(), batch.nodes.view(3, 4).numpy()
        start, end = offsets[schema.start(step)], offsets[schema.end(step)]
        assert all(tail - end in starter.links[step].row(head - start) for head, tail in zip(heads, tails, strict=True))
        assert ((end <= negatives) & (negatives < offsets[schema.end(step) + 1])).all()


@pytest.mark.gpu
@pytest.mark.parametrize("name", MODELS)
def test_a_model_trained_on_the_gpu_ranks_on_the_cpu(starter, name):
    method, known = BY_NAME[name], starter.catalog.indications
    part = method.fit(Training(starter, Runtime(device="cuda")), replace(method.defaults, length=0.25))
    table = method.load(Training(starter, Runtime()), part).score(Side.DRUG, known.drugs)
    assert (table < table[np.arange(len(known)), known.diseases][:, None]).mean() > 0.85


def test_asking_for_a_gpu_that_is_not_there_is_an_error(local, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InvalidInputError, match="no CUDA device"):
        loaded(local, "transe", "cuda")


def test_training_imports_only_what_a_bare_gpu_host_has():
    code = "import sys, consilience_kge.fitting, consilience.readers.graphs; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numba", "pydantic", "grpc", "ray", "redis", "sklearn", "rapidfuzz"} & set(imported)
