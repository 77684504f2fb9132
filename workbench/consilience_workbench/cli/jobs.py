"""From the options that `train`, `tune` and `evaluate` share to a graph and a job."""

from dataclasses import replace
from pathlib import Path

from consilience.errors import InvalidInputError
from consilience.graph.graph import Graph
from consilience.graph.pairs import Pairs
from consilience.methods import Runtime
from consilience.readers.graphs import Reading
from consilience.readers.pairs import read_indications, read_verdicts
from consilience.requests import Preset
from consilience_rephetio.ray_start import LOCAL
from consilience_workbench.cli.options import listed
from consilience_workbench.cli.sources import Named
from consilience_workbench.plan import plan_methods
from consilience_workbench.training import Job
from consilience_workbench.tuned import Tuned

SUPPLIED = "supplied"
EDGES_WORTH_RAY = 10_000
"""Starting Ray and its workers takes about ten seconds, which a smaller graph does not win back."""


def read_job(
    graph: Named,
    runtime: Runtime,
    *,
    indications: list[Path] | None,
    hold_out: str | None,
    methods: str | None,
    preset: Preset,
    changes: list[str] | None,
    pykeen: list[str] | None,
    seed: int,
    dev: Path | None = None,
    tuned: Path | None = None,
) -> tuple[Graph, Job]:
    study = Tuned.read(tuned) if tuned else Tuned(methods={}, dev=[])
    reading = graph.read(supplied=hold_out == SUPPLIED)
    read, catalog = reading.graph, reading.graph.catalog
    plan = plan_methods(listed(methods), preset, changes or (), pykeen or (), study.methods, read.scored)
    if indications:
        read = read.with_indications(Pairs.joined(*(read_indications(path, catalog) for path in indications)))
    if runtime.ray_address is None and read.edge_total >= EDGES_WORTH_RAY:
        runtime = replace(runtime, ray_address=LOCAL)
    return read, Job(plan, preset, seed, runtime, *_hidden(reading, hold_out, dev), study.dev_pairs(catalog))


def _hidden(reading: Reading, hold_out: str | None, dev: Path | None) -> tuple[Pairs, Pairs, Pairs]:
    """The held-out pairs, the dev pairs, and those of both that their files only deny."""
    none, true = Pairs.joined(), []

    def in_file(path: Path | str | None) -> Pairs:
        if not path:
            return none
        pairs, stated = read_verdicts(Path(path), reading.graph.catalog)
        true.append(pairs[stated])
        return pairs

    if hold_out != SUPPLIED:
        held_out, dev_pairs = in_file(hold_out), in_file(dev)
    elif len(held_out := reading.split["test"]):
        dev_pairs = Pairs.joined(in_file(dev), reading.split.get("valid", none))
        true += reading.split.values()
    else:
        raise InvalidInputError("--hold-out supplied: the graph's test file has no edge of the target")
    return held_out, dev_pairs, Pairs.joined(held_out, dev_pairs).without(Pairs.joined(*true))
