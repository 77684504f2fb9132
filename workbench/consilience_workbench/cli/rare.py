"""The commands of the rare-disease workflow."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from consilience.errors import InvalidInputError
from consilience.files import replacing
from consilience.requests import Preset
from consilience_workbench.cli import options
from consilience_workbench.cli.options import Device, given, listed
from consilience_workbench.cli.progress import progress_display
from consilience_workbench.cli.sources import Named
from consilience_workbench.cli.terminal import note, print_result

Files = list[Path] | None


def rare(
    graph: options.Graph,
    orphanet: Annotated[list[Path], Option(metavar="PATH", help="Orphanet's XML products or tables, or their folder.")],
    indications: Annotated[list[Path], Option(metavar="FILE", help="Gold indications, such as MEDI's.")],
    out: Annotated[Path, Option(metavar="FOLDER", help="A new folder for the table, the report and the bundle.")],
    approved: Annotated[Files, Option(metavar="FILE", help="Such as DrugCentral's.  [default: --indications]")] = None,
    xrefs: Annotated[Files, Option(metavar="PATH", help="SSSOM or other tables of ids, or their folder.")] = None,
    ppi: Annotated[Path | None, Option(metavar="FILE", help="A protein network, such as STRING's links.")] = None,
    drug_genes: Annotated[Files, Option(metavar="FILE", help="Drugs' targets, such as DGIdb's.")] = None,
    disease_genes: Annotated[Files, Option(metavar="FILE", help="Diseases' genes, beside Orphanet's.")] = None,
    top: Annotated[int, Option(min=1, max=400, help="How many candidates.")] = 30,
    per_disease: Annotated[int | None, Option(min=1, help="The most for one disease.  [default: any number]")] = None,
    min_per_million: Annotated[float, Option(min=0, max=1000, help="The least prevalence that has priority.")] = 10,
    min_ppi_score: Annotated[int, Option(min=0, max=1000, help="The least combined_score of a STRING link.")] = 400,
    targets: options.Targets = None,
    methods: Annotated[str | None, Option(metavar="A,B", help="More methods for the bundle, beside ukge.")] = None,
    preset: options.WithPreset = Preset.DEFAULT,
    changes: options.Changes = None,
    device: options.OnDevice = Device.AUTO,
    ray_address: options.RayAddress = "local",
    seed: options.Seed = 0,
    columns: options.Columns = None,
    formats: options.Formats = None,
) -> None:
    """Find candidates for rare diseases in a literature graph. Options that take a FILE or PATH can be repeated."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InvalidInputError(f"{out} already exists, and may hold your assessments; choose another --out")
    if bool(ppi) != bool(drug_genes) or (disease_genes and not ppi):
        raise InvalidInputError("network proximity needs both --ppi and --drug-genes")

    from consilience.methods import Runtime
    from consilience_workbench.plan import plan_methods
    from consilience_workbench.rare import results, sources, workflow
    from consilience_workbench.training import Job

    named = Named(graph, targets, columns, formats)
    plan = plan_methods(["ukge", *listed(methods)], preset, changes or ())
    job = Job(plan, preset, seed, Runtime(device=device, ray_address=ray_address))
    optional = given(approved=approved, xrefs=xrefs, drug_genes=drug_genes, disease_genes=disease_genes)
    files = sources.Files(orphanet, indications, ppi=ppi, least_ppi_score=min_ppi_score, **optional)
    with replacing(out, folder=True) as scratch, progress_display() as progress:
        progress("reading", 0, 1)
        read = named.read().graph
        matched = sources.Sources(read.catalog, files)
        _say_what_matched(matched.counts)
        wishes = workflow.Wishes(min_per_million, top, per_disease or top)
        found = workflow.run(read, matched, job, wishes, scratch / results.BUNDLE, progress)
        figures = results.write_results(scratch, found)
    rows = results.candidate_rows(figures)
    print_result(named.style(), figures, results.COLUMNS, rows, list(map(_brief, rows)))
    _summarise(figures)
    note(f"Research hypotheses, not medical advice. The report is {out / results.REPORT}")


def _brief(row: dict[str, Any]) -> dict[str, Any]:
    near = {True: "yes", False: "no"}.get(row["proximal"], row["proximal"])
    near += ", also by degree" if row["proximal"] is row["proximal_degree_matched"] is True else ""
    names = {"rank": row["rank"], "drug": row["drug_name"], "disease": row["disease_name"]}
    return names | {"score": f"{row['score']:.3f}", "proximal": near, "mediating genes": row["mediators"]}


def _say_what_matched(counts: list[dict[str, Any]]) -> None:
    for own in counts:
        if own["matched"] is not None:
            note(f"{own['matched']:,} of {own['listed']:,} {own['holds']} match ({own['file']})")
        if own["matched"] == 0:
            note("warning: proximity cannot use that table. STRING's links need its protein info among the --xrefs")


def _summarise(figures: dict[str, Any]) -> None:
    note(f"{figures['statuses']['priority']:,} disorders have priority")
    if "skipped" in (evaluation := figures["evaluation"]):
        note(f"warning: the model was not evaluated: {evaluation['skipped']}")
    else:
        auroc = next(iter(evaluation["models"].values()))["auroc"]["value"]
        note(f"AUROC {auroc:.3f} on {evaluation['positives']:,} hidden gold indications")


def rare_report(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="What `rare` wrote.")],
    assessments: Annotated[Path | None, Option(metavar="FILE", help="[default: the folder's candidates.tsv]")] = None,
) -> None:
    """Draw a rare-disease report again, with your assessments of its candidates."""
    from consilience_workbench.rare import results

    count = results.rewrite_report(folder, assessments or folder / results.CANDIDATES)
    note(f"Wrote {folder / results.REPORT} with {count:,} assessments")
