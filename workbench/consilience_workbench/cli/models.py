"""The commands that fit models."""

import time
from pathlib import Path
from typing import Annotated

from typer import Option

from consilience.errors import UnavailableError
from consilience.requests import Preset
from consilience_workbench.cli import options
from consilience_workbench.cli.options import Device
from consilience_workbench.cli.progress import progress_display
from consilience_workbench.cli.sources import Named
from consilience_workbench.cli.terminal import note, print_result


def train(
    graph: options.Graph,
    out: Annotated[Path, Option(metavar="FOLDER", help="The bundle to write.")],
    targets: options.Targets = None,
    indications: options.Indications = None,
    hold_out: options.HoldOut = None,
    dev: options.Dev = None,
    methods: options.Methods = None,
    preset: options.WithPreset = Preset.DEFAULT,
    changes: options.Changes = None,
    pykeen: options.Pykeen = None,
    tuned: options.Tuned = None,
    device: options.OnDevice = Device.AUTO,
    ray_address: options.RayAddress = None,
    seed: options.Seed = 0,
    columns: options.Columns = None,
    formats: options.GraphFormat = None,
    force: Annotated[bool, Option("--force", help="Replace the bundle at --out.")] = False,
) -> None:
    """Train every method on a graph, and write a bundle."""
    from consilience.bundle.checkpoints import checkpoints
    from consilience.bundle.writer import check_destination, write_bundle
    from consilience.methods import Runtime
    from consilience_workbench import training
    from consilience_workbench.cli.jobs import read_job

    started = time.monotonic()
    check_destination(out, force)
    read, job = read_job(
        Named(graph, targets, columns, formats),
        Runtime(device, ray_address=ray_address),
        indications=indications,
        hold_out=hold_out,
        methods=methods,
        preset=preset,
        changes=changes,
        pykeen=pykeen,
        seed=seed,
        dev=dev,
        tuned=tuned,
    )
    job.require_untuned(job.held_out, "give `tune` the same --hold-out")
    if unknown := len(job.held_out.without(read.catalog.indications).without(job.denied)):
        note(f"{unknown:,} --hold-out pairs are no indications in the graph; `evaluate` will count them as true")
    try:
        with checkpoints(out) as kept, progress_display() as progress:
            trained = training.train(read, job, progress, kept)
            digest = write_bundle(out, trained.graph, trained.parts, trained.manifest, force, kept.folder)
    except OSError as error:
        cause = error.strerror or f"the disk may be full ({error})"
        raise UnavailableError(f"{out} is unchanged: {cause}. The next run reuses the methods that were kept") from None
    if kept.reused:
        note(f"Reused from an unfinished run: {', '.join(kept.reused)}")
    for name, entry in trained.manifest.methods.items():
        if entry.abstention:
            note(f"{name} abstains: {entry.abstention}")
    known = len(trained.graph.catalog.indications)
    note(f"Trained on {known:,} indications in {time.monotonic() - started:.0f} s. Bundle {digest[:12]} is in {out}")


def tune(
    graph: options.Graph,
    out: Annotated[Path, Option(metavar="FOLDER", help="The study; run the command again to resume it.")],
    trials: Annotated[int, Option(min=1, max=100_000, help="For each method, counting those already run.")] = 20,
    targets: options.Targets = None,
    indications: options.Indications = None,
    hold_out: options.HoldOut = None,
    dev: Annotated[Path | None, Option(metavar="FILE", help="Pairs to tune on.  [default: a random fifth]")] = None,
    methods: options.Methods = None,
    preset: options.WithPreset = Preset.DEFAULT,
    changes: options.Changes = None,
    pykeen: options.Pykeen = None,
    ray_address: options.RayAddress = "local",
    seed: options.Seed = 0,
    columns: options.Columns = None,
    formats: options.Formats = None,
) -> None:
    """Search each method's settings on dev pairs, for `train --tuned`."""
    from consilience.methods import Runtime
    from consilience_workbench import tuning
    from consilience_workbench.cli.jobs import read_job

    named = Named(graph, targets, columns, formats)
    read, job = read_job(
        named,
        Runtime(ray_address=ray_address),
        indications=indications,
        hold_out=hold_out,
        methods=methods,
        preset=preset,
        changes=changes,
        pykeen=pykeen,
        seed=seed,
        dev=dev,
    )
    with progress_display() as progress:
        results = tuning.tune(read, job, out, trials, progress)
    rows = [
        own
        | {
            "settings": " ".join(
                f"{k}={v if isinstance(v, int) else format(v, '.3g')}" for k, v in own["settings"].items()
            )
        }
        for own in results
    ]
    print_result(named.style(), results, list(rows[0]), rows, rows)
    note(f"The best of many trials flatters on the dev pairs. Use the settings with: consilience train --tuned {out}")
