"""From a graph to a bundle."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

from consilience.bundle.manifest import Manifest, MethodEntry
from consilience.errors import InvalidInputError, NotApplicableError
from consilience.graph.catalog import Catalog
from consilience.graph.graph import Graph
from consilience.graph.pairs import Pairs
from consilience.methods import Part, Runtime, Training
from consilience.progress import Progress, silent
from consilience.requests import Preset
from consilience_workbench.plan import Planned

LEAST_INDICATIONS = 5


@dataclass(frozen=True)
class Job:
    plan: Mapping[str, Planned]
    preset: Preset = Preset.DEFAULT
    seed: int = 0
    runtime: Runtime = field(default_factory=Runtime)
    held_out: Pairs = field(default_factory=Pairs.joined)
    dev: Pairs = field(default_factory=Pairs.joined)


@dataclass(frozen=True)
class Trained:
    """A bundle's content."""

    graph: Graph
    parts: dict[str, Part]
    manifest: Manifest


def train(whole: Graph, job: Job, progress: Progress = silent) -> Trained:
    """Fit every planned method. One that cannot apply to the graph abstains, and the rest still train."""
    if job.held_out.contains(job.dev.drugs, job.dev.diseases).any():
        raise InvalidInputError("--dev and --hold-out share pairs; held-out pairs must guide nothing")
    graph = whole.without(Pairs.joined(job.held_out, job.dev))
    if (count := len(graph.catalog.indications)) < LEAST_INDICATIONS:
        raise InvalidInputError(
            f"too few indications to learn from: {count} remain, and {LEAST_INDICATIONS} are needed"
        )
    parts, entries = {}, {}
    with Training(graph, job.runtime, job.seed) as training:
        for name, planned in job.plan.items():
            training.progress = labelled(progress, name)
            abstention = ""
            try:
                parts[name] = planned.method.fit(training, planned.settings)
            except NotApplicableError as error:
                abstention = str(error)
            entries[name] = MethodEntry(
                backend=planned.backend,
                explains=planned.method.explains,
                settings=asdict(planned.settings),
                abstention=abstention,
            )
    if not parts:
        reasons = "; ".join(f"{name}: {entry.abstention}" for name, entry in entries.items())
        raise InvalidInputError(f"no method can be fitted to this graph ({reasons})")
    held_out, dev = (_ids(graph.catalog, pairs.distinct()) for pairs in (job.held_out, job.dev))
    return Trained(
        graph, parts, Manifest(seed=job.seed, preset=job.preset, methods=entries, held_out=held_out, dev=dev)
    )


def labelled(progress: Progress, label: str) -> Progress:
    return lambda stage, done, total: progress(f"{label}: {stage}", done, total)


def _ids(catalog: Catalog, pairs: Pairs) -> list[tuple[str, str]]:
    positions = zip(pairs.drugs, pairs.diseases, strict=True)
    return [(catalog.drugs[drug].id, catalog.diseases[disease].id) for drug, disease in positions]
