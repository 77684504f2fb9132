"""Training UKGE: DistMult's score, through a learned line, is fitted to each edge's confidence."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from consilience.errors import NotApplicableError
from consilience.graph.edges import Edges, keep_edges
from consilience.graph.graph import Graph
from consilience.graph.schema import Step
from consilience.methods import Part, Training
from consilience.progress import silent, tracked
from consilience_kge.devices import choose_device
from consilience_kge.fitting import one_thread
from consilience_kge.forms import FORMS
from consilience_kge.sampler import Batch
from consilience_kge.trainer import Adagrad, Trainer
from consilience_kge.ukge import UkgeSettings, squared_error

VALIDATION_SHARE = 0.05
MOST_VALIDATION_EDGES = 20_000
LINE_RATE = 0.02


class Fitted(NamedTuple):
    part: Part
    errors: list[float]
    """The validation error after each round. The part is from the round with the lowest."""


class UncertainTrainer(Trainer):
    """The loss is half of (f - confidence)² for an edge, plus the mean of f² over its negatives, weighted."""

    def __init__(
        self, settings: UkgeSettings, graph: Graph, steps: Sequence[Step], device: torch.device, seed: int
    ) -> None:
        super().__init__(FORMS["distmult"], settings, device, seed)
        self._settings, self._logistic = settings, settings.variant == "logi"
        stated = np.concatenate([graph.confidences(step) for step in steps])
        self._confidences = torch.tensor(stated, dtype=torch.float32, device=device)
        self.line = torch.tensor([[4.0], [-3.0]] if self._logistic else [[1.0], [0.0]], device=device)
        """The paper's w and b."""
        self._line = Adagrad(self.line, LINE_RATE)

    def _slopes(self, scores: Tensor, clashes: Tensor, batch: Batch) -> Tensor:
        settings, (w, b) = self._settings, self.line.clone()
        predicted = torch.addcmul(b, scores, w)
        slopes = predicted.sigmoid_().clone() if self._logistic else predicted
        slopes[:, 0] -= self._confidences.take(batch.edges)
        slopes[:, 1:].masked_fill_(clashes, 0).mul_(settings.negative_weight / settings.negatives)
        if self._logistic:
            slopes *= predicted * (1 - predicted)
        else:
            slopes[:, 1:].clamp_(min=0)  # The rectifier: a negative below 0 is right already.
        to_line = torch.stack([torch.dot(slopes.view(-1), scores.view(-1)), slopes.sum()])
        self._line.descend(torch.arange(2, device=scores.device), to_line[:, None])
        return slopes.mul_(w)


def fit_ukge(training: Training, settings: UkgeSettings) -> Part:
    """Sets a few edges aside to say when to stop."""
    edges = Edges.of(training.graph)
    order = np.random.default_rng(training.seed).permutation(len(edges))
    aside = min(int(np.ceil(VALIDATION_SHARE * len(edges))), MOST_VALIDATION_EDGES)
    return fit_until_stale(
        training, keep_edges(training.graph, edges[order[aside:]]), edges[order[:aside]], settings
    ).part


def fit_until_stale(training: Training, graph: Graph, validation: Edges, settings: UkgeSettings) -> Fitted:
    """Train on `graph` until the error on the validation edges, and on one negative for each, stops falling."""
    steps, device = graph.schema.steps, choose_device(training.runtime.device)
    if not len(validation) or not any(len(graph.links[step].indices) for step in steps):
        raise NotApplicableError("the graph has too few edges to set some aside for validation")
    negatives = _corrupted(graph, validation, training.seed)
    errors: list[float] = []
    with one_thread():
        trainer = UncertainTrainer(settings, graph, steps, device, training.seed)
        rounds = trainer.rounds(trainer.start(graph), graph, steps, settings.round_triples(graph), silent)
        for weights in tracked(islice(rounds, settings.rounds), "training", settings.rounds, training.progress):
            arrays = {name: own.cpu().numpy() for name, own in (weights._asdict() | {"line": trainer.line}).items()}
            part = Part(arrays, {"variant": settings.variant})
            if not all(np.isfinite(own).all() for own in arrays.values()):
                raise NotApplicableError("its training diverged; lower its learning_rate")
            errors.append(squared_error(part, validation) + settings.negative_weight * squared_error(part, negatives))
            if errors[-1] == min(errors):
                best = Part({name: own.copy() for name, own in arrays.items()}, part.facts)
            elif len(errors) - np.argmin(errors) > settings.patience:
                break
    return Fitted(best, errors)


def _corrupted(graph: Graph, edges: Edges, seed: int) -> Edges:
    """Each edge with a random node of the same kind as its target, and a confidence of 0."""
    offsets = graph.catalog.nodes.offsets
    kinds = np.searchsorted(offsets, edges.targets, side="right") - 1
    targets = np.random.default_rng(seed).integers(offsets[kinds], offsets[kinds + 1])
    return Edges(edges.sources, edges.metaedges, targets, np.zeros(len(edges)))
