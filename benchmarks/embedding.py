"""Embedding training beside PyKEEN, in triples per second, at equal dimensions and negatives.

    python benchmarks/embedding.py GRAPH [--device cuda]

A triple is one positive scored against its negatives, with the gradient step. Our time includes setting up; PyKEEN's
starts after its first batches, and it gets every core and the best of several batch sizes.
"""

import argparse
import logging
import time
from itertools import count
from pathlib import Path

import torch
from pykeen import models, training
from pykeen.triples import CoreTriplesFactory

from consilience.methods import Runtime, Training
from consilience_kge.methods import METHODS
from consilience_kge.pykeen_models import labelled_triples
from consilience_kge.recipe import Recipe
from consilience_workbench.graphs import open_graph

PEERS = {"transe": models.TransE, "distmult": models.DistMult, "complex": models.ComplEx, "rotate": models.RotatE}
BATCH_SIZES = (256, 1024, 4096)
WARM_UP_BATCHES = 2


class Stopwatch(training.callbacks.TrainingCallback):
    """Ends PyKEEN's training after some seconds, by raising its rate."""

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self.seconds, self.batches, self.started = seconds, count(1 - WARM_UP_BATCHES), 0.0

    def post_batch(self, **_: object) -> None:
        if (done := next(self.batches)) <= 0:
            self.started = time.perf_counter()
        elif (elapsed := time.perf_counter() - self.started) > self.seconds:
            raise TimeoutError(done / elapsed)


def pykeen_rate(
    name: str, recipe: Recipe, triples: CoreTriplesFactory, batch: int, device: str, seconds: float
) -> float:
    coordinates = recipe.dimensions // (2 if name in ("complex", "rotate") else 1)
    options = {"scoring_fct_norm": 2} if name == "transe" else {}
    model = PEERS[name](triples_factory=triples, embedding_dim=coordinates, random_seed=0, **options).to(device)
    negatives = {"num_negs_per_pos": recipe.negatives}
    loop = training.SLCWATrainingLoop(
        model=model,
        triples_factory=triples,
        optimizer="adagrad",
        negative_sampler_kwargs=negatives,
        automatic_memory_optimization=False,
    )
    try:
        loop.train(triples, num_epochs=10**6, batch_size=batch, use_tqdm=False, callbacks=Stopwatch(seconds))
    except TimeoutError as stopped:
        return float(stopped.args[0]) * min(batch, triples.num_triples)
    raise RuntimeError("PyKEEN finished before it was timed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("graph", type=Path)
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--seconds", type=float, default=4, help="for each of PyKEEN's batch sizes")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    graph = open_graph(arguments.graph).graph
    triples = labelled_triples(graph)
    print(f"{triples.num_triples:,} edges, {arguments.device}, {torch.get_num_threads()} threads for PyKEEN")
    print("model\tdimensions\tnegatives\tours\tpykeen\tpykeen_batch\tratio")
    for method in (method for method in METHODS if method.name in PEERS):
        recipe, started = method.defaults, time.perf_counter()
        method.fit(Training(graph, Runtime(device=arguments.device)), recipe)
        ours = 2 * recipe.triples(graph) / (time.perf_counter() - started)
        theirs, batch = max(
            (pykeen_rate(method.name, recipe, triples, batch, arguments.device, arguments.seconds), batch)
            for batch in BATCH_SIZES
        )
        cells = [
            method.name,
            recipe.dimensions,
            recipe.negatives,
            round(ours),
            round(theirs),
            batch,
            round(ours / theirs),
        ]
        print(*cells, sep="\t", flush=True)


if __name__ == "__main__":
    main()
