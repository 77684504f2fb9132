"""Training UKGE: DistMult's score, through a learned line, is fitted to each edge's confidence."""

from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from consilience.errors import NotApplicableError
from consilience.graph.edges import Edges, keep_edges
from consilience.graph.graph import Graph
from consilience.methods import Part, Training
from consilience.progress import tracked
from consilience_kge.devices import choose_device
from consilience_kge.forms import FORMS
from consilience_kge.gradients import SoftmaxLoss, Tables
from consilience_kge.sampler import Batch
from consilience_kge.trainer import Trainer, as_arrays
from consilience_kge.ukge import UkgeSettings, squared_error

VALIDATION_SHARE = 0.05
MOST_VALIDATION_EDGES = 20_000


class Fitted(NamedTuple):
    part: Part
    errors: list[float]
    """The validation error after each round. The part is from the round with the lowest."""


class ConfidenceLoss(SoftmaxLoss):
    """For each end of an edge: half of (f - confidence)², plus the mean of f² over its negatives, weighted."""

    def __init__(self, settings: UkgeSettings, graph: Graph, device: torch.device) -> None:
        self._settings, self._logistic = settings, settings.variant == "logi"
        # The logistic function flattens the slopes, and the full decay could then shrink every node to nothing.
        super().__init__(FORMS["distmult"], replace(settings, decay=settings.decay / (1 + self._logistic)), device)
        stated = np.concatenate([graph.confidences(2 * number) for number in range(len(graph.schema.metaedges))])
        self._confidences = torch.tensor(stated, dtype=torch.float32, device=device)
        self.line = torch.tensor([[4.0], [-3.0]] if self._logistic else [[1.0], [0.0]], device=device)
        """The paper's w and b at the start."""

    def _slopes(self, own: Tensor, others: Tensor, apart: Tensor, rows: Tables, batch: Batch) -> tuple[Tensor, Tensor]:
        settings, (w, b) = self._settings, rows["line"]
        w = w * settings.sharpness
        to_own, to_others = (torch.addcmul(b, values, w) for values in (own, others))
        confidences = self._confidences.take(batch.edges)[:, None]
        if self._logistic:
            to_own = (to_own.sigmoid_() - confidences) * to_own * (1 - to_own)
            to_others = to_others.sigmoid_().square() * (1 - to_others)
        else:
            to_own -= confidences
            to_others.clamp_(min=0)  # The rectifier: a negative below 0 is right already.
        to_own *= 2
        to_others.mul_(apart).mul_(settings.negative_weight / settings.negatives)
        to_w = torch.dot(to_own.view(-1), own.view(-1)) + torch.dot(to_others.view(-1), others.view(-1))
        rows["line"] = torch.stack([to_w * settings.sharpness, to_own.sum() + to_others.sum()])[:, None]
        return to_own.mul_(w), to_others.mul_(w)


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
    metaedges, device = range(len(graph.schema.metaedges)), choose_device(training.runtime.device)
    if not len(validation) or not graph.edge_total:
        raise NotApplicableError("the graph has too few edges to set some aside for validation")
    negatives = _corrupted(graph, validation, training.seed)
    errors: list[float] = []
    trainer = Trainer(loss := ConfidenceLoss(settings.suited_to(graph), graph, device), device, training.seed)
    rounds = trainer.rounds(trainer.start(graph) | {"line": loss.line}, graph, metaedges, settings.round_triples(graph))
    for tables in tracked(islice(rounds, settings.rounds), "training", settings.rounds, training.progress):
        part = Part(arrays := as_arrays(tables), {"variant": settings.variant})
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
