"""The commands for assessing candidates by hand."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from consilience.errors import InvalidInputError
from consilience.files import require_writable
from consilience.requests import MAX_TOP, choose_methods
from consilience_workbench.cells import write_sheet
from consilience_workbench.cli import options
from consilience_workbench.cli.options import Format, listed
from consilience_workbench.cli.progress import progress_display
from consilience_workbench.cli.terminal import Row, note, print_result


def worksheet(
    bundle: Annotated[Path, Option(metavar="FOLDER", help="The bundle whose candidates are assessed.")],
    out: Annotated[Path, Option(metavar="FILE", help="A new .tsv or .csv file.")],
    sample: Annotated[
        int | None, Option(min=1, help="So many random drugs, with every system's best for each.")
    ] = None,
    top: Annotated[
        int | None,
        Option(min=1, max=MAX_TOP, help="The best pairs of all; with --sample, for each drug.  [default: 30, or 1]"),
    ] = None,
    methods: options.Methods = None,
    seed: options.Seed = 0,
) -> None:
    """Write candidates to assess against the literature."""
    from consilience_workbench.curation.labels import LABELS
    from consilience_workbench.curation.worksheet import COLUMNS, proposals, sample_drugs
    from consilience_workbench.local import LocalBundle

    if out.suffix.lower() not in (".tsv", ".csv"):
        raise InvalidInputError(f"--out must end in .tsv or .csv, not {out.name!r}")
    if out.exists():
        raise InvalidInputError(f"{out} already exists, and may hold your assessments; choose another --out")
    require_writable(out)
    with LocalBundle(bundle) as local, progress_display() as progress:
        chosen = choose_methods(listed(methods), list(local.bundle.manifest.methods))
        drugs = sample_drugs(local, sample, seed) if sample else None
        rows = proposals(local, chosen, drugs, top or (1 if sample else 30), progress)
    write_sheet(out, COLUMNS, rows)
    note(f"Wrote {len(rows):,} pairs to {out}. Fill in `assessment` with one of: {', '.join(LABELS)}")


def tally(
    sheet: Annotated[Path, Argument(metavar="FILE", help="A worksheet with your assessments.")],
    style: options.AsFormat = Format.TABLE,
) -> None:
    """Count a worksheet's assessments by method."""
    from consilience_workbench.curation import tally as tallying
    from consilience_workbench.curation.labels import LABELS, read_labels

    assessed = read_labels(sheet)
    if not any(row.label for row in assessed):
        raise InvalidInputError(f"{sheet} has no assessment yet; fill in that column with one of: {', '.join(LABELS)}")
    rows = tallying.tally(assessed)
    print_result(style, rows, list(rows[0]), rows, [row | _shares(row, LABELS) for row in rows])


def _shares(row: Row, labels: Iterable[str]) -> dict[str, str]:
    total = row["assessed"]
    return {own: f"{row[own] / total:>4.0%} ({row[own]})" if total else "" for own in labels if own in row}
