"""Training, importing and exporting PyKEEN models. A run is a folder as PyKEEN's `save_to_directory` writes it."""

import logging
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pykeen import models
from pykeen.sampling import NegativeSampler
from pykeen.training import SLCWATrainingLoop
from pykeen.triples import CoreTriplesFactory, TriplesFactory

from consilience.answers import Side
from consilience.arrays import Floats, Ints, batches
from consilience.errors import InvalidInputError, NotApplicableError
from consilience.graph.graph import Graph
from consilience.graph.pairs import Pairs
from consilience.methods import Part, Training
from consilience.progress import tracked
from consilience_kge.devices import choose_device
from consilience_kge.forms import Form
from consilience_kge.pykeen_voter import PykeenSettings
from consilience_kge.recipe import MOST_PASSES

MODEL_FILE, TRIPLES_FOLDER = "trained_model.pkl", "training_triples"
MOST_PAIRS = 1 << 30
BATCH = 1024
STEP_EXPONENT = 0.1

logging.getLogger("pykeen").setLevel(logging.ERROR)
warnings.filterwarnings("ignore", message=".*pin_memory")


def model_class(name: str) -> Any:
    try:
        return models.model_resolver.lookup(name)
    except KeyError:
        choices = ", ".join(sorted(models.model_resolver.options))
        raise InvalidInputError(
            f"--pykeen {name!r} is neither a folder nor one of PyKEEN's models: {choices}"
        ) from None


def labelled_triples(graph: Graph) -> TriplesFactory:
    """The graph under its own ids. A relation that joins several pairs of kinds gets a label for each."""
    schema, nodes, parts = graph.schema, graph.catalog.nodes, []
    for number in range(len(schema.metaedges)):
        heads, tails = graph.ends(number)
        parts.append(np.stack([heads, np.full(len(heads), number), tails], axis=1, dtype=np.int64))
    names = [edge.relation for edge in schema.metaedges]
    labels = [name if names.count(name) == 1 else f"{name}_{schema.abbreviate(2 * n)}" for n, name in enumerate(names)]
    entity_to_id, relation_to_id = (
        {label: n for n, label in enumerate(own)} for own in (nodes.table["id"].to_pylist(), labels)
    )
    return TriplesFactory(torch.from_numpy(np.concatenate(parts)), entity_to_id, relation_to_id)


class _SameKind(NegativeSampler):  # type: ignore[misc]
    """Replaces a head or a tail by a node of its own kind. Any other would be too easy to tell apart."""

    def __init__(self, *, offsets: Ints, **options: Any) -> None:
        super().__init__(**options)
        self._offsets = torch.from_numpy(offsets)

    def corrupt_batch(self, positive_batch: torch.Tensor) -> torch.Tensor:
        negatives = positive_batch[..., None, :].repeat_interleave(self.num_negs_per_pos, dim=-2)
        ends = 2 * torch.randint(2, (*negatives.shape[:-1], 1))
        kinds = torch.bucketize(negatives.gather(-1, ends), self._offsets, right=True) - 1
        drawn = (
            self._offsets[kinds] + (torch.rand(ends.shape, dtype=torch.float64) * self._offsets.diff()[kinds]).long()
        )
        return negatives.scatter_(-1, ends, drawn)


def train_model(training: Training, settings: PykeenSettings, batch: int = BATCH, callbacks: Any = None) -> Any:
    """One pass over a sample that draws small relations often, as our own trainer does."""
    graph, triples = training.graph, labelled_triples(training.graph)
    relations = triples.mapped_triples[:, 1].numpy()
    chances = np.bincount(relations)[relations] ** (STEP_EXPONENT - 1)
    count = min(settings.triples, MOST_PASSES * len(relations))
    drawn = np.random.default_rng(training.seed).choice(len(relations), count, p=chances / chances.sum())
    sizes = triples.num_entities, triples.num_relations
    sample = CoreTriplesFactory(triples.mapped_triples[drawn], *sizes, create_inverse_triples=settings.inverse)
    kind = model_class(settings.model)
    try:
        model = kind(triples_factory=sample, embedding_dim=settings.dimensions, random_seed=training.seed)
        loop = SLCWATrainingLoop(
            model=model.to(choose_device(training.runtime.device)),
            triples_factory=sample,
            optimizer_kwargs={"lr": settings.learning_rate},
            negative_sampler=_SameKind,
            negative_sampler_kwargs={"num_negs_per_pos": settings.negatives, "offsets": graph.catalog.nodes.offsets},
            automatic_memory_optimization=False,
        )
        loop.train(sample, num_epochs=1, batch_size=min(batch, count), use_tqdm=False, callbacks=callbacks)
    except (TypeError, ValueError, AssertionError) as error:
        hint = "try its setting inverse=true, or train it in PyKEEN and import the run"
        raise InvalidInputError(f"PyKEEN cannot train {settings.model} this way ({error}); {hint}") from None
    return model


def trained_scores(training: Training, settings: PykeenSettings) -> Floats:
    _check_size(training.graph)
    training.progress("training", 0, 1)
    return own_scores(training, train_model(training, settings))


