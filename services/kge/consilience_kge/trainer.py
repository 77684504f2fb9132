"""The one trainer of all embedding models: row-wise Adagrad on the rows that a batch touches."""

from collections.abc import Iterator, Mapping, Sequence

import torch
from torch import Tensor

from consilience.arrays import Array
from consilience.errors import NotApplicableError
from consilience.graph.graph import Graph
from consilience.progress import Progress, silent, tracked
from consilience_kge.gradients import SoftmaxLoss, Tables, squares
from consilience_kge.sampler import Batch, Sampler
from consilience_kge.schedules import as_cuda_graph, in_lanes

type Start = Mapping[str, Tensor | Array]

INITIAL_SCALE = 0.03
SHARED_RATE = 0.02
"""For a table other than the nodes and the relations. Every batch touches all of it."""


class Trainer:
    def __init__(self, loss: SoftmaxLoss, device: torch.device, seed: int) -> None:
        self._loss, self._device = loss, device
        self._random = torch.Generator(device).manual_seed(seed)

    def start(self, graph: Graph) -> Tables:
        """Small random nodes, and relations that change little. There is one relation for each metaedge."""
        form, width = self._loss.form, self._loss.recipe.dimensions
        nodes, relations = (
            torch.randn((rows, width), generator=self._random, device=self._device) * INITIAL_SCALE
            for rows in (len(graph.catalog.nodes), len(graph.schema.metaedges))
        )
        if not form.translates:
            relations[:, :: 2 if form.complex else 1] += 1
        if form.rotates:
            _to_unit_circle(relations)
        return {"nodes": nodes, "relations": relations}

    def train(
        self, start: Start, graph: Graph, metaedges: Sequence[int], triples: int, progress: Progress = silent
    ) -> Tables:
        """New tables, after about so many triples of the given metaedges. Step sizes start afresh with each call."""
        return next(self.rounds(start, graph, metaedges, triples, progress))

    @torch.inference_mode()
    def rounds(
        self, start: Start, graph: Graph, metaedges: Sequence[int], triples: int, progress: Progress = silent
    ) -> Iterator[Tables]:
        """The tables after each further round of so many triples, without end. The next changes them in place."""
        recipe, tables = self._loss.recipe, {name: _copy(own).to(self._device) for name, own in start.items()}
        descent, sampler = _Adagrad(self._loss, tables), Sampler(graph, metaedges, recipe, self._device)
        count = -(-triples // (2 * recipe.groups * recipe.group_size))
        schedule = as_cuda_graph if self._device.type == "cuda" else in_lanes
        while True:
            schedule(descent, tracked(sampler.batches(count, self._random), "training", count, progress))
            yield tables


class _Adagrad:
    def __init__(self, loss: SoftmaxLoss, tables: Tables) -> None:
        self.prepare, self._rotates, self._tables = loss.to_gradients, loss.form.rotates, tables
        self._rates = {"nodes": loss.recipe.learning_rate, "relations": loss.recipe.relation_learning_rate}
        self._squares = {name: own.new_full((len(own),), 1e-10) for name, own in tables.items()}
        self._all = {n: torch.arange(len(own), device=own.device) for n, own in tables.items() if n not in self._rates}

    def read(self, batch: Batch) -> Tables:
        return {name: self._tables[name].index_select(0, places) for name, places in self._places(batch).items()}

    def write(self, rows: Tables, batch: Batch) -> None:
        for name, places in self._places(batch).items():
            gradients, seen = rows[name], self._squares[name]
            seen.index_add_(0, places, squares(gradients))
            rate = self._rates.get(name, SHARED_RATE) * gradients.shape[1] ** 0.5
            gradients *= seen.index_select(0, places).rsqrt_().mul_(-rate)[:, None]
            self._tables[name].index_add_(0, places, gradients)
        if self._rotates:
            _to_unit_circle(self._tables["relations"])

    def _places(self, batch: Batch) -> Tables:
        return {"nodes": batch.nodes, "relations": batch.metaedges} | self._all


def as_arrays(tables: Tables) -> dict[str, Array]:
    if not all(own.isfinite().all() for own in tables.values()):
        raise NotApplicableError("its training diverged; lower its learning_rate")
    return {name: own.cpu().numpy() for name, own in tables.items()}


def _copy(table: Tensor | Array) -> Tensor:
    """NumPy asks for huge pages, which makes scattered rows quicker to reach."""
    return torch.from_numpy((table.cpu().numpy() if isinstance(table, Tensor) else table).copy())


def _to_unit_circle(relations: Tensor) -> None:
    torch.view_as_complex(relations.view(-1, 2)).sgn_()
