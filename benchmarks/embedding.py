"""Embedding training beside PyTorch-BigGraph and PyKEEN, at equal dimensions and negatives.

    python -m benchmarks.embedding GRAPH --dev PAIRS [--hold-out PAIRS] [--target RELATION]
        [--race SECONDS] [--device cuda] [--paper]

A triple is one end of an edge scored against its negatives, with the gradient step. Our time includes setting up, and
our MRR on the dev pairs stands beside each rate. A peer's time leaves out setting up, and it gets every core and the
best of several batch sizes. --race finds how soon we reach the best MRR that PyKEEN reaches in so many seconds.
--paper times the consilience paper's workload instead: 256 million triples, 275 coordinates and 96 negatives.
"""

import logging
import os
import warnings
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.peers import pykeen_runs
from benchmarks.report import Table, arguments, timed
from consilience.graph.graph import Graph
from consilience.graph.pairs import Pairs
from consilience.methods import Part, Runtime, Training
from consilience.readers.pairs import read_pairs
from consilience_kge.forms import FORMS
from consilience_kge.methods import METHODS
from consilience_kge.pykeen_models import labelled_triples, own_scores
from consilience_kge.pykeen_voter import TableRanker
from consilience_kge.recipe import Recipe
from consilience_workbench.evaluation.metrics import pair_mrr
from consilience_workbench.graphs import open_graph

MODELS = {method.name: method for method in METHODS if method.name in FORMS}
PYKEEN_BATCHES = {"cpu": (256, 1024), "cuda": (1024, 8192, 32768)}
PYKEEN_SECONDS = 4
BIGGRAPH_BATCHES = (4096, 16384)
BIGGRAPH_EDGES = 1_000_000
PAPER_TRIPLES = 256_000_000


@dataclass(frozen=True)
class Task:
    graph: Graph
    dev: Pairs
    device: str

    def training(self) -> Training:
        return Training(self.graph, Runtime(device=self.device))

    def ours(self, name: str, recipe: Recipe) -> tuple[float, float]:
        """The seconds of one whole fit, and its MRR."""
        part, seconds = timed(partial(MODELS[name].fit, self.training(), recipe))
        return seconds, pair_mrr(MODELS[name].load(self.training(), part), self.graph.catalog, self.dev)

    def pykeen_mrr(self, model: Any) -> float:
        ranker = TableRanker(self.training(), Part({"scores": own_scores(self.training(), model)}))
        return pair_mrr(ranker, self.graph.catalog, self.dev)


def rates(task: Task, name: str, recipe: Recipe) -> dict[str, Any]:
    seconds, mrr = task.ours(name, recipe)
    ours, triples = 2 * recipe.triples(task.graph) / seconds, labelled_triples(task.graph)
    row = {"model": name, "batch": 2 * recipe.groups * recipe.group_size, "seconds": seconds, "mrr": mrr, "ours": ours}
    peers = {
        "pykeen": [
            (pykeen_runs.rate(name, recipe, triples, batch, task.device, PYKEEN_SECONDS), batch)
            for batch in PYKEEN_BATCHES[task.device]
        ]
    }
    if task.device == "cpu":
        from benchmarks.peers import biggraph

        peers["biggraph"] = [
            (biggraph.rate(name, recipe, task.graph, batch, BIGGRAPH_EDGES), batch) for batch in BIGGRAPH_BATCHES
        ]
    for peer, (rate, batch) in ((peer, max(own)) for peer, own in peers.items()):
        row |= {peer: rate, f"{peer}_batch": batch, f"{peer}_ratio": ours / rate}
    return row


def race(task: Task, name: str, recipe: Recipe, batch: int, limit: float) -> dict[str, Any]:
    """We fit afresh at ever greater lengths, and the first fit that is good enough gives our time."""
    goal, theirs = pykeen_runs.best_within(name, recipe, task.training(), batch, limit, task.pykeen_mrr)
    for halvings in range(12, -3, -1):
        seconds, mrr = task.ours(name, replace(recipe, length=recipe.length * 0.5 ** (halvings / 2)))
        if mrr >= goal:
            break
    row = {"model": name, "pykeen_mrr": goal, "pykeen_seconds": theirs, "our_mrr": mrr, "our_seconds": seconds}
    return row | {"ratio": theirs / seconds if mrr >= goal else "not reached"}


def paper_recipe(name: str, graph: Graph) -> Recipe:
    recipe = replace(MODELS[name].defaults, dimensions=275 * (1 + FORMS[name].complex), negatives=96, groups=32)
    return replace(recipe, length=recipe.length * PAPER_TRIPLES / (2 * recipe.triples(graph)))


def main(words: list[str] | None = None) -> None:
    parser = arguments(__doc__)
    parser.add_argument("graph", type=Path)
    parser.add_argument("--dev", type=Path, required=True)
    parser.add_argument("--hold-out", type=Path)
    parser.add_argument("--target", action="append", default=[])
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--race", type=float, default=0, metavar="SECONDS")
    parser.add_argument("--paper", action="store_true")
    given = parser.parse_args(words)
    os.environ["PYTHONWARNINGS"] = "ignore"
    warnings.simplefilter("ignore")
    logging.getLogger("torch_max_mem").setLevel(logging.ERROR)
    graph = open_graph(given.graph, given.target).graph
    dev, *hidden = (read_pairs(path, graph.catalog) for path in (given.dev, given.hold_out) if path)
    task, table, batches = Task(graph.without(Pairs.joined(dev, *hidden)), dev, given.device), Table(), {}
    task.ours("transe", Recipe(length=0.01))  # torch and the device start up.
    for name in given.models:
        table.row(**(row := rates(task, name, paper_recipe(name, graph) if given.paper else MODELS[name].defaults)))
        batches[name] = row["pykeen_batch"]
    for name in given.models if given.race else ():
        table.row(**race(task, name, MODELS[name].defaults, batches[name], given.race))


if __name__ == "__main__":
    main()
