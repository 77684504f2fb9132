import subprocess
import sys
import time
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch
from pykeen.nn import modules

from consilience.answers import Side
from consilience.errors import InvalidInputError
from consilience.methods import Runtime, Training
from consilience.ranks import ranks
from consilience_kge import schedules
from consilience_kge.forms import FORMS
from consilience_kge.gradients import SoftmaxLoss
from consilience_kge.methods import METHODS
from consilience_kge.recipe import Recipe
from consilience_kge.sampler import Sampler
from consilience_kge.schedules import in_lanes
from consilience_kge.trainer import Trainer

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
    loss = SoftmaxLoss(MODELS[name][0], recipe, CPU)
    tables = Trainer(loss, CPU, seed=0).start(starter)
    sampler = Sampler(starter, range(len(starter.schema.metaedges)), recipe, CPU)
    [batch] = sampler.batches(1, torch.Generator().manual_seed(0))
    rows = {"nodes": 20 * tables["nodes"][batch.nodes], "relations": tables["relations"][batch.metaedges]}

    vectors, relations = (own.clone().requires_grad_() for own in rows.values())
    ends, negatives = (part.unflatten(0, (2, 12, -1)) for part in vectors.split([120, 216]))
    end_ids, negative_ids = (part.view(2, 12, -1) for part in batch.nodes.split([120, 216]))
    expected, clashes = recipe.decay * (ends.square().sum() + negatives.square().sum() / 2), 0
    for group, edge, replaced in product(range(12), range(5), (1, 0)):
        apart = negative_ids[1 - replaced, group] != end_ids[replaced, group, edge]
        both = list(ends[:, group, edge, None])
        both[replaced] = torch.cat([both[replaced], negatives[1 - replaced, group][apart]])
        scores = pykeen_scores(name, both[0], relations[group][None], both[1])
        expected, clashes = expected - (recipe.sharpness * scores).log_softmax(0)[0], clashes + (~apart).sum()
    expected.backward()
    loss.to_gradients(rows, batch)
    assert clashes
    torch.testing.assert_close(rows["nodes"], vectors.grad, rtol=1e-3, atol=1e-3)
    error = rows["relations"] - relations.grad
    if name == "rotate":  # Only the part along the unit circle counts.
        error = (torch.view_as_complex(error.view(-1, 2)) / torch.view_as_complex(relations.view(-1, 2))).imag
    assert error.abs().max() < 1e-3 < 1 < relations.grad.abs().max()


def test_batches_hold_true_edges_and_negatives_of_the_right_kind(starter):
    schema, offsets = starter.schema, starter.catalog.nodes.offsets
    sampler = Sampler(starter, range(len(schema.metaedges)), Recipe(groups=1, group_size=4, negatives=4), CPU)
    for batch in sampler.batches(80, torch.Generator().manual_seed(0)):
        step, (sources, targets, *negatives) = 2 * batch.metaedges.item(), batch.nodes.view(4, 4).numpy()
        start, end = offsets[schema.start(step)], offsets[schema.end(step)]
        assert all(b - end in starter.links[step].row(a - start) for a, b in zip(sources, targets, strict=True))
        for kind, own in zip((schema.end(step), schema.start(step)), negatives, strict=True):
            assert ((offsets[kind] <= own) & (own < offsets[kind + 1])).all()


class Recorder:
    def __init__(self, failing=None):
        self.log, self.failing, self.random = [], failing, np.random.default_rng(0)

    def read(self, batch):
        self.log.append(f"r{batch}")

    def prepare(self, rows, batch):
        time.sleep(self.random.random() / 200)
        assert batch != self.failing

    def write(self, rows, batch):
        self.log.append(f"w{batch}")


def test_lanes_reach_the_tables_in_one_order_whatever_their_timing():
    in_lanes(recorder := Recorder(), range(21))
    assert recorder.log == ["r0", "r1", *(own for n in range(19) for own in (f"w{n}", f"r{n + 2}")), "w19", "w20"]
    with pytest.raises(AssertionError):
        in_lanes(recorder := Recorder(failing=3), range(10**9))
    assert len(recorder.log) < 12


@pytest.mark.gpu
@pytest.mark.parametrize("name", MODELS)
def test_a_replayed_cuda_graph_trains_as_plain_steps_do(starter, name, monkeypatch):
    device, results = torch.device("cuda"), []
    for warm_up in (3, 10**9):
        monkeypatch.setattr(schedules, "WARM_UP_BATCHES", warm_up)
        trainer = Trainer(SoftmaxLoss(MODELS[name][0], Recipe(), device), device, seed=0)
        results.append(trainer.train(trainer.start(starter), starter, range(len(starter.schema.metaedges)), 40_000))
    torch.testing.assert_close(*results, rtol=1e-2, atol=1e-3)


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


@pytest.mark.parametrize("name", [*MODELS, "ukge"])
@pytest.mark.parametrize("device", [None, "cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_the_top_that_is_kept_on_the_device_is_that_of_the_cpu(local, name, device):
    for side in Side:
        queries = np.array([4, 0, 9])
        hidden, whole = local.bundle.catalog.known(side, queries), loaded(local, name, None).score(side, queries)
        whole[hidden] = np.nan
        for top in (5, 1000):
            expected = np.where(ranks(whole) <= top, whole, np.nan)
            np.testing.assert_allclose(
                loaded(local, name, device).best(side, queries, top, hidden), expected, 1e-5, 1e-6
            )
