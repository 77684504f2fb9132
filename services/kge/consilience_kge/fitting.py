"""Fitting one embedding model to a graph, in two phases.

The background phase leaves out every edge between a drug and a disease, so hiding pairs cannot change it and all
folds share it. The second phase trains on every edge.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from consilience.errors import NotApplicableError
from consilience.metapaths.listing import has_direct_step
from consilience.methods import Part, Training
from consilience_kge.devices import choose_device
from consilience_kge.forms import Form
from consilience_kge.recipe import Recipe
from consilience_kge.trainer import Trainer, Weights


def fit_embedding(form: Form, training: Training, recipe: Recipe) -> Part:
    graph, schema = training.graph, training.graph.schema
    device = choose_device(training.runtime.device)

    def background(whole: Training) -> Weights:
        trainer = Trainer(form, recipe, device, whole.seed)
        weights = trainer.start(whole.graph)
        steps = [step for step in schema.steps if not has_direct_step(schema, (step,))]
        return (
            trainer.train(weights, whole.graph, steps, recipe.triples(whole.graph), training.progress)
            if steps
            else weights
        )

    with one_thread():
        weights = training.once((form, recipe), background)
        trainer = Trainer(form, recipe, device, training.seed + 1)
        weights = trainer.train(weights, graph, schema.steps, recipe.triples(graph), training.progress)
    if not all(vectors.isfinite().all() for vectors in weights):
        raise NotApplicableError("its training diverged; lower its learning_rate")
    return Part({name: vectors.cpu().numpy() for name, vectors in weights._asdict().items()})


@contextmanager
def one_thread() -> Iterator[None]:
    """A batch is too small to gain from threads, and with one the same seed gives the same weights on any machine."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
