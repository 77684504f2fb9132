"""The commands that make a bundle and write out its rankings."""

import time
from pathlib import Path
from typing import Annotated

from typer import Option

from consilience.answers import Side
from consilience.errors import InvalidInputError
from consilience.requests import Preset, RankSettings
from consilience_workbench.cli import options
from consilience_workbench.cli.options import Device, given, listed
from consilience_workbench.cli.terminal import note, progress_display


def train(
    graph: options.Graph,
    out: Annotated[Path, Option(metavar="FOLDER", help="The bundle to write.")],
    targets: options.Targets = None,
    hold_out: Annotated[Path | None, Option(metavar="FILE", help="Pairs to hide; they guide nothing.")] = None,
    dev: Annotated[Path | None, Option(metavar="FILE", help="More pairs to hide, which may guide tuning.")] = None,
    methods: options.Methods = None,
    preset: options.WithPreset = Preset.DEFAULT,
    changes: options.Changes = None,
    device: options.OnDevice = Device.AUTO,
    ray_address: options.RayAddress = "local",
    seed: options.Seed = 0,
    force: Annotated[bool, Option("--force", help="Replace the bundle at --out.")] = False,
) -> None:
    """Train every method on a graph, and write a bundle."""
    from consilience.bundle.writer import check_destination, write_bundle
    from consilience.graph.pairs import Pairs
    from consilience.methods import Runtime
    from consilience.readers.pairs import read_pairs
    from consilience_workbench import training
    from consilience_workbench.graphs import open_graph
    from consilience_workbench.plan import plan_methods

    started = time.monotonic()
    check_destination(out, force)
    plan = plan_methods(listed(methods), preset, changes or ())
    read = open_graph(graph, targets or ()).graph
    hidden = (read_pairs(path, read.catalog) if path else Pairs.joined() for path in (hold_out, dev))
    job = training.Job(plan, preset, seed, Runtime(device=device, ray_address=ray_address), *hidden)
    with progress_display() as progress:
        trained = training.train(read, job, progress)
    digest = write_bundle(out, trained.graph, trained.parts, trained.manifest, force)
    for name, entry in trained.manifest.methods.items():
        if entry.abstention:
            note(f"{name} abstains: {entry.abstention}")
    known = len(trained.graph.catalog.indications)
    note(f"Trained on {known:,} indications in {time.monotonic() - started:.0f} s. Bundle {digest[:12]} is in {out}")


def export(
    bundle: Annotated[Path, Option(metavar="FOLDER", help="The bundle to rank with.")],
    out: Annotated[Path, Option(metavar="FILE", help="A .tsv, .csv, .jsonl or .parquet file.")],
    by: Annotated[Side, Option(help="One list per drug, or one per disease.")] = Side.DRUG,
    top: Annotated[str, Option(metavar="N|all", help="Candidates per list.")] = "all",
    method: Annotated[str | None, Option(metavar="NAME", help="One method's own scores, not a fusion.")] = None,
    policy: options.WithPolicy = None,
    k: options.Cutoff = None,
    penalty: options.Penalty = None,
    methods: options.Methods = None,
    include_known: options.IncludeKnown = False,
) -> None:
    """Write the rankings of all drugs, or of all diseases, to a file."""
    from consilience_workbench import export as exporting
    from consilience_workbench.local import LocalBundle

    fusion = given(policy=policy, k=k, penalty=penalty, methods=listed(methods) or None)
    if method and fusion:
        raise InvalidInputError(f"--method is not fused, so it cannot be combined with --{next(iter(fusion))}")
    if top.lower() != "all" and not (top.isdecimal() and int(top)):
        raise InvalidInputError(f"--top must be `all` or a number from 1, not {top!r}")
    settings, limit = RankSettings(include_known=include_known, **fusion), int(top) if top.isdecimal() else None
    with LocalBundle(bundle) as local, progress_display() as progress:
        rows = exporting.export(local, out, by, settings, method, limit, progress)
    note(f"Wrote {rows:,} rows to {out}")