def own_scores(training: Training, model: Any) -> Floats:
    """Drugs by diseases, for a model that numbers nodes and relations as the graph does."""
    graph = training.graph
    numbers = {side: np.where(graph.linked[side], graph.catalog.axis(side).numbers, -1) for side in Side}
    return _scores(training, model, numbers, {step: step >> 1 for step in graph.schema.targets})


def imported_scores(training: Training, settings: PykeenSettings) -> Floats:
    """Nodes and the target relation are matched by label."""
    folder, schema, catalog = Path(settings.run), training.graph.schema, training.catalog
    _check_size(training.graph)
    if not (folder / MODEL_FILE).is_file() or not (folder / TRIPLES_FOLDER).is_dir():
        raise InvalidInputError(f"{folder} is no saved PyKEEN run: it needs {MODEL_FILE} and {TRIPLES_FOLDER}")
    triples = TriplesFactory.from_path_binary(folder / TRIPLES_FOLDER)
    entities = {str(label): number for label, number in triples.entity_to_id.items()}
    numbers = {s: np.array([entities.get(id_, -1) for id_ in catalog.axis(s).table["id"].to_pylist()]) for s in Side}
    relations = {}
    for step in schema.targets:
        name = schema.edge(step).relation
        if found := [own for own in (f"{name}_{schema.abbreviate(step & ~1)}", name) if own in triples.relation_to_id]:
            relations[step] = triples.relation_to_id[found[0]]
    if not relations or not all((own >= 0).any() for own in numbers.values()):
        raise InvalidInputError(
            f"the run in {folder} does not use this graph's ids and its name for the target relation"
        )
    held_out = training.held_out
    ends = numbers[Side.DRUG][held_out.drugs], numbers[Side.DISEASE][held_out.diseases]
    heads, _, tails = triples.mapped_triples.numpy().T
    seen = Pairs(np.r_[heads, tails], np.r_[tails, heads]).contains(Pairs(*ends)) & (ends[0] >= 0) & (ends[1] >= 0)
    if seen.any():
        raise InvalidInputError(f"the run in {folder} was trained on edges between {seen.sum():,} of the hidden pairs")
    device = choose_device(training.runtime.device)
    return _scores(training, torch.load(folder / MODEL_FILE, device, weights_only=False), numbers, relations)


def _check_size(graph: Graph) -> None:
    if (pairs := len(graph.catalog.drugs) * len(graph.catalog.diseases)) > MOST_PAIRS:
        raise NotApplicableError(f"a PyKEEN voter stores a score for each pair, and {pairs:,} is over {MOST_PAIRS:,}")


@torch.inference_mode()
def _scores(training: Training, model: Any, numbers: Mapping[Side, Ints], relations: Mapping[int, int]) -> Floats:
    """Drugs by diseases. `numbers` are the model's for each node, or -1, and `relations` for each target step."""
    schema, catalog = training.graph.schema, training.catalog
    scores = np.full((len(catalog.drugs), len(catalog.diseases)), np.nan, np.float32)
    for step, relation in relations.items():
        drugs, diseases = (
            np.flatnonzero(
                (numbers[side] >= 0) & (catalog.axis(side).indices(kind, np.arange(len(numbers[side]))) >= 0)
            )
            for side, kind in zip(Side, (schema.start(step), schema.end(step)), strict=True)
        )
        blocks = batches(drugs, max(1, 16 * BATCH // max(1, len(diseases))))
        for block in tracked(blocks, "scoring", len(blocks), training.progress):
            heads, tails = (
                own.ravel()
                for own in np.meshgrid(numbers[Side.DRUG][block], numbers[Side.DISEASE][diseases], indexing="ij")
            )
            heads, tails = (tails, heads) if step & 1 else (heads, tails)
            asked = torch.from_numpy(np.stack([heads, np.full(len(heads), relation), tails], axis=1, dtype=np.int64))
            found = model.predict_hrt(asked.to(model.device)).cpu().numpy().reshape(len(block), len(diseases))
            cells = np.ix_(block, diseases)
            scores[cells] = np.fmax(scores[cells], np.where(np.isfinite(found), found, np.nan))
    return scores


def write_run(folder: Path, graph: Graph, name: str, form: Form, part: Part) -> None:
    """One of our models as the PyKEEN model of the same name, with the same scores."""
    triples = labelled_triples(graph)
    tables = [torch.tensor(part.arrays[key]) for key in ("nodes", "relations")]
    # Our TransE is Euclidean, and neither it nor our DistMult keeps nodes at unit length.
    options: dict[str, Any] = {} if form.complex else {"entity_constrainer": None}
    options |= {"scoring_fct_norm": 2} if form.translates else {}
    dimensions = tables[0].shape[1] // (2 if form.complex else 1)
    model = model_class(name)(triples_factory=triples, embedding_dim=dimensions, random_seed=0, **options)
    for [representation], table in zip(
        (model.entity_representations, model.relation_representations), tables, strict=True
    ):
        [weights] = representation.parameters()
        weights.data.copy_(table.view_as(weights))
    triples.to_path_binary(folder / TRIPLES_FOLDER)
    torch.save(model, folder / MODEL_FILE)
