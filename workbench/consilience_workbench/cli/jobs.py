"""From the options that `train`, `tune` and `evaluate` share to a graph and a job."""

from pathlib import Path
from typing import Any

from consilience.graph.graph import Graph
from consilience.graph.pairs import Pairs
from consilience.methods import Runtime
from consilience.readers.pairs import read_indications, read_pairs
from consilience.requests import Preset
from consilience_workbench.cli.options import listed
from consilience_workbench.graphs import open_graph
from consilience_workbench.plan import plan_methods
from consilience_workbench.training import Job
from consilience_workbench.tuned import Tuned


def read_job(
    graph: Path,
    targets: list[str] | None,
    indications: list[Path] | None,
    hold_out: Path | None,
    dev: Path | None,
    methods: str | None,
    preset: Preset,
    changes: list[str] | None,
    pykeen: list[str] | None,
    tuned: Path | None,
    seed: int,
    **runtime: Any,
) -> tuple[Graph, Job]:
    study = Tuned.read(tuned) if tuned else Tuned(methods={}, dev=[])
    read = open_graph(graph, targets or ()).graph
    plan = plan_methods(listed(methods), preset, changes or (), pykeen or (), study.methods, read.scored)
    if indications:
        read = read.with_indications(Pairs.joined(*(read_indications(path, read.catalog) for path in indications)))
    held_out, dev_pairs = (read_pairs(path, read.catalog) if path else Pairs.joined() for path in (hold_out, dev))
    hidden = Pairs.joined(held_out, dev_pairs)
    true = Pairs.joined(*(read_indications(path, read.catalog) for path in (hold_out, dev) if path))
    denied = hidden[~true.contains(hidden.drugs, hidden.diseases)]
    return read, Job(plan, preset, seed, Runtime(**runtime), held_out, dev_pairs, denied, study.dev_pairs(read.catalog))
