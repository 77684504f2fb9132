"""The commands that write a bundle's rankings and models to files."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from consilience.answers import Side
from consilience.errors import InvalidInputError
from consilience.requests import RankSettings
from consilience_workbench.cli import options
from consilience_workbench.cli.options import given, listed
from consilience_workbench.cli.progress import progress_display
from consilience_workbench.cli.terminal import note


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
    weights: options.Weights = None,
    mechanism_only: options.MechanismOnly = False,
    include_known: options.IncludeKnown = False,
    ray_address: options.RayAddress = None,
) -> None:
    """Write the rankings of all drugs, or of all diseases, to a file. Run it again to resume it."""
    from consilience.bundle.reader import Bundle
    from consilience_workbench import export as exporting

    fusion = given(policy=policy, k=k, penalty=penalty, methods=listed(methods) or None)
    fusion |= given(weights=options.weights(weights), mechanism_only=mechanism_only or None)
    if method and fusion:
        raise InvalidInputError(
            f"--method is not fused, so it cannot be combined with --{next(iter(fusion)).replace('_', '-')}"
        )
    if top.lower() != "all" and not (top.isdecimal() and int(top)):
        raise InvalidInputError(f"--top must be `all` or a number from 1, not {top!r}")
    settings, limit = RankSettings(include_known=include_known, **fusion), int(top) if top.isdecimal() else None
    with progress_display() as progress:
        asked = exporting.Export(by, settings, method, limit)
        rows = exporting.export(Bundle(bundle), out, asked, ray_address, progress)
    note(f"Wrote {rows:,} rows to {out}")


def export_pykeen(
    bundle: Annotated[Path, Option(metavar="FOLDER", help="The bundle that holds the model.")],
    method: Annotated[Literal["transe", "distmult", "complex", "rotate"], Option(help="The embedding model.")],
    out: Annotated[Path, Option(metavar="FOLDER", help="A new folder for the run.")],
) -> None:
    """Save an embedding model as a PyKEEN run."""
    from consilience.bundle.reader import Bundle
    from consilience.files import replacing
    from consilience.requests import choose_methods
    from consilience_kge.forms import FORMS
    from consilience_kge.pykeen_models import write_run

    opened = Bundle(bundle)
    choose_methods([method], list(opened.manifest.methods))
    if out.exists():
        raise InvalidInputError(f"{out} already exists; choose another --out")
    with replacing(out) as scratch:
        write_run(scratch, opened.graph, method, FORMS[method], opened.part(method))
    note(f"Saved {method} as a PyKEEN run in {out}")
