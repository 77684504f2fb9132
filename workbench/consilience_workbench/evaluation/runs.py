"""A whole evaluation: of a stored bundle, or by refitting on the folds of a graph."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from consilience.answers import Side
from consilience.bundle.writer import write_bundle
from consilience.errors import InvalidInputError
from consilience.graph.graph import Graph
from consilience.graph.pairs import Pairs
from consilience.progress import Progress, labelled, tracked
from consilience.readers.labelled import Labelled
from consilience.requests import choose_methods
from consilience_rephetio.workers import ray_for
from consilience_workbench.evaluation.accuracy import Accuracy
from consilience_workbench.evaluation.calibration import Calibration
from consilience_workbench.evaluation.outside import outside_figures
from consilience_workbench.evaluation.splits import Split, split_indications
from consilience_workbench.evaluation.subsets import MOST_METHODS, Subsets
from consilience_workbench.evaluation.trial import PAPER_METHODS, Trial
from consilience_workbench.local import LocalBundle
from consilience_workbench.training import LEAST_INDICATIONS, Job, train

type Figures = dict[str, Any]
type Tallies = dict[str, Accuracy | Calibration | Subsets]


def evaluate_bundle(
    local: LocalBundle,
    methods: Sequence[str],
    on_dev: bool,
    outside: Sequence[Labelled],
    k: int,
    seed: int,
    progress: Progress,
) -> Figures:
    bundle, manifest = local.bundle, local.bundle.manifest
    denied = set(manifest.denied)
    held_out, dev = (
        bundle.catalog.pairs([pair for pair in own if pair not in denied]) for own in (manifest.held_out, manifest.dev)
    )
    answers, ignored = (dev, held_out) if on_dev else (held_out, dev)
    if not len(answers) and not outside:
        option = "--dev" if on_dev else "--hold-out"
        raise InvalidInputError(f"this bundle was trained without {option}; train with it, or run `evaluate GRAPH`")
    trial = Trial(local, choose_methods(methods, list(manifest.methods)), answers, ignored, k)
    figures: Figures = {"bundle": bundle.digest, "split": "dev" if on_dev else "held-out", "seed": seed}
    if len(answers):
        figures |= _measure(
            [trial], _tallies(answers, trial.methods, k, seed) | {"calibration": Calibration(1)}, progress
        )
    return figures | ({"outside": outside_figures(trial, outside, seed)} if outside else {})


def cross_validate(
    graph: Graph, job: Job, split: Split, folds: int, repeats: int, k: int, progress: Progress
) -> Figures:
    """The job's own held-out pairs stay hidden throughout, and are never scored."""
    catalog = graph.without(job.held_out).catalog
    job.require_untuned(catalog.indications, "hide them with --hold-out")
    parts = [own for n in range(repeats) for own in split_indications(catalog, split, folds, job.seed + n)]
    if (fewest := len(catalog.indications) - max(map(len, parts))) < LEAST_INDICATIONS:
        raise InvalidInputError(f"one fold leaves only {fewest} indications to learn from; choose more --folds")

    def trials() -> Iterator[Trial]:
        for number, answers in enumerate(parts, start=1):
            own = replace(job, held_out=Pairs.joined(job.held_out, answers), dev=Pairs.joined(), permutations=0)
            trained = train(graph, own, labelled(progress, f"fold {number} of {len(parts)}"))
            with tempfile.TemporaryDirectory() as folder:
                write_bundle(Path(folder, "bundle"), trained.graph, trained.parts, trained.manifest, replace=False)
                with LocalBundle(Path(folder, "bundle")) as local:
                    yield Trial(local, list(job.plan), answers, job.held_out, k)

    tallies = _tallies(catalog.indications, list(job.plan), k, job.seed)
    if split == "pair":  # Reliability speaks of indications hidden one by one.
        tallies["calibration"] = Calibration(repeats)
    with ray_for(graph, job.runtime.ray_address):
        measured = _measure(trials(), tallies, progress)
    return {"split": split, "folds": folds, "repeats": repeats, "seed": job.seed} | measured


def _tallies(answers: Pairs, methods: Sequence[str], k: int, seed: int) -> Tallies:
    # The paper's subsets, where its methods are there; their number doubles with each further method.
    voters = [method for method in methods if method in PAPER_METHODS] or methods[:MOST_METHODS]
    accuracies = {f"{side}_to_{side.other}": Accuracy(side, np.unique(answers.on(side)), seed) for side in Side}
    return {**accuracies, "ensembles": Subsets(voters, k)}


def _measure(trials: Iterable[Trial], tallies: Tallies, progress: Progress) -> Figures:
    for trial in trials:
        for tally in tracked(tallies.values(), "measuring", len(tallies), progress):
            tally.add(trial)
    return {name: tally.figures() for name, tally in tallies.items()}
