"""From a graph to a bundle."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from functools import partial

from consilience.bundle.checkpoints import Checkpoints
from consilience.bundle.manifest import Manifest, MethodEntry
from consilience.errors import InvalidInputError, NotApplicableError
from consilience.graph.graph import Graph
from consilience.graph.pairs import Pairs
from consilience.methods import Part, Runtime, Training
from consilience.progress import Progress, labelled, silent
from consilience.requests import Preset
from consilience_ensemble.stack import STACK
from consilience_ensemble.surprise import NULL
from consilience_workbench.nulls import fit_null, shown_metapaths
from consilience_workbench.plan import Planned
from consilience_workbench.stacking import fit_stack

LEAST_INDICATIONS = 5
PERMUTATIONS = 4


@dataclass(frozen=True)
class Job:
    plan: Mapping[str, Planned]
    preset: Preset = Preset.DEFAULT
    seed: int = 0
    runtime: Runtime = field(default_factory=Runtime)
    held_out: Pairs = field(default_factory=Pairs.joined)
    dev: Pairs = field(default_factory=Pairs.joined)
    denied: Pairs = field(default_factory=Pairs.joined)
    """Those of the held-out and dev pairs that are labelled false."""
    tuned_on: Pairs = field(default_factory=Pairs.joined)
    """The pairs that the plan's settings were chosen by."""
    permutations: int = PERMUTATIONS
    """For the p-values of paths. With 0 the bundle gives none."""

    def require_untuned(self, scored: Pairs, remedy: str) -> None:
        if count := self.tuned_on.contains(scored).sum():
            raise InvalidInputError(
                f"the --tuned settings were chosen by {count:,} of the pairs to be scored; {remedy}"
            )


@dataclass(frozen=True)
class Trained:
    """A bundle's content."""

    graph: Graph
    parts: dict[str, Part]
    manifest: Manifest


def training_graph(whole: Graph, job: Job) -> Graph:
    """The graph without the job's hidden pairs."""
    if job.held_out.contains(job.dev).any():
        raise InvalidInputError("--dev and --hold-out share pairs; held-out pairs must guide nothing")
    graph = whole.without(Pairs.joined(job.held_out, job.dev))
    if (count := len(graph.catalog.indications)) < LEAST_INDICATIONS:
        raise InvalidInputError(
            f"too few indications to learn from: {count} remain, and {LEAST_INDICATIONS} are needed"
        )
    return graph


def train(whole: Graph, job: Job, progress: Progress = silent, kept: Checkpoints | None = None) -> Trained:
    """Fit every planned method, then the stack. A method that cannot apply abstains, and the rest still train."""
    graph = training_graph(whole, job)
    parts, abstentions = {}, {}
    with Training(graph, job.runtime, job.seed, held_out=Pairs.joined(job.held_out, job.dev)) as training:

        def fitted(name: str, settings: object, fit: Callable[[], Part]) -> Part:
            return kept.fitted(training, name, settings, fit) if kept else fit()

        # Imports first: they are quick, and may be refused.
        for name, planned in sorted(job.plan.items(), key=lambda item: not item[1].imported):
            training.progress = labelled(progress, name)
            fit = partial(planned.method.fit, training, planned.settings)
            try:
                parts[name] = fit() if planned.imported else fitted(name, planned.settings, fit)
            except NotApplicableError as error:
                abstentions[name] = str(error)
        if not parts:
            reasons = "; ".join(f"{name}: {reason}" for name, reason in abstentions.items())
            raise InvalidInputError(f"no method can be fitted to this graph ({reasons})")
        stacked = {name: planned for name, planned in job.plan.items() if name in parts and not planned.imported}
        settings = {name: planned.settings for name, planned in stacked.items()}
        parts[STACK] = fitted(STACK, settings, partial(fit_stack, training, stacked, parts, progress))
        if job.permutations and (metapaths := shown_metapaths(graph.schema, parts.values())):
            training.progress = progress
            parts[NULL] = fitted(
                NULL, (metapaths, job.permutations), partial(fit_null, training, metapaths, job.permutations)
            )
    entries = {
        name: MethodEntry(
            backend=planned.backend,
            family=planned.method.name,
            explains=planned.method.explains,
            mechanistic=planned.method.mechanistic,
            settings=asdict(planned.settings),
            abstention=abstentions.get(name, ""),
        )
        for name, planned in job.plan.items()
    }
    held_out, dev, denied = (graph.catalog.ids(pairs.distinct()) for pairs in (job.held_out, job.dev, job.denied))
    return Trained(
        graph,
        parts,
        Manifest(seed=job.seed, preset=job.preset, methods=entries, held_out=held_out, dev=dev, denied=denied),
    )
