"""The command that measures accuracy."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Context, Option

from consilience.errors import InvalidInputError
from consilience.requests import MAX_K, Preset
from consilience_workbench.cli import options
from consilience_workbench.cli.evidence import check_outputs
from consilience_workbench.cli.options import Device, Format, listed
from consilience_workbench.cli.progress import progress_display
from consilience_workbench.cli.sources import Named
from consilience_workbench.cli.terminal import BOLD, note, print_json, print_table, print_tsv, styled

Files = list[Path] | None

_BUNDLE_ONLY = ("on", "labelled", "positives", "negatives")
_EITHER = ("graph", "bundle", "methods", "k", "seed", "report", "formats", "ray_address")


def evaluate(
    context: Context,
    graph: Annotated[Files, Argument(metavar="[GRAPH...]", help="Refit on this graph's folds.")] = None,
    bundle: Annotated[Path | None, Option(metavar="FOLDER", help="Measure this bundle instead.")] = None,
    on: Annotated[Literal["held-out", "dev"], Option(help="Which of the bundle's hidden pairs.")] = "held-out",
    labelled: Annotated[Files, Option(metavar="FILE", help="Outside pairs with a label or status column.")] = None,
    positives: Annotated[Files, Option(metavar="FILE", help="Outside pairs that should rank high.")] = None,
    negatives: Annotated[Files, Option(metavar="FILE", help="Outside pairs that should not.")] = None,
    split: Annotated[Literal["pair", "drug", "disease"], Option(help="What each fold hides.")] = "pair",
    folds: Annotated[int, Option(min=2, max=100, help="Parts that the indications are divided into.")] = 5,
    repeats: Annotated[int, Option(min=1, max=100, help="Times that they are divided.")] = 1,
    targets: options.Targets = None,
    indications: options.Indications = None,
    hold_out: options.HoldOut = None,
    methods: options.Methods = None,
    preset: options.WithPreset = Preset.DEFAULT,
    changes: options.Changes = None,
    pykeen: options.Pykeen = None,
    tuned: options.Tuned = None,
    device: options.OnDevice = Device.AUTO,
    ray_address: options.RayAddress = None,
    seed: options.Seed = 0,
    k: Annotated[int, Option("--k", min=1, max=MAX_K, help="The cutoff of the union and the intersection.")] = 100,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Write a report with plots.")] = None,
    columns: options.Columns = None,
    formats: options.Formats = None,
) -> None:
    """Measure accuracy on hidden pairs, beside baselines."""
    if bool(graph) == bool(bundle):
        raise InvalidInputError("give either a GRAPH or --bundle")
    for own in context.command.params:
        changed = (context.params[own.name or ""] or None) != (own.default or None)
        if changed and own.name not in _EITHER and (own.name in _BUNDLE_ONLY) != bool(bundle):
            raise InvalidInputError(f"{own.opts[0]} applies only with {'a GRAPH' if bundle else '--bundle'}")
    check_outputs(report, None)
    named = Named(graph or [], targets, columns, formats)
    if bundle and named.format:
        raise InvalidInputError(f"--format {named.format} applies only with a GRAPH")

    from consilience.methods import Runtime
    from consilience.readers.labelled import read_labelled
    from consilience_workbench.cli.jobs import read_job
    from consilience_workbench.evaluation import runs
    from consilience_workbench.local import LocalBundle

    with progress_display() as progress:
        if bundle:
            with LocalBundle(bundle) as local:
                files = ((labelled, None), (positives, True), (negatives, False))
                outside = [
                    read_labelled(path, local.bundle.catalog, label) for own, label in files for path in own or ()
                ]
                figures = runs.evaluate_bundle(local, listed(methods), on == "dev", outside, k, seed, progress)
        else:
            read, job = read_job(
                named,
                Runtime(device, ray_address=ray_address),
                indications=indications,
                hold_out=hold_out,
                methods=methods,
                preset=preset,
                changes=changes,
                pykeen=pykeen,
                seed=seed,
                tuned=tuned,
            )
            figures = runs.cross_validate(read, job, split, folds, repeats, k, progress)
    _show(figures, named.style())
    if report:
        from consilience_workbench.evaluation.report import write_report

        write_report(report, figures)
        note(f"Wrote {report}")


def _show(figures: dict[str, Any], style: Format) -> None:
    from consilience_workbench.evaluation import tables

    if style is Format.JSON:
        print_json(figures)
    elif style is Format.TSV:
        print_tsv(("section", "system", "metric", "value", "low", "high"), tables.long_rows(figures))
    else:
        for table in tables.summary(figures):
            print(styled(table.title, BOLD), table.caption, sep="\n")
            print_table(table.rows)
            print()
