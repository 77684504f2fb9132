"""From the options that `train`, `tune` and `evaluate` share to a graph and a job."""

from pathlib import Path
from typing import Any

from consilience.errors import InvalidInputError
from consilience.graph.graph import Graph
from consilience.graph.pairs import Pairs
from consilience.methods import Runtime
from consilience.readers.pairs import read_indications, read_pairs
from consilience.requests import Preset
from consilience_workbench.cli.options import listed
from consilience_workbench.cli.sources import Named
from consilience_workbench.plan import plan_methods
from consilience_workbench.training import Job
from consilience_workbench.tuned import Tuned


def read_job(
    graph: Named,
    indications: list[Path] | None,
    hold_out: str | None,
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
    read = (reading := graph.read(supplied := hold_out == "supplied")).graph
    plan = plan_methods(listed(methods), preset, changes or (), pykeen or (), study.methods, read.scored)
    if indications:
        read = read.with_indications(Pairs.joined(*(read_indications(path, read.catalog) for path in indications)))
    files = [Path(own) if own else None for own in (None if supplied else hold_out, dev)]
    held_out, dev_pairs = (read_pairs(path, read.catalog) if path else Pairs.joined() for path in files)
    true = Pairs.joined(*(read_indications(path, read.catalog) for path in files if path))
    if supplied:
        held_out, valid = reading.split["test"], reading.split.get("valid", Pairs.joined())
        if not len(held_out):
            raise InvalidInputError("--hold-out supplied: the graph's test file has no edge of the target")
        dev_pairs, true = Pairs.joined(dev_pairs, valid), Pairs.joined(true, held_out, valid)
    hidden = Pairs.joined(held_out, dev_pairs)
    denied = hidden.without(true)
    return read, Job(plan, preset, seed, Runtime(**runtime), held_out, dev_pairs, denied, study.dev_pairs(read.catalog))
